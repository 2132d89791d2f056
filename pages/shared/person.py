"""One person's way through the trees, with values that can be edited."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial

import numpy as np
import streamlit as st

from lexico_core.analysis.comparison import Comparison
from lexico_core.analysis.fitted import FittedTree
from lexico_core.analysis.person import Person
from lexico_core.data.amounts import spell
from lexico_core.errors import InputError
from lexico_core.present.markup import figure, row, tag
from lexico_core.present.person import courses

from . import session
from .widgets import action, control, note, picture

_MOST_VALUES = 18


def current_person(comparison: Comparison | None) -> Person:
    cohort, person = session.cohort(), session.visitor().person
    if person is None or person.cohort is not cohort:
        index = comparison.disagreements[0] if comparison and len(comparison.disagreements) else 0
        person = session.visitor().person = Person(cohort, int(index))
    return person


def person_controls(person: Person, trees: Iterable[FittedTree], comparison: Comparison | None) -> None:
    cohort, trees = person.cohort, list(trees)
    disagreeing = comparison.disagreements if comparison else np.empty(0, dtype=int)
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        last = int(cohort.rows.max()) + 1
        control(
            st.number_input,
            "Row",
            int(cohort.rows[person.index]) + 1,
            partial(_go_to_row, person),
            1,
            last,
            width=130,
            help="In the table with one row for each person",
        )
        if ids := _ids():
            own = ", ".join(
                spell(session.people().table.frame[name].iloc[cohort.rows[person.index]]) for name in ids
            )
            control(st.text_input, "Id", own, partial(_go_to_id, person), width=130)
        following = (
            disagreeing[np.searchsorted(disagreeing, person.index, "right") % len(disagreeing)]
            if len(disagreeing)
            else 0
        )
        action(
            "Next disagreement",
            _show,
            Person(cohort, int(following)),
            disabled=not len(disagreeing),
            help="The next person for whom the trees predict differently",
        )
        action("Undo edits", _show, Person(cohort, person.index), disabled=not person.edits)
        group = "Held out" if person.index in trees[0].test else "In the training data"
        note(
            f"{group}; {cohort.outcome_name} is {person.outcome}. Edit a value and watch the paths.", "plain"
        )
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        for column, (name, coding, value) in person.values(trees, _MOST_VALUES).items():
            with st.container(width=118, gap=None):
                note(name, "quiet")
                edit, options = (
                    partial(_edit, person, column),
                    {
                        "key": f"value-{hash(column)}",
                        "label_visibility": "collapsed",
                        "placeholder": "missing",
                    },
                )
                if coding.kind == "numeric":
                    control(
                        st.number_input,
                        "Value",
                        value,
                        edit,
                        -1e38,
                        1e38,
                        None,
                        step=1.0,
                        format="%.10g",
                        **options,
                    )
                else:
                    places = list(range(len(coding.levels)))
                    control(
                        st.selectbox,
                        "Value",
                        None if value is None else int(value),
                        edit,
                        places,
                        None,
                        format_func=coding.levels.__getitem__,
                        **options,
                    )


def person_paths(person: Person, trees: Iterable[FittedTree]) -> None:
    trees = list(trees)
    paths = (
        figure(
            f"{fitted.title} predicts {fitted.prediction(leaf)}",
            tag("ul", (tag("li", step) for step in fitted.rule(leaf))),
            tag("p", f"With {fitted.headcount(leaf)}", class_="quiet"),
        )
        for fitted in trees
        for leaf in [person.leaf(fitted.tree)]
    )
    picture("paths", row(paths), courses(person, trees))


def _show(person: Person) -> None:
    session.visitor().person = person


def _edit(person: Person, column: str, value: float | None) -> None:
    _show(person.edited(column, value))


def _ids() -> list[str]:
    study = session.study()
    return [
        name
        for name in (study.long.ids if study.long else study.mapping.ids)
        if name in session.people().table.frame
    ]


def _go_to_id(person: Person, written: str) -> None:
    frame, parts = session.people().table.frame.iloc[person.cohort.rows], written.split(",", len(_ids()) - 1)
    matches = [
        frame[name].map(spell).str.casefold() == part.strip().casefold()
        for name, part in zip(_ids(), parts, strict=False)
    ]
    found = np.flatnonzero(np.all(matches, axis=0))
    if not len(found):
        raise InputError(f"Nobody in the analysis has the id “{written}”.")
    _show(Person(person.cohort, int(found[0])))


def _go_to_row(person: Person, number: int) -> None:
    """A row without an outcome is passed over, in the direction of the move."""
    order = np.argsort(person.cohort.rows)
    rows, is_backwards = person.cohort.rows[order], number - 1 < person.cohort.rows[person.index]
    index = (
        np.searchsorted(rows, number - 1, "right") - 1 if is_backwards else np.searchsorted(rows, number - 1)
    )
    if index < 0:
        raise InputError(f"Row {number} is not in the analysis.")
    _show(Person(person.cohort, int(order[index])))
