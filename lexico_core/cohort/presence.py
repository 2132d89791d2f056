"""What was known of each person at the moment of prediction, and whether they were there."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd

from ..data.reading import Table
from ..engine.tree import Floats, Indices, Mask
from ..study import ColumnMapping, Question, RollCall, Variable, VisitClock
from .clock import days_between, holds_dates, read_clock
from .coding import column_numbers, is_coded
from .long import is_closing
from .people import People
from .repeats import one_value_each
from .timeline import moment_of


def seen_at(table: Table, mapping: ColumnMapping, roll_call: RollCall) -> Mask:
    came = np.zeros(len(table.frame), dtype=bool)
    for column in (column for column in roll_call.columns if column in table.frame):
        came |= ~np.isnan(values_or_marks(table, column, mapping))
    return came


def values_or_marks(table: Table, column: str, mapping: ColumnMapping) -> Floats:
    """Free text and dates get a number of no meaning wherever they have a value."""
    values = column_numbers(table, column, mapping)
    if values is not None:
        return values
    codes = mapping.codes_of(mapping.locate(column)[0].name)
    is_gap = table.frame[column].isna() | is_coded(table, column, codes)
    return np.where(is_gap, np.nan, np.arange(len(is_gap)))


def visit_times(
    people: People, mapping: ColumnMapping, clock: VisitClock, start: str | None
) -> tuple[Indices, Indices, Floats] | None:
    """Each visit's person, its wave, and its time on the duration's clock. None if the file lacks that.

    A long file's waves are its own. Dates count from `start`, or else from a person's first visit.
    """
    frame, visits = people.table.frame, people.visits
    if visits is not None:
        person, wave, cells = visits.person, visits.wave, visits.table.frame.get(clock.name)
    else:
        own = next((a.columns for a in mapping.attributes if a.name == clock.name), ())
        by_wave = {wave: column for wave, column in enumerate(own) if column in frame and column}
        person, wave = np.tile(np.arange(len(frame)), len(by_wave)), np.repeat(list(by_wave), len(frame))
        codes = mapping.codes_of(clock.name)
        parts = [frame[column].mask(is_coded(people.table, column, codes)) for column in by_wave.values()]
        cells = pd.concat(parts, ignore_index=True) if parts else None
    if cells is None:
        return None
    if holds_dates(cells) and start in frame and holds_dates(frame[start]):
        times = days_between(frame[start].iloc[person], cells)
    elif visits is not None and clock.name == visits.layout.time:
        times = visits.time
    elif holds_dates(cells):
        times = read_clock(cells, person).for_windows()
    else:
        times = pd.to_numeric(cells, errors="coerce").to_numpy(float, na_value=np.nan)
    if clock.is_since_first:
        times = times - pd.Series(times).groupby(person).transform("min").to_numpy()
    return person, wave, times * clock.scale


def as_known_then(people: People, mapping: ColumnMapping, question: Question) -> Table:
    """The table without whatever a visit after the moment, or after the landmark, added to it."""
    frame, is_late = people.table.frame, None
    if question.clock and (timed := visit_times(people, mapping, question.clock, question.start)):
        person, wave, times = timed
        # A visit without a time may be late too, unless it is the first.
        is_late = np.where(np.isnan(times), wave > 0, times > question.landmark * (1 + 1e-9))
    if people.visits is not None:
        is_late = ~people.visits.is_first if question.first_visits_only else is_late
        changed = _from_early_visits(people, mapping, question, is_late)
    elif is_late is not None:
        late = np.ones((len(mapping.waves), len(frame)), dtype=bool)
        late[0], late[wave, person] = False, is_late
        changed = {c: frame[c].mask(late[w]) for c, w in _waves_known(mapping).items() if c in frame}
    else:
        return people.table
    changed = {column: cells for column, cells in changed.items() if column not in question.columns}
    return replace(people.table, frame=frame.assign(**changed))


def _waves_known(mapping: ColumnMapping) -> dict[str, int]:
    placed = (placement for placement in mapping.placements if placement.wave in mapping.waves)
    return {placement.column: mapping.waves.index(placement.wave) for placement in placed} | mapping.grouped


def file_waves(people: People, mapping: ColumnMapping) -> list[int]:
    """For each wave of the grid, the latest of a long file's own waves up to there. The user may edit it."""
    own = {column: wave for a in people.attributes for wave, column in enumerate(a.columns)}
    latest = np.zeros(len(mapping.waves), dtype=np.intp)
    for column, wave in _waves_known(mapping).items():
        latest[wave] = max(latest[wave], own.get(column, 0))
    return np.maximum.accumulate(latest).tolist() if people.visits else list(range(len(latest)))


def _from_early_visits(
    people: People, mapping: ColumnMapping, question: Question, is_late: Mask | None
) -> dict[str, pd.Series]:
    visits, frame, moment = people.visits, people.table.frame, moment_of(mapping, question)
    assert visits is not None
    last = file_waves(people, mapping)[moment] if moment >= 0 else 0
    is_early = (visits.wave <= last) if is_late is None else (visits.wave <= last) & ~is_late
    rows, changed = visits.table.frame, {}
    for placement in mapping.placements:
        column = placement.column
        if column not in frame or column not in rows or placement.is_backdated:
            continue
        has_value = rows[column].notna().to_numpy()
        is_new = np.isin(
            frame.index, np.setdiff1d(visits.person[has_value], visits.person[has_value & is_early])
        )
        if is_new.any() and not is_closing(rows[column], visits.person, visits.wave):
            changed[column] = frame[column].mask(is_new)
    for wave in np.unique(visits.wave[(visits.wave <= last) & ~is_early]).tolist():
        in_time = is_early & (visits.wave == wave)
        early = replace(visits.table, frame=rows[in_time])
        for attribute in people.attributes:
            if column := attribute.columns[wave]:
                variable = Variable(mapping.locate(column)[0].name, (attribute.name,))
                way = visits.layout.repeats or "last"
                chosen = one_value_each(early, variable, mapping, visits.person[in_time], way)
                changed[column] = chosen.reindex(frame.index)
    return changed
