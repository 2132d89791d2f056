"""Who is eligible, and each person's cluster, weight and subgroup."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .. import text
from ..data.amounts import YES_WORDS, spell
from ..data.reading import Table
from ..engine.tree import Floats, Indices, Mask
from ..errors import InputError
from ..study import ColumnMapping, Design, Outcome
from .coding import detect_coding, is_coded
from .conditions import holds
from .names import words_in
from .outcome_values import class_names, outcome_values
from .people import People
from .timeline import Timeline, lay_out

_MOST_SUBGROUPS = 12


@dataclass(frozen=True, eq=False)
class Sampling:
    """One entry for each person, where the design has such a column."""

    clusters: Indices | None = None
    weights: Floats | None = None
    subgroups: NDArray[np.str_] | None = None

    def of(self, rows: Indices | slice) -> Sampling:
        return Sampling(*(None if values is None else values[rows] for values in vars(self).values()))


def known_column(name: str, people: People, mapping: ColumnMapping, outcome: Outcome) -> str:
    """The column that a name stands for, if it was known at the moment of prediction."""
    frame = people.table.frame
    used = lay_out(replace(mapping, ignored=()), replace(outcome, keep_history=True), frame.columns).used
    known = {v.name: list(columns)[-1] for v, columns in used.items()}
    known |= {column: column for columns in used.values() for column in columns}
    known = {key.casefold(): column for key, column in known.items()} | known
    if column := known.get(name) or known.get(name.casefold()):
        return column
    if name in frame or any(attribute.name == name for attribute in mapping.attributes):
        raise InputError(f"“{name}” was not known at the moment of prediction, so it cannot choose people.")
    raise InputError(f"There is no column “{name}”.")


def ineligible(
    people: People, then: Table, mapping: ColumnMapping, outcome: Outcome, design: Design
) -> dict[str, Mask]:
    """`then` is the table as it was known at the moment of prediction."""
    return {
        f"Not {condition}": ~holds(
            condition, known_column(condition.column, people, mapping, outcome), then, mapping
        )
        for condition in design.only
    }


def has_outcome(people: People, mapping: ColumnMapping, outcome: Outcome, last_wave: int) -> Floats | None:
    """Waves × people, up to this wave: 1 for the positive class. None without such a history."""
    variable, wave = mapping.locate(outcome.column)
    columns = [column for column in variable.columns[: last_wave + 1] if column in people.table.frame]
    named = class_names(people, mapping, outcome) if wave is not None and columns else None
    if named is None:
        return None
    places, classes = outcome_values(people, mapping, outcome, [c for c in columns if c])
    is_positive = np.isin(places, [place for place, name in enumerate(classes) if name == named[1]])
    return np.where(np.isnan(places), np.nan, is_positive).reshape(len(columns), -1)


def says_yes(people: People, mapping: ColumnMapping, column: str) -> Mask:
    places, classes = outcome_values(people, mapping, Outcome(column))
    present, yes = class_names(people, mapping, Outcome(column)) or ([], None)
    if len(present) > 2:
        raise InputError(f"“{column}” must be a yes or no, to say who had the outcome already.")
    return places == (classes.index(yes) if yes else -1)


def had_it_already(people: People, mapping: ColumnMapping, outcome: Outcome, timeline: Timeline) -> Mask:
    if outcome.prevalent:
        return says_yes(people, mapping, known_column(outcome.prevalent, people, mapping, outcome))
    last = min(timeline.moment, (timeline.outcome_wave or 0) - 1)
    if outcome.column not in mapping.grouped or outcome.task == "number":
        raise InputError("Only new cases can be chosen for an outcome with classes that has earlier waves.")
    history = has_outcome(people, mapping, outcome, last)
    return np.zeros(len(people.table.frame), dtype=bool) if history is None else (history == 1).any(axis=0)


def who_died(table: Table, mapping: ColumnMapping, outcome: Outcome) -> Mask | None:
    """If the file has a plain yes or no for it."""
    grouped = mapping.grouped
    for column in table.frame:
        words = " ".join(words_in(column))
        is_named = re.fullmatch("(is |has |ever )?(died|dead|death|deceased)", words)
        if (
            is_named
            and column not in grouped
            and column != outcome.column
            and table.frame[column].nunique() == 2
        ):
            return table.frame[column].map(lambda cell: spell(cell).casefold() in YES_WORDS).to_numpy(bool)
    return None


def sampling_of(people: People, mapping: ColumnMapping, outcome: Outcome, design: Design) -> Sampling:
    table = people.table
    if absent := [c for c in (design.cluster, design.weight) if c is not None and c not in table.frame]:
        raise InputError(f"The study's design needs {text.quoted(absent)}, which the data does not have.")
    subgroup = design.subgroup and known_column(design.subgroup, people, mapping, outcome)
    return Sampling(
        _clusters(table, mapping, design.cluster) if design.cluster else None,
        _weights(people, mapping, design.weight) if design.weight else None,
        _subgroups(table, mapping, subgroup) if subgroup else None,
    )


def _clusters(table: Table, mapping: ColumnMapping, column: str) -> Indices:
    """Someone without one is a cluster alone."""
    places, distinct = pd.factorize(
        table.frame[column].mask(is_coded(table, column, mapping.codes_of(column)))
    )
    return np.where(places < 0, len(distinct) + np.arange(len(places)), places)


def _weights(people: People, mapping: ColumnMapping, column: str) -> Floats:
    try:
        weights = outcome_values(people, mapping, Outcome(column, "number"))[0]
    except InputError as error:
        raise InputError(f"The weights in “{column}” must be finite numbers.") from error
    if (weights < 0).any():
        raise InputError(f"“{column}” has a negative weight. Declare it a missing code, or choose no weight.")
    return weights


def _subgroups(table: Table, mapping: ColumnMapping, column: str) -> NDArray[np.str_]:
    """A number with many values is cut at its median."""
    coding = detect_coding(table, mapping.locate(column)[0], mapping, [column])
    values = coding.numbers(table.frame[column])
    places, distinct = pd.factorize(values)
    if len(distinct) <= _MOST_SUBGROUPS:
        names = [coding.words(value) for value in distinct]
    elif coding.levels:
        raise InputError(f"“{column}” has more than {_MOST_SUBGROUPS} categories. Choose another subgroup.")
    else:
        middle = np.nanmedian(values)
        names = [f"{'above' if value > middle else 'up to'} {text.rounded(middle, 4)}" for value in distinct]
    return np.array([f"{column} {name}" for name in (*names, "missing")])[places]
