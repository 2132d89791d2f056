"""Which variables are no predictors at any moment, and why."""

from __future__ import annotations

import re

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from ..cohort.coding import MAX_LEVELS, gap_spellings, stray_words, value_counts
from ..cohort.people import People
from ..data.amounts import amounts_of
from ..data.reading.serials import holds_serials
from ..engine.tree import Floats
from ..names.roles import group_numbered_by, is_id, is_row_number
from ..reasons import AN_ID, Why
from ..study import ColumnMapping, Variable

_MANY_CATEGORIES = 100
_FEW_GROUPS = 20
_SAMPLE_ROWS = 3000
_A_FULL_DATE = re.compile(r"(19|20)\d\d([-/.]\d{1,2}){2}|(\d{1,2}[-/.]){2}(19|20)\d\d")


def why_ignore(people: People, variable: Variable, mapping: ColumnMapping) -> Why | None:
    columns = [people.table.frame[name] for name in variable.measured]
    group = group_numbered_by(variable.name) if variable.static else None
    if group and (is_id(variable.name) or group == "households"):
        n_groups = columns[0].nunique()
        if _FEW_GROUPS < n_groups < columns[0].count():
            return Why("group_number", group)
    if all(map(holds_serials, columns)):
        return Why("dates")
    if _numbers_the_rows(people, variable):
        return Why("row_number")
    if all(map(is_numeric_dtype, columns)):
        arrays = [column.to_numpy(float, na_value=np.nan) for column in columns]
        if not any(np.fmin.reduce(values) < np.fmax.reduce(values) for values in arrays):
            return Why("empty") if all(np.isnan(values).all() for values in arrays) else Why("constant")
        if not _is_numeric_id(variable, arrays):
            return None
        is_shared = variable.static and columns[0].nunique() < columns[0].count()
        return Why("shared_number") if is_shared else AN_ID
    counts = value_counts(columns)
    if len(counts) <= 1:
        return Why("constant") if len(counts) else Why("empty")
    if len(counts) > _FEW_GROUPS and is_id(variable.name):
        return AN_ID
    if any(name in people.table.value_labels for name in variable.measured):
        return None
    codes = gap_spellings(mapping.codes_of(variable.name), {})
    common = (spelling for spelling, _ in counts.most_common(_SAMPLE_ROWS) if spelling not in codes)
    amounts = amounts_of(common)
    words = [spelling for spelling, amount in amounts.items() if np.isnan(amount)]
    if not words or stray_words(counts, amounts):
        return None
    if all(map(_A_FULL_DATE.match, words)):
        return Why("dates")
    is_date = re.match(r"\d{1,4}[-/.]\d{1,2}[-/.]\d", words[0])
    # Many values are categories only if, on average, each is shared by several people.
    most = (
        _MANY_CATEGORIES
        if is_date
        else np.clip(counts.total() / len(columns) / 5, _MANY_CATEGORIES, MAX_LEVELS)
    )
    if len(counts) > most or len(counts) > max(15, counts.total() / 2):
        return Why("dates") if is_date else Why("free_text")
    return None


def _is_numeric_id(variable: Variable, arrays: list[Floats]) -> bool:
    if not is_id(variable.name):
        return variable.static and counts_rows(arrays[0])
    values = np.concatenate(arrays)
    values = values[~np.isnan(values)]
    return bool((values == np.rint(values)).all() and len(pd.unique(values)) > min(20, len(arrays[0]) / 2))


def counts_rows(values: Floats) -> bool:
    """Whole numbers, each of them once, and mostly in even steps."""
    if len(values) < 10 or len(set(values[:50])) < len(values[:50]) or not (values == np.rint(values)).all():
        return False
    steps = np.diff(np.sort(values))
    return bool(
        steps.min() > 0 and np.median(steps) == steps.min() and (len(values) >= 50 or np.ptp(steps) == 0)
    )


def _numbers_the_rows(people: People, variable: Variable) -> bool:
    """In a long file, the step from one person's row number to the next tells how many visits they had."""
    visits = people.visits
    if (
        visits is None
        or variable.static
        or not is_numeric_dtype(column := visits.table.frame.get(variable.name))
    ):
        return False
    return (is_row_number(variable.name) and column.is_unique) or counts_rows(
        column.to_numpy(float, na_value=np.nan)
    )
