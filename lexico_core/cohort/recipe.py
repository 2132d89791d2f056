"""A study's choices, resolved once into a recipe, and that recipe applied to the people."""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace

import numpy as np

from .. import text
from ..data.reading.table import Storage, Table
from ..engine.tree import Floats, Indices, Mask
from ..errors import InputError
from ..outcomes import TYPE_OF_TASK
from ..outcomes.base import OutcomeType, Values
from ..outcomes.time import TimeToEvent
from ..study import ColumnMapping, Design, Outcome
from .at_risk import at_risk
from .coding import Coding, detect_coding
from .cohort import Cohort, Feature, encode
from .design import Sampling, had_it_already, ineligible, sampling_of, who_died
from .outcome_values import class_names, outcome_values
from .people import MAX_CELLS, People
from .presence import as_known_then, comes_with_absence, present_at
from .timeline import Timeline, lay_out

MIN_PEOPLE = 4
_MOST_SINGLED_OUT = 12
_NO_DESIGN = Design()


@dataclass(frozen=True, eq=False)
class Recipe:
    """Every choice is made, and every refusal that does not depend on the people left has been raised."""

    timeline: Timeline
    table: Table  # as it was known at the moment of prediction
    features: tuple[Feature, ...]
    outcome_name: str
    settle: Callable[[Indices], tuple[Values, OutcomeType]]  # the outcome of the people who are left
    exclusions: dict[str, Mask]  # by reason, in the order in which they are counted
    design: Design
    sampling: Sampling


def resolve(
    people: People,
    mapping: ColumnMapping,
    outcome: Outcome | None,
    design: Design,
    unused: Collection[str] = (),
    has_sets: bool = False,
) -> Recipe:
    timeline = timeline_of(people, mapping, outcome, design, unused)
    assert outcome is not None
    if people.conflict:
        raise InputError(people.conflict)
    variable, wave = mapping.locate(outcome.column)
    name = (
        variable.name
        if wave is None or outcome.task == "time"
        else f"{variable.name} at {timeline.waves[wave]}"
    )
    table = as_known_then(people, mapping, timeline)
    features = _features(table, mapping, timeline, has_sets)
    sampling, exclusions = (
        sampling_of(people, mapping, outcome, design),
        ineligible(people, table, mapping, outcome, design),
    )
    if sampling.weights is not None:
        exclusions["No weight"] = ~(sampling.weights > 0)
    if outcome.incident and (outcome.prevalent or outcome.task != "time"):
        exclusions["Had the outcome already"] = had_it_already(people, mapping, outcome, timeline)
    if outcome.task == "time":
        followed = at_risk(people, mapping, outcome, timeline)
        return Recipe(
            timeline,
            table,
            features,
            name,
            followed.settle,
            exclusions | followed.exclusions,
            design,
            sampling,
        )
    if outcome.incident:
        # Leaving people out must not change which class is the rarer, and so the positive one.
        outcome = (
            replace(outcome, positive=named[1])
            if (named := class_names(people, mapping, outcome))
            else outcome
        )
    values, classes = outcome_values(people, mapping, outcome)
    exclusions |= _unseen(people, mapping, outcome, timeline, values, bool(classes), name)

    def settle(rows: Indices) -> tuple[Values, OutcomeType]:
        if np.ptp(values[rows]) == 0:
            raise InputError(
                f"Everyone has the same value of {name}. Choose another outcome, or another cut."
            )
        return TYPE_OF_TASK[outcome.task].settle(values[rows], classes, outcome)

    return Recipe(timeline, table, features, name, settle, exclusions, design, sampling)


def _unseen(
    people: People,
    mapping: ColumnMapping,
    outcome: Outcome,
    timeline: Timeline,
    values: Floats,
    has_classes: bool,
    name: str,
) -> dict[str, Mask]:
    """Those without an outcome or without the last visit, with the dead apart where the file tells."""
    unseen = {"No outcome": np.isnan(values)}
    if outcome.followed_only and has_classes and comes_with_absence(people, mapping, timeline, values):
        raise InputError(
            f"Whether a person has other values at that wave gives {name} away, as it does for death. "
            "Predict it ahead by 1."
        )
    if outcome.followed_only and (wave := timeline.roll_call) is not None:
        came = present_at(people, mapping, timeline, wave)
        _check_enough_came(values, came, name, timeline.waves[wave])
        unseen[f"Not seen at {timeline.waves[wave]}"] = ~came
    died = who_died(people.table, mapping, outcome)
    if died is None:
        return unseen
    return {
        f"{why}, and died": is_out & died for why, is_out in unseen.items() if (is_out & died).any()
    } | unseen


def cohort_by(recipe: Recipe, n_copies: int) -> Cohort:
    frame, features, name = recipe.table.frame, recipe.features, recipe.outcome_name
    flow = [("In the data", len(frame) + n_copies), *([("Copy of a person", n_copies)] if n_copies else [])]
    kept = np.ones(len(frame), dtype=bool)
    for reason, is_out in recipe.exclusions.items():
        flow.append((reason, int((kept & is_out).sum())))
        kept &= ~is_out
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
    y, kind = recipe.settle(rows)
    sampling = recipe.sampling.of(rows)
    if sampling.weights is not None:
        sampling = replace(sampling, weights=sampling.weights / sampling.weights.mean())
    kind = replace(kind, weights=sampling.weights) if isinstance(kind, TimeToEvent) else kind
    if sampling.clusters is not None and np.ptp(sampling.clusters) == 0:
        raise InputError(f"Everyone has the same “{recipe.design.cluster}”. Choose another cluster, or none.")
    waves = recipe.timeline.waves[: max((f.wave + 1 for f in features if f.wave is not None), default=0)]
    return Cohort(
        encode(frame, features, rows),
        y,
        features,
        waves,
        name,
        kind,
        rows,
        tuple(flow),
        recipe.timeline,
        recipe.design,
        sampling,
    )


def timeline_of(
    people: People,
    mapping: ColumnMapping,
    outcome: Outcome | None,
    design: Design = _NO_DESIGN,
    unused: Collection[str] = (),
) -> Timeline:
    """Only the outcome and the predictors must be in the data: later columns may be absent."""
    if outcome is None:
        raise InputError("Choose the outcome that the trees should predict.")
    frame = people.table.frame
    of_the_design = (mapping.locate(name)[0] for name in (design.cluster, design.weight) if name)
    reserved = {*unused, *(column for variable in of_the_design for column in variable.measured)}
    timeline = lay_out(mapping, outcome, frame.columns, reserved)
    needed = [*outcome.columns, *(column for columns in timeline.used.values() for column in columns)]
    if absent := [column for column in needed if column not in frame]:
        raise InputError(f"The study needs {text.quoted(absent)}, which the data does not have.")
    return timeline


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
    raise InputError(f"{finding}. Predict further ahead, from an earlier wave.")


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
    if not features:
        raise InputError(
            "No column is left to predict from. Use an ignored column, or predict less far ahead."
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
