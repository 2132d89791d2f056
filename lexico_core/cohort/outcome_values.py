"""Read the outcome's column."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..data.editing import with_treatment
from ..engine.tree import Floats
from ..errors import InputError
from ..outcomes import TYPE_OF_TASK
from ..study import ColumnMapping, Question
from .coding import detect_coding
from .people import People


def outcome_values(
    people: People, mapping: ColumnMapping, question: Question, columns: Sequence[str] = ()
) -> tuple[Floats, tuple[str, ...]]:
    """Each row's number or place among the classes, NaN if it is missing, and the classes.

    Several `columns` of the attribute come one after another.
    """
    variable = mapping.locate(question.column)[0]
    if unasked := mapping.open_codes(variable.name):
        codes = (*mapping.treatment(variable.name).missing_codes, *unasked)
        mapping = with_treatment(mapping, variable.name, missing_codes=codes)
    columns = columns or [question.column]
    coding = detect_coding(people.table, variable, mapping, columns)
    values = np.concatenate([coding.numbers(people.table.frame[column]) for column in columns])
    if (np.abs(values) > 1e38).any():
        raise InputError(
            f"“{question.column}” holds an infinite or enormous number. Declare it as a missing code."
        )
    return TYPE_OF_TASK[question.task].read(values, coding.levels, question)


def amounts_in(people: People, mapping: ColumnMapping, column: str) -> Floats:
    return outcome_values(people, mapping, Question(column, "number"))[0]


def class_names(
    people: People, mapping: ColumnMapping, question: Question
) -> tuple[list[str], str | None] | None:
    """The classes that people have, and the positive one; None if the outcome has no usable classes."""
    try:
        places, classes = outcome_values(people, mapping, question)
    except InputError:
        return None
    places = places[~np.isnan(places)]
    present = [classes[int(place)] for place in np.unique(places)] if classes else []
    if len(present) < 2:
        return None
    if question.positive not in present:
        question = replace(question, positive=None)
    try:
        _, kind = TYPE_OF_TASK[question.task].settle(places, classes, question)
    except InputError:  # the user must choose
        return present, None
    return present, kind.positive_name


def middle_of(people: People, mapping: ColumnMapping, column: str) -> float:
    """A value at which to cut a number so that both classes have people."""
    values = amounts_in(people, mapping, column)
    values = np.sort(values[~np.isnan(values)])
    above_least = values[values > values[:1].sum()]
    return float(max(values[len(values) // 2], above_least[0])) if len(above_least) else 0.0
