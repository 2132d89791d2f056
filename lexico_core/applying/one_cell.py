"""Read one cell. The app runs this file, and exported Python is a copy of it, so it imports little."""

import re
import unicodedata
from collections.abc import Mapping
from math import isinf, nan
from numbers import Real
from typing import Any


def read_cell(cell: object, how: Mapping[str, Any]) -> float:
    """A cell as the number that the tree compares. A value that cannot be read is an error."""
    text = "" if cell is None else unicodedata.normalize("NFC", str(cell)).strip()
    if text in how["exact"]:
        return how["exact"][text]
    if text.lower() in how["any_case"]:
        return how["any_case"][text.lower()]
    if text in how["gaps"]:
        return nan
    number = float(text) if isinstance(cell, Real) and not isinstance(cell, bool) else as_number(text, how)
    if number in how["numbers"]:
        return how["numbers"][number]
    if number is not None and how["is_numeric"]:
        is_fraction = how["largest_fraction"] and "%" not in text
        if isinf(number):
            return nan
        if is_fraction and abs(number) <= how["largest_fraction"]:
            return number * 100
        if not is_fraction and (number.is_integer() or not how["is_whole"]):
            return number
    if how["otherwise"] is None or (how["is_numeric"] and re.match("[+-]?[0-9]", text)):
        raise ValueError(f"{text!r} in column {how['column']!r} is unknown to the study.")
    return how["otherwise"]


def as_number(text: str, how: Mapping[str, Any]) -> float | None:
    for old, new in how["signs"]:
        text = text.replace(old, new).strip()
    has_groups = how["decimal"] == "." or "," in text or (how["has_groups"] and text[-4:-3] == ".")
    for mark in how["groups"] + ({".": ",", ",": "."}[how["decimal"]] if has_groups else ""):
        text = text.replace(mark, "#")
    text = text.replace(",", ".")
    is_number = re.fullmatch(
        r"[+-]?(([0-9][0-9#]*#[0-9]{3}|[0-9]+)(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?", text
    )
    return float(text.replace("#", "")) if is_number else None
