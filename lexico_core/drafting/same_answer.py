"""Find the outcome's answer in other columns: in other codes or units, or in a column for each part."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from scipy.stats import rankdata

from ..cohort.coding import numbers_of
from ..cohort.names import words_in
from ..cohort.people import People
from ..data.reading import Table
from ..engine.tree import Floats, Mask
from ..study import ColumnMapping, Outcome, Variable
from .follow_up import is_fixed_at_start
from .prevalence import is_history, is_history_of

_FEWEST_PEOPLE = 30
_MOST_PEOPLE = 2000
_MOST_NEIGHBOURS = 200
_MOST_CLASSES = 10
_LEAST_ALIKE = 0.9995
_LEAST_OF_A_WHOLE = 0.6  # the file may lack a part
_LOG_CHANCE = np.log(1e-6)
_LEAST_COVERED = 0.93
_MOST_SLIPS = 0.1  # of the overlap that chance would give
_BY_CHANCE = 10  # people in that overlap, for its absence to be telling


def with_same_answer(people: People, mapping: ColumnMapping, outcome: Outcome) -> Outcome:
    answers = _answers(people.table, mapping, outcome.column)
    found = {*_copies(answers, outcome.column), *_wholes_and_parts(answers, outcome.column)}
    found.update(_other_categories(answers, mapping, outcome.column))
    return replace(outcome, same_answer=tuple(name for name in answers if name in found))


def _answers(table: Table, mapping: ColumnMapping, column: str) -> dict[str, Floats]:
    """The columns of the outcome's wave as numbers, for a sample of those who have an outcome."""
    known = np.flatnonzero(table.frame[column].notna()) if column in table.frame else np.arange(0)
    rows = known[:: max(1, -(-len(known) // _MOST_PEOPLE))]
    if len(rows) < _FEWEST_PEOPLE:
        return {}
    names = _neighbours(list(table.frame), mapping, column)
    sample = Table(table.frame[names].iloc[rows], value_labels=table.value_labels)
    variable_of = _variable_names(mapping)
    read = {
        name: numbers_of(sample, Variable(variable_of.get(name, name), (name,)), mapping) for name in names
    }
    own = read[column]
    if own is None or (~np.isnan(own)).sum() < _FEWEST_PEOPLE:
        return {}
    return {name: values[~np.isnan(own)] for name, values in read.items() if values is not None}


def _variable_names(mapping: ColumnMapping) -> dict[str, str]:
    return {cell: attribute.name for attribute in mapping.attributes for cell in attribute.measured}


def _copies(answers: dict[str, Floats], column: str) -> list[str]:
    return [name for name, values in answers.items() if name != column and _is_copy(values, answers[column])]


def _is_copy(values: Floats, outcome: Floats) -> bool:
    """The same classes but for a few slips, or the same order of people, as a wage and its logarithm have."""
    both = ~np.isnan(values)
    if both.sum() < _FEWEST_PEOPLE:
        return False
    (states, places), (classes, own) = (np.unique(v[both], return_inverse=True) for v in (values, outcome))
    if min(len(states), len(classes)) > _MOST_CLASSES:
        link = abs(np.corrcoef(rankdata(places), rankdata(own))[0, 1])
        return bool(
            link >= _LEAST_ALIKE or (link >= 0.95 and _differ_by_rounding(values[both], outcome[both]))
        )
    if len(states) != len(classes):
        return False
    pairs = np.bincount(own * len(states) + places, minlength=len(states) ** 2).reshape(len(states), -1)
    unusual = both.sum() - np.bincount(own).max()
    slips = both.sum() - min(pairs.max(axis=0).sum(), pairs.max(axis=1).sum())
    return bool(unusual >= _BY_CHANCE and slips <= 0.02 * unusual)


def _differ_by_rounding(values: Floats, outcome: Floats) -> bool:
    """One is the other in another unit."""
    slope, intercept = np.polyfit(values, outcome, 1)
    room = (abs(slope) * np.diff(np.unique(values)).min() + np.diff(np.unique(outcome)).min()) / 2
    return bool(np.quantile(np.abs(outcome - slope * values - intercept), 0.99) <= 1.05 * room)


def _wholes_and_parts(answers: dict[str, Floats], column: str) -> list[str]:
    """The parts of an outcome that is a yes to any of several flags, and such a flag that it is a part of."""
    flags = {
        name: values == 1
        for name, values in answers.items()
        if np.array_equal(np.unique(values[~np.isnan(values)]), [0, 1]) and not is_fixed_at_start(name)
    }
    found = []
    for name, whole in flags.items() if column in flags else ():
        if (flags[column] & ~whole).any():
            continue
        parts = [
            part
            for part, flag in flags.items()
            if part != name and not (flag & ~whole).any() and flag.sum() * np.log(whole.mean()) < _LOG_CHANCE
        ]
        share = np.any([flags[part] for part in parts], axis=0).sum() / whole.sum() if len(parts) > 1 else 0
        if share >= (_LEAST_OF_A_WHOLE if whole.mean() <= 0.5 else _LEAST_COVERED):
            found += parts if name == column else [name] if column in parts else []
    return found


def _other_categories(answers: dict[str, Floats], mapping: ColumnMapping, column: str) -> list[str]:
    """Yes-or-no columns that exclude the outcome and each other: a full set, or some named like it."""
    answered = {name: v for name, v in answers.items() if len(np.unique(v[~np.isnan(v)])) <= 2}
    if column not in answered:
        return []
    variable_of = _variable_names(mapping)
    kin = _named_alike(column, {name: variable_of.get(name, name) for name in answers})
    for pick in (np.fmax, np.fmin):  # 1 is yes beside 0, and often beside 2
        yes = pick.reduce(answered[column])
        flags = {name: values == yes for name, values in answered.items()}
        own = flags.pop(column)
        found = _exclusive(own, flags)
        is_whole = ~np.isnan(sum(answered[name] for name in (column, *found)))
        covered = np.any([own, *(flags[name] for name in found)], axis=0)[is_whole]
        if len(found) < 2 or len(covered) < _FEWEST_PEOPLE or covered.mean() < _LEAST_COVERED:
            found = _exclusive(own, {name: flag for name, flag in flags.items() if name in kin})
            found = found if own.mean() * sum(flags[name].sum() for name in found) >= _BY_CHANCE else []
        # A near opposite of the outcome is no third category, and may be an honest predictor.
        if found and all((own | flags[name]).mean() < 0.99 for name in found):
            return found
    return []


def _named_alike(column: str, names: dict[str, str]) -> set[str]:
    """The columns whose names start or end with the same word as this one's, unless all of them do."""
    words = {cell: words_in(name) or [name] for cell, name in names.items()}
    groups = ({cell for cell, own in words.items() if own[end] == words[column][end]} for end in (0, -1))
    return {cell for group in groups if len(group) < len(names) for cell in group}


def _neighbours(columns: list[str], mapping: ColumnMapping, column: str) -> list[str]:
    grouped = mapping.grouped

    def wave_of(name: str) -> str | None:
        timing = mapping.timing(name)
        return mapping.waves[grouped[name]] if name in grouped else timing.wave if timing else None

    own = wave_of(column)
    alike = [name for name in columns if wave_of(name) == own]
    start = max(0, alike.index(column) - _MOST_NEIGHBOURS // 2)
    # A prevalent disease rules an incident one out, but is no answer to the same question.
    return [
        name
        for name in alike[start : start + _MOST_NEIGHBOURS]
        if name == column or not (is_history(name) or is_history_of(name, column))
    ]


def _exclusive(own: Mask, flags: dict[str, Mask]) -> list[str]:
    """Flags that, but for slips, go neither with `own` nor with each other.

    The commonest come first, since a rare one can miss all the others by chance.
    """
    found, covered = [], own.copy()
    for name in sorted(flags, key=lambda name: -flags[name].sum()):
        flag = flags[name]
        is_apart = (flag & covered).sum() <= _MOST_SLIPS * flag.sum() * covered.mean()
        if flag.any() and is_apart and (flag & own).sum() <= max(1, _MOST_SLIPS * own.sum()):
            found.append(name)
            covered |= flag
    return found
