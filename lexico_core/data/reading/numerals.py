"""Numbers as people write them: decimal commas, thousands, currency, and ids that only look numeric."""

import re
from contextlib import suppress
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from lexico_core.data.reading.text import tidy, without_gaps
from lexico_core.text import number

# A column's values under each decimal mark that makes sense of all its cells. Empty for text.
Readings = dict[str, pa.Array]
NO_MARK = ""

_OTHER_MARK = {".": ",", ",": "."}
UNITS = "%$€£¥"
# Beside words these can be answers ("+" or "-"); beside numbers they cannot.
GAPS_AMONG_NUMBERS = ("-", "--", "–", "—", "?", "..", *(f".{x}" for x in "abcdefghijklmnopqrstuvwxyz"))
_GAPS_AMONG_NUMBERS = pa.array(GAPS_AMONG_NUMBERS)
_LARGEST_EXACT_FLOAT = 2**53
_SAMPLE_SIZE = 16
_ONE = pa.scalar(1, pa.int32())


def _grammar(mark: str) -> str:
    groups = f"[{_OTHER_MARK[mark]} '’]"
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:{groups}\d{{3}})+|[1-9]\d?(?:{groups}\d\d)+{groups}\d{{3}})"
    return rf"[+-]?(?:(?:{whole}(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][+-]?\d+)?|[iI]nf(?:inity)?|INF)"


_GRAMMARS = {mark: f"^{_grammar(mark)}$" for mark in _OTHER_MARK}
_ANY_NUMBER = re.compile(f"[(−{UNITS}]*(?:{_grammar('.')}|{_grammar(',')}) ?[-){UNITS}]?")
_SHORT_INTEGERS = re.compile(r"(?:-?\d{1,15}\n)*")
_PLAIN_DECIMALS = {
    mark: re.compile(rf"(?:-?\d{{1,15}}(?:[{mark}]\d+)?(?:[eE][+-]?\d+)?\n)*") for mark in ".,"
}
_MAYBE_THOUSANDS = re.compile(r"^-?(?:\d+|[1-9]\d{0,2}[.,]\d{3})$")

# The side of its number on which a limit lies. An inclusive one is the number itself.
_SIDES = {"<": -1, "under": -1, "below": -1, "less than": -1, ">": 1, "over": 1, "above": 1, "more than": 1}
_SIDES |= dict.fromkeys(["<=", "=<", "≤", ">=", "=>", "≥", "at least", "at most", "up to", "~", "≈", ""], 0)
_LIMIT = re.compile(
    f"(?i)((?:{'|'.join(sorted(_SIDES, key=len, reverse=True))}) ?)(.+?)"
    r"( ?(?:\+|plus|(?:or|and) (?:more|over|older|above|higher|less|under|younger|below|lower))|)"
)
_LONGEST_LIMIT = 60


class Limit(NamedTuple):
    """A number with what stands around it, as in <0.5 or 80+. A plain number has nothing there."""

    before: str
    number: str
    after: str

    @property
    def side(self) -> int:
        return _SIDES.get(self.before.strip().lower(), 0)


def as_limit(cell: str) -> Limit | None:
    match = _LIMIT.fullmatch(cell.strip()) if len(cell) <= _LONGEST_LIMIT else None
    return Limit(*match.groups()) if match and is_number(match[2]) else None


def read_among_words(cells: pa.Array) -> Readings:
    """For a column of numbers with some words or limits: still text, but with its numbers written plainly."""
    sample = pc.unique(cells.drop_null().slice(0, 500)).to_pylist()
    limits = list(filter(None, map(as_limit, sample)))
    if 2 * len(limits) <= len(sample) or all(re.fullmatch(r"-?\d+", limit.number) for limit in limits):
        return {}
    distinct = pc.unique(cells).drop_null()
    parts = {cell: limit for cell in distinct.to_pylist() if (limit := as_limit(cell))}
    if len(parts) == len(distinct) and not any(limit.before or limit.after for limit in parts.values()):
        return {}  # ids, or numbers in two notations
    readings, positions = {}, pc.index_in(cells, distinct)
    for mark, values in read_numbers(pa.array([limit.number for limit in parts.values()])).items():
        plain = {
            cell: limit.before
            + (limit.number if _is_plain(limit.number, value) else number(value))
            + limit.after
            for (cell, limit), value in zip(parts.items(), values.to_pylist(), strict=True)
        }
        readings[mark] = pa.array([plain.get(cell, cell) for cell in distinct.to_pylist()]).take(positions)
    return readings


def _is_plain(written: str, value: float) -> bool:
    return _PLAIN_DECIMALS["."].fullmatch(written + "\n") is not None and float(written) == value


def is_number(cell: str) -> bool:
    return _ANY_NUMBER.fullmatch(" ".join(cell.split())) is not None


def has_unit(cells: pa.Array) -> bool:
    return not set("".join(filter(None, cells.slice(0, _SAMPLE_SIZE).to_pylist()))).isdisjoint(UNITS)


def read_numbers(cells: pa.Array) -> Readings:
    with suppress(pa.ArrowInvalid):
        if readings := _read_plain(cells):
            return readings
    distinct = pc.unique(cells).drop_null()
    readings = _read_decorated(distinct)
    positions = pc.index_in(cells, distinct) if readings else None
    return {mark: values.take(positions) for mark, values in readings.items()}


def _read_plain(cells: pa.Array) -> Readings:
    """The fast way for most columns: one cast, chosen from a few cells because a failing cast is slow."""
    sample = cells.drop_null().slice(0, _SAMPLE_SIZE).to_pylist()
    lines = "\n".join([*sample, ""])
    if sample and _SHORT_INTEGERS.fullmatch(lines):
        values = cells.cast(pa.int64())
        return {NO_MARK: values} if _is_plain_integer(cells, values) else {}
    for mark, plain in _PLAIN_DECIMALS.items():
        if sample and plain.fullmatch(lines):
            if all(_MAYBE_THOUSANDS.match(cell) for cell in sample) and _all_match(
                cells, _MAYBE_THOUSANDS.pattern
            ):
                return {}
            if mark == "," and pc.any(pc.match_substring(cells, ".")).as_py():
                return {}
            return {
                mark: (cells if mark == "." else pc.replace_substring(cells, ",", ".")).cast(pa.float64())
            }
    return {}


def _is_plain_integer(cells: pa.Array, values: pa.Array) -> bool:
    padded = pc.and_(pc.starts_with(cells, "0"), pc.greater(pc.binary_length(cells), _ONE))
    return not pc.any(padded).as_py() and fits_float(values)


def fits_float(integers: pa.Array) -> bool:
    return all(abs(bound or 0) <= _LARGEST_EXACT_FLOAT for bound in pc.min_max(integers).as_py().values())


def _read_decorated(distinct: pa.Array) -> Readings:
    cells = without_gaps(without_gaps(tidy(distinct)), _GAPS_AMONG_NUMBERS)
    if cells.null_count == len(cells):
        return {NO_MARK: pa.nulls(len(cells), pa.float64())}
    if not _all_match(cells, r"\p{Nd}|(?i:inf)"):
        return {}
    # Compatibility forms turn full-width digits and no-break spaces into plain ones, but also 10³ into 103.
    if pc.any(pc.match_substring_regex(cells, r"\p{No}")).as_py():
        return {}
    cells = _without_unit(pc.utf8_normalize(cells, "NFKC"))
    cells = pc.replace_substring_regex(cells, "^[−–]", "-")
    if not _all_match(cells, r"^\(|-$"):  # "(1)", "(2)" throughout are labels, not debts
        cells = pc.replace_substring_regex(cells, r"^\((.+)\)$|^(.+)-$", r"-\1\2")
    if _all_match(cells, r"^[+-]?\d+$"):
        return _read_integers(cells)
    readings = {
        mark: pc.replace_substring(
            pc.replace_substring_regex(cells, f"[{_OTHER_MARK[mark]} '’]", ""), ",", "."
        ).cast(pa.float64())
        for mark, grammar in _GRAMMARS.items()
        if _all_match(cells, grammar)
    }
    if len(readings) == 2 and readings["."].equals(readings[","]):
        return {NO_MARK: readings["."]}
    return readings


def _read_integers(cells: pa.Array) -> Readings:
    """Ids stay text: those too long for a float to tell apart, and those with leading zeros."""
    if pc.any(pc.match_substring_regex(cells, r"\d{19}|^0\d\d")).as_py():
        return {}
    values = pc.utf8_ltrim(cells, "+").cast(pa.int64())
    # Months and visits are often written 01, 02. They are numbers unless 1 occurs as well.
    merges = pc.count_distinct(values) != pc.count_distinct(pc.utf8_ltrim(cells, "+"))
    return {NO_MARK: values} if fits_float(values) and not merges else {}


def _without_unit(cells: pa.Array) -> pa.Array:
    units = [unit for unit in UNITS if pc.any(pc.match_substring(cells, unit)).as_py()]
    return pc.replace_substring_regex(cells, f" ?[{units[0]}] ?", "") if len(units) == 1 else cells


def _all_match(cells: pa.Array, pattern: str) -> bool:
    return bool(pc.all(pc.match_substring_regex(cells, pattern)).as_py())
