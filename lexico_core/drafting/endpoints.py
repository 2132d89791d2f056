"""Find a study's other endpoints: the times to further events, and the flags that go with them."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator

import numpy as np
import pandas as pd

from ..cohort.spans import DAYS_IN
from ..engine.tree import Floats, Mask
from ..study import Timing

_FEWEST_PEOPLE = 30
_FEWEST_TIMES = 15
_LEAST_EQUAL = 0.15
_LEAST_LINK = 0.6
_MOST_LENGTHS = 20
_TELLING_PEOPLE = 10
_RATIOS = DAYS_IN["week"], DAYS_IN["year"] / DAYS_IN["month"], DAYS_IN["month"], DAYS_IN["year"]
_BETWEEN_UNITS = (1, *(factor for ratio in _RATIOS for factor in (ratio, 1 / ratio)))
_A_SPAN = re.compile("time|days|weeks|months|years")


def other_endpoints(
    statics: dict[str, Floats], lengths: dict[str, Floats], events: Collection[str]
) -> Iterator[Timing]:
    """Among the `statics`. The names have already shown `lengths` of follow-up, and `events`."""
    if not lengths and not events:
        return
    sizes = {name: len(pd.unique(values[~np.isnan(values)])) for name, values in statics.items()}
    clocks = {name: statics[name] for name, size in sizes.items() if size >= _FEWEST_TIMES}
    times = lengths | {name: own for name, own in clocks.items() if _is_named_after(name, events)}
    if not times:
        return
    main = max(times.values(), key=np.nansum)
    of_others = np.random.default_rng(0).permutation(main)  # shows what chance alone gives
    for name, own in clocks.items():
        if (factor := _unit_shared_with(own, main, of_others)) is not None:
            times[name] = own * factor
        elif _A_SPAN.search(name.lower()) and _falls_within(own, main, of_others):
            times[name] = own
    yield from (Timing(name, "follow_up_length") for name in times if name not in lengths)

    flags = [name for name, size in sizes.items() if size == 2]
    for name, own in list(times.items())[:_MOST_LENGTHS]:
        signs = [sign for sign in (own < 0.97 * main, ~np.isnan(own)) if sign.any() and not sign.all()]
        for flag in flags if own is not main else ():
            if any(_go_together(statics[flag], sign) for sign in signs):
                yield Timing(flag, "other_endpoint", about=name)


def _is_named_after(name: str, events: Collection[str]) -> bool:
    """As dtime and TIMEDTH are after death."""
    letters = re.sub(r"[\W_]", "", name.lower())
    stem = re.sub("^time|time$", "", letters, count=1)
    is_like_an_event = stem in ("dth", "study") or any(event.lower().startswith(stem) for event in events)
    return stem not in ("", letters) and is_like_an_event


def _unit_shared_with(own: Floats, main: Floats, of_others: Floats) -> float | None:
    """Whoever never has an event is followed for it as long as for any other, though in any unit."""
    reach = np.fmax.reduce(own) / (np.fmax.reduce(main) or np.nan)
    for factor in (factor for factor in _BETWEEN_UNITS if 0.5 < reach * factor < 2):
        step = np.diff(np.unique(own[~np.isnan(own)])).min()
        room = 0 if factor == 1 else np.maximum(step / 2, 0.002 * own)
        is_equal, by_chance = (np.abs(own - times / factor) <= room for times in (main, of_others))
        is_often = is_equal.mean() >= max(_LEAST_EQUAL, 4 * by_chance.mean())
        if is_often and len(pd.unique(own[is_equal])) >= _FEWEST_TIMES // 2:
            return factor
    return None


def _falls_within(own: Floats, main: Floats, of_others: Floats) -> bool:
    """Never after the person's own follow-up ends, though often after another's."""
    by_chance = (own > of_others).sum()
    return bool(by_chance >= _TELLING_PEOPLE and (own > main).sum() <= by_chance / 20)


def _go_together(flag: Floats, sign: Mask) -> bool:
    known = ~np.isnan(flag)
    if known.sum() < _FEWEST_PEOPLE or min(sign[known].sum(), (~sign[known]).sum()) < 5:
        return False
    return bool(abs(np.corrcoef(flag[known], sign[known])[0, 1]) >= _LEAST_LINK)
