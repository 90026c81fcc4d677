"""The forward and backward passes of a fully connected network, compiled with Numba.

    forward     z⁽ˡ⁾ = W⁽ˡ⁾ a⁽ˡ⁻¹⁾ + b⁽ˡ⁾          a⁽ˡ⁾ = f(z⁽ˡ⁾)
    backward    δ⁽ᴸ⁾ = a⁽ᴸ⁾ − y                   δ⁽ˡ⁾ = (W⁽ˡ⁺¹⁾ᵀ δ⁽ˡ⁺¹⁾) ⊙ f′(z⁽ˡ⁾)
    gradient    ∂L/∂W⁽ˡ⁾ = δ⁽ˡ⁾ a⁽ˡ⁻¹⁾ᵀ / n        ∂L/∂b⁽ˡ⁾ = mean of δ⁽ˡ⁾

As on the blackboard, an example is a column. Layer 0 is the input. All parameters lie in one vector θ, so that an
optimizer need not know about layers. The passes fill arrays in place, because a small network spends more time
allocating than multiplying.
"""

import math
from typing import NamedTuple

import numba
import numpy as np
from numba import boolean, float64, int64

from models.activations import SIGMOID, activate, value_and_slope
from models.arrays import Floats, Ints
from models.compiled import MATRIX, VECTOR, compiled, inlined

LINEAR_OUTPUT, SIGMOID_OUTPUT, SOFTMAX_OUTPUT = range(3)
VARIANCE_FLOOR = 1e-5  # batch normalization's ε


class Layout(NamedTuple):
    """An architecture, in a form that compiled code takes."""

    first_unit: Ints  # (L + 2,): layer l has the units from first_unit[l] up to first_unit[l + 1]
    first_parameter: Ints  # (L + 2,): where each layer's W, b and γ begin in θ
    activation: int
    leak: float
    output: int
    batch_norm: bool
    residual: bool


class Signals(NamedTuple):
    """Everything that flows through the network for n examples. Each is (units, n), layer below layer."""

    z: Floats
    a: Floats
    slope: Floats  # ∂a/∂z: f′(z), times the dropout mask
    standardized: Floats  # ẑ of batch normalization
    pull: Floats  # ∂ℓ/∂a, where ℓ is the example's own loss
    delta: Floats  # δ = ∂ℓ/∂z


LAYOUT = numba.typeof(Layout(np.zeros(1, np.int64), np.zeros(1, np.int64), 0, 0.0, 0, False, False))
SIGNALS = numba.typeof(Signals(*np.zeros((6, 1, 1))))


@compiled(LAYOUT, int64)
def blank_signals(net: Layout, n: int) -> Signals:
    block = np.empty((6, net.first_unit[-1], n))
    return Signals(block[0], block[1], block[2], block[3], block[4], block[5])


@inlined
def rows(net: Layout, signal: Floats, layer: int) -> Floats:
    return signal[net.first_unit[layer] : net.first_unit[layer + 1]]


@compiled(LAYOUT, VECTOR, int64)
def parameters(net: Layout, theta: Floats, layer: int) -> tuple[Floats, Floats, Floats]:
    """Views into θ: W (units, inputs), b (units,) and γ, which is empty without batch normalization."""
    inputs = net.first_unit[layer] - net.first_unit[layer - 1]
    units = net.first_unit[layer + 1] - net.first_unit[layer]
    start, end = net.first_parameter[layer], net.first_parameter[layer + 1]
    biases = start + units * inputs
    return theta[start:biases].reshape(units, inputs), theta[biases : biases + units], theta[biases + units : end]


@inlined
def standardize(z: Floats, mean: Floats, variance: Floats, measure: bool, gamma: Floats, z_hat: Floats) -> None:
    """Batch normalization: z ← γẑ with ẑ = (z − μ)/σ. The bias, added next, is the usual β."""
    units, n = z.shape
    for j in range(units):
        if measure:
            total = squares = 0.0
            for i in range(n):
                total += z[j, i]
            for i in range(n):
                squares += (z[j, i] - total / n) ** 2
            mean[j], variance[j] = total / n, squares / n
        per_sigma = 1 / math.sqrt(variance[j] + VARIANCE_FLOOR)
        for i in range(n):
            z_hat[j, i] = (z[j, i] - mean[j]) * per_sigma
            z[j, i] = gamma[j] * z_hat[j, i]


@inlined
def through_standardize(delta: Floats, z_hat: Floats, variance: Floats, gamma: Floats, d_gamma: Floats) -> None:
    """δ ← γ/σ · (δ − mean δ − ẑ · mean δẑ): each example also moves the batch's μ and σ."""
    units, n = delta.shape
    for j in range(units):
        shift = stretch = 0.0
        for i in range(n):
            shift += delta[j, i]
            stretch += delta[j, i] * z_hat[j, i]
        shift, stretch = shift / n, stretch / n
        d_gamma[j] = stretch
        gain = gamma[j] / math.sqrt(variance[j] + VARIANCE_FLOOR)
        for i in range(n):
            delta[j, i] = gain * (delta[j, i] - shift - z_hat[j, i] * stretch)


@inlined
def respond(output: int, z: Floats, a: Floats) -> None:
    """The output layer's a: z itself, σ(z), or the softmax of each column."""
    units, n = z.shape
    for i in range(n):
        if output == SOFTMAX_OUTPUT:
            top, total = z[0, i], 0.0
            for k in range(units):
                top = max(top, z[k, i])
            for k in range(units):
                a[k, i] = math.exp(z[k, i] - top)  # less the largest, so that nothing overflows
                total += a[k, i]
            for k in range(units):
                a[k, i] /= total
        else:
            for k in range(units):
                a[k, i] = value_and_slope(SIGMOID, z[k, i], 0.0)[0] if output == SIGMOID_OUTPUT else z[k, i]


@compiled(LAYOUT, VECTOR, MATRIX, boolean, MATRIX, SIGNALS)
def forward(net: Layout, theta: Floats, moments: Floats, measure: bool, mask: Floats, s: Signals) -> None:
    """From the inputs in the first rows of `s.a`, fill z, a and the slopes.

    moments  (2, units): batch normalization's μ and σ², written from these examples if `measure`, else read
    mask     (units, n): dropout's 0 or 1/(1 − p) for each hidden unit and example; empty for no dropout
    """
    last = net.first_unit.size - 2
    for layer in range(1, last + 1):
        W, b, gamma = parameters(net, theta, layer)
        below, z, a = rows(net, s.a, layer - 1), rows(net, s.z, layer), rows(net, s.a, layer)
        units, n = z.shape

        np.dot(W, below, z)
        if gamma.size:
            mean, variance = rows(net, moments[0], layer), rows(net, moments[1], layer)
            standardize(z, mean, variance, measure, gamma, rows(net, s.standardized, layer))
        for j in range(units):
            for i in range(n):
                z[j, i] += b[j]
        if layer == last:
            respond(net.output, z, a)
            return

        slope = rows(net, s.slope, layer)
        activate(net.activation, z.reshape(z.size), net.leak, a.reshape(z.size), slope.reshape(z.size))
        if mask.size:
            kept = rows(net, mask, layer)
            for j in range(units):
                for i in range(n):
                    a[j, i] *= kept[j, i]
                    slope[j, i] *= kept[j, i]
        if net.residual and len(below) == units:
            for j in range(units):
                for i in range(n):
                    a[j, i] += below[j, i]


@compiled(LAYOUT, VECTOR, MATRIX, MATRIX, SIGNALS, VECTOR)
def backward(net: Layout, theta: Floats, moments: Floats, Y: Floats, s: Signals, gradient: Floats) -> None:
    """After `forward`, fill δ and the gradient of the mean loss against the targets Y, (outputs, n).

    Under batch normalization δ ends as ∂ℓ/∂(Wa), the quantity that the weights' gradient needs.
    """
    last = net.first_unit.size - 2
    for layer in range(last, 0, -1):
        W, _, gamma = parameters(net, theta, layer)
        dW, db, d_gamma = parameters(net, gradient, layer)
        a, slope = rows(net, s.a, layer), rows(net, s.slope, layer)
        pull, delta = rows(net, s.pull, layer), rows(net, s.delta, layer)
        units, n = delta.shape

        for j in range(units):
            for i in range(n):
                delta[j, i] = a[j, i] - Y[j, i] if layer == last else pull[j, i] * slope[j, i]
            total = 0.0
            for i in range(n):
                total += delta[j, i]
            db[j] = total / n
        if gamma.size:
            through_standardize(delta, rows(net, s.standardized, layer), rows(net, moments[1], layer), gamma, d_gamma)

        np.dot(delta, rows(net, s.a, layer - 1).T, dW)
        for j in range(units):
            for k in range(dW.shape[1]):
                dW[j, k] *= 1 / n

        pull_below = rows(net, s.pull, layer - 1)
        np.dot(W.T, delta, pull_below)
        if net.residual and len(pull_below) == units and layer < last:  # the shortcut passes the pull on untouched
            for j in range(units):
                for i in range(n):
                    pull_below[j, i] += pull[j, i]


@compiled(int64, MATRIX, MATRIX)
def mean_loss(output: int, z: Floats, Y: Floats) -> float:
    """The loss that goes with each output, so that δ = a − y. From z, since a rounds to 0 or 1 long before z stops."""
    units, n = z.shape
    total = 0.0
    for i in range(n):
        if output == SOFTMAX_OUTPUT:  # cross-entropy: log Σ exp z − z of the true class
            top, exponentials = z[0, i], 0.0
            for k in range(units):
                top = max(top, z[k, i])
            for k in range(units):
                exponentials += math.exp(z[k, i] - top)
                total += Y[k, i] * (top - z[k, i])
            total += math.log(exponentials)
        else:
            for k in range(units):
                if output == SIGMOID_OUTPUT:  # binary cross-entropy: log(1 + exp z) − yz
                    total += max(z[k, i], 0.0) - Y[k, i] * z[k, i] + math.log1p(math.exp(-abs(z[k, i])))
                else:
                    total += (z[k, i] - Y[k, i]) ** 2 / 2
    return total / n


@compiled(LAYOUT, VECTOR, float64, float64, VECTOR)
def penalize(net: Layout, theta: Floats, l1: float, l2: float, gradient: Floats) -> float:
    """Return λ₁Σ|w| + ½λ₂Σw² and add its gradient. Biases and γ go free."""
    penalty = 0.0
    for layer in range(1, net.first_unit.size - 1):
        start = net.first_parameter[layer]
        for i in range(start, start + parameters(net, theta, layer)[0].size):
            w = theta[i]
            penalty += l1 * abs(w) + l2 * w * w / 2
            gradient[i] += l1 * np.sign(w) + l2 * w
    return penalty
