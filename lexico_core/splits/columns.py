"""Splits on one column, and on whether there is a value at all."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from .. import text
from ..cohort.cohort import Cohort
from ..engine.tree import Floats, Terms
from .base import Question, Speller, Split, short_threshold
from .sums import Change, Sum


class Cut(Split):
    @staticmethod
    def fits(cohort: Cohort, terms: Terms, threshold: float) -> bool:
        return cohort.features[terms[0][0]].coding.kind == "numeric"

    def question(self, X: Floats) -> Question:
        values = self.values(X)
        shown = text.number(short_threshold(self.threshold, values))
        return self.asking(values, f"≤ {shown}", f"> {shown}")


class Category(Split):
    """One category against the rest, or the lower ordered ones against the higher."""

    @staticmethod
    def fits(cohort: Cohort, terms: Terms, threshold: float) -> bool:
        return cohort.features[terms[0][0]].coding.kind != "numeric"

    def question(self, X: Floats) -> Question:
        levels, level, last_left = self.feature.coding.levels, self.feature.level, math.floor(self.threshold)
        if level is None and 0 < last_left < len(levels) - 2:
            low, high = levels[last_left : last_left + 2]
            return self.asking(self.values(X), f"is {low} or lower", f"is {high} or higher")
        yes_is_left = level is None and last_left == 0
        named = levels[level if level is not None else 0 if yes_is_left else -1]
        return self.asking(self.values(X), f"is {named}", f"is not {named}", yes_is_left)

    def _limit(self) -> tuple[float, bool]:
        return self.threshold, True


def one_of(names: list[str]) -> str:
    return f"{', '.join(names[:-1])} or {names[-1]}" if len(names) > 1 else "".join(names)


class CategorySet(Split):
    """Several unordered categories against the rest."""

    @staticmethod
    def fits(cohort: Cohort, terms: Terms, threshold: float) -> bool:
        return cohort.features[terms[0][0]].is_set

    def question(self, X: Floats) -> Question:
        levels = self.feature.coding.levels
        ranks = np.array(self.feature.ranks or range(len(levels)))
        is_left = ranks <= self.threshold
        yes_is_left = self.threshold < 0  # the side with 0 has the rare and the unseen categories too
        named = [level for level, left in zip(levels, is_left, strict=True) if left == yes_is_left]
        listed = one_of(named)
        asked = self.asking(self.values(X), f"is {listed}", f"is not {listed}", yes_is_left)
        return replace(asked, brief=f"is one of {len(named)}" if len(named) > 1 else "")

    def _limit(self) -> tuple[float, bool]:
        return self.threshold, True


class Missing(Split):
    """The engine writes it as a threshold of infinity."""

    @staticmethod
    def fits(cohort: Cohort, terms: Terms, threshold: float) -> bool:
        return threshold == math.inf

    def question(self, X: Floats) -> Question:
        about = next((kind for kind in (Change, Sum) if kind.fits(self.cohort, self.terms, 0)), Cut)
        asked = about(self.cohort, self.terms, 0.0, False).asking(
            self.values(X), "is missing", "is not missing", False
        )
        return replace(asked, missing_is_yes=None)

    def code(self, speller: Speller, name_of: Callable[[int], str], left: bool) -> str:
        return speller.is_missing(self._written(speller, name_of), not left)
