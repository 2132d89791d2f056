"""The controls above the trees."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import streamlit as st

from lexico_core.analysis.comparison import step
from lexico_core.study import MAX_DEPTH

from . import session
from .widgets import action, control, share_link

_MANTISSAS = (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 7, 8)
THRESHOLDS = [
    0.0,
    *(round(m * 10.0**e, 6) for e in range(-4, 0) for m in _MANTISSAS if m * 10.0**e <= 0.2001),
]
VIEWS = {"both": "Both trees", "lexico": "Lexicographic", "sklearn": "scikit-learn"}
_CRITERIA = {"entropy": "Information gain", "gini": "Gini", "gain_ratio": "Gain ratio"}
_SPLITS = {
    "single": "One column",
    "change": "A column or its change between waves",
    "random": "A random sum of columns",
}


def threshold_slider(value: float, on_change: Callable[[float], object], **options: Any) -> None:
    control(
        st.select_slider,
        "threshold_gain",
        value,
        on_change,
        sorted({*THRESHOLDS, value}),
        format_func="{:.6g}".format,
        help="How much of the top score a split may give up for a newer wave. At 0, only ties go to the newer wave.",
        **options,
    )


def tree_controls() -> str:
    """Returns which trees to show."""
    settings, set_threshold = session.study().settings, session.setter("settings", "threshold_gain")
    view = session.scratch().get("view", "both")
    with st.container(key="controls", horizontal=True, vertical_alignment="bottom", gap="small"):
        threshold_slider(settings.threshold_gain, set_threshold)
        control(
            st.number_input,
            "Typed value",
            settings.threshold_gain,
            set_threshold,
            0.0,
            1.0,
            step=0.001,
            format="%.6g",
            width=95,
        )
        action("Previous change", _step, False, help="The nearest lower threshold that gives another tree")
        action("Next change", _step, True, help="The nearest higher threshold that gives another tree")
        st.space("xxsmall")
        deepest = max(12, settings.max_depth)
        control(
            st.slider,
            "Depth",
            settings.max_depth,
            session.setter("settings", "max_depth"),
            1,
            deepest,
            width=190,
        )
        st.space("xxsmall")
        control(
            st.selectbox, "Show", view, lambda value: session.scratch().update(view=value), list(VIEWS),
            format_func=VIEWS.get, width=150, filter_mode=None,
        )  # fmt: skip
        more = st.popover("More settings", icon=":material/tune:", key="more", on_change="rerun")
        if more.open:
            with more:
                _more_settings()
    return view


def _step(forward: bool) -> None:
    study = session.study()
    threshold = step(session.workspace().problem(study), study.settings.threshold_gain, forward)
    if threshold is None:
        st.toast(f"No {'higher' if forward else 'lower'} threshold gives another tree.")
    else:
        session.setter("settings", "threshold_gain")(threshold)


def _more_settings() -> None:
    settings, cohort = session.study().settings, session.cohort()

    def setting(
        widget: Callable[..., Any], label: str, name: str, help: str, *arguments: Any, **options: Any
    ) -> None:
        control(
            widget,
            label,
            getattr(settings, name),
            session.setter("settings", name),
            *arguments,
            key=name,
            help=help,
            **options,
        )

    classes_only = {"disabled": cohort.is_regression, "filter_mode": None}
    number, unlimited = st.number_input, {"placeholder": "No limit"}
    left, middle, right = st.columns(3, width=720)
    with left:
        setting(
            st.selectbox,
            "Criterion",
            "criterion",
            "How a split is scored. scikit-learn has no gain ratio, and uses information gain in its place.",
            list(_CRITERIA),
            format_func=_CRITERIA.get,
            **classes_only,
        )
        setting(
            st.selectbox,
            "The lexicographic tree splits on",
            "splits",
            "Oblique splits mix columns. scikit-learn's tree always splits on one.",
            list(_SPLITS),
            format_func=_SPLITS.get,
            **classes_only,
        )
        setting(
            number,
            "Candidates at a node",
            "max_features",
            "max_features: how many columns, or random sums, each node draws. Empty means as many as there are columns.",
            1,
            max(1000, len(cohort.features), settings.max_features or 0),
            placeholder="All",
        )
        setting(
            number,
            "Columns in a random sum",
            "feature_combinations",
            "feature_combinations: the mean number of terms.",
            1.0,
            10.0,
            step=0.5,
            disabled=settings.splits != "random",
        )
        control(
            st.toggle,
            "Balance the classes",
            settings.class_weight is not None,
            lambda on: session.setter("settings", "class_weight")("balanced" if on else None),
            help="class_weight: each class weighs the same in total, however rare it is.",
            disabled=cohort.is_regression,
        )
    with middle:
        setting(
            number,
            "Fewest people in a leaf",
            "min_samples_leaf",
            "min_samples_leaf: larger leaves give steadier predictions.",
            1,
            10**9,
        )
        setting(
            number,
            "Fewest people to split",
            "min_samples_split",
            "min_samples_split: a smaller node becomes a leaf.",
            2,
            10**9,
        )
        setting(
            number,
            "Most leaves",
            "max_leaf_nodes",
            "max_leaf_nodes: the best splits are made first, until there are this many leaves.",
            2,
            10**9,
            **unlimited,
        )
        setting(
            number,
            "Greatest depth",
            "max_depth",
            "max_depth: the same as the slider, which stops at 12.",
            1,
            MAX_DEPTH,
        )
    with right:
        small = {"step": 0.001, "format": "%.6g"}
        setting(
            number,
            "Least gain",
            "min_impurity_decrease",
            "min_impurity_decrease: a split must lower the whole tree's impurity by this much.",
            0.0,
            **small,
        )
        setting(
            number,
            "Pruning",
            "ccp_alpha",
            "ccp_alpha: the price of a leaf. Branches that gain less are cut off.",
            0.0,
            **small,
        )
        setting(
            number,
            "Share held out",
            "test_share",
            "These people are not used to grow the trees, only to score them.",
            0.0,
            0.5,
            step=0.05,
        )
        setting(
            number,
            "Seed",
            "seed",
            "Decides who is held out, what is drawn, and how scikit-learn settles ties.",
            0,
            10**9,
        )
    if session.study().source.example:
        st.caption("A link to this example with these settings")
        share_link()
