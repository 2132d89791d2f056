"""What the rules look at: some columns of a table, beside a sample of its people and their visits."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ..cohort.coding import column_numbers, numbers_of
from ..cohort.people import People
from ..data.reading import Table
from ..data.waves import Grouping
from ..data.waves.lone import Axis
from ..engine.tree import Floats, Indices
from ..study import ColumnMapping, Variable

FEWEST_PEOPLE = 30  # for a pattern in values to mean anything
_MOST_PEOPLE = 2000
_MOST_VISITS = 100_000
_LARGEST = 1e30  # beyond this, sums of squares overflow


@dataclass(frozen=True, eq=False)
class Case:
    people: People
    mapping: ColumnMapping
    columns: Sequence[str]  # those in question
    outcome: str = ""
    suggestions: Sequence[Grouping] = ()

    def texts(self, column: str) -> list[str]:
        """Its name, and its label if it has one."""
        return list(filter(None, (column, self.people.table.column_labels.get(column))))

    @cached_property
    def axis(self) -> Axis:
        return Axis(self.mapping.waves)

    @cached_property
    def _rows(self) -> Indices:
        """Spread evenly over the people who have the outcome, if there is one."""
        rows, visits = self.people.order, self.people.visits
        if self.outcome:
            rows = rows[self.people.table.frame[self.outcome].notna().to_numpy()[rows]]
        most_visits = 1 if visits is None else int(np.bincount(visits.person).max())
        size = min(_MOST_PEOPLE, max(50, _MOST_VISITS // most_visits))
        return rows[:: max(1, -(-len(rows) // size))]

    @cached_property
    def sample(self) -> Table:
        return _rows_of(self.people.table, self._rows)

    def numbers(self, column: str) -> Floats:
        """The sample's values. Categories are numbered, and free text is missing."""
        values = column_numbers(self.sample, column, self.mapping)
        return np.full(len(self._rows), np.nan) if values is None else _tamed(values)

    @cached_property
    def values(self) -> Floats:
        """The sample × the columns in question."""
        return np.array(list(map(self.numbers, self.columns))).reshape(len(self.columns), len(self._rows)).T

    @cached_property
    def courses(self) -> dict[str, Floats]:
        """By attribute: the sample × their visits in order, padded with NaN."""
        visits, frame = self.people.visits, self.people.table.frame
        if visits is None:
            whole = (a for a in self.mapping.attributes if a.measured and all(c in frame for c in a.measured))
            read = {attribute.name: numbers_of(self.sample, attribute, self.mapping) for attribute in whole}
            return {name: _tamed(values) for name, values in sorted(read.items()) if values is not None}
        table, courses = _rows_of(visits.table, self._visits[0]), {}
        for name in sorted(attribute.name for attribute in self.people.attributes):
            if (values := numbers_of(table, Variable(name, (name,)), self.mapping)) is not None:
                courses[name] = self._by_person(_tamed(values[:, 0]))
        return courses

    @cached_property
    def times(self) -> Floats:
        """Of those visits; NaN where there was none."""
        if self.people.visits is not None:
            return self._by_person(self.people.visits.time[self._visits[0]])
        came = np.zeros((len(self._rows), len(self.mapping.waves)), dtype=bool)
        for values in self.courses.values():
            came |= ~np.isnan(values)
        return np.where(came, np.arange(came.shape[1]), np.nan)

    @cached_property
    def last_time(self) -> Floats:
        return np.fmax.reduce(self.times, axis=1, initial=np.nan)

    def columns_of(self, course: str) -> list[str]:
        attributes = self.people.attributes or self.mapping.attributes
        return next(attribute.measured for attribute in attributes if attribute.name == course)

    @cached_property
    def _visits(self) -> tuple[Indices, Indices, Indices]:
        """The sample's rows in a long file, each one's place in the sample, and its turn."""
        assert self.people.visits is not None
        person = self.people.visits.person
        place = pd.Index(self._rows).get_indexer(person)
        rows = np.flatnonzero(place >= 0)
        return rows, place[rows], rows - np.searchsorted(person, person[rows])

    def _by_person(self, values: Floats) -> Floats:
        _, place, turn = self._visits
        grid = np.full((len(self._rows), turn.max(initial=0) + 1), np.nan)
        grid[place, turn] = values
        return grid


def _rows_of(table: Table, rows: Indices) -> Table:
    return Table(table.frame.iloc[rows], value_labels=table.value_labels)


def _tamed(values: Floats) -> Floats:
    return np.where(np.abs(values) < _LARGEST, values, np.nan)


def distinct(values: Floats) -> Floats:
    return np.unique(values[~np.isnan(values)])


def ranked(values: Floats) -> Floats:
    return pd.DataFrame(values).rank().to_numpy()


def correlations(a: Floats, b: Floats) -> Floats:
    """Between each column of one and each of the other, over the rows that have both; 0 where undefined."""
    (x, has_x), (y, has_y) = _centred(a), _centred(b)
    n = has_x.T @ has_y
    sum_x, sum_y = x.T @ has_y, has_x.T @ y
    spread = (n * ((x**2).T @ has_y) - sum_x**2) * (n * (has_x.T @ y**2) - sum_y**2)
    is_defined = (n >= FEWEST_PEOPLE) & (spread > 1e-6)
    return np.where(is_defined, (n * (x.T @ y) - sum_x * sum_y) / np.sqrt(np.where(is_defined, spread, 1)), 0)


def _centred(values: Floats) -> tuple[Floats, Floats]:
    known = np.isfinite(values)
    filled = np.where(known, values, 0)
    filled = np.where(known, filled - filled.sum(axis=0) / np.maximum(known.sum(axis=0), 1), 0)
    scale = np.abs(filled).max(axis=0, initial=0)
    return filled / np.where(scale > 0, scale, 1), known.astype(float)
