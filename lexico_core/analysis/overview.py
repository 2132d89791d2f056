"""The cohort before modelling: gaps, courses over the waves, and columns that give the outcome away."""

from __future__ import annotations

import numpy as np

from ..cohort.cohort import Cohort, Feature
from ..engine.columns import PreparedColumns
from ..engine.growing import Limits, Problem
from ..engine.target import Target
from ..engine.tree import Floats, Indices
from ..outcomes.measures import mean_of_known
from .disclosure import is_small

_MOST_SUSPECTS = 8


def by_attribute_and_wave(
    cohort: Cohort, values: Floats, combine: np.ufunc = np.add
) -> tuple[list[str], Floats]:
    """Gather one number for each feature into variables × (waves, then static). NaN marks no column."""
    names = list(dict.fromkeys(feature.variable for feature in cohort.features))
    row_of = {name: row for row, name in enumerate(names)}
    cells = np.array([row_of[feature.variable] for feature in cohort.features]), cohort.feature_waves
    grid = np.full((len(names), len(cohort.waves) + 1), np.nan)
    known = ~np.isnan(values)
    grid[cells[0][known], cells[1][known]] = 0
    combine.at(grid, (cells[0][known], cells[1][known]), values[known])
    return names, grid


def missingness(cohort: Cohort) -> tuple[list[str], Floats]:
    return by_attribute_and_wave(cohort, np.isnan(cohort.X).mean(axis=0), np.maximum)


def histogram(values: Floats, smallest: int) -> tuple[Indices, Floats]:
    """Counts and edges. No bar has fewer than `smallest` people, and no end shows a more extreme one."""
    ordered, inner = np.sort(values), min(smallest, (len(values) + 1) // 2)
    values = np.clip(values, ordered[inner - 1], ordered[-inner])
    counts, edges = np.histogram(values - values.min(), min(30, len(np.unique(values))))
    totals, kept = np.r_[0, np.cumsum(counts)], [0]
    for end in range(1, len(totals)):
        sizes = totals[end] - totals[kept[-1]], totals[-1] - totals[end]
        if end == len(counts) or not is_small(np.array(sizes), smallest).any():
            kept.append(end)
    return np.diff(totals[kept]), edges[kept] + values.min()


def course(cohort: Cohort, group: list[int]) -> tuple[Floats, Floats]:
    """The mean and standard error of one of `cohort.groups()`, as outcome groups × waves."""
    labels, names = cohort.outcome.halves(cohort.y)
    values = np.where(np.array(group) >= 0, cohort.X[:, group], np.nan)
    means, errors = np.empty((2, len(names), len(group)))
    for k in range(len(names)):
        part = values[labels == k]
        means[k] = mean_of_known(part)
        errors[k] = np.sqrt(
            mean_of_known((part - means[k]) ** 2) / np.maximum((~np.isnan(part)).sum(axis=0) - 1, 1)
        )
    return means, errors


def giveaways(cohort: Cohort) -> list[Feature]:
    """Columns from which a small tree predicts the outcome almost perfectly, unless known to precede it."""
    timeline, cohort = cohort.timeline, cohort.ranked_on(np.arange(len(cohort.y)))
    own_wave = len(timeline.waves) - 1 if timeline.outcome_wave is None else timeline.outcome_wave
    earlier = {c for columns in timeline.used.values() for c, wave in columns.items() if 0 <= wave < own_wave}
    criterion, too_much = cohort.outcome.giveaway
    labels, n_labels = cohort.outcome.strata(cohort.y), len(cohort.outcome.strata_names)
    target = Target(cohort.y, criterion) if labels is None else Target(labels, criterion, n_labels)
    limits = Limits(max_depth=4, min_samples_leaf=max(8, len(cohort.y) // 200))
    static = np.full(len(cohort.features), -1.0)
    cuts, _ = Problem(cohort.prepared, target, static, limits).splitter().survey(target.rows, 0, 0)
    ranked = (cohort.features[cut["column"]].column for cut in sorted(cuts, key=lambda cut: -cut["gain"]))
    found = []
    for column in [column for column in dict.fromkeys(ranked) if column not in earlier][:_MOST_SUSPECTS]:
        own = [index for index, feature in enumerate(cohort.features) if feature.column == column]
        tree = Problem(PreparedColumns(cohort.X[:, own]), target, static[own], limits).tree(0)
        costs = tree.costs()
        explained = 1 - costs[~tree.is_split].sum() / costs[0]
        if explained >= too_much:
            found.append(cohort.features[own[0]])
    return found
