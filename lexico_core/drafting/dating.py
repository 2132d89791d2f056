"""Work out when each column outside the grid became known, from its name, its label and its values."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ..cohort.people import People
from ..cohort.spans import unit_in
from ..data.waves import Grouping
from ..data.waves.known import fitting
from ..data.waves.lone import Axis, is_at_start, is_late_phase, time_named_in
from ..data.waves.times import Time
from ..engine.tree import Floats
from ..reasons import Reason
from ..study import ColumnMapping, Timing, Variable
from . import follow_up
from .consequences import consequences
from .courses import courses_of, numbers_of
from .endpoints import late_endpoints


def dated(
    people: People, mapping: ColumnMapping, suggestions: Sequence[Grouping], columns: Collection[str]
) -> ColumnMapping:
    """Give these columns their timings. What is already settled stays, so no edit lets later data in."""
    grouped, ignored = mapping.grouped, dict(mapping.ignored)
    timings = {timing.column: timing for timing in mapping.timings}
    free = [
        column
        for column in columns
        if column not in grouped and (column not in timings or _is_adrift(timings[column], mapping))
    ]
    provisional = suggestions[0] if suggestions else None
    grid = Grouping(mapping.waves, {a.name: list(a.columns) for a in mapping.attributes})
    main = grid if mapping.waves or provisional is None else provisional
    found: dict[str, Timing] = {}
    wanted = set(free)
    for timing in _by_names(people, main, suggestions, free, is_grid=main is grid):
        if timing.column in wanted:
            found.setdefault(timing.column, timing)

    series = {name: list(cells) for name, cells in main.groups.items() if any(cells)}
    for other in suggestions:
        if other.is_likely and other is not main and set(other.waves) <= set(main.waves):
            for name, cells in other.groups.items():
                at = dict(zip(other.waves, cells, strict=True))
                series.setdefault(name, [at.get(label) for label in main.waves])
    undated = [c for c in free if c not in found and c not in timings and c not in ignored]
    for timing in _by_values(people, mapping, series, undated, columns, timings | found):
        by_name = found.get(timing.column)
        is_later = by_name is None or (by_name.wave is not None and timing.reason == "other_endpoint")
        if is_later and (timing.column in wanted or timing.column not in timings):
            found[timing.column] = timing
    return replace(mapping, timings=tuple((timings | found).values()))


def _is_adrift(timing: Timing, mapping: ColumnMapping) -> bool:
    """Its name spoke of a wave that the grid does not have. A new grid may place it."""
    is_by_name = timing.reason in ("series", "lookalike", "name", "label")
    return is_by_name and not timing.kept and timing.wave not in (None, *mapping.waves)


def _by_names(
    people: People, main: Grouping, suggestions: Sequence[Grouping], free: list[str], is_grid: bool
) -> Iterator[Timing]:
    """A column's first timing counts, so the surest evidence comes first."""
    labels, axis = people.table.column_labels, Axis(main.waves)
    yield from (Timing(column, "follow_up_name") for column in free if follow_up.tells_the_exit(column))
    for column in free:  # the "fu" of fu_years is no wave
        if follow_up.is_a_length(column) and unit_in(column) and not re.search(r"\d", column):
            yield Timing(column, "follow_up_length")
    if not is_grid and main.is_likely:
        yield from _steps_of(main)
    for suggestion in suggestions:
        if suggestion.is_likely and set(suggestion.waves) <= set(main.waves):
            yield from _steps_of(suggestion)
    named: dict[str, tuple[Time, Reason]] = {}
    for column in free:
        # A label is written for people to read, so it outweighs a terse name.
        if time := time_named_in(labels.get(column, ""), axis):
            named[column] = time, "label"
        elif time := time_named_in(column, axis):
            named[column] = time, "name"
    own_series = "" if is_grid else _series_name(main)
    for column, (time, reason) in named.items():
        if (place := axis.place(time)) is not None:
            wave, is_earlier = place
            label = main.waves[wave] if wave < len(main.waves) else None
            if wave > 0 or not is_earlier:
                yield Timing(column, reason, label, is_earlier, series=own_series if label else "", step=wave)
    if people.visits is None and main.is_likely:
        for stem, cells in fitting(main, free).items():
            for wave, cell in enumerate(cells):
                if cell:
                    yield Timing(cell, "name", main.waves[wave], about=stem, series=own_series, step=wave)

    adrift = {column: entry for column, entry in named.items() if axis.place(entry[0]) is None}
    order = sorted({time for time, _ in adrift.values()})
    steps = {time: 0 if is_at_start(time) else step for step, time in enumerate(order, 1)}
    attributes = frozenset(map(follow_up.plain, main.groups))
    for column in free:
        for words in filter(None, (column, labels.get(column))):
            if found := follow_up.reason_in_name(words, attributes):
                time = adrift[column][0] if column in adrift else None
                if time and time.scale:  # as an outcome, it still sets the moment
                    yield Timing(column, found, time.label, series=time.scale, step=steps[time])
                yield Timing(column, found)
    if any(follow_up.reason_in_name(column, frozenset()) == "follow_up_name" for column in free):
        yield from (Timing(column, "follow_up_length") for column in free if follow_up.is_bare_time(column))
    for suggestion in suggestions:
        yield from _steps_of(suggestion)
    for column, (time, reason) in adrift.items():
        if is_late_phase(time):
            yield Timing(column, reason)
        elif time.scale:
            yield Timing(column, reason, time.label, series=time.scale, step=steps[time])


def _series_name(grouping: Grouping) -> str:
    return next(filter(None, next(iter(grouping.groups.values()))))


def _steps_of(suggestion: Grouping) -> Iterator[Timing]:
    """As if the suggestion were right, which is the reading that cannot flatter."""
    first = Axis(suggestion.waves).times[:1]
    offset = int(
        bool(first) and not is_at_start(first[0]) and not re.fullmatch("wave .", suggestion.waves[0])
    )
    reason: Reason = "series" if suggestion.is_likely else "lookalike"
    series = _series_name(suggestion)
    for name, cells in suggestion.groups.items():
        for step, (label, column) in enumerate(zip(suggestion.waves, cells, strict=True), offset):
            if column:
                yield Timing(column, reason, label, about=name, series=series, step=step)


def _by_values(
    people: People,
    mapping: ColumnMapping,
    series: dict[str, list[str | None]],
    undated: list[str],
    columns: Collection[str],
    settled: dict[str, Timing],
) -> Iterator[Timing]:
    labels, visits = people.table.column_labels, people.visits
    if visits is not None:
        series = {attribute.name: list(attribute.columns) for attribute in people.attributes}
        is_followed = np.r_[np.diff(visits.person) == 0, False]
        for column in undated:
            is_late = column in people.recorded and people.recorded[column].any()
            if is_late and not visits.table.frame[column][is_followed].count():
                yield Timing(column, "looks_ahead")  # that a row has it says that no visit follows
    courses = courses_of(people, mapping, series)
    suspects: list[tuple[list[str], Floats]] = []
    for column in undated:
        some = courses.table.frame[column].array[:50].dropna()
        is_fixed = any(follow_up.is_fixed_at_start(name, some) for name in (column, labels.get(column, "")))
        if (
            not is_fixed
            and (values := numbers_of(courses.table, Variable(column, (column,)), mapping)) is not None
        ):
            suspects.append(([column], values[:, 0]))

    yield from late_endpoints(
        courses.table, mapping, {names[0]: values for names, values in suspects}, settled
    )

    wanted, grouped = set(columns), mapping.grouped
    cells = {
        name: [c for c in row if c and c in wanted and c in grouped and not mapping.timing(c)]
        for name, row in series.items()
    }
    ahead = [*filter(follow_up.looks_ahead, series), *follow_up.looking_ahead(courses)]
    for name in ahead:
        yield from (Timing(column, "looks_ahead", about=name) for column in cells[name])
    for name, row in series.items():
        if (
            len(own := [cell for cell in row if cell]) == 1
            and row[-1]
            and len(row) > 1
            and (reason := follow_up.reason_in_name(name, frozenset()))
        ):
            yield from (
                Timing(column, reason) for column in own if column in cells[name]
            )  # an end-of-study form
    for name, values in courses.values.items():
        if not follow_up.is_fixed_at_start(name) and follow_up.barely_changes(values):
            if reason := follow_up.reason_in_name(name, frozenset()):
                yield from (Timing(column, reason) for column in cells[name])
            suspects.append((cells[name], pd.DataFrame(values).bfill(axis=1)[0].to_numpy()))
    if suspects:
        statics = np.column_stack([values for _, values in suspects])
        for place, reason, attribute in follow_up.findings(courses, statics):
            yield from (Timing(column, reason, about=attribute) for column in suspects[place][0])
    yield from consequences(
        courses.table, mapping, {columns[0]: values for columns, values in suspects if columns}
    )
