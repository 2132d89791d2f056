"""Fill in what the user left open of an outcome. The pages, the command line and Python all come here."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

import pandas as pd

from .. import text
from ..cohort.outcome_values import amounts_in, class_names
from ..cohort.people import People
from ..cohort.timeline import START, lay_out, moment_of
from ..errors import InputError, OpenQuestion
from ..evidence import RULES, Case, hints
from ..names import vocabulary as v
from ..names.concept import spelled
from ..names.roles import is_count_of_visits, is_length_of_follow_up
from ..study import ColumnMapping, Outcome, Question, Task
from .cases import check_the_event, never_goes_back, positive_by_the_file, prevalent_among
from .landmark import with_landmark
from .moment import (
    last_sound_column,
    roll_call_for,
    with_enough_events,
    with_enough_people,
    with_usual_moment,
)

_MOST_CLASSES = 10
_HAS_DIED = spelled("is has ever").optional + v.DEATH


def guess_outcome(people: People, mapping: ColumnMapping) -> Outcome | None:
    """A column named like an outcome, or else the last usable one."""
    ignored, place = dict(mapping.ignored), {column: index for index, column in enumerate(people.table.frame)}
    in_doubt = {placement.column for placement in mapping.placements if placement.when == "waiting"}
    usable = [
        variable
        for variable in mapping.variables(place)
        if variable.measured and variable.name not in ignored and variable.measured[-1] not in in_doubt
        if not is_length_of_follow_up(variable.name) and not is_count_of_visits(variable.name)
    ]
    if sum(len(variable.measured) for variable in usable) < 2:
        return None
    best = max(usable, key=lambda variable: (v.RESULT.is_in(variable.name), place[variable.measured[-1]]))
    return Outcome(last_sound_column(people, mapping, best))


def question_for(people: People, mapping: ColumnMapping, outcome: Outcome) -> Question:
    question = as_asked(people, mapping, outcome)
    if question.positive is None and question.task in ("classes", "time"):
        with suppress(InputError):  # building the cohort will say what is wrong
            question = replace(question, positive=positive_by_the_file(people, mapping, question))
    question = _with_cases(people, mapping, _with_moment(people, mapping, question, outcome), outcome)
    if outcome.followed_only and question.task != "time":
        question = replace(question, roll_call=roll_call_for(people, mapping, question))
    return replace(question, same_answer=_same_answer(people, mapping, question))


def as_asked(people: People, mapping: ColumnMapping, outcome: Outcome) -> Question:
    """With only its column and its kind filled in."""
    frame, attributes = people.table.frame, {a.name: a for a in mapping.attributes if a.measured}
    column, duration = outcome.column, outcome.duration
    if column not in frame and column in attributes:
        column = last_sound_column(people, mapping, attributes[column])
    if absent := [
        name for name in (column, duration, outcome.start) if name is not None and name not in frame
    ]:
        raise InputError(f"The study needs {text.quoted(absent)}, which the data does not have.")
    static = (name for name in sorted(frame) if name != column and mapping.locate(name)[1] is None)
    return Question(
        column,
        outcome.task or ("time" if duration else _task(people, mapping, column)),
        outcome.cut,
        outcome.positive,
        outcome.ahead or 0,
        outcome.keep_history,
        bool(outcome.incident),
        duration,
        outcome.start,
        horizon=outcome.horizon,
        died=next((name for name in filter(_HAS_DIED.is_all_of, static) if frame[name].nunique() == 2), None),
        asked=outcome,
        waves=mapping.waves,
    )


def _task(people: People, mapping: ColumnMapping, column: str) -> Task:
    try:
        values = pd.Series(amounts_in(people, mapping, column)).dropna()
    except InputError:
        return "classes"
    is_labelled = isinstance(people.table.frame[column].dtype, pd.CategoricalDtype)
    n_values = values.nunique()
    is_measure = n_values > _MOST_CLASSES or (n_values > 2 and (values % 1).any() and not is_labelled)
    return "number" if is_measure else "classes"


def _with_moment(people: People, mapping: ColumnMapping, question: Question, outcome: Outcome) -> Question:
    if question.duration is not None:
        return with_landmark(people, mapping, question)
    if outcome.ahead is not None:
        return question
    question = with_usual_moment(people, mapping, question)
    if question.task == "time":
        return with_enough_events(people, mapping, question, lambda question: question)
    return with_enough_people(people, mapping, question) if outcome.followed_only else question


def _with_cases(people: People, mapping: ColumnMapping, question: Question, outcome: Outcome) -> Question:
    prevalent, is_settled = None, False
    if question.column in mapping.grouped:
        with suppress(InputError):
            is_settled = never_goes_back(people, mapping, question)
    elif question.task not in ("number", "cut"):
        timeline = lay_out(mapping, question, people.table.frame.columns)
        known = {column: column for column in timeline.waiting if column not in mapping.grouped}
        known |= {variable.name: list(columns)[-1] for variable, columns in timeline.used.items()}
        prevalent, is_settled = prevalent_among(people, mapping, question, known)
    incident = is_settled if outcome.incident is None else outcome.incident
    return with_positive_named(people, mapping, replace(question, prevalent=prevalent, incident=incident))


def with_positive_named(people: People, mapping: ColumnMapping, question: Question) -> Question:
    """Leaving out those who had the outcome must not change which class is the rarer, and so the positive."""
    is_open = question.incident and question.task != "time" and question.positive is None
    named = class_names(people, mapping, question) if is_open else None
    return replace(question, positive=named[1]) if named else question


def _same_answer(people: People, mapping: ColumnMapping, question: Question) -> tuple[str, ...]:
    """Among the predictors of the outcome's own wave, or for one without a wave, those from the start."""
    timeline = lay_out(mapping, question, people.table.frame.columns)
    own_wave = START if timeline.outcome_wave is None else timeline.outcome_wave
    beside = [
        column for columns in timeline.used.values() for column, wave in columns.items() if wave == own_wave
    ]
    # From the start, only a copy is held back: a trait may well rule an outcome out.
    codes = (
        ["copy"]
        if own_wave == START
        else [code for code, rule in RULES.items() if rule.looks_at == "answers"]
    )
    return tuple(sorted(hints(Case(people, mapping, beside, question.column), codes)))


def check_answerable(people: People, mapping: ColumnMapping, question: Question) -> None:
    """Stop where only the user can say."""
    if question.ahead and not mapping.waves:
        raise OpenQuestion(
            "Predicting ahead needs waves, and this study has none. Group the columns into waves, or name "
            "the id and the time of a file of visits.",
            "waves",
            "--accept, --pattern P, or --id COL --time COL",
        )
    if question.duration is None:
        return
    check_the_event(people, mapping, question)
    moment, is_given = moment_of(mapping, question), question.asked and question.asked.landmark is not None
    if moment > 0 and not (is_given or question.landmark or question.clock):
        raise OpenQuestion(
            f"The file does not say when the visits were. By when was {mapping.waves[moment]} over, "
            f"in the unit of “{question.duration}”? That is the landmark.",
            "outcome",
            "--landmark T",
        )
