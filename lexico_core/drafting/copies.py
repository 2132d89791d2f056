"""Find who a wide file's rows are, so that nobody is on both sides of a split."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from .. import text
from ..cohort.names import group_numbered_by, is_named_like_id, is_named_like_person, is_named_like_row_number
from ..cohort.people import People
from ..data.amounts import spell
from ..data.reading import Table
from ..engine.tree import Mask
from ..study import ColumnMapping
from .layouts import suggest_layout

_MOST_TRIED = 12
_COLUMNS_HASHED = 24
_BY_CHANCE = 1e-4  # how likely two different people may be to share a whole row


def with_identity(frame: pd.DataFrame, mapping: ColumnMapping) -> ColumnMapping:
    """Choose the columns that identify a person. A household's or a site's number does not."""
    named = [name for name in frame if is_named_like_id(name) and not is_named_like_row_number(name)]
    first = next((name for name in frame if not is_named_like_row_number(name)), None)
    named += [first] if first and not named and _counts_people(frame[first]) else []
    groups = [name for name in frame if group_numbered_by(name)][:_MOST_TRIED]
    own = sorted((name for name in named if name not in groups), key=lambda n: not is_named_like_person(n))
    keys: list[tuple[str, ...]] = [
        (name,) for name in own[:_MOST_TRIED] if _has_id(frame, (name,)).mean() >= 0.5
    ]
    # A person's number may start again in each household.
    keys += [(group, *key) for key in keys for group in groups]
    repeats = {}
    for key in keys:
        repeats[key] = _repeated(frame, key)
        if not repeats[key].any():
            return replace(mapping, ids=key)
    for key, repeated in repeats.items():
        if not _disagreements(frame, key).any() and repeated.any():
            return replace(mapping, ids=key)
    for key, repeated in repeats.items():
        is_personal = is_named_like_person(key[-1]) and repeated.mean() < 0.8
        few_disagree = repeated.mean() < 0.4 and _disagreements(frame, key).mean() < 0.1
        if (is_personal or few_disagree) and suggest_layout(frame) is None:
            return replace(mapping, ids=key)
    return replace(mapping, drop_identical=_has_copied_rows(frame))


def without_copies(table: Table, mapping: ColumnMapping) -> People:
    frame, ids = table.frame, mapping.ids
    if ids and set(ids) <= set(frame):
        is_copy = _repeated(frame, ids)
    elif mapping.drop_identical:
        is_copy, ids = _identical(frame), ()
    else:
        return People(table)
    if not is_copy.any():
        return People(table)
    return People(
        replace(table, frame=frame[~is_copy].reset_index(drop=True)),
        (f"Dropped as a copy of an earlier row: {text.counted(int(is_copy.sum()), 'row')}.",),
        int(is_copy.sum()),
        _conflict(frame, ids) if ids else None,
    )


def _counts_people(column: pd.Series) -> bool:
    """Whatever its name: whole numbers that run on without holes, most of them once."""
    if not is_numeric_dtype(column) or column.hasnans or (column % 1).any():
        return False
    return column.nunique() >= max(50, 0.6 * len(column), 0.95 * (column.max() - column.min()))


def _has_id(frame: pd.DataFrame, ids: tuple[str, ...]) -> Mask:
    """A negative number is a code for an unknown id."""
    known = [frame[name] >= 0 if is_numeric_dtype(frame[name]) else frame[name].notna() for name in ids]
    return np.logical_and.reduce([column.to_numpy(bool) for column in known])


def _repeated(frame: pd.DataFrame, ids: tuple[str, ...]) -> Mask:
    return frame.duplicated(list(ids)).to_numpy() & _has_id(frame, ids)


def _content(frame: pd.DataFrame) -> pd.DataFrame:
    """Without row numbers, in which copies differ."""
    numbers = [name for name in frame if is_named_like_row_number(name) and frame[name].is_unique]
    return frame.drop(columns=numbers) if len(numbers) < frame.shape[1] else frame


def _identical(frame: pd.DataFrame) -> Mask:
    """A few columns rule out most rows, so only the rest are compared in full."""
    content = _content(frame)
    some = content.iloc[:, :: max(1, content.shape[1] // _COLUMNS_HASHED)]
    suspects = pd.util.hash_pandas_object(some, index=False).duplicated(keep=False).to_numpy()
    found = np.zeros(len(frame), dtype=bool)
    found[suspects] = content[suspects].duplicated()
    return found


def _disagreements(frame: pd.DataFrame, ids: tuple[str, ...]) -> Mask:
    return _repeated(frame, ids) & ~_identical(frame)


def _conflict(frame: pd.DataFrame, ids: tuple[str, ...]) -> str | None:
    clashing = frame[_disagreements(frame, ids)].drop_duplicates(list(ids))
    if clashing.empty:
        return None
    person = clashing.iloc[0][list(ids)]
    rows = _content(frame)[(frame[list(ids)] == person).all(axis=1)]
    who = ", ".join(f"{name} {text.shortened(spell(person[name]), 40)}" for name in ids)
    differing = [name for name in rows if rows[name].nunique(dropna=False) > 1]
    others = f" So do those of {text.people(len(clashing) - 1)} more." if len(clashing) > 1 else ""
    return (
        f"The {len(rows)} rows of {who} disagree in {text.quoted(differing)}.{others} Correct the file, "
        "read it as one row for each visit, or change what identifies a person (on Data, or by --no-id)."
    )


def _has_copied_rows(frame: pd.DataFrame) -> bool:
    """People with few and coarse answers share a row by chance."""
    copies = _content(frame)[_identical(frame)].head(200)
    if copies.empty:
        return False
    shares = [
        copies[name].astype(object).map(frame[name].value_counts(normalize=True)).fillna(1).to_numpy(float)
        for name in copies.columns[:300]
    ]
    # Columns are correlated, so only the rarest few count as independent.
    chance = np.sort(shares, axis=0)[:8].prod(axis=0) * len(frame)
    return bool(np.median(chance) < _BY_CHANCE)
