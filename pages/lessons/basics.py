"""What a tree is, how a split is chosen, how a tree grows, and how a split can lean."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import streamlit as st

from lexico_core import text
from lexico_core.analysis.explanation import explain
from lexico_core.analysis.fitted import FittedTree
from lexico_core.analysis.person import Person
from lexico_core.cohort.cohort import Cohort
from lexico_core.errors import InputError
from lexico_core.present import inspector
from lexico_core.present.markup import figure, row, tag
from lexico_core.present.oblique import projection_matrix
from lexico_core.present.trees import Emphasis
from lexico_core.splits import name_of
from lexico_core.study import Settings
from lexico_core.teaching import figures as lesson_figures
from lexico_core.teaching.growth import GROWING, after_steps
from lexico_core.teaching.tables import everyone, stroke, strongest
from lexico_core.teaching.worked import WorkedCut
from pages.shared.tree_view import tree_view
from pages.shared.widgets import note, picture

from .common import SMALL, TREE_HEIGHT, choice, on_two_columns, remembered

_MOST_OPTIONS = 100


def anatomy(cohort: Cohort) -> None:
    fitted = remembered("anatomy", cohort, lambda: FittedTree.grown(cohort, SMALL, everyone(cohort)))
    person = Person(cohort, choice("Person", range(1, min(len(cohort.y), _MOST_OPTIONS) + 1), 1) - 1)
    path = fitted.tree.path_to(person.leaf(fitted.tree))
    tags = dict.fromkeys(path, "inner node") | {path[-1]: "leaf", 0: "root"}
    facts = [
        f"{name} is {coding.words(value)}" for name, coding, value in person.values([fitted], 6).values()
    ]
    left, right = st.columns([3, 2])
    with left:
        tree_view("anatomy", {fitted: Emphasis(tags=tags, path=path)}, height=TREE_HEIGHT, room=700)
    with right:
        picture(
            "anatomy",
            figure("This person", tag("ul", (tag("li", fact) for fact in facts))),
            figure("The same tree as code", lesson_figures.nested_ifs(fitted, path)),
            tag(
                "p",
                f"The tree predicts {fitted.prediction(path[-1])}; in truth {cohort.outcome_name} is "
                f"{person.outcome}.",
                class_="lead",
                style="margin-top:12px",
            ),
        )


def choosing(cohort: Cohort) -> None:
    columns = remembered(
        "split columns", cohort, lambda: [1, 0, 2] if cohort is stroke() else strongest(cohort, 12)
    )
    if not columns:
        raise InputError("No column of this study can be cut. Switch back to the teaching table.")
    which, where = st.columns([1, 3])
    with which:
        names = {column: name_of(cohort, [(column, 1.0)]) for column in columns}
        column = choice("Column", columns, columns[0], st.selectbox, format_func=names.get)
    known = remembered(
        "one column",
        (cohort, column),
        lambda: cohort.subset([column], np.flatnonzero(~np.isnan(cohort.X[:, column]))),
    )
    if n_gaps := len(cohort.y) - len(known.y):
        note(
            f"Left out here, for lack of a value: {text.people(n_gaps)}. A tree sends them to one side.",
            "quiet",
        )
    explanation = explain(FittedTree.grown(known, replace(SMALL, max_depth=1), everyone(known)), 0, SMALL)
    best = explanation.winner
    if best is None:
        raise InputError("Among the people who have this column, there is nothing to split. Choose another.")
    thresholds = explanation.gain_curve(best)[0]
    cuts = sorted({*thresholds[:: -(-len(thresholds) // _MOST_OPTIONS)].tolist(), best.threshold})
    with where:
        cut = choice("Your cut", cuts, cuts[len(cuts) // 5], format_func="{:.7g}".format)
    worked = WorkedCut.of(explanation.values(best), known.y, cut)
    if worked.information_gain >= best.gain - 1e-9:
        verdict = "You have matched the computer. Nobody can beat it: it tried every cut."
    else:
        verdict = (
            f"You gain {worked.information_gain:.3f} bits and the computer {best.gain:.3f}. Can you match it?"
        )
    mine = replace(best, threshold=cut)
    figures = inspector.distribution(explanation, mine), inspector.gain_curve(explanation, best, cut)
    picture(
        "choosing",
        row(
            figures,
            tag(
                "div",
                inspector.cut_table(explanation, mine, "Your cut"),
                tag("p", verdict, class_="lead", style="margin-top:12px"),
            ),
        ),
    )
    for place, formula in zip(st.columns(2), worked.formulas(), strict=True):
        place.latex(formula)


def growing(cohort: Cohort) -> None:
    settings = GROWING if cohort is stroke() else replace(GROWING, min_impurity_decrease=0.002)
    plane = on_two_columns(cohort)
    whole = remembered("growing", plane, lambda: FittedTree.grown(plane, settings, everyone(plane)))
    n_steps = choice("Step", range(whole.tree.node_count + 1), 1)
    fitted, node = after_steps(whole, n_steps)
    explanation = explain(whole, node, settings)
    if n_steps == 0:
        note("Everyone starts together, in the root.")
    elif explanation.winner is None:
        note(f"{whole.headcount(node)}. This node stays a leaf: {explanation.stop_reason}.")
    else:
        note(
            f"{whole.headcount(node)}. The best question gains {explanation.winner.gain:.3f} bits: "
            f"{whole.question(node).phrase()}?"
        )
    left, right = st.columns([3, 2])
    with left:
        tree_view(
            "growing",
            {fitted: Emphasis(selected=fitted.node_at(whole.address(node)))},
            height=TREE_HEIGHT,
            room=700,
        )
    with right:
        picture(
            "growing",
            figure(
                "Each leaf is a region",
                lesson_figures.regions(plane, everyone(plane), [fitted.tree], 360).svg(),
            ),
        )


def oblique(cohort: Cohort) -> None:
    rows, plane = everyone(cohort), cohort.subset([0, 1])
    depth = choice("Depth of the ordinary tree", range(1, 9), 2)
    stairs = FittedTree.grown(plane, replace(SMALL, max_depth=depth), rows)
    leaning = Settings(0, 1, min_samples_leaf=1, splits="random", feature_combinations=2, max_features=8)
    one_cut = FittedTree.grown(cohort, leaning, rows)
    figures = []
    for fitted in (stairs, one_cut):
        accuracy = fitted.is_right(rows).mean()
        kind = "ordinary cut" if fitted is stairs else "oblique cut"
        title = f"{text.counted(fitted.tree.n_leaves - 1, kind)}: {accuracy:.0%} right"
        figures.append(
            figure(title, lesson_figures.regions(fitted.cohort, rows, [fitted.tree], 350, 400).svg())
        )
    matrix = projection_matrix(explain(one_cut, 0, leaning), 400)
    picture(
        "oblique", row(figures, matrix), tag("p", f"The oblique question: {one_cut.question(0).phrase()}?")
    )
