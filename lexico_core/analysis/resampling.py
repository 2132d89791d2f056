"""Folds, running them in parallel, and the uncertainty of what they give."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import nan
from typing import Any, TypeVar

import numpy as np
from joblib import Parallel, delayed
from scipy.special import stdtr, stdtrit
from sklearn.model_selection import RepeatedKFold, RepeatedStratifiedKFold

from .. import text
from ..cohort.cohort import Cohort
from ..engine.tree import Floats, Indices
from ..errors import InputError
from ..outcomes.measures import mean_of_known

Fold = tuple[Indices, Indices]
# Told the share of the work that is done. It may raise, which stops the work.
Progress = Callable[[float], None]
Result = TypeVar("Result")


def make_folds(
    cohort: Cohort, rows: Indices, n_folds: int, n_repeats: int, seed: int
) -> tuple[list[Fold], int]:
    """Training and test rows, and the folds in one repeat: fewer than asked if a class is rare."""
    y, names = cohort.outcome.strata(cohort.y[rows]), cohort.outcome.strata_names
    if y is None:
        n_folds, kind = min(n_folds, len(rows) // 2), RepeatedKFold
        if n_folds < 2:
            raise InputError("Cross-validation needs at least four people.")
    else:
        sizes = np.bincount(y, minlength=len(names))
        if not cohort.classes:  # folds need events, but can do without anybody censored
            sizes[0] = len(rows)
        n_folds, kind = min(n_folds, int(sizes.min())), RepeatedStratifiedKFold
        if n_folds < 2:
            raise InputError(
                f"Only {text.people(n_folds)} here with the outcome “{names[sizes.argmin()]}”, "
                "too few to cross-validate. Set one class against the rest, or choose another outcome."
            )
    splitter = kind(n_splits=n_folds, n_repeats=n_repeats, random_state=seed)
    return [(rows[train], rows[test]) for train, test in splitter.split(rows, y)], n_folds


def run_all(
    work: Callable[..., Result], tasks: Sequence[tuple[Any, ...]], progress: Progress | None
) -> list[Result]:
    """On threads, unless `joblib.parallel_config` names another backend."""
    results = []
    for result in Parallel(-1, prefer="threads", return_as="generator")(
        delayed(work)(*task) for task in tasks
    ):
        results.append(result)
        if progress is not None:
            progress(len(results) / len(tasks))
    return results


def standard_error(values: Floats, n_folds: int) -> Floats:
    """Of the mean over folds (the first axis), corrected for shared training rows (Nadeau and Bengio)."""
    n = (~np.isnan(values)).sum(axis=0)
    variance = mean_of_known((values - mean_of_known(values)) ** 2) * n / np.where(n > 1, n - 1, nan)
    return np.sqrt(variance * (1 / np.maximum(n, 1) + 1 / (n_folds - 1)))


@dataclass(frozen=True)
class Estimate:
    """A mean over folds with its 95% interval, and the two-sided p-value against zero."""

    mean: float
    low: float
    high: float
    p_value: float


def estimate(values: Floats, n_folds: int) -> Estimate:
    """The corrected resampled t-test."""
    mean, error = float(mean_of_known(values)), float(standard_error(values, n_folds))
    return mean_with_interval(mean, error, int((~np.isnan(values)).sum()) - 1)


def mean_with_interval(mean: float, error: float, freedom: int) -> Estimate:
    if np.isnan(error):
        return Estimate(mean, nan, nan, nan)
    if error == 0:
        return Estimate(mean, mean, mean, float(mean == 0))
    margin = float(stdtrit(freedom, 0.975)) * error
    return Estimate(mean, mean - margin, mean + margin, float(2 * stdtr(freedom, -abs(mean) / error)))
