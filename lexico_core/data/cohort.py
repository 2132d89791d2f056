"""From a table and a study to the one matrix and outcome that both trees get."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .. import text
from ..engine.columns import PreparedColumns
from ..engine.predictor import has_infinity
from ..engine.tree import Floats, Indices, Mask
from ..errors import InputError
from ..study import Mapping, Outcome, Variable
from .amounts import amounts_of
from .attendance import came_to_last
from .coding import YES_WORDS, Coding, detect_coding, is_coded
from .courses import numbers_of
from .editing import with_treatment
from .people import MAX_CELLS, People
from .reading import Table
from .timeline import Timeline, lay_out

MAX_CLASSES = 30
MIN_PEOPLE = 4
_FEW_IN_A_CLASS = 5


@dataclass(frozen=True)
class Feature:
    """One column of the matrix."""

    variable: str
    wave: int | None
    column: str  # of the table
    coding: Coding
    level: int | None = None  # for an unordered variable: the column is 1 at this level, else 0
    groups_by_points: bool | None = None  # None unless the file writes this column with a decimal comma

    @property
    def subject(self) -> str:
        """The variable, with the level if it takes several columns."""
        if self.level is None or len(self.coding.levels) <= 2:
            return self.variable
        return f"{self.variable}: {self.coding.levels[self.level]}"


@dataclass(frozen=True, eq=False)
class Cohort:
    X: Floats  # people × features; NaN is missing
    y: NDArray[Any]  # class numbers, or the numeric outcome
    features: tuple[Feature, ...]
    waves: tuple[str, ...]  # up to the newest one among the predictors
    outcome_name: str
    classes: tuple[str, ...]  # none for a numeric outcome; of two, the second is the positive one
    positive: int
    rows: Indices  # each person's row in the table
    flow: tuple[tuple[str, int], ...]  # how many people the table has, then who was left out and why
    question: str  # what is predicted from what
    timeline: Timeline

    @property
    def predictors(self) -> list[str]:
        """The table's columns that the trees could use."""
        return list(dict.fromkeys(feature.column for feature in self.features))

    @property
    def is_regression(self) -> bool:
        return not self.classes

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


def build_cohort(people: People, mapping: Mapping, outcome: Outcome | None) -> Cohort:
    timeline = timeline_of(people, mapping, outcome)
    assert outcome is not None
    if people.conflict:
        raise InputError(people.conflict)
    variable, wave = mapping.locate(outcome.column)
    name = variable.name if wave is None else f"{variable.name} at {timeline.waves[wave]}"
    table = as_known_then(people, mapping, timeline)
    frame, features = table.frame, _features(table, mapping, timeline)
    y, classes = outcome_values(people, mapping, outcome)

    kept = ~np.isnan(y)
    flow = [("In the data", len(frame) + people.n_copies)]
    flow += [("Copy of a person", people.n_copies)] if people.n_copies else []
    flow.append(("No outcome", int((~kept).sum())))
    if outcome.followed_only and classes and comes_with_absence(people, mapping, timeline, y):
        raise InputError(
            f"Whether a person has other values at that wave gives {name} away, as it does for death. "
            "Predict it ahead by 1."
        )
    if outcome.followed_only and (roll_call := timeline.roll_call) is not None:
        came = present_at(people, mapping, timeline, roll_call)
        if kept.sum() >= MIN_PEOPLE and len(np.unique(y[kept])) > 1:
            _check_enough_came(y[kept & came], name, timeline.waves[roll_call])
        flow.append((f"Not seen at {timeline.waves[roll_call]}", int((kept & ~came).sum())))
        kept &= came
    rows = np.flatnonzero(kept)
    if len(rows) < MIN_PEOPLE:
        raise InputError(
            f"{name} is known for {text.people(len(rows))} here, and a tree needs at least {MIN_PEOPLE}. "
            "Choose another outcome, or load more data."
        )
    if len(rows) * len(features) > MAX_CELLS:
        raise InputError(
            "The categories make too many columns. Ignore the variables with the most categories."
        )
    y = y[rows]
    if y.min() == y.max():
        raise InputError(f"Everyone has the same value of {name}. Choose another outcome, or another cut.")
    target, classes, positive = _number_classes(y, classes, outcome) if classes else (y, classes, 0)
    waves = timeline.waves[: max((f.wave + 1 for f in features if f.wave is not None), default=0)]
    question = _question(name, classes, features, waves)
    return Cohort(
        encode(frame, features, rows),
        target,
        features,
        waves,
        name,
        classes,
        positive,
        rows,
        tuple(flow),
        question,
        timeline,
    )


def timeline_of(people: People, mapping: Mapping, outcome: Outcome | None) -> Timeline:
    """Only the outcome and the predictors must be in the data: later columns may be absent."""
    if outcome is None:
        raise InputError("Choose the outcome that the trees should predict.")
    frame = people.table.frame
    timeline = lay_out(mapping, outcome, frame.columns)
    needed = [outcome.column, *(column for columns in timeline.used.values() for column in columns)]
    if absent := [column for column in needed if column not in frame]:
        raise InputError(f"The study needs {text.quoted(absent)}, which the data does not have.")
    return timeline


def as_known_then(people: People, mapping: Mapping, timeline: Timeline) -> Table:
    """The table without the static values that a long file first records after the moment."""
    if not people.recorded:
        return people.table
    file_wave = {column: wave for a in people.attributes for wave, column in enumerate(a.columns)}
    known = (c for waves in timeline.visits.values() for wave, c in waves.items() if wave <= timeline.moment)
    limit = max((file_wave.get(column, 0) for column in known), default=0)
    frame = people.table.frame
    masked = {
        column: frame[column].mask(recorded > limit)
        for column, recorded in people.recorded.items()
        if column != timeline.outcome_column and not ((timing := mapping.timing(column)) and timing.kept)
    }
    return replace(people.table, frame=frame.assign(**masked))


def present_at(people: People, mapping: Mapping, timeline: Timeline, wave: int) -> Mask:
    """Who has any measurement at the wave, other than the outcome or a missing code."""
    table, attributes = people.table, []
    for name, columns in timeline.visits.items():
        last_two = [columns.get(earlier) for earlier in range(max(0, wave - 1), wave + 1)]
        cells = tuple(c if c in table.frame and c != timeline.outcome_column else None for c in last_two)
        if (column := cells[-1]) is not None:
            # Outside the grid each column has codes of its own.
            variable = Variable(mapping.locate(column)[0].name if mapping.timing(column) else name, cells)
            values = numbers_of(table, variable, mapping)
            if values is None:  # free text or dates
                is_gap = table.frame[column].isna() | is_coded(table, column, mapping.codes_of(variable.name))
                values = np.where(is_gap, np.nan, np.arange(len(is_gap)))[:, None]
            attributes.append((name, values))
    return came_to_last(attributes, len(table.frame))


def comes_with_absence(people: People, mapping: Mapping, timeline: Timeline, y: Floats) -> bool:
    """Whether the people of one class miss the outcome's own wave, though that wave is used."""
    if timeline.roll_call is not None or timeline.outcome_wave != timeline.moment:
        return False
    known = ~np.isnan(y)
    came, classes = present_at(people, mapping, timeline, timeline.moment)[known], y[known].astype(np.intp)
    sizes = np.bincount(classes)
    large = sizes >= _FEW_IN_A_CLASS
    shares = np.bincount(classes, came)[large] / sizes[large]
    if len(shares) < 2:
        return False
    error = came.std() * np.sqrt(1 / sizes[large][shares.argmin()] + 1 / sizes[large][shares.argmax()])
    return bool(np.ptp(shares) >= max(0.4, 4 * error))


def _check_enough_came(y: Floats, name: str, wave: str) -> None:
    if len(y) < MIN_PEOPLE:
        finding = f"Only {text.people(len(y))} with a known outcome came to {wave}"
    elif y.min() == y.max():
        finding = f"Everyone who came to {wave} has the same value of {name}"
    else:
        return
    raise InputError(f"{finding}. Predict further ahead, from an earlier wave.")


def _features(table: Table, mapping: Mapping, timeline: Timeline) -> tuple[Feature, ...]:
    features = []
    for variable, columns in timeline.used.items():
        coding = detect_coding(table, variable, mapping, list(columns))
        n_levels = len(coding.levels)
        levels = [None] if coding.kind != "unordered" else [1] if n_levels == 2 else range(n_levels)
        features += [
            Feature(
                variable.name,
                None if variable.static else wave,
                column,
                coding,
                level,
                table.decimal_commas.get(column),
            )
            for column, wave in columns.items()
            for level in levels
        ]
    if not features:
        raise InputError(
            "No column is left to predict from. Use an ignored column, or predict less far ahead."
        )
    return tuple(features)


def outcome_values(people: People, mapping: Mapping, outcome: Outcome) -> tuple[Floats, tuple[str, ...]]:
    """Each row's number or place among the classes, NaN if it is missing, and the classes."""
    variable = mapping.locate(outcome.column)[0]
    if unasked := mapping.open_codes(variable.name):
        codes = (*mapping.treatment(variable.name).missing_codes, *unasked)
        mapping = with_treatment(mapping, variable.name, missing_codes=codes)
    coding = detect_coding(people.table, variable, mapping, [outcome.column])
    values, levels = coding.numbers(people.table.frame[outcome.column]), coding.levels
    known = ~np.isnan(values)
    if np.abs(values[known]).max(initial=0) > 1e38:
        raise InputError(
            f"“{outcome.column}” holds an infinite or enormous number. Declare it as a missing code."
        )
    if outcome.task in ("number", "cut"):
        if levels:
            amounts = np.array(list(amounts_of(levels).values()))
            if np.isnan(amounts).any():
                raise InputError(
                    f"“{outcome.column}” holds categories, not numbers. Predict its classes instead."
                )
            values = np.where(known, amounts[np.where(known, values, 0).astype(int)], np.nan)
        if outcome.task == "number":
            return values, ()
        cut = text.number(outcome.cut)
        return np.where(known, values >= outcome.cut, np.nan), (f"below {cut}", f"{cut} or more")
    present = np.unique(values[known])
    if len(present) > MAX_CLASSES:
        raise InputError(
            f"“{outcome.column}” has {len(present):,} different values, and the limit is {MAX_CLASSES} "
            "classes. Choose another outcome, or predict it as a number."
        )
    classes = tuple(levels[int(value)] if levels else text.number(value) for value in present)
    return np.where(known, np.searchsorted(present, values), np.nan), classes


def class_names(people: People, mapping: Mapping, outcome: Outcome) -> tuple[list[str], str] | None:
    """The classes that people have, and the positive one; None if the outcome has no usable classes."""
    try:
        places, classes = outcome_values(people, mapping, outcome)
    except InputError:
        return None
    places = places[~np.isnan(places)]
    present = [classes[int(place)] for place in np.unique(places)] if classes else []
    if len(present) < 2:
        return None
    if outcome.positive not in present:
        outcome = replace(outcome, positive=None)
    _, classes, positive = _number_classes(places, classes, outcome)
    return present, classes[positive]


def middle_of(people: People, mapping: Mapping, column: str) -> float:
    """A value at which to cut a number so that both classes have people."""
    values, _ = outcome_values(people, mapping, Outcome(column, "number"))
    values = np.sort(values[~np.isnan(values)])
    above_least = values[values > values[:1].sum()]
    return float(max(values[len(values) // 2], above_least[0])) if len(above_least) else 0.0


def _number_classes(
    places: Floats, classes: tuple[str, ...], outcome: Outcome
) -> tuple[Indices, tuple[str, ...], int]:
    present, y = np.unique(places.astype(np.intp), return_inverse=True)
    classes = tuple(classes[place] for place in present)
    if outcome.positive is not None and outcome.positive not in classes:
        spelling = {name.casefold(): name for name in classes}
        outcome = replace(outcome, positive=spelling.get(outcome.positive.casefold(), outcome.positive))
    if outcome.positive is not None and outcome.positive not in classes:
        raise InputError(f"Nobody's outcome is “{outcome.positive}”. Its classes are {text.quoted(classes)}.")
    if outcome.positive is not None:
        positive = classes.index(outcome.positive)
    elif len(classes) == 2 and (outcome.task == "cut" or classes[1].casefold() in YES_WORDS):
        positive = 1
    else:
        positive = int(np.bincount(y).argmin())
    if len(classes) > 2 and outcome.task != "one_class":
        return y, classes, positive
    other = classes[1 - positive] if len(classes) == 2 else f"not {classes[positive]}"
    return (y == positive).astype(np.intp), (other, classes[positive]), 1


def _question(
    name: str, classes: tuple[str, ...], features: Sequence[Feature], waves: tuple[str, ...]
) -> str:
    target = f"whether {name} is {classes[1]}" if len(classes) == 2 else name
    attributes = {feature.variable for feature in features if feature.wave is not None}
    n_static = len({feature.variable for feature in features if feature.wave is None})
    sources = []
    if attributes:
        span = f"at {waves[0]}" if len(waves) == 1 else f"from {waves[0]} to {waves[-1]}"
        sources.append(f"{text.counted(len(attributes), 'attribute')} measured {span}")
    if n_static:
        sources.append(text.counted(n_static, "static column"))
    return f"Predicts {target}, using {text.listed(sources)}."
