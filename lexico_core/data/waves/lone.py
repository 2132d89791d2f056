"""Read the time in a single name or label, and place it among waves that are known."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property

from lexico_core.data.waves import times
from lexico_core.data.waves.grammar import Mark, find_marks
from lexico_core.data.waves.labels import read_labels
from lexico_core.data.waves.times import Time
from lexico_core.data.waves.tokens import Name, split_name
from lexico_core.names import times as words

_LONGEST = 300
_INTERCHANGEABLE = {"wave", "visit", "time", "round", "sweep", "exam", "assessment", "interview", "occasion"}
_LATE = ("post", "after", "end of treatment", "discharge", "follow-up", "end", "endline", "final")
_LOOKS_BACK = {
    "last",
    "past",
    "within",
    "previous",
    "prior",
    "ago",
    "per",
    "every",
    "rolling",
    "walk",
    "aged",
    "age",
}
_NOT_A_VISIT = {"born", "birth", "cohort", "dummy", "code", "id", "version", "free", "mri", "stage", "type"}


class Axis:
    """Waves, with the times that their labels mean."""

    def __init__(self, labels: Sequence[str]) -> None:
        self.labels = labels

    @cached_property
    def times(self) -> list[Time]:
        """None if the labels are not times. A window is known by its end."""
        ends = [re.sub(r"(?<= )-?[0-9.]+–", "", label) for label in self.labels]
        return (read_labels(ends) or []) if ends else []

    def place(self, time: Time) -> tuple[int, bool] | None:
        """The first wave by which the time has come, and whether it comes before that wave."""
        own = [_comparable(other) for other in self.times]
        wanted = _comparable(time)
        if wanted in own:
            return own.index(wanted), False
        if not time.scale or wanted[2] not in {scale for *_, scale in own}:
            return None
        if own != sorted(own):  # a reversed grid
            return (len(own), False) if own == sorted(own, reverse=True) and wanted < own[-1] else None
        wave = bisect_left(own, wanted)
        return wave, wave < len(own)


def _comparable(time: Time) -> tuple[float, float, str]:
    return time.stage, time.value, "wave" if time.scale in _INTERCHANGEABLE else time.scale


def is_at_start(time: Time) -> bool:
    if not time.scale or time.stage != times.MEASURED:
        return time.stage < times.MEASURED
    return time.value <= (1 if time.scale in words.COUNTERS.values() else 0)


def time_named_in(text: str, axis: Axis) -> Time | None:
    """The latest time that the text names, preferring one that fits the axis."""
    if not text or len(text) > _LONGEST:
        return None
    name = split_name(text)
    found = [mark.time for mark in find_marks(name) if not mark.compound and _is_credible(name, mark, axis)]
    for place in re.finditer("Y", name.shape):
        year = times.calendar(name.pieces[place.start()], int(name.pieces[place.start()]))
        if axis.place(year) is not None and _NOT_A_VISIT.isdisjoint(name.keys):
            found.append(year)
    return max(found, key=lambda time: (axis.place(time) is not None, bool(time.scale), time), default=None)


def _is_credible(name: Name, mark: Mark, axis: Axis) -> bool:
    """One name has no others to bear it out, so "postcode" and "6-minute walk" must not pass."""
    time, fits = mark.time, axis.place(mark.time) is not None
    before = name.keys[mark.start - 2] if mark.start > 1 else ""
    if not time.scale:
        is_last = mark.end + 1 == len(name.pieces)
        if not is_last and name.shape[mark.end] == "+":
            return False
        if time.label.startswith(("follow-up", "end of", "endline", "final", "discharge")):
            return True
        return is_last and (fits or time.label.startswith(_LATE))
    if time.scale == "duration":
        is_glued = name.shape[mark.start - 1] == "+" and (len(before) == 1 or before in words.NOT_TIME)
        is_spelled = any(len(key) > 1 and key in words.UNITS for key in name.keys[mark.start : mark.end])
        is_long = time.value >= 1 and (is_spelled or fits or name.shape[mark.start] == "n")
        return is_long and not is_glued and _LOOKS_BACK.isdisjoint(name.keys) and before not in words.NOT_TIME
    if time.scale in ("age", "grade", "month", "season", "lag", "instance"):
        return fits and not time.weak
    if mark.start == 1 and mark.end + 1 == len(name.pieces) and (time.weak or len(name.keys[1]) == 1):
        return False  # T3 and V2 on their own
    return (fits or not time.weak) and before not in _NOT_A_VISIT | words.NOT_TIME
