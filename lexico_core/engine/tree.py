"""A fitted tree: plain arrays under scikit-learn's names."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .ensemble import PackedTree, add_leaves
from .predictor import Predictor
from .pruning import weakest_links, worthwhile_splits

LEAF = -1
UNDEFINED = -2
# Predictions come from a checked copy of these, which an edit would not reach.
_SPLITS = frozenset(
    "children_left children_right feature threshold missing_go_to_left term_columns term_weights".split()
)

Indices = NDArray[np.intp]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
Matrix = NDArray[np.floating]
Terms = list[tuple[int, float]]  # columns and their weights


@dataclass(eq=False, repr=False)
class Tree:
    """One entry per node in each array. A node comes before its children, and the left one first."""

    n_features: int
    children_left: Indices
    children_right: Indices
    feature: Indices
    threshold: Floats
    missing_go_to_left: NDArray[np.uint8]
    impurity: Floats
    n_node_samples: Indices
    weighted_n_node_samples: Floats
    value: Floats  # (nodes, 1, classes) shares, or (nodes, 1, 1) means or relative rates
    gain_given_up: Floats  # the top score minus the chosen column's
    next_change: Floats  # the next threshold_gain at which this node picks another column
    seed: NDArray[np.uint64]  # of the node's draw under max_features
    # An oblique split has no `feature`; it compares the sum of these columns times these weights.
    term_columns: Indices  # (nodes, most terms), padded with -1
    term_weights: Floats

    def __post_init__(self) -> None:
        if len(set(map(len, self._arrays().values()))) > 1:
            raise ValueError("The tree is damaged: its arrays differ in length.")
        self._lock()
        self.__dict__["_predictor"] = Predictor(self)  # it refuses damaged arrays

    @staticmethod
    def on_single_columns(n_features: int, **arrays: Any) -> Tree:
        """For a library's own arrays, which are checked on first use: that costs as much as a small tree."""
        tree, shape = object.__new__(Tree), (len(arrays["feature"]), 0)
        terms = {"term_columns": np.empty(shape, np.intp), "term_weights": np.empty(shape)}
        tree.__dict__.update(arrays, n_features=n_features, **terms)
        tree._lock()
        return tree

    def _lock(self) -> None:
        for name in _SPLITS:
            self.__dict__[name].setflags(False)

    @cached_property
    def _predictor(self) -> Predictor:
        return Predictor(self)

    def __setattr__(self, name: str, value: Any) -> None:
        if name in _SPLITS and name in self.__dict__:
            raise AttributeError(f"A tree's {name} is read-only. Use dataclasses.replace for a changed tree.")
        self.__dict__[name] = value

    def __reduce__(self) -> tuple[Any, ...]:
        return Tree, (self.n_features, *self._arrays().values())

    def _arrays(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in _ARRAY_FIELDS}

    @property
    def node_count(self) -> int:
        return len(self.children_left)

    @cached_property
    def is_split(self) -> Mask:
        return self.children_left != LEAF

    @cached_property
    def packed(self) -> PackedTree:
        return PackedTree(self)

    @property
    def n_leaves(self) -> int:
        return (self.node_count + 1) // 2

    @property
    def depths(self) -> Indices:
        return self._predictor.depths

    @property
    def parents(self) -> Indices:
        """Each node's parent; -1 for the root."""
        return self._predictor.parents

    @property
    def max_depth(self) -> int:
        return int(self.depths.max())

    def apply(self, X: Matrix, rows: Indices | None = None) -> Indices:
        """The leaf of each row, or of those in `rows`."""
        return self._predictor.apply(X, rows)

    def predict(self, X: Matrix) -> Floats:
        """The `value` of each row's leaf: rows × classes, or rows × 1."""
        return self.value[:, 0].take(self.apply(X), axis=0)

    def terms(self, node: int) -> Terms:
        """What a split compares with its threshold."""
        if self.feature[node] != UNDEFINED:
            return [(int(self.feature[node]), 1.0)]
        pairs = zip(self.term_columns[node].tolist(), self.term_weights[node].tolist(), strict=True)
        return [(column, weight) for column, weight in pairs if column >= 0]

    def uses(self) -> tuple[Indices, Indices, Floats]:
        """Each use of a column in a split: the node, the column, and its share of the split."""
        columns = np.column_stack([self.feature, self.term_columns])
        nodes, places = np.nonzero(columns >= 0)
        return nodes, columns[nodes, places], 1 / np.bincount(nodes, minlength=1)[nodes]

    def path_to(self, node: int) -> list[int]:
        """The nodes from the root to this one."""
        path = [int(node)]
        while path[-1] > 0:
            path.append(int(self.parents[path[-1]]))
        return path[::-1]

    def tally(self, leaves: Indices, labels: Indices | None = None, amounts: Floats | None = None) -> Floats:
        """Rows, or their amounts, summed at every node: a column for each class, or one without labels."""
        width = 1 if labels is None else max(2, self.value.shape[2])
        cells = leaves if labels is None else leaves * width + labels
        totals = np.bincount(cells, amounts, self.node_count * width).reshape(-1, width).astype(float)
        self._predictor.sum_upwards(totals)
        return totals

    @cached_property
    def levels(self) -> list[Indices]:
        """The nodes at each depth."""
        return np.split(np.argsort(self.depths, kind="stable"), np.cumsum(np.bincount(self.depths))[:-1])

    def same_splits(self, other: Tree) -> bool:
        return all(
            np.array_equal(getattr(self, name), getattr(other, name))
            for name in ("children_left", "feature", "threshold", "missing_go_to_left")
        ) and np.array_equal(self.uses()[1], other.uses()[1])

    def costs(self) -> Floats:
        """What each node would add to the tree's impurity as a leaf."""
        return self.impurity * (self.weighted_n_node_samples / self.weighted_n_node_samples[0])

    def falls(self) -> Floats:
        """By how much each column's splits lower the tree's impurity."""
        nodes, columns, shares = self.uses()
        cost = self.costs()
        fall = cost[nodes] - cost[self.children_left[nodes]] - cost[self.children_right[nodes]]
        return np.bincount(columns, np.maximum(fall, 0) * shares, self.n_features).astype(float)

    def feature_importances(self) -> Floats:
        totals = self.falls()
        return totals / (totals.sum() or 1.0)

    def pruned(self, ccp_alpha: float) -> Tree:
        """The smallest subtree with the least impurity plus `ccp_alpha` for each leaf."""
        if ccp_alpha == 0:
            return self
        return self.cut_back(worthwhile_splits(self.parents, self.costs(), ccp_alpha))

    def pruning_path(self) -> tuple[Floats, Floats]:
        """The values of `ccp_alpha` at which a branch falls, after a first 0, and the impurity then."""
        cost = self.costs()
        alphas, added = weakest_links(self.children_left, self.children_right, cost)
        return np.r_[0.0, alphas], np.cumsum(np.r_[cost[~self.is_split].sum(), added])

    def grafted(self, node: int, branch: Tree) -> Tree:
        """With the branch in place of the node and all below it. The nodes must be in depth-first order."""
        later = np.flatnonzero(self.depths[node + 1 :] <= self.depths[node])
        end = node + 1 + int(later[0]) if len(later) else self.node_count
        width = max(self.term_columns.shape[1], branch.term_columns.shape[1])
        arrays: dict[str, Any] = {}
        for name, own in self._arrays().items():
            new = getattr(branch, name)
            if name.startswith("children"):
                own = np.where(own >= end, own + branch.node_count - (end - node), own)
                new = np.where(new == LEAF, LEAF, new + node)
            elif name.startswith("term"):
                filler = -1 if name == "term_columns" else 0
                own, new = (
                    np.pad(a, [(0, 0), (0, width - a.shape[1])], constant_values=filler) for a in (own, new)
                )
            arrays[name] = np.concatenate([own[:node], new, own[end:]])
        return Tree(self.n_features, **arrays)

    def as_stump(self, column: int, threshold: float, missing_left: bool) -> Tree:
        """This lone leaf, split. Its children are copies of it, until branches are grafted there."""
        arrays: dict[str, Any] = {name: array.repeat(3, axis=0) for name, array in self._arrays().items()}
        split = {"children_left": 1, "children_right": 2, "feature": column, "threshold": threshold}
        for name, value in (split | {"missing_go_to_left": missing_left}).items():
            arrays[name][0] = value
        return Tree(self.n_features, **arrays)

    def cut_back(self, stays_split: Mask) -> Tree:
        """The tree in which every other node is a leaf."""
        split = stays_split & self.is_split
        kept = np.ones(self.node_count, dtype=bool)
        for level in self.levels[1:]:
            kept[level] = kept[self.parents[level]] & split[self.parents[level]]
        number = np.cumsum(kept) - 1
        arrays: dict[str, Any] = self._arrays() | {
            "children_left": np.where(split, number[self.children_left], LEAF),
            "children_right": np.where(split, number[self.children_right], LEAF),
            "feature": np.where(split, self.feature, UNDEFINED),
            "threshold": np.where(split, self.threshold, UNDEFINED),
            "missing_go_to_left": self.missing_go_to_left * split,
            "gain_given_up": self.gain_given_up * split,
            "term_columns": np.where(split[:, None], self.term_columns, -1),
        }
        return Tree(self.n_features, **{name: array[kept] for name, array in arrays.items()})


_ARRAY_FIELDS = fields(Tree)[1:]


def sum_of_predictions(
    trees: Sequence[Tree], X: Matrix, link: Callable[[Floats], Floats] = np.asarray
) -> Floats:
    """`link` gives the scale on which the leaves are added."""
    values = [np.ascontiguousarray(link(tree.value[:, 0]), dtype=float) for tree in trees]
    total = np.zeros((len(X), values[0].shape[1]))
    # Packing the rows pays only if the trees ask more questions than there are columns.
    if len(trees) > max(1, X.shape[1] / 10) and not any(t.term_columns.size for t in trees):
        add_leaves([tree.packed for tree in trees], values, X, total)
    else:
        for tree, own in zip(trees, values, strict=True):
            total += own.take(tree.apply(X), axis=0)
    return total


def columns_used(trees: Iterable[Tree]) -> list[int]:
    """The columns that any of these trees asks about, ascending."""
    return np.unique(np.concatenate([np.empty(0, np.intp), *(tree.uses()[1] for tree in trees)])).tolist()


def distinct_rows(rows: Indices) -> Indices:
    """Ascending. Counting is many times quicker than `np.unique`."""
    return np.flatnonzero(np.bincount(rows))
