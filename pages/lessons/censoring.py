"""Why a time to an event needs a tree of its own."""

from __future__ import annotations

from dataclasses import replace

import streamlit as st

from lexico_core.analysis.fitted import FittedTree
from lexico_core.cohort.cohort import Cohort
from lexico_core.present.trees import Emphasis
from lexico_core.teaching.tables import everyone, staggered
from pages.shared.tree_view import tree_view
from pages.shared.widgets import note

from .common import SMALL, TREE_HEIGHT, choice


def why(cohort: Cohort) -> None:
    """It simulates its own cohort."""
    years = choice("Years over which people join a ten-year study", [1, 3, 5, 8, 10], 10)
    titles = "Did they have a stroke?", "How long until a stroke?"
    settings = replace(SMALL, min_samples_leaf=60)
    trees = [
        FittedTree.grown(people, settings, everyone(people), title=title)
        for people, title in zip(staggered(years), titles, strict=True)
    ]
    first, second = (fitted.question(0).topic for fitted in trees)
    note(
        "Only blood pressure matters here, but the study ends before many late joiners have their strokes. "
        f"The yes-or-no tree starts on {first}, and the survival tree on {second}."
    )
    for column, fitted in zip(st.columns(2), trees, strict=True):
        with column:
            tree_view(f"censoring-{len(fitted.cohort.classes)}", {fitted: Emphasis()}, height=TREE_HEIGHT)
