"""The evidence that places a column. It is a short list, because a mistake here gives a false result."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ..data.waves.lone import is_at_start, time_named_in
from ..names import vocabulary as v
from ..names.concept import spelled
from ..names.roles import is_count_of_visits, is_length_of_follow_up
from .case import Case
from .rule import Finding, Rule

_AN_ENDING = v.DEATH | v.ALIVE | v.SURVIVAL | v.CENSORED | v.DROPOUT
_FROM_THEN_ON = _AN_ENDING | v.AFTER | v.COMPARED | v.CHANGE
_A_STRETCH = v.SPAN | v.VISIT | v.BEFORE + spelled("h d w m y")  # as in past_30d
_EARLIER = (v.COUNT | v.RELATIVE).optional + v.BEFORE
LATER_EVENT = _AN_ENDING | v.RELAPSE


def goes_on(text: str) -> bool:
    """In such a name, a time is where something counts from, and not when it was known."""
    return _FROM_THEN_ON.is_in(text) or is_length_of_follow_up(text) or is_count_of_visits(text)


def _is_over_at_the_start(case: Case, column: str) -> bool:
    """Neither its name nor its label speaks of any other time."""
    for text in case.texts(column):
        time = time_named_in(text, case.axis)
        if goes_on(text) or v.END.is_in(text) or v.FOLLOW_UP.is_in(text) or (time and not is_at_start(time)):
            return False
    return True


def is_fixed_trait(text: str) -> bool:
    """A number, as in age2, may stand for a later wave."""
    is_named = v.FIXED_TRAIT.is_all_of(text) or v.FIXED_TRAIT.is_all_of(v.FILLER.removed_from(text))
    return is_named and not any(map(str.isdigit, text))


def _fixed_traits(case: Case) -> Iterator[Finding]:
    """Beside an age at entry, any other age may be the one at exit."""
    has_age_at_entry = any(map(v.AGE_AT_ENTRY.is_all_of, case.people.table.frame))
    for column in case.columns:
        texts = case.texts(column)
        is_another_age = has_age_at_entry and v.AGE.is_in(column) and not v.AGE_AT_ENTRY.is_all_of(column)
        is_a_trait = any(map(is_fixed_trait, texts)) and not any(map(v.RELAPSE.is_in, texts))
        if is_a_trait and not is_another_age and _is_over_at_the_start(case, column):
            yield Finding(column)


def _baselines(case: Case) -> Iterator[Finding]:
    """In the middle of a name, as in days_baseline_stroke, the word relates one event to another."""
    for column in case.columns:
        is_named = any(v.BASELINE.starts(text) or v.BASELINE.ends(text) for text in case.texts(column))
        if is_named and _is_over_at_the_start(case, column):
            yield Finding(column)


def _histories(case: Case) -> Iterator[Finding]:
    """Before a stretch of time, a visit or a number, "previous" looks back from who knows when."""
    for column in case.columns:
        texts = case.texts(column)
        is_named = any(_EARLIER.starts(text) or v.HISTORY.is_in(text) for text in texts)
        looks_back = any(_A_STRETCH.is_in(text) or text[-1].isdigit() for text in texts)
        if is_named and not looks_back and _is_over_at_the_start(case, column):
            yield Finding(column)


def _at_first_visits(case: Case) -> Iterator[Finding]:
    if (visits := case.people.visits) is None:
        return
    is_first = visits.is_first
    is_followed = np.r_[~is_first[1:], False]
    for column in (column for column in case.columns if column in visits.table.frame):
        has_value = visits.table.frame[column].notna().to_numpy()
        is_only_there = is_first[has_value].all() and is_followed[has_value].any()
        is_an_event = v.STATUS.is_all_of(column) or v.RELAPSE.is_in(column)
        if is_only_there and not is_an_event and _is_over_at_the_start(case, column):
            yield Finding(column)


def _at_named_waves(case: Case) -> Iterator[Finding]:
    for column in case.columns if case.mapping.waves else ():
        texts = case.texts(column)
        places = [case.axis.place(time) for text in texts if (time := time_named_in(text, case.axis))]
        waves = [
            place[0] for place in places if place and place[0] < len(case.mapping.waves) and not place[1]
        ]
        if not waves or len(waves) < len(places):
            continue
        if not any(map(goes_on, texts)):
            yield Finding(column, case.mapping.waves[max(waves)], max(waves))


RULES = [
    Rule(
        "fixed_trait",
        True,
        "Its whole name or label is a trait that is fixed at the start.",
        _fixed_traits,
        ("Sex", "AGE", "birth_yr", "Ethnicity", "years of school", "study site", "trial arm", "性别"),
        ("age_at_stroke", "age2", "site of relapse", "group", "treatment", "sex_partners"),
    ),
    Rule(
        "baseline",
        True,
        "Its name or label says that it is from the baseline.",
        _baselines,
        ("hba1c_baseline", "BL_weight", "Age at enrollment"),
        (
            "change_from_baseline",
            "days since baseline",
            "Tage seit Baseline",
            "baseline_survival_time",
            "icu_entry",
        ),
    ),
    Rule(
        "history",
        True,
        "Its name or label says that it is history.",
        _histories,
        ("prior_relapse", "past_relapse", "stroke_hx", "PrevMI", "family history of cancer"),
        ("drinks_past_30d", "bp_previous_visit", "lactate_prior_icu", "prev_chd4", "prevention"),
    ),
    Rule(
        "first_visit",
        True,
        "Only first visits have it.",
        _at_first_visits,
        ("a height on each person's first row",),
        ("a height on every row", "a height on each person's last row"),
    ),
    Rule(
        "named_wave",
        True,
        "Its name or label gives its wave, {}.",
        _at_named_waves,
        ("Grip (visit 2)", "ldl_v3", "wave1_height"),
        ("falls_since_visit2", "futime_v1", "grip_visit9", "grip2"),
    ),
]
