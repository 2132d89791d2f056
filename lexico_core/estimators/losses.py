"""What boosting minimises. Raw predictions have a row for each tree of a round, and a column a person."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from ..engine.tree import Floats

_LEAST_SHARE = 1e-15


class Loss(ABC):
    # A leaf of people who were all thought safe, and are not, would otherwise leap by thousands.
    largest_step: ClassVar[float] = 20.0

    @abstractmethod
    def start(self, y: NDArray[Any], weights: Floats) -> Floats:
        """The best constant raw predictions."""

    @abstractmethod
    def predicted(self, raw: Floats) -> Floats:
        """People × classes, or people × 1."""

    @abstractmethod
    def slopes(self, y: NDArray[Any], raw: Floats) -> tuple[Floats, Floats]:
        """The residuals, which are minus the gradient, and the curvatures."""

    def of_each(self, y: NDArray[Any], raw: Floats) -> Floats:
        return -np.log(np.maximum(self.predicted(raw)[np.arange(len(y)), y], _LEAST_SHARE))


class SquaredError(Loss):
    largest_step = np.inf

    def start(self, y: Floats, weights: Floats) -> Floats:
        return np.array([np.average(y, weights=weights)])

    def predicted(self, raw: Floats) -> Floats:
        return raw.T

    def slopes(self, y: Floats, raw: Floats) -> tuple[Floats, Floats]:
        return y - raw, np.ones_like(raw)

    def of_each(self, y: Floats, raw: Floats) -> Floats:
        return (y - raw[0]) ** 2


class Logistic(Loss):
    def start(self, y: NDArray[Any], weights: Floats) -> Floats:
        return np.diff(_log_shares(y, weights, 2))

    def predicted(self, raw: Floats) -> Floats:
        return np.vstack([_risk(-raw), _risk(raw)]).T

    def slopes(self, y: NDArray[Any], raw: Floats) -> tuple[Floats, Floats]:
        risk = _risk(raw)
        return y - risk, risk * (1 - risk)


@dataclass(frozen=True)
class Multinomial(Loss):
    n_classes: int

    def start(self, y: NDArray[Any], weights: Floats) -> Floats:
        return _log_shares(y, weights, self.n_classes)

    def predicted(self, raw: Floats) -> Floats:
        odds = np.exp(raw - raw.max(axis=0))
        return (odds / odds.sum(axis=0)).T

    def slopes(self, y: NDArray[Any], raw: Floats) -> tuple[Floats, Floats]:
        """The classes step at once, so each takes (K - 1) / K of its own step, as Friedman's do."""
        shares, n = self.predicted(raw).T, self.n_classes
        return (y == np.arange(n)[:, None]) - shares, shares * (1 - shares) * (n / max(1, n - 1))


def _risk(raw: Floats) -> Floats:
    return 1 / (1 + np.exp(np.minimum(-raw, 700)))


def _log_shares(y: NDArray[Any], weights: Floats, n_classes: int) -> Floats:
    return np.log(np.maximum(np.bincount(y, weights, n_classes) / weights.sum(), _LEAST_SHARE))
