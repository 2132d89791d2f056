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

_FROM_THEN_ON = v.AFTER | v.COMPARED | v.CHANGE
_ANOTHER_TIME = _FROM_THEN_ON | v.END | v.FOLLOW_UP
_A_STRETCH = v.SPAN | v.VISIT | v.BEFORE + spelled("h d w m y")  # as in past_30d
LATER_EVENT = v.DEATH | v.ALIVE | v.RELAPSE | v.CENSORED | v.DROPOUT


def goes_on(text: str) -> bool:
    """Beside these words, a time is where something counts from, and not when it was known."""
    return _FROM_THEN_ON.is_in(text)


def _names_no_other_time(case: Case, column: str) -> bool:
    texts = case.texts(column)
    times = filter(None, (time_named_in(text, case.axis) for text in texts))
    return all(map(is_at_start, times)) and not any(map(_ANOTHER_TIME.is_in, texts))


def _could_be_from_the_start(case: Case, column: str) -> bool:
    later = (
        LATER_EVENT.is_in(text) or is_length_of_follow_up(text) or is_count_of_visits(text)
        for text in case.texts(column)
    )
    return not any(later) and _names_no_other_time(case, column)


def is_fixed_trait(text: str) -> bool:
    """A number, as in age2, may stand for a later wave."""
    is_named = v.FIXED_TRAIT.is_all_of(text) or v.FIXED_TRAIT.is_all_of(v.FILLER.removed_from(text))
    return is_named and not any(map(str.isdigit, text))


def _fixed_traits(case: Case) -> Iterator[Finding]:
    has_age_at_entry = any(v.AGE.is_in(name) and v.BASELINE.is_in(name) for name in case.people.table.frame)
    for column in case.columns:
        is_another_age = has_age_at_entry and v.AGE.is_in(column)
        is_a_trait = any(map(is_fixed_trait, case.texts(column))) and not is_another_age
        if is_a_trait and _could_be_from_the_start(case, column):
            yield Finding(column)


def _baselines(case: Case) -> Iterator[Finding]:
    for column in case.columns:
        if any(map(v.BASELINE.is_in, case.texts(column))) and _names_no_other_time(case, column):
            yield Finding(column)


def _histories(case: Case) -> Iterator[Finding]:
    for column in case.columns:
        texts = case.texts(column)
        looks_back_from_any_time = any(map(_A_STRETCH.is_in, texts))
        if (
            any(map(v.BEFORE.is_in, texts))
            and not looks_back_from_any_time
            and _names_no_other_time(case, column)
        ):
            yield Finding(column)


def _at_first_visits(case: Case) -> Iterator[Finding]:
    if (visits := case.people.visits) is None:
        return
    is_first = np.r_[True, np.diff(visits.person) > 0]
    is_followed = np.r_[~is_first[1:], False]
    for column in (column for column in case.columns if column in visits.table.frame):
        has_value = visits.table.frame[column].notna().to_numpy()
        is_only_there = is_first[has_value].all() and is_followed[has_value].any()
        if is_only_there and _could_be_from_the_start(case, column) and not v.STATUS.is_all_of(column):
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
        ("change_from_baseline", "days since baseline", "baseline_to_end", "basal_cell"),
    ),
    Rule(
        "history",
        True,
        "Its name or label says that it is history.",
        _histories,
        ("prior_relapse", "past_relapse", "stroke_hx", "PrevMI", "family history of cancer"),
        ("drinks_past_30d", "bp_previous_visit", "weight prior to death", "prevention"),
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
        ("falls_since_visit2", "grip_visit9", "grip2"),
    ),
]
