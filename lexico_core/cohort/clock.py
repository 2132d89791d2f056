"""Read a long file's person and time columns."""

from __future__ import annotations

import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype
from pandas.tseries.api import guess_datetime_format

from .. import text
from ..data.waves import order_times
from ..engine.tree import Floats, Indices
from ..errors import InputError

MAX_WAVES = 100
_A_DATE = r"\d{1,4}[-/. ]\w{1,9}[-/. ]\d{1,4}|[A-Za-z]{3,9}\.? \d{1,2},? \d{4}|\d{1,2}[A-Za-z]{3}\d{4}"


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


def origin_of(times: Floats) -> float:
    """Calendar years count from the first of them."""
    return float(times.min()) if times.min() >= 1800 and times.max() <= 2200 else 0.0


def person_numbers(frame: pd.DataFrame, ids: tuple[str, ...]) -> Indices:
    """Each row's person, counted from 0 in order of appearance; -1 where an id is missing."""
    return (
        frame.groupby(list(ids), sort=False, observed=True).ngroup().fillna(-1).to_numpy(np.intp, copy=True)
    )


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


def holds_dates(column: pd.Series) -> bool:
    if is_numeric_dtype(column):
        return False
    some = column.head(1000).dropna() if column.head(1000).count() else column.dropna()
    return len(some) > 0 and bool(some.astype(str).str.match(_A_DATE).all())


def days_between(starts: pd.Series, ends: pd.Series) -> Floats:
    """Both are read as one, so that they agree on whether the day or the month comes first."""
    places, labels = pd.factorize(pd.concat([starts, ends]).astype(object))
    dates = _as_dates(list(map(str, labels)), str(ends.name))
    if dates is None:
        raise InputError(f"The dates in “{starts.name}” and “{ends.name}” must all be written in one way.")
    days = np.r_[(dates - dates.min()) / pd.Timedelta(days=1), np.nan][places]
    return days[len(starts) :] - days[: len(starts)]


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
