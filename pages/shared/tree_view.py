"""The interactive tree view. Python lays out and draws; the script only zooms, pans and reports clicks."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from lexico_core.analysis.fitted import FittedTree
from lexico_core.models import Model
from lexico_core.present.comparison import tree_legend
from lexico_core.present.layout import folds_to_fit
from lexico_core.present.trees import Emphasis, draw_tree

from . import session
from .components import component

_LEVEL_PIXELS = 120
_view = component(
    "tree_view",
    Path(__file__).with_name("tree_view.css").read_text("utf-8"),
    Path(__file__).with_name("tree_view.js").read_text("utf-8"),
)


def tree_view(
    key: str,
    trees: Mapping[FittedTree, Emphasis],
    on_select: Callable[[str, str], None] = lambda tree, address: None,
    waiting_for: Model | None = None,
    height: int = 440,
    room: int = 594,
) -> None:
    """`on_select` gets a tree's key and a node's address. `waiting_for` gets an empty second pane.

    A tree is folded to fit a width of `room` pixels, and is never shrunk.
    """
    folds = session.visitor().folds
    panes = []
    for fitted, emphasis in trees.items():
        own = folds.setdefault((key, fitted.key), {})
        asked = fitted, emphasis, dict(own), height, room
        panes.append(session.workspace().memo.keep(f"pane {key} {fitted.key}", asked, partial(_pane, *asked)))
    if waiting_for:
        panes.append({"key": waiting_for.key, "title": waiting_for.title, "parts": [], "box": [0, 0, 1, 1]})

    def act(event: dict[str, Any]) -> None:
        if event["open"] is None:
            on_select(event["tree"], event["address"])
        else:
            folds[key, event["tree"]][event["address"]] = event["open"]

    _view(
        key,
        {
            "panes": panes,
            "legend": str(tree_legend(next(iter(trees)))),
            "height": height,
        },
        act,
    )


def _pane(
    fitted: FittedTree, emphasis: Emphasis, folds: dict[str, bool], height: int, room: int
) -> dict[str, Any]:
    tree = fitted.tree
    pointed_at = {node for node in (emphasis.selected, emphasis.counterpart) if node is not None}
    needed = {above for node in (*pointed_at, *emphasis.path) for above in tree.path_to(node)[:-1]}
    differing = {above for node in emphasis.causes for above in tree.path_to(node)}
    fitting = folds_to_fit(fitted, room, height // _LEVEL_PIXELS, needed, pointed_at, differing)
    drawing = draw_tree(fitted, emphasis, fitting | folds, 1)
    box = [drawing.left, 0, drawing.width, drawing.height]
    return {"key": fitted.key, "title": fitted.title, "parts": list(map(str, drawing.parts)), "box": box}
