"""Hints in how a column's values go with people's later visits."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ..engine.tree import Floats
from ..names.roles import is_length_of_follow_up
from .case import FEWEST_PEOPLE, Case, correlations, distinct, ranked
from .rule import Finding, Rule
from .sure import is_fixed_trait

_MOST_STATES = 6


def _states(values: Floats) -> Floats:
    """The values of an attribute that has only a few."""
    states = distinct(values)
    return states if 2 <= len(states) <= _MOST_STATES else states[:0]


def _staying(case: Case, least_correlation: float) -> Iterator[Finding]:
    if not case.courses or not len(case.last_time):
        return
    n_values = np.sum([(~np.isnan(values)).sum(axis=1) for values in case.courses.values()], axis=0)
    stay = ranked(np.column_stack([case.last_time, n_values]))
    least = max(least_correlation, 4 / np.sqrt(len(stay)))
    for values in (ranked(case.values), np.isnan(case.values) * 1.0):
        links = np.abs(correlations(values, stay)).max(axis=1)
        yield from (Finding(case.columns[place]) for place in np.flatnonzero(links >= least).tolist())


def _implied(case: Case, chance: float) -> Iterator[Finding]:
    """Everyone who ever reaches some state has the same one of two values, even if they reach it late."""
    flags = [
        (column, values == value, ~np.isnan(values))
        for column, values in zip(case.columns, case.values.T, strict=True)
        if len(distinct(values)) == 2
        for value in distinct(values)
    ]
    if not flags:
        return
    columns, is_set, is_known = map(np.array, zip(*flags, strict=True))
    for name, values in case.courses.items():
        for state in _states(values):
            reach = (values == state).any(axis=1)
            n_new = is_known[:, reach & ~np.isnan(values[:, 0]) & (values[:, 0] != state)].sum(axis=1)
            is_telling = (is_set.sum(axis=1) / is_known.sum(axis=1)) ** n_new < chance
            has_exceptions = (is_known & ~is_set)[:, reach].any(axis=1)
            yield from (Finding(str(column), name) for column in columns[is_telling & ~has_exceptions])


def _summaries(case: Case, least_correlation: float) -> Iterator[Finding]:
    summed = [_summed_up(values) for values in case.courses.values()]
    if not summed:
        return
    links = np.abs(correlations(case.values, np.hstack(summed))).reshape(len(case.columns), len(summed), -1)
    to_first, to_later = links[..., 0], links[..., 1:].max(axis=2)
    names = list(case.courses)
    for place, attribute in np.argwhere(
        (to_later >= least_correlation) & (1 - to_later < (1 - to_first) / 10)
    ):
        yield Finding(case.columns[place], names[attribute])


def _summed_up(values: Floats) -> Floats:
    """People × the first, highest, lowest, last and mean value, and the change."""
    known, rows = ~np.isnan(values), np.arange(len(values))
    first, last = values[rows, known.argmax(axis=1)], values[rows, -1 - known[:, ::-1].argmax(axis=1)]
    mean = np.nansum(values, axis=1) / np.where(known.any(axis=1), known.sum(axis=1), np.nan)
    extremes = np.fmax.reduce(values, axis=1), np.fmin.reduce(values, axis=1)
    return np.column_stack([first, *extremes, last, mean, last - first])


def _other_endpoints(case: Case, least_equal: float, least_correlation: float) -> Iterator[Finding]:
    """Whoever never has an event is followed for it as long as for any other."""
    named = map(case.numbers, sorted(filter(is_length_of_follow_up, case.sample.frame)))
    lengths = [values for values in named if len(distinct(values)) > _MOST_STATES]
    if not lengths:
        return
    longest = max(lengths, key=np.nansum)
    for column, values in zip(case.columns, case.values.T, strict=True):
        is_equal = values == longest
        if is_equal.mean() >= least_equal and len(distinct(values[is_equal])) > _MOST_STATES:
            lengths.append(values)
            yield Finding(column)
    ended_early = np.column_stack([own < longest for own in lengths] + [np.isnan(own) for own in lengths])
    links = np.abs(correlations(case.values, ended_early.astype(float))).max(axis=1)
    yield from (Finding(case.columns[place]) for place in np.flatnonzero(links >= least_correlation).tolist())


def _repeated(values: Floats) -> Floats:
    """The people with at least two values, if they are enough."""
    repeated = values[(~np.isnan(values)).sum(axis=1) > 1]
    return repeated if len(repeated) >= FEWEST_PEOPLE else repeated[:0]


def _nearly_static(case: Case, least_constant: float) -> Iterator[Finding]:
    for name, values in case.courses.items():
        repeated = _repeated(values)
        lowest = np.fmin.reduce(repeated, axis=1)
        is_constant = lowest == np.fmax.reduce(repeated, axis=1)
        if len(repeated) and is_constant.mean() >= least_constant and not is_fixed_trait(name):
            # A rare event that people come to have changes in most of those who ever have it.
            n_unusual = is_constant.sum() - np.unique(lowest[is_constant], return_counts=True)[1].max()
            if case.people.visits is not None and n_unusual > 4 * (~is_constant).sum():
                yield from map(Finding, case.columns_of(name))


def _centred(case: Case, most_left: float) -> Iterator[Finding]:
    for name, values in case.courses.items():
        repeated = _repeated(values)
        if len(repeated) and np.abs(np.nanmean(repeated, axis=1)).max() < most_left * np.nanstd(repeated):
            yield from map(Finding, case.columns_of(name))


def _of_the_next_visit(case: Case, least_share: float) -> Iterator[Finding]:
    """The time or the visits that are left, the time of the next visit, or the wait for it."""
    waits = np.diff(case.times)
    for name, values in case.courses.items():
        steps = np.diff(values)
        both = ~np.isnan(steps + waits)
        if both.sum() >= FEWEST_PEOPLE and len(distinct(values[:, 0])) > 1:
            differences = steps + waits, steps + 1, values[:, :-1] - case.times[:, 1:], values[:, :-1] - waits
            if any((np.abs(own[both]) < 1e-6).mean() >= least_share for own in differences):
                yield from map(Finding, case.columns_of(name))


def _at_last_visits(case: Case, chance: float) -> Iterator[Finding]:
    is_last = case.times == case.last_time[:, None]
    is_early = case.times < np.fmax.reduce(case.last_time, initial=np.nan)
    for name, values in case.courses.items() if is_early.any() else ():
        for state in _states(values):
            where = values == state
            if is_last[where].all() and is_last[is_early].mean() ** (where & is_early).sum() < chance:
                yield from map(Finding, case.columns_of(name))


RULES = [
    Rule(
        "staying",
        False,
        "It goes closely with how long a person stayed in the study.",
        _staying,
        ("the day of each person's last visit", "whether a person completed the study"),
        ("a height on every row",),
        {"least_correlation": 0.5},
    ),
    Rule(
        "implied",
        False,
        "It seems to have been filled in afterwards: it always agrees with what later visits show of {}.",
        _implied,
        ("whether a person ever has a stroke",),
        ("a coin tossed for each person",),
        {"chance": 1e-6},
    ),
    Rule(
        "summary",
        False,
        "It is the highest, lowest, last or mean value of {}, or its change, over all visits.",
        _summaries,
        ("each person's highest bmi", "each person's mean bmi"),
        ("each person's first bmi",),
        {"least_correlation": 0.995},
    ),
    Rule(
        "other_endpoint",
        False,
        "It looks like another event of the follow-up, or like the time until one.",
        _other_endpoints,
        ("the time to a relapse, or else to the end of follow-up", "whether that time ended in a relapse"),
        ("a height on every row",),
        {"least_equal": 0.15, "least_correlation": 0.6},
    ),
    Rule(
        "nearly_static",
        False,
        "It hardly ever changes within a person, so it may be one fact that was copied to every visit.",
        _nearly_static,
        ("a coin tossed for each person, with two slips",),
        ("a rare stroke that lasts",),
        {"least_constant": 0.97},
        "attributes",
    ),
    Rule(
        "centred",
        False,
        "Each person's values average 0, so each one depends on their later visits.",
        _centred,
        ("bmi less each person's mean",),
        ("bmi less each person's first",),
        {"most_left": 0.03},
        "attributes",
    ),
    Rule(
        "next_visit",
        False,
        "It says when the next visit will be, or how many are left.",
        _of_the_next_visit,
        ("the number of visits left",),
        ("the number of visits so far",),
        {"least_share": 0.98},
        "attributes",
    ),
    Rule(
        "last_visit",
        False,
        "One of its values occurs only at a person's last visit, so it says that no visit will follow.",
        _at_last_visits,
        ("a mark on the last row of those who left",),
        ("a rare stroke that lasts",),
        {"chance": 1e-6},
        "attributes",
    ),
]
