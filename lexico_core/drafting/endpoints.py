"""Find a study's other endpoints: tersely named times to an event, and the flags that go with them."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator

import numpy as np
import pandas as pd

from ..engine.tree import Floats
from ..study import Timing

_FEWEST_PEOPLE = 30
_FEWEST_TIMES = 15
_LEAST_EQUAL = 0.15
_LEAST_LINK = 0.6
_MOST_LENGTHS = 20
_SPAN = "time|days|weeks|months|years"
# As in dtime and rtime, but not the times of a heartbeat, of clotting or in front of a screen.
_TERSE = re.compile(r"(?!tv|pc|qt|pr|pt|rr|on|in|up)[a-z]{1,2}time|studytime|time(dth|study)")


def other_endpoints(
    statics: dict[str, Floats], lengths: dict[str, Floats], events: Collection[str]
) -> Iterator[Timing]:
    """Among the `statics`. The names have already shown `lengths` of follow-up, and `events`."""
    if not lengths and not events:
        return
    sizes = {name: len(pd.unique(values[~np.isnan(values)])) for name, values in statics.items()}
    flags = [name for name, size in sizes.items() if size == 2]
    clocks = {name: statics[name] for name, size in sizes.items() if size >= _FEWEST_TIMES}
    endings = {_letters(name) for name in (*flags, *events)}
    found = {name: values for name, values in clocks.items() if _names_a_time(_letters(name), endings)}
    named = list((lengths | found).values())[:_MOST_LENGTHS]
    found |= {name: own for name, own in clocks.items() if any(_often_equal(own, other) for other in named)}
    yield from (Timing(name, "follow_up_length") for name in found)

    times = dict(list((lengths | found).items())[:_MOST_LENGTHS])
    if len(times) < 2:
        return
    longest = np.fmax.reduce(list(times.values()))
    for name, own in times.items():
        ended_early = np.where(np.isnan(own), np.nan, own < longest)
        for flag in flags:
            if _go_together(statics[flag], ended_early):
                yield Timing(flag, "other_endpoint", about=name)


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


def _names_a_time(letters: str, endings: set[str]) -> bool:
    """The time of a flag is named after it. Years of smoking are no such thing, so only "time" may follow."""
    stem = re.sub(f"^({_SPAN})(to)?|time$", "", letters, count=1)
    is_own = letters in (f"time{stem}", f"{stem}time") or letters.endswith(f"to{stem}")
    return bool(_TERSE.fullmatch(letters)) or (stem != letters and stem in endings and is_own)


def _often_equal(own: Floats, length: Floats) -> bool:
    """Whoever never has an event is followed for it as long as for any other."""
    is_equal = own == length
    by_chance = (own == np.roll(length, len(length) // 2)).mean()
    return bool(
        is_equal.mean() >= max(_LEAST_EQUAL, 5 * by_chance) and len(pd.unique(own[is_equal])) >= _FEWEST_TIMES
    )


def _go_together(a: Floats, b: Floats) -> bool:
    known = ~np.isnan(a + b)
    if known.sum() < _FEWEST_PEOPLE or np.ptp(a[known]) == 0 or min(b[known].sum(), (1 - b[known]).sum()) < 5:
        return False
    return bool(abs(np.corrcoef(a[known], b[known])[0, 1]) >= _LEAST_LINK)
