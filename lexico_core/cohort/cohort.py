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
from ..engine.tree import Floats, Indices, distinct_rows
from ..errors import InputError
from ..memo import shared_property
from ..outcomes import OutcomeType
from ..outcomes.measures import mean_of_known
from ..study import Design
from .coding import Coding
from .design import Sampling
from .ranking import ranks_of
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
    is_set: bool = False  # all the categories of an unordered variable, to be put in order of the outcome
    ranks: tuple[float, ...] = ()  # what each of them then becomes; until then, its place

    def encode(self, values: Floats) -> Floats:
        """From numbers, or from places among the levels."""
        if self.level is not None:
            return np.where(np.isnan(values), np.nan, values == self.level)
        if self.ranks:
            return np.array([*self.ranks, np.nan])[np.nan_to_num(values, nan=-1).astype(np.intp)]
        return values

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
    design: Design = field(default_factory=Design)
    sampling: Sampling = field(default_factory=Sampling)
    unranked: Cohort | None = None  # the same before `ranked_on`

    def ranked_on(self, train: Indices) -> Cohort:
        """With the categories of each set in order of these people's outcome. A row may repeat."""
        cohort = self.unranked or self
        columns = [index for index, feature in enumerate(cohort.features) if feature.is_set]
        if not columns:
            return self
        X, features, train = cohort.X.copy(order="F"), list(cohort.features), distinct_rows(train)
        weights = cohort.weights(train)
        tendencies = cohort.outcome.tendencies(cohort.y[train], weights)
        for column in columns:
            ranks = ranks_of(features[column].coding, X[train, column], tendencies, weights)
            features[column] = replace(features[column], ranks=ranks)
            X[:, column] = features[column].encode(X[:, column])
        return replace(cohort, X=X, features=tuple(features), unranked=cohort)

    def values_in(self, column: str, rows: Indices | slice = slice(None)) -> Floats:
        """A predictor's numbers, or places among its levels."""
        X = (self.unranked or self).X
        own = {f.level: index for index, f in enumerate(self.features) if f.column == column}
        return X[rows, own[None]] if None in own else X[rows][:, list(own.values())] @ np.array(list(own))

    def weights(self, rows: Indices | slice = slice(None)) -> Floats:
        """The survey weights, whose mean is 1; without any, ones."""
        return (np.ones(len(self.y)) if self.sampling.weights is None else self.sampling.weights)[rows]

    def share_of_pooled(self, scores: Any, test: Indices, n_folds: int, rows: Indices | None = None) -> Any:
        """A fold's main scores, for a mean over the folds of `rows`, by default everyone."""
        if rows is None:
            return self.outcome.share_of_pooled(self.y, self.weights(), test, scores, n_folds)
        places = np.flatnonzero(np.isin(rows, test))
        return self.outcome.share_of_pooled(self.y[rows], self.weights(rows), places, scores, n_folds)

    def performance(self, rows: Indices, predicted: Floats, votes: Floats | None = None) -> dict[str, float]:
        return self.outcome.performance(self.y[rows], predicted, votes, self.weights(rows))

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

    @shared_property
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

    @shared_property
    def newest_only(self) -> Cohort | None:
        """The same people with only the newest wave and the static columns; None if there are no waves."""
        if not self.waves:
            return None
        return self.since(len(self.waves) - 1)

    def since(self, wave: int) -> Cohort:
        """Without the waves before this one."""
        return self.subset(np.flatnonzero((self.feature_waves < 0) | (self.feature_waves >= wave)))

    @shared_property
    def averaged(self) -> Cohort | None:
        """With each attribute's mean over the waves in place of its columns; None if there are no waves."""
        if len(self.waves) < 2:
            return None
        groups = [[column for column in group if column >= 0] for group in self.groups()]
        groups += [[column] for column in np.flatnonzero(self.feature_waves < 0).tolist()]
        X = np.stack([mean_of_known(self.X[:, group].T) for group in groups]).T
        features = tuple(replace(self.features[group[-1]], wave=None, is_set=False) for group in groups)
        return replace(self, X=X, features=features, unranked=None)

    def subset(self, columns: Sequence[int] | Indices, people: Indices | slice = slice(None)) -> Cohort:
        features = tuple(self.features[column] for column in columns)
        X = self.X[people][:, list(columns)]
        return replace(
            self,
            X=X,
            y=self.y[people],
            features=features,
            rows=self.rows[people],
            sampling=self.sampling.of(people),
            unranked=self.unranked and self.unranked.subset(columns, people),
        )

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
        X[:, index] = feature.encode(values)
    check_finite(X, features)
    return X


def check_finite(X: Floats, features: Sequence[Feature]) -> None:
    if X.size and has_infinity(X):
        name = next(feature.column for i, feature in enumerate(features) if has_infinity(X[:, i : i + 1]))
        raise InputError(f"“{name}” holds an infinite or enormous number. Declare it as a missing code.")
