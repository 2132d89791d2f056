"""What a language must be able to write."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod

from ...applying.cell_reading import CellReading

INDENT = "    "
Case = tuple[str, str, list[str]]  # a test, a remark, and the lines that follow if it holds


class Dialect(ABC):
    missing = ""

    @abstractmethod
    def string(self, words: str) -> str:
        """A literal that no text can break out of."""

    def number(self, value: float) -> str:
        return self.missing if math.isnan(value) else repr(float(value))

    @abstractmethod
    def test(self, value: str, sign: str, limit: float, or_missing: bool) -> str: ...

    @abstractmethod
    def is_missing(self, value: str, holds: bool) -> str: ...

    @abstractmethod
    def choose(self, cases: list[Case], otherwise: str) -> list[str]:
        """Lines that take the first case whose test holds."""

    @abstractmethod
    def program(self, about: list[str], values: dict[str, CellReading], body: list[str]) -> str:
        """`body` refers to each of the `values` by its name."""


def indented(lines: list[str]) -> list[str]:
    return [INDENT + line for line in lines]


def shared_and_own(values: dict[str, CellReading]) -> tuple[dict[str, object], dict[str, dict[str, object]]]:
    """The fields that all the readings agree on, so that they are written once, and the rest of each."""
    own: dict[str, dict[str, object]] = {name: vars(reading) for name, reading in values.items()}
    shared = {
        field: value
        for field, value in next(iter(own.values()), {}).items()
        if field != "column" and all(fields[field] == value for fields in own.values())
    }
    return shared, {
        name: {f: v for f, v in fields.items() if f not in shared} for name, fields in own.items()
    }
