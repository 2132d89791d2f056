"""The controls above the trees."""

from __future__ import annotations

from contextlib import AbstractContextManager
from typing import Any

import streamlit as st

from lexico_core.engine.growing import AUTOMATIC
from lexico_core.models import LEXICO, MODELS, PENALISED
from lexico_core.models.styles import STYLES, style_of
from lexico_core.rules import FixedBand
from lexico_core.study import MAX_CANDIDATES, MAX_DEPTH

from . import session
from .widgets import action, control, share_link

_MANTISSAS = (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 7, 8)
THRESHOLDS = [
    0.0,
    *(round(m * 10.0**e, 6) for e in range(-4, 0) for m in _MANTISSAS if m * 10.0**e <= 0.2001),
]


def _one_of(**names: str) -> dict[str, Any]:
    return {"options": list(names), "format_func": names.get, "filter_mode": None}


def _count(least: int, most: int = 10**9, if_empty: str | None = None) -> dict[str, Any]:
    return {"min_value": least, "max_value": most} | (
        {"value": None, "placeholder": if_empty} if if_empty else {}
    )


def _amount(least: float, most: float | None, step: float) -> dict[str, Any]:
    return {"min_value": least, "max_value": most, "step": step, "format": "%.6g"}


# A label, a line of help, and the widget's options.
_SETTINGS: dict[str, tuple[str, str, dict[str, Any]]] = {
    "beside": (
        "The second tree",
        "The time-penalised tree makes the opposite bet: it asks its questions early, and in order.",
        _one_of(**{key: model.label for key, model in MODELS.items() if model.title}),
    ),
    "gamma": (
        "Time penalty",
        "gamma: each wave that the time-penalised tree waits multiplies its gain by exp(−gamma).",
        _amount(0.0, 100.0, 0.05),
    ),
    "criterion": (
        "Criterion",
        "How a split is scored. scikit-learn has no gain ratio, and uses information gain instead.",
        _one_of(entropy="Information gain", gini="Gini", gain_ratio="Gain ratio"),
    ),
    "splits": (
        "The lexicographic tree splits on",
        "Oblique splits mix columns, and need an outcome with classes. scikit-learn's tree splits on one.",
        _one_of(**{key: style.label for key, style in STYLES.items()}),
    ),
    "max_features": (
        "Candidates at a node",
        "max_features: how many columns, or random sums, a node draws. Empty means one for each column.",
        _count(1, MAX_CANDIDATES, "All"),
    ),
    "feature_combinations": (
        "Columns in a random sum",
        "feature_combinations: the mean number of terms.",
        _amount(1.0, 10.0, 0.5),
    ),
    "category_sets": (
        "Unordered categories",
        "For sets, both trees get the categories in order of the training people's outcome.",
        {
            "options": [True, False],
            "format_func": {True: "In sets", False: "One against the rest"}.get,
            "filter_mode": None,
        },
    ),
    "class_weight": (
        "Class weights",
        "class_weight: balanced gives each class the same total weight, however rare it is.",
        _one_of(**{"": "None", "balanced": "Balanced"}),
    ),
    "cutoff": (
        "Risk that counts as positive",
        "cutoff: of two classes, the positive one is predicted above this risk. Empty means its share among "
        "the training people.",
        _amount(0.001, 0.999, 0.05) | {"value": None, "placeholder": "Its share"},
    ),
    "min_samples_leaf": (
        "Fewest people in a leaf",
        "min_samples_leaf: larger leaves give steadier predictions.",
        _count(1),
    ),
    "min_samples_split": (
        "Fewest people to split",
        "min_samples_split: a smaller node becomes a leaf.",
        _count(2),
    ),
    "max_leaf_nodes": (
        "Most leaves",
        "max_leaf_nodes: the best splits are made first, until there are this many leaves.",
        _count(2, if_empty="No limit"),
    ),
    "max_depth": (
        "Greatest depth",
        "max_depth: the same as the slider, which stops at 12.",
        _count(1, MAX_DEPTH),
    ),
    "min_impurity_decrease": (
        "Least gain",
        "min_impurity_decrease: a split must lower the whole tree's impurity by this much.",
        _amount(0.0, None, 0.001),
    ),
    "ccp_alpha": (
        "Pruning",
        "ccp_alpha: the price of a leaf. Branches that gain less are cut off.",
        _amount(0.0, None, 0.001),
    ),
    "test_share": (
        "Share held out",
        "These people are not used to grow the trees, only to score them.",
        _amount(0.0, 0.5, 0.05),
    ),
    "seed": ("Seed", "Decides who is held out, what is drawn, and how scikit-learn settles ties.", _count(0)),
}


def controls_place() -> AbstractContextManager[None]:
    return st.container(key="controls", horizontal=True, vertical_alignment="bottom", gap="small")


def views() -> dict[str, str]:
    keys = LEXICO.key, session.study().settings.beside
    return {"both": "Both trees"} | {key: MODELS[key].label for key in keys}


def shown_view() -> str:
    view = session.visitor().view
    return view if view in (*views(), "outline") else "both"


def tree_controls() -> None:
    settings, set_threshold = session.study().settings, session.setter("settings", "threshold_gain")
    is_automatic, labels = settings.threshold_gain == AUTOMATIC, views() | {"outline": "As outlines"}
    width = session.visitor().last_threshold = float(
        session.visitor().last_threshold if is_automatic else settings.threshold_gain
    )
    control(
        st.select_slider,
        "threshold_gain",
        width,
        set_threshold,
        sorted({*THRESHOLDS, width}),
        disabled=is_automatic,
        format_func="{:.6g}".format,
        help="How much of the top score a split may give up for a newer wave. At 0, only ties go to it.",
    )
    control(
        st.toggle,
        "Automatic",
        is_automatic,
        lambda is_on: set_threshold(AUTOMATIC if is_on else width),
        help="A newer wave wins when it is within one standard error of the top score: too close to call.",
    )
    control(
        st.number_input,
        "Typed value",
        width,
        set_threshold,
        0.0,
        1.0,
        step=0.001,
        format="%.6g",
        width=80,
        disabled=is_automatic,
    )
    for label, way in (("Previous change", "lower"), ("Next change", "higher")):
        told = f"The nearest {way} threshold that gives another tree"
        action(label, _step, width, way == "higher", help=told, disabled=is_automatic)
    deepest = max(12, settings.max_depth)
    control(
        st.slider,
        "Depth",
        settings.max_depth,
        session.setter("settings", "max_depth"),
        1,
        deepest,
        width=170,
    )
    control(
        st.selectbox,
        "Show",
        shown_view(),
        session.visitor_setter("view"),
        list(labels),
        format_func=labels.get,
        width=150,
        filter_mode=None,
    )
    more = st.popover("More settings", icon=":material/tune:", key="more", on_change="rerun")
    if more.open:
        with more:
            _more_settings()


def _step(width: float, forward: bool) -> None:
    threshold = FixedBand(width).step(session.workspace().fitter.problem(session.study()), forward)
    if threshold is None:
        st.toast(f"No {'higher' if forward else 'lower'} threshold gives another tree.")
    else:
        session.setter("settings", "threshold_gain")(threshold)


def _more_settings() -> None:
    settings, cohort = session.study().settings, session.cohort()
    of_a_style = {name for style in STYLES.values() for name in style.own_settings}
    disabled = {*cohort.outcome.fixed_settings, *of_a_style.difference(style_of(settings).own_settings)}
    disabled |= set() if len(cohort.classes) == 2 else {"cutoff"}
    disabled |= set() if settings.beside == PENALISED.key else {"gamma"}
    places = st.columns(4, width=880)
    for index, (name, (label, explanation, options)) in enumerate(_SETTINGS.items()):
        widget: Any = st.selectbox if "options" in options else st.number_input
        value, set_value = getattr(settings, name), session.setter("settings", name)
        if name == "class_weight":  # a select box takes None for no choice at all
            value, set_value = value or "", _set_class_weight
        with places[index * len(places) // len(_SETTINGS)]:
            control(
                widget,
                label,
                value,
                set_value,
                key=name,
                help=explanation,
                disabled=name in disabled,
                **options,
            )
    if session.study().source.example:
        st.caption("A link to this example with these settings")
        share_link()


def _set_class_weight(choice: str) -> None:
    session.setter("settings", "class_weight")(choice or None)
