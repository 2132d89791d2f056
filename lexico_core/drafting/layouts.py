"""Recognise a file with one row for each visit."""

from __future__ import annotations

import pandas as pd

from ..cohort.clock import person_numbers
from ..cohort.names import group_numbered_by, is_named_like_id, is_named_like_person, words_in
from ..cohort.redcap import redcap_layout
from ..errors import InputError
from ..study import LongLayout
from .windows import MOST_REGULAR_WAVES, suggest_windows

_TIME_WORDS = set(
    "year syear yr wave time timepoint visit viscode visitnum day days week weeks wk month months date "
    "period round sweep occasion session event quarter semester cycle followup exam t jahr welle "
    "annee vague".split()
)
_ONCE_IN_A_LIFE = {"birth", "born", "dob", "death", "onset", "diagnosis", "entry", "start", "end"}
_MOST_TRIED = 8


def suggest_layout(frame: pd.DataFrame) -> LongLayout | None:
    """The id and time columns, if the names and the values both say that the file is long."""
    if redcap := redcap_layout(frame):
        return redcap
    times = [name for name in frame if _TIME_WORDS.intersection(words_in(name))]
    times = [name for name in times if not _ONCE_IN_A_LIFE.intersection(words_in(name))]
    times = sorted(times, key=lambda name: len(words_in(name)))[:_MOST_TRIED]
    ids = [name for name in frame if is_named_like_id(name)][:_MOST_TRIED]
    ids += [name for name in frame.columns[:2] if name not in (*ids, *times) and _comes_in_runs(frame[name])]
    if any(map(is_named_like_person, ids)) or any(name.casefold() == "id" for name in ids):
        ids = [name for name in ids if not group_numbered_by(name)]
    ids = [name for name in ids if 2 <= frame[name].nunique() <= 0.8 * len(frame)]
    if not any(map(is_named_like_id, frame)):
        ids = ids or [
            name for name in frame.columns[2:_MOST_TRIED] if _has_each_time_once(frame, name, times)
        ]
    if (
        ids and times and frame.duplicated([ids[0], times[0]]).any()
    ):  # copies of a row are neither visits nor clashes
        frame = frame.drop_duplicates()
        ids = [name for name in ids if frame[name].nunique() <= 0.8 * len(frame)]
    fits = []
    for time in times if ids else []:
        for name in ids:
            if name == time or frame[time].nunique() < 2:
                continue
            clashes = frame.duplicated([name, time]).mean()
            key = (name,) if clashes <= 0.02 else _with_second_id(frame, name, time)
            if not key and _has_repeated_visits(frame, name, time, clashes):
                key = (name,)
            if key:
                fits.append(
                    (
                        len(key) == 1 and clashes > 0.02,
                        frame[time].nunique() > MOST_REGULAR_WAVES,
                        len(key),
                        clashes,
                        key,
                        time,
                    )
                )
    for *_, key, time in sorted(fits, key=lambda fit: fit[:4]):
        try:
            return LongLayout(key, time, suggest_windows(frame, key, time), "last")
        except InputError:
            return LongLayout(key, time, (), "last")  # reshaping will say what is wrong with the times
    return None


def _comes_in_runs(column: pd.Series) -> bool:
    """Each value's rows are together and few, as a person's visits are."""
    n_values = column.nunique()
    return n_values >= max(10, len(column) / 50) and (column != column.shift()).sum() == n_values


def _has_each_time_once(frame: pd.DataFrame, name: str, times: list[str]) -> bool:
    """Each value of the column has most of the times, and none twice, though by chance many would."""
    if name in times or not times or group_numbered_by(name) or not _comes_in_runs(frame[name]):
        return False
    sizes, n_times = frame[name].value_counts(), frame[times[0]].nunique()
    is_telling = (sizes * (sizes - 1)).sum() / 2 >= 10 * n_times and sizes.mean() >= 0.7 * n_times
    return is_telling and not frame.duplicated([name, times[0]]).any()


def _has_repeated_visits(frame: pd.DataFrame, name: str, time: str, clashes: float) -> bool:
    """Many people have several times, though some have one twice. No site or household explains that."""
    n_ids = frame[name].nunique()
    if not is_named_like_id(name) or group_numbered_by(name) or clashes > 0.6 or n_ids < 10:
        return False
    groups = [other for other in frame if group_numbered_by(other)][:_MOST_TRIED]
    is_wide = any(not frame.duplicated([group, name]).any() for group in groups)
    return not is_wide and (1 - clashes) * len(frame) >= 1.5 * n_ids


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
