"""Make one value of a person's several rows in one wave."""

from __future__ import annotations

import numpy as np
import pandas as pd

from ..data.reading import Table
from ..engine.tree import Floats, Indices
from ..errors import InputError
from ..names.answers import YES_WORDS
from ..study import ColumnMapping, Repeats, Variable
from .coding import Coding, detect_coding

KEPT = {
    "first": "The first value is kept.",
    "last": "The last value is kept.",
    "mean": "Measures are averaged; classes and text keep their last value.",
    "any": "A yes/no column is yes if any row is; other columns keep their last value.",
    "lowest": "The lowest value is kept; categories without an order keep their last.",
    "highest": "The highest value is kept; categories without an order keep their last.",
}


def one_value_each(
    table: Table, variable: Variable, mapping: ColumnMapping, slot: Indices, way: Repeats
) -> pd.Series:
    """`table` has the variable's one column, in order of time, and `slot` is each row's person and wave."""
    cells = table.frame[variable.measured[0]]
    groups = cells.groupby(slot)
    if way in ("first", "last"):
        return groups.first() if way == "first" else groups.last()
    try:
        coding = detect_coding(table, variable, mapping)
        values = coding.numbers(cells)
    except InputError:  # free text
        return groups.last()
    treatment = mapping.treatment(variable.name)
    if way == "mean":
        if coding.kind != "numeric" or (treatment.is_class and treatment.kind is None):
            return groups.last()
        return pd.Series(values).groupby(slot).mean()
    rank = _rank(coding, values, way, treatment.is_class)
    if rank is None:
        return groups.last()
    order = np.argsort(np.nan_to_num(rank, nan=-np.inf), kind="stable")
    return cells.iloc[order].groupby(slot[order]).last()


def _rank(coding: Coding, values: Floats, way: Repeats, is_class: bool) -> Floats | None:
    """The row with the highest rank is kept; None keeps the last."""
    yes = [place for place, level in enumerate(coding.levels) if level.casefold() in YES_WORDS]
    is_yes_no = len(coding.levels) == 2 and len(yes) == 1 and "2" not in coding.levels
    if is_yes_no:
        values = np.where(np.isnan(values), np.nan, values == yes[0])
    has_order = coding.kind != "unordered" or (is_class and all(map(str.isdigit, coding.levels)))
    if not is_yes_no and (way == "any" or not has_order):
        return None
    return -values if way == "lowest" else values
