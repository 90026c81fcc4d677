"""The gradient a second way, by nudging one parameter at a time: slow, but too simple to get wrong."""

from collections.abc import Callable

import numpy as np

from models.arrays import Floats


def central_differences(loss: Callable[[Floats], float], theta: Floats, epsilon: float = 1e-6) -> Floats:
    """∂L/∂θᵢ ≈ (L(θ + εeᵢ) − L(θ − εeᵢ)) / 2ε: two forward passes for each parameter."""
    return np.array(
        [(loss(theta + nudge) - loss(theta - nudge)) / (2 * epsilon) for nudge in epsilon * np.eye(theta.size)]
    )


def relative_error(analytic: Floats, numeric: Floats) -> float:
    """‖a − n‖/(‖a‖ + ‖n‖), from 0 to 1. Two zero gradients agree."""
    size = np.linalg.norm(analytic) + np.linalg.norm(numeric)
    return float(np.linalg.norm(analytic - numeric) / size) if size else 0.0
