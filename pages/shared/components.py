"""Streamlit components that always end up showing the newest content."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Any

import streamlit as st

from lexico_core.present.markup import STYLE

from . import session

# Streamlit awaits the script's import before each call, so two quick updates can arrive in either order.
DRAW_IF_NEWEST = """
const shownAt = new WeakMap();
export default function ({ parentElement, data, setTriggerValue }) {
  if (data.madeAt < shownAt.get(parentElement)) return;
  shownAt.set(parentElement, data.madeAt);
  draw(parentElement, data.content, (event) => setTriggerValue("event", event));
}
"""


def component(name: str, css: str, script: str) -> Callable[[str, Any, Callable[[Any], None]], None]:
    """`script` defines draw(parent, content, report). What it reports goes to `on_event`."""
    mount = st.components.v2.component(name, css=STYLE + css, js=script + DRAW_IF_NEWEST)

    def show(key: str, content: Any, on_event: Callable[[Any], None]) -> None:
        key = f"{name}-{key}"
        data = session.visitor().drawn.get(key)
        if data is None or data["content"] != content:
            data = session.visitor().drawn[key] = {"content": content, "madeAt": time.time()}
        mount(
            key=key,
            data=data,
            on_event_change=session.callback(key, lambda: on_event(st.session_state[key]["event"])),
        )

    return show
