"""For a time to an event: who is still at risk at the moment of prediction, and for how long."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from .. import text
from ..engine.tree import Floats, Indices, Mask
from ..errors import InputError
from ..outcomes.base import Values
from ..outcomes.events import CENSORED, COMPETING, EVENT
from ..outcomes.time import Y_TYPE, TimeToEvent
from ..study import ColumnMapping, Outcome
from .clock import read_clock
from .landmark import landmark_of
from .names import group_numbered_by, is_named_like_id
from .outcome_values import outcome_values
from .people import People
from .spans import round_span, span, unit_in
from .timeline import Timeline

NO_TIME = "Event without a time"
_FEWEST_TO_COMPARE = 10
SHORTER, NEARLY_ALWAYS = 0.45, 0.8  # chances to outlast
_A_YES_OR_NO = re.compile(r"(?i)died|dead|death|deceased|relapse|recur")
_AN_INTERVALS_START = re.compile(r"(?i)(t|time)?.?(start|begin)(.?time)?|t0|time1")


@dataclass(frozen=True, eq=False)
class AtRisk:
    y: Values  # for everyone, with the times counted from the landmark
    kind: TimeToEvent
    exclusions: dict[str, Mask]
    horizon: float | None

    def settle(self, rows: Indices) -> tuple[Values, TimeToEvent]:
        y, unit = self.y[rows], self.kind.unit
        if not y["event"].any():
            raise InputError(
                f"Nobody has the event after {self.kind.since or 'the start'}. Predict from an earlier wave."
            )
        longest = float(y["time"].max())
        if longest <= 0:
            raise InputError("Everyone's time is 0. Choose the column with the time to the event.")
        usual = max(np.quantile(y["time"], 0.6), np.median(y["time"][y["event"]])) or longest
        horizon = self.horizon or round_span(min(usual, longest if unit == "wave" else 0.99 * longest), unit)
        if horizon > longest:
            raise InputError(
                f"Nobody was followed for more than {span(longest, unit)}. Set a shorter horizon."
            )
        competing = self.kind.competing if y["competing"].any() else ()
        return y, replace(
            self.kind, competing=competing, horizon=horizon, within=span(horizon, unit), everyone=y
        )


def at_risk(people: People, mapping: ColumnMapping, outcome: Outcome, timeline: Timeline) -> AtRisk:
    if outcome.duration is None:
        roles, kind, times = _first_wave(people, mapping, outcome)
        landmark, unit = float(timeline.moment), "wave"
        since = timeline.waves[timeline.moment] if timeline.moment >= 0 else ""
    else:
        _check_the_rows(people, mapping, outcome)
        followed, unit = _durations(people, mapping, outcome.duration, outcome.start)
        roles, kind, times = _endings(people, mapping, outcome, followed)
        landmark, is_inferred = landmark_of(
            people, mapping, outcome, timeline, followed, roles == CENSORED, unit
        )
        if landmark and not (times > landmark).any():
            raise InputError(
                f"Nobody was followed beyond the landmark, {text.number(landmark)}. Set an earlier one."
            )
        unit = unit or (unit_in(people.time_unit) if outcome.landmark is None else "")
        since = f"{unit or 'time'} {text.rounded(landmark, 6)}" if landmark else ""
        kind = replace(kind, is_inferred=is_inferred)
    y = np.empty(len(times), Y_TYPE)
    y["event"], y["time"], y["competing"] = roles == EVENT, times - landmark, roles == COMPETING
    exclusions = {NO_TIME: y["event"] & np.isnan(times), "No outcome": (roles < 0) | np.isnan(times)}
    if since:
        exclusions[f"Had the event by {since}"] = (times <= landmark) & y["event"]
        exclusions[f"Followed no further than {since}"] = times <= landmark
    exclusions = {why: is_out for why, is_out in exclusions.items() if why != NO_TIME or is_out.any()}
    return AtRisk(y, replace(kind, landmark=landmark, since=since, unit=unit), exclusions, outcome.horizon)


def _roles(places: Floats, classes: tuple[str, ...], outcome: Outcome) -> tuple[Indices, TimeToEvent]:
    """-1 where the cell is empty."""
    roles, known = np.full(places.shape, -1), ~np.isnan(places)
    if not known.any():
        raise InputError(f"“{outcome.column}” is empty. Choose the column with the event.")
    roles[known], kind = TimeToEvent.settle(places[known], classes, outcome)
    return roles, kind


def _check_the_rows(people: People, mapping: ColumnMapping, outcome: Outcome) -> None:
    frame = people.table.frame
    if len(set(outcome.columns)) < len(outcome.columns):
        raise InputError("The event, its time and its start must be different columns.")
    ids = [c for c, _ in mapping.ignored if c in frame and is_named_like_id(c) and not group_numbered_by(c)]
    starts = [c for c in frame if c == outcome.start or _AN_INTERVALS_START.fullmatch(c)]
    if people.visits is None and ids and starts and all(frame[c].dropna().duplicated().any() for c in ids):
        raise InputError(
            f"“{ids[0]}” repeats, so each row seems to be one interval of a person's follow-up. Read the "
            f"file as one row for each visit, at the time in “{starts[0]}” (--id and --time)."
        )


def _every_record(
    people: People, mapping: ColumnMapping, outcome: Outcome
) -> tuple[Floats, tuple[str, ...], Indices, Indices]:
    """A column's values at all visits in order, even after the last window; their people; and their turns."""
    variable, source = mapping.locate(outcome.column)[0], people.sources.get(outcome.column)
    if people.visits is not None and source is not None:
        rows, person = People(people.visits.table), people.visits.person
        values, classes = outcome_values(rows, ColumnMapping(), replace(outcome, column=source))
        return values, classes, person, np.arange(len(person))
    values, classes = outcome_values(people, mapping, outcome, variable.measured)
    everyone, waves = np.arange(len(people.table.frame)), np.flatnonzero(list(map(bool, variable.columns)))
    return values, classes, np.tile(everyone, len(waves)), np.repeat(waves, len(everyone))


def chance_to_outlast(times: Floats, others: Floats) -> float:
    """That one of these people was followed for longer than one of the others; NaN if they are few."""
    times, others = times[~np.isnan(times)], np.sort(others[~np.isnan(others)])
    if min(len(times), len(others)) < _FEWEST_TO_COMPARE:
        return np.nan
    return float(np.mean([np.searchsorted(others, times, side) for side in ("left", "right")]) / len(others))


def _check_the_event(roles: Indices, times: Floats, classes: tuple[str, ...], outcome: Outcome) -> None:
    """Codes that start at 1 follow no convention, so the times must not speak against the guess."""
    is_guess = outcome.positive is None and "0" not in classes and all(map(str.isdigit, classes))
    limit = SHORTER if len(classes) == 2 and _A_YES_OR_NO.search(outcome.column) else NEARLY_ALWAYS
    if is_guess and chance_to_outlast(times[roles == EVENT], times[roles == CENSORED]) >= limit:
        raise InputError(
            f"Which of {text.quoted(classes)} in “{outcome.column}” is the event? Choose it (--positive). "
            f"People with “{classes[0]}” were not followed for longer, so that may not mean censoring."
        )


def _endings(
    people: People, mapping: ColumnMapping, outcome: Outcome, followed: Floats
) -> tuple[Indices, TimeToEvent, Floats]:
    """The first event on any of a person's records, and its time. Follow-up may go on after it."""
    places, classes, person, turn = _every_record(people, mapping, outcome)
    roles, kind = _roles(places, classes, outcome)
    times, is_timed = followed, ~np.isnan(followed)
    if outcome.start is None and {outcome.column, outcome.duration} <= mapping.grouped.keys():
        last_turn = np.full(len(followed), np.inf)
        np.minimum.at(last_turn, person[roles > CENSORED], turn[roles > CENSORED])
        times = _last_stop(people, mapping, str(outcome.duration), last_turn)
    final = np.full(len(is_timed), -1)
    np.maximum.at(final, person, np.minimum(roles, CENSORED))
    ended, first = np.unique(person[roles > CENSORED], return_index=True)
    final[ended] = roles[roles > CENSORED][first]
    if len(classes) == 1:  # a mark for the event, and a blank for none
        final[(final < 0) & is_timed] = CENSORED
    if (final == CENSORED).any() and not is_timed[final == CENSORED].any():
        raise InputError(
            f"Only people with the event have a value of “{outcome.duration}”. The others need the time "
            "for which they were followed, or every risk would be too high."
        )
    _check_the_event(final, times, classes, outcome)
    return final, kind, times


def _first_wave(
    people: People, mapping: ColumnMapping, outcome: Outcome
) -> tuple[Indices, TimeToEvent, Floats]:
    """Follow-up ends at the first wave with an event, or else at the last one with a value."""
    variable, last = mapping.locate(outcome.column)
    if last is None:
        raise InputError(
            f"Choose the column with the time until “{outcome.column}” (--duration), "
            "or group its columns into waves (--accept)."
        )
    if not outcome.ahead:
        raise InputError("The event must come after the waves used. Predict it ahead by at least 1.")
    cells = {wave: column for wave, column in enumerate(variable.columns[: last + 1]) if column}
    roles, kind = _roles(*outcome_values(people, mapping, outcome, list(cells.values())), outcome)
    roles = roles.reshape(len(cells), -1)
    last_known = len(cells) - 1 - (roles[::-1] >= 0).argmax(axis=0)
    ends = np.where((roles > 0).any(axis=0), (roles > 0).argmax(axis=0), last_known)
    return roles[ends, np.arange(len(ends))], kind, np.array(list(cells), dtype=float)[ends]


def _last_stop(people: People, mapping: ColumnMapping, end: str, last_turn: Floats) -> Floats:
    """Each person's latest stop time, on the records up to their own last turn."""
    stops, _, person, turn = _every_record(people, mapping, Outcome(end, "number"))
    latest = np.full(len(last_turn), np.nan)
    np.fmax.at(latest, person, np.where(turn <= last_turn[person], stops, np.nan))
    return latest


def _durations(people: People, mapping: ColumnMapping, end: str, start: str | None) -> tuple[Floats, str]:
    frame, name = people.table.frame, mapping.locate(end)[0].name
    unit = unit_in(name) or unit_in(people.table.column_labels.get(end, ""))
    if end in mapping.grouped and start is None:  # each visit has the end of its own interval
        durations = _last_stop(people, mapping, end, np.full(len(frame), np.inf))
    elif start is None or is_numeric_dtype(frame[end]):
        try:
            ends, *starts = (
                outcome_values(people, mapping, Outcome(c, "number"))[0] for c in (end, start) if c
            )
        except InputError as error:
            raise InputError(
                f"“{end}” is no length of time. For a date, choose the one that it counts from (--start)."
            ) from error
        durations = ends - sum(starts)
    else:
        both = pd.concat([frame[start], frame[end]]).astype(object).rename(f"{start} and {end}")
        clock = read_clock(both, np.zeros(len(both), dtype=np.intp))
        if clock.since_first is None:
            raise InputError(f"“{start}” and “{end}” must both hold dates, or both numbers.")
        durations, unit = clock.times[len(frame) :] - clock.times[: len(frame)], "day"
    if n_negative := int((durations < 0).sum()):
        finding = f"comes before “{start}”" if start else "is negative"
        raise InputError(
            f"“{end}” {finding} for {text.people(n_negative)}. Correct the file, or declare the value a "
            "missing code on Columns."
        )
    return durations, unit
