"""The arithmetic behind the outcomes' measures."""

from __future__ import annotations

from math import nan

import numpy as np

from ..engine.tree import Floats, Indices, Mask


def confusion(y: Indices, votes: Floats) -> Indices:
    """True classes down, predicted ones across."""
    n = votes.shape[1]
    return np.bincount(y * n + votes.argmax(axis=1), minlength=n * n).reshape(n, n)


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


def mean_of_known(values: Floats) -> Floats:
    """Over the first axis, leaving out NaN."""
    known = ~np.isnan(values)
    return np.where(known, values, 0).sum(axis=0) / np.where(known.any(axis=0), known.sum(axis=0), nan)


def ratio(part: float, whole: float) -> float:
    return float(part / whole) if whole else nan


def mean(values: Floats | Mask) -> float:
    return ratio(values.sum(), len(values))
