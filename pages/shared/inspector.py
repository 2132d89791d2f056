"""The selected node, and the figures that explain it."""

from __future__ import annotations

from dataclasses import replace

import streamlit as st

from lexico_core import text
from lexico_core.analysis.comparison import CAUSES, Comparison
from lexico_core.analysis.fitted import FittedTree
from lexico_core.models import LEXICO
from lexico_core.present.inspector import candidate_figures, node_figures
from lexico_core.present.markup import tag
from lexico_core.present.trees import Emphasis

from . import session
from .widgets import control, picture

_MOST_LISTED = 300


def select(key: str, address: str) -> None:
    visitor = session.visitor()
    visitor.selected, visitor.candidate, visitor.panel = (key, address), None, "split"


def selection(trees: dict[str, FittedTree], comparison: Comparison | None, view: str) -> tuple[str, int]:
    """The node that was clicked; before any click, the first place where the trees part."""
    key, address = session.visitor().selected
    key = view if view in trees else key if key in trees else LEXICO.key
    if address is not None:
        return key, trees[key].node_at(address)
    return key, getattr(comparison.differences[0], key) if comparison and comparison.differences else 0


def with_selection(
    emphases: dict[str, Emphasis], comparison: Comparison | None, key: str, node: int
) -> dict[str, Emphasis]:
    counterpart = comparison.counterpart(key, node) if comparison else None
    return {
        name: replace(emphasis, selected=node) if name == key else replace(emphasis, counterpart=counterpart)
        for name, emphasis in emphases.items()
    }


def inspector(key: str, node: int, emphasis: Emphasis) -> None:
    explanation = session.workspace().explain(session.study(), node, key)
    cause = emphasis.causes.get(node)
    where = f"{explanation.fitted.title}, {text.people(len(explanation.rows))}."
    where += f" The trees part here: {CAUSES[cause]}." if cause else " Click any node to inspect it."
    picture(
        "node",
        tag("p", where, class_="quiet"),
        node_figures(explanation),
        on_pick=lambda number: _pick(int(number)),
    )
    if not explanation.candidates:
        return
    candidates = {candidate.number: candidate for candidate in explanation.candidates}
    usual = (explanation.winner or explanation.candidates[0]).number
    picked = session.visitor().candidate
    number = picked if picked is not None and picked in candidates else usual
    listed = list(dict.fromkeys([usual, *list(candidates)[:_MOST_LISTED], number]))
    control(
        st.selectbox,
        "Look closer at the chosen column or a runner-up",
        number,
        _pick,
        listed,
        format_func={n: f"{candidates[n].name} ({text.rounded(candidates[n].score)})" for n in listed}.get,
        key=f"candidate-{hash((key, node, usual, explanation.candidates[0].gain))}",
        width=520,
    )
    picture(
        "candidate",
        candidate_figures(explanation, candidates[number]),
        on_pick=lambda number: _pick(int(number)),
    )


def _pick(number: int) -> None:
    session.visitor().candidate = number
