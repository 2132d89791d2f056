"""Find the yes-or-no columns that, with the outcome, spell out one answer: a column for each occupation."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..cohort.coding import numbers_of
from ..cohort.names import words_in
from ..cohort.people import People
from ..data.reading import Table
from ..engine.tree import Floats, Mask
from ..study import ColumnMapping, Outcome, Variable

# A prevalent disease rules an incident one out, but is no answer to the same question.
_EARLIER = {"prev", "prevalent", "previous", "prior", "history", "hx"}
_FEWEST_PEOPLE = 30
_MOST_PEOPLE = 2000
_MOST_NEIGHBOURS = 200
_LEAST_COVERED = 0.93
_MOST_SLIPS = 0.1  # of the overlap that chance would give
_BY_CHANCE = 10  # people in that overlap, for its absence to be telling


def with_same_answer(people: People, mapping: ColumnMapping, outcome: Outcome) -> Outcome:
    return replace(outcome, same_answer=_other_categories(people.table, mapping, outcome.column))


def _other_categories(table: Table, mapping: ColumnMapping, column: str) -> tuple[str, ...]:
    """Columns of the outcome's wave that exclude it and each other: a full set, or some named like it."""
    if column not in table.frame:
        return ()
    known = np.flatnonzero(table.frame[column].notna())
    rows = known[:: max(1, -(-len(known) // _MOST_PEOPLE))]
    if len(rows) < _FEWEST_PEOPLE or table.frame[column].iloc[rows].nunique() > 5:
        return ()
    names = _neighbours(list(table.frame), mapping, column)
    sample = Table(table.frame[names].iloc[rows], value_labels=table.value_labels)
    variable_of = {cell: attribute.name for attribute in mapping.attributes for cell in attribute.columns}
    answers: dict[str, Floats] = {}
    for name in names:
        values = numbers_of(sample, Variable(variable_of.get(name, name), (name,)), mapping)
        if values is not None and len(np.unique(values[~np.isnan(values)])) <= 2:
            answers[name] = values[:, 0]
    if np.isnan(answers.get(column, np.nan)).all():
        return ()
    answered = {name: values[~np.isnan(answers[column])] for name, values in answers.items()}
    kin = _named_alike(column, {name: variable_of.get(name, name) for name in names})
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
        # A plain opposite of the outcome is a copy of it, which the user is asked about.
        if found and all((own | flags[name]).mean() < 0.99 for name in found):
            return tuple(name for name in table.frame if name in found)
    return ()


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
    alike = [
        name
        for name in columns
        if wave_of(name) == own and (name == column or _EARLIER.isdisjoint(words_in(name)))
    ]
    start = max(0, alike.index(column) - _MOST_NEIGHBOURS // 2)
    return alike[start : start + _MOST_NEIGHBOURS]


def _exclusive(own: Mask, flags: dict[str, Mask]) -> list[str]:
    """Flags that, but for slips, go neither with `own` nor with each other.

    The commonest come first, since a rare one can miss all the others by chance.
    """
    found, covered = [], own.copy()
    for name in sorted(flags, key=lambda name: -flags[name].sum()):
        flag = flags[name]
        if flag.any() and (flag & covered).sum() <= _MOST_SLIPS * flag.sum() * covered.mean():
            found.append(name)
            covered |= flag
    return found
