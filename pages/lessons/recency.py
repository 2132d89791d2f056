"""Why prefer the newer wave, and when that helps."""

from __future__ import annotations

from dataclasses import replace

import streamlit as st

from lexico_core.analysis.explanation import explain
from lexico_core.analysis.fitted import FittedTree
from lexico_core.cohort.cohort import Cohort
from lexico_core.engine.growing import AUTOMATIC
from lexico_core.present import inspector
from lexico_core.present.markup import tag
from lexico_core.present.trees import Emphasis
from lexico_core.teaching import doubt
from lexico_core.teaching import figures as lesson_figures
from lexico_core.teaching.experiment import N_WAVES, run_experiment
from lexico_core.teaching.tables import everyone
from pages.shared.tree_view import tree_view
from pages.shared.widgets import note, picture

from .common import SMALL, TREE_HEIGHT, choice

_BAND_WIDTHS = [round(0.005 * step, 3) for step in range(21)]


def why(cohort: Cohort) -> None:
    threshold = choice("Width of the band, threshold_gain", _BAND_WIDTHS, 0.0)
    settings, rows = replace(SMALL, threshold_gain=threshold), everyone(cohort)
    fitted, plain = (FittedTree.grown(cohort, s, rows) for s in (settings, SMALL))
    explanation = explain(fitted, 0, settings)
    now, before = (tree.is_right(rows).sum() for tree in (fitted, plain))
    cost = f", against {before:,} with no band" if threshold else ""
    note(f"{explanation.sentence} The tree gets {now:,} of {len(rows):,} people right{cost}.")
    left, right = st.columns([2, 3])
    with left:
        picture("why", inspector.score_plot(explanation, 480, 320) if explanation.top else None)
    with right:
        tree_view("why", {fitted: Emphasis(selected=0)}, height=TREE_HEIGHT)


def how_wide(cohort: Cohort) -> None:
    """It simulates its own cohort."""
    people = doubt.first_people(choice("People in the cohort", doubt.SIZES, doubt.SIZES[0]))
    settings = replace(SMALL, threshold_gain=AUTOMATIC, min_samples_leaf=10)
    fitted = FittedTree.grown(people, settings, everyone(people))
    explanation = explain(fitted, 0, settings)
    note(f"In this made-up study wave {doubt.TRUE_WAVE} is the cause. {explanation.sentence}")
    left, right = st.columns([2, 3])
    with left:
        picture("how wide", inspector.score_plot(explanation, 480, 320))
    with right:
        tree_view("how wide", {fitted: Emphasis(selected=0)}, height=TREE_HEIGHT)


def when(cohort: Cohort) -> None:
    """It simulates its own cohorts."""
    columns = st.columns([2, 1, 1, 1, 1], gap="medium")
    with columns[0]:
        true_wave = choice(
            "The wave that truly drives the outcome",
            range(1, N_WAVES + 1),
            N_WAVES,
            format_func="wave {}".format,
            help="Move the cause to wave 1 to see recency hurt.",
        )
    with columns[1]:
        correlation = choice("Correlation between waves", [0.0, 0.5, 0.7, 0.8, 0.9, 0.95], 0.9)
    with columns[2]:
        n_people = choice("People in a cohort", [100, 200, 400, 800, 1600], 200)
    with columns[3]:
        noise = choice("Noise", [0.25, 0.5, 1.0, 2.0], 1.0)
    with columns[4]:
        threshold = choice("threshold_gain", [0.0015, 0.01, 0.02, 0.05, 0.1], 0.05)
    with st.spinner("Simulating"):
        experiment = run_experiment(true_wave, correlation, n_people, noise, threshold)
    gap = experiment.advantage
    effect = (
        "makes no detectable difference to" if gap.p_value >= 0.05 else "helps" if gap.mean > 0 else "hurts"
    )
    sentence = (
        f"The lexicographic tree starts on the true wave in {experiment.found('lexico', true_wave):.0%} of "
        f"the cohorts, and scikit-learn's in {experiment.found('sklearn', true_wave):.0%}. Recency {effect} "
        f"the AUC: {gap.mean:+.3f} (95% interval {gap.low:+.3f} to {gap.high:+.3f})."
    )
    picture(
        "when", tag("p", sentence, class_="lead"), lesson_figures.experiment_figures(experiment, true_wave)
    )
