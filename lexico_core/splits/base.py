"""What every kind of split can do."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Decimal
from typing import Protocol

import numpy as np

from ..cohort.cohort import Cohort, Feature
from ..engine.growing import mean_wave
from ..engine.projections import projected
from ..engine.tree import Floats, Mask, Terms

_SIGNS = {"≤": "is at most", ">": "is above"}


@dataclass(frozen=True)
class Question:
    topic: str  # "cholesterol"
    when: str  # "wave 3"; empty for a static column
    wave: float  # -1 for a static column
    yes: str  # "≤ 5.2"
    no: str  # "> 5.2"
    yes_is_left: bool
    missing_is_yes: bool | None  # None where nobody's value is missing, or where that is the question
    frame: tuple[str, str]  # what stands before and after the test in a whole phrase
    brief: str = ""  # for a node that has no room for `yes`

    def phrase(self, answer: bool = True) -> str:
        sign, space, rest = (self.yes if answer else self.no).partition(" ")
        return f"{self.frame[0]} {_SIGNS.get(sign, sign)}{space}{rest}{self.frame[1]}"

    def condition(self, answer: bool) -> str:
        """The phrase, and whether it takes in the missing values."""
        return self.phrase(answer) + (" (or is missing)" if self.missing_is_yes == answer else "")

    def edge(self, answer: bool) -> str:
        return ("true" if answer else "false") + (" or missing" if self.missing_is_yes == answer else "")


class Speller(Protocol):
    """A programming language."""

    def number(self, value: float) -> str: ...
    def test(self, value: str, sign: str, limit: float, or_missing: bool) -> str: ...
    def is_missing(self, value: str, holds: bool) -> str: ...


@dataclass(frozen=True, eq=False)
class Split(ABC):
    cohort: Cohort
    terms: Terms
    threshold: float
    missing_left: bool

    @staticmethod
    @abstractmethod
    def fits(cohort: Cohort, terms: Terms, threshold: float) -> bool:
        """Whether the engine's numbers stand for a split of this kind."""

    @abstractmethod
    def question(self, X: Floats) -> Question:
        """Numbers are as short as they can be while every row of `X` keeps its side."""

    @property
    def feature(self) -> Feature:
        return self.cohort.features[self.terms[0][0]]

    @property
    def name(self) -> str:
        return self.cohort.dated(self.feature.label, self.feature.wave)

    def values(self, X: Floats) -> np.ndarray:
        return projected(X, self.terms)

    def goes_left(self, X: Floats) -> Mask:
        values = self.values(X)
        return np.where(np.isnan(values), self.missing_left, values <= np.float64(self.threshold))

    def code(self, speller: Speller, name_of: Callable[[int], str], left: bool) -> str:
        """The test for going to one side. `name_of` gives a column's value."""
        limit, is_inclusive = self._limit()
        sign = ("<=" if is_inclusive else "<") if left else (">" if is_inclusive else ">=")
        return speller.test(self._written(speller, name_of), sign, limit, self.missing_left == left)

    def _limit(self) -> tuple[float, bool]:
        """The double below which a number rounds to a float32 within the threshold, and if it does itself."""
        low = np.float32(self.threshold)
        if float(low) > self.threshold:
            low = np.nextafter(low, np.float32(-np.inf))
        limit = (float(low) + float(np.nextafter(low, np.float32(np.inf)))) / 2
        return limit, bool(np.float32(limit) == low)

    def _written(self, speller: Speller, name_of: Callable[[int], str]) -> str:
        if len(self.terms) == 1:
            return name_of(self.terms[0][0])
        return "(" + " + ".join(f"{speller.number(weight)} * {name_of(c)}" for c, weight in self.terms) + ")"

    def asking(self, values: np.ndarray, yes: str, no: str, yes_is_left: bool = True) -> Question:
        """A question about what the split compares."""
        variable, wave = self.feature.variable, self.feature.wave
        return Question(
            variable,
            "" if wave is None else self.cohort.waves[wave],
            mean_wave(self.cohort.feature_waves.astype(float), self.terms),
            yes,
            no,
            yes_is_left,
            self.missing_left == yes_is_left if np.isnan(values).any() else None,
            (self.cohort.dated(variable, wave), ""),
        )


def short_threshold(threshold: float, values: np.ndarray) -> float:
    """The threshold with the fewest digits that leaves each of these float32 values on its side."""
    ordered = np.r_[-np.inf, np.sort(values), np.nan]  # quicker than a masked maximum; gaps come last
    above = np.searchsorted(ordered, threshold, "right")
    low, high = ordered[above - 1], np.fmin(ordered[above], np.inf)
    if low <= 0 < high:
        return 0.0
    exact = Decimal(threshold)
    for digits in range(1, 12):
        step = Decimal(1).scaleb(exact.adjusted() - digits + 1)
        options = [exact.quantize(step, way) for way in (ROUND_HALF_EVEN, ROUND_FLOOR, ROUND_CEILING)]
        # 0.3 as a float32 is above the midpoint of 0.2 and 0.4, so the words must say 0.29.
        for short in map(float, options if digits == 1 else [*options, options[1] - step]):
            if abs(short) < 3.4e38 and low <= float(np.float32(short)) < high:
                return short
    return threshold
