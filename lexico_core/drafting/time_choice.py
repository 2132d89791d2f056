"""Find the columns that say when an event happened."""

from __future__ import annotations

from dataclasses import replace

from pandas.api.types import is_numeric_dtype

from ..cohort.people import People
from ..names import vocabulary as v
from ..names.roles import is_length_of_follow_up
from ..names.tokenizer import letters_of, words_in
from ..study import ColumnMapping, Outcome

_A_START = v.START | v.VISIT
_AN_END = v.END | v.DEATH | v.CENSORED | v.FOLLOW_UP | v.ENDPOINT | v.DROPOUT


def time_columns(people: People, mapping: ColumnMapping, column: str) -> tuple[str, str | None] | None:
    """The follow-up time beside an event's column, or else an end date and a start date."""
    frame, grouped = people.table.frame, mapping.grouped
    static = sorted(name for name in frame if name != column and name not in grouped)
    dates = sorted(name for name, why in mapping.ignored if why.code == "dates" and name in static)
    numbers = (name for name in static if name not in dates and is_numeric_dtype(frame[name]))
    kinship = {name: _kinship(column, name) for name in numbers}
    durations = [name for name in kinship if is_length_of_follow_up(name) or kinship[name] >= 1]
    if durations:
        return max(durations, key=lambda name: (kinship[name], frame[name].sum())), None
    ends = list(filter(_AN_END.is_in, dates))
    starts = [name for name in dates if name not in ends and _A_START.is_in(name)]
    return (max(ends, key=lambda name: frame[name].count()), starts[0]) if starts and ends else None


def _kinship(event: str, duration: str) -> float:
    """By their names: "relapse" has "days to relapse" and "TIMERELAPSE", and less surely "rtime"."""
    stem = letters_of(duration).removeprefix("time").removesuffix("time")
    if stem == letters_of(duration):
        return float("time" in words_in(duration) or is_length_of_follow_up(duration)) * len(
            set(words_in(event)) & set(words_in(duration))
        )
    return 1.0 if stem == letters_of(event) else 0.5 * bool(stem and letters_of(event).startswith(stem))


def as_time(people: People, mapping: ColumnMapping, outcome: Outcome) -> Outcome:
    """The time until the outcome's column has its event."""
    duration, start = time_columns(people, mapping, outcome.column) or (None, None)
    return replace(outcome, task="time", duration=duration, start=start, cut=0.0, ahead=None)
