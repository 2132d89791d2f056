"""The moment of prediction, on the clock of the follow-up times."""

from __future__ import annotations

import re

import numpy as np

from .. import text
from ..engine.tree import Floats, Mask
from ..errors import InputError
from ..study import ColumnMapping, Outcome
from .clock import origin_of
from .people import People
from .presence import file_wave_at_the_moment, present_at
from .spans import DAYS_IN, just_under, unit_in
from .timeline import Timeline

_MOST_SEEN_TOO_LATE = 0.1
_TELLING_PEOPLE = 5


def landmark_of(
    people: People, mapping: ColumnMapping, outcome: Outcome, timeline: Timeline, durations: Floats, unit: str
) -> float:
    """The end of the last wave used. If that is not stated, the last time with all its people at risk."""
    if timeline.moment < 0:
        return outcome.landmark or 0.0
    wave = timeline.waves[timeline.moment]
    came = present_at(people, mapping, timeline, timeline.moment) & ~np.isnan(durations)
    if people.wave_ends:
        assert people.visits is not None and people.last_time is not None
        end = people.wave_ends[file_wave_at_the_moment(people, timeline)]
        last_seen = people.last_time - origin_of(people.visits.time)
    else:
        end = _stated_by(wave, unit)
        last_seen = came * end / 2  # a visit may well come before its due date
    if np.isnan(end):
        is_inferred = outcome.landmark is None and timeline.moment > 0 and came.any()
        return just_under(durations[came].min()) if is_inferred else outcome.landmark or 0.0
    mismatch = _mismatch(durations, last_seen, came, end, unit, people.time_unit)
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
    return end if outcome.landmark is None else outcome.landmark


def _stated_by(wave: str, unit: str) -> float:
    """The time in a label such as "month 6", in the durations' unit."""
    match = re.fullmatch(r"(day|week|month|year)s? (\d{1,3}(\.\d+)?)", wave)
    return float(match[2]) * DAYS_IN[match[1]] / DAYS_IN[unit] if match and unit in DAYS_IN else np.nan


def _mismatch(durations: Floats, last_seen: Floats, came: Mask, end: float, unit: str, of_visits: str) -> str:
    if end == 0:
        return ""
    if unit and unit_in(of_visits) not in ("", unit):
        return f"it is in {unit}s, and they are in {unit_in(of_visits)}s"
    too_late = last_seen > 1.02 * durations
    if too_late.sum() > _MOST_SEEN_TOO_LATE * np.isfinite(durations).sum():
        return (
            f"{text.people(int(too_late.sum()))} came after their follow-up ended, so its unit may be larger"
        )
    first = durations[came].min() if came.any() else 0
    if first > 3 * end and ((durations > end) & (durations < first)).sum() >= _TELLING_PEOPLE:
        return f"nobody followed for less than {text.rounded(first)} came, so its unit may be smaller"
    return ""
