"""The table with one row for each person, whichever shape the file has."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from ..data.reading import Table
from ..data.waves import Grouping
from ..engine.tree import Floats, Indices, Mask
from ..study import LongLayout, Variable

MAX_CELLS = 300_000_000


@dataclass(frozen=True, eq=False)
class Visits:
    """A long file's rows, by person and then by time."""

    layout: LongLayout
    table: Table  # without missing codes
    person: Indices
    time: Floats  # since the start
    wave: Indices  # past the last wave for a visit after the last window
    unit: str

    @property
    def is_first(self) -> Mask:
        return np.r_[True, np.diff(self.person) > 0]


@dataclass(frozen=True, eq=False)
class People:
    table: Table
    notes: tuple[str, ...] = ()
    ids: tuple[str, ...] = ()  # by which the people are drawn; without any, by their rows
    # Of a wide file:
    n_copies: int = 0
    conflict: str | None = None  # why the rows of some person cannot be made one
    # Of a long file:
    waves: tuple[str, ...] = ()
    attributes: tuple[Variable, ...] = ()
    visits: Visits | None = None
    n_repeats: int = 0  # rows that shared their person and wave with an earlier one

    @property
    def sources(self) -> dict[str, str]:
        """The long file's column behind each wave's column."""
        return {column: attribute.name for attribute in self.attributes for column in attribute.measured}

    @property
    def grouping(self) -> Grouping:
        """A long file's own grid."""
        return Grouping(self.waves, {a.name: list(a.columns) for a in self.attributes})

    @property
    def order(self) -> Indices:
        """The rows by id, so that nothing that is drawn at random depends on how the file is sorted."""
        frame = self.table.frame
        return np.lexsort([np.arange(len(frame)), *(ranks_in(frame[name]) for name in self.ids[::-1])])


def ranks_in(cells: pd.Series) -> Indices:
    """Each value's place among the distinct ones in order; -1 for a gap."""
    return pd.factorize(cells if is_numeric_dtype(cells) else cells.astype("str"), sort=True)[0]
