"""Propose who counts as a case: which class is the event, and who had it already."""

from __future__ import annotations

import re
from dataclasses import replace

import numpy as np

from .. import text
from ..cohort.at_risk import endings
from ..cohort.design import has_history, has_outcome
from ..cohort.outcome_values import amounts_in, class_names, outcome_values
from ..cohort.people import People
from ..cohort.timeline import moment_of
from ..errors import InputError, OpenQuestion
from ..names import vocabulary as v
from ..names.tokenizer import letters_of, words_in
from ..outcomes.events import CENSORED, EVENT
from ..study import ColumnMapping, Question
from .landmark import chance_to_outlast
from .time_choice import time_columns

_FEWEST_LASTING = 10
_MOST_RETURNING = 0.02
_MOST_SLIPS = 0.05  # of the exceptions that chance would give
_FEWEST_EXPECTED = 3
_SHORTER, _NEARLY_ALWAYS = 0.45, 0.8  # chances to outlast
_EARLIER, _LATER = v.BEFORE | v.BASELINE | v.ENTRY, v.NEW_CASE | v.EVER


def positive_by_the_file(people: People, mapping: ColumnMapping, question: Question) -> str | None:
    """For the codes that follow no convention: 1 is yes in many surveys, and alive in many trials."""
    question = Question(question.column, ahead=question.ahead)
    classes = (class_names(people, mapping, question) or ([], None))[0]
    if [name.casefold() for name in classes] == ["a", "d"]:  # alive and dead
        return classes[1]
    if classes != ["1", "2"]:
        return None
    lasting = [name for name in classes if never_goes_back(people, mapping, replace(question, positive=name))]
    if len(lasting) == 1:
        history = has_outcome(people, mapping, replace(question, positive=lasting[0]), 0)
        # "Does not smoke" lasts too if people only ever quit, but it starts as the commoner.
        return lasting[0] if history is not None and np.nansum(history[0] - 0.5) < 0 else None
    duration, start = time_columns(people, mapping, question.column) or (None, None)
    if duration is None or start is not None or question.column in mapping.grouped:
        return None
    times, places = amounts_in(people, mapping, duration), outcome_values(people, mapping, question)[0]
    chance = chance_to_outlast(times[places == 1], times[places == 0])
    return "1" if chance >= _NEARLY_ALWAYS else "2" if chance < _SHORTER else None


def check_the_event(people: People, mapping: ColumnMapping, question: Question) -> None:
    """With codes that start at 1, the times must not speak against the guess."""
    classes = outcome_values(people, mapping, question)[1]
    if question.positive is not None or "0" in classes or not all(map(str.isdigit, classes)):
        return
    roles, _, times = endings(people, mapping, question)
    is_a_yes_or_no = len(classes) == 2 and (v.DEATH | v.RELAPSE).is_in(question.column)
    chance = chance_to_outlast(times[roles == EVENT], times[roles == CENSORED])
    if chance >= (_SHORTER if is_a_yes_or_no else _NEARLY_ALWAYS):
        raise OpenQuestion(
            f"Which of {text.quoted(classes)} in “{question.column}” is the event? People with "
            f"“{classes[0]}” were not followed for longer, so that may not mean censoring.",
            "outcome",
            "--positive CLASS",
        )


def never_goes_back(people: People, mapping: ColumnMapping, question: Question) -> bool:
    """As "ever diagnosed" does: next to nobody who has the outcome is without it at the next wave."""
    variable, wave = mapping.locate(question.column)
    history = has_outcome(people, mapping, question, wave) if wave and question.task != "time" else None
    if history is None or wave is None:
        return False
    # The waves between the moment and the outcome are later facts.
    n_known = sum(map(bool, variable.columns[: max(0, min(wave, moment_of(mapping, question) + 1))]))
    history = history[[*range(n_known), -1]]
    following = history[1:][history[:-1] == 1]
    following = following[~np.isnan(following)]
    has_new_cases = ((history[-1] == 1) & ~(history[:-1] == 1).any(axis=0)).any()
    return bool(
        len(following) >= _FEWEST_LASTING and 1 - following.mean() <= _MOST_RETURNING and has_new_cases
    )


def prevalent_among(
    people: People, mapping: ColumnMapping, question: Question, known: dict[str, str]
) -> tuple[str | None, bool]:
    """The outcome's history, as prev_chd is of inc_chd, and whether it settles the outcome in advance.

    `known` has each variable's last column by the moment.
    """
    found = []
    for column in (column for name, column in known.items() if _is_history_of(name, question.column)):
        try:
            had_it = has_history(people, mapping, column)
            places = outcome_values(people, mapping, Question(question.column))[0]
        except InputError:
            continue
        own, others = (places[side & ~np.isnan(places)] for side in (had_it, ~had_it))
        if len(own) and len(others):
            expected = len(own) * (others != np.median(own)).mean()
            is_settled = (
                expected >= _FEWEST_EXPECTED and (own != np.median(own)).sum() <= _MOST_SLIPS * expected
            )
            found.append((bool(is_settled), len(own), column))
    return (max(found)[2], max(found)[0]) if found else (None, False)


def _is_history_of(name: str, outcome: str) -> bool:
    """As prev_chd and PREVSTRK are of ANYCHD and STROKE, and a bare diabetes is of incident_diabetes."""
    stem = re.sub("^prev|^at | at$| ", "", _EARLIER.removed_from(name))
    own = re.sub("^any|^inc| ", "", _LATER.removed_from(outcome))
    if len(stem) < 2 or name == outcome:
        return False
    if stem == letters_of(name):
        return stem == own and v.NEW_CASE.is_in(outcome)
    without_vowels = re.sub("[aeiou]", "", own)
    return (
        stem in (*words_in(outcome), without_vowels)
        or own.startswith(stem)
        or letters_of(outcome).startswith(stem)
    )
