"""How Python, R and SQL spell the few things that a tree needs."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod

from ..data.coding import Coding, as_number

INDENT = "    "


class Dialect(ABC):
    missing = ""

    @abstractmethod
    def string(self, words: str) -> str:
        """A literal that no text can break out of."""

    def number(self, value: float) -> str:
        return self.missing if math.isnan(value) else repr(float(value))

    @abstractmethod
    def read(self, column: str, coding: Coding) -> str:
        """An expression for a column's value as a number, or as missing."""

    def equals(self, value: str, level: int) -> str:
        return f"is_level({value}, {level})"

    @abstractmethod
    def test(self, value: str, sign: str, limit: float, or_missing: bool) -> str: ...

    @abstractmethod
    def is_missing(self, value: str, holds: bool) -> str: ...

    @abstractmethod
    def choose(self, cases: list[tuple[str, str, list[str]]], otherwise: str) -> list[str]:
        """Lines that take the first case whose test holds. A case is a test, a remark and its own lines."""

    @abstractmethod
    def program(self, about: list[str], values: dict[str, str], body: list[str]) -> str: ...

    def _lookup(self, coding: Coding) -> tuple[list[tuple[str, str]], str | None]:
        """Known spellings with their numbers, and what any other becomes; None means its own number."""
        pairs = [(self.string(spelling), self.number(value)) for spelling, value in coding.known.items()]
        return pairs, None if coding.kind == "numeric" else self.number(coding.unknown)


class Python(Dialect):
    missing = "nan"

    def read(self, column: str, coding: Coding) -> str:
        pairs, other = self._lookup(coding)
        known = (
            ", {" + ", ".join(f"{spelling}: {value}" for spelling, value in pairs) + "}"
            if pairs or other
            else ""
        )
        return f"read(row[{self.string(column)}]{known}{f', {other}' if other else ''})"

    def string(self, words: str) -> str:
        return repr(str(words))

    def test(self, value: str, sign: str, limit: float, or_missing: bool) -> str:
        return f"{value} {sign} {limit!r}" + (f" or isnan({value})" if or_missing else "")

    def is_missing(self, value: str, holds: bool) -> str:
        return f"isnan({value})" if holds else f"not isnan({value})"

    def choose(self, cases: list[tuple[str, str, list[str]]], otherwise: str) -> list[str]:
        lines = []
        for test, remark, inner in cases:
            lines += [f"if {test}:  # {remark}", *(INDENT + line for line in inner)]
        return [*lines, f"return {otherwise}"]

    def program(self, about: list[str], values: dict[str, str], body: list[str]) -> str:
        lines = [*(f"{name} = {expression}" for name, expression in values.items()), *body]
        return (
            "\n".join(f"# {line}" for line in about)
            + _PYTHON
            + "\n".join(INDENT + line for line in lines)
            + "\n"
        )


_PYTHON = '''
from math import isnan, nan


def read(value, known=None, other=None):
    """A cell as a number: from `known` if it is listed, else `other`, else the cell's own."""
    if value is None or str(value).strip() in ("", "nan", "<NA>"):
        return nan
    spelling = str(value).strip()
    if known and spelling not in known:
        try:
            spelling = repr(float(spelling)).removesuffix(".0")
        except ValueError:
            pass
    if known and spelling in known:
        return known[spelling]
    return float(value) if other is None else other


def is_level(value, level):
    return nan if isnan(value) else float(value == level)


def predict(row):
    """The prediction for one person, given as a mapping from column name to value."""
'''


class R(Dialect):
    missing = "NA_real_"

    def string(self, words: str) -> str:
        plain = (
            c if " " <= c <= "~" and c not in '"\\' else f"\\U{{{ord(c):x}}}" for c in words if c != "\0"
        )
        return '"' + "".join(plain) + '"'

    def read(self, column: str, coding: Coding) -> str:
        pairs, other = self._lookup(coding)
        known = "".join(f", c({', '.join(part)})" for part in zip(*pairs, strict=True))
        return f"read(row[[{self.string(column)}]]{known}{f', other = {other}' if other else ''})"

    def test(self, value: str, sign: str, limit: float, or_missing: bool) -> str:
        return f"{'is.na({0}) ||' if or_missing else '!is.na({0}) &&'} {{0}} {sign} {limit!r}".format(value)

    def is_missing(self, value: str, holds: bool) -> str:
        return f"{'' if holds else '!'}is.na({value})"

    def choose(self, cases: list[tuple[str, str, list[str]]], otherwise: str) -> list[str]:
        lines = []
        for test, remark, inner in cases:
            lines += [f"if ({test}) {{  # {remark}", *(INDENT + line for line in inner), "}"]
        return [*lines, f"return({otherwise})"]

    def program(self, about: list[str], values: dict[str, str], body: list[str]) -> str:
        lines = [*(f"{name} <- {expression}" for name, expression in values.items()), *body]
        inner = "\n".join(INDENT + line for line in lines)
        return "\n".join(f"# {line}" for line in about) + _R_START + inner + _R_END


_R_START = """
predict_person <- function(row) {
    # A cell as a number: from `numbers` if it is among `known`, else `other`, else the cell's own.
    read <- function(value, known = character(), numbers = numeric(), other = NULL) {
        if (length(value) != 1) stop("A column that the tree needs is absent.")
        if (is.na(value) || trimws(value) == "") return(NA_real_)
        own <- if (is.numeric(value)) value else suppressWarnings(as.numeric(as.character(value)))
        place <- if (is.numeric(value)) NA else match(trimws(value), known)
        if (is.na(place) && !is.na(own)) place <- match(own, suppressWarnings(as.numeric(known)))
        if (!is.na(place)) numbers[[place]] else if (is.null(other)) own else other
    }
    is_level <- function(value, level) as.numeric(value == level)

"""
_R_END = """
}

# One prediction for each row. Read the file with check.names = FALSE, so that its names stay as they are.
predict <- function(data) {
    sapply(seq_len(nrow(data)), function(i) predict_person(data[i, , drop = FALSE]))
}
"""


class SQL(Dialect):
    missing = "NULL"

    def string(self, words: str) -> str:
        return "'" + words.replace("'", "''") + "'"

    def read(self, column: str, coding: Coding) -> str:
        # The table's name keeps SQLite from reading an absent column as a piece of text.
        cell = 'people."' + column.replace('"', '""') + '"'
        pairs, other = self._lookup(coding)
        cases = [f"WHEN {cell} IS NULL OR TRIM({cell}) = '' THEN NULL"]
        for (spelling, value), code in zip(pairs, map(as_number, coding.known), strict=True):
            as_code = f" OR {cell} = {code!r}" if math.isfinite(code) else ""
            cases.append(f"WHEN TRIM({cell}) = {spelling}{as_code} THEN {value}")
        return f"CASE {' '.join(cases)} ELSE {other or f'CAST({cell} AS DOUBLE PRECISION)'} END"

    def equals(self, value: str, level: int) -> str:
        return f"1 - ABS(SIGN(({value}) - {level}))"

    def test(self, value: str, sign: str, limit: float, or_missing: bool) -> str:
        return f"{value} {sign} {limit!r}" + (f" OR {value} IS NULL" if or_missing else "")

    def is_missing(self, value: str, holds: bool) -> str:
        return f"{value} IS {'' if holds else 'NOT '}NULL"

    def choose(self, cases: list[tuple[str, str, list[str]]], otherwise: str) -> list[str]:
        if not cases:
            return [otherwise]
        lines = []
        for test, remark, inner in cases:
            lines += [f"WHEN {test} THEN  -- {remark}", *(INDENT + line for line in inner)]
        return ["CASE", *(INDENT + line for line in [*lines, f"ELSE {otherwise}"]), "END"]

    def program(self, about: list[str], values: dict[str, str], body: list[str]) -> str:
        columns = ",\n".join(
            INDENT * 2 + item for item in ["people.*", *(f"{e} AS {name}" for name, e in values.items())]
        )
        heading = "\n".join(
            f"-- {line}" for line in [*about, "It reads a table named people. Written for SQLite."]
        )
        case = "\n".join(INDENT + line for line in body)
        source = f"FROM (\n{INDENT}SELECT\n{columns}\n{INDENT}FROM people\n) AS coded"
        return f"{heading}\nSELECT *,\n{case} AS prediction\n{source};\n"


DIALECTS: dict[str, Dialect] = {"python": Python(), "r": R(), "sql": SQL()}
