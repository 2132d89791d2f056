"""Turn a variable's values into numbers, the same way at every wave."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import filterfalse
from math import isnan, nan

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from .. import text
from ..data.amounts import amounts_of, as_number, spell
from ..data.reading import Table
from ..engine.tree import Floats, Mask
from ..errors import InputError
from ..names.answers import SCALES, ignores_case, is_answer_scale, says_no_answer
from ..study import ColumnMapping, Kind, Variable

MAX_LEVELS = 1000
_RARE = 0.05


@dataclass(frozen=True, eq=False)
class Coding:
    """A value becomes itself if the kind is numeric, and otherwise its place among `levels`."""

    kind: Kind
    levels: tuple[str, ...] = ()
    # Values as the file spells them, and what they become. Missing codes become NaN.
    known: dict[str, float] = field(default_factory=dict)
    holders: dict[str, int] = field(default_factory=dict)  # the most people with each spelling at one wave
    codes: dict[str, float] = field(default_factory=dict)  # what the codes behind labels become

    def is_rare(self, level: int, smallest: int) -> bool:
        """Whether naming this category could point to a person. Answers on a scale do not."""
        return self.kind == "unordered" and self._sizes[level] < smallest and not is_answer_scale(self.levels)

    @cached_property
    def _sizes(self) -> Counter[float]:
        sizes: Counter[float] = Counter()
        for spelling, count in self.holders.items():
            sizes[self.known[spelling]] += count
        return sizes

    def words(self, value: float | None) -> str:
        if value is None:
            return "missing"
        return self.levels[int(value)] if self.levels else text.rounded(value, 5)

    def numbers(self, column: pd.Series) -> Floats:
        """For a column from which the coding was detected. `cell_reading` reads anybody else's."""
        if self.kind == "numeric" and is_numeric_dtype(column):
            values = column.to_numpy(float, na_value=np.nan)
            codes = [as_number(code) for code, value in self.known.items() if value != value]
            return np.where(np.isin(values, codes), nan, values) if codes else values
        places, distinct = pd.factorize(column)
        found = []
        for spelling in map(spell, distinct):
            found.append(self.known.get(spelling, nan if self.levels else as_number(spelling)))
            if isnan(found[-1]) and spelling not in self.known:
                raise InputError(
                    f"“{column.name}” should hold numbers, but holds “{spelling}”. "
                    "Declare that as a missing code, or treat the column as categories."
                )
        return np.array([*found, nan])[places]


def _fold(spelling: str) -> str:
    return spelling.casefold() if ignores_case(spelling) else spelling


def is_usual_code(code: str) -> bool:
    """A number, or words such as "refused". Any other stray word may be a remark about one person."""
    return not isnan(as_number(code)) or says_no_answer(code)


def value_counts(columns: Iterable[pd.Series]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for column in columns:
        counts.update({spell(value): n for value, n in column.value_counts(sort=False).items() if n})
    return counts


def value_labels(table: Table, columns: Iterable[str]) -> dict[str, str]:
    return {
        spell(code): label for name in columns for code, label in table.value_labels.get(name, {}).items()
    }


def stray_words(counts: Counter[str], amounts: dict[str, float]) -> list[str]:
    """The words in a column of numbers. There are none if it is a column of categories."""
    words = [spelling for spelling, amount in amounts.items() if isnan(amount)]
    n_numbers = len(amounts) - len(words)
    unexplained = [word for word in words if not says_no_answer(word)]
    total = sum(counts[spelling] for spelling in amounts)
    are_rare = sum(counts[word] for word in unexplained) <= _RARE * total
    return words if n_numbers >= max(8, 3 * len(unexplained)) or (n_numbers >= 2 and are_rare) else []


def gap_spellings(codes: Collection[str], labels: dict[str, str]) -> set[str]:
    """Each code as typed, as a number is written, and by its label."""
    missing = {*codes, *(text.number(value) for value in map(as_number, codes) if value == value)}
    folded = set(map(_fold, missing))
    missing |= {label for code, label in labels.items() if code in missing}
    return missing | {code for code, label in labels.items() if _fold(label) in folded}


def is_coded(table: Table, column: str, codes: Collection[str]) -> Mask:
    """Which cells hold one of these missing codes."""
    cells = table.frame[column]
    if not codes:
        return np.zeros(len(cells), dtype=bool)
    missing = gap_spellings(codes, value_labels(table, [column]))
    numbers = [number for number in map(as_number, missing) if not isnan(number)]
    if is_numeric_dtype(cells):
        return np.isin(cells.to_numpy(float, na_value=nan), numbers)
    places, distinct = pd.factorize(cells)
    return np.array([*_are_missing(map(spell, distinct), missing), False])[places]


def _are_missing(spellings: Iterable[str], missing: set[str]) -> list[bool]:
    folded, numbers = set(map(_fold, missing)), set(filterfalse(isnan, map(as_number, missing)))
    return [_fold(s) in folded or as_number(s) in numbers for s in spellings]


def detect_coding(
    table: Table, variable: Variable, mapping: ColumnMapping, among: Sequence[str] | None = None
) -> Coding:
    """Follow the variable's treatment, and detect the rest from its columns, or from those `among` them."""
    treatment = mapping.treatment(variable.name)
    columns = [table.frame[name] for name in among or variable.measured]
    labels = value_labels(table, variable.measured)
    missing = gap_spellings(mapping.codes_of(variable.name), labels)
    known = dict.fromkeys(sorted(missing), nan)
    declared = [
        level
        for level, is_gap in zip(treatment.order, _are_missing(treatment.order, missing), strict=True)
        if not is_gap
    ]

    if all(map(is_numeric_dtype, columns)) and not labels:
        numeric = Coding("numeric", known=known)
        if treatment.kind == "numeric" or (treatment.kind is None and not _is_binary(numeric, columns)):
            return numeric

    by_wave = [value_counts([column]) for column in columns]
    counts: Counter[str] = sum(by_wave, Counter())
    holders = {spelling: max(wave[spelling] for wave in by_wave) for spelling in counts}
    known |= {s: nan for s, is_gap in zip(counts, _are_missing(counts, missing), strict=True) if is_gap}
    # A wave may hold a code where another holds its label.
    code_of = {label: as_number(code) for code, label in labels.items()}
    amounts = amounts_of([s for s in counts if s not in known])
    amounts |= {spelling: code_of[spelling] for spelling in amounts if spelling in code_of}
    if treatment.kind in (None, "numeric"):
        strays = [word for word in stray_words(counts, amounts) if word not in treatment.real_values]
        known |= dict.fromkeys(strays, nan)
    spellings = [spelling for spelling in amounts if spelling not in known]
    meaning = {
        spelling: labels.get(spelling, spelling) if spelling not in code_of else spelling
        for spelling in spellings
    }
    values = {amounts[spelling] for spelling in spellings}
    are_labels = bool(labels) and set(meaning.values()) <= code_of.keys()
    if treatment.kind == "numeric" or (
        treatment.kind is None and not any(map(isnan, values)) and not are_labels and len(values) != 2
    ):
        unusual = {s: amounts[s] for s in spellings if amounts[s] != as_number(s) and not isnan(amounts[s])}
        return Coding("numeric", known=known | unusual, holders=holders)

    shown: dict[str, str] = {}
    for spelling in sorted(spellings, key=lambda spelling: (-counts[spelling], spelling)):
        shown.setdefault(_fold(meaning[spelling]), meaning[spelling])
    if len(shown) > MAX_LEVELS:
        raise InputError(
            f"“{variable.name}” has {len(shown):,} different values, and the limit for categories is "
            f"{MAX_LEVELS:,}. Ignore it, or treat it as numeric."
        )
    levels, has_order = _in_order(list(shown.values()), columns, code_of)
    # A level that the user ordered keeps its place even if only a later wave has it.
    chosen = {_fold(level): level for level in declared}
    levels = [*chosen.values(), *(level for level in levels if _fold(level) not in chosen)]
    place = {_fold(level): float(index) for index, level in enumerate(levels)}
    known |= {spelling: place[_fold(meaning[spelling])] for spelling in spellings}
    codes = {code: place[_fold(label)] for code, label in labels.items() if _fold(label) in place}
    kind = treatment.kind or ("ordered" if has_order and len(levels) > 2 else "unordered")
    return Coding(kind, tuple(levels), codes | known, holders, codes)


def numbers_of(table: Table, variable: Variable, mapping: ColumnMapping) -> Floats | None:
    """Rows × the variable's columns; None for free text. Numbers stay themselves, even if only two."""
    values = np.full((len(table.frame), len(variable.columns)), np.nan, order="F")
    columns = {place: table.frame[column] for place, column in enumerate(variable.columns) if column}
    gaps = gap_spellings(mapping.codes_of(variable.name), value_labels(table, variable.measured))
    coding = Coding("numeric", known=dict.fromkeys(gaps, np.nan))
    try:
        if not all(map(is_numeric_dtype, columns.values())):
            coding = detect_coding(table, variable, mapping)
        for place, column in columns.items():
            values[:, place] = coding.numbers(column)
    except InputError:
        return None
    return values


def column_numbers(table: Table, column: str, mapping: ColumnMapping) -> Floats | None:
    """One column, with the codes of its variable."""
    values = numbers_of(table, Variable(mapping.locate(column)[0].name, (column,)), mapping)
    return None if values is None else values[:, 0]


def _is_binary(coding: Coding, columns: list[pd.Series]) -> bool:
    found: set[float] = set()
    for stop in (64, None):  # the first rows settle most columns
        for column in columns:
            values = coding.numbers(column.iloc[:stop] if len(column) > 10_000 else column)[:stop]
            found.update(pd.unique(values[~np.isnan(values)])[:3].tolist())
            if len(found) > 2:
                return False
    return len(found) == 2


def _in_order(
    levels: list[str], columns: list[pd.Series], code_of: dict[str, float]
) -> tuple[list[str], bool]:
    """The levels in their natural order, and whether that order means something."""
    declared = [column.cat for column in columns if isinstance(column.dtype, pd.CategoricalDtype)]
    for categorical in declared:
        order = [spell(category) for category in categorical.categories]
        if categorical.ordered and set(levels) <= set(order):
            return sorted(levels, key=order.index), True
    for scale in SCALES:
        if all(level.casefold() in scale for level in levels):
            return sorted(levels, key=lambda level: scale.index(level.casefold())), True
    amount = amounts_of(levels) | {level: code_of[level] for level in levels if level in code_of}
    if not np.isnan(list(amount.values())).any():
        return sorted(levels, key=amount.__getitem__), False
    return sorted(levels, key=lambda level: (level.casefold(), level)), False
