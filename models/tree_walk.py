"""The compiled loops that send rows, or a whole grid, down trees. `models.trees` describes the arrays."""

import numpy as np
from numba import njit, types

from models.arrays import Floats, Ints


def _array(dtype: types.Type, dimensions: int = 1) -> types.Array:
    return types.Array(dtype, dimensions, "C", readonly=True)


SPLITS = (_array(types.int32), _array(types.int32), _array(types.int32), _array(types.float64))
VALUES, MEMBERS = _array(types.float64, 2), _array(types.int64)
ROWS, AXIS = _array(types.float32, 2), _array(types.float32)


@njit((*SPLITS, ROWS), cache=True, nogil=True)
def leaves(left: Ints, right: Ints, feature: Ints, threshold: Floats, X: Floats) -> Ints:
    found = np.empty(len(X), np.int64)
    for row in range(len(X)):
        node = 0
        while left[node] >= 0:
            node = left[node] if X[row, feature[node]] <= threshold[node] else right[node]
        found[row] = node
    return found


@njit((*SPLITS, MEMBERS, ROWS), cache=True, nogil=True)
def leaves_of_each(left: Ints, right: Ints, feature: Ints, threshold: Floats, starts: Ints, X: Floats) -> Ints:
    found = np.empty((len(starts) - 1, len(X)), np.int64)
    for member in range(len(found)):
        root = starts[member]
        own = leaves(left[root:], right[root:], feature[root:], threshold[root:], X)
        for row in range(len(X)):
            found[member, row] = root + own[row]
    return found


@njit((*SPLITS, VALUES, MEMBERS, MEMBERS, ROWS), cache=True, nogil=True)
def sums(
    left: Ints, right: Ints, feature: Ints, threshold: Floats, value: Floats, starts: Ints, stops: Ints, X: Floats
) -> Floats:
    staged = np.empty((len(stops), len(X), value.shape[1]))
    total = np.zeros((len(X), value.shape[1]))
    for stage in range(len(stops)):
        for root in starts[stops[stage - 1] if stage else 0 : stops[stage]]:
            own = leaves(left[root:], right[root:], feature[root:], threshold[root:], X)
            for row in range(len(X)):
                for k in range(value.shape[1]):
                    total[row, k] += value[root + own[row], k]
        for row in range(len(X)):
            for k in range(value.shape[1]):
                staged[stage, row, k] = total[row, k]
    return staged


@njit((*SPLITS, VALUES, MEMBERS, MEMBERS, AXIS, AXIS), cache=True, nogil=True)
def surfaces(
    left: Ints,
    right: Ints,
    feature: Ints,
    threshold: Floats,
    value: Floats,
    starts: Ints,
    stops: Ints,
    x: Floats,
    y: Floats,
) -> Floats:
    """A leaf is a rectangle, so it is painted whole and no grid point is sent down the tree."""
    n_outputs = value.shape[1]
    staged = np.empty((len(stops), n_outputs, len(y), len(x)), np.float32)
    total = np.zeros((n_outputs, len(y), len(x)))
    box = np.empty((len(left), 2, 2), np.int64)  # per node and feature: its first grid index, and one past its last
    for stage in range(len(stops)):
        for member in range(stops[stage - 1] if stage else 0, stops[stage]):
            root = starts[member]
            box[root, 0, 0], box[root, 0, 1], box[root, 1, 0], box[root, 1, 1] = 0, len(x), 0, len(y)
            for node in range(root, starts[member + 1]):
                if left[node] >= 0:
                    low, high, along = root + left[node], root + right[node], feature[node]
                    for axis in range(2):
                        for end in range(2):
                            box[low, axis, end] = box[high, axis, end] = box[node, axis, end]
                    ticks, cut = y if along else x, box[node, along, 0]
                    while cut < box[node, along, 1] and ticks[cut] <= threshold[node]:
                        cut += 1
                    box[low, along, 1] = box[high, along, 0] = cut
                    continue
                for k in range(n_outputs):
                    output = value[node, k]
                    for row in range(box[node, 1, 0], box[node, 1, 1]):
                        strip = total[k, row, box[node, 0, 0] : box[node, 0, 1]]
                        for column in range(len(strip)):
                            strip[column] += output
        source, target = total.ravel(), staged[stage].ravel()
        for cell in range(len(source)):
            target[cell] = source[cell]
    return staged
