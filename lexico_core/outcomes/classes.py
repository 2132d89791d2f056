"""An outcome with classes: a column's own, one of them against the rest, or a number cut at a value."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from sklearn.tree import DecisionTreeClassifier

from .. import text
from ..engine.tree import Floats, Indices, Mask, Tree
from ..errors import InputError
from ..estimators.boosting import LexicoGradientBoostingClassifier
from ..estimators.forest import LexicoRandomForestClassifier
from ..estimators.trees import LexicoDecisionTreeClassifier
from ..study import Question
from .base import Estimators, Leaf, OutcomeType, from_ensemble
from .events import positive_class
from .measures import auc, average_precision, calibration_line, confusion, mean, ratio
from .number import Number

MAX_CLASSES = 30
_MOST_FOR_NEWTON = 300
_COUNTING = {
    "balanced_accuracy",
    "sensitivity",
    "specificity",
    "ppv",
    "npv",
    "geometric_mean",
    "f1",
    "accuracy",
}
_OF_ALL_CLASSES = {"auc", "balanced_accuracy", "f1", "accuracy", "brier"}
_SCORES = {
    "entropy": ("information gain in bits", "bits"),
    "gini": ("Gini gain", ""),
    "gain_ratio": ("gain ratio", ""),
}


@dataclass(frozen=True)
class Classes(OutcomeType):
    classes: tuple[str, ...] = ()  # of two, the second is the positive one
    positive: int = 1

    tasks: ClassVar = {
        "classes": "Its classes",
        "one_class": "One class against the rest",
        "cut": "Whether it reaches a value",
    }
    estimators = Estimators(
        LexicoDecisionTreeClassifier,
        LexicoRandomForestClassifier,
        DecisionTreeClassifier,
        from_ensemble("RandomForestClassifier"),
        LexicoGradientBoostingClassifier,
        from_ensemble("HistGradientBoostingClassifier"),
    )
    measures: ClassVar = {
        "auc": "AUC",
        "average_precision": "Area under the precision-recall curve",
        "balanced_accuracy": "Balanced accuracy",
        "sensitivity": "Sensitivity",
        "specificity": "Specificity",
        "ppv": "Positive predictive value",
        "npv": "Negative predictive value",
        "geometric_mean": "Geometric mean",
        "f1": "F1",
        "accuracy": "Accuracy",
        "brier": "Brier score",
        "calibration_slope": "Calibration slope",
        "calibration_intercept": "Calibration intercept",
    }
    regression = "logistic"
    headline = "auc", "accuracy"
    plots = frozenset({"class sizes", "roc", "confusion", "decision curve"})
    giveaway = "entropy", 0.7
    has_strata = True
    disagreement = "They classify {} differently."

    @staticmethod
    def read(values: Floats, levels: tuple[str, ...], question: Question) -> tuple[Floats, tuple[str, ...]]:
        known = ~np.isnan(values)
        if question.task == "cut":
            amounts, cut = Number.read(values, levels, question)[0], text.number(question.cut)
            return np.where(known, amounts >= question.cut, np.nan), (f"below {cut}", f"{cut} or more")
        present = np.unique(values[known])
        if len(present) > MAX_CLASSES:
            raise InputError(
                f"“{question.column}” has {len(present):,} different values, and the limit is {MAX_CLASSES} "
                "classes. Choose another outcome, or predict it as a number."
            )
        classes = tuple(levels[int(value)] if levels else text.number(value) for value in present)
        return np.where(known, np.searchsorted(present, values), np.nan), classes

    @staticmethod
    def settle(values: Floats, classes: tuple[str, ...], question: Question) -> tuple[Indices, Classes]:
        present, y = np.unique(values.astype(np.intp), return_inverse=True)
        classes = tuple(classes[place] for place in present)
        if question.positive is not None:
            places = {name.casefold(): k for k, name in enumerate(classes)} | {
                n: k for k, n in enumerate(classes)
            }
            positive = places.get(question.positive, places.get(question.positive.casefold(), -1))
            if positive < 0:
                raise InputError(
                    f"Nobody's outcome is “{question.positive}”. Its classes are {text.quoted(classes)}."
                )
        else:
            positive = 1 if question.task == "cut" else positive_class(classes, np.bincount(y))
        if len(classes) > 2 and question.task != "one_class":
            return y, Classes(classes, positive)
        other = classes[1 - positive] if len(classes) == 2 else f"not {classes[positive]}"
        return (y == positive).astype(np.intp), Classes((other, classes[positive]))

    def measure_name(self, key: str) -> str:
        """Among many classes, a measure of one class against the rest must say which."""
        if len(self.classes) > 2 and key not in _OF_ALL_CLASSES:
            return f"{self.measures[key]}, for {text.shortened(self.positive_name, 30)}"
        return self.measures[key]

    def tendencies(self, y: Indices, weights: Floats) -> Floats:
        return np.eye(len(self.classes))[y]

    def score_name(self, criterion: str) -> tuple[str, str]:
        return _SCORES[criterion]

    def performance(
        self, y: Indices, predicted: Floats, votes: Floats | None = None, weights: Floats | None = None
    ) -> dict[str, float]:
        weights, positive = np.ones(len(y)) if weights is None else weights, self.positive
        truth = np.eye(len(self.classes))[y]
        table = confusion(y, predicted if votes is None else votes, weights)
        hits, actual, called, total = np.diag(table), table.sum(axis=1), table.sum(axis=0), weights.sum()
        true_negatives = total - actual[positive] - called[positive] + hits[positive]
        sensitivity = ratio(hits[positive], actual[positive])
        specificity = ratio(max(0, true_negatives), actual.sum() - actual[positive])
        f1 = 2 * hits / np.where(actual + called > 0, actual + called, 1)
        risks, places = np.unique(predicted[:, positive], return_inverse=True)
        by_risk: list[Any] = [
            np.bincount(places, weights * holds, len(risks)) for holds in (y == positive, y != positive)
        ]
        slope, intercept = calibration_line(risks, *by_risk)
        is_binary = len(table) == 2
        return {
            "auc": float(auc(predicted, truth * weights[:, None])),
            "average_precision": average_precision(risks, *by_risk),
            "balanced_accuracy": mean(hits[actual > 0] / actual[actual > 0]),
            "sensitivity": sensitivity,
            "specificity": specificity,
            "ppv": ratio(hits[positive], called[positive]),
            "npv": ratio(true_negatives, called.sum() - called[positive]),
            "geometric_mean": (sensitivity * specificity) ** 0.5,
            "f1": float(f1[positive]) if is_binary else mean(f1[actual + called > 0]),
            "accuracy": ratio(hits.sum(), total),
            "brier": mean(((predicted - truth) ** 2).sum(axis=1), weights) / (2 if is_binary else 1),
            "calibration_slope": slope,
            "calibration_intercept": intercept,
        }

    def regress(self, X: Floats, y: Indices, weights: Floats, new: Floats) -> Floats:
        from sklearn.linear_model import LogisticRegression

        risks, present = np.zeros((len(new), len(self.classes))), np.unique(y)
        is_narrow = X.shape[1] * len(present) <= _MOST_FOR_NEWTON
        model = LogisticRegression(C=0.1, solver="newton-cholesky" if is_narrow else "lbfgs", max_iter=1000)
        risks[:, present] = model.fit(X, y, weights).predict_proba(new) if len(present) > 1 else 1
        return risks

    def telling_measures(self, y: Indices, votes: Floats, smallest: int) -> set[str]:
        counts = np.bincount(2 * (y == self.positive) + (votes.argmax(axis=1) == self.positive))
        return _COUNTING if counts[counts > 0].min() < smallest else set()

    def main_scores(self, tree: Tree, leaves: Indices, y: Indices, is_leaf: Mask, weights: Floats) -> Floats:
        return auc(tree.value[:, 0], tree.tally(leaves, y, weights), is_leaf)

    def observed(self, y: Indices, weights: Floats | None = None) -> float:
        return mean(y == self.positive, weights)

    def observation(self, y: int) -> str:
        return self.classes[y]

    def target(self, name: str) -> str:
        return f"whether {name} is {self.classes[1]}" if len(self.classes) == 2 else name

    def decisions(self, votes: Floats) -> NDArray[np.str_]:
        return np.array(self.classes)[votes.argmax(axis=1)]

    def differ(self, votes: Floats, others: Floats, y: Indices) -> Mask:
        return votes.argmax(axis=1) != others.argmax(axis=1)

    def halves(self, y: Indices) -> tuple[Indices, tuple[str, ...]]:
        return y, self.classes

    def prediction(self, value: Floats) -> str:
        return self.classes[value.argmax()]

    def headcount(self, value: Floats, counts: Floats) -> str:
        return ": " + ", ".join(
            f"{name} ({n:,.0f})" for name, n in zip(self.classes, counts, strict=True) if n
        )

    def leaf(self, tree: Tree, node: int, values: Floats, counts: Floats, shown: Mask) -> Leaf:
        chosen, shares = int(values[node].argmax()), counts / counts.sum()
        if len(shares) == 2:
            return Leaf(f"{shares[1]:.0%} risk", shares, 1, 0.5 * shares[1])
        return Leaf(f"{shares[chosen]:.0%}", shares, chosen, 0.2)

    @property
    def shades(self) -> tuple[str, ...]:
        return self.classes

    def describe(self, y: Indices, name: str) -> dict[str, str]:
        return {
            f"{text.shortened(name, 20)}: {label}": f"{np.sum(y == k):,} ({np.mean(y == k):.0%})"
            if len(y)
            else "–"
            for k, label in enumerate(self.classes)
        }
