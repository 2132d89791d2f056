"""The selected node, and the figures that explain it."""

from __future__ import annotations

from dataclasses import replace

import streamlit as st

from lexico_core import text
from lexico_core.analysis.comparison import CAUSES, Comparison
from lexico_core.analysis.explanation import Explanation
from lexico_core.analysis.fitted import FittedTree
from lexico_core.models import LEXICO
from lexico_core.present.inspector import candidate_figures, node_figures, node_summary
from lexico_core.present.markup import Markup, tag
from lexico_core.present.trees import Emphasis
from lexico_core.rules import Candidate

from . import session
from .bending import edit_controls
from .widgets import action, control, picture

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
    return key, comparison.differences[0].node(key) if comparison and comparison.differences else 0


def with_selection(
    emphases: dict[str, Emphasis], comparison: Comparison | None, key: str, node: int
) -> dict[str, Emphasis]:
    counterpart = comparison.counterpart(key, node) if comparison else None
    return {
        name: replace(emphasis, selected=node) if name == key else replace(emphasis, counterpart=counterpart)
        for name, emphasis in emphases.items()
    }


def next_difference(comparison: Comparison, key: str, node: int) -> None:
    nodes = [difference.node(key) for difference in comparison.differences]
    following = nodes[(nodes.index(node) + 1) % len(nodes)] if node in nodes and is_open() else nodes[0]
    select(key, comparison.trees[key].address(following))


def is_open() -> bool:
    """Whether a node was clicked, so that its panel stands beside the trees."""
    visitor = session.visitor()
    return visitor.panel == "split" and visitor.selected[1] is not None


def _where(explanation: Explanation, emphasis: Emphasis) -> Markup:
    cause = emphasis.causes.get(explanation.node)
    where = f"{explanation.fitted.title}, {text.people(len(explanation.rows))}."
    return tag("p", where, f" The trees part here: {CAUSES[cause]}." if cause else "", class_="quiet")


def side_panel(explanation: Explanation, emphasis: Emphasis, can_edit: bool) -> None:
    picture("side", _where(explanation, emphasis), node_summary(explanation), on_pick=lambda n: _pick(int(n)))
    with st.container(horizontal=True, gap="small"):
        if can_edit:
            with st.popover("Change this node", icon=":material/edit:"):
                edit_controls(explanation, _picked(explanation), _pick)
        action("Close", session.visitor_setter("selected"), (LEXICO.key, None))


def _picked(explanation: Explanation) -> Candidate | None:
    picked = (c for c in explanation.candidates if c.number == session.visitor().candidate)
    return next(picked, explanation.winner or next(iter(explanation.candidates), None))


def inspector(explanation: Explanation, emphasis: Emphasis, has_summary: bool = True) -> None:
    key, node = explanation.fitted.key, explanation.node
    where = _where(explanation, emphasis) if has_summary else None
    picture("node", where, node_figures(explanation, has_summary), on_pick=lambda number: _pick(int(number)))
    if (picked := _picked(explanation)) is None:
        return
    candidates = {candidate.number: candidate for candidate in explanation.candidates}
    usual = (explanation.winner or explanation.candidates[0]).number
    number = picked.number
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
