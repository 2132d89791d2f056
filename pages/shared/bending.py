"""The controls that change a node of the lexicographic tree by hand."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Literal

import streamlit as st

from lexico_core import text
from lexico_core.analysis.bending import edit_at
from lexico_core.analysis.explanation import Explanation
from lexico_core.rules import Candidate
from lexico_core.splits import Split
from lexico_core.splits.base import short_threshold
from lexico_core.splits.columns import Cut

from . import session
from .widgets import action, control


def edit_controls(explanation: Explanation, picked: Candidate | None, pick: Callable[[int], None]) -> None:
    singles = {c.number: c for c in explanation.candidates if len(c.terms) == 1}
    if singles:
        candidate = picked if picked and picked.number in singles else next(iter(singles.values()))
        names = {number: f"{c.name} ({text.rounded(c.score)})" for number, c in singles.items()}
        place = hash((explanation.node, explanation.candidates[0].gain))
        control(
            st.selectbox,
            "Column, with its score",
            candidate.number,
            pick,
            list(singles),
            format_func=names.get,
            key=f"column-{place}",
        )
        split = _chosen_cut(explanation, candidate, f"cut-{place}-{candidate.number}")
        action("Split here", _make, explanation, split, type="primary")
    if explanation.fitted.tree.is_split[explanation.node]:
        action("Make it a leaf", _make, explanation, "leaf")
    else:
        action("Grow one level more", _make, explanation, "grow")


def _chosen_cut(explanation: Explanation, candidate: Candidate, key: str) -> Callable[[], Split]:
    """It reads its control when the button is pressed, so a cut that was only just typed counts."""
    split = explanation.split(candidate)
    coding = split.feature.coding
    if isinstance(split, Cut):
        usual = short_threshold(split.threshold, split.values(explanation.fitted.cohort.X))
        st.number_input("At most", -1e38, 1e38, usual, 1.0, "%.10g", key)
        return lambda: replace(split, threshold=st.session_state[key])
    if coding.kind == "ordered" and split.threshold < len(coding.levels):
        st.selectbox(
            "At most", range(len(coding.levels) - 1), int(split.threshold), coding.levels.__getitem__, key
        )
        return lambda: replace(split, threshold=st.session_state[key] + 0.5)
    return lambda: split


def _make(explanation: Explanation, change: Callable[[], Split] | Literal["leaf", "grow"]) -> None:
    edit = edit_at(explanation.fitted, explanation.node, change() if callable(change) else change)
    edited = replace(session.study(), edits=(*session.study().edits, edit))
    if not any(made is edit for made in session.workspace().fitter.lexico(edited).edits.values()):
        st.toast("These people cannot be split in that way: one side would be empty, or too small.")
    else:
        session.change(edits=edited.edits)


def undo_edit_button() -> None:
    if edits := session.study().edits:
        action("Undo edit", lambda: session.change(edits=edits[:-1]), icon="undo")
