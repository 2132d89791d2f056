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
from .consequences import only_for_a_class
from .parts import composites, totals
from .prevalence import is_history, is_history_of

_FEWEST_PEOPLE = 30
_MOST_PEOPLE = 2000
_MOST_NEIGHBOURS = 200
_MOST_CLASSES = 10
_LARGEST = 1e30  # beyond this, sums of squares overflow
_LEAST_ALIKE = 0.9995
_LEAST_COVERED = 0.93
_MOST_SLIPS = 0.1  # of the overlap that chance would give
_BY_CHANCE = 10  # people in that overlap, for its absence to be telling


def with_same_answer(people: People, mapping: ColumnMapping, outcome: Outcome) -> Outcome:
    answers = _answers(people.table, mapping, outcome.column)
    found = set(_other_categories(answers, mapping, outcome.column))
    for find in (_copies, _follow_up_questions, composites, totals) if answers else ():
        found.update(find(answers, outcome.column))
    late = {name for name in found if (t := mapping.timing_for(name, outcome.column)) and t.wave is None}
    return replace(outcome, same_answer=tuple(name for name in answers if name in found - late))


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
    usable = {name: np.where(abs(v) < _LARGEST, v, np.nan)[:, 0] for name, v in read.items() if v is not None}
    has_outcome = ~np.isnan(usable.get(column, np.nan))
    return {name: v[has_outcome] for name, v in usable.items()} if has_outcome.sum() >= _FEWEST_PEOPLE else {}


def _variable_names(mapping: ColumnMapping) -> dict[str, str]:
    return {cell: attribute.name for attribute in mapping.attributes for cell in attribute.measured}


def _copies(answers: dict[str, Floats], column: str) -> list[str]:
    return [name for name, values in answers.items() if name != column and _is_copy(values, answers[column])]


def _follow_up_questions(answers: dict[str, Floats], column: str) -> list[str]:
    """Hours of work, which are blank or 0 for all who say that they do not work."""
    outcome = answers[column]
    if len(np.unique(outcome)) != 2:
        return []
    has_value = ~np.isnan([*answers.values()])
    is_skipped = only_for_a_class(has_value, outcome[:, None], np.full(len(answers), 0.8))[:, 0]
    found = [
        name
        for (name, values), skipped in zip(answers.items(), is_skipped, strict=True)
        if skipped or (name != column and np.fmin.reduce(values) == 0 and _is_copy(np.sign(values), outcome))
    ]
    # If nothing at all is known of one class, it is their absence that tells, and the moment moves back.
    return found if len(found) < len(answers) - 1 else []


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
