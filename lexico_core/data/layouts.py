"""Recognise a file with one row for each visit."""

from __future__ import annotations

import re

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from ..errors import InputError
from ..study import LongLayout
from .long import person_numbers, read_clock

_TIME_WORDS = set(
    "year yr wave time timepoint visit viscode visitnum day days week weeks wk month months date period "
    "round "
    "sweep occasion session event quarter semester cycle followup exam t jahr welle annee vague".split()
)
_ONCE_IN_A_LIFE = {"birth", "born", "dob", "death", "onset", "diagnosis", "entry", "start", "end"}
_ID_WORDS = set(
    "id ids nr idcode idauniq idno pid pidp eid rid ptid uid uuid seqn patno hhid hhidpn caseid subjid "
    "usubjid "
    "mergeid xwaveid rowid rowname rownames".split()
)
_WHOLE_ID_NAMES = set("subject subj patient participant person respondent case index row key no".split())
_MOST_TRIED = 8
_MOST_REGULAR_WAVES = 30


def words_in(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]


def is_named_like_id(name: str) -> bool:
    words = words_in(name)
    return bool(_ID_WORDS.intersection(words)) or "".join(words).removesuffix("id") in _WHOLE_ID_NAMES


def suggest_layout(frame: pd.DataFrame) -> LongLayout | None:
    """The id and time columns, if the names and the values both say that the file is long."""
    times = [name for name in frame if _TIME_WORDS.intersection(words_in(name))]
    times = [name for name in times if not _ONCE_IN_A_LIFE.intersection(words_in(name))]
    times = sorted(times, key=lambda name: len(words_in(name)))[:_MOST_TRIED]
    ids = [name for name in frame if is_named_like_id(name)][:_MOST_TRIED]
    ids += [name for name in frame.columns[:2] if name not in (*ids, *times) and _comes_in_runs(frame[name])]
    ids = [name for name in ids if 2 <= frame[name].nunique() <= 0.8 * len(frame)]
    fits = []
    for time in times if ids else []:
        for name in ids:
            if name == time or frame[time].nunique() < 2:
                continue
            clashes = frame.duplicated([name, time]).mean()
            key = (name,) if clashes <= 0.02 else _with_second_id(frame, name, time)
            if key:
                fits.append((frame[time].nunique() > _MOST_REGULAR_WAVES, len(key), clashes, key, time))
    for *_, key, time in sorted(fits, key=lambda fit: fit[:3]):
        try:
            return LongLayout(key, time, suggest_windows(frame, key, time), "last")
        except InputError:
            return LongLayout(key, time, (), "last")  # reshaping will say what is wrong with the times
    return None


def _comes_in_runs(column: pd.Series) -> bool:
    """Each value's rows are together and few, as a person's visits are."""
    n_values = column.nunique()
    return n_values >= max(10, len(column) / 50) and (column != column.shift()).sum() == n_values


def _with_second_id(frame: pd.DataFrame, name: str, time: str) -> tuple[str, ...]:
    """An id may be unique only within a site."""
    if not is_named_like_id(name):
        return ()
    keys = [
        (other, name)
        for other in frame.columns[:20]
        if other not in (name, time) and not frame.duplicated([other, name, time]).any()
    ]
    sizes = {key: person_numbers(frame, key).max() + 1 for key in keys}
    return min((key for key in keys if sizes[key] <= 0.6 * len(frame)), key=sizes.__getitem__, default=())


def suggest_windows(frame: pd.DataFrame, ids: tuple[str, ...], time: str) -> tuple[float, ...]:
    """None for regular visits. Otherwise four windows over the time for which most people were followed."""
    if frame[time].nunique() <= _MOST_REGULAR_WAVES:
        return ()
    person = person_numbers(frame, ids)
    clock = read_clock(frame[time], person)
    if not is_numeric_dtype(frame[time]) and clock.since_first is None:
        return ()
    spans = (
        pd.Series(clock.for_windows()).replace([np.inf, -np.inf], np.nan).groupby(person).agg(["min", "max"])
    )
    start, end = spans["min"].median(), spans["max"][spans["max"] > spans["min"]].quantile(0.3)
    if not start < end:
        return ()
    digits = 1 - int(np.floor(np.log10((end - start) / 3)))
    return tuple(dict.fromkeys(round(float(edge), digits) + 0.0 for edge in np.linspace(start, end, 4)))
