"""Grow a tree, or the trees for many values of threshold_gain at once."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from .columns import PreparedColumns
from .grower import Grower
from .nodes import NodeStore
from .rule import SCORE_TOLERANCE
from .splitter import Splitter
from .target import Target
from .tree import Floats, Tree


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

    def tree(self, threshold_gain: float) -> Tree:
        return self.trees([threshold_gain])[0]

    def trees(self, thresholds: Sequence[float]) -> list[Tree]:
        """One tree for each threshold_gain. They share every node until they first disagree."""
        return [tree.pruned(self.limits.ccp_alpha) for tree in self._unpruned(thresholds)]

    def splitter(self) -> Splitter:
        """For looking at the scores of one node."""
        return Splitter(self.prepared, self.target, self.waves, self.limits)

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
        return [
            Tree(self.prepared.n_columns, **store.arrays(threshold))
            for store, threshold in zip(stores, thresholds, strict=True)
        ]

    def _grow(self, low: float, high: float, grid: Sequence[float] | None) -> NodeStore:
        n_threads = self.n_threads if self.limits.max_leaf_nodes is None else 1
        growers = [
            Grower(self.prepared, self.target, self.waves, self.limits, grid) for _ in range(n_threads)
        ]
        first = growers[0]
        first.plant(low, high, self.seed)
        if self.limits.max_leaf_nodes is not None:
            first.grow_best_first(min(self.limits.max_leaf_nodes, self.prepared.n_rows))
        elif n_threads == 1:
            while first.grow_for_a_turn():
                pass
        else:
            _Crew(growers).run()
        for other in growers[1:]:
            first.store.link(other.store)
        return first.store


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

    def run(self) -> None:
        first, *others = self._growers
        with ThreadPoolExecutor(len(others)) as pool:
            jobs = [pool.submit(self._work, grower) for grower in others]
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
