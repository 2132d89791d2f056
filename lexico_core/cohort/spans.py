"""Lengths of time: their units, their words, and round values for them."""

from __future__ import annotations

import math
import re

from .. import text
from .names import words_in

DAYS_IN = {"day": 1.0, "week": 7.0, "month": 30.4375, "year": 365.25}
_SPELLINGS = {"day": "days?", "week": "weeks?|wks?", "month": "months?|mos?|mths?", "year": "p?years?|p?yrs?"}


def unit_in(name: str) -> str:
    """The unit of time that a name states, if any."""
    words = words_in(name)
    return next(
        (unit for unit, spelt in _SPELLINGS.items() if any(re.fullmatch(spelt, w) for w in words)), ""
    )


def span(amount: float, unit: str) -> str:
    years = amount / DAYS_IN["year"] * DAYS_IN.get(unit, 0)
    if round(years) and abs(years - round(years)) < 0.001 * years:
        amount, unit = round(years), "year"
    return f"{text.rounded(amount, 6)} {unit}{'s' if unit and amount != 1 else ''}".strip()


def round_span(most: float, unit: str) -> float:
    """The longest round span up to `most`, in whole years if it is that long."""
    year = DAYS_IN["year"] / DAYS_IN.get(unit, math.inf)
    scale = year if 0 < year <= most else 1.0
    power = 10.0 ** math.floor(math.log10(most / scale))
    return float(
        f"{max(k for k in (1, 2, 3, 5) if k * power <= most / scale * (1 + 1e-9)) * power * scale:.6g}"
    )


def just_under(time: float) -> float:
    """The largest number of two digits below it."""
    if time <= 0:
        return 0.0
    step = 10.0 ** (math.floor(math.log10(time)) - 1)
    return float(f"{(math.ceil(time / step - 1e-9) - 1) * step:.6g}")
