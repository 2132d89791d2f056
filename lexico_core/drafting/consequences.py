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
    for column, present in gappy.items():
        # One cause among several is a small part of all deaths.
        places = only_for_a_class(present, outcomes, 0 if _is_a_detail(column) else 0.3)
        if found := [names[place] for place in places if names[place] != column]:
            yield Timing(column, "only_for_a_class", outcomes=tuple(found))


def _has_value(cells: pd.Series, values: Floats) -> Mask:
    """A word such as "not applicable" stands in for a blank, and so does a cause or a type of 0."""
    present = ~np.isnan(values)
    if not is_numeric_dtype(cells):
        return present & ~cells.isin([c for c in cells.unique() if _NOTHING.fullmatch(str(c))]).to_numpy()
    return present & (values != 0) if _is_a_detail(str(cells.name)) else present


def _is_a_detail(name: str) -> bool:
    return not _DETAILS.isdisjoint(words_in(name)) or _OF_A_DEATH.search(name) is not None


def only_for_a_class(present: Mask, outcomes: Floats, least_share: float) -> list[int]:
    """The outcomes for which only one class has a value in this column, as the dead alone have a cause."""
    found = []
    own = outcomes[present]
    first = np.sort(own[:25], axis=0)  # their median is the class, if there is one
    usual = first[np.maximum((~np.isnan(first)).sum(axis=0) - 1, 0) // 2, np.arange(own.shape[1])]
    usual[np.isnan(usual)] = np.fmax.reduce(own[:, np.isnan(usual)])
    n_cases, n_known = (own == usual).sum(axis=0), (~np.isnan(own)).sum(axis=0)
    for place in np.flatnonzero((n_cases > 0) & (n_cases >= (1 - _MOST_STRAYS) * n_known)).tolist():
        in_class = outcomes[~np.isnan(outcomes[:, place]), place] == usual[place]
        n_strays, share = n_known[place] - n_cases[place], in_class.mean()
        # A few slips in the file are allowed where the class is the smaller, so that chance gives far more.
        chance = n_cases[place] * np.log(share) + n_strays * np.log(n_known[place])
        if n_cases[place] >= least_share * in_class.sum() and chance < np.log(_BY_CHANCE):
            found += [place] if n_strays == 0 or share <= 0.5 else []
    return found
