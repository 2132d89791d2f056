"""Find columns that exist only because of some outcome, as a cause of death does."""

from __future__ import annotations

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from ..cohort.coding import numbers_of
from ..cohort.names import words_in
from ..data.reading import Table
from ..engine.tree import Floats, Mask
from ..study import ColumnMapping, Timing

_MOST_CLASSES = 7
_DETAILS = {"cause", "cod", "type", "subtype", "kind", "place", "reason"}
_OF_A_DEATH = re.compile("(?i)dth|death|dead|died|mort(?!g)|fatal")
_NOTHING = re.compile(
    r"(?i)none|alive|not applicable|inapplicable|does not apply|n\.? ?a\.?|no \w+|keine?|entfällt"
)
_BY_CHANCE = 1e-6
_MOST_STRAYS = 0.03
_BLOCK = 256


def consequences(sample: Table, mapping: ColumnMapping, suspects: dict[str, Floats]) -> Iterator[Timing]:
    """Each is in doubt only while that outcome is predicted."""
    grouped = mapping.grouped
    gappy = {c: _has_value(sample.frame[c], values) for c, values in suspects.items() if c not in grouped}
    gappy = {column: present for column, present in gappy.items() if 0 < present.mean() < 0.95}
    if not gappy:
        return
    classes: dict[str, Floats] = {}
    for variable in mapping.variables(sample.frame.columns):
        values = (
            numbers_of(sample, variable, mapping)
            if all(c in sample.frame for c in variable.measured)
            else None
        )
        if values is not None and len(pd.unique(values.ravel())) <= _MOST_CLASSES:
            classes |= {column: own for column, own in zip(variable.columns, values.T, strict=True) if column}
    names, outcomes = list(classes), np.column_stack([np.empty((len(sample.frame), 0)), *classes.values()])
    # One cause among several is a small part of all deaths.
    least_shares = np.array([0 if _is_a_detail(column) else 0.3 for column in gappy])
    pairs = only_for_a_class(np.array([*gappy.values()]), outcomes, least_shares)
    for column, is_tied in zip(gappy, pairs, strict=True):
        if found := [names[place] for place in np.flatnonzero(is_tied) if names[place] != column]:
            yield Timing(column, "only_for_a_class", outcomes=tuple(found))


def _has_value(cells: pd.Series, values: Floats) -> Mask:
    """A word such as "not applicable" stands in for a blank, and so does a cause or a type of 0."""
    present = ~np.isnan(values)
    if not is_numeric_dtype(cells):
        return present & ~cells.isin([c for c in cells.unique() if _NOTHING.fullmatch(str(c))]).to_numpy()
    return present & (values != 0) if _is_a_detail(str(cells.name)) else present


def _is_a_detail(name: str) -> bool:
    return not _DETAILS.isdisjoint(words_in(name)) or _OF_A_DEATH.search(name) is not None


def only_for_a_class(present: Mask, outcomes: Floats, least_shares: Floats) -> Mask:
    """Columns × outcomes: whether one class alone has a value, and at least that share of the class.

    `present` is columns × people, and `outcomes` people × outcomes.
    """
    found = np.zeros((len(present), outcomes.shape[1]), dtype=bool)
    has_value = present.astype(np.float32)
    for start in range(0, outcomes.shape[1], _BLOCK):
        block = outcomes[:, start : start + _BLOCK]
        is_left = ~np.isnan(block)
        n_known, n_people = has_value @ is_left.astype(np.float32), is_left.sum(axis=0)
        while is_left.any():  # each outcome's lowest class that is left
            in_class = block == np.where(is_left, block, np.inf).min(axis=0)
            is_left &= ~in_class
            n_cases, size = has_value @ in_class.astype(np.float32), in_class.sum(axis=0)
            n_strays, share = n_known - n_cases, np.maximum(size, 1) / np.maximum(n_people, 1)
            chance = n_cases * np.log(share) + n_strays * np.log(np.maximum(n_known, 1))
            # A few slips are allowed where the class is the smaller, so that chance gives far more.
            is_alone = n_strays <= _MOST_STRAYS * n_known * (share <= 0.5)
            is_telling = (n_cases >= least_shares[:, None] * size) & (chance < np.log(_BY_CHANCE))
            found[:, start : start + _BLOCK] |= is_alone & is_telling
    return found
