"""What the Trees page shows: the trees that are ready, and what is pointed out in them."""

from __future__ import annotations

from concurrent.futures import wait
from dataclasses import dataclass, replace

import streamlit as st

from lexico_core.analysis.comparison import Comparison
from lexico_core.analysis.explanation import Explanation
from lexico_core.analysis.fitted import FittedTree
from lexico_core.analysis.person import Person
from lexico_core.models import LEXICO, MODELS
from lexico_core.present.markup import row
from lexico_core.present.outline import outline
from lexico_core.present.trees import Emphasis, differences_in

from . import session
from .controls import shown_view
from .inspector import is_open, select, selection, side_panel, with_selection
from .person import current_person, person_controls
from .tree_view import tree_view
from .widgets import picture

# In pixels, on a screen that is 1280 wide.
_PAGE_WIDTH, PANEL_WIDTH, _GAP = 1220, 330, 16
_PATIENCE_SECONDS = 0.03


@dataclass(frozen=True)
class Scene:
    comparison: Comparison | None  # None while the second tree is growing
    trees: dict[str, FittedTree]
    emphases: dict[str, Emphasis]
    key: str = LEXICO.key  # of the selected node's tree
    node: int = 0
    person: Person | None = None

    @property
    def explanation(self) -> Explanation:
        return session.workspace().explain(session.study(), self.node, self.key)


def current_scene() -> Scene:
    workspace, study, visitor = session.workspace(), session.study(), session.visitor()
    growing = workspace.fitter.other(study)
    trees, emphases = {LEXICO.key: workspace.fitter.lexico(study)}, {LEXICO.key: Emphasis()}
    comparison = workspace.compare(study) if wait([growing], _PATIENCE_SECONDS).done else None
    if comparison:
        trees, emphases = comparison.trees, {key: differences_in(comparison, key) for key in comparison.trees}
    if visitor.panel == "split":
        key, node = selection(trees, comparison, shown_view())
        return Scene(comparison, trees, with_selection(emphases, comparison, key, node), key, node)
    person = current_person(comparison)
    trees = {key: person.seen_by(fitted) for key, fitted in trees.items()}
    emphases = {
        key: replace(emphases[key], path=fitted.tree.path_to(person.leaf(fitted.tree)))
        for key, fitted in trees.items()
    }
    return Scene(comparison, trees, emphases, person=person)


def room_for_trees(has_panel: bool, n_trees: int = 1) -> int:
    """The width of each."""
    return (_PAGE_WIDTH - has_panel * (PANEL_WIDTH + _GAP)) // n_trees - _GAP


def tree_panes(scene: Scene) -> None:
    """The trees, and beside them the panel of a person or of a node that was clicked."""
    view = shown_view()
    shown = {
        fitted: scene.emphases[key]
        for key, fitted in scene.trees.items()
        if view == key or view not in scene.trees
    }
    with st.container():
        if view == "outline":
            outlines = row(outline(fitted, emphasis) for fitted, emphasis in shown.items())
            picture("outlines", outlines, on_pick=lambda pick: select(*pick.split(",")))
        else:
            tree_view(
                "main",
                shown,
                select,
                waiting_for=None
                if scene.comparison or view == LEXICO.key
                else MODELS[session.study().settings.beside],
                height=420 if view == "both" else 560,
                room=room_for_trees(is_open() or bool(scene.person), 1 + (view == "both")),
            )
    if scene.person:
        with st.container(width=PANEL_WIDTH, height=440, gap="xsmall"):
            person_controls(scene.person, scene.trees.values(), scene.comparison)
    elif is_open():
        with st.container(width=PANEL_WIDTH, gap="xsmall"):
            side_panel(scene.explanation, scene.emphases[scene.key], can_edit=scene.key == LEXICO.key)
