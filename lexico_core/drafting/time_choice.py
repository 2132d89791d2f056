"""Propose the question of a time to an event: its columns, and its moment."""

from __future__ import annotations

import re
from dataclasses import replace

import numpy as np
from pandas.api.types import is_numeric_dtype

from ..cohort.at_risk import at_risk
from ..cohort.names import words_in
from ..cohort.people import People
from ..cohort.recipe import timeline_of
from ..cohort.timeline import lay_out
from ..errors import InputError
from ..study import ColumnMapping, Outcome

_A_LENGTH = re.compile(
    r"(\w+ )?(time|duration|days|weeks|months|years) (to|until|till) (?!walk|stand|sit|work|sleep).+"
    r"|(\w+ )?(fu|follow ?up|surv\w*|os|pfs|event|obs\w*) ?(time|duration|days|weeks|months|years|yrs)( \w+)?"
    r"|(time|duration)( in)?( days| weeks| months| years)?|[st] ?time|ten?ure|len ?fol"
)
_A_COUNT = re.compile("visit|wave|obs|miss|round|assess|measure")
_A_START = re.compile(
    r"(?!.*\b(last|final)\b)"
    r"(.*(entry|start|enrol|baseline|random|inclu|index|diagnos|admi|recruit|assess|attend|consent|screen).*"
    r"|(date( of)? )?(first )?(visit|exam|interview)( date)?)"
)
_AN_END = re.compile(r"end|exit|last|stop|death|event|censor|follow|out")
_FEW_EVENTS = 10


def time_columns(people: People, mapping: ColumnMapping, column: str) -> tuple[str, str | None] | None:
    """The follow-up time beside an event's column, or else an end date and a start date."""
    frame, ignored = people.table.frame, dict(mapping.ignored)
    static = {c: " ".join(words_in(c)) for c in frame if c != column and c not in mapping.grouped}
    lengths = {timing.column for timing in mapping.timings if timing.reason == "follow_up_length"}
    dates = [c for c in static if c in ignored and ignored[c].code == "dates"]
    durations = [
        c
        for c, words in static.items()
        if c not in dates and is_numeric_dtype(frame[c])
        if _A_LENGTH.fullmatch(words) or (c in lengths and not _A_COUNT.search(words))
    ]
    if durations:
        return max(durations, key=lambda c: (_kinship(column, c), c in lengths, frame[c].sum())), None
    start = next(filter(is_a_start, dates), None)
    ends = [c for c in dates if c != start and _AN_END.search(static[c])]
    return (max(ends, key=lambda c: frame[c].count()), start) if start and ends else None


def is_a_start(date: str) -> bool:
    return _A_START.fullmatch(" ".join(words_in(date))) is not None


def _kinship(event: str, duration: str) -> float:
    """By their names: "relapse" has "days to relapse" and "TIMERELAPSE", and less surely "rtime"."""
    own, other = words_in(event), words_in(duration)
    stem = re.sub("^time|time$", "", "".join(other))
    return len(set(own) & set(other)) + 0.5 * (bool(stem) and "".join(own).startswith(stem))


def as_time(people: People, mapping: ColumnMapping, outcome: Outcome) -> Outcome:
    """The time until the outcome's column has its event."""
    duration, start = time_columns(people, mapping, outcome.column) or (None, None)
    positive = outcome.positive if outcome.task == "classes" and outcome.positive in ("1", "2") else None
    return replace(outcome, task="time", duration=duration, start=start, cut=0.0, positive=positive)


def sound_ahead_of_events(people: People, mapping: ColumnMapping, outcome: Outcome) -> int:
    """The latest moment that still has a fair part of the events after it."""
    n_events = {}
    n_waves = len(lay_out(mapping, outcome, ()).waves)  # a suggestion stands in for the grid
    for ahead in range(outcome.ahead, max(n_waves, 1)):
        moved = replace(outcome, ahead=ahead)
        try:
            timeline = timeline_of(people, mapping, moved)
            if timeline.moment < 0:
                break
            followed = at_risk(people, mapping, moved, timeline)
        except InputError:  # building the cohort will say what is wrong
            if outcome.duration is not None:
                return outcome.ahead
        else:
            n_events[ahead] = int(
                (followed.y["event"] & ~np.any(list(followed.exclusions.values()), 0)).sum()
            )
    most = max(n_events.values(), default=0)
    # Waves are a coarse clock, so without a duration it takes several of them to tell times apart.
    enough = most / 2 if outcome.duration is None else max(most / 4, min(_FEW_EVENTS, most / 2))
    return next((ahead for ahead, count in n_events.items() if count >= enough), outcome.ahead)
