"""Reshape one row for each visit into one row for each person."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from .. import text
from ..data.amounts import amounts_of, as_number
from ..data.reading import MAX_COLUMNS, Table
from ..data.reading.serials import as_dates, holds_serials
from ..engine.tree import Indices
from ..errors import InputError, OpenQuestion
from ..study import ColumnMapping, LongLayout, Variable
from .clock import MAX_WAVES, Clock, origin_of, person_numbers, read_clock
from .coding import is_coded
from .people import MAX_CELLS, People, Visits, ranks_in
from .redcap import without_repeating_forms
from .repeats import KEPT, one_value_each

_REDCAP_ARM = re.compile(r"_arm_\d+$| \(Arm \d+:.*\)$")
_NO_CHOICES = ColumnMapping()


def reshape(
    table: Table,
    layout: LongLayout,
    mapping: ColumnMapping = _NO_CHOICES,
    varying: Collection[str] | None = None,
) -> People:
    """The missing codes of `mapping` apply first. A column that it knows keeps its shape.

    Any other has waves if it varies within a person, or if it is among `varying` where that is given.
    """
    notes: list[str] = []
    visits, waves, suffixes = _visits(table, layout, mapping, notes)
    person, wave, in_wave = visits.person, visits.wave, visits.wave < len(waves)
    if not in_wave.all():
        notes.append(f"After the last window, and not used: {text.counted(int((~in_wave).sum()), 'row')}.")
    n_people = int(person[-1]) + 1
    slot = (wave * n_people + person)[in_wave]
    n_repeats = _count_repeats(slot, layout, notes)

    raw = visits.table.frame.drop(columns=layout.time)
    known = set(mapping.known or ())
    owner = {column: attribute.name for attribute in mapping.attributes for column in attribute.measured}
    variables, cleaned, static = {}, {}, []
    for name in raw:
        own = [f"{name}_{suffix}" for suffix in suffixes if f"{name}_{suffix}" not in raw]
        variables[name] = Variable(next((owner[column] for column in own if column in owner), name), (name,))
        codes = () if name in layout.ids else mapping.codes_of(variables[name].name)
        cleaned[name] = raw[name].mask(is_coded(visits.table, name, codes)) if codes else raw[name]
        if name in layout.ids or name in known:
            static.append(name)
        elif varying is not None:
            static += [] if name in varying else [name]
        elif known.isdisjoint(own) and owner.keys().isdisjoint(own):
            if layout.as_version_1:
                is_static = _is_static(raw[name], person)
            else:
                is_static = _is_static(cleaned[name], person) or is_closing(cleaned[name], person, wave)
            static += [name] if is_static else []
    frame = pd.DataFrame(cleaned, copy=False)
    with_times = pd.DataFrame(cleaned | {layout.time: visits.table.frame[layout.time]}, copy=False)
    visits = replace(visits, table=replace(visits.table, frame=with_times))
    repeated = list(raw.columns.difference(static, sort=False))
    if len(repeated) * len(waves) > min(MAX_COLUMNS, MAX_CELLS // n_people):
        raise InputError(f"{len(waves)} waves would make the table too large. Set fewer, wider windows.")

    # A code stays in the table where a person has nothing else, so that it can be counted and undone.
    columns = {name: _or_code(frame[name].groupby(person).first(), raw[name], person) for name in static}
    if n_repeats:
        inside = replace(visits.table, frame=frame[in_wave])
        chosen = {name: _chosen(inside, variables[name], mapping, slot, layout) for name in repeated}
        by_slot = pd.DataFrame({name: _or_code(chosen[name], raw[name][in_wave], slot) for name in repeated})
    else:
        by_slot = (raw[repeated] if in_wave.all() else raw.loc[in_wave, repeated]).set_axis(slot)
    cells: dict[str, list[str | None]] = {name: [] for name in repeated}
    sources = {name: name for name in static}
    for index, suffix in enumerate(suffixes):
        block = by_slot.reindex(np.arange(n_people) + index * n_people).reset_index(drop=True)
        for name, is_measured in block.notna().any().items():
            wide_name = f"{name}_{suffix}"
            while wide_name in columns or wide_name in cells:
                wide_name += "_"
            cells[name].append(wide_name if is_measured else None)
            if is_measured:
                columns[wide_name], sources[wide_name] = block[name], name
    labels = {
        name: table.value_labels[source] for name, source in sources.items() if source in table.value_labels
    }
    return People(
        replace(table, frame=pd.DataFrame(columns, copy=False), value_labels=labels, storage={}),
        tuple(notes),
        () if mapping.in_file_order else layout.ids,
        waves=waves,
        attributes=tuple(Variable(name, tuple(row)) for name, row in cells.items() if any(row)),
        visits=visits,
        n_repeats=n_repeats,
    )


def _visits(
    table: Table, layout: LongLayout, mapping: ColumnMapping, notes: list[str]
) -> tuple[Visits, tuple[str, ...], list[str]]:
    """The rows that have a person and a time, the waves' labels, and their endings for column names."""
    frame = table.frame
    if not layout.ids or layout.time in ("", *layout.ids) or len(set(layout.ids)) < len(layout.ids):
        raise InputError("Choose at least one column that identifies a person, and another for the time.")
    if absent := [column for column in (*layout.ids, layout.time) if column not in frame]:
        raise InputError(f"The file has no column {text.quoted(absent)}.")
    if not layout.as_version_1:
        frame, set_aside = without_repeating_forms(with_plain_keys(table, layout, mapping), layout)
        notes += set_aside
    person = person_numbers(frame, layout.ids)
    clock = read_clock(frame[layout.time], person)
    usable = np.flatnonzero((person >= 0) & np.isfinite(clock.times))
    if len(usable) == 0:
        raise InputError(f"No row has both an id and a value of “{layout.time}”.")
    if len(usable) < len(frame):
        notes.append(
            f"Left out for lack of an id or a time: {text.counted(len(frame) - len(usable), 'row')}."
        )
    if not layout.as_version_1:
        # People stand in the order of their first visits, which no later row can change.
        by_time = usable[np.argsort(clock.times[usable], kind="stable")]
        found, first = np.unique(person[by_time], return_index=True)
        person[usable] = by_time[first][np.searchsorted(found, person[usable])]
    rows = usable[
        np.lexsort((_tie_break(frame, layout, mapping)[usable], clock.times[usable], person[usable]))
    ]
    waves, suffixes, wave = _waves(clock, rows, layout)
    in_order = replace(table, frame=frame.iloc[rows].reset_index(drop=True))
    person, times = np.unique(person[rows], return_inverse=True)[1], clock.for_windows()[rows]
    return Visits(layout, in_order, person, times - origin_of(times), wave, clock.unit), waves, suffixes


def _tie_break(frame: pd.DataFrame, layout: LongLayout, mapping: ColumnMapping) -> Indices:
    """Rows of one person and time are ordered by their values, unless the first or last is asked for."""
    ranks = np.zeros(len(frame), dtype=np.intp)
    is_by_place = mapping.in_file_order or (layout.repeats in ("first", "last") and not layout.windows)
    if layout.repeats and not is_by_place:
        is_tied = frame.duplicated([*layout.ids, layout.time], keep=False).to_numpy()
        ranks[is_tied] = np.argsort(np.lexsort([ranks_in(frame[name][is_tied]) for name in sorted(frame)]))
    return ranks


def with_plain_keys(table: Table, layout: LongLayout, mapping: ColumnMapping) -> pd.DataFrame:
    """The frame without missing codes among its ids and times, and with the times as what they mean."""
    keys = {}
    for name in (*layout.ids, layout.time):
        codes = mapping.codes_of(name)
        if name != layout.time:  # 99 may mean "missing" everywhere else, and still be somebody's id
            codes = tuple(code for code in codes if not as_number(code) >= 0)
        keys[name] = table.frame[name].mask(is_coded(table, name, codes)) if codes else table.frame[name]
    times = keys[layout.time]
    if holds_serials(times):
        keys[layout.time] = as_dates(times)
    elif not is_numeric_dtype(times):
        distinct = list(map(str, times.dropna().unique()))
        events = {event: _REDCAP_ARM.sub("", event) for event in distinct}
        if len(set(events.values())) < len(events):  # the arms of a trial share their events
            keys[layout.time] = times.map(events).astype("str")
        elif mapping.codes_of(layout.time) and not isinstance(times.dtype, pd.CategoricalDtype):
            amounts = amounts_of(distinct)
            keys[layout.time] = times if np.isnan(list(amounts.values())).any() else times.map(amounts)
    return table.frame.assign(**keys)


def _count_repeats(slot: Indices, layout: LongLayout, notes: list[str]) -> int:
    n_repeats = len(slot) - len(pd.unique(slot))
    if n_repeats and layout.repeats is None:
        raise OpenQuestion(
            f"{text.counted(n_repeats, 'row has', 'rows have')} the same person and wave as another. "
            "Choose a further id column, or which of their values to keep.",
            "data",
            "another --id COL, or --repeats WAY",
        )
    if n_repeats and layout.repeats:
        kept = (
            "Their mean is kept."
            if layout.as_version_1 and layout.repeats == "mean"
            else KEPT[layout.repeats]
        )
        notes.append(f"Sharing a person and a wave with another: {text.counted(n_repeats, 'row')}. {kept}")
    return n_repeats


def _chosen(
    table: Table, variable: Variable, mapping: ColumnMapping, slot: Indices, layout: LongLayout
) -> pd.Series:
    cells = table.frame[variable.measured[0]]
    if layout.as_version_1 and layout.repeats == "mean":
        return cells.groupby(slot).mean() if is_numeric_dtype(cells) else cells.groupby(slot).last()
    return one_value_each(table, variable, mapping, slot, layout.repeats or "last")


def _or_code(chosen: pd.Series, raw: pd.Series, key: Indices) -> pd.Series:
    if not chosen.hasnans or is_numeric_dtype(chosen) != is_numeric_dtype(raw):
        return chosen
    return chosen.fillna(raw.groupby(key).first())


def _waves(clock: Clock, rows: Indices, layout: LongLayout) -> tuple[tuple[str, ...], list[str], Indices]:
    """The waves' labels, their endings for column names, and each row's wave."""
    if layout.windows:
        ends = np.unique(layout.windows)
        times = clock.for_windows()[rows]
        starts = [min(times.min(), ends[0]), *ends[:-1]]
        suffixes = [text.number(end) for end in ends]
        labels = [
            f"{clock.unit} {suffix if start == end else f'{text.number(round(start, 6))}–{suffix}'}"
            for start, end, suffix in zip(starts, ends, suffixes, strict=True)
        ]
    else:
        times = clock.times[rows]
        ends = np.unique(times)
        labels = [clock.label(end) for end in ends[: MAX_WAVES + 1]]
        suffixes = [clock.labels.get(end, text.number(end)) for end in ends[: MAX_WAVES + 1]]
    if len(ends) > MAX_WAVES:
        raise InputError(
            f"“{layout.time}” would give {len(ends):,} waves, and the limit is {MAX_WAVES}. "
            "Set windows that gather irregular visits into a few waves."
        )
    return tuple(labels), suffixes, np.searchsorted(ends, times)


def _is_static(column: pd.Series, person: Indices) -> bool:
    """Constant within each person. A value taken once, at a later visit, belongs to that wave instead."""
    present = column.notna().to_numpy()
    values = column.to_numpy() if is_numeric_dtype(column) else pd.factorize(column)[0]
    values, owners = values[present], person[present]
    if ((values[1:] != values[:-1]) & (owners[1:] == owners[:-1])).any():
        return False
    visits = np.bincount(person)
    seen = np.bincount(owners, minlength=len(visits))
    only_first_visits = not present[1:][person[1:] == person[:-1]].any()
    return only_first_visits or bool((seen[(visits > 1) & (seen > 0)] > 1).mean() >= 0.5)


def is_closing(column: pd.Series, person: Indices, wave: Indices) -> bool:
    """Written only on a person's last row, whenever that was: it is about the whole follow-up."""
    present = column.notna().to_numpy()
    return not present[:-1][person[1:] == person[:-1]].any() and len(np.unique(wave[present])) > 1
