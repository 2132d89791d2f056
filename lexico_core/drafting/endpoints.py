"""Find a study's other endpoints: the times to further events, and the flags that go with them."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator
from itertools import permutations

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from ..cohort.at_risk import chance_to_outlast
from ..cohort.clock import read_clock
from ..cohort.coding import numbers_of
from ..cohort.names import words_in
from ..cohort.spans import DAYS_IN
from ..data.amounts import YES_WORDS, spell
from ..data.reading import Table
from ..engine.tree import Floats, Mask
from ..errors import InputError
from ..study import ColumnMapping, Timing, Variable
from .follow_up import correlations, is_already_known, looks_ahead, plain
from .time_choice import is_a_start

_FEWEST_TIMES = 15
_LEAST_EQUAL = 0.15
_LEAST_LINK, _CLOSE_LINK = 0.6, 0.9
_MOST_LENGTHS = 20
_TELLING_PEOPLE = 10
_RATIOS = DAYS_IN["week"], DAYS_IN["year"] / DAYS_IN["month"], DAYS_IN["month"], DAYS_IN["year"]
_BETWEEN_UNITS = (1, *(factor for ratio in _RATIOS for factor in (ratio, 1 / ratio)))
_SPANS = ["time", "days", "weeks", "months", "years"]
_SURE_MARKS = [*"t tt tto ed py".split(), *(f"{span}to" for span in _SPANS)]
_OTHER_MARKS = [*"d y yr yrs".split(), *_SPANS]  # these also say how long a habit has lasted
_OF_AN_EVENT = re.compile(r"\b(incident|inc|new|event|flag|ind)\b")
_NO_START = re.compile(
    r"\b(birth|born|dob|end|exit|last|final|stop|death|event|censor|follow|extract|export|updat)"
)
_LEAST_OUTLASTING = 0.55
_MOST_AGES = 12
_AN_AGE = re.compile(r"\b(age|year\b|yr\b)")


def late_endpoints(
    sample: Table, mapping: ColumnMapping, statics: dict[str, Floats], settled: dict[str, Timing]
) -> Iterator[Timing]:
    """Among the `statics`, with the help of the columns that the names have `settled`."""
    frame, grouped = sample.frame, mapping.grouped
    late = {c: t.reason for c, t in settled.items() if c in frame and c not in grouped}

    def read(columns: Iterable[str]) -> dict[str, Floats]:
        values = {c: numbers_of(sample, Variable(c, (c,)), mapping) for c in columns}
        return {c: np.full(len(frame), np.nan) if own is None else own[:, 0] for c, own in values.items()}

    spans = [c for c, reason in late.items() if reason == "follow_up_length" or looks_ahead(c)]
    lengths = read(c for c in spans if is_numeric_dtype(frame[c]))
    events = read(c for c, reason in late.items() if reason == "follow_up_name")
    numbers = {c: v for c, v in statics.items() if is_numeric_dtype(frame[c]) or len(pd.unique(v)) <= 3}
    found = list(_other_endpoints(numbers, lengths, events, {c for c in numbers if _is_yes_or_no(frame[c])}))
    yield from found
    if lengths:
        ages = [c for c in frame if c not in grouped and _AN_AGE.search(" ".join(words_in(c)))]
        yield from _ages_at_exit(read(ages[:_MOST_AGES]), lengths)
    dates = [name for name, why in mapping.ignored if why.code == "dates" and name in frame]
    yield from _flags_with_dates(frame[dates], numbers, bool(lengths or events))
    yield from _details(
        statics, events | lengths | {t.column: numbers[t.column] for t in found if t.column in numbers}
    )


def _details(statics: dict[str, Floats], late: dict[str, Floats]) -> Iterator[Timing]:
    """Columns that have a value for just those who have some later event, or a time to it."""
    gaps = {name: np.isnan(v) * 1.0 for name, v in statics.items() if name not in late and np.isnan(v).any()}
    signs = []
    for name, values in late.items():
        if _n_values(values) == 2:
            signs.append((name, values == np.fmax.reduce(values)))
        elif np.isnan(values).mean() > 0.3:  # fewer gaps may be a form that some never filled in
            signs.append((name, np.isnan(values)))
    for column, name in _best_matches(gaps, signs, _CLOSE_LINK):
        yield Timing(column, "other_endpoint", about=name)


def _is_yes_or_no(cells: pd.Series) -> bool:
    """Unlike "Own" and "Rent"."""
    return is_numeric_dtype(cells) or any(
        spell(cell).casefold() in YES_WORDS for cell in cells.dropna().unique()
    )


def _n_values(values: Floats) -> int:
    return len(pd.unique(values[~np.isnan(values)]))


def _other_endpoints(
    statics: dict[str, Floats], lengths: dict[str, Floats], events: dict[str, Floats], plain_flags: set[str]
) -> Iterator[Timing]:
    """Among the `statics`. The names have already shown `lengths` of follow-up, and `events`."""
    sizes = {name: _n_values(values) for name, values in statics.items()}
    clocks = {name: statics[name] for name, size in sizes.items() if size >= _FEWEST_TIMES}
    flags = {name: statics[name] for name, size in sizes.items() if size == 2}
    times = lengths | {name: own for name, own in clocks.items() if _is_named_after(name, events)}
    for name, flag in _ended_by_a_flag(
        clocks | lengths, {f: flags[f] for f in flags if f in plain_flags} | events
    ):
        times[name] = lengths[name] if name in lengths else clocks[name]
        yield Timing(flag, "other_endpoint", about=name)
    if not times:
        return
    main = max(times.values(), key=np.nansum)
    of_others = np.random.default_rng(0).permutation(main)  # shows what chance alone gives
    for name, own in clocks.items():
        if (factor := _unit_shared_with(own, main, of_others)) is not None:
            times[name] = own * factor
        elif any(span in name.lower() for span in _SPANS) and _falls_within(own, main, of_others):
            times[name] = own
    yield from (Timing(name, "follow_up_length") for name in times if name not in lengths)

    signs = [
        (name, sign)
        for name, own in list(times.items())[:_MOST_LENGTHS]
        for sign in (own < 0.97 * main, ~np.isnan(own))
        if own is not main
    ]
    for flag, name in _best_matches(flags, signs, _LEAST_LINK):
        yield Timing(flag, "other_endpoint", about=name)


def _ages_at_exit(ages: dict[str, Floats], lengths: dict[str, Floats]) -> Iterator[Timing]:
    """An age or a year that is another one plus the length of follow-up, in any unit."""
    for late, early in permutations(ages, 2):
        gap = ages[late] - ages[early]
        links = correlations(gap[:, None], np.column_stack([*lengths.values()]))[0]
        if links.max() >= _CLOSE_LINK and not (gap < 0).any():
            yield Timing(late, "other_endpoint", about=list(lengths)[links.argmax()])


def _flags_with_dates(dates: pd.DataFrame, statics: dict[str, Floats], is_followed: bool) -> Iterator[Timing]:
    """A yes for those who have some date. It is history only if the dates are shown to precede the start."""
    flags = {n: v for n, v in statics.items() if _n_values(v) == 2 and not is_already_known(n)}
    whole = [name for name in dates if dates[name].notna().mean() >= 0.95]
    starts = [name for name in whole if not _NO_START.search(" ".join(words_in(name)))]
    start = max(starts, key=is_a_start, default=None)
    signs = [(name, dates[name].notna().to_numpy()) for name in dates if name not in whole]
    for flag, name in _best_matches(flags, signs, _CLOSE_LINK):
        share = _share_after(dates[name], dates[start]) if start else None
        if is_followed if share is None else share > 0.1:
            yield Timing(flag, "other_endpoint", about=name)


def _share_after(dates: pd.Series, starts: pd.Series) -> float | None:
    both = dates.notna() & starts.notna()
    cells = pd.concat([starts[both], dates[both]]).astype(object).rename(dates.name)
    try:
        clock = read_clock(cells, np.zeros(len(cells), dtype=np.intp))
    except InputError:
        return None
    first, second = np.split(clock.times, 2)
    return None if clock.since_first is None else float((second > first).mean())


def _ended_by_a_flag(clocks: dict[str, Floats], flags: dict[str, Floats]) -> Iterator[tuple[str, str]]:
    """As edrel is by rel: it is named after the flag, and the people with a no were followed for longer."""
    flag_named = {plain(_OF_AN_EVENT.sub("", " ".join(words_in(flag)))): flag for flag in flags}
    flag_named |= {plain(flag): flag for flag in flags}
    for name, own in clocks.items():
        letters = plain(name)
        for mark in (*_SURE_MARKS, *_OTHER_MARKS):
            for stem in (letters.removeprefix(mark), letters.removesuffix(mark)):
                flag = flag_named.get(stem) if stem not in (letters, "") else None
                if flag and _is_cut_short(own, flags[flag], mark in _SURE_MARKS):
                    yield name, flag


def _is_cut_short(times: Floats, flag: Floats, is_sure: bool) -> bool:
    no, yes = times[flag == np.fmin.reduce(flag)], times[flag == np.fmax.reduce(flag)]
    chance = chance_to_outlast(no, yes)
    if np.fmin.reduce(flag) == 1:  # either of 1 and 2 may be the yes
        chance = max(chance, 1 - chance) * is_sure
    least = max(_LEAST_OUTLASTING, 0.5 + 1 / np.sqrt(max(1, min(len(no), len(yes)))))
    return bool(chance >= least and np.nanmin(times) >= 0)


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


def _best_matches(
    flags: dict[str, Floats], signs: list[tuple[str, Mask]], least: float
) -> list[tuple[str, str]]:
    """Each flag with the name of the sign that it goes with most, if their correlation is at least this."""
    signs = [(name, sign) for name, sign in signs if min(sign.sum(), (~sign).sum()) >= 5]
    if not flags or not signs:
        return []
    links = np.abs(
        correlations(np.column_stack([*flags.values()]), np.column_stack([s for _, s in signs]).astype(float))
    )
    return [
        (flag, signs[own.argmax()][0]) for flag, own in zip(flags, links, strict=True) if own.max() >= least
    ]
