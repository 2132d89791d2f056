"""An outcome that is a number."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from sklearn.tree import DecisionTreeRegressor

from .. import text
from ..data.amounts import amounts_of
from ..engine.tree import Floats, Indices, Mask, Tree
from ..errors import InputError
from ..estimators.boosting import LexicoGradientBoostingRegressor
from ..estimators.forest import LexicoRandomForestRegressor
from ..estimators.trees import LexicoDecisionTreeRegressor
from ..study import Question
from .base import Estimators, Leaf, OutcomeType, from_ensemble
from .measures import mean, ratio


@dataclass(frozen=True)
class Number(OutcomeType):
    tasks: ClassVar = {"number": "A number"}
    estimators = Estimators(
        LexicoDecisionTreeRegressor,
        LexicoRandomForestRegressor,
        DecisionTreeRegressor,
        from_ensemble("RandomForestRegressor"),
        LexicoGradientBoostingRegressor,
        from_ensemble("HistGradientBoostingRegressor"),
    )
    fixed_settings: ClassVar = {"splits": "single", "criterion": "entropy", "class_weight": None}
    fixed_parameters: ClassVar = {"criterion": "squared_error"}
    measures: ClassVar = {
        "r2": "R²",
        "rmse": "RMSE",
        "mae": "MAE",
        "calibration_slope": "Calibration slope",
        "calibration_intercept": "Calibration intercept",
    }
    chance = 0.0
    regression = "linear"
    headline = "r2", "rmse"
    plots = frozenset({"histogram"})
    giveaway = "squared_error", 0.85
    gain_is_relative = tells_by_totals = True
    disagreement = "They give different predictions for {}."
    shades = None, "higher mean"

    @staticmethod
    def read(values: Floats, levels: tuple[str, ...], question: Question) -> tuple[Floats, tuple[str, ...]]:
        if not levels:
            return values, ()
        amounts, known = np.array(list(amounts_of(levels).values())), ~np.isnan(values)
        if np.isnan(amounts).any():
            raise InputError(
                f"“{question.column}” holds categories, not numbers. Predict its classes instead."
            )
        return np.where(known, amounts[np.where(known, values, 0).astype(int)], np.nan), ()

    @staticmethod
    def settle(values: Floats, classes: tuple[str, ...], question: Question) -> tuple[Floats, Number]:
        return values, Number()

    def tendencies(self, y: Floats, weights: Floats) -> Floats:
        return y[:, None]

    def score_name(self, criterion: str) -> tuple[str, str]:
        return "the fall in squared error as a fraction of the node's", ""

    def performance(
        self, y: Floats, predicted: Floats, votes: Floats | None = None, weights: Floats | None = None
    ) -> dict[str, float]:
        errors, guesses = predicted[:, 0] - y, predicted[:, 0] - mean(predicted[:, 0], weights)
        squared, spread = mean(errors**2, weights), mean((y - mean(y, weights)) ** 2, weights)
        varies = len(y) and np.ptp(guesses) > 0
        return {
            "r2": 1 - ratio(squared, spread),
            "rmse": squared**0.5,
            "mae": mean(np.abs(errors), weights),
            "calibration_slope": mean(guesses * y, weights) / mean(guesses**2, weights) if varies else np.nan,
            "calibration_intercept": -mean(errors, weights),
        }

    def main_scores(self, tree: Tree, leaves: Indices, y: Floats, is_leaf: Mask, weights: Floats) -> Floats:
        centred, predicted = y - mean(y, weights), tree.value[:, 0, 0] - mean(y, weights)
        sizes, sums = (tree.tally(leaves, None, amounts)[:, 0] for amounts in (weights, weights * centred))
        return is_leaf @ (predicted * (2 * sums - sizes * predicted)) / (weights @ centred**2 or np.nan)

    def share_of_pooled(self, y: Floats, weights: Floats, fold: Indices, scores: Any, n_folds: int) -> Any:
        """Against everyone's spread, so that the folds' mean is the R² of the pooled predictions."""
        own, whole = (w @ (v - mean(v, w)) ** 2 for v, w in ((y[fold], weights[fold]), (y, weights)))
        return 1 - (1 - scores) * own * n_folds / whole

    def regress(self, X: Floats, y: Floats, weights: Floats, new: Floats) -> Floats:
        from sklearn.linear_model import Ridge

        return Ridge(10.0).fit(X, y, weights).predict(new)[:, None]

    def observed(self, y: Floats, weights: Floats | None = None) -> float:
        return mean(y, weights)

    def observation(self, y: float) -> str:
        return text.rounded(y, 6)

    def decisions(self, votes: Floats) -> Floats:
        return votes[:, 0]

    def differ(self, votes: Floats, others: Floats, y: Floats) -> Mask:
        return np.abs(votes - others)[:, 0] > 1e-6 * y.std()

    def halves(self, y: Floats) -> tuple[Indices, tuple[str, ...]]:
        middle = np.median(y)
        is_high = y > middle if middle < y.max() else y >= middle
        return is_high.astype(np.intp), ("lower half", "upper half")

    def prediction(self, value: Floats) -> str:
        return text.rounded(value[0], 4)

    def headcount(self, value: Floats, counts: Floats) -> str:
        return f", mean {self.prediction(value)}"

    def leaf(self, tree: Tree, node: int, values: Floats, counts: Floats, shown: Mask) -> Leaf:
        means = values[:, 0]
        place = float((means[node] - means[shown].min()) / (np.ptp(means[shown]) or 1))
        detail = f"SD {text.rounded(tree.impurity[node] ** 0.5, 2)}"
        return Leaf(detail, np.array([1 - place, place]), 1, 0.3 * place)

    def describe(self, y: Floats, name: str) -> dict[str, str]:
        return {"Mean": text.rounded(mean(y), 4)}
