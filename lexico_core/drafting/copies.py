"""Find who a wide file's rows are, so that nobody is on both sides of a split."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from .. import text
from ..cohort.people import People
from ..data.amounts import spell
from ..data.reading import Table
from ..engine.tree import Mask
from ..names.roles import group_numbered_by, is_id, is_person, is_row_number
from ..study import ColumnMapping

_A_CODE = r"[\w-]*[^\W\d][\w-]*"  # with a letter, so that it is no number or date
_MOST_TRIED = 12
_COLUMNS_HASHED = 24
_BY_CHANCE = 1e-4  # how likely two different people may be to share a whole row


def with_identity(frame: pd.DataFrame, mapping: ColumnMapping) -> ColumnMapping:
    """Choose the columns that identify a person. A household's or a site's number does not."""
    names = sorted(frame, key=lambda name: (not is_person(name), name))
    groups = list(filter(group_numbered_by, names))[:_MOST_TRIED]
    others = [name for name in names if name not in groups and not is_row_number(name)]
    own = list(filter(is_id, others)) or [name for name in others if _counts_people(frame[name])]
    keys: list[tuple[str, ...]] = [
        (name,) for name in own[:_MOST_TRIED] if _has_id(frame, (name,)).mean() >= 0.5
    ]
    keys += [(group, *key) for key in keys for group in groups]  # numbers may start again in each household
    if key := next((key for key in keys if not _repeated(frame, key).any()), None):
        return replace(mapping, ids=key)
    for key in sorted(keys, key=lambda key: _disagreements(frame, key).any()):
        repeated, disagreeing = _repeated(frame, key).mean(), _disagreements(frame, key).mean()
        if (
            not disagreeing
            or (is_person(key[-1]) and repeated < 0.8)
            or (repeated < 0.4 and disagreeing < 0.1)
        ):
            return replace(mapping, ids=key)
    if _has_copied_rows(frame):
        return replace(mapping, drop_identical=True)
    numbers = [name for name in filter(is_row_number, names) if frame[name].is_unique]
    return replace(mapping, ids=tuple(name for name in numbers if _counts_people(frame[name]))[:1])


def without_copies(table: Table, mapping: ColumnMapping) -> People:
    frame, ids = table.frame, mapping.ids if set(mapping.ids) <= set(table.frame) else ()
    people = People(table, ids=() if mapping.in_file_order else ids)
    if not ids and not mapping.drop_identical:
        return people
    is_copy = _repeated(frame, ids) if ids else _identical(frame)
    if not is_copy.any():
        return people
    return replace(
        people,
        table=replace(table, frame=frame[~is_copy].reset_index(drop=True)),
        notes=(f"Dropped as a copy of an earlier row: {text.counted(int(is_copy.sum()), 'row')}.",),
        n_copies=int(is_copy.sum()),
        conflict=_conflict(frame, ids) if ids else None,
    )


def _counts_people(cells: pd.Series) -> bool:
    """Whatever its name: whole numbers that run on without holes, most of them once, or a code for each."""
    if len(cells) < 50 or cells.head(50).nunique() < 25 or cells.hasnans:
        return False
    if not is_numeric_dtype(cells):
        return cells.is_unique and bool(cells.astype(str).str.fullmatch(_A_CODE).all())
    return not (cells % 1).any() and cells.nunique() >= max(
        50, 0.6 * len(cells), 0.95 * (cells.max() - cells.min())
    )


def _has_id(frame: pd.DataFrame, ids: tuple[str, ...]) -> Mask:
    """A negative number is a code for an unknown id."""
    known = [frame[name] >= 0 if is_numeric_dtype(frame[name]) else frame[name].notna() for name in ids]
    return np.logical_and.reduce([column.to_numpy(bool) for column in known])


def _repeated(frame: pd.DataFrame, ids: tuple[str, ...]) -> Mask:
    return frame.duplicated(list(ids)).to_numpy() & _has_id(frame, ids)


def _content(frame: pd.DataFrame) -> pd.DataFrame:
    """Without row numbers, in which copies differ."""
    numbers = [name for name in frame if is_row_number(name) and frame[name].is_unique]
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
        "read it as one row for each visit (on Data, or by --id and --time), or change what identifies a "
        "person (--no-id)."
    )


def _has_copied_rows(frame: pd.DataFrame) -> bool:
    """People with few and coarse answers share a row by chance."""
    copies = _content(frame)[_identical(frame)].head(200)
    if copies.empty:
        return False
    shares = [
        copies[name].astype(object).map(frame[name].value_counts(normalize=True)).fillna(1).to_numpy(float)
        for name in sorted(copies)[:300]
    ]
    # Columns are correlated, so only the rarest few count as independent.
    chance = np.sort(shares, axis=0)[:8].prod(axis=0) * len(frame)
    return bool(np.median(chance) < _BY_CHANCE)
