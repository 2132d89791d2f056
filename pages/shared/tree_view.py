"""The interactive tree view. Python lays out and draws; the script only zooms, pans and reports clicks."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from lexico_core.analysis.fitted import FittedTree
from lexico_core.models import SKLEARN
from lexico_core.present.comparison import tree_legend
from lexico_core.present.layout import folds_to_fit
from lexico_core.present.trees import Emphasis, draw_tree

from . import session
from .components import component

# A tree that cannot be shown whole opens small enough to read.
_MOST_WHOLE, _FOLDED_TO = 130, 15
_LEVEL_PIXELS = 135
_view = component(
    "tree_view",
    Path(__file__).with_name("tree_view.css").read_text("utf-8"),
    Path(__file__).with_name("tree_view.js").read_text("utf-8"),
)


def tree_view(
    key: str,
    trees: Mapping[FittedTree, Emphasis],
    on_select: Callable[[str, str], None] = lambda tree, address: None,
    waiting_for: str | None = None,
    height: int = 440,
    room: int | None = None,
) -> None:
    """`on_select` gets a tree's key and a node's address. `waiting_for` titles an empty second pane.

    With `room`, a tree is folded to that width in pixels, and is never shrunk.
    """
    folds = session.visitor().folds
    panes = []
    for fitted, emphasis in trees.items():
        most_nodes = _MOST_WHOLE if fitted.tree.node_count <= _MOST_WHOLE else _FOLDED_TO
        own = folds.setdefault((key, fitted.key), {})
        if room:
            differing = {above for node in emphasis.causes for above in fitted.tree.path_to(node)}
            own, most_nodes = folds_to_fit(fitted, room, height // _LEVEL_PIXELS, differing) | own, 1
        drawing = draw_tree(fitted, emphasis, own, most_nodes)
        box = [drawing.left, 0, drawing.width, drawing.height]
        panes.append({"key": fitted.key, "title": fitted.title, "body": str(drawing.body), "box": box})
    if waiting_for:
        panes.append({"key": SKLEARN.key, "title": waiting_for, "body": "", "box": [0, 0, 1, 1]})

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
            "isFolded": bool(room),
        },
        act,
    )
