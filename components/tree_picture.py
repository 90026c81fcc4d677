"""A classification tree on two features: its regions on the plane, and its diagram."""

from typing import Any

import numpy as np

from components.colors import ACCENT, INK, MUTED, class_symbol, faded, series_color
from components.figures import Axis, Figure
from components.layers import Boxes, Labels, Layer, Points, Segments
from models.arrays import Floats, Ints
from models.dataset import Dataset
from models.grid import Grid
from models.tree_growth import cells
from models.trees import Tree
from services.settings import shorten

MOST_LABELLED_LEVELS = 6  # a deeper tree tells the rest on hover
LABEL_WIDTH = 0.015  # of a character, as a share of the diagram


def leaf_boxes(tree: Tree, window: Grid, strength: float = 0.32) -> Boxes:
    """Each leaf in the colour of its largest class, the stronger the purer."""
    box, shares = cells(tree, window)[tree.is_leaf], tree.value[tree.is_leaf]
    chance = 1 / shares.shape[1]
    purity = (shares.max(axis=1) / shares.sum(axis=1) - chance) / (1 - chance)
    opacities = np.round(0.05 + (strength - 0.05) * purity, 2)
    fills = [faded(series_color(k), opacity) for k, opacity in zip(shares.argmax(axis=1), opacities, strict=True)]
    return Boxes(box[:, 0, 0], box[:, 1, 0], box[:, 0, 1], box[:, 1, 1], fills)


def cut_lines(tree: Tree, window: Grid, color: str = INK, nodes: Ints | None = None, **style: Any) -> Segments:
    """The cuts of these nodes, or of all."""
    nodes = np.flatnonzero(~tree.is_leaf) if nodes is None else nodes
    box = cells(tree, window)[nodes]
    box[np.arange(len(nodes)), tree.feature[nodes]] = tree.threshold[nodes, None]
    return Segments(box[:, 0, 0], box[:, 1, 0], box[:, 0, 1], box[:, 1, 1], color, **style)


def threshold_text(threshold: float, window: Grid, feature: int) -> str:
    """With enough decimals to find it in the window."""
    low, high = (window.x_range, window.y_range)[feature]
    decimals = max(int(np.ceil(2 - np.log10(high - low))), 0)
    return format(threshold, f",.{decimals}f" if decimals < 7 and abs(threshold) < 1e9 else ".5g").replace("-", "−")


def question(tree: Tree, node: int, data: Dataset, window: Grid) -> str:
    feature = tree.feature[node]
    return f"{shorten(data.title(feature), 24)} ≤ {threshold_text(tree.threshold[node], window, feature)}"


def layout(tree: Tree) -> tuple[Floats, Ints]:
    """Each node's place from 0 to 1, and its depth. Leaves are evenly spaced, and a parent is between its two."""
    inner = np.flatnonzero(~tree.is_leaf).tolist()
    leaves, first, depth = np.ones(len(tree.left)), np.zeros(len(tree.left)), np.zeros(len(tree.left), int)
    for node in reversed(inner):
        leaves[node] = leaves[tree.left[node]] + leaves[tree.right[node]]
    for node in inner:
        low, high = tree.left[node], tree.right[node]
        first[low], first[high] = first[node], first[node] + leaves[low]
        depth[low] = depth[high] = depth[node] + 1
    across = (first + 0.5) / leaves[0]
    for node in reversed(inner):
        across[node] = (across[tree.left[node]] + across[tree.right[node]]) / 2
    return across, depth


def diagram(tree: Tree, whole: Tree, newest: Ints, data: Dataset, window: Grid) -> Figure:
    """`tree` is the beginning of `whole`, and is laid out as that, so that no node moves while it grows."""
    x, depths = layout(whole)
    levels = max(int(depths.max()), 1)
    y = depths / levels
    inner = np.flatnonzero(~tree.is_leaf)
    parents, children = np.tile(inner, 2), np.append(tree.left[inner], tree.right[inner])
    share = tree.weight / tree.weight[0]
    colors = [ACCENT if parent in newest else faded(MUTED, 0.5) for parent in parents.tolist()]
    layers: list[Layer] = [
        Segments(x[parents], y[parents], x[children], y[children], colors, width=1 + 9 * share[children])
    ]
    counts = np.rint(tree.value * tree.weight[:, None]).astype(int)
    asks = {node: question(tree, node, data, window) for node in inner.tolist()}
    for label in range(len(data.classes)):
        nodes = np.flatnonzero(tree.value.argmax(axis=1) == label)
        notes = [
            f"{asks.get(node, data.class_title(label))}; points by class: {counts[node].tolist()}"
            for node in nodes.tolist()
        ]
        size = 6 + 16 * np.sqrt(share[nodes])
        layers.append(
            Points(x[nodes], y[nodes], series_color(label), symbol=class_symbol(label), size=size, notes=notes)
        )
    asked = _with_room(asks, x, depths) if levels <= MOST_LABELLED_LEVELS else list(asks)[:1]
    layers.append(Labels(x[asked], y[asked], [asks[node] for node in asked], shift=(0, 16), size=11.5, bold=True))
    tallies = {node: ":".join(map(str, counts[node])) for node in np.flatnonzero(tree.is_leaf).tolist()}
    told = _with_room(tallies, x, depths) if levels <= MOST_LABELLED_LEVELS else []
    layers.append(Labels(x[told], y[told], [tallies[node] for node in told], MUTED, shift=(0, -15), size=10.5))
    return Figure(
        "The tree: yes goes left",
        Axis("", (-0.02, 1.02), hidden=True),
        Axis("", (1.13, -0.14), hidden=True),
        layers,
        weight=1.6,
    )


def _with_room(texts: dict[int, str], x: Floats, depths: Ints) -> list[int]:
    """The nodes whose text overlaps that of no earlier node on the same level."""
    taken: dict[int, list[tuple[float, float]]] = {}
    kept = []
    for node, text in texts.items():
        half = LABEL_WIDTH * len(text) / 2
        middle = min(max(x[node], half), 1 - half)  # the painter keeps text inside the axes
        level = taken.setdefault(int(depths[node]), [])
        if all(abs(middle - other) > half + reach for other, reach in level):
            level.append((middle, half))
            kept.append(node)
    return kept
