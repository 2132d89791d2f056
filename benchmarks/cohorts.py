"""Seeded matrices shaped like cohort data: four correlated waves, eight static columns, a noisy outcome."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lexico_core.engine.tree import Floats, Indices, Matrix

N_WAVES = 4
N_STATIC = 8


@dataclass(frozen=True)
class Sample:
    X: Matrix
    risk: Floats
    groups: list[list[int]]

    def classes(self, n_classes: int = 2) -> Indices:
        shares = [0.7] if n_classes == 2 else np.arange(1, n_classes) / n_classes
        return np.searchsorted(np.quantile(self.risk, shares), self.risk)

    def follow_up(self, seed: int = 0) -> NDArray[Any]:
        """Whole days to an event that the risk hastens. About half the people are censored."""
        rng = np.random.default_rng(seed)
        event, end = rng.exponential(1500 * np.exp(-0.5 * self.risk)), rng.uniform(0, 3000, len(self.risk))
        return np.rec.fromarrays(
            [event <= end, np.ceil(np.minimum(event, end))], [("event", bool), ("time", float)]
        )

    def frame(self) -> pd.DataFrame:
        """With names from which the waves can be detected, and the outcome last."""
        names = [f"item{a}_w{w + 1}" for a in range(len(self.groups)) for w in range(N_WAVES)]
        names += [f"baseline {chr(ord('A') + i)}" for i in range(self.X.shape[1] - len(names))]
        return pd.DataFrame(self.X.astype(float).round(3), columns=names).assign(outcome=self.classes())


def sample(n_rows: int, n_columns: int, kind: str, seed: int = 0) -> Sample:
    """`kind` is "continuous", or "survey" for a third each of binary, Likert and rounded measures."""
    rng = np.random.default_rng(seed)
    n_attributes = (n_columns - N_STATIC) // N_WAVES
    groups = np.arange(n_attributes * N_WAVES).reshape(-1, N_WAVES)
    X = rng.standard_normal((n_columns, n_rows), dtype=np.float32)
    for wave in range(1, N_WAVES):
        X[groups[:, wave]] = 0.8 * X[groups[:, wave - 1]] + 0.6 * X[groups[:, wave]]
    drivers = [*(int(group[i % N_WAVES]) for i, group in enumerate(groups[:6])), n_columns - 1]
    risk = np.linspace(1.0, 0.4, len(drivers)) @ X[drivers] + 1.5 * rng.standard_normal(n_rows)
    if kind == "survey":
        for column, values in enumerate(X):
            style = (column // N_WAVES if column < groups.size else column) % 3
            if style == 0:
                values[:] = values > 0.5
            elif style == 1:
                values[:] = np.clip(np.rint(values * 1.2 + 3), 1, 5)
            else:
                values[:] = np.rint(values * 18 + 130)
    return Sample(np.ascontiguousarray(X.T), risk, groups.tolist())
