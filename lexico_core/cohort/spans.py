"""Lengths of time: their words, and round values for them."""

from __future__ import annotations

import math

from .. import text
from ..names.times import DAYS_IN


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
