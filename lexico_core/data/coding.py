"""Turn a variable's values into numbers, the same way at every wave."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from math import nan

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from .. import text
from ..engine.tree import Floats
from ..errors import InputError
from ..study import Kind, Mapping, Variable
from .reading import Table

MAX_LEVELS = 1000
# Answers that have an order, from low to high.
_SCALES = [
    scale.split("|")
    for scale in (
        "very poor|very bad|poor|bad|fair|average|good|very good|excellent",
        "never|almost never|rarely|seldom|occasionally|sometimes|often|frequently|usually|very often|always",
        "never|yearly|monthly|weekly|daily",
        "none|very low|low|mild|medium|middle|moderate|high|severe|very high|very severe",
        "strongly disagree|disagree|neutral|neither agree nor disagree|agree|strongly agree",
        "very dissatisfied|dissatisfied|neutral|satisfied|very satisfied",
        "not at all|a little|slightly|somewhat|moderately|quite a bit|very|a lot|extremely",
        "none|primary|secondary|tertiary|college|university|degree",
    )
]
# Other short values, such as the genotypes AA, Aa and aa, may differ by their case alone.
_SHORT_WORDS = {"no", "y", "n", "m", "f", "ja", "si"}


@dataclass(frozen=True, eq=False)
class Coding:
    """A value becomes itself if the kind is numeric, and otherwise its place among `levels`."""

    kind: Kind
    levels: tuple[str, ...] = ()
    # Values as the file spells them, and what they become. Missing codes become NaN.
    known: dict[str, float] = field(default_factory=dict)

    @property
    def unknown(self) -> float:
        """What a category that the study never saw becomes: none of the levels, or missing."""
        return -1.0 if self.kind == "unordered" else nan

    def words(self, value: float | None) -> str:
        if value is None:
            return "missing"
        return self.levels[int(value)] if self.levels else text.rounded(value, 5)

    def numbers(self, column: pd.Series) -> Floats:
        if self.kind == "numeric" and is_numeric_dtype(column):
            values = column.to_numpy(float, na_value=np.nan)
            codes = [as_number(code) for code, value in self.known.items() if value != value]
            return np.where(np.isin(values, codes), nan, values) if codes else values
        places, distinct = pd.factorize(column)
        folded = {_fold(spelling): value for spelling, value in self.known.items()}
        found = []
        for spelling in map(spell, distinct):
            value = self.known.get(spelling, folded.get(_fold(spelling)))
            if value is None:
                value = as_number(spelling) if self.kind == "numeric" else self.unknown
                if self.kind == "numeric" and value != value:
                    raise InputError(
                        f"“{column.name}” should hold numbers, but holds “{spelling}”. "
                        "Declare that as a missing code, or treat the column as categories."
                    )
            found.append(value)
        return np.array([*found, nan])[places]


def spell(value: object) -> str:
    return text.number(float(value)) if isinstance(value, float | np.floating) else str(value)


def as_number(spelling: str) -> float:
    try:
        return nan if "_" in spelling else float(spelling.replace("−", "-"))
    except ValueError:
        return nan


def _fold(spelling: str) -> str:
    folded = spelling.casefold()
    return folded if len(folded) > 2 or folded in _SHORT_WORDS else spelling


def detect_coding(table: Table, variable: Variable, mapping: Mapping) -> Coding:
    """Follow what the user has said about the variable, and detect the rest."""
    treatment = mapping.treatment(variable.name)
    columns = [table.frame[name] for name in variable.measured]
    codes = mapping.codes_of(variable.name)
    missing = {*codes, *(text.number(value) for value in map(as_number, codes) if value == value)}
    labels: dict[str, str] = {}
    for name in variable.measured:
        labels |= {spell(code): label for code, label in table.value_labels.get(name, {}).items()}
    missing |= {label for code, label in labels.items() if code in missing}
    missing |= {code for code, label in labels.items() if label in missing}
    known = dict.fromkeys(sorted(missing), nan)

    if all(map(is_numeric_dtype, columns)) and not labels:
        numeric = Coding("numeric", known=known)
        if treatment.kind == "numeric" or (treatment.kind is None and not _is_binary(numeric, columns)):
            return numeric

    counts: Counter[str] = Counter()
    for column in columns:
        counts.update({spell(value): n for value, n in column.value_counts(sort=False).items() if n})
    folded_missing = set(map(_fold, missing))
    known |= {spelling: nan for spelling in counts if _fold(spelling) in folded_missing}
    spellings = [spelling for spelling in counts if spelling not in known]
    # A wave may hold a code where another holds its label.
    code_of = {label: as_number(code) for code, label in labels.items()}
    meaning = {
        spelling: labels.get(spelling, spelling) if spelling not in code_of else spelling
        for spelling in spellings
    }
    amounts = {spelling: code_of.get(spelling, as_number(spelling)) for spelling in spellings}
    are_numbers = not np.isnan(list(amounts.values())).any()
    are_labels = bool(labels) and set(meaning.values()) <= code_of.keys()
    if treatment.kind == "numeric" or (
        treatment.kind is None and are_numbers and not are_labels and len(set(amounts.values())) != 2
    ):
        return Coding(
            "numeric", known=known | {label: code_of[label] for label in spellings if label in code_of}
        )

    shown: dict[str, str] = {}
    for spelling in sorted(spellings, key=lambda spelling: (-counts[spelling], spelling)):
        shown.setdefault(_fold(meaning[spelling]), meaning[spelling])
    if len(shown) > MAX_LEVELS:
        raise InputError(
            f"“{variable.name}” has {len(shown):,} different values, and the limit for categories is "
            f"{MAX_LEVELS:,}. Ignore it, or treat it as numeric."
        )
    levels, has_order = _in_order(list(shown.values()), columns, code_of)
    chosen = [level for level in dict.fromkeys(treatment.order) if level in levels]
    levels = [*chosen, *(level for level in levels if level not in chosen)]
    place = {_fold(level): float(index) for index, level in enumerate(levels)}
    known |= {spelling: place[_fold(meaning[spelling])] for spelling in spellings}
    known = {code: place[_fold(label)] for code, label in labels.items() if _fold(label) in place} | known
    return Coding(
        treatment.kind or ("ordered" if has_order and len(levels) > 2 else "unordered"), tuple(levels), known
    )


def _is_binary(coding: Coding, columns: list[pd.Series]) -> bool:
    found: set[float] = set()
    for stop in (64, None):  # the first rows settle most columns
        for column in columns:
            values = coding.numbers(column)[:stop]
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
    for scale in _SCALES:
        if all(level.casefold() in scale for level in levels):
            return sorted(levels, key=lambda level: scale.index(level.casefold())), True
    amount = {level: code_of.get(level, as_number(level)) for level in levels}
    if not np.isnan(list(amount.values())).any():
        return sorted(levels, key=amount.__getitem__), False
    return sorted(levels, key=lambda level: (level.casefold(), level)), False
