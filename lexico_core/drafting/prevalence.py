"""Find who had the outcome before follow-up, where a column of its own says so: prev_chd beside inc_chd."""

from __future__ import annotations

import re
from dataclasses import replace

import numpy as np

from ..cohort.design import known_column, says_yes
from ..cohort.names import words_in
from ..cohort.outcome_values import outcome_values
from ..cohort.people import People
from ..engine.tree import Floats
from ..errors import InputError
from ..study import ColumnMapping, Outcome

_EARLIER = re.compile(
    r"\b(prevalent|previous|prev|prior|past|history( of)?|hx|(at )?(baseline|entry)|bl)\b|^prev"
)
_NEW = re.compile(r"\b(incident|inc|new( onset)?)\b")
_LATER = re.compile("^(incident|inc|new|any|ever)")
_MOST_SLIPS = 0.05  # of the exceptions that chance would give
_FEWEST_EXPECTED = 3


def with_prevalent(people: People, mapping: ColumnMapping, outcome: Outcome) -> Outcome:
    """Such people are left out if their outcome is settled in advance, whether as a yes or as a no."""
    outcome = replace(outcome, prevalent=None, incident=False)
    if outcome.task in ("number", "cut"):
        return outcome
    found = []
    for variable in mapping.variables(people.table.frame.columns):
        if is_history_of(variable.name, outcome.column):
            try:
                column = known_column(variable.name, people, mapping, outcome)
                had_it = says_yes(people, mapping, column)
                places = outcome_values(people, mapping, Outcome(outcome.column))[0]
            except InputError:
                continue
            if had_it.any():
                found.append((_is_settled(places[had_it], places[~had_it]), had_it.sum(), variable.name))
    if not found:
        return outcome
    is_settled, _, name = max(found)
    return replace(outcome, prevalent=name, incident=is_settled)


def is_history(name: str) -> bool:
    return _EARLIER.search(" ".join(words_in(name))) is not None


def is_history_of(name: str, outcome: str) -> bool:
    """As prev_chd and PREVSTRK are of ANYCHD and STROKE, and a bare diabetes is of incident_diabetes."""
    stem, words = _EARLIER.sub("", " ".join(words_in(name))).replace(" ", ""), words_in(outcome)
    own = _LATER.sub("", _NEW.sub("", " ".join(words)).replace(" ", ""))
    if len(stem) < 2 or name == outcome:
        return False
    if not is_history(name):
        return stem == own and _NEW.search(" ".join(words)) is not None
    return (
        stem in (*words, re.sub("[aeiou]", "", own))
        or own.startswith(stem)
        or "".join(words).startswith(stem)
    )


def _is_settled(own: Floats, others: Floats) -> bool:
    own, others = own[~np.isnan(own)], others[~np.isnan(others)]
    if not len(own) or not len(others):
        return False
    usual = np.median(own)
    expected = len(own) * (others != usual).mean()
    return bool(expected >= _FEWEST_EXPECTED and (own != usual).sum() <= _MOST_SLIPS * expected)
