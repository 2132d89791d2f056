"""The random forest of lexicographic trees."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from joblib import effective_n_jobs
from numpy.typing import ArrayLike, NDArray

from ..engine.growing import Problem
from ..engine.target import Target
from ..engine.tree import Floats, Indices, Matrix, Tree
from . import inputs
from .base import LexicoClassifier
from .parameters import RULES, YES_OR_NO, Rule, is_whole, is_within, one_of
from .trees import LexicoDecisionTreeClassifier

# Rows that pass through all the trees together, so that they stay in the cache.
_CHUNK_ROWS = 4096


@dataclass(frozen=True)
class ForestProblem:
    """A forest before its threshold_gain is fixed. Each tree depends on its own seed alone."""

    base: Problem
    seeds: Indices
    draw: Callable[[int], Target]

    def member(self, index: int) -> Problem:
        seed = int(self.seeds[index])
        return replace(self.base, target=self.draw(seed), seed=seed, n_threads=1)

    def forests(self, thresholds: Sequence[float]) -> list[list[Tree]]:
        """The trees of one forest for each threshold_gain."""
        grown = _on_threads(
            lambda i: self.member(i).trees(thresholds), range(len(self.seeds)), self.base.n_threads
        )
        return [list(forest) for forest in zip(*grown, strict=True)]


class LexicoRandomForestClassifier(LexicoClassifier):
    """A random forest in which the lexicographic rule chooses among each node's drawn columns.

    The forest is the same for any `n_jobs` and any order of the rows. Under `bootstrap`, sample and
    class weights are the chances of being drawn. The parameters mean what they do in
    `LexicoDecisionTreeClassifier` and `sklearn.ensemble.RandomForestClassifier`.
    """

    _rules: ClassVar[dict[str, Rule]] = RULES | {
        "n_estimators": (lambda value: is_whole(value, 1), "an integer of at least 1"),
        "bootstrap": YES_OR_NO,
        "oob_score": YES_OR_NO,
        "max_samples": (
            lambda value: value is None or is_whole(value, 1) or (is_within(value, 0, 1e300) and value > 0),
            "None, an integer of at least 1 or a float above 0",
        ),
        "class_weight": (
            lambda value: RULES["class_weight"][0](value) or one_of("balanced_subsample")[0](value),
            "None, 'balanced', 'balanced_subsample' or a dictionary from class to weight",
        ),
    }

    def __init__(
        self,
        n_estimators: int = 100,
        threshold_gain: float = 0.0015,
        features_group: Any = None,
        criterion: str = "entropy",
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_features: float | str | None = "sqrt",
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
        bootstrap: bool = True,
        max_samples: float | None = None,
        oob_score: bool = False,
        class_weight: Any = None,
        ccp_alpha: float = 0.0,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self._remember(locals())

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "estimators_")

    def _is_random(self) -> bool:
        return True

    def _class_weights(self, weights: Floats | None, labels: Indices, rows: Indices | None) -> Floats | None:
        """scikit-learn's forest balances the weighted totals, though its tree balances the counts."""
        if self.class_weight == "balanced_subsample" and self.bootstrap:
            return weights
        return inputs.with_class_weights(weights, self.class_weight, self.classes_, labels, rows, weights)

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        for name in ("estimators_", "oob_score_", "oob_decision_function_"):
            self.__dict__.pop(name, None)
        problem = self.pose_forest(X, y, sample_weight)
        (trees,) = problem.forests([self.threshold_gain])
        shared = {
            name: getattr(self, name)
            for name in LexicoDecisionTreeClassifier().get_params()
            if name in vars(self)
        }
        shared |= {"class_weight": None, "n_jobs": None}
        fitted = {name: value for name, value in vars(self).items() if name.endswith("_")}
        self.estimators_ = [LexicoDecisionTreeClassifier(**shared) for _ in trees]
        for estimator, tree, seed in zip(self.estimators_, trees, problem.seeds, strict=True):
            estimator.__dict__.update(fitted, tree_=tree, random_state=int(seed))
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

        labels, n_rows = base.target.outcome, base.prepared.n_rows
        pool = base.target.rows
        pool = pool[np.lexsort((labels[pool], base.prepared.row_hashes()[pool]))]
        weights = self._class_weights(inputs.as_weights(sample_weight, n_rows), labels, rows)
        n_given = n_rows if rows is None else len(rows)
        total = n_given if weights is None else float(weights[pool].sum())
        chances = None if weights is None else weights[pool] / total
        n_draws = self.max_samples
        if not isinstance(n_draws, Integral):
            n_draws = n_given if n_draws is None else max(1, int(n_draws * total))
        balance = "balanced" if self.class_weight == "balanced_subsample" else None
        classes, criterion = self.classes_, self.criterion

        def draw(seed: int) -> Target:
            generator, counts = np.random.default_rng(seed), np.zeros(n_rows)
            if chances is None and n_draws <= len(pool):
                counts += np.bincount(generator.choice(pool, n_draws), minlength=n_rows)
            else:  # survey weights can ask for millions of draws, which need not be made one by one
                counts[pool] = generator.multinomial(
                    n_draws, np.full(len(pool), 1 / len(pool)) if chances is None else chances
                )
            weights = inputs.with_class_weights(counts, balance, classes, labels, None, counts)
            return Target(labels, criterion, len(classes), weights)

        return ForestProblem(base, seeds, draw)

    def _score_out_of_bag(self, problem: ForestProblem, trees: list[Tree]) -> None:
        X, labels = problem.base.prepared.X, problem.base.target.outcome
        votes = np.zeros((len(X), self.n_classes_))
        for seed, tree in zip(problem.seeds, trees, strict=True):
            shares = tree.predict(X)
            shares[problem.draw(int(seed)).rows] = 0
            votes += shares
        judged = votes.any(axis=1)
        if not judged.all():
            warnings.warn(
                "Some rows are in every tree's sample, so oob_score_ leaves them out.", stacklevel=3
            )
        with np.errstate(invalid="ignore"):
            self.oob_decision_function_ = votes / votes.sum(axis=1, keepdims=True)
            self.oob_score_ = float(np.sum((votes.argmax(axis=1) == labels) & judged) / judged.sum())

    def predict_proba(self, X: ArrayLike) -> Floats:
        matrix = self._matrix(X)
        n_threads = 1 if self.n_jobs is None else effective_n_jobs(self.n_jobs)
        return mean_prediction([estimator.tree_ for estimator in self.estimators_], matrix, n_threads)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        shares = self.predict_proba(X)
        return self.classes_[shares.argmax(axis=1)]

    def apply(self, X: ArrayLike) -> Indices:
        """The leaf of each row in each tree."""
        matrix = self._matrix(X)
        return np.column_stack([estimator.tree_.apply(matrix) for estimator in self.estimators_])

    @property
    def feature_importances_(self) -> Floats:
        self._require_fitted()
        total = np.sum([estimator.feature_importances_ for estimator in self.estimators_], axis=0)
        return total / (total.sum() or 1.0)


def mean_prediction(trees: Sequence[Tree], X: Matrix, n_threads: int = 1) -> Floats:
    """Threads take rows, not trees, so that the sums do not depend on their number."""
    total = np.zeros((len(X), trees[0].value.shape[2]))

    def add_up(start: int) -> None:
        chunk = slice(start, start + _CHUNK_ROWS)
        for tree in trees:
            total[chunk] += tree.predict(X[chunk])

    _on_threads(add_up, range(0, len(X), _CHUNK_ROWS), n_threads)
    return total / len(trees)


def _on_threads(work: Callable[[int], Any], items: range, n_threads: int) -> list[Any]:
    if n_threads == 1 or len(items) == 1:
        return [work(item) for item in items]
    with ThreadPoolExecutor(n_threads) as pool:
        return list(pool.map(work, items))
