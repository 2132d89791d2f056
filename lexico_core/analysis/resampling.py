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
from ..study import Plan

Fold = tuple[Indices, Indices]
# Told the share of the work that is done. It may raise, which stops the work.
Progress = Callable[[float], None]
Result = TypeVar("Result")


def hold_out(cohort: Cohort, share: float, seed: int) -> tuple[Indices, Indices]:
    """Training and held-out rows, with each class in proportion. A class of one stays in training."""
    if cohort.sampling.clusters is not None:
        rank = _cluster_ranks(cohort, np.arange(len(cohort.y)), np.random.default_rng(seed))
        is_held = np.ceil((rank + 1) * share) > np.ceil(rank * share)
        return np.flatnonzero(~is_held), np.flatnonzero(is_held)
    order = np.random.default_rng(seed).permutation(len(cohort.y))
    labels = cohort.outcome.strata(cohort.y[order])
    strata = [order] if labels is None else [order[labels == k] for k in np.unique(labels)]
    is_held_out = np.zeros(len(order), dtype=bool)
    for rows in strata:
        is_held_out[rows[: round(share * len(rows))]] = True
    return np.flatnonzero(~is_held_out), np.flatnonzero(is_held_out)


def _cluster_ranks(cohort: Cohort, rows: Indices, generator: np.random.Generator) -> Indices:
    """Each row's cluster in a random order that keeps like outcomes together, to be dealt out in turn."""
    assert cohort.sampling.clusters is not None
    clusters = np.unique(cohort.sampling.clusters[rows], return_inverse=True)[1]
    labels, kinds = cohort.outcome.strata(cohort.y[rows]), np.zeros(clusters.max() + 1, dtype=np.intp)
    if labels is not None:  # by the rarest class that a cluster has
        np.maximum.at(kinds, clusters, -np.bincount(labels)[labels] + len(rows))
    return np.argsort(np.lexsort((generator.random(len(kinds)), kinds)))[clusters]


def bootstrap_of(cohort: Cohort, seed: int, sample: int) -> Indices:
    """Whole clusters are drawn, if there are any."""
    if cohort.sampling.clusters is None:
        return bootstrap_rows(len(cohort.y), seed, sample)
    distinct, clusters = np.unique(cohort.sampling.clusters, return_inverse=True)
    counts = np.bincount(bootstrap_rows(len(distinct), seed, sample), minlength=len(distinct))
    return np.repeat(np.arange(len(clusters)), counts[clusters])


def bootstrap_rows(n_people: int, seed: int, sample: int) -> Indices:
    return np.random.default_rng([seed, sample]).integers(n_people, size=n_people)


def drawn_for_training(cohort: Cohort, plan: Plan, train: Indices, seed: int) -> Indices:
    """Under undersampling, as many people of each class as the rarest has."""
    if not plan.undersample or not cohort.classes:
        return train
    shuffled = np.random.default_rng(seed).permutation(train)
    by_class = [shuffled[cohort.y[shuffled] == k] for k in np.unique(cohort.y[train])]
    return np.sort(np.concatenate([rows[: min(map(len, by_class))] for rows in by_class]))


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
        if not cohort.classes and sizes[0] < n_folds:  # folds need events, but not anybody censored
            y, sizes[0] = np.ones_like(y), len(rows)
        n_folds, kind = min(n_folds, int(sizes.min())), RepeatedStratifiedKFold
        if n_folds < 2:
            raise InputError(
                f"Only {text.people(n_folds)} here with the outcome “{names[sizes.argmin()]}”, "
                "too few to cross-validate. Set one class against the rest, or choose another outcome."
            )
    if cohort.sampling.clusters is not None:
        generator = np.random.default_rng(seed)
        ranks = [_cluster_ranks(cohort, rows, generator) for _ in range(n_repeats)]
        n_folds = min(n_folds, int(ranks[0].max()) + 1)
        if n_folds < 2:
            raise InputError("Cross-validation needs at least two clusters.")
        in_test = (rank % n_folds == fold for rank in ranks for fold in range(n_folds))
        return [(rows[~is_in], rows[is_in]) for is_in in in_test], n_folds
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
        return Estimate(mean, mean, mean, 0.0 if mean else nan)
    margin = float(stdtrit(freedom, 0.975)) * error
    return Estimate(mean, mean - margin, mean + margin, float(2 * stdtr(freedom, -abs(mean) / error)))
