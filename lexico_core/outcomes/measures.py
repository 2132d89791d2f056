"""The arithmetic behind the outcomes' measures."""

from __future__ import annotations

from math import nan

import numpy as np
from scipy.special import expit, logit

from ..engine.tree import Floats, Indices, Mask

_LEAST_RISK = 0.001  # a leaf's risk of 0 has no log odds


def confusion(y: Indices, votes: Floats, weights: Floats | None = None) -> Floats:
    """True classes down, predicted ones across."""
    n = votes.shape[1]
    return np.bincount(y * n + votes.argmax(axis=1), weights, n * n).reshape(n, n).astype(float)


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
    n_classes = shares.shape[1]
    for k in [1] if n_classes == 2 else range(n_classes):
        false, true = roc(shares[:, k], counts[:, k] * picks, (sizes - counts[:, k]) * picks)
        new_false, new_true = np.diff(false, prepend=0), np.diff(true, prepend=0)
        pairs = new_false.sum(axis=-1) * new_true.sum(axis=-1)
        areas.append((new_false * (true - new_true / 2)).sum(axis=-1) / np.where(pairs, pairs, nan))
    return mean_of_known(np.array(areas))


def average_precision(risks: Floats, cases: Floats, controls: Floats) -> float:
    """The area under the precision-recall curve, in steps. Each risk has its cases and its controls."""
    false, true = roc(risks, cases, controls)
    return ratio(float(np.diff(true, prepend=0) @ (true / (true + false))), cases.sum())


def calibration_line(risks: Floats, cases: Floats, controls: Floats) -> tuple[float, float]:
    """The slope of a logistic regression on the risks' log odds, and its intercept at a slope of 1."""
    odds, sizes = logit(np.clip(risks, _LEAST_RISK, 1 - _LEAST_RISK)), cases + controls

    def fit(X: Floats, offset: Floats | float) -> float:
        """Newton's method. The last coefficient, or NaN if the classes can be parted."""
        coefficients = np.zeros(X.shape[1])
        for _ in range(40):
            chances = expit(X @ coefficients + offset)
            curvature = (X.T * (sizes * chances * (1 - chances))) @ X
            if np.linalg.det(curvature) <= 1e-10:
                return nan
            step = np.linalg.solve(curvature, X.T @ (cases - sizes * chances))
            coefficients += step / max(1, np.abs(step).max())
            if np.abs(step).max() < 1e-7:
                return float(coefficients[-1])
        return nan

    ones = np.ones((len(odds), 1))
    return fit(np.column_stack([ones, odds]), 0.0), fit(ones, odds)


def mean_of_known(values: Floats) -> Floats:
    """Over the first axis, leaving out NaN."""
    if len(values) and not np.isnan(totals := values.sum(axis=0)).any():
        return totals / len(values)
    known = ~np.isnan(values)
    return np.where(known, values, 0).sum(axis=0) / np.where(known.any(axis=0), known.sum(axis=0), nan)


def ratio(part: float, whole: float) -> float:
    return float(part / whole) if whole else nan


def mean(values: Floats | Mask, weights: Floats | None = None) -> float:
    return (
        ratio(values.sum(), len(values)) if weights is None else ratio(float(values @ weights), weights.sum())
    )
