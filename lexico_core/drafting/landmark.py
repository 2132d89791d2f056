"""Put the moment of prediction on the clock of the follow-up times. It is never inferred from attendance."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from ..cohort.at_risk import endings
from ..cohort.clock import holds_dates
from ..cohort.people import People
from ..cohort.presence import file_waves, visit_times
from ..cohort.timeline import moment_of
from ..engine.tree import Floats
from ..errors import InputError
from ..names.roles import unit_in
from ..names.times import DAYS_IN
from ..names.vocabulary import SPAN, VISIT
from ..outcomes.events import CENSORED
from ..study import ColumnMapping, Question, VisitClock
from .attendance import measures_of, signs_of_presence
from .moment import at_moment, with_enough_events

_MOST_SEEN_TOO_LATE = 0.1
_TELLING_PEOPLE = 5
_IN_TIME = 0.95  # the share of a wave's visits that the usual landmark waits for


@dataclass(frozen=True)
class Schedule:
    """When each wave of the grid was, in the duration's unit."""

    clock: VisitClock | None
    unit: str
    opens: list[float]
    ends: list[float]  # the usual landmark
    latest: list[float]


def with_landmark(people: People, mapping: ColumnMapping, question: Question) -> Question:
    assert question.asked
    ahead, landmark = question.asked.ahead, question.asked.landmark
    question = replace(question, unit=unit_of_duration(people, mapping, question), landmark=landmark or 0.0)
    if moment_of(mapping, question) < 0:
        return question
    schedule = schedule_of(people, mapping, question)
    if schedule is None:
        if ahead is None:
            moment = 0 if landmark is None else _last_wave_over(people, mapping, question)
            question = at_moment(mapping, question, moment, "no_times" if landmark is None else "late_visits")
        return replace(question, first_visits_only=moment_of(mapping, question) == 0 and people.n_repeats > 0)
    question = replace(question, clock=schedule.clock, unit=schedule.unit)
    if landmark is not None:
        begun = [wave for wave, opens in enumerate(schedule.opens) if opens <= landmark * (1 + 1e-9)]
        return at_moment(mapping, question, max(begun, default=-1), None)

    def timed(question: Question) -> Question:
        return replace(question, landmark=max(0.0, schedule.ends[moment_of(mapping, question)]))

    return with_enough_events(people, mapping, question, timed) if ahead is None else timed(question)


def unit_of_duration(people: People, mapping: ColumnMapping, question: Question) -> str:
    column = str(question.duration)
    if question.start and not is_numeric_dtype(people.table.frame[column]):
        return "day"
    return unit_in(mapping.locate(column)[0].name) or unit_in(people.table.column_labels.get(column, ""))


def schedule_of(people: People, mapping: ColumnMapping, question: Question) -> Schedule | None:
    """None if the file gives the visits no times that fit the duration."""
    try:
        roles, _, followed = endings(people, mapping, question)
    except InputError:  # building the cohort will say what is wrong
        return None
    # People may come again after an event, but not after their follow-up has ended.
    has_left = roles == CENSORED if (roles == CENSORED).sum() >= _TELLING_PEOPLE else roles >= 0
    for name, unit, is_since_first in _clocks(people, mapping, question):
        scale = DAYS_IN[unit] / DAYS_IN[question.unit] if unit and question.unit else 1.0
        clock = VisitClock(name, scale, is_since_first) if name else None
        try:
            visits = _visits(people, mapping, question, clock)
        except InputError:  # dates that cannot be read
            continue
        if len(visits) and _fits(visits, np.where(has_left, followed, np.nan), followed):
            return _schedule(people, mapping, visits, clock, question.unit or unit)
    return None


def _clocks(people: People, mapping: ColumnMapping, question: Question) -> list[tuple[str, str, bool]]:
    """Each name that may hold the visits' times, its unit, and whether to count from a person's first.

    No name stands for the waves' labels.
    """
    frame, visits, found = people.table.frame, people.visits, []
    if visits and _measures_time(visits.unit, visits.table.frame[visits.layout.time]):
        found += [(visits.layout.time, unit_in(visits.unit), is_since) for is_since in (False, True)]
    for attribute in sorted(people.attributes or mapping.attributes, key=lambda attribute: attribute.name):
        if len(attribute.measured) < 2 or not set(attribute.measured) <= set(frame) - set(question.columns):
            continue
        first = frame[attribute.measured[0]].dropna()
        if holds_dates(first):
            found.append((attribute.name, "day", False))
        elif SPAN.is_in(attribute.name) and (first == 0).mean() >= _IN_TIME:
            found.append((attribute.name, unit_in(attribute.name), False))
    return [*found, ("", "", False)] if question.unit else found


def _measures_time(name: str, cells: pd.Series) -> bool:
    """As days and dates do, and the numbers or names of visits do not."""
    if not is_numeric_dtype(cells):
        return holds_dates(cells)
    times = np.unique(cells)
    # A clock starts at 0, but so may a count, so then the name decides.
    is_a_count = (np.diff(times) == 1).all() and (times[0] == 1 or (times[0] == 0 and not SPAN.is_in(name)))
    return bool(unit_in(name)) or not (VISIT.is_in(name) or is_a_count)


def _visits(
    people: People, mapping: ColumnMapping, question: Question, clock: VisitClock | None
) -> pd.DataFrame:
    """A person, a wave and a time in each row."""
    if clock and (timed := visit_times(people, mapping, clock, question.start)):
        return pd.DataFrame(dict(zip(("person", "wave", "time"), timed, strict=True))).dropna()
    rows, measures = [], measures_of(mapping)
    for wave, label in enumerate(mapping.waves):
        stated = re.fullmatch(r"(day|week|month|year)s? (\d{1,3}(\.\d+)?)", label)
        if not stated and wave > 0:
            return pd.DataFrame()
        time = float(stated[2]) * DAYS_IN[stated[1]] / DAYS_IN[question.unit] if stated else 0.0
        came = np.flatnonzero(signs_of_presence(people, mapping, measures, wave, question.column)[1])
        rows.append(pd.DataFrame({"person": came, "wave": wave, "time": time, "earliest": time / 2}))
    return pd.concat(rows)


def _fits(visits: pd.DataFrame, left_at: Floats, followed: Floats) -> bool:
    """Neither is anyone seen after they have left, nor do the visits seem to be in a larger unit."""
    seen = visits.get("earliest", visits["time"])  # a visit may well come before its due date
    n_too_late = visits["person"][seen > 1.02 * left_at[visits["person"]]].nunique()
    if n_too_late > _MOST_SEEN_TOO_LATE * np.isfinite(left_at).sum():
        return False
    last = visits[visits["wave"] == visits["wave"].max()]
    end, first_to_leave = last["time"].max(), np.fmin.reduce(followed[last["person"]])
    n_between = ((followed > end) & (followed < first_to_leave)).sum()
    is_unit_larger = 3 * end < first_to_leave and n_between >= _TELLING_PEOPLE
    return bool(last["wave"].max() == 0 or (end > 0 and not is_unit_larger))


def _schedule(
    people: People, mapping: ColumnMapping, visits: pd.DataFrame, clock: VisitClock | None, unit: str
) -> Schedule:
    times = visits.groupby("wave")["time"]
    opens, ends, latest = times.min(), times.quantile(_IN_TIME, interpolation="lower"), times.max()
    ends = ends.map(_rounded_up).where(opens < latest, latest)
    long = people.visits
    if long and long.layout.windows and clock and clock.name == long.layout.time and not clock.is_since_first:
        raw = long.table.frame[clock.name]
        origin = raw.min() - long.time.min() if is_numeric_dtype(raw) else 0
        ends = latest = pd.Series(np.unique(long.layout.windows) - origin) * clock.scale
    own = file_waves(people, mapping) if clock else list(range(len(mapping.waves)))
    every = range(max(own) + 1)
    ends, latest = (part.reindex(every).fillna(0).cummax()[own].tolist() for part in (ends, latest))
    return Schedule(clock, unit, opens.reindex(every).fillna({0: 0.0})[own].tolist(), ends, latest)


def _rounded_up(time: float) -> float:
    """To two digits."""
    step = 10.0 ** (math.floor(math.log10(time)) - 1) if time > 0 else 1.0
    return float(f"{math.ceil(time / step - 1e-9) * step:.6g}")


def _last_wave_over(people: People, mapping: ColumnMapping, question: Question) -> int:
    """A wave was not over by the landmark if those followed well past it came more often."""
    try:
        followed = endings(people, mapping, question)[2]
    except InputError:
        return 0
    measures, is_at_risk = measures_of(mapping), followed > question.landmark
    for wave in range(1, len(mapping.waves)):
        came = signs_of_presence(people, mapping, measures, wave, question.column)[1]
        seen, unseen = followed[is_at_risk & came], followed[is_at_risk & ~came]
        error = np.sqrt((1 / max(1, len(seen)) + 1 / max(1, len(unseen))) / 12)
        if chance_to_outlast(seen, unseen, _TELLING_PEOPLE) > 0.5 + 3 * error:
            return wave - 1
    return len(mapping.waves) - 1


def chance_to_outlast(times: Floats, others: Floats, fewest: int = 10) -> float:
    """That one of these people was followed for longer than one of the others; NaN if they are few."""
    times, others = times[~np.isnan(times)], np.sort(others[~np.isnan(others)])
    if min(len(times), len(others)) < fewest:
        return np.nan
    return float(np.mean([np.searchsorted(others, times, side) for side in ("left", "right")]) / len(others))
