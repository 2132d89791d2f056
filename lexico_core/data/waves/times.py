"""Points in time: their labels, and their order when kinds are mixed."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from itertools import pairwise

from lexico_core.names import times as words

_PHASES = {**words.EARLY_PHASES, **words.LATE_PHASES}
_STAGES = [*dict.fromkeys(words.EARLY_PHASES.values()), "", *dict.fromkeys(words.LATE_PHASES.values())]
MEASURED = _STAGES.index("")
_BEFORE_BASELINE = _STAGES.index("baseline") - 0.5
_SHORTEST_FOLLOW_UP_DAYS = 80


@dataclass(frozen=True, order=True)
class Time:
    """Values compare only on one scale ("wave", "duration", "calendar"...). Phases have none and fit any."""

    stage: float
    value: float
    scale: str
    label: str = field(compare=False)
    # The spelling could well mean something other than time.
    weak: bool = field(default=False, compare=False)
    # A second reading, which the other times in the file may call for: w4 as a week, 3/4/2020 as March.
    other: "Time | None" = field(default=None, compare=False)
    month_first: bool | None = field(default=None, compare=False)


def phase(word: str, number: float = 0) -> Time:
    label = _PHASES[word]
    weak = word in words.WEAK_PHASES or label in words.WEAK_PHASES
    return Time(_STAGES.index(label), number, "", f"{label} {number:.12g}" if number else label, weak)


BASELINE = phase("baseline")


def measured(scale: str, value: float, label: str, weak: bool = False) -> Time:
    return Time(MEASURED if value >= 0 else _BEFORE_BASELINE, value, scale, label, weak)


def counted(noun: str, number: float, weak: bool = False) -> Time:
    return measured(noun, number, f"{noun} {number:.12g}", weak)


def lettered(letter: str, noun: str = "wave") -> Time:
    return measured(f"lettered {noun}", ord(letter), f"{noun} {letter}")


def duration(unit: str, number: float, label: str, weak: bool = False) -> Time:
    return measured("duration", round(number * words.DAYS_IN[unit], 6), label, weak)


def calendar(label: str, year: int, month: int = 0, day: int = 0) -> Time:
    return measured("calendar", year * 10_000 + month * 100 + day, label)


def lag(steps: float) -> Time:
    return Time(MEASURED, -steps, "lag", f"lag {steps:.12g}")


def precedence(time: Time) -> tuple[bool, bool]:
    """Of times written together, "followup_6m" is 6 months, but "baseline_year_1" is baseline."""
    return time == BASELINE, bool(time.scale)


def full_year(digits: str) -> int:
    year = int(digits)
    return year if year > 99 else year + (1900 if year >= 40 else 2000)


def plain_numbers(numbers: Collection[str]) -> dict[str, Time]:
    """Read numbers that come without a word: as years if they all look it, else as counts."""
    values = [float(number) for number in numbers]
    lengths = {len(number) if number.isdigit() else 0 for number in numbers}
    long_years = lengths == {4} and min(values) >= 1900 and max(values) < 2100
    short_years = lengths == {2} and max(values) >= 68 and not any(35 < value < 60 for value in values)
    if long_years or short_years:
        return {number: calendar(str(full_year(number)), full_year(number)) for number in numbers}
    noun = "wave" if all(value.is_integer() for value in values) else "time"
    return {number: counted(noun, value) for number, value in zip(numbers, values, strict=True)}


def needs_second_reading(times: Collection[Time]) -> bool:
    """Whether "w4" is a week here, or "3/4/2020" has its month first."""
    if any(time.month_first for time in times):
        return True
    waves = sorted({time.value for time in times if time.other and time.scale == "wave"})
    if not waves:
        return False
    from_baseline = waves[0] == 0 or BASELINE in times
    spaced_out = any(later - earlier >= 4 for earlier, later in pairwise([0, *waves]))
    return (from_baseline and spaced_out) or any(time.scale == "duration" for time in times)


def arrange(times: Iterable[Time]) -> tuple[list[Time], str]:
    """The distinct times of one scale, oldest first, and why that order is doubtful, if it is."""
    ordered = sorted(set(times))
    on_scale = [time for time in ordered if time.scale]
    scale = on_scale[0].scale if on_scale else ""
    if scale == "season":
        return ordered, "Seasons have no year here, so check which comes first."
    if scale == "month":
        return _arrange_months(ordered, on_scale)
    if scale == "calendar" and _may_be_swapped(on_scale):
        return ordered, "The dates may have the day or the month first, so check their order."
    unsure = "The names do not say where '{}' falls among the other times, so check the order."
    if on_scale and (phase("mid") in ordered or phase("midline") in ordered):
        return ordered, unsure.format("mid")
    later = [time for time in on_scale if time.value > 0]
    if scale == "duration" and later and phase("post") in ordered:
        # "pre, post, 6 months" counts from the end of treatment; "pre, week 1, week 2, post" runs through it.
        if later[0].value < _SHORTEST_FOLLOW_UP_DAYS and not later[0].label[0].isdigit():
            return ordered, unsure.format("post")
        post = ordered.pop(ordered.index(phase("post")))
        ordered.insert(ordered.index(later[0]), post)
    return ordered, ""


def _may_be_swapped(dates: list[Time]) -> bool:
    styles = {date.month_first for date in dates} - {None}
    swapped = [date.other or date for date in dates]
    return len(styles) > 1 or (not styles and swapped != sorted(swapped))


def _arrange_months(ordered: list[Time], months: list[Time]) -> tuple[list[Time], str]:
    """November, December, January is an unbroken run only if it crosses the new year."""
    breaks = [later for earlier, later in pairwise(months) if later.value - earlier.value > 1]
    if len(breaks) == 1 and (months[0].value, months[-1].value) == (1, 12):
        ordered.sort(key=lambda time: replace(time, value=(time.value - breaks[0].value) % 12))
    return ordered, ""
