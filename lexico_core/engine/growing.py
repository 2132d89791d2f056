"""Grow a tree, or the trees for many values of threshold_gain at once."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import dataclass, replace
from typing import Any, Final, Literal

import numpy as np

from .columns import PreparedColumns
from .grower import Grower
from .nodes import NodeStore
from .projections import Projector, projected
from .rule import SCORE_TOLERANCE
from .splitter import Splitter
from .target import Target
from .tree import UNDEFINED, Floats, Indices, Matrix, Terms, Tree

AUTOMATIC: Final = "auto"
Band = float | Literal["auto"]  # a threshold_gain


@dataclass(frozen=True)
class Limits:
    """When growth stops. Sizes are numbers of rows, never fractions."""

    max_depth: int | None = None
    min_samples_split: int = 2
    min_samples_leaf: int = 1
    min_weight_fraction_leaf: float = 0.0
    max_features: int | None = None
    max_leaf_nodes: int | None = None
    min_impurity_decrease: float = 0.0
    ccp_alpha: float = 0.0


@dataclass(frozen=True)
class Problem:
    """All that decides a tree except threshold_gain."""

    prepared: PreparedColumns
    target: Target
    waves: Floats  # of each column; -1 if it is static
    limits: Limits = Limits()
    seed: int = 0
    n_threads: int = 1
    projector: Projector | None = None
    derived: Sequence[Terms] = ()  # what the last prepared columns are made of, if they are not X's own
    is_automatic: bool = False  # whether each candidate may fall short by one standard error too
    gamma: float | None = None  # a time penalty, in place of any band

    @property
    def n_features(self) -> int:
        return self.prepared.n_columns - len(self.derived)

    def terms(self, candidate: int, seed: int) -> Terms:
        """The columns of X behind a candidate's number, at the node with this seed."""
        if candidate < self.n_features:
            return [(candidate, 1.0)]
        if self.projector is None:
            return self.derived[candidate - self.n_features]
        return self.projector.terms(seed, candidate - self.n_features)

    def tree(self, threshold_gain: Band) -> Tree:
        return self.trees([threshold_gain])[0]

    def trees(self, thresholds: Sequence[Band]) -> list[Tree]:
        """One tree for each threshold_gain. Those for numbers share every node until they first disagree."""
        widths = [band for band in thresholds if not isinstance(band, str)]
        fixed = iter(self._unpruned(widths) if widths else [])
        automatic = replace(self, is_automatic=True)._unpruned([0]) if AUTOMATIC in thresholds else []
        grown = (automatic[0] if band == AUTOMATIC else next(fixed) for band in thresholds)
        return [tree.pruned(self.limits.ccp_alpha) for tree in grown]

    def penalised_tree(self, gamma: float, min_penalized_gain: float = 0.0) -> Tree:
        """A split that gains too little is cut off, unless one below it gains enough."""
        (tree,) = replace(self, gamma=gamma)._unpruned([0])
        if min_penalized_gain > 0:
            cost, since = tree.costs(), self.since(tree)
            fall = cost - cost[tree.children_left] - cost[tree.children_right]
            waited = since[tree.children_left] - since
            stays = tree.is_split & (fall * np.exp(-gamma * waited * tree.is_split) >= min_penalized_gain)
            for level in tree.levels[:0:-1]:
                stays[tree.parents[level[stays[level]]]] = True
            tree = tree.cut_back(stays)
        return tree.pruned(self.limits.ccp_alpha)

    def since(self, tree: Tree) -> Floats:
        """For each node, the newest wave among the splits above it."""
        since = np.zeros(tree.node_count)
        for level in tree.levels[1:]:
            parents = tree.parents[level]
            since[level] = np.maximum(since[parents], self.waves[tree.feature[parents]])
        return since

    def branch(self, rows: Indices, threshold_gain: Band, depth: int, **limits: Any) -> Tree:
        """The tree of some of the rows, with the prices of a split and of a leaf as in the whole tree."""
        whole = self.target
        part = Target(whole.outcome, whole.criterion_name, whole.n_values, whole.given_weights, rows)
        times = whole.total_weight * whole.weight_unit / (part.total_weight * part.weight_unit)
        own = replace(
            self.limits,
            max_depth=max(1, depth),
            min_samples_split=self.limits.min_samples_split if depth > 0 else len(rows) + 1,
            min_impurity_decrease=self.limits.min_impurity_decrease * times,
            ccp_alpha=self.limits.ccp_alpha * times,
        )
        return replace(self, target=part, limits=replace(own, **limits)).tree(threshold_gain)

    def splitter(self) -> Splitter:
        """Searches nodes for one thread, and shows their scores."""
        return Splitter(
            self.prepared, self.target, self.waves, self.limits, self.projector, self.is_automatic, self.gamma
        )

    def changes(self, low: float, high: float) -> Floats:
        """Each threshold_gain above `low`, up to `high`, at which the tree becomes another."""
        if self.limits.max_leaf_nodes is None and self.limits.ccp_alpha == 0:
            starts = np.sort(self._grow(low, high, None).variant_starts())
            return starts[np.diff(starts, prepend=-1.0) > SCORE_TOLERANCE]
        found = []
        change = self.next_change(low, high)
        while change is not None:
            found.append(change)
            change = self.next_change(change, high)
        return np.array(found)

    def next_change(self, threshold_gain: float, high: float = np.inf) -> float | None:
        """The least threshold_gain above this one, up to `high`, that gives another tree."""
        (grown,) = self._unpruned([threshold_gain])
        shown = grown.pruned(self.limits.ccp_alpha)
        while (change := float(grown.next_change.min())) <= high + SCORE_TOLERANCE and change < np.inf:
            (grown,) = self._unpruned([change])
            if not grown.pruned(self.limits.ccp_alpha).same_splits(shown):
                return change
        return None

    def last_change(self, threshold_gain: float) -> float | None:
        """The threshold_gain from which the tree has been this one; None if that is 0."""
        (grown,) = self._unpruned([threshold_gain])
        shown = grown.pruned(self.limits.ccp_alpha)
        while (change := float(grown.gain_given_up.max())) > 0:
            (grown,) = self._unpruned([just_below(change)])
            if not grown.pruned(self.limits.ccp_alpha).same_splits(shown):
                return change
        return None

    def _unpruned(self, thresholds: Sequence[float]) -> list[Tree]:
        if self.limits.max_leaf_nodes is None:
            stores = [self._grow(min(thresholds), max(thresholds), sorted(thresholds))] * len(thresholds)
        else:
            stores = [self._grow(threshold, threshold, [threshold]) for threshold in thresholds]
        return [self._tree_in(store, threshold) for store, threshold in zip(stores, thresholds, strict=True)]

    def _tree_in(self, store: NodeStore, threshold_gain: float) -> Tree:
        arrays = store.arrays(threshold_gain)
        feature = arrays["feature"]
        oblique = np.flatnonzero(feature >= self.n_features)
        terms = [self.terms(feature[node], arrays["seed"][node]) for node in oblique]
        columns = np.full((len(feature), max(map(len, terms), default=0)), -1, dtype=np.intp)
        weights = np.zeros(columns.shape)
        for node, pairs in zip(oblique, terms, strict=True):
            columns[node, : len(pairs)], weights[node, : len(pairs)] = zip(*pairs, strict=True)
        feature[oblique] = UNDEFINED
        return Tree(self.n_features, term_columns=columns, term_weights=weights, **arrays)

    def _grow(self, low: float, high: float, grid: Sequence[float] | None) -> NodeStore:
        first = Grower(self.splitter(), self.limits, grid)
        first.plant(low, high, self.seed)
        n_helpers = self.n_threads - 1
        with ThreadPoolExecutor(n_helpers) if n_helpers else nullcontext() as helpers:
            first.borrow(helpers, n_helpers)
            if self.limits.max_leaf_nodes is not None:
                first.grow_best_first(min(self.limits.max_leaf_nodes, self.prepared.n_rows))
                return first.store
            while first.grow_for_a_turn():
                if helpers and first.n_tasks > 1:
                    first.borrow(None, 0)
                    others = [Grower(self.splitter(), self.limits, grid) for _ in range(n_helpers)]
                    _Crew([first, *others]).run(helpers)
        return first.store


def mean_wave(waves: Floats, terms: Terms) -> float:
    """The wave of a sum of columns: the mean over its wave columns, or -1 if it has none."""
    dated = [waves[column] for column, _ in terms if waves[column] >= 0]
    return float(sum(dated) / len(dated)) if dated else -1.0


def signs_of(sums: Sequence[Terms], n_features: int) -> Floats:
    """A row of -1, 0 and +1 for each sum."""
    matrix = np.zeros((len(sums), n_features))
    for row, terms in zip(matrix, sums, strict=True):
        for column, weight in terms:
            row[column] = np.sign(weight)
    return matrix


def with_derived(X: Matrix, derived: Sequence[Terms]) -> Matrix:
    """X followed by a column for each of these sums."""
    wider = np.empty((len(X), X.shape[1] + len(derived)), dtype=np.float32, order="F")
    with np.errstate(over="ignore"):  # preparing the columns reports it
        wider[:, : X.shape[1]] = X
    for column, terms in enumerate(derived, X.shape[1]):
        wider[:, column] = projected(X, terms)
    return wider


def just_below(change: float) -> float:
    """A threshold_gain at which this change has not yet happened."""
    return max(0.0, change - 2 * SCORE_TOLERANCE)


class _Crew:
    """Threads that grow one tree. Between turns, a busy one hands its largest open node to an idle one."""

    def __init__(self, growers: list[Grower]) -> None:
        self._growers = growers
        self._idle: list[Grower] = []
        self._finished = False
        self._changed = threading.Condition()

    def run(self, helpers: ThreadPoolExecutor) -> None:
        first, *others = self._growers
        for other in others:
            first.store.link(other.store)
            if first.n_tasks > 1:
                first.give_task_to(other)
        jobs = [helpers.submit(self._work, grower) for grower in others]
        self._work(first)
        for job in jobs:
            job.result()

    def _work(self, grower: Grower) -> None:
        try:
            while not self._finished:
                grower.grow_for_a_turn()
                with self._changed:
                    while self._idle and grower.n_tasks > 1:
                        grower.give_task_to(self._idle.pop())
                        self._changed.notify_all()
                    if grower.n_tasks == 0:
                        self._idle.append(grower)
                        if len(self._idle) == len(self._growers):
                            return
                        self._changed.wait_for(lambda: self._finished or grower.n_tasks > 0)
        finally:
            with self._changed:
                self._finished = True
                self._changed.notify_all()
