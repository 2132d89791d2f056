"""Guess the outcome, and propose how and from which moment to predict it."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd

from ..cohort.names import words_in
from ..cohort.outcome_values import outcome_values
from ..cohort.people import People
from ..cohort.presence import comes_with_absence, present_at
from ..cohort.recipe import timeline_of
from ..errors import InputError
from ..study import ColumnMapping, Outcome, Task
from .design_choice import never_goes_back
from .positive_choice import with_proposed_positive
from .prevalence import with_prevalent
from .same_answer import with_same_answer
from .time_choice import sound_ahead_of_events

_OUTCOME_WORDS = set(
    "target outcome label class y status default event died death dead diagnosis response result".split()
)
_CHANGE_WORDS = set("change chg delta diff difference gain slope responder improvement improved".split())
_MOST_CLASSES = 10
_FEW_PEOPLE = 30
_FEW_IN_A_CLASS = 5


def guess_outcome(people: People, mapping: ColumnMapping) -> Outcome | None:
    """A column named like an outcome, or else the last usable one."""
    lengths = {timing.column for timing in mapping.timings if timing.reason == "follow_up_length"}
    unfit = lengths | dict(mapping.ignored).keys()
    place = {column: index for index, column in enumerate(people.table.frame.columns)}
    usable = [v for v in mapping.variables(place) if v.name not in unfit and v.measured]
    if len(usable) < 2 and not any(len(variable.measured) > 1 for variable in usable):
        return None
    best = max(
        usable, key=lambda v: (bool(_OUTCOME_WORDS.intersection(words_in(v.name))), place[v.measured[-1]])
    )
    return outcome_for(people, mapping, best.measured[-1])


def outcome_for(
    people: People, mapping: ColumnMapping, column: str, before: Outcome | None = None
) -> Outcome:
    """The usual way to predict this column. What the user chose for the outcome `before` it still holds."""
    outcome = replace(before or Outcome(column), column=column, cut=0.0, positive=None)
    outcome = without_time(outcome)
    outcome = with_same_answer(people, mapping, replace(outcome, task=_task(people, mapping, column)))
    outcome = with_proposed_cases(people, mapping, with_proposed_positive(people, mapping, outcome))
    return with_proposed_moment(people, mapping, outcome)


def with_proposed_cases(people: People, mapping: ColumnMapping, outcome: Outcome) -> Outcome:
    if outcome.column not in mapping.grouped:
        return with_prevalent(people, mapping, outcome)
    return replace(outcome, incident=never_goes_back(people, mapping, outcome), prevalent=None)


def without_time(outcome: Outcome) -> Outcome:
    return replace(outcome, duration=None, start=None, landmark=None, horizon=None)


def _task(people: People, mapping: ColumnMapping, column: str) -> Task:
    try:
        values = pd.Series(outcome_values(people, mapping, Outcome(column, "number"))[0]).dropna()
    except InputError:
        return "classes"
    is_labelled = isinstance(people.table.frame[column].dtype, pd.CategoricalDtype)
    n_values = values.nunique()
    is_measure = n_values > _MOST_CLASSES or (n_values > 2 and (values % 1).any() and not is_labelled)
    return "number" if is_measure else "classes"


def with_proposed_moment(people: People, mapping: ColumnMapping, outcome: Outcome) -> Outcome:
    """Unless the user has chosen how far ahead to predict."""
    if outcome.ahead != outcome.proposed_ahead:
        return outcome
    ahead = sound_ahead(people, mapping, replace(outcome, ahead=0))
    return replace(outcome, ahead=ahead, proposed_ahead=ahead)


def is_a_change(mapping: ColumnMapping, column: str) -> bool:
    """Worked out from an attribute's waves, so that the last of them would give it away."""
    timing = mapping.timing(column)
    is_named = not _CHANGE_WORDS.isdisjoint(words_in(column))
    return is_named and timing is not None and timing.reason in ("summary", "follow_up_name")


def sound_ahead(people: People, mapping: ColumnMapping, outcome: Outcome) -> int:
    """`outcome.ahead`, or more if too few people reach that moment, or if it shows the outcome."""
    if outcome.task == "time":
        return sound_ahead_of_events(people, mapping, outcome)
    if not outcome.followed_only:
        return outcome.ahead
    try:
        timeline = timeline_of(people, mapping, outcome)
        y, classes = outcome_values(people, mapping, outcome)
    except InputError:  # building the cohort will say what is wrong
        return outcome.ahead
    if classes and comes_with_absence(people, mapping, timeline, y):
        return sound_ahead(people, mapping, replace(outcome, ahead=1))
    if not outcome.ahead and timeline.moment > 0 and is_a_change(mapping, outcome.column):
        return sound_ahead(people, mapping, replace(outcome, ahead=1))
    if timeline.roll_call is None:
        return outcome.ahead

    def size(wave: int) -> tuple[int, int]:
        """The people at a wave, and those of them outside the commonest outcome."""
        counts = pd.Series(y[present_at(people, mapping, timeline, wave)]).value_counts()
        return int(counts.sum()), int(counts.iloc[1:].sum())

    n_people, n_unusual = size(timeline.roll_call)
    all_unusual = pd.Series(y).value_counts().iloc[1:].sum()
    if 2 * n_people >= np.isfinite(y).sum() and n_unusual >= max(_FEW_IN_A_CLASS, all_unusual / 5):
        return outcome.ahead
    sizes = np.array([size(wave) for wave in range(timeline.roll_call + 1)])
    most_people, most_unusual = sizes.max(axis=0)
    enough = (
        max(most_people / 3, min(_FEW_PEOPLE, most_people / 2)),
        max(most_unusual / 5, min(_FEW_IN_A_CLASS, most_unusual / 2)),
    )
    sound = np.flatnonzero((sizes >= enough).all(axis=1))
    if not len(sound) or sound[-1] == timeline.roll_call:
        return outcome.ahead
    return outcome.ahead + timeline.moment - int(sound[-1])
