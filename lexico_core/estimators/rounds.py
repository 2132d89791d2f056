"""What the boosted models share: the rounds, stopping early, and adding the trees up."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state

from ..engine.binning import MOST_BINS, Bins
from ..engine.booster import Booster
from ..engine.growing import AUTOMATIC, Limits
from ..engine.target import Target
from ..engine.tree import Floats, Indices, Matrix, Tree, sum_of_predictions
from . import inputs
from .base import LexicoEstimator
from .losses import Loss
from .parameters import (
    NOT_NEGATIVE,
    RULES,
    Rule,
    check_parameters,
    count_features,
    is_whole,
    is_within,
    waves_of,
)

_DEEPEST = 100
_SHARE: Rule = (lambda value: is_within(value, 0, 1) and value > 0, "a number above 0, up to 1")


class Boosting(LexicoEstimator):
    """A subclass names its loss."""

    _rules: ClassVar[dict[str, Rule]] = RULES | {
        "n_estimators": (lambda value: is_whole(value, 1), "an integer of at least 1"),
        "learning_rate": (
            lambda value: is_within(value, 0, 100) and value > 0,
            "a number above 0, up to 100",
        ),
        "subsample": _SHARE,
        "l2_regularization": NOT_NEGATIVE,
        "max_bins": (lambda value: is_whole(value, 2) and value <= MOST_BINS, f"from 2 to {MOST_BINS}"),
        "n_iter_no_change": (lambda value: value is None or is_whole(value, 1), "None or at least 1"),
        "validation_fraction": (lambda value: _SHARE[0](value) and value < 1, "a number between 0 and 1"),
        "tol": NOT_NEGATIVE,
    }

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "trees_")

    def _loss(self) -> Loss:
        raise NotImplementedError

    def _strata(self, y: Any) -> Indices:
        return np.zeros(len(y), dtype=np.intp)

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Grow the trees, round by round. Rows of zero weight take no part."""
        self.__dict__.pop("trees_", None)
        check_parameters(self, self._rules)
        matrix = inputs.as_matrix(self, X, reset=True)
        whole = self._target(y, inputs.as_weights(sample_weight, len(matrix)), len(matrix), None)
        generator = np.random.default_rng(check_random_state(self.random_state).randint(2**31 - 1))
        weights = np.ones(len(matrix)) if whole.given_weights is None else whole.given_weights
        rows, held = self._set_aside(whole.rows, whole.outcome, generator)
        loss, outcome = self._loss(), whole.outcome[rows]
        self.baseline_ = loss.start(outcome, weights[rows])
        rounds, losses = [], [math.inf]
        held_X, held_raw = matrix[held], self._start(len(held))
        for trees in self._rounds(matrix, rows, outcome, weights[rows], generator):
            rounds.append(trees)
            if len(held):
                held_raw += [tree.predict(held_X)[:, 0] for tree in trees]
                losses.append(np.average(loss.of_each(whole.outcome[held], held_raw), weights=weights[held]))
                if _has_stalled(losses, self.n_iter_no_change, self.tol):
                    break
        self.validation_loss_ = np.array(losses[1:])
        self.trees_ = rounds[: int(np.argmin(losses))] if len(held) else rounds
        self.n_estimators_ = len(self.trees_)
        return self

    def _set_aside(self, rows: Indices, y: Any, generator: np.random.Generator) -> tuple[Indices, Indices]:
        """The rows to grow on, and those that say when to stop. Each class keeps its share."""
        if self.n_iter_no_change is None:
            return rows, rows[:0]
        shuffled = generator.permutation(rows)
        strata = self._strata(y[shuffled])
        parts = (shuffled[strata == k] for k in np.unique(strata))
        held = np.concatenate(
            [own[: min(math.ceil(self.validation_fraction * len(own)), len(own) - 1)] for own in parts]
        )
        return np.setdiff1d(rows, held).astype(np.int32), held

    def _rounds(
        self, X: Matrix, rows: Indices, y: Any, weights: Floats, generator: np.random.Generator
    ) -> Iterator[list[Tree]]:
        loss, n_rows, raw = self._loss(), len(rows), self._start(len(rows))
        booster = self._booster(X, rows, weights)
        booster.share = self.band_share_ = self._band_share(booster, loss.slopes(y, raw)[0])
        everyone, steps = np.arange(n_rows, dtype=np.int32), np.empty(n_rows)
        n_drawn = max(1, int(self.subsample * n_rows))
        own_X = X[rows] if n_drawn < n_rows < len(X) else X
        for _ in range(self.n_estimators):
            drawn = everyone
            if n_drawn < n_rows:
                drawn = np.sort(generator.choice(everyone, n_drawn, replace=False, shuffle=False))
            trees = []
            for own, residuals, curvatures in zip(raw, *loss.slopes(y, raw), strict=True):
                booster.residuals[:] = residuals
                arrays = booster.grow(
                    np.ascontiguousarray(curvatures), drawn, generator.integers(2**63), steps
                )
                trees.append(Tree.on_single_columns(X.shape[1], **arrays))
                own += steps if n_drawn == n_rows else trees[-1].predict(own_X)[:, 0]
            yield trees

    def _booster(self, X: Matrix, rows: Indices, weights: Floats) -> Booster:
        fewest = self.min_samples_leaf
        limits = Limits(
            max_depth=min(self.max_depth or _DEEPEST, _DEEPEST),
            min_samples_leaf=fewest if is_whole(fewest, 1) else math.ceil(fewest * len(rows)),
            max_features=count_features(self.max_features, X.shape[1]),
        )
        return Booster(
            Bins(X, rows, self.max_bins),
            Target(np.zeros(len(rows)), "squared_error", 1, weights),
            waves_of(self._groups(self.features_group), X.shape[1]),
            limits,
            self.learning_rate,
            self.l2_regularization,
            self._loss().largest_step,
            self.threshold_gain == AUTOMATIC,
        )

    def _band_share(self, booster: Booster, first_residuals: Floats) -> float:
        """Gains shrink from round to round, so a fixed width would soon take in every column."""
        if self.threshold_gain in (0, AUTOMATIC):
            return 0.0
        top = 0.0
        for residuals in first_residuals:
            booster.residuals[:] = residuals
            top = max(top, booster.top_score())
        return self.threshold_gain / top if self.threshold_gain < top else 1.0

    def _start(self, n_rows: int) -> Floats:
        return np.repeat(self.baseline_[:, None], n_rows, axis=1)

    def _raw(self, X: ArrayLike) -> Floats:
        matrix = self._matrix(X)
        sums = [sum_of_predictions(trees, matrix)[:, 0] for trees in zip(*self.trees_, strict=True)]
        return self._start(len(matrix)) + sums

    def _staged_raw(self, X: ArrayLike) -> Iterator[Floats]:
        matrix = self._matrix(X)
        total = np.zeros((len(self.baseline_), len(matrix)))
        for trees in self.trees_:
            total += [tree.predict(matrix)[:, 0] for tree in trees]
            yield self._start(len(matrix)) + total

    @property
    def feature_importances_(self) -> Floats:
        """Each column's share of the fall in the residuals' squared error, over all rounds."""
        self._require_fitted()
        total = np.sum([tree.falls() for trees in self.trees_ for tree in trees], axis=0)
        return total / (total.sum() or 1.0)


def _has_stalled(losses: list[float], patience: int, tol: float) -> bool:
    """`tol` is relative, so that it does not depend on the outcome's unit."""
    return len(losses) > patience and min(losses[-patience:]) >= min(losses[:-patience]) * (1 - tol)
