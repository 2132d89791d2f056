"""A sample of people with their attributes over the visits, as evidence on when other columns were known."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..cohort.attendance import attendance
from ..cohort.coding import numbers_of
from ..cohort.people import People
from ..data.reading import Table
from ..engine.tree import Floats, Indices
from ..study import ColumnMapping, Variable

_MOST_PEOPLE = 2000
_MOST_VISITS = 100_000


@dataclass(frozen=True, eq=False)
class Courses:
    table: Table  # the sample, with one row for each person
    values: dict[str, Floats]  # by attribute: people × their visits in order, padded with NaN
    times: Floats  # of those visits; NaN where there was none

    @property
    def last_time(self) -> Floats:
        return np.fmax.reduce(self.times, axis=1, initial=np.nan)


def courses_of(people: People, mapping: ColumnMapping, series: Mapping[str, Sequence[str | None]]) -> Courses:
    """`series` gives a wide file's attributes, with a column or None at each wave."""
    n_people, visits = len(people.table.frame), people.visits
    most_visits = 1 if visits is None else int(np.bincount(visits.person).max())
    size = min(n_people, _MOST_PEOPLE, max(50, _MOST_VISITS // most_visits))
    sample = np.sort(np.random.default_rng(0).permutation(n_people)[:size])
    table = rows_of(people.table, sample)
    values = {}
    if visits is None:
        n_waves = max(map(len, series.values()), default=0)
        for name, cells in series.items():
            if (read := numbers_of(table, Variable(name, tuple(cells)), mapping)) is not None:
                values[name] = read
        came = attendance(list(values.items()), size, n_waves)
        return Courses(table, values, np.where(came, np.arange(n_waves), np.nan))

    rows = np.flatnonzero(np.isin(visits.person, sample))
    person = np.searchsorted(sample, visits.person[rows])
    visit = np.arange(len(rows)) - np.searchsorted(person, person)
    source = rows_of(visits.table, rows)

    def spread(column: Floats) -> Floats:
        grid = np.full((size, visit.max() + 1), np.nan)
        grid[person, visit] = column
        return grid

    for attribute in people.attributes:
        if (read := numbers_of(source, Variable(attribute.name, (attribute.name,)), mapping)) is not None:
            values[attribute.name] = spread(read[:, 0])
    came = attendance(list(values.items()), size, visit.max() + 1)
    return Courses(table, values, np.where(came, spread(visits.time[rows]), np.nan))


def rows_of(table: Table, rows: Indices) -> Table:
    return Table(table.frame.iloc[rows], value_labels=table.value_labels)
