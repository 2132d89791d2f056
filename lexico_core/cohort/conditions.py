"""Conditions such as "age >= 65". They are parsed, and never run as code."""

from __future__ import annotations

import operator
import re
from typing import cast

import numpy as np

from .. import text
from ..data.amounts import as_number
from ..data.reading import Table
from ..engine.tree import Mask
from ..errors import InputError
from ..study import ColumnMapping, Condition, Sign
from .coding import detect_coding

_TESTS = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_OTHER_SPELLINGS = {"==": "=", "≠": "!=", "<>": "!=", "≤": "<=", "≥": ">="}


def parse_condition(written: str) -> Condition:
    match = re.fullmatch(r"([^<>=≠≤≥]+?)(>=|<=|!=|==|<>|[=<>≠≤≥])([^<>=]+)", written)
    if not match or not match[1].strip() or not match[3].strip():
        raise InputError(f"“{written}” is no condition. Write one at a time, such as age >= 65 or sex = f.")
    column, value = (part.strip().strip("\"'`“”") for part in (match[1], match[3]))
    return Condition(column, cast(Sign, _OTHER_SPELLINGS.get(match[2], match[2])), value)


def holds(condition: Condition, column: str, table: Table, mapping: ColumnMapping) -> Mask:
    """It does not hold for someone whose value is missing."""
    coding = detect_coding(table, mapping.locate(column)[0], mapping, [column])
    values, limit = coding.numbers(table.frame[column]), as_number(condition.value)
    amounts = np.array([as_number(level) for level in coding.levels])
    if coding.levels and not np.isnan(amounts).any():
        values = np.where(np.isnan(values), np.nan, amounts[np.nan_to_num(values).astype(int)])
    elif coding.levels:
        places = {level.casefold(): float(place) for place, level in enumerate(coding.levels)}
        limit = places.get(condition.value.casefold(), coding.known.get(condition.value, np.nan))
        if coding.kind == "unordered" and condition.sign not in ("=", "!="):
            raise InputError(f"The values of “{column}” have no order. Use = or != in “{condition}”.")
    if np.isnan(limit):
        kind = text.quoted(coding.levels, 6) if coding.levels else "numbers"
        raise InputError(f"“{condition}” cannot be applied, because “{column}” holds {kind}.")
    return _TESTS[condition.sign](values, limit) & ~np.isnan(values)
