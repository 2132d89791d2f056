"""What goes into a read and what comes out."""

from collections.abc import Callable
from dataclasses import dataclass, field

import pandas as pd

from lexico_core.study import ReadOptions

ValueLabels = dict[str, dict[float | str, str]]


@dataclass(frozen=True)
class Storage:
    """How a column looks to another program that opens the same file."""

    decimal: str = "."
    has_groups: bool = False  # with a decimal comma: whether points part the thousands
    is_whole: bool = False  # with such groups: so that a fraction can only be a misread thousand
    largest_fraction: float | None = None  # if a workbook holds 0.5 for 50%: the most that is plausible
    holds_codes: bool = False  # where the table has their labels


@dataclass(frozen=True, eq=False)
class Table:
    """A file's data, with an account of how it was read."""

    frame: pd.DataFrame
    name: str = ""
    digest: str = ""  # SHA-256 of the file's bytes
    format: str = ""
    options: ReadOptions = field(default_factory=ReadOptions)  # those that were used
    sheets: tuple[str, ...] = ()
    first_rows: tuple[tuple[str, ...], ...] = ()
    notes: tuple[str, ...] = ()
    value_labels: ValueLabels = field(default_factory=dict)
    column_labels: dict[str, str] = field(default_factory=dict)  # what the file says that a column holds
    accented_words: tuple[str, ...] = ()  # a few that show whether the encoding is right
    storage: dict[str, Storage] = field(default_factory=dict)
    # Reads the file again, and settles what was guessed as the given options do.
    read_like: Callable[[ReadOptions], "Table"] | None = field(default=None, repr=False)
