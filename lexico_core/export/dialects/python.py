"""Python, with the standard library alone."""

from __future__ import annotations

import inspect

from ...applying import one_cell
from ...applying.cell_reading import CellReading
from .base import Case, Dialect, indented, shared_and_own

_READ = '''

def read(row, how):
    cell = row[how["column"]]
    if isinstance(cell, float) and isnan(cell) and "none" in how["any_case"]:
        # pandas has made one thing of a gap and the answer "None".
        raise ValueError(f"Read column {how['column']!r} with keep_default_na=False.")
    return read_cell(cell, how)


def predict(row):
    """The prediction for one person, given as a mapping from column name to value."""'''


class Python(Dialect):
    missing = "nan"

    def string(self, words: str) -> str:
        return repr(str(words))

    def test(self, value: str, sign: str, limit: float, or_missing: bool) -> str:
        return f"{value} {sign} {limit!r}" + (f" or isnan({value})" if or_missing else "")

    def is_missing(self, value: str, holds: bool) -> str:
        return f"isnan({value})" if holds else f"not isnan({value})"

    def choose(self, cases: list[Case], otherwise: str) -> list[str]:
        lines = []
        for test, remark, inner in cases:
            lines += [f"if {test}:  # {remark}", *indented(inner)]
        return [*lines, f"return {otherwise}"]

    def program(self, about: list[str], values: dict[str, CellReading], body: list[str]) -> str:
        shared, own = shared_and_own(values)
        reader = inspect.getsource(one_cell).partition("\n\n")[2].replace("isinf, nan", "isinf, isnan, nan")
        lines = [
            # Python looks for "coding:" in the first two lines, so the user's words come after them.
            "# A decision tree as a function. It needs Python 3.10 or later, and no other package.",
            "#",
            *(f"# {line}" for line in about),
            reader,
            "",
            f"ALL_COLUMNS = {shared!r}",
            "HOW = {",
            *indented([f"{name!r}: ALL_COLUMNS | {fields!r}," for name, fields in own.items()]),
            "}",
            _READ,
            *indented([*(f"{name} = read(row, HOW[{name!r}])" for name in values), *body]),
        ]
        return "\n".join(lines) + "\n"
