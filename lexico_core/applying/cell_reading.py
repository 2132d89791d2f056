"""How a column's cells become the numbers that a tree compares, as data for the app and every language."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from math import isfinite, isnan, nan

import numpy as np

from .. import text
from ..cohort.coding import Coding, is_usual_code
from ..cohort.cohort import Feature
from ..data.amounts import as_number
from ..data.reading.numerals import GAPS_AMONG_NUMBERS, UNITS, as_limit
from ..data.reading.text import GAPS
from ..names.answers import ignores_case

SIGNS = (*((unit, "") for unit in UNITS), ("−", "-"), ("–", "-"), ("(", "-"), (")", ""))
GROUPS = " \u00a0\u202f'’"
_INFINITIES = [sign + word for word in ("inf", "Inf", "INF", "Infinity") for sign in ("", "-")]
_GARBLED_NUMBER = re.compile(r"[0-9][0-9.,/ -]*[^0-9]{0,6}")  # such as 60 kg, which points to nobody
# pandas, R and databases turn these columns into their own booleans as they load a file.
_BOOLEANS: dict[str, tuple[str, ...]] = {
    "true": ("t", "1"),
    "false": ("f", "0"),
    "t": ("true", "1"),
    "f": ("false", "0"),
}
_BOOLEANS |= dict.fromkeys(["yes", "y"], ("true",)) | dict.fromkeys(["no", "n"], ("false",))


@dataclass(frozen=True)
class CellReading:
    """The fields are tried in this order, on the cell without its surrounding spaces."""

    column: str
    exact: dict[str, float]
    any_case: dict[str, float]  # in lower case
    gaps: tuple[str, ...]
    # The text as a number: `signs` are replaced, and `groups` part the thousands.
    signs: tuple[tuple[str, str], ...]
    groups: str
    decimal: str
    has_groups: bool  # with a decimal comma: whether 1.234 is a thousand and more
    numbers: dict[float, float]
    is_numeric: bool  # whether any other number is itself
    is_whole: bool  # whether a fraction is an error
    largest_fraction: float | None  # if any, a number without % is a fraction, and a larger one an error
    # What the values that are too rare to list become. None is an error, and so is a garbled number.
    otherwise: float | None


def cell_reading(feature: Feature, smallest_count: int = 1) -> CellReading:
    """A value that fewer than `smallest_count` people have is not named, unless the tree asks about it."""
    coding, storage = feature.coding, feature.storage
    if storage.holds_codes and any(coding.known[code] != place for code, place in coding.codes.items()):
        # One code is another's label, so only the codes are read.
        known = {spelling: place for spelling, place in coding.known.items() if isnan(place)} | coding.codes
    else:
        known = coding.known
    values = dict(zip(known, feature.encode(np.array(list(known.values()))).tolist(), strict=True))
    withheld, otherwise = _withheld(coding, values, smallest_count)
    listed = {spelling: value for spelling, value in values.items() if spelling not in withheld}
    exact, any_case = _lookups(listed, has_commas=storage.decimal == ",")
    if coding.levels and all(level.lower() in _BOOLEANS for level in coding.levels):
        any_case |= {
            alias: v for s, v in listed.items() for alias in _BOOLEANS.get(s.lower(), ()) if not isnan(v)
        }
    amounts = {spelling: amount for spelling in listed if isfinite(amount := as_number(spelling))}
    uses = Counter(amount for amount, _ in {(amount, repr(listed[s])) for s, amount in amounts.items()})
    numbers = {amount: listed[spelling] for spelling, amount in amounts.items() if uses[amount] == 1}
    if storage.largest_fraction:
        numbers |= {amount / 100: value for amount, value in numbers.items()}
    is_numbers = coding.kind == "numeric" or all(isfinite(as_number(level)) for level in coding.levels)
    return CellReading(
        feature.column,
        exact,
        any_case,
        (*GAPS, *GAPS_AMONG_NUMBERS, *_INFINITIES) if is_numbers else GAPS,
        SIGNS,
        GROUPS,
        storage.decimal,
        storage.has_groups,
        numbers,
        coding.kind == "numeric",
        storage.is_whole,
        storage.largest_fraction,
        otherwise,
    )


def _lookups(listed: dict[str, float], has_commas: bool) -> tuple[dict[str, float], dict[str, float]]:
    """The exact spellings, with the other forms in which a file may hold them, and those in any case."""
    exact: dict[str, float] = {}
    any_case: dict[str, float] = {}
    for spelling, value in listed.items():
        forms = {spelling, text.as_cell(spelling)}
        if has_commas and (limit := as_limit(spelling)) and (limit.before or limit.after):
            forms.add(spelling.replace(".", ","))
        if not spelling.isascii():  # not every database knows the case or the forms of other letters
            forms |= (
                {spelling.lower(), spelling.upper(), spelling.title()} if ignores_case(spelling) else set()
            )
            forms |= {unicodedata.normalize("NFD", form) for form in forms}
        if ignores_case(spelling):
            any_case[spelling.lower()] = value
            forms -= {spelling} if spelling.isascii() else set()
        exact |= dict.fromkeys(sorted(forms), value)
    return exact | {spelling: value for spelling, value in listed.items() if spelling in exact}, any_case


def _withheld(coding: Coding, values: dict[str, float], smallest: int) -> tuple[set[str], float | None]:
    """The spellings that could point to a person, and what they all become."""
    if coding.kind == "unordered":
        places = {s: coding.codes.get(s, coding.known[s]) for s in values}
        rare = {s for s, place in places.items() if not isnan(place) and coding.is_rare(int(place), smallest)}
        for otherwise in (0.0, 1.0) if len(coding.levels) == 2 else (0.0,):
            if withheld := {spelling for spelling in rare if values[spelling] == otherwise}:
                return withheld, otherwise
    remarks = {
        spelling
        for spelling, value in values.items()
        if isnan(value) and not is_usual_code(spelling) and not _GARBLED_NUMBER.fullmatch(spelling)
        if 0 < coding.holders.get(spelling, 0) < smallest and spelling not in GAPS_AMONG_NUMBERS
    }
    return (remarks, nan) if remarks and coding.kind == "numeric" else (set(), None)
