"""For a time to an event: who is still at risk at the moment of prediction, and for how long."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from pandas.api.types import is_numeric_dtype

from .. import text
from ..engine.tree import Floats, Indices, Mask
from ..errors import InputError
from ..outcomes.base import Values
from ..outcomes.events import CENSORED, COMPETING, EVENT
from ..outcomes.time import Y_TYPE, TimeToEvent
from ..study import ColumnMapping, Question
from .clock import days_between, holds_dates
from .outcome_values import amounts_in, outcome_values
from .people import People
from .spans import round_span, span
from .timeline import moment_of, shown_labels

NO_TIME = "Event without a time"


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


def at_risk(people: People, mapping: ColumnMapping, question: Question) -> AtRisk:
    if question.duration is None:
        roles, kind, times = _first_wave(people, mapping, question)
        moment = moment_of(mapping, question)
        landmark, unit, since = (
            float(moment),
            "wave",
            shown_labels(mapping.waves)[moment] if moment >= 0 else "",
        )
    else:
        roles, kind, times = endings(people, mapping, question)
        landmark, unit, since = question.landmark, question.unit, question.since
        if landmark and not (times > landmark).any():
            raise InputError(f"Nobody was followed beyond the landmark, {since}. Set an earlier one.")
    y = np.empty(len(times), Y_TYPE)
    y["event"], y["time"], y["competing"] = roles == EVENT, times - landmark, roles == COMPETING
    exclusions = {NO_TIME: y["event"] & np.isnan(times), "No outcome": (roles < 0) | np.isnan(times)}
    if since:
        exclusions[f"Had the event by {since}"] = (times <= landmark) & y["event"]
        exclusions[f"Followed no further than {since}"] = times <= landmark
    exclusions = {why: is_out for why, is_out in exclusions.items() if why != NO_TIME or is_out.any()}
    return AtRisk(y, replace(kind, landmark=landmark, since=since, unit=unit), exclusions, question.horizon)


def _roles(places: Floats, classes: tuple[str, ...], question: Question) -> tuple[Indices, TimeToEvent]:
    """-1 where the cell is empty."""
    roles, known = np.full(places.shape, -1), ~np.isnan(places)
    if not known.any():
        raise InputError(f"“{question.column}” is empty. Choose the column with the event.")
    roles[known], kind = TimeToEvent.settle(places[known], classes, question)
    return roles, kind


def _every_record(
    people: People, mapping: ColumnMapping, question: Question
) -> tuple[Floats, tuple[str, ...], Indices, Indices]:
    """A column's values at all visits in order, even after the last window; their people; and their turns."""
    variable, source = mapping.locate(question.column)[0], people.sources.get(question.column)
    if people.visits is not None and source is not None:
        rows, person = People(people.visits.table), people.visits.person
        values, classes = outcome_values(rows, ColumnMapping(), replace(question, column=source))
        return values, classes, person, np.arange(len(person))
    values, classes = outcome_values(people, mapping, question, variable.measured)
    everyone, waves = np.arange(len(people.table.frame)), np.flatnonzero(list(map(bool, variable.columns)))
    return values, classes, np.tile(everyone, len(waves)), np.repeat(waves, len(everyone))


def endings(
    people: People, mapping: ColumnMapping, question: Question
) -> tuple[Indices, TimeToEvent, Floats]:
    """The first event on any of a person's records, and its time. Follow-up may go on after it."""
    if len(set(question.columns)) < len(question.columns):
        raise InputError("The event, its time and its start must be different columns.")
    followed = durations(people, mapping, str(question.duration), question.start)
    places, classes, person, turn = _every_record(people, mapping, question)
    roles, kind = _roles(places, classes, question)
    times, is_timed = followed, ~np.isnan(followed)
    if question.start is None and {question.column, question.duration} <= mapping.grouped.keys():
        last_turn = np.full(len(followed), np.inf)
        np.minimum.at(last_turn, person[roles > CENSORED], turn[roles > CENSORED])
        times = _last_stop(people, mapping, str(question.duration), last_turn)
    final = np.full(len(is_timed), -1)
    np.maximum.at(final, person, np.minimum(roles, CENSORED))
    ended, first = np.unique(person[roles > CENSORED], return_index=True)
    final[ended] = roles[roles > CENSORED][first]
    if len(classes) == 1:  # a mark for the event, and a blank for none
        final[(final < 0) & is_timed] = CENSORED
    if (final == CENSORED).any() and not is_timed[final == CENSORED].any():
        raise InputError(
            f"Only people with the event have a value of “{question.duration}”. The others need the time "
            "for which they were followed, or every risk would be too high."
        )
    return final, kind, times


def _first_wave(
    people: People, mapping: ColumnMapping, question: Question
) -> tuple[Indices, TimeToEvent, Floats]:
    """Follow-up ends at the first wave with an event, or else at the last one with a value."""
    variable, last = mapping.locate(question.column)
    if last is None:
        raise InputError(
            f"Choose the column with the time until “{question.column}” (--duration), "
            "or group its columns into waves (--accept)."
        )
    if not question.ahead:
        raise InputError("The event must come after the waves used. Predict it from earlier waves.")
    cells = {wave: column for wave, column in enumerate(variable.columns[: last + 1]) if column}
    roles, kind = _roles(*outcome_values(people, mapping, question, list(cells.values())), question)
    roles = roles.reshape(len(cells), -1)
    last_known = len(cells) - 1 - (roles[::-1] >= 0).argmax(axis=0)
    ends = np.where((roles > 0).any(axis=0), (roles > 0).argmax(axis=0), last_known)
    return roles[ends, np.arange(len(ends))], kind, np.array(list(cells), dtype=float)[ends]


def _last_stop(people: People, mapping: ColumnMapping, end: str, last_turn: Floats) -> Floats:
    """Each person's latest stop time, on the records up to their own last turn."""
    stops, _, person, turn = _every_record(people, mapping, Question(end, "number"))
    latest = np.full(len(last_turn), np.nan)
    np.fmax.at(latest, person, np.where(turn <= last_turn[person], stops, np.nan))
    return latest


def durations(people: People, mapping: ColumnMapping, end: str, start: str | None) -> Floats:
    frame = people.table.frame
    if end in mapping.grouped and start is None:  # each visit has the end of its own interval
        lengths = _last_stop(people, mapping, end, np.full(len(frame), np.inf))
    elif start is None or is_numeric_dtype(frame[end]):
        try:
            lengths = amounts_in(people, mapping, end) - (amounts_in(people, mapping, start) if start else 0)
        except InputError as error:
            raise InputError(
                f"“{end}” is no length of time. For a date, choose the one that it counts from (--start)."
            ) from error
    elif holds_dates(frame[start]) and holds_dates(frame[end]):
        lengths = days_between(frame[start], frame[end])
    else:
        raise InputError(f"“{start}” and “{end}” must both hold dates, or both numbers.")
    if n_negative := int((lengths < 0).sum()):
        finding = f"comes before “{start}”" if start else "is negative"
        raise InputError(
            f"“{end}” {finding} for {text.people(n_negative)}. Correct the file, or declare the value a "
            "missing code on Columns."
        )
    return lengths
