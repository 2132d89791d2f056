"""The table with one row for each person, whichever shape the file has."""

from __future__ import annotations

from dataclasses import dataclass, field

from ..data.reading import Table
from ..engine.tree import Floats, Indices
from ..study import Variable

MAX_CELLS = 300_000_000


@dataclass(frozen=True, eq=False)
class Visits:
    """A long file's rows, by person and then by time."""

    table: Table
    person: Indices
    time: Floats
    file_row: Indices


@dataclass(frozen=True, eq=False)
class People:
    table: Table
    notes: tuple[str, ...] = ()
    # Of a wide file:
    n_copies: int = 0
    conflict: str | None = None  # why the rows of some person cannot be made one
    # Of a long file:
    waves: tuple[str, ...] = ()
    attributes: tuple[Variable, ...] = ()
    visits: Visits | None = None
    time_unit: str = ""
    wave_ends: tuple[float, ...] = ()  # since the start; none if the visits are only numbered or named
    last_time: Floats | None = None  # of each person's last row
    last_wave: Indices | None = None  # of each person's last row; past the last wave for a later visit
    n_repeats: int = 0  # rows that shared their person and wave with an earlier one
    recorded: dict[str, Indices] = field(default_factory=dict)  # the wave that first has a static value

    @property
    def sources(self) -> dict[str, str]:
        """The long file's column behind each wave's column."""
        return {column: attribute.name for attribute in self.attributes for column in attribute.measured}
