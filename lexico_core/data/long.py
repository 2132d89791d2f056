"""Reshape one row for each visit into one row for each person."""

from __future__ import annotations

import warnings
from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype
from pandas.tseries.api import guess_datetime_format

from .. import text
from ..engine.tree import Floats, Indices
from ..errors import InputError
from ..study import LongLayout, Mapping, Variable
from .coding import as_number
from .reading import MAX_COLUMNS, Table
from .waves import order_times

MAX_WAVES = 100
MAX_CELLS = 300_000_000


@dataclass(frozen=True, eq=False)
class People:
    """A table with one row for each person. The other fields say what reshaping found."""

    table: Table
    waves: tuple[str, ...] = ()
    attributes: tuple[Variable, ...] = ()
    last_time: Floats | None = None  # of each person's last row
    last_wave: Indices | None = None  # of each person's last row; past the last wave for a later visit
    n_repeats: int = 0  # rows that shared their person and wave with an earlier one
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Clock:
    """A time column as numbers that ascend with time; NaN where it is missing."""

    times: Floats
    unit: str
    labels: dict[float, str]  # for times that are not simply numbers
    since_first: Floats | None = None  # for dates: days since the person's first row

    def for_windows(self) -> Floats:
        return self.times if self.since_first is None else self.since_first

    def label(self, time: float) -> str:
        if time in self.labels:
            return self.labels[time]
        is_year = time.is_integer() and 1800 <= time <= 2200
        return text.number(time) if is_year else f"{self.unit} {text.number(time)}"


def person_numbers(frame: pd.DataFrame, ids: tuple[str, ...]) -> Indices:
    """Each row's person, counted from 0 in order of appearance; -1 where an id is missing."""
    return frame.groupby(list(ids), sort=False, observed=True).ngroup().fillna(-1).to_numpy(np.intp)


def read_clock(column: pd.Series, person: Indices) -> Clock:
    name = str(column.name)
    if is_numeric_dtype(column):
        times = column.to_numpy(float, na_value=np.nan)
        distinct = np.unique(times[~np.isnan(times)])
        wraps = "year" in name.lower() or "yr" in name.lower()
        if (
            wraps
            and len(distinct) > 1
            and distinct[0] >= 0
            and distinct[-1] < 100
            and np.diff(distinct).max() > 50
        ):
            times = np.where(times <= distinct[np.diff(distinct).argmax()], times + 2000, times + 1900)
        return Clock(times, name, {})
    codes, values = pd.factorize(column)
    labels = [str(value) for value in values]
    dates = _as_dates(labels, name)
    if dates is not None:
        days = ((dates - dates.min()) / pd.Timedelta(days=1)).to_numpy(float)
        times = np.r_[days, np.nan][codes]
        first = pd.Series(times).groupby(person).transform("min").to_numpy()
        return Clock(times, "day", dict(zip(days, dates.astype(str), strict=True)), times - first)
    spelling = {label.casefold(): label for label in reversed(labels)}
    ordered = order_times(list(spelling.values())) if len(spelling) <= MAX_WAVES else None
    if ordered is None and isinstance(column.dtype, pd.CategoricalDtype):
        ordered = [str(category) for category in column.cat.categories]
    if ordered is None and len(spelling) <= MAX_WAVES:
        ordered = _order_within_people(codes, person, labels)
    if ordered is None:
        raise InputError(
            f"The values of “{name}” ({text.quoted(labels, 3)}) cannot be put in order of time. "
            "Choose a column of numbers, dates or visit names."
        )
    rank = {label.casefold(): float(place) for place, label in enumerate(ordered)}
    times = np.array([*(rank[label.casefold()] for label in labels), np.nan])[codes]
    return Clock(times, name, {float(place): label for place, label in enumerate(ordered)})


def _as_dates(labels: list[str], name: str) -> pd.DatetimeIndex | None:
    """Read every label with one format. Day-first and month-first must not both fit and disagree."""
    readings = []
    with warnings.catch_warnings(action="ignore"):
        formats = {
            guess_datetime_format(label, dayfirst=first) for label in labels[:20] for first in (False, True)
        }
    usable = sorted(f for f in formats if f and "%d" in f and not f.startswith("%Y"))
    for date_format in [
        *usable,
        *(["ISO8601"] if any(f and f.startswith("%Y-%m-%d") for f in formats) else []),
    ]:
        dates = pd.to_datetime(labels, format=date_format, errors="coerce", utc=True).tz_localize(None)
        if not dates.hasnans:
            readings.append(dates)
    if any(not dates.equals(readings[0]) for dates in readings):
        raise InputError(
            f"Dates in “{name}” such as {labels[0]} could be day first or month first. "
            "Save them as year-month-day."
        )
    return readings[0] if readings else None


def _order_within_people(codes: Indices, person: Indices, labels: list[str]) -> list[str] | None:
    """The order in which the people with every visit list them, if they all agree."""
    visits = pd.Series(codes[codes >= 0]).groupby(person[codes >= 0]).agg(tuple)
    orders = {order for order in visits if len(order) == len(set(order)) == len(labels)}
    if len(orders) != 1:
        return None
    ordered = [labels[code] for code in orders.pop()]
    # A file sorted by the alphabet says nothing about time.
    return None if ordered == sorted(ordered, key=str.casefold) else ordered


def reshape(
    table: Table,
    layout: LongLayout,
    mapping: Mapping | None = None,
    attributes: Collection[str] | None = None,
) -> People:
    """The missing codes of `mapping` are kept out of the choice between repeated rows.

    `attributes` names the columns that have waves. By default they are those that vary within a person.
    """
    frame = table.frame
    if absent := [column for column in (*layout.ids, layout.time) if column not in frame]:
        raise InputError(f"The file has no column {text.quoted(absent)}.")
    if not layout.ids or layout.time in layout.ids or len(set(layout.ids)) < len(layout.ids):
        raise InputError("Choose at least one column that identifies a person, and another for the time.")
    person = person_numbers(frame, layout.ids)
    clock = read_clock(frame[layout.time], person)
    usable = np.flatnonzero((person >= 0) & np.isfinite(clock.times))
    if len(usable) == 0:
        raise InputError(f"No row has both an id and a value of “{layout.time}”.")
    notes = []
    if len(usable) < len(frame):
        notes.append(
            f"Left out for lack of an id or a time: {text.counted(len(frame) - len(usable), 'row')}."
        )
    rows = usable[np.lexsort((clock.times[usable], person[usable]))]
    frame, person = frame.iloc[rows].reset_index(drop=True), np.unique(person[rows], return_inverse=True)[1]
    waves, suffixes, wave = _waves(clock, rows, layout)
    in_wave = wave < len(waves)
    if not in_wave.all():
        notes.append(f"After the last window, and not used: {text.counted(int((~in_wave).sum()), 'row')}.")

    n_people = int(person[-1]) + 1
    slot = (wave * n_people + person)[in_wave]
    n_repeats = len(slot) - len(np.unique(slot))
    if n_repeats and layout.repeats is None:
        raise InputError(
            f"{text.counted(n_repeats, 'row has', 'rows have')} the same person and wave as another. "
            "Add a further id column, or choose to keep the first value, the last or their mean."
        )
    if n_repeats:
        notes.append(
            f"Sharing a person and a wave with another: {text.counted(n_repeats, 'row')}. "
            f"The {layout.repeats} value is kept."
        )

    others = frame.drop(columns=layout.time)
    firsts = others.groupby(person).first()
    if attributes is None:
        attributes = [name for name in others if not _is_static(others[name], firsts[name], person)]
    static = [name for name in others if name in layout.ids or name not in attributes]
    varying = others.drop(columns=static)[in_wave]
    if varying.shape[1] * len(waves) > min(MAX_COLUMNS, MAX_CELLS // n_people):
        raise InputError(f"{len(waves)} waves would make the table too large. Set fewer, wider windows.")
    by_slot = _one_row_for_each(varying, slot, layout.repeats)
    if n_repeats and mapping is not None:
        codes = {name: [*mapping.codes_of(name), *map(as_number, mapping.codes_of(name))] for name in varying}
        by_slot = _one_row_for_each(varying.mask(varying.isin(codes)), slot, layout.repeats).fillna(by_slot)
    columns = {name: firsts[name].reset_index(drop=True) for name in static}
    names: dict[str, list[str | None]] = {name: [] for name in varying}
    labels = {name: table.value_labels[name] for name in static if name in table.value_labels}
    for index, suffix in enumerate(suffixes):
        block = by_slot.reindex(np.arange(n_people) + index * n_people).reset_index(drop=True)
        for name, is_measured in block.notna().any().items():
            wide_name = f"{name}_{suffix}"
            while wide_name in columns or wide_name in names:
                wide_name += "_"
            names[name].append(wide_name if is_measured else None)
            if is_measured:
                columns[wide_name] = block[name]
                labels |= {wide_name: table.value_labels[name]} if name in table.value_labels else {}
    last_rows = np.cumsum(np.bincount(person)) - 1
    return People(
        replace(table, frame=pd.DataFrame(columns), value_labels=labels),
        waves,
        tuple(Variable(name, tuple(cells)) for name, cells in names.items() if any(cells)),
        clock.for_windows()[rows[last_rows]],
        wave[last_rows],
        n_repeats,
        tuple(notes),
    )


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


def _is_static(column: pd.Series, first: pd.Series, person: Indices) -> bool:
    """Constant within each person. A value taken once, at a later visit, belongs to that wave instead."""
    present = column.notna().to_numpy()
    if not (column.to_numpy()[present] == first.to_numpy()[person[present]]).all():
        return False
    visits = np.bincount(person)
    seen = np.bincount(person[present], minlength=len(visits))
    only_first_visits = not present[1:][person[1:] == person[:-1]].any()
    return only_first_visits or bool((seen[(visits > 1) & (seen > 0)] > 1).mean() >= 0.5)


def _one_row_for_each(frame: pd.DataFrame, slot: Indices, repeats: str | None) -> pd.DataFrame:
    groups = frame.groupby(slot)
    result = groups.first() if repeats == "first" else groups.last()
    if repeats == "mean":  # text has no mean, so it keeps its last value
        means = groups.mean(numeric_only=True)
        result[means.columns] = means
    return result
