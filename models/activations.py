"""Activation functions. Each is written once, beside its derivative, and serves arrays and compiled loops alike."""

import math
from dataclasses import dataclass

import numpy as np
from numba import float64, int64
from numpy.typing import ArrayLike

from models.arrays import Floats
from models.compiled import VECTOR, compiled, exp_and_expm1, inlined

THRESHOLD, LINEAR, SIGMOID, TANH, GAUSSIAN, RELU, LEAKY_RELU, ELU, GELU = range(9)
LEAK = 0.1  # leaky ReLU's slope below zero, unless another is given


@inlined
def value_and_slope(kind: int, z: float, leak: float) -> tuple[float, float]:
    """f(z) and f′(z). At a kink the slope is the one on its left."""
    if kind == RELU:
        return (0.0, 0.0) if z <= 0 else (z, 1.0)
    if kind == LEAKY_RELU:
        return (leak * z, leak) if z <= 0 else (z, 1.0)
    if kind == LINEAR:
        return z, 1.0
    if kind == THRESHOLD:
        return (1.0 if z > 0 else 0.0), 0.0
    if kind == SIGMOID:
        small = exp_and_expm1(-abs(z))[0]  # cannot overflow
        upper = 1 / (1 + small)  # σ(|z|)
        return (upper if z > 0 else small * upper), small * upper * upper  # σ′ = σ(z)·σ(−z)
    if kind == TANH:
        small, less_one = exp_and_expm1(-2 * abs(z))
        upper = 1 / (1 + small)
        value = math.copysign(less_one * upper, z)
        return value, 4 * small * upper * upper  # 1 − tanh², in a form that keeps its digits in the tails
    if kind == GAUSSIAN:
        bell = math.exp(-z * z)
        return bell, -2 * z * bell
    if kind == ELU:
        return (z, 1.0) if z > 0 else (math.expm1(z), math.exp(z))
    cdf = math.erfc(-z / math.sqrt(2)) / 2  # GELU: z·Φ(z)
    return z * cdf, cdf + z * math.exp(-z * z / 2) / math.sqrt(2 * math.pi)


@inlined
def _fill(kind: int, z: Floats, leak: float, value: Floats, slope: Floats) -> None:
    for i in range(z.size):
        value[i], slope[i] = value_and_slope(kind, z[i], leak)


@compiled(int64, VECTOR, float64, VECTOR, VECTOR)
def activate(kind: int, z: Floats, leak: float, value: Floats, slope: Floats) -> None:
    """Fill `value` with f(z) and `slope` with f′(z)."""
    if kind == RELU:  # the common ones get loops of their own, which the compiler can vectorize
        _fill(RELU, z, leak, value, slope)
    elif kind == TANH:
        _fill(TANH, z, leak, value, slope)
    elif kind == SIGMOID:
        _fill(SIGMOID, z, leak, value, slope)
    else:
        _fill(kind, z, leak, value, slope)


@dataclass(frozen=True)
class Activation:
    kind: int  # what compiled code knows it by
    title: str
    formula: str  # f(z), in LaTeX
    derivative_formula: str
    smooth: bool = True  # f′ is continuous
    rectifier: bool = False  # it silences about half of its inputs, which He initialization makes up for

    def __call__(self, z: ArrayLike, leak: float = LEAK) -> Floats:
        return self.with_derivative(z, leak)[0]

    def derivative(self, z: ArrayLike, leak: float = LEAK) -> Floats:
        return self.with_derivative(z, leak)[1]

    def with_derivative(self, z: ArrayLike, leak: float = LEAK) -> tuple[Floats, Floats]:
        points = np.array(z, dtype=float, order="C")
        value, slope = np.empty_like(points), np.empty_like(points)
        activate(self.kind, points.reshape(-1), leak, value.reshape(-1), slope.reshape(-1))
        return value, slope


ACTIVATIONS = {
    "threshold": Activation(THRESHOLD, "Threshold", r"[z > 0]", "0", smooth=False),
    "linear": Activation(LINEAR, "Linear", "z", "1"),
    "sigmoid": Activation(SIGMOID, "Sigmoid", r"\frac{1}{1 + e^{-z}}", r"f(z)\,(1 - f(z))"),
    "tanh": Activation(TANH, "Tanh", r"\tanh\,z", r"1 - \tanh^2 z"),
    "gaussian": Activation(GAUSSIAN, "Gaussian", r"e^{-z^2}", r"-2z\,e^{-z^2}"),
    "relu": Activation(RELU, "ReLU", r"\max(0, z)", r"[z > 0]", smooth=False, rectifier=True),
    "leaky_relu": Activation(
        LEAKY_RELU, "Leaky ReLU", r"\max(\alpha z, z)", r"[z > 0] + \alpha\,[z \le 0]", smooth=False, rectifier=True
    ),
    "elu": Activation(ELU, "ELU", r"\max(0, z) + \min(0, e^z - 1)", r"\min(1, e^z)", rectifier=True),
    "gelu": Activation(GELU, "GELU", r"z\,\Phi(z)", r"\Phi(z) + z\,\varphi(z)", rectifier=True),
}
