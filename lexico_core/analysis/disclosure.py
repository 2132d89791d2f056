"""Which counts to hide in what is shared, so that no small one is shown or can be worked out."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..engine.tree import Floats, Mask, Tree

HIDDEN = "hidden"


def is_small(counts: Floats, smallest: int) -> Mask:
    return (counts > 0) & (counts < smallest)


def hidden_parts(parts: Sequence[float], smallest: int) -> Mask:
    """Of counts whose total is shown: the small ones, and enough others to keep their sum from telling."""
    counts = np.asarray(parts, dtype=float)
    hidden = is_small(counts, smallest)
    for place in np.argsort(np.where(counts > 0, counts, np.inf), kind="stable"):
        if hidden.any() and (hidden.sum() < 2 or counts[hidden].sum() < smallest):
            hidden[place] = True
    return hidden


@dataclass(frozen=True)
class HiddenNodes:
    sizes: Mask  # the nodes whose number of people is hidden
    classes: Mask  # those whose people by class are

    @staticmethod
    def of(tree: Tree, counts: Floats, smallest: int) -> HiddenNodes:
        """`counts` is nodes × classes."""
        sizes = _hidden_nodes(tree, counts.sum(axis=1, keepdims=True), smallest, np.zeros(len(counts), bool))
        return HiddenNodes(sizes, _hidden_nodes(tree, counts, smallest, sizes))


def _hidden_nodes(tree: Tree, counts: Floats, smallest: int, forced: Mask) -> Mask:
    """A node is the sum of its children, so hidden nodes must form paths from one leaf to another.

    Subtraction then gives only the sum over each such group of leaves, and that sum is never small.
    """
    hidden = is_small(counts, smallest).any(axis=1) | forced
    pooled = counts * hidden[:, None]  # over the hidden leaves that hidden nodes join to this one
    children = np.column_stack([tree.children_left, tree.children_right])

    def hide_a_path(node: int, wanted: Mask) -> Floats:
        """Down to a leaf with people of the wanted classes, or else the smallest. Returns what that pools."""
        path, gained = [], np.zeros(counts.shape[1])
        while not hidden[node]:
            path.append(node)
            if not tree.is_split[node]:
                gained = counts[node]
                break
            below = children[node].tolist()
            node = min(below, key=lambda n: (not hidden[n], -(counts[n][wanted] > 0).sum(), counts[n].sum()))
        else:
            gained = pooled[children[path[-1]]].sum(axis=0)
        hidden[path], pooled[path] = True, gained
        return gained

    for node in np.flatnonzero(tree.is_split)[::-1].tolist():
        pair = children[node]
        pooled[node] = pooled[pair[hidden[pair]]].sum(axis=0)
        if hidden[pair].sum() == 1 and not hidden[node]:
            pooled[node] += hide_a_path(int(pair[~hidden[pair]][0]), is_small(pooled[node], smallest))
        hidden[node] |= is_small(pooled[node], smallest).any()
    return hidden
