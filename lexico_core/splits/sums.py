"""Splits on several columns at once."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from .. import text
from ..cohort.cohort import Cohort
from ..engine.projections import projected
from ..engine.tree import Floats, Terms
from .base import Question, Split, short_threshold


class Change(Split):
    """A numeric attribute at one wave, less the same at an earlier one."""

    @staticmethod
    def fits(cohort: Cohort, terms: Terms, threshold: float) -> bool:
        if [weight for _, weight in terms] != [1, -1]:
            return False
        new, old = (cohort.features[column] for column, _ in terms)
        return (
            new.variable == old.variable
            and new.coding.kind == "numeric"
            and (new.wave or 0) > (old.wave or 0)
        )

    @property
    def _waves(self) -> list[str]:
        return [self.cohort.waves[self.cohort.feature_waves[column]] for column, _ in self.terms[::-1]]

    @property
    def name(self) -> str:
        return f"the change in {self.feature.variable} from {' to '.join(self._waves)}"

    def question(self, X: Floats) -> Question:
        values = self.values(X)
        threshold = short_threshold(self.threshold, values)
        amount = text.number(abs(threshold))
        if threshold < 0:
            return self.asking(values, f"fell by {amount} or more", f"did not fall by {amount} or more")
        by = f" by more than {amount}" if threshold else ""
        return self.asking(values, f"rose{by}", f"did not rise{by}", False)

    def asking(self, values: np.ndarray, yes: str, no: str, yes_is_left: bool = True) -> Question:
        frame = self.feature.variable, f" from {' to '.join(self._waves)}"
        return replace(
            super().asking(values, yes, no, yes_is_left), when=" → ".join(self._waves), frame=frame
        )


class Sum(Split):
    """It is put into words in its first column's own unit."""

    @staticmethod
    def fits(cohort: Cohort, terms: Terms, threshold: float) -> bool:
        return len(terms) > 1

    @property
    def name(self) -> str:
        return self._in_words(2)

    @property
    def _relative(self) -> Terms:
        return [(column, weight / self.terms[0][1]) for column, weight in self.terms]

    def question(self, X: Floats) -> Question:
        values, first = self.values(X), self.terms[0][1]
        known = ~np.isnan(values)
        is_low = self.goes_left(X)[known] == (first > 0)
        for digits in range(2, 13):
            shown = projected(X, [(c, float(f"{weight:.{digits}g}")) for c, weight in self._relative])[known]
            low, high = float(shown[is_low].max(initial=-np.inf)), float(shown[~is_low].min(initial=np.inf))
            if low < high:
                break
        middle = (low + high) / 2 if math.isfinite(low + high) else self.threshold / first
        limit, words = text.number(short_threshold(middle, shown)), self._in_words(digits)
        return replace(
            self.asking(values, f"≤ {limit}", f"> {limit}", first > 0), topic=words, frame=(words, "")
        )

    def asking(self, values: np.ndarray, yes: str, no: str, yes_is_left: bool = True) -> Question:
        asked = super().asking(values, yes, no, yes_is_left)
        when = "" if asked.wave < 0 else f"mean wave {asked.wave + 1:.3g}"
        return replace(asked, topic=self.name, when=when, frame=(self.name, ""))

    def _in_words(self, digits: int) -> str:
        parts = []
        for column, weight in self._relative:
            feature = self.cohort.features[column]
            name = self.cohort.dated(feature.variable, feature.wave)
            if feature.level is not None:
                name = f"[{name} is {feature.coding.levels[feature.level]}]"
            elif feature.coding.kind == "ordered":
                name = f"step of {name}"
            size = text.number(float(f"{abs(weight):.{digits}g}"))
            parts.append(("− " if weight < 0 else "+ ") + (name if size == "1" else f"{size} × {name}"))
        return " ".join(parts).removeprefix("+ ")
