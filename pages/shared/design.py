"""The Outcome page's controls for who is eligible, and how the people were sampled."""

from __future__ import annotations

from dataclasses import replace

import streamlit as st

from lexico_core.cohort.conditions import parse_condition
from lexico_core.present.notes import on_the_design
from lexico_core.study import Question

from . import session
from .widgets import control, note

_NONE = "None"


def design_controls(question: Question) -> None:
    study = session.study()
    grouped = study.mapping.grouped
    static = [c for c in session.people().table.frame if c not in grouped and c not in question.columns]
    static += [attribute.measured[0] for attribute in study.mapping.attributes if attribute.measured]
    if said := on_the_design(study):
        note(" ".join(said.values()))
    with st.expander("Who is eligible, households and weights"):
        control(
            st.text_input,
            "Only people with",
            "; ".join(map(str, study.design.only)),
            _set_conditions,
            placeholder="age >= 65; sex = f",
            help="Conditions on what was known at the moment of prediction, with semicolons between them.",
        )
        if question.prevalent or (question.column in grouped and question.task not in ("number", "time")):
            control(
                st.toggle,
                "Only people who have not had the outcome yet",
                question.incident,
                session.setter("outcome", "incident"),
                help="If an outcome never goes back, those who have it already flatter any model.",
            )
        with st.container(horizontal=True):
            column_choice(
                "Households or sites", "cluster", static, "The people of each are held out together."
            )
            column_choice("Survey weights", "weight", static, "They weigh the fit and the scores.")


def column_choice(label: str, field: str, columns: list[str], explanation: str) -> None:
    store, chosen = session.setter("design", field), getattr(session.study().design, field)
    control(
        st.selectbox,
        label,
        chosen or _NONE,
        lambda column: store(None if column == _NONE else column),
        list(dict.fromkeys([_NONE, *columns, chosen or _NONE])),
        help=explanation,
        width=280,
    )


def _set_conditions(written: str) -> None:
    only = tuple(parse_condition(part) for part in written.split(";") if part.strip())
    session.change(design=replace(session.study().design, only=only))
