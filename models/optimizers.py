"""The one set of update rules: how a gradient g becomes a step in the parameters θ."""

import math
from typing import NamedTuple

import numba
import numpy as np

from models.arrays import Floats
from models.compiled import MATRIX, VECTOR, compiled

SGD, MOMENTUM, RMSPROP, ADAM = range(4)
OPTIMIZERS = {"sgd": "SGD", "momentum": "Momentum", "rmsprop": "RMSProp", "adam": "Adam"}  # in the order above


class Rule(NamedTuple):
    """An optimizer and its constants, in a form that compiled code takes. `make_rule` makes one."""

    kind: int
    rate: float  # η
    beta: float  # momentum's β, and Adam's β₁
    rho: float  # RMSProp's ρ, and Adam's β₂
    epsilon: float


def make_rule(name: str, rate: float, beta: float = 0.9, rho: float | None = None, epsilon: float = 1e-8) -> Rule:
    if name not in OPTIMIZERS:
        raise ValueError(f"The optimizer must be one of {list(OPTIMIZERS)}, not {name!r}.")
    if rho is None:
        rho = 0.999 if name == "adam" else 0.9
    return Rule(list(OPTIMIZERS).index(name), float(rate), float(beta), float(rho), float(epsilon))


RULE = numba.typeof(make_rule("sgd", 1))


def blank_memory(size: int) -> Floats:
    """(2, size): what a rule remembers of past gradients (v) and of their squares (s). Both start at zero."""
    return np.zeros((2, size))


@compiled(RULE, VECTOR, VECTOR, MATRIX, numba.int64)
def update(rule: Rule, theta: Floats, g: Floats, memory: Floats, t: int) -> None:
    """Take step number t (from 1), changing θ and the memory in place."""
    kind, eta, beta, rho, epsilon = rule
    v, s = memory[0], memory[1]
    if kind == SGD:
        for i in range(theta.size):
            theta[i] -= eta * g[i]
    elif kind == MOMENTUM:
        for i in range(theta.size):
            v[i] = beta * v[i] + g[i]
            theta[i] -= eta * v[i]
    elif kind == RMSPROP:
        for i in range(theta.size):
            s[i] = rho * s[i] + (1 - rho) * g[i] ** 2
            theta[i] -= eta * g[i] / (math.sqrt(s[i]) + epsilon)
    else:
        # Averages that start at zero are too small at first, by exactly these factors.
        v_correction, s_correction = 1 / (1 - beta ** float(t)), 1 / (1 - rho ** float(t))
        for i in range(theta.size):
            v[i] = beta * v[i] + (1 - beta) * g[i]
            s[i] = rho * s[i] + (1 - rho) * g[i] ** 2
            theta[i] -= eta * v[i] * v_correction / (math.sqrt(s[i] * s_correction) + epsilon)
