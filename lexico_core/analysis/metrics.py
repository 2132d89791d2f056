"""How well predictions do, and how recent a model's splits are."""

from __future__ import annotations

from collections.abc import Sequence
from math import nan
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..data.cohort import Cohort
from ..engine.tree import Floats, Mask, Tree

NAMES = {
    "auc": "AUC",
    "balanced_accuracy": "Balanced accuracy",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "geometric_mean": "Geometric mean",
    "f1": "F1",
    "accuracy": "Accuracy",
    "brier": "Brier score",
    "r2": "R²",
    "rmse": "RMSE",
    "mae": "MAE",
    "newest_wave_share": "Newest-wave share",
    "mean_wave": "Mean wave",
    "old_measurements": "Old measurements needed",
}


def main_metric(cohort: Cohort) -> str:
    return "r2" if cohort.is_regression else "auc"


def performance(
    cohort: Cohort, y: NDArray[Any], predicted: Floats, votes: Floats | None = None
) -> dict[str, float]:
    """`predicted` has a column for each class, or one column of numbers. NaN is a score that is undefined.

    The highest of the `votes` decides the class. By default they are the predicted risks.
    """
    if cohort.is_regression:
        errors = predicted[:, 0] - y
        squared, spread = _mean(errors**2), _mean((y - _mean(y)) ** 2)
        return {"r2": 1 - _ratio(squared, spread), "rmse": squared**0.5, "mae": _mean(np.abs(errors))}
    truth = np.eye(len(cohort.classes))[y]
    table = confusion(y, predicted if votes is None else votes)
    hits, actual, called = np.diag(table), table.sum(axis=1), table.sum(axis=0)
    positive = cohort.positive
    sensitivity = _ratio(hits[positive], actual[positive])
    specificity = 1 - _ratio(called[positive] - hits[positive], len(y) - actual[positive])
    f1 = 2 * hits / np.maximum(actual + called, 1)
    is_binary = len(table) == 2
    return {
        "auc": float(auc(predicted, truth)),
        "balanced_accuracy": _mean(hits[actual > 0] / actual[actual > 0]),
        "sensitivity": sensitivity,
        "specificity": specificity,
        "geometric_mean": (sensitivity * specificity) ** 0.5,
        "f1": float(f1[positive]) if is_binary else _mean(f1[actual + called > 0]),
        "accuracy": _ratio(int(hits.sum()), len(y)),
        "brier": _mean(((predicted - truth) ** 2).sum(axis=1)) / (2 if is_binary else 1),
    }


def confusion(y: NDArray[Any], predicted: Floats) -> NDArray[np.intp]:
    """True classes down, predicted ones across."""
    n = predicted.shape[1]
    return np.bincount(y * n + predicted.argmax(axis=1), minlength=n * n).reshape(n, n)


def roc(scores: Floats, positives: Floats, negatives: Floats) -> tuple[Floats, Floats]:
    """False and true positives as the bar is lowered, for groups (the last axis) that share a score."""
    order = np.argsort(-scores)
    is_last = np.diff(scores[order], append=-np.inf) != 0
    false, true = (np.cumsum(counts[..., order], axis=-1)[..., is_last] for counts in (negatives, positives))
    return false, true


def auc(shares: Floats, counts: Floats, chosen: Mask | None = None) -> Floats:
    """For groups that share a prediction, with their people by class. Beyond two classes, it is their mean.

    Each row of `chosen` picks some of the groups and gets an AUC of its own.
    """
    areas, sizes, picks = [], counts.sum(axis=1), True if chosen is None else chosen
    for k in range(shares.shape[1] == 2, shares.shape[1]):
        false, true = roc(shares[:, k], counts[:, k] * picks, (sizes - counts[:, k]) * picks)
        new_false, new_true = np.diff(false, prepend=0), np.diff(true, prepend=0)
        pairs = new_false.sum(axis=-1) * new_true.sum(axis=-1)
        areas.append((new_false * (true - new_true / 2)).sum(axis=-1) / np.where(pairs, pairs, nan))
    return mean_of_known(np.array(areas))


def wave_usage(cohort: Cohort, trees: Sequence[Tree], by_people: bool = False) -> Floats:
    """Splits on each wave, or the people who meet them, with the static columns last."""
    usage = np.zeros(len(cohort.waves) + 1)
    for tree in trees:
        nodes, columns, shares = tree.uses()
        np.add.at(
            usage, cohort.feature_waves[columns], shares * (tree.n_node_samples[nodes] if by_people else 1)
        )
    return usage


def recency(cohort: Cohort, trees: Sequence[Tree]) -> dict[str, float]:
    """Over the splits on wave columns. Waves count from 1."""
    usage = wave_usage(cohort, trees)[:-1]
    used = (
        cohort.features[column] for column in np.unique(np.concatenate([tree.uses()[1] for tree in trees]))
    )
    return {
        "newest_wave_share": _ratio(usage[-1:].sum(), usage.sum()),
        "mean_wave": _ratio(float(usage @ np.arange(1, len(usage) + 1)), usage.sum()),
        "old_measurements": len({f.column for f in used if f.wave is not None and f.wave < len(usage) - 1}),
    }


def mean_of_known(values: Floats) -> Floats:
    """Over the first axis, leaving out NaN."""
    known = ~np.isnan(values)
    return np.where(known, values, 0).sum(axis=0) / np.where(known.any(axis=0), known.sum(axis=0), nan)


def _ratio(part: float, whole: float) -> float:
    return float(part / whole) if whole else nan


def _mean(values: Floats) -> float:
    return _ratio(values.sum(), len(values))
