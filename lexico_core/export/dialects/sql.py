"""SQL that SQLite, DuckDB and PostgreSQL all run. They share no regular expressions and no way to raise."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from math import isnan
from typing import TypeVar

from ...applying.cell_reading import CellReading
from .base import INDENT, Case, Dialect, indented

Key = TypeVar("Key")
_DIGITS = "'0123456789'"
_ABOUT = [
    "It reads a table named people, in SQLite 3.35, DuckDB or PostgreSQL 12, or a later one.",
    'A value that it cannot read stops the query. SQLite then says "integer overflow".',
]


class SQL(Dialect):
    missing = "NULL"

    def string(self, words: str) -> str:
        return "'" + words.replace("'", "''") + "'"

    def number(self, value: float) -> str:
        """With an exponent, or DuckDB would read it as a decimal."""
        written = super().number(value)
        return written if isnan(value) or "e" in written else written + "e0"

    def test(self, value: str, sign: str, limit: float, or_missing: bool) -> str:
        return f"{value} {sign} {self.number(limit)}" + (f" OR {value} IS NULL" if or_missing else "")

    def is_missing(self, value: str, holds: bool) -> str:
        return f"{value} IS {'' if holds else 'NOT '}NULL"

    def choose(self, cases: list[Case], otherwise: str) -> list[str]:
        if not cases:
            return [otherwise]
        lines = []
        for test, remark, inner in cases:
            lines += [f"WHEN {test} THEN  -- {remark}", *indented(inner)]
        return ["CASE", *indented([*lines, f"ELSE {otherwise}"]), "END"]

    def program(self, about: list[str], values: dict[str, CellReading], body: list[str]) -> str:
        numbered = {name: how for name, how in values.items() if how.is_numeric or how.numbers}
        steps = {
            "texts": {f"{name}_text": self._text(how) for name, how in values.items()},
            "marked": {f"{name}_marked": self._marked(name, how) for name, how in numbered.items()},
            "numbers": {f"{name}_number": self._number(name, how) for name, how in numbered.items()},
            "coded": {name: self._value(name, how) for name, how in values.items()},
        }
        source, parts = "people", []
        for step, columns in steps.items():
            if columns:
                selected = f",\n{INDENT * 2}".join(
                    ["*", *(f"{made} AS {name}" for name, made in columns.items())]
                )
                parts.append(
                    f"{step} AS MATERIALIZED (\n{INDENT}SELECT {selected}\n{INDENT}FROM {source} AS people\n)"
                )
                source = step
        lines = [
            *(f"-- {line}" for line in [*about, *_ABOUT]),
            *(["WITH " + ", ".join(parts)] if parts else []),
            "SELECT *,",
            "\n".join(indented(body)) + " AS prediction",
            f"FROM {source};",
        ]
        return "\n".join(lines) + "\n"

    def _cell(self, how: CellReading) -> str:
        # The table's name keeps SQLite from reading an absent column as a piece of text.
        return 'people."' + how.column.replace('"', '""') + '"'

    def _text(self, how: CellReading) -> str:
        return f"TRIM(CAST({self._cell(how)} AS TEXT), {self.string(' ' + chr(9) + chr(160))})"

    def _replaced(self, text: str, pairs: Iterable[tuple[str, str]]) -> str:
        for old, new in pairs:
            text = f"REPLACE({text}, {self.string(old)}, {self.string(new)})"
        return text

    def _marked(self, name: str, how: CellReading) -> str:
        """The text with a decimal point, and with # between the thousands."""
        text = f"{name}_text"
        plain = f"TRIM({self._replaced(text, how.signs)}, {self.string(how.groups)})"
        plain = self._replaced(plain, ((mark, "#") for mark in how.groups))
        if how.decimal == ".":
            return f"REPLACE({plain}, ',', '#')"
        has_groups = f"{text} LIKE '%,%'" + (f" OR {plain} LIKE '%.___'" if how.has_groups else "")
        return f"REPLACE(REPLACE({plain}, '.', CASE WHEN {has_groups} THEN '#' ELSE '.' END), ',', '.')"

    def _number(self, name: str, how: CellReading) -> str:
        """NULL unless it is a number. SQLite would cast anything else to 0."""
        marked = f"{name}_marked"
        plain = f"REPLACE({marked}, '#', '')"
        unsigned = f"LTRIM({plain}, '+-')"
        ending = f"LTRIM(LTRIM(LTRIM({unsigned}, {_DIGITS}), '.'), {_DIGITS})"
        conditions = [
            f"SUBSTR(LTRIM({unsigned}, '.'), 1, 1) IN ({', '.join(map(self.string, '0123456789'))})",
            f"LENGTH({plain}) - LENGTH({unsigned}) < 2",
            f"{marked} NOT LIKE '%..%' AND {marked} NOT LIKE '%.%#%'",
            f"({marked} = {plain} OR {marked} LIKE '%#___' OR {marked} LIKE '%#___.%')",
            f"({ending} = '' OR LOWER(RTRIM({ending}, {_DIGITS})) IN ('e', 'e-', 'e+')"
            f" AND RTRIM({plain}, {_DIGITS}) <> {plain})",
        ]
        number = f"CAST({plain} AS DOUBLE PRECISION)"
        if how.is_numeric:  # a stored number has more digits than its text
            stored = f"CAST({self._cell(how)} AS DOUBLE PRECISION)"
            number = f"CASE WHEN {plain} = CAST({self._cell(how)} AS TEXT) THEN {stored} ELSE {number} END"
        return "CASE WHEN " + f"\n{INDENT * 3}AND ".join(conditions) + f"\n{INDENT * 3}THEN {number} END"

    def _value(self, name: str, how: CellReading) -> str:
        text, number = f"{name}_text", f"{name}_number"
        cases = [
            *self._lookups(text, how.exact, self.string),
            *self._lookups(f"LOWER({text})", how.any_case, self.string),
            f"WHEN {text} IS NULL OR {text} IN ({', '.join(map(self.string, how.gaps))}) THEN NULL",
            *self._lookups(number, how.numbers, self.number),
        ]
        if how.is_numeric and how.largest_fraction:
            cases.append(f"WHEN {number} IS NOT NULL AND {text} <> REPLACE({text}, '%', '') THEN {number}")
            cases.append(f"WHEN ABS({number}) <= {self.number(how.largest_fraction)} THEN {number} * 100")
        elif how.is_numeric:
            is_readable = f"= ROUND({number})" if how.is_whole else "IS NOT NULL"
            cases.append(f"WHEN {number} {is_readable} THEN {number}")
        if how.otherwise is not None:
            is_word = f"LTRIM(LTRIM({text}, '+-'), {_DIGITS}) = LTRIM({text}, '+-')"
            when = is_word if how.is_numeric else f"{text} IS NOT NULL"
            cases.append(f"WHEN {when} THEN {self.number(how.otherwise)}")
        # The others refuse the cast, with these words. SQLite casts to 0, and then overflows.
        complaint = f"{self.string(f'Unknown to the study, in {how.column}: ')} || {text}"
        failure = f"ABS(CAST({complaint} AS INTEGER) - 9223372036854775807 - 1)"
        cases.append(f"ELSE {failure} END")
        return f"\n{INDENT * 3}".join(["CASE", *cases])

    def _lookups(self, subject: str, table: Mapping[Key, float], literal: Callable[[Key], str]) -> list[str]:
        keys = defaultdict(list)
        for key, value in table.items():
            keys[self.number(value)].append(literal(key))
        return [f"WHEN {subject} IN ({', '.join(listed)}) THEN {value}" for value, listed in keys.items()]
