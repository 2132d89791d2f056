"""The one matrix and outcome that every model gets."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .. import text
from ..data.reading.table import Storage
from ..engine.columns import PreparedColumns
from ..engine.predictor import has_infinity
from ..engine.tree import Floats, Indices
from ..errors import InputError
from ..outcomes import OutcomeType
from .coding import Coding
from .timeline import Timeline


@dataclass(frozen=True)
class Feature:
    """One column of the matrix."""

    variable: str
    wave: int | None
    column: str  # of the table
    coding: Coding
    level: int | None = None  # for an unordered variable: the column is 1 at this level, else 0
    storage: Storage = field(default_factory=Storage)

    @property
    def label(self) -> str:
        """The variable, with the level if it takes several columns."""
        if self.level is None or len(self.coding.levels) <= 2:
            return self.variable
        return f"{self.variable}: {self.coding.levels[self.level]}"


@dataclass(frozen=True, eq=False)
class Cohort:
    X: Floats  # people × features; NaN is missing
    y: NDArray[Any]  # class numbers, numbers, or events with their times
    features: tuple[Feature, ...]
    waves: tuple[str, ...]  # up to the newest one among the predictors
    outcome_name: str
    outcome: OutcomeType
    rows: Indices  # each person's row in the table
    flow: tuple[tuple[str, int], ...]  # how many people the table has, then who was left out and why
    timeline: Timeline

    @property
    def predictors(self) -> list[str]:
        """The table's columns that the trees could use."""
        return list(dict.fromkeys(feature.column for feature in self.features))

    @property
    def classes(self) -> tuple[str, ...]:
        return self.outcome.classes

    @cached_property
    def question(self) -> str:
        """What is predicted from what."""
        target, waves = self.outcome.target(self.outcome_name), self.waves
        n_attributes = len({feature.variable for feature in self.features if feature.wave is not None})
        n_static = len({feature.variable for feature in self.features if feature.wave is None})
        sources = [text.counted(n_static, "static column")] if n_static else []
        if n_attributes:
            span = f"at {waves[0]}" if len(waves) == 1 else f"from {waves[0]} to {waves[-1]}"
            sources.insert(0, f"{text.counted(n_attributes, 'attribute')} measured {span}")
        return f"Predicts {target}, using {text.listed(sources)}. {self.outcome.remark}".strip()

    @cached_property
    def prepared(self) -> PreparedColumns:
        return PreparedColumns(self.X)

    @cached_property
    def feature_waves(self) -> Indices:
        """Each feature's wave; -1 if it is static."""
        return np.array([-1 if feature.wave is None else feature.wave for feature in self.features])

    def dated(self, name: str, wave: int | None) -> str:
        return name if wave is None else f"{name} at {self.waves[wave]}"

    def without_rare_names(self, smallest: int) -> Cohort:
        codings = {
            coding: replace(
                coding,
                levels=tuple(
                    "a rare category" if coding.is_rare(place, smallest) else level
                    for place, level in enumerate(coding.levels)
                ),
            )
            for coding in {feature.coding for feature in self.features}
        }
        return replace(self, features=tuple(replace(f, coding=codings[f.coding]) for f in self.features))

    def newest_only(self) -> Cohort | None:
        """The same people with only the newest wave and the static columns; None if there are no waves."""
        if not self.waves:
            return None
        return self.subset(np.flatnonzero(np.isin(self.feature_waves, [-1, len(self.waves) - 1])))

    def subset(self, columns: Sequence[int] | Indices, people: Indices | slice = slice(None)) -> Cohort:
        features = tuple(self.features[column] for column in columns)
        X = self.X[people][:, list(columns)]
        return replace(self, X=X, y=self.y[people], features=features, rows=self.rows[people])

    def groups(self, kind: str | None = None) -> list[list[int]]:
        """The estimators' `features_group`, of all attributes or those of one kind."""
        groups: dict[tuple[str, int | None], list[int]] = {}
        for index, feature in enumerate(self.features):
            if feature.wave is not None and kind in (None, feature.coding.kind):
                groups.setdefault((feature.variable, feature.level), [-1] * len(self.waves))[feature.wave] = (
                    index
                )
        return list(groups.values())


def encode(frame: pd.DataFrame, features: Sequence[Feature], rows: Indices | slice = slice(None)) -> Floats:
    """The matrix for these rows of a table with one row for each person."""
    X = np.empty((len(frame.index[rows]), len(features)), order="F")
    column, values = None, np.empty(0)
    for index, feature in enumerate(features):
        if feature.column != column:
            column, values = feature.column, feature.coding.numbers(frame[feature.column])[rows]
        X[:, index] = (
            values if feature.level is None else np.where(np.isnan(values), np.nan, values == feature.level)
        )
    check_finite(X, features)
    return X


def check_finite(X: Floats, features: Sequence[Feature]) -> None:
    if X.size and has_infinity(X):
        name = next(feature.column for i, feature in enumerate(features) if has_infinity(X[:, i : i + 1]))
        raise InputError(f"“{name}” holds an infinite or enormous number. Declare it as a missing code.")
