"""Apply a question to the people. Every choice has been made by then, so nothing here guesses."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from .. import text
from ..data.reading.table import Storage, Table
from ..engine.tree import Floats, Mask
from ..errors import InputError, OpenQuestion
from ..outcomes import TYPE_OF_TASK, OutcomeType
from ..outcomes.time import TimeToEvent
from ..study import ColumnMapping, Design, Question
from .at_risk import at_risk
from .coding import Coding, detect_coding
from .cohort import Cohort, Feature, encode
from .design import had_it_already, ineligible, sampling_of, says_yes
from .outcome_values import outcome_values
from .people import MAX_CELLS, People
from .presence import as_known_then, seen_at
from .timeline import Timeline, lay_out

MIN_PEOPLE = 4
_MOST_SINGLED_OUT = 12


def timeline_of(
    people: People,
    mapping: ColumnMapping,
    question: Question,
    design: Design,
    unused: Collection[str],
) -> Timeline:
    """Only the outcome and the predictors must be in the data: later columns may be absent."""
    frame = people.table.frame
    of_the_design = (mapping.locate(name)[0] for name in (design.cluster, design.weight) if name)
    reserved = {*unused, *(column for variable in of_the_design for column in variable.measured)}
    timeline = lay_out(mapping, question, frame.columns, reserved)
    needed = [*question.columns, *(column for columns in timeline.used.values() for column in columns)]
    if absent := [column for column in needed if column not in frame]:
        raise InputError(f"The study needs {text.quoted(absent)}, which the data does not have.")
    return timeline


def cohort_of(
    people: People,
    mapping: ColumnMapping,
    question: Question,
    design: Design,
    timeline: Timeline,
    has_sets: bool,
) -> Cohort:
    if people.conflict:
        raise InputError(people.conflict)
    variable, wave = mapping.locate(question.column)
    is_dated = wave is not None and question.task != "time"
    name = f"{variable.name} at {timeline.waves[wave or 0]}" if is_dated else variable.name
    table, order = as_known_then(people, mapping, question), people.order
    features = _features(table, mapping, timeline, has_sets)
    sampling = sampling_of(people, mapping, question, design, order)
    exclusions = ineligible(table, mapping, question, design)
    if sampling.weights is not None:
        exclusions["No weight"] = ~(sampling.weights > 0)
    if question.incident and (question.prevalent or question.task != "time"):
        exclusions["Had the outcome already"] = had_it_already(people, mapping, question, timeline)
    if question.task == "time":
        followed = at_risk(people, mapping, question)
        exclusions |= followed.exclusions
    else:
        values, classes = outcome_values(people, mapping, question)
        exclusions |= _unseen(people, mapping, question, values, name)

    flow, is_in = _flow(exclusions, len(table.frame), people.n_copies)
    rows = order[is_in[order]]
    _check_size(len(rows), len(features), name)
    kind: OutcomeType
    if question.task == "time":
        y, kind = followed.settle(rows)
    elif np.ptp(values[rows]) == 0:
        raise InputError(f"Everyone has the same value of {name}. Choose another outcome, or another cut.")
    else:
        y, kind = TYPE_OF_TASK[question.task].settle(values[rows], classes, question)
    sampling = sampling.of(rows)
    if sampling.weights is not None:
        sampling = replace(sampling, weights=sampling.weights / sampling.weights.mean())
    kind = replace(kind, weights=sampling.weights) if isinstance(kind, TimeToEvent) else kind
    if sampling.clusters is not None and np.ptp(sampling.clusters) == 0:
        raise InputError(f"Everyone has the same “{design.cluster}”. Choose another cluster, or none.")
    waves = timeline.waves[: max((f.wave + 1 for f in features if f.wave is not None), default=0)]
    X = encode(table.frame, features, rows)
    return Cohort(X, y, features, waves, name, kind, rows, flow, timeline, design, sampling)


def _flow(
    exclusions: dict[str, Mask], n_people: int, n_copies: int
) -> tuple[tuple[tuple[str, int], ...], Mask]:
    """Someone is counted under the first reason that leaves them out. Also who is left."""
    flow = [("In the data", n_people + n_copies), *([("Copy of a person", n_copies)] if n_copies else [])]
    is_in = np.ones(n_people, dtype=bool)
    for reason, is_out in exclusions.items():
        flow.append((reason, int((is_in & is_out).sum())))
        is_in &= ~is_out
    return tuple(flow), is_in


def _check_size(n_people: int, n_features: int, name: str) -> None:
    if n_people < MIN_PEOPLE:
        raise InputError(
            f"{name} is known for {text.people(n_people)} here, and a tree needs at least {MIN_PEOPLE}. "
            "Choose another outcome, or load more data."
        )
    if n_people * n_features > MAX_CELLS:
        raise InputError(
            "The categories make too many columns. Ignore the variables with the most categories."
        )


def _unseen(
    people: People, mapping: ColumnMapping, question: Question, values: Floats, name: str
) -> dict[str, Mask]:
    """Those without an outcome or without the last visit, with the dead apart where the file tells."""
    unseen = {"No outcome": np.isnan(values)}
    if roll_call := question.roll_call:
        came = seen_at(people.table, mapping, roll_call)
        _check_enough_came(values, came, name, roll_call.wave)
        unseen[f"Not seen at {roll_call.wave}"] = ~came
    if question.died not in people.table.frame:
        return unseen
    died = says_yes(people.table.frame[question.died])
    return {f"{why}, and died": out & died for why, out in unseen.items() if (out & died).any()} | unseen


def _check_enough_came(values: Floats, came: Mask, name: str, wave: str) -> None:
    known, y = values[~np.isnan(values)], values[came & ~np.isnan(values)]
    if len(known) < MIN_PEOPLE or np.ptp(known) == 0:
        return  # an earlier wave would not help
    if len(y) < MIN_PEOPLE:
        finding = f"Only {text.people(len(y))} with a known outcome came to {wave}"
    elif y.min() == y.max():
        finding = f"Everyone who came to {wave} has the same value of {name}"
    else:
        return
    raise OpenQuestion(f"{finding}. Predict from an earlier wave.", "outcome", "--ahead N")


def _features(
    table: Table, mapping: ColumnMapping, timeline: Timeline, has_sets: bool
) -> tuple[Feature, ...]:
    features = []
    for variable, columns in timeline.used.items():
        coding = detect_coding(table, variable, mapping, list(columns))
        features += [
            Feature(
                variable.name,
                None if variable.static else wave,
                column,
                coding,
                level,
                table.storage.get(column, Storage()),
                is_set=level is None and coding.kind == "unordered",
            )
            for column, wave in columns.items()
            for level in _levels(coding, has_sets)
        ]
    if not features and timeline.waiting:
        raise OpenQuestion(
            f"Nothing in the file shows which columns were known by {timeline.moment_in_words}, so there is "
            "no predictor yet.",
            "known",
            "--keep COL, --keep FIRST..LAST or --keep-unplaced",
        )
    if not features:
        raise InputError(
            "No column is left to predict from. Use an ignored column, or predict from a later wave."
        )
    return tuple(features)


def _levels(coding: Coding, has_sets: bool) -> list[int | None]:
    """The categories that get a column of their own, and None for a column of all the values.

    One order cannot serve every node, so while the categories are few each can also be singled out.
    """
    n_levels = len(coding.levels)
    if coding.kind != "unordered":
        return [None]
    if n_levels == 2:
        return [1]
    if n_levels <= 3 or not has_sets:
        return list(range(n_levels))
    return [*range(n_levels), None] if n_levels <= _MOST_SINGLED_OUT else [None]
