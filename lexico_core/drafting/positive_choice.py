"""Settle which of two classes is the event, where their names do not say and the file does."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..cohort.at_risk import NEARLY_ALWAYS, SHORTER, chance_to_outlast
from ..cohort.design import has_outcome
from ..cohort.outcome_values import class_names, outcome_values
from ..cohort.people import People
from ..errors import InputError
from ..study import ColumnMapping, Outcome
from .design_choice import never_goes_back
from .time_choice import time_columns


def with_proposed_positive(people: People, mapping: ColumnMapping, outcome: Outcome) -> Outcome:
    named = class_names(people, mapping, outcome) if outcome.task == "classes" else None
    if named is None:
        return outcome
    classes = named[0]
    if [name.casefold() for name in classes] == ["a", "d"]:  # alive and dead
        return replace(outcome, positive=classes[1])
    if classes != ["1", "2"]:
        return outcome
    # 1 is yes in many surveys, and alive in many trials.
    lasting = [name for name in classes if never_goes_back(people, mapping, replace(outcome, positive=name))]
    if len(lasting) == 1 and _starts_rare(people, mapping, replace(outcome, positive=lasting[0])):
        return replace(outcome, positive=lasting[0])
    duration, start = time_columns(people, mapping, outcome.column) or (None, None)
    if duration is None or start is not None or outcome.column in mapping.grouped:
        return outcome
    try:
        times = outcome_values(people, mapping, Outcome(duration, "number"))[0]
    except InputError:
        return outcome
    places = outcome_values(people, mapping, outcome)[0]
    chance = chance_to_outlast(times[places == 1], times[places == 0])
    return replace(outcome, positive="1" if chance >= NEARLY_ALWAYS else "2" if chance < SHORTER else None)


def _starts_rare(people: People, mapping: ColumnMapping, outcome: Outcome) -> bool:
    """Unlike "does not smoke", which lasts too if people only ever quit."""
    history = has_outcome(people, mapping, outcome, len(mapping.waves))
    return history is not None and bool(np.nansum(history[0] - 0.5) < 0)
