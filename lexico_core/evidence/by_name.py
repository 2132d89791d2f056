"""Hints in a name or a label."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..data.waves.lone import is_at_start, time_named_in
from ..names import vocabulary as v
from ..names.concept import spelled
from ..names.roles import is_count_of_visits, is_length_of_follow_up
from .case import Case
from .rule import Finding, Rule
from .sure import LATER_EVENT

_LATER = LATER_EVENT | v.AFTER | v.END | v.FOLLOW_UP | v.EVER | v.CHANGE | v.ENDPOINT
_A_NEW_CASE = v.NEW_CASE + spelled("*")
_NUMBERED = re.compile(r"(.*?\D)([0-9]{1,4})")


def _later_names(case: Case) -> Iterator[Finding]:
    for column in case.columns:
        is_named = any(_LATER.is_in(text) and not v.RELATIVE.is_in(text) for text in case.texts(column))
        if (
            is_named
            or v.STATUS.is_all_of(column)
            or (v.NEW_CASE.is_in(column) and _A_NEW_CASE.is_all_of(column))
        ):
            yield Finding(column)


def _lengths(case: Case) -> Iterator[Finding]:
    for column in case.columns:
        if any(is_length_of_follow_up(text) or is_count_of_visits(text) for text in case.texts(column)):
            yield Finding(column)


def _other_times(case: Case) -> Iterator[Finding]:
    for column in case.columns:
        times = (time_named_in(text, case.axis) for text in case.texts(column))
        yield from (Finding(column, time.label) for time in times if time and not is_at_start(time))


def _series(case: Case) -> Iterator[Finding]:
    wanted = set(case.columns).difference(case.mapping.not_waves)
    for suggestion in case.suggestions:
        for name, cells in suggestion.groups.items():
            yield from (Finding(column, name) for column in cells if column in wanted and column)


def _numbered_like_waves(case: Case) -> Iterator[Finding]:
    """Not one of a list that goes beyond the waves, such as nine occupations beside four waves."""
    numbers = {int(match[2]) for column in case.mapping.grouped if (match := _NUMBERED.fullmatch(column))}
    matches = [match for column in case.people.table.frame if (match := _NUMBERED.fullmatch(column))]
    beyond = {match[1] for match in matches if int(match[2]) not in numbers}
    wanted = set(case.columns).difference(case.mapping.not_waves) if case.people.visits is None else set()
    yield from (Finding(match[0]) for match in matches if match[0] in wanted and match[1] not in beyond)


RULES = [
    Rule(
        "follow_up_length",
        False,
        "Its name or label suggests how long a person was followed.",
        _lengths,
        ("futime", "lenfol", "DaysToDeath", "os_months", "dtime", "time", "n_visits"),
        ("years_smoked", "protime", "year"),
    ),
    Rule(
        "later_name",
        False,
        "Its name or label suggests something that happened later.",
        _later_names,
        ("died", "deces", "DÉCÈS", "死亡日", "ever_stroke", "inc_chd", "weight_final", "status", "cv_event"),
        ("mother_died", "marital_status", "postcode", "width", "hh_inc"),
    ),
    Rule(
        "other_time",
        False,
        "Its name or label gives a time, {}, that is no wave of the grid.",
        _other_times,
        ("cost_90d", "grip_visit9", "grip_post"),
        ("walk_6min", "vitamin_b12"),
    ),
    Rule(
        "series",
        False,
        "It may be one wave of {}.",
        _series,
        ("G1 G2 G3",),
        ("address1 address2",),
    ),
    Rule(
        "numbered_like_a_wave",
        False,
        "Its number may be that of a wave.",
        _numbered_like_waves,
        ("grip3", "job1 job2 job3 job4"),
        ("occ1 occ2 occ3 occ4 occ5 occ6",),
    ),
]
