"""What the forests share: drawing the samples, growing the trees and averaging them."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from ..engine.growing import Band, Problem
from ..engine.target import Target
from ..engine.tree import Floats, Indices, Mask, Matrix, Tree, sum_of_predictions
from . import inputs
from .base import LexicoEstimator, SingleTree
from .parameters import YES_OR_NO, Rule, is_whole, is_within

_FEWEST_FOR_A_THREAD = 1024


@dataclass(frozen=True)
class ForestProblem:
    """A forest before its threshold_gain is fixed. Each tree depends on its own seed alone."""

    base: Problem
    seeds: Indices
    draw: Callable[[int], Target]

    def member(self, index: int) -> Problem:
        seed = int(self.seeds[index])
        return replace(self.base, target=self.draw(seed), seed=seed, n_threads=1)

    def forests(self, thresholds: Sequence[Band]) -> list[list[Tree]]:
        """The trees of one forest for each threshold_gain."""
        grown = _on_threads(
            lambda i: self.member(i).trees(thresholds), range(len(self.seeds)), self.base.n_threads
        )
        return [list(forest) for forest in zip(*grown, strict=True)]


FOREST_RULES: dict[str, Rule] = {
    "n_estimators": (lambda value: is_whole(value, 1), "an integer of at least 1"),
    "bootstrap": YES_OR_NO,
    "oob_score": YES_OR_NO,
    "max_samples": (
        lambda value: value is None or is_whole(value, 1) or (is_within(value, 0, 1e300) and value > 0),
        "None, an integer of at least 1 or a float above 0",
    ),
}


class Forest(LexicoEstimator):
    """A subclass names its tree, and says how the trees' mean becomes a prediction."""

    _member: ClassVar[type[SingleTree]]

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "estimators_")

    def _is_random(self) -> bool:
        return True

    def _link(self, predicted: Floats) -> Floats:
        """The scale on which the trees are averaged."""
        return predicted

    def _chances(self, weights: Floats | None, y: Any, rows: Indices | None) -> Floats | None:
        """In proportion to which the rows are drawn."""
        return weights

    def _sample_target(self, y: Any, counts: Floats) -> Target:
        return Target(y, self.criterion, 1, counts)

    def _keep_out_of_bag(self, means: Floats, y: Any, judged: Mask) -> None:
        raise NotImplementedError

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Grow the forest. Under `bootstrap`, the weights are the rows' chances of being drawn."""
        for name in ("estimators_", "oob_score_", "oob_decision_function_", "oob_prediction_"):
            self.__dict__.pop(name, None)
        problem = self.pose_forest(X, y, sample_weight)
        (trees,) = problem.forests([self.threshold_gain])
        handed_down = (self._member().get_params().keys() & vars(self)) - {"class_weight", "n_jobs"}
        parameters = {name: getattr(self, name) for name in handed_down}
        fitted = {name: value for name, value in vars(self).items() if name.endswith("_")}
        self.estimators_ = [self._member(**parameters) for _ in trees]
        for index, member in enumerate(self.estimators_):
            member.__dict__.update(fitted, random_state=int(problem.seeds[index]))
            member._keep(trees[index], partial(problem.member, index))
        if self.oob_score:
            self._score_out_of_bag(problem, trees)
        return self

    def pose_forest(
        self, X: Any, y: Any, sample_weight: Any = None, rows: Indices | None = None
    ) -> ForestProblem:
        """Check everything and fix each tree's sample, but grow nothing."""
        base = self.pose(X, y, sample_weight, rows=rows)
        if not self.bootstrap and (self.oob_score or self.max_samples is not None):
            raise ValueError("oob_score and max_samples need bootstrap=True.")
        seeds = np.random.default_rng(base.seed).integers(2**31 - 1, size=int(self.n_estimators))
        if not self.bootstrap:
            return ForestProblem(base, seeds, lambda seed: base.target)

        outcome, n_rows = base.target.outcome, base.prepared.n_rows
        pool = base.target.rows
        pool = pool[np.lexsort((*np.atleast_2d(outcome[pool].T), base.prepared.row_hashes()[pool]))]
        weights = self._chances(inputs.as_weights(sample_weight, n_rows), outcome, rows)
        n_given = n_rows if rows is None else len(rows)
        total = n_given if weights is None else float(weights[pool].sum())
        chances = None if weights is None else weights[pool] / total
        n_draws = self.max_samples
        if not isinstance(n_draws, Integral):
            n_draws = n_given if n_draws is None else max(1, int(n_draws * total))

        def draw(seed: int) -> Target:
            generator, counts = np.random.default_rng(seed), np.zeros(n_rows)
            if chances is None and n_draws <= len(pool):
                counts += np.bincount(generator.choice(pool, n_draws), minlength=n_rows)
            else:  # survey weights can ask for millions of draws, which need not be made one by one
                counts[pool] = generator.multinomial(
                    n_draws, np.full(len(pool), 1 / len(pool)) if chances is None else chances
                )
            return self._sample_target(outcome, counts)

        return ForestProblem(base, seeds, draw)

    def _score_out_of_bag(self, problem: ForestProblem, trees: list[Tree]) -> None:
        X = problem.base.prepared.X
        total, n_trees = np.zeros((len(X), trees[0].value.shape[2])), np.zeros((len(X), 1))
        for seed, tree in zip(problem.seeds, trees, strict=True):
            out = np.delete(np.arange(len(X)), problem.draw(int(seed)).rows)
            total[out] += self._link(tree.value[:, 0])[tree.apply(X, out)]
            n_trees[out] += 1
        if not n_trees.all():
            warnings.warn(
                "Some rows are in every tree's sample, so oob_score_ leaves them out.", stacklevel=3
            )
        with np.errstate(invalid="ignore"):
            self._keep_out_of_bag(total / n_trees, problem.base.target.outcome, n_trees[:, 0] > 0)

    def _mean(self, X: ArrayLike) -> Floats:
        matrix = self._matrix(X)
        return mean_prediction(
            [member.tree_ for member in self.estimators_], matrix, self._n_threads(), self._link
        )

    def apply(self, X: ArrayLike) -> Indices:
        """The leaf of each row in each tree."""
        matrix = self._matrix(X)
        return np.column_stack([estimator.tree_.apply(matrix) for estimator in self.estimators_])

    @property
    def feature_importances_(self) -> Floats:
        self._require_fitted()
        total = np.sum([estimator.feature_importances_ for estimator in self.estimators_], axis=0)
        return total / (total.sum() or 1.0)


def mean_prediction(
    trees: Sequence[Tree], X: Matrix, n_threads: int = 1, link: Callable[[Floats], Floats] = np.asarray
) -> Floats:
    """Threads take rows, not trees, so that the sums do not depend on their number."""
    size = max(_FEWEST_FOR_A_THREAD, -(-len(X) // n_threads))
    starts = range(0, max(1, len(X)), size)
    sums = _on_threads(
        lambda start: sum_of_predictions(trees, X[start : start + size], link), starts, n_threads
    )
    return np.concatenate(sums) / len(trees)


def _on_threads(work: Callable[[int], Any], items: range, n_threads: int) -> list[Any]:
    if n_threads == 1 or len(items) == 1:
        return [work(item) for item in items]
    with ThreadPoolExecutor(n_threads) as pool:
        return list(pool.map(work, items))
