"""One cut worked out by hand, with the numbers in the formulas."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..engine.tree import Floats, Indices

_MOST_TERMS = 3
_ENTROPY_TERM = r"-{0}\log_2{0}"
_GINI_TERM = r"-\left({0}\right)^2"


def entropy(counts: Indices) -> float:
    shares = counts[counts > 0] / counts.sum()
    return float(-(shares * np.log2(shares)).sum()) + 0.0


def gini(counts: Indices) -> float:
    return float(1 - ((counts / counts.sum()) ** 2).sum())


@dataclass(frozen=True)
class WorkedCut:
    low: Indices  # people by class, at or below the cut
    high: Indices

    @staticmethod
    def of(values: Floats, y: Indices, cut: float) -> WorkedCut:
        return WorkedCut(
            *(np.bincount(y[side], minlength=y.max() + 1) for side in (values <= cut, values > cut))
        )

    @property
    def sizes(self) -> Indices:
        return np.array([self.low.sum(), self.high.sum()])

    def _fall(self, impurity: Callable[[Indices], float]) -> float:
        after = self.sizes @ [impurity(self.low), impurity(self.high)] / self.sizes.sum()
        return float(max(0.0, impurity(self.low + self.high) - after))

    @property
    def information_gain(self) -> float:
        return self._fall(entropy)

    @property
    def gini_gain(self) -> float:
        return self._fall(gini)

    @property
    def gain_ratio(self) -> float:
        return self.information_gain / entropy(self.sizes)

    def formulas(self) -> tuple[str, str]:
        """In LaTeX: entropy with gain and gain ratio, then Gini."""
        by_entropy, by_gini = [], []
        for name, counts in (("all", self.low + self.high), ("left", self.low), ("right", self.high)):
            by_entropy.append(
                rf"H_\text{{{name}}} &= {_terms(counts, _ENTROPY_TERM)} = {entropy(counts):.3f}"
            )
            by_gini.append(rf"G_\text{{{name}}} &= 1 {_terms(counts, _GINI_TERM)} = {gini(counts):.3f}")
        gain, (left, right) = self.information_gain, self.sizes
        ratio = rf"{gain:.3f} \,/\, H({left}, {right}) = {gain:.3f} \,/\, {entropy(self.sizes):.3f}"
        by_entropy.append(_result("information gain", self._weighted(entropy), gain))
        by_entropy.append(_result("gain ratio", ratio, self.gain_ratio))
        by_gini.append(_result("Gini gain", self._weighted(gini), self.gini_gain))
        return _aligned(by_entropy), _aligned(by_gini)

    def _weighted(self, impurity: Callable[[Indices], float]) -> str:
        sides = (
            rf"- {_fraction(side.sum(), self.sizes.sum())} \cdot {impurity(side):.3f}"
            for side in (self.low, self.high)
        )
        return f"{impurity(self.low + self.high):.3f} {' '.join(sides)}"


def _result(name: str, working: str, value: float) -> str:
    return rf"\text{{{name}}} &= {working} = \mathbf{{{value:.3f}}}"


def _fraction(part: int | np.integer, whole: int | np.integer) -> str:
    return rf"\tfrac{{{part}}}{{{whole}}}"


def _terms(counts: Indices, pattern: str) -> str:
    terms = [pattern.format(_fraction(count, counts.sum())) for count in counts[counts > 0]]
    return " ".join(terms if len(terms) <= _MOST_TERMS else [*terms[: _MOST_TERMS - 1], r"- \dots"])


def _aligned(lines: list[str]) -> str:
    return r"\begin{aligned}" + r" \\[2pt] ".join(lines) + r"\end{aligned}"
