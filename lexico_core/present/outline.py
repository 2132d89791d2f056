"""A tree as an indented list, which stays readable at any depth."""

from __future__ import annotations

from .. import text
from ..analysis.fitted import FittedTree
from . import colours
from .markup import Markup, figure, tag
from .trees import Emphasis

MOST_LINES = 600


def outline(fitted: FittedTree, emphasis: Emphasis) -> Markup:
    """One line for each node. A click picks "tree,address"."""
    tree, lines = fitted.tree, list[Markup]()
    waiting = [(0, "r", "Everyone", colours.STATIC)]
    while waiting and len(lines) < MOST_LINES:
        node, address, condition, colour = waiting.pop()
        ending = f" → {fitted.prediction(node)}" if not tree.is_split[node] else ""
        mark = "edit" if node in fitted.edits else emphasis.causes.get(node)
        lines.append(
            tag(
                "div",
                condition,
                tag("b", ending),
                tag("span", f" · {fitted.headcount(node)}", class_="quiet"),
                tag("mark", mark) if mark else None,
                data_pick=f"{fitted.key},{address}",
                class_="lit" if node in (emphasis.selected, emphasis.counterpart, *emphasis.path) else None,
                style=f"margin-left:{14 * min(len(address) - 1, 20)}px;border-color:{colour}",
            )
        )
        if tree.is_split[node]:
            question, (yes, no) = fitted.question(node), fitted.children(node)
            colour = colours.of_wave(question.wave, len(fitted.cohort.waves))
            waiting += [
                (no, address + "n", question.condition(False), colour),
                (yes, address + "y", question.condition(True), colour),
            ]
    rest = tag("p", f"And {text.counted(tree.node_count - len(lines), 'more node')}.") if waiting else None
    return figure(fitted.title, tag("div", lines, rest, class_="outline"))
