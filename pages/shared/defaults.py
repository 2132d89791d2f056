"""Make a control's present value its default too.

A control whose script reaches the browser late starts from its default, and reports that as a choice.
"""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

_BOUNDS = "min_value", "max_value"


def default_for(
    widget: Callable[..., Any], value: Any, arguments: Sequence[Any], options: dict[str, Any]
) -> dict[str, Any]:
    """Nothing if the caller gives a default, or if Streamlit would refuse this value as one."""
    if value is None or not {"value", "index"}.isdisjoint(options):
        return {}
    if widget in (st.toggle, st.text_input, st.text_area):
        return {"value": value}
    if widget in (st.number_input, st.slider):
        given: list[Any] = [*arguments, *map(options.get, _BOUNDS[len(arguments) :])]
        low, high, *own_default = given
        is_within = (low is None or low <= value) and (high is None or value <= high)
        kind = type(next(n for n in (low, high, options.get("step"), value) if n is not None))
        return {"value": kind(value)} if is_within and not own_default else {}
    choices, *own_default = arguments or [options["options"]]
    if widget == st.multiselect:
        return {"default": [choice for choice in value if choice in choices]}
    if own_default or value not in choices:
        return {}
    if widget in (st.selectbox, st.radio):
        return {"index": list(choices).index(value)}
    return {"value" if widget == st.select_slider else "default": value}
