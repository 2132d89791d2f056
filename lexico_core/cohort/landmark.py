"""The moment of prediction, on the clock of the follow-up times."""

from __future__ import annotations

import re
from typing import Any

import numpy as np
from scipy.special import xlogy

from .. import text
from ..engine.tree import Floats, Mask
from ..errors import InputError
from ..study import ColumnMapping, Outcome, Variable
from .clock import origin_of
from .coding import numbers_of
from .people import People
from .presence import file_wave_at_the_moment, present_at
from .spans import DAYS_IN, just_under, unit_in
from .timeline import Timeline

_MOST_SEEN_TOO_LATE = 0.1
_TELLING_PEOPLE = 5
_LONGEST_SPREAD = 1.5
_BEYOND_CHANCE = 5.0  # in log-likelihood


def landmark_of(
    people: People,
    mapping: ColumnMapping,
    outcome: Outcome,
    timeline: Timeline,
    durations: Floats,
    is_censored: Mask,
    unit: str,
) -> tuple[float, bool]:
    """The end of the last wave used, and whether that had to be inferred from who came to it."""
    if timeline.moment < 0:
        return outcome.landmark or 0.0, False
    wave = timeline.waves[timeline.moment]
    came = present_at(people, mapping, timeline, timeline.moment) & ~np.isnan(durations)
    # People may come again after an event, but not after their follow-up has ended.
    has_left = is_censored if is_censored.sum() >= _TELLING_PEOPLE else np.ones_like(is_censored)
    if people.wave_ends:
        assert people.visits is not None and people.last_time is not None
        end = people.wave_ends[file_wave_at_the_moment(people, timeline)]
        last_seen = people.last_time - origin_of(people.visits.time)
    else:
        end = _stated_by(wave, unit)
        last_seen = came * end / 2  # a visit may well come before its due date
        if np.isnan(end) and (seen := _times_of_visit(people, mapping, timeline, unit)) is not None:
            fits = not _mismatch(durations, seen, came, has_left, np.nanmax(seen), unit, "")
            end, last_seen = (float(np.nanmax(seen)), seen) if fits else (end, last_seen)
    if np.isnan(end):
        is_inferred = outcome.landmark is None and timeline.moment > 0 and came.any()
        return _inferred(durations, came) if is_inferred else outcome.landmark or 0.0, bool(is_inferred)
    mismatch = _mismatch(durations, last_seen, came, has_left, end, unit, people.time_unit)
    if outcome.landmark is None and mismatch:
        raise InputError(
            f"“{outcome.duration}” does not fit the visits' times: {mismatch}. Set the landmark "
            f"(--landmark) to the end of {wave} in its unit, or to 0 if it counts from there."
        )
    if outcome.landmark is not None and outcome.landmark < end and not mismatch:
        raise InputError(
            f"The landmark comes before the end of {wave}, whose values would then be from the future. "
            f"Set it to at least {text.number(end)}, or predict from an earlier wave."
        )
    return end if outcome.landmark is None else outcome.landmark, False


def _times_of_visit(people: People, mapping: ColumnMapping, timeline: Timeline, unit: str) -> Floats | None:
    """When each person came to the last wave used, if an attribute counts the time since the first."""
    for name, columns in timeline.visits.items():
        ends = columns.get(0), columns.get(timeline.moment)
        if not all(ends) or not (unit_in(name) or "time" in name.lower()):
            continue
        if (values := numbers_of(people.table, Variable(name, ends), mapping)) is None:
            continue
        first, last = (own[~np.isnan(own)] for own in values.T)
        if len(first) and len(last) and (first == 0).mean() >= 0.95 and (last > 0).mean() >= 0.95:
            return values[:, 1] * (DAYS_IN[unit_in(name)] / DAYS_IN[unit] if unit and unit_in(name) else 1)
    return None


def _inferred(durations: Floats, came: Mask) -> float:
    """The time from which on a longer follow-up no longer means a better chance of having come."""
    order = np.argsort(durations)[: np.isfinite(durations).sum()]
    times, came = durations[order], came[order]
    start = _rise(came, len(came))
    if start == 0 or came[:start].mean() > came[start:].mean() / 2:  # nothing like a wave that few reached
        return just_under(times[came].min())
    # Visits spread around their due date, so the rise may go on for a while.
    last = int(np.searchsorted(times, _LONGEST_SPREAD * times[start]))
    while step := _rise(came[start:], last - start):
        start += step
    return just_under(times[start])


def _rise(came: Mask, latest: int) -> int:
    """The place, before `latest`, at which attendance most likely steps up; 0 if chance could explain it."""
    before, n = np.arange(1, min(latest, len(came))), len(came)
    seen, total = np.cumsum(came)[before - 1], came.sum()

    def fit(count: Any, size: Any) -> Floats:
        return xlogy(count, count / size) + xlogy(size - count, 1 - count / size)

    gains = (fit(seen, before) + fit(total - seen, n - before) - fit(total, n)) * (seen / before < total / n)
    return int(before[gains.argmax()]) if gains.max(initial=0) > _BEYOND_CHANCE else 0


def _stated_by(wave: str, unit: str) -> float:
    """The time in a label such as "month 6", in the durations' unit."""
    match = re.fullmatch(r"(day|week|month|year)s? (\d{1,3}(\.\d+)?)", wave)
    return float(match[2]) * DAYS_IN[match[1]] / DAYS_IN[unit] if match and unit in DAYS_IN else np.nan


def _mismatch(
    durations: Floats, last_seen: Floats, came: Mask, has_left: Mask, end: float, unit: str, of_visits: str
) -> str:
    if end == 0:
        return ""
    if unit and unit_in(of_visits) not in ("", unit):
        return f"it is in {unit}s, and they are in {unit_in(of_visits)}s"
    too_late = has_left & (last_seen > 1.02 * durations)
    if too_late.sum() > _MOST_SEEN_TOO_LATE * np.isfinite(durations[has_left]).sum():
        return (
            f"{text.people(int(too_late.sum()))} came after their follow-up ended, so its unit may be larger"
        )
    first = durations[came].min() if came.any() else 0
    if first > 3 * end and ((durations > end) & (durations < first)).sum() >= _TELLING_PEOPLE:
        return f"nobody followed for less than {text.rounded(first)} came, so its unit may be smaller"
    return ""
