"""Numbers in a column of text, with limits such as <0.5 and 80+ kept in their order."""

from __future__ import annotations

import re
from collections.abc import Iterable
from decimal import Decimal
from math import isfinite, isnan, nan

import numpy as np

from .. import text
from .reading.numerals import as_limit

_BEYOND_THE_ASSAY = re.compile(
    r"(?i)(?P<low>(< ?|below (the )?)(l?lo[dq]|m?dl|detection|limit).*|bl[qd]|bdl|bql"
    r"|undetectable|not detected)|(> ?|above (the )?)(ulo[dq]|limit|range).*"
)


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
            written = re.sub(r",(?=\d\d?$)", ".", limit.number) if limit.before else limit.number
            amounts[spelling] = _beside(as_number(written), limit.side)
    numbers = [amount for amount in amounts.values() if isfinite(amount)]
    for spelling, amount in amounts.items() if numbers else ():
        if isnan(amount) and (side := _BEYOND_THE_ASSAY.fullmatch(spelling)):
            amounts[spelling] = _beside(min(numbers), -1) if side["low"] else _beside(max(numbers), 1)
    return amounts


def _beside(limit: float, side: int) -> float:
    """One more digit than the limit has, so that <0.5 is 0.49 and >160 is 160.1."""
    if not side or not np.isfinite(limit):
        return limit
    exact = Decimal(text.number(limit))
    # The trees compare in single precision, which must still tell the two apart.
    exponent = max(min(0, int(exact.as_tuple().exponent)) - 1, exact.adjusted() - 5)
    return float(exact + side * Decimal(1).scaleb(exponent))
