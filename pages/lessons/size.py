"""What goes wrong with one tree: overfitting and instability."""

from __future__ import annotations

from dataclasses import replace

import streamlit as st

from lexico_core import text
from lexico_core.analysis.fitted import FittedTree
from lexico_core.analysis.resampling import bootstrap_rows
from lexico_core.cohort.cohort import Cohort
from lexico_core.present.markup import figure
from lexico_core.present.trees import Emphasis
from lexico_core.teaching import figures as lesson_figures
from lexico_core.teaching.growth import stages
from lexico_core.teaching.tables import everyone
from pages.shared.tree_view import tree_view
from pages.shared.widgets import picture

from .common import SMALL, TREE_HEIGHT, choice, on_two_columns, remembered

_WAYS = {False: "Grow deeper", True: "Prune back"}
_N_SAMPLES = 40


def overfitting(cohort: Cohort) -> None:
    way, amount = st.columns([1, 3])
    with way:
        by_pruning = choice(
            "First grow, then prune",
            list(_WAYS),
            False,
            st.segmented_control,
            format_func=_WAYS.get,
            required=True,
        )
    steps = remembered("stages", (cohort, by_pruning), lambda: stages(cohort, by_pruning))
    title, settings = (
        "ccp_alpha, the price of a leaf" if by_pruning else "Depth",
        [step.setting for step in steps],
    )
    with amount:
        chosen = settings.index(
            choice(
                title,
                settings,
                settings[0 if by_pruning else min(2, len(steps) - 1)],
                format_func="{:.4g}".format,
            )
        )
    fitted = steps[chosen].fitted
    left, right = st.columns([3, 2])
    with left:
        tree_view(
            "overfitting",
            {replace(fitted, title=text.counted(fitted.tree.n_leaves, "leaf", "leaves")): Emphasis()},
            height=TREE_HEIGHT,
            room=700,
        )
    with right:
        picture("overfitting", lesson_figures.accuracy_curves(steps, title, chosen))


def instability(cohort: Cohort) -> None:
    plane = on_two_columns(cohort)
    samples = remembered(
        "samples",
        plane,
        lambda: [
            FittedTree.grown(plane, SMALL, bootstrap_rows(len(plane.y), 0, i), title=f"Sample {i + 1}")
            for i in range(_N_SAMPLES)
        ],
    )
    number = choice(
        "Draw the people again, with replacement", range(1, _N_SAMPLES + 1), 1, format_func="sample {}".format
    )
    fitted, rows = samples[number - 1], everyone(plane)
    tree, alone, forest = st.columns(3)
    with tree:
        tree_view("instability", {fitted: Emphasis()}, height=TREE_HEIGHT - 40, room=380)
    with alone:
        picture(
            "alone",
            figure("This tree alone", lesson_figures.regions(plane, rows, [fitted.tree], 350, 400).svg()),
        )
    with forest:
        votes = lesson_figures.regions(plane, rows, [sample.tree for sample in samples[:number]], 350, 400)
        picture(
            "forest", figure(f"The forest so far: the mean of {text.counted(number, 'tree')}", votes.svg())
        )
