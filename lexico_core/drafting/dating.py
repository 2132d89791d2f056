"""Work out when each column outside the grid became known, from its name, its label and its values."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from ..cohort.names import words_in
from ..cohort.people import People
from ..data.reading import Table
from ..data.waves import Grouping
from ..data.waves.known import fitting
from ..data.waves.lone import Axis, is_at_start, is_late_phase, time_named_in
from ..data.waves.times import Time
from ..engine.tree import Floats, Mask
from ..reasons import Reason
from ..study import ColumnMapping, Timing, Variable
from . import follow_up
from .courses import courses_of, numbers_of
from .endpoints import ages_at_exit, flags_with_dates, other_endpoints

_MOST_CLASSES = 7
_MOST_AGES = 12
_AN_AGE = re.compile(r"\b(age|year\b|yr\b)")
_DETAILS = {"cause", "cod", "type", "subtype", "kind", "place", "reason"}
_OF_A_DEATH = re.compile("(?i)dth|death|dead|died|mort(?!g)|fatal")
_NOTHING = re.compile(
    r"(?i)none|alive|not applicable|inapplicable|does not apply|n\.? ?a\.?|no \w+|keine?|entfällt"
)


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

    yield from _endpoints(courses.table, mapping, {names[0]: values for names, values in suspects}, settled)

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
    yield from _consequences(
        courses.table, mapping, {columns[0]: values for columns, values in suspects if columns}
    )


def _endpoints(
    sample: Table, mapping: ColumnMapping, statics: dict[str, Floats], settled: dict[str, Timing]
) -> Iterator[Timing]:
    frame, grouped = sample.frame, mapping.grouped
    late = {c: t.reason for c, t in settled.items() if c in frame and c not in grouped}

    def read(columns: Iterable[str]) -> dict[str, Floats]:
        values = {c: numbers_of(sample, Variable(c, (c,)), mapping) for c in columns}
        return {c: np.full(len(frame), np.nan) if own is None else own[:, 0] for c, own in values.items()}

    spans = [c for c, reason in late.items() if reason == "follow_up_length" or follow_up.looks_ahead(c)]
    lengths = read(c for c in spans if is_numeric_dtype(frame[c]))
    events = read(c for c, reason in late.items() if reason == "follow_up_name")
    numbers = {c: v for c, v in statics.items() if is_numeric_dtype(frame[c]) or len(pd.unique(v)) <= 3}
    yield from other_endpoints(numbers, lengths, events)
    if lengths:
        ages = [c for c in frame if c not in grouped and _AN_AGE.search(" ".join(words_in(c)))]
        yield from ages_at_exit(read(ages[:_MOST_AGES]), lengths)
    dates = [name for name, why in mapping.ignored if why.code == "dates" and name in frame]
    yield from flags_with_dates(frame[dates], numbers, bool(lengths or events))


def _has_value(cells: pd.Series, values: Floats) -> Mask:
    """A word such as "not applicable" stands in for a blank, and so does a cause or a type of 0."""
    present = ~np.isnan(values)
    if not is_numeric_dtype(cells):
        return present & ~cells.isin([c for c in cells.unique() if _NOTHING.fullmatch(str(c))]).to_numpy()
    return present & (values != 0) if _is_a_detail(str(cells.name)) else present


def _is_a_detail(name: str) -> bool:
    return not _DETAILS.isdisjoint(words_in(name)) or _OF_A_DEATH.search(name) is not None


def _consequences(sample: Table, mapping: ColumnMapping, suspects: dict[str, Floats]) -> Iterator[Timing]:
    """Columns that exist only because of some outcome. They are in doubt only while it is predicted."""
    grouped = mapping.grouped
    gappy = {c: _has_value(sample.frame[c], values) for c, values in suspects.items() if c not in grouped}
    gappy = {column: present for column, present in gappy.items() if 0 < present.mean() < 0.95}
    if not gappy:
        return
    classes: dict[str, Floats] = {}
    for variable in mapping.variables(sample.frame.columns):
        values = (
            numbers_of(sample, variable, mapping)
            if all(c in sample.frame for c in variable.measured)
            else None
        )
        if values is not None and len(pd.unique(values.ravel())) <= _MOST_CLASSES:
            classes |= {column: own for column, own in zip(variable.columns, values.T, strict=True) if column}
    names, outcomes = list(classes), np.column_stack([np.empty((len(sample.frame), 0)), *classes.values()])
    for column, present in gappy.items():
        # One cause among several is a small part of all deaths.
        places = follow_up.only_for_a_class(present, outcomes, 0 if _is_a_detail(column) else 0.3)
        if found := [names[place] for place in places if names[place] != column]:
            yield Timing(column, "only_for_a_class", outcomes=tuple(found))
