"""A split in the user's own words. Every view and export takes its wording from here."""

from __future__ import annotations

import math
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Decimal

import numpy as np

from .. import text
from ..data.cohort import Cohort
from ..engine.growing import mean_wave
from ..engine.projections import projected
from ..engine.tree import Floats, Terms

_SIGNS = {"≤": "is at most", ">": "is above"}


@dataclass(frozen=True)
class Question:
    subject: str  # "cholesterol"
    when: str  # "wave 3"; empty for a static column
    wave: float  # -1 for a static column
    yes: str  # "≤ 5.2"
    no: str  # "> 5.2"
    yes_is_left: bool
    missing_is_yes: bool | None  # None where nobody's value is missing, or where that is the question
    frame: tuple[str, str]  # what stands before and after the test in a whole phrase

    def phrase(self, answer: bool = True) -> str:
        sign, space, rest = (self.yes if answer else self.no).partition(" ")
        return f"{self.frame[0]} {_SIGNS.get(sign, sign)}{space}{rest}{self.frame[1]}"

    def condition(self, answer: bool) -> str:
        """The phrase, and whether it takes in the missing values."""
        return self.phrase(answer) + (" (or is missing)" if self.missing_is_yes == answer else "")

    def edge(self, answer: bool) -> str:
        return ("yes" if answer else "no") + (" or missing" if self.missing_is_yes == answer else "")


def name_of(cohort: Cohort, terms: Terms) -> str:
    """A candidate's name, such as "cholesterol at wave 4"."""
    if is_change(cohort, terms):
        new, old = (cohort.features[column] for column, _ in terms)
        return f"the change in {new.variable} from {_when(cohort, old.wave)} to {_when(cohort, new.wave)}"
    if len(terms) > 1:
        return _sum_in_words(cohort, _relative_to_first(terms), 2)
    feature = cohort.features[terms[0][0]]
    return cohort.dated(feature.subject, feature.wave)


def is_change(cohort: Cohort, terms: Terms) -> bool:
    if [weight for _, weight in terms] != [1, -1]:
        return False
    new, old = (cohort.features[column] for column, _ in terms)
    return new.variable == old.variable and new.coding.kind == "numeric" and (new.wave or 0) > (old.wave or 0)


def ask(
    cohort: Cohort, terms: Terms, threshold: float, missing_left: bool, X: Floats | None = None
) -> Question:
    """Numbers are as short as they can be while every row of `X`, by default the cohort, keeps its side."""
    X = cohort.X if X is None else X
    values = projected(X, terms)
    feature = cohort.features[terms[0][0]]
    wave = mean_wave(cohort.feature_waves.astype(float), terms)
    subject, when = feature.variable, _when(cohort, feature.wave)
    frame = cohort.dated(subject, feature.wave), ""
    yes_is_left = True
    if is_change(cohort, terms):
        before = _when(cohort, cohort.features[terms[1][0]].wave)
        frame, when = (subject, f" from {before} to {when}"), f"{before} → {when}"
    elif len(terms) > 1:
        subject, when = name_of(cohort, terms), "" if wave < 0 else f"mean wave {wave + 1:.3g}"
        frame = subject, ""

    if threshold == math.inf:
        return Question(subject, when, wave, "is missing", "is not missing", False, None, frame)
    if is_change(cohort, terms):
        yes, no, yes_is_left = _change_test(short_threshold(threshold, values))
    elif len(terms) > 1:
        subject, yes, no, yes_is_left = _sum_test(cohort, terms, threshold, X, values)
        frame = subject, ""
    elif feature.coding.kind == "numeric":
        shown = text.number(short_threshold(threshold, values))
        yes, no = f"≤ {shown}", f"> {shown}"
    else:
        yes, no, yes_is_left = _level_test(feature.coding.levels, feature.level, threshold)
    missing_is_yes = bool(missing_left) == yes_is_left if np.isnan(values).any() else None
    return Question(subject, when, wave, yes, no, yes_is_left, missing_is_yes, frame)


def short_threshold(threshold: float, values: np.ndarray) -> float:
    """The threshold with the fewest digits that leaves each of these float32 values on its side."""
    low = np.max(values, where=values <= np.float64(threshold), initial=-np.inf)
    high = np.min(values, where=values > np.float64(threshold), initial=np.inf)
    if low <= 0 < high:
        return 0.0
    exact = Decimal(threshold)
    for digits in range(1, 12):
        step = Decimal(1).scaleb(exact.adjusted() - digits + 1)
        options = [exact.quantize(step, way) for way in (ROUND_HALF_EVEN, ROUND_FLOOR, ROUND_CEILING)]
        # 0.3 as a float32 is above the midpoint of 0.2 and 0.4, so the words must say 0.29.
        for short in map(float, options if digits == 1 else [*options, options[1] - step]):
            if abs(short) < 3.4e38 and low <= np.float32(short) < high:
                return short
    return threshold


def _level_test(levels: tuple[str, ...], level: int | None, threshold: float) -> tuple[str, str, bool]:
    last_left = math.floor(threshold)
    if level is None and 0 < last_left < len(levels) - 2:
        return f"is {levels[last_left]} or lower", f"is {levels[last_left + 1]} or higher", True
    yes_is_left = level is None and last_left == 0
    named = levels[level if level is not None else 0 if yes_is_left else -1]
    return f"is {named}", f"is not {named}", yes_is_left


def _change_test(threshold: float) -> tuple[str, str, bool]:
    amount = text.number(abs(threshold))
    if threshold < 0:
        return f"fell by {amount} or more", f"did not fall by {amount} or more", True
    by = f" by more than {amount}" if threshold else ""
    return f"rose{by}", f"did not rise{by}", False


def _sum_test(
    cohort: Cohort, terms: Terms, threshold: float, X: Floats, values: np.ndarray
) -> tuple[str, str, str, bool]:
    """In the first column's own unit, with as many digits as it takes."""
    first, relative = terms[0][1], _relative_to_first(terms)
    known = ~np.isnan(values)
    is_low = (values <= np.float64(threshold))[known] == (first > 0)
    for digits in range(2, 13):
        shown = projected(X, [(column, float(f"{weight:.{digits}g}")) for column, weight in relative])[known]
        low, high = float(shown[is_low].max(initial=-np.inf)), float(shown[~is_low].min(initial=np.inf))
        if low < high:
            break
    middle = (low + high) / 2 if math.isfinite(low + high) else threshold / first
    limit = text.number(short_threshold(middle, shown))
    return _sum_in_words(cohort, relative, digits), f"≤ {limit}", f"> {limit}", first > 0


def _relative_to_first(terms: Terms) -> Terms:
    return [(column, weight / terms[0][1]) for column, weight in terms]


def _sum_in_words(cohort: Cohort, terms: Terms, digits: int) -> str:
    parts = []
    for column, weight in terms:
        feature = cohort.features[column]
        name = cohort.dated(feature.variable, feature.wave)
        if feature.level is not None:
            name = f"[{name} is {feature.coding.levels[feature.level]}]"
        elif feature.coding.kind == "ordered":
            name = f"step of {name}"
        size = text.number(float(f"{abs(weight):.{digits}g}"))
        parts.append(("− " if weight < 0 else "+ ") + (name if size == "1" else f"{size} × {name}"))
    return " ".join(parts).removeprefix("+ ")


def _when(cohort: Cohort, wave: int | None) -> str:
    return "" if wave is None else cohort.waves[wave]
