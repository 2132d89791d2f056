"""Graphviz DOT. Writing it needs no Graphviz program."""

from __future__ import annotations

from collections.abc import Sequence

import graphviz

from ..analysis.comparison import Comparison
from ..analysis.fitted import FittedTree
from ..present import colours
from ..present.trees import differences_in


def dot(comparison: Comparison, keys: Sequence[str] = ()) -> graphviz.Digraph:
    """The trees for Graphviz.

    Parameters
    ----------
    comparison : Comparison
        From `Workspace.compare`.
    keys : sequence of str, default=both
        Of `comparison.trees`, such as "lexico" or "sklearn".

    Examples
    --------
    >>> from lexico_core import open_example
    >>> workspace, study = open_example("liver")
    >>> dot(workspace.compare(study)).source.split()[0]
    'digraph'
    """
    graph = graphviz.Digraph(
        graph_attr={"ordering": "out", "fontname": "Helvetica"},
        node_attr={"shape": "box", "style": "rounded,filled", "fontname": "Helvetica", "fillcolor": "white"},
        edge_attr={"fontname": "Helvetica", "arrowhead": "none", "color": "gray60"},
    )
    keys = keys or list(comparison.trees)
    for key in keys:
        fitted = comparison.for_sharing.trees[key]
        causes = {
            **(differences_in(comparison, key).causes if len(keys) > 1 else {}),
            **dict.fromkeys(fitted.edits, "edit"),
        }
        with graph.subgraph(
            name=f"cluster_{key}", graph_attr={"label": fitted.title, "color": "white"}
        ) as part:
            for node in range(fitted.tree.node_count):
                mark = (
                    {"color": colours.MARK, "penwidth": "3", "xlabel": causes[node]} if node in causes else {}
                )
                _add_node(part, fitted, node, mark)
    return graph


def _add_node(graph: graphviz.Digraph, fitted: FittedTree, node: int, style: dict[str, str]) -> None:
    name = f"{fitted.key}{node}"
    if not fitted.tree.is_split[node]:
        graph.node(name, _label(fitted.prediction(node), fitted.headcount(node)), **style)
        return
    question = fitted.question(node)
    colour = colours.of_wave(question.wave, len(fitted.cohort.waves))
    label = _label(question.phrase() + "?", fitted.headcount(node))
    graph.node(name, label, fillcolor=colour, fontcolor=colours.ink_on(colour), **style)
    for child, answer in zip(fitted.children(node), (True, False), strict=True):
        graph.edge(
            name,
            f"{fitted.key}{child}",
            question.edge(answer),
            penwidth=f"{1 + 7 * fitted.share(child):.1f}",
        )


def _label(*lines: str) -> str:
    """Graphviz reads backslashes, entities and a label in angle brackets as its own."""
    return graphviz.nohtml(
        r"\n".join(graphviz.escape(" ".join(line.split()).replace("&", "&amp;")) for line in lines)
    )
