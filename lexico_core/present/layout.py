"""Which nodes of a tree are shown, and where."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass

import numpy as np

from ..analysis.fitted import FittedTree

SPLIT_WIDTH = 142
LEAF_WIDTH = 70
_GAP = 4


@dataclass
class Place:
    node: int
    address: str
    parent: Place | None
    width: int
    is_open: bool
    x: float = 0.0  # of its middle; the root is at 0

    @property
    def depth(self) -> int:
        return len(self.address) - 1


def lay_out(
    fitted: FittedTree, most_nodes: int, folds: Mapping[str, bool], reveal: Collection[int] = ()
) -> list[Place]:
    """Parents before children, with yes on the left.

    Whole levels are open while they fit in `most_nodes`. `folds` opens or closes single nodes by
    address, and the nodes in `reveal` are open whatever it says.
    """
    tree = fitted.tree
    open_depth = int(np.searchsorted(np.cumsum(np.bincount(tree.depths)), most_nodes, side="right")) - 1
    return _placed(
        fitted, lambda node, address: node in reveal or folds.get(address, len(address) <= open_depth)
    )


def folds_to_fit(
    fitted: FittedTree, width: float, depth: int, needed: Collection[int], *preferred: Collection[int]
) -> dict[str, bool]:
    """Open the `needed` nodes, and then level by level as much as fits in this width and depth."""
    opened: set[str] = set()

    def placed() -> list[Place]:
        return _placed(fitted, lambda node, address: address in opened or node in needed)

    for level in range(depth):
        splits = [place for place in placed() if place.depth == level and fitted.tree.is_split[place.node]]
        opened |= {place.address for place in splits}
        if _width(placed()) <= width:
            continue
        opened -= {place.address for place in splits}
        for place in sorted(splits, key=lambda place: [place.node not in nodes for nodes in preferred]):
            opened.add(place.address)
            if _width(placed()) > width:
                opened.remove(place.address)
    return dict.fromkeys(opened, True)


def _width(places: list[Place]) -> float:
    return max(p.x + p.width / 2 for p in places) - min(p.x - p.width / 2 for p in places)


def _placed(fitted: FittedTree, opens: Callable[[int, str], bool]) -> list[Place]:
    tree, places, children = fitted.tree, [], {}

    def add(node: int, address: str, parent: Place | None) -> Place:
        is_split = bool(tree.is_split[node])
        is_open = is_split and opens(node, address)
        places.append(Place(node, address, parent, SPLIT_WIDTH if is_split else LEAF_WIDTH, is_open))
        return places[-1]

    add(0, "r", None)
    for place in places:
        if place.is_open:
            yes, no = fitted.children(place.node)
            children[place.node] = add(yes, place.address + "y", place), add(no, place.address + "n", place)

    # From the leaves up, push each pair of subtrees apart until their outlines clear at every level.
    outlines: dict[int, list[tuple[float, float]]] = {}
    for place in reversed(places):
        outline = outlines[place.node] = [(-place.width / 2, place.width / 2)]
        if place.is_open:
            first, second = children[place.node]
            left, right = outlines.pop(first.node), outlines.pop(second.node)
            half = (max(a[1] - b[0] for a, b in zip(left, right, strict=False)) + _GAP) / 2
            first.x, second.x = -half, half
            for level in range(max(len(left), len(right))):
                low = left[level][0] - half if level < len(left) else right[level][0] + half
                high = right[level][1] + half if level < len(right) else left[level][1] - half
                outline.append((low, high))
    for place in places:
        place.x += place.parent.x if place.parent else 0
    return places
