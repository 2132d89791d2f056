"""Who is eligible, and each person's cluster, weight and subgroup."""

from __future__ import annotations

import shlex
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .. import text
from ..data.amounts import spell
from ..data.reading import Table
from ..engine.tree import Floats, Indices, Mask
from ..errors import InputError, OpenQuestion
from ..names.answers import YES_WORDS
from ..study import ColumnMapping, Design, Question
from .coding import detect_coding, is_coded
from .conditions import holds
from .outcome_values import amounts_in, class_names, outcome_values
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


def known_column(name: str, table: Table, mapping: ColumnMapping, question: Question) -> str:
    """The column that a name stands for, if it was known at the moment of prediction."""
    timeline = lay_out(
        replace(mapping, ignored=()), replace(question, keep_history=True), table.frame.columns
    )
    known = {variable.name: list(columns)[-1] for variable, columns in timeline.used.items()}
    known |= {column: column for columns in timeline.used.values() for column in columns}
    known = {key.casefold(): column for key, column in known.items()} | known
    if column := known.get(name) or known.get(name.casefold()):
        return column
    if name.casefold() in map(str.casefold, timeline.waiting):
        raise OpenQuestion(
            f"“{name}” may not have been known at the moment of prediction, so it cannot choose people yet.",
            "known",
            f"--keep {shlex.quote(name)}",
        )
    if name in table.frame or any(attribute.name == name for attribute in mapping.attributes):
        raise InputError(f"“{name}” was not known at the moment of prediction, so it cannot choose people.")
    raise InputError(f"There is no column “{name}”.")


def ineligible(then: Table, mapping: ColumnMapping, question: Question, design: Design) -> dict[str, Mask]:
    """`then` is the table as it was known at the moment of prediction."""
    columns = (known_column(condition.column, then, mapping, question) for condition in design.only)
    return {
        f"Not {condition}": ~holds(condition, column, then, mapping)
        for condition, column in zip(design.only, columns, strict=True)
    }


def has_outcome(people: People, mapping: ColumnMapping, question: Question, last_wave: int) -> Floats | None:
    """Waves × people, up to this wave: 1 for the positive class. None without such a history."""
    variable, wave = mapping.locate(question.column)
    columns = [column for column in variable.columns[: last_wave + 1] if column in people.table.frame]
    named = class_names(people, mapping, question) if wave is not None and columns else None
    if named is None:
        return None
    places, classes = outcome_values(people, mapping, question, [c for c in columns if c])
    is_positive = np.isin(places, [place for place, name in enumerate(classes) if name == named[1]])
    return np.where(np.isnan(places), np.nan, is_positive).reshape(len(columns), -1)


def says_yes(cells: pd.Series) -> Mask:
    return cells.isin([cell for cell in cells.unique() if spell(cell).casefold() in YES_WORDS]).to_numpy()


def has_history(people: People, mapping: ColumnMapping, column: str) -> Mask:
    places, classes = outcome_values(people, mapping, Question(column))
    present, yes = class_names(people, mapping, Question(column)) or ([], None)
    if len(present) > 2:
        raise InputError(f"“{column}” must be a yes or no, to say who had the outcome already.")
    return places == (classes.index(yes) if yes else -1)


def had_it_already(people: People, mapping: ColumnMapping, question: Question, timeline: Timeline) -> Mask:
    if question.prevalent:
        if question.prevalent not in people.table.frame:
            raise InputError(f"The study needs “{question.prevalent}”, which the data does not have.")
        return has_history(people, mapping, question.prevalent)
    last = min(timeline.moment, (timeline.outcome_wave or 0) - 1)
    if question.column not in mapping.grouped or question.task == "number":
        raise InputError("Only new cases can be chosen for an outcome with classes that has earlier waves.")
    history = has_outcome(people, mapping, question, last)
    return np.zeros(len(people.table.frame), dtype=bool) if history is None else (history == 1).any(axis=0)


def sampling_of(
    people: People, mapping: ColumnMapping, question: Question, design: Design, order: Indices
) -> Sampling:
    table = people.table
    if absent := [c for c in (design.cluster, design.weight) if c is not None and c not in table.frame]:
        raise InputError(f"The study's design needs {text.quoted(absent)}, which the data does not have.")
    subgroup = design.subgroup and known_column(design.subgroup, table, mapping, question)
    return Sampling(
        _clusters(table, mapping, design.cluster, order) if design.cluster else None,
        _weights(people, mapping, design.weight) if design.weight else None,
        _subgroups(table, mapping, subgroup) if subgroup else None,
    )


def _clusters(table: Table, mapping: ColumnMapping, column: str, order: Indices) -> Indices:
    """Numbered in the people's order. Someone without one is a cluster alone."""
    cells = table.frame[column].mask(is_coded(table, column, mapping.codes_of(column)))
    places, distinct = pd.factorize(cells.iloc[order])
    return np.where(places < 0, len(distinct) + np.arange(len(places)), places)[np.argsort(order)]


def _weights(people: People, mapping: ColumnMapping, column: str) -> Floats:
    try:
        weights = amounts_in(people, mapping, column)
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
