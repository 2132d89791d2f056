"""The Outcome page's controls for a time to an event."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import streamlit as st

from lexico_core.drafting.time_choice import as_time
from lexico_core.errors import InputError
from lexico_core.outcomes.time import TimeToEvent
from lexico_core.present import notes
from lexico_core.study import Outcome

from . import session
from .widgets import action, control, note

_BY_WAVE, _FROM_ZERO = "The first wave with the event", "It is a length of time"


def ask_for_time(outcome: Outcome) -> None:
    session.change(outcome=as_time(session.people(), session.study().mapping, outcome))


def follow_up_notice() -> None:
    study = session.study()
    key = session.people(), study.mapping, study.question
    if said := session.workspace().memo.keep("follow-up", key, lambda: notes.on_follow_up(key[0], study)):
        with st.container(horizontal=True, vertical_alignment="center"):
            note(said, "caution")
            action("Predict the time", ask_for_time, study.outcome, type="primary")


def time_controls(outcome: Outcome) -> None:
    mapping = session.study().mapping
    grouped = mapping.grouped
    columns = [c for c in session.people().table.frame if c not in grouped and c != outcome.column]
    columns += [attribute.measured[-1] for attribute in mapping.attributes if attribute.measured]
    columns = list(dict.fromkeys([*columns, *session.question().columns[1:]]))
    by_wave = [_BY_WAVE] if outcome.column in grouped else []
    settled = _settled()
    with st.container(horizontal=True):
        control(
            st.selectbox,
            "Time to the event, or to the end of follow-up",
            outcome.duration or next(iter(by_wave), None),
            partial(_set_column, outcome, "duration"),
            [*by_wave, *columns],
            width=340,
        )
        if outcome.duration:
            control(
                st.selectbox,
                "If it is a date, counted from",
                outcome.start or _FROM_ZERO,
                partial(_set_column, outcome, "start"),
                [_FROM_ZERO, *(column for column in columns if column != outcome.duration)],
                width=250,
            )
            _time_input(
                "Landmark",
                outcome.landmark,
                _set_landmark,
                session.question().landmark,
                "The moment of prediction, in the unit of the time column. Only the visits up to then are "
                "used, and only people who are still at risk then are in.",
            )
        _time_input(
            "Horizon",
            outcome.horizon,
            lambda horizon: session.setter("outcome", "horizon")(horizon or None),
            settled.horizon if settled else None,
            "Each leaf gives the risk within this time after the landmark.",
        )


def _time_input(
    label: str,
    value: float | None,
    commit: Callable[[float | None], None],
    usual: float | None,
    explanation: str,
) -> None:
    unit = session.question().unit
    control(
        st.number_input,
        f"{label}, in {unit}s" if unit else label,
        value,
        commit,
        0.0,
        None,
        None,
        step=1.0,
        format="%.10g",
        placeholder="" if usual is None else f"{usual:.10g}",
        help=explanation,
        width=170,
        key=label,
    )


def _settled() -> TimeToEvent | None:
    """None while the question has a fault, which the page reports below its controls."""
    try:
        kind = session.cohort().outcome
    except InputError:
        return None
    return kind if isinstance(kind, TimeToEvent) else None


def _set_column(outcome: Outcome, field: str, column: str) -> None:
    chosen = None if column in (_BY_WAVE, _FROM_ZERO) else column
    duration, start = (chosen, None) if field == "duration" else (outcome.duration, chosen)
    session.change(outcome=replace(outcome, duration=duration, start=start, landmark=None, horizon=None))


def _set_landmark(landmark: float | None) -> None:
    """Where the visits have times, they say which waves come before it."""
    outcome = session.study().outcome
    assert outcome
    session.change(
        outcome=replace(outcome, landmark=landmark, ahead=None if session.question().clock else outcome.ahead)
    )
