"""Numbers in a column of text, with limits such as <0.5 and 80+ kept in their order."""

from __future__ import annotations

from collections.abc import Iterable
from decimal import Decimal
from math import isnan, nan

import numpy as np

from .. import text
from .reading.numerals import as_limit


def spell(value: object) -> str:
    return text.number(float(value)) if isinstance(value, float | np.floating) else str(value)


def as_number(spelling: str) -> float:
    try:
        return nan if "_" in spelling else float(spelling.replace("−", "-"))
    except ValueError:
        return nan


def amounts_of(spellings: Iterable[str]) -> dict[str, float]:
    """Each spelling's number, or NaN for a word."""
    amounts = {spelling: as_number(spelling) for spelling in spellings}
    for spelling, amount in amounts.items():
        if isnan(amount) and (limit := as_limit(spelling)):
            amounts[spelling] = _beside(as_number(limit.number), limit.side)
    return amounts


def _beside(limit: float, side: int) -> float:
    """One more digit than the limit has, so that <0.5 is 0.49 and >160 is 160.1."""
    if not side or not np.isfinite(limit):
        return limit
    exact = Decimal(text.number(limit))
    # The trees compare in single precision, which must still tell the two apart.
    exponent = max(min(0, int(exact.as_tuple().exponent)) - 1, exact.adjusted() - 5)
    return float(exact + side * Decimal(1).scaleb(exponent))
