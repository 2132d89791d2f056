"""Propose windows that gather irregular visits into waves."""

from __future__ import annotations

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from ..cohort.clock import MAX_WAVES, person_numbers, read_clock
from ..data.reading.serials import as_dates, holds_serials
from ..engine.tree import Floats, Indices

MOST_REGULAR_WAVES = 30
_MOST_WINDOWS = 12
_LEAST_ATTENDANCE = 0.75  # of that at the fullest follow-up visit
_BINS = 2000


def visit_times(frame: pd.DataFrame, ids: tuple[str, ...], time: str) -> tuple[Indices, Floats]:
    """Each visit's person and time as windows count it, in that order. None have one if times are names."""
    person = person_numbers(frame, ids)
    clock = read_clock(frame[time], person)
    times = clock.for_windows()
    is_measured = is_numeric_dtype(frame[time]) or clock.since_first is not None
    rows = np.flatnonzero((person >= 0) & np.isfinite(times) & is_measured)
    rows = rows[np.lexsort((times[rows], person[rows]))]
    return person[rows], times[rows]


def suggest_windows(frame: pd.DataFrame, ids: tuple[str, ...], time: str) -> tuple[float, ...]:
    """None for regular visits. Otherwise one window for each planned visit, or else four equal ones."""
    frame = frame.assign(**{time: as_dates(frame[time])}) if holds_serials(frame[time]) else frame
    n_times = frame[time].nunique()
    if n_times <= MAX_WAVES and len(frame) / max(1, n_times) >= 0.4 * len(frame.drop_duplicates(list(ids))):
        return ()
    person, times = visit_times(frame, ids, time)
    gaps = np.diff(times)[np.diff(person) == 0]
    if not (gaps > 0).any():
        return ()
    ends = _around_peaks(person, times, float(np.median(gaps[gaps > 0])))
    if n_times <= MOST_REGULAR_WAVES:  # they are regular unless a few windows hold them all
        return ends if ends and 2 * len(ends) <= n_times and ends[-1] >= times.max() else ()
    return ends or _equal_windows(person, times)


def _around_peaks(person: Indices, times: Floats, usual_gap: float) -> tuple[float, ...]:
    """Windows end halfway between the times around which visits crowd, while most people still come."""
    low, high = np.quantile(times, 0.002) - usual_gap, times.max() + usual_gap
    high = min(high, low + 3 * _MOST_WINDOWS * usual_gap)
    counts, edges = np.histogram(times, _BINS, (low, high))
    width = usual_gap / 10 / (edges[1] - edges[0])
    density = np.convolve(counts, np.exp(-0.5 * (np.arange(-4 * width, 4 * width + 1) / width) ** 2), "same")
    peaks: list[int] = []
    for place in np.argsort(-density, kind="stable")[: (density > 0.03 * density.max()).sum()].tolist():
        valleys = (density[min(place, peak) : max(place, peak) + 1].min() for peak in peaks)
        if all(valley < 0.5 * density[place] for valley in valleys):
            peaks.append(place)
    centres = edges[sorted(peaks)]
    if len(centres) < 2:
        return ()
    last = centres[-1] + (centres[-1] - centres[-2]) / 2
    ends = np.array(_rounded(np.r_[(centres[:-1] + centres[1:]) / 2, last], np.diff(centres).min()))
    window = np.searchsorted(ends, times)
    is_first = np.r_[True, (np.diff(person) != 0) | (np.diff(window) != 0)]
    came = np.bincount(window[is_first], minlength=len(ends) + 1)[:-1]
    n_windows = int(np.flatnonzero(came >= _LEAST_ATTENDANCE * came[1:].max())[-1]) + 1
    inside = window < n_windows
    if not 2 <= n_windows <= _MOST_WINDOWS or is_first[inside].mean() < 0.8:
        return ()
    return tuple(ends[:n_windows].tolist())


def _equal_windows(person: Indices, times: Floats) -> tuple[float, ...]:
    """The first visit, and three windows over the time for which most people were followed."""
    spans = pd.Series(times).groupby(person).agg(["min", "max"])
    start, end = spans["min"].median(), spans["max"][spans["max"] > spans["min"]].quantile(0.3)
    return _rounded(np.linspace(start, end, 4), (end - start) / 3) if start < end else ()


def _rounded(ends: Floats, spacing: float) -> tuple[float, ...]:
    digits = 1 - int(np.floor(np.log10(spacing)))
    return tuple(dict.fromkeys(round(float(end), digits) + 0.0 for end in ends))
