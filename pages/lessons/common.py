"""What several lessons do alike."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar

import streamlit as st

from lexico_core.cohort.cohort import Cohort
from lexico_core.errors import InputError
from lexico_core.study import Settings
from lexico_core.teaching.tables import stroke, strongest
from pages.shared import session
from pages.shared.widgets import control

Value = TypeVar("Value")
SMALL = Settings(0, max_depth=2, min_samples_leaf=1)
TREE_HEIGHT = 360


def choice(
    label: str,
    options: Sequence[Value],
    usual: Value,
    widget: Callable[..., Any] = st.select_slider,
    **more: Any,
) -> Value:
    """A lesson's control. It goes back to `usual` when its value is no longer on offer."""
    values = session.visitor().lesson_values
    value = values[label] if label in values and values[label] in options else usual
    if len(options) > 1:
        control(
            widget,
            label,
            value,
            lambda new: values.update({label: new}),
            list(options),
            key=f"lesson-{label}-{hash(tuple(options))}",
            **more,
        )
    return value


def remembered(step: str, key: Hashable, compute: Callable[[], Value]) -> Value:
    return session.workspace().memo.keep(f"lesson {step}", key, compute)


def on_two_columns(cohort: Cohort) -> Cohort:
    """The stroke table's newer blood pressure and age, or a study's two strongest columns."""
    columns = remembered("columns", cohort, lambda: [1, 2] if cohort is stroke() else strongest(cohort, 2))
    if len(columns) < 2:
        raise InputError("This lesson needs two variables to draw on. Switch back to the teaching table.")
    return remembered("plane", cohort, lambda: cohort.subset(columns))
