"""Find the yes-or-no columns that, with the outcome, spell out one answer: a column for each occupation."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..cohort.coding import numbers_of
from ..cohort.people import People
from ..data.reading import Table
from ..engine.tree import Floats, Mask
from ..study import ColumnMapping, Outcome, Variable

_FEWEST_PEOPLE = 30
_MOST_PEOPLE = 2000
_MOST_NEIGHBOURS = 200
_LEAST_COVERED = 0.99


def with_same_answer(people: People, mapping: ColumnMapping, outcome: Outcome) -> Outcome:
    return replace(outcome, same_answer=_other_categories(people.table, mapping, outcome.column))


def _other_categories(table: Table, mapping: ColumnMapping, column: str) -> tuple[str, ...]:
    """Two or more columns of the outcome's wave, such that everyone has a yes in just one, or in it."""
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
    has_answered = ~np.isnan(answers[column])
    for pick in (np.fmax, np.fmin):  # 1 is yes beside 0, and often beside 2
        yes = pick.reduce(answers[column])
        flags = {name: values[has_answered] == yes for name, values in answers.items()}
        if len(found := _completing(flags.pop(column), flags)) > 1:
            return tuple(name for name in table.frame if name in found)
    return ()


def _neighbours(columns: list[str], mapping: ColumnMapping, column: str) -> list[str]:
    grouped = mapping.grouped

    def wave_of(name: str) -> str | None:
        timing = mapping.timing(name)
        return mapping.waves[grouped[name]] if name in grouped else timing.wave if timing else None

    own = wave_of(column)
    alike = [name for name in columns if wave_of(name) == own]
    start = max(0, alike.index(column) - _MOST_NEIGHBOURS // 2)
    return alike[start : start + _MOST_NEIGHBOURS]


def _completing(own: Mask, flags: dict[str, Mask]) -> list[str]:
    """The commonest come first, since a rare flag can miss all the others by chance."""
    found, covered = [], own.copy()
    for name in sorted(flags, key=lambda name: -flags[name].sum()):
        if flags[name].any() and not (flags[name] & covered).any():
            found.append(name)
            covered |= flags[name]
    is_more_than_a_complement = all((own | flags[name]).mean() < _LEAST_COVERED for name in found)
    return found if covered.mean() >= _LEAST_COVERED and is_more_than_a_complement else []
