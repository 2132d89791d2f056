"""Propose the outcome's wave and the moment of prediction, so that the question has enough people."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from ..cohort.at_risk import at_risk
from ..cohort.outcome_values import outcome_values
from ..cohort.people import People
from ..cohort.presence import values_or_marks
from ..cohort.timeline import moment_of, shown_labels, wave_of_outcome
from ..data.waves.lone import Axis, time_named_in
from ..engine.tree import Floats, Mask
from ..errors import InputError
from ..names.vocabulary import CHANGE
from ..study import ColumnMapping, Question, RollCall, Variable, WhyEarlier
from .attendance import Measures, measures_of, signs_of_presence

_FEW_PEOPLE, _FEW_EVENTS, _FEW_IN_A_CLASS = 30, 10, 5


def last_sound_column(people: People, mapping: ColumnMapping, variable: Variable) -> str:
    """The latest wave of an attribute that a fair part of the people reach."""
    columns = [column for column in variable.measured if column in people.table.frame] or variable.measured
    if len(columns) <= 2:
        return columns[-1]
    sizes = [np.isfinite(values_or_marks(people.table, column, mapping)).sum() for column in columns[1:]]
    return columns[1:][_last_with_enough(np.array(sizes) >= _enough(max(sizes), 3, _FEW_PEOPLE))]


def _enough(most: float, parts: int, few: int) -> float:
    """That part of the most that any wave has, and not only a few unless all waves have only a few."""
    return max(most / parts, min(few, most / 2))


def _last_with_enough(is_enough: Mask) -> int:
    return len(is_enough) - 1 - int(is_enough[::-1].argmax())


def at_moment(mapping: ColumnMapping, question: Question, moment: int, why: WhyEarlier | None) -> Question:
    """The question from that wave, if it is earlier than its own."""
    steps = moment_of(mapping, question) - moment
    return replace(question, ahead=question.ahead + steps, why_earlier=why) if steps > 0 else question


def with_usual_moment(people: People, mapping: ColumnMapping, question: Question) -> Question:
    """Before the outcome's wave, or at the last one if nothing ties the outcome to the waves."""
    if wave_of_outcome(mapping, question) is not None:
        return replace(question, ahead=1)
    axis, label = Axis(mapping.waves), people.table.column_labels.get(question.column, "")
    for time in filter(None, (time_named_in(text, axis) for text in (question.column, label))):
        if place := axis.place(time):
            question = at_moment(mapping, question, place[0] - 1, "outcome_name")
    if CHANGE.is_in(question.column) and len(mapping.waves) > 1:
        return at_moment(mapping, question, len(mapping.waves) - 2, "change")
    return question


def with_enough_people(people: People, mapping: ColumnMapping, question: Question) -> Question:
    measures, y = measures_of(mapping), _outcomes(people, mapping, question)
    last = roll_call_wave(measures, mapping, question, moment_of(mapping, question))
    if last is None:
        return question

    def sizes(wave: int) -> tuple[int, int]:
        """The people at a wave, and those of them outside the commonest outcome."""
        counts = pd.Series(
            y[signs_of_presence(people, mapping, measures, wave, question.column)[1]]
        ).value_counts()
        return int(counts.sum()), int(counts.iloc[1:].sum())

    everyone, (n_people, n_unusual) = pd.Series(y).value_counts(), sizes(last)
    if 2 * n_people >= everyone.sum() and n_unusual >= max(_FEW_IN_A_CLASS, everyone.iloc[1:].sum() / 5):
        return question
    all_people, all_unusual = np.array([sizes(wave) for wave in range(last + 1)]).T
    is_enough = all_people >= _enough(all_people.max(), 3, _FEW_PEOPLE)
    is_enough &= all_unusual >= _enough(all_unusual.max(), 5, _FEW_IN_A_CLASS)
    wave = _last_with_enough(is_enough)
    return at_moment(mapping, question, wave, "few_people") if wave < last else question


def with_enough_events(
    people: People, mapping: ColumnMapping, question: Question, timed: Callable[[Question], Question]
) -> Question:
    """The latest moment that still has a fair part of the events after it. `timed` gives its landmark."""
    moments = range(moment_of(mapping, question) + 1)
    options = [timed(at_moment(mapping, question, moment, "few_events")) for moment in moments]
    counts = np.array([_n_events(people, mapping, option) for option in options])
    if not counts.any():
        return timed(question)
    # Waves are a coarse clock, so without a duration it takes several of them to tell times apart.
    return options[
        _last_with_enough(counts >= _enough(counts.max(), 4 if question.duration else 2, _FEW_EVENTS))
    ]


def _n_events(people: People, mapping: ColumnMapping, question: Question) -> int:
    try:
        followed = at_risk(people, mapping, question)
    except InputError:  # building the cohort will say what is wrong
        return 0
    return int((followed.y["event"] & ~np.any(list(followed.exclusions.values()), axis=0)).sum())


def _outcomes(people: People, mapping: ColumnMapping, question: Question) -> Floats:
    try:
        return outcome_values(people, mapping, question)[0]
    except InputError:
        return np.full(len(people.table.frame), np.nan)


def roll_call_wave(measures: Measures, mapping: ColumnMapping, question: Question, last: int) -> int | None:
    """The last wave used, unless it is the outcome's own: having the outcome shows that one was there."""
    waves = [w for columns in measures.values() for w, column in columns.items() if column != question.column]
    is_alone = all(question.column in columns.values() for columns in measures.values())
    if wave_of_outcome(mapping, question) == last and (last in waves or is_alone):
        return None
    return max((wave for wave in waves if wave <= last), default=None)


def roll_call_for(people: People, mapping: ColumnMapping, question: Question) -> RollCall | None:
    """Someone who died or left has gaps, and those would give a later outcome away."""
    measures, moment = measures_of(mapping), moment_of(mapping, question)
    wave = roll_call_wave(measures, mapping, question, moment)
    columns, came = signs_of_presence(
        people, mapping, measures, moment if wave is None else wave, question.column
    )
    if (
        wave is None
        and question.task != "number"
        and _comes_with_absence(_outcomes(people, mapping, question), came)
    ):
        wave = moment
    return None if wave is None else RollCall(shown_labels(mapping.waves)[wave], columns)


def _comes_with_absence(y: Floats, came: Mask) -> bool:
    """Whether the people of one class miss the outcome's own wave, as the dead do."""
    came, classes = came[~np.isnan(y)], y[~np.isnan(y)].astype(np.intp)
    sizes = np.bincount(classes)
    is_large = sizes >= _FEW_IN_A_CLASS
    if is_large.sum() < 2:
        return False
    shares, sizes = np.bincount(classes, came)[is_large] / sizes[is_large], sizes[is_large]
    error = came.std() * np.sqrt(1 / sizes[shares.argmin()] + 1 / sizes[shares.argmax()])
    return bool(np.ptp(shares) >= max(0.4, 4 * error))
