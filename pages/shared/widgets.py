"""Widgets that show the study's value, and text that stays text.

Streamlit reads labels, captions and messages as Markdown. A user's words therefore go only through
`note`, `picture`, or the options of a select box.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn
from urllib.parse import urlencode, urljoin

import pandas as pd
import streamlit as st

from lexico_core.present.markup import Content, tag

from . import session
from .components import component
from .defaults import default_for
from .links import parameters_of

Row = tuple[Any, ...]

_picture = component(
    "picture",
    "[data-pick] { cursor: pointer; }\n[data-pick]:hover { filter: brightness(1.2); }\n",
    """
function draw(parent, markup, report) {
  const root = parent.querySelector("section") ?? parent.appendChild(document.createElement("section"));
  root.innerHTML = markup;
  root.onclick = (event) => {
    const picked = event.target.closest("[data-pick]");
    if (picked) report(picked.dataset.pick);
  };
}
""",
)
# Streamlit sends a control's new value in one run only. If the next run overtakes that one, the browser keeps
# the old value and reports it as a choice. Repeating the value for ever would wipe what is being typed.
_REPEAT_SECONDS = 5


def picture(key: str, *contents: Content, on_pick: Callable[[str], None] = lambda pick: None) -> None:
    """Show figures. `on_pick` hears of a click on a mark that can be picked."""
    _picture(key, str(tag("div", contents, class_="lexico")), on_pick)


def note(words: str, kind: str = "info") -> None:
    """`kind` is info, caution, problem, plain or quiet."""
    role = "alert" if kind in ("problem", "fault") else None
    st.html(str(tag("div", words, class_=f"lexico-note {kind}", role=role)))


def messages(place: str = "messages") -> None:
    st.session_state[f"shown {place}"] = st.session_state.pop(place, [])
    for kind, words in st.session_state[f"shown {place}"]:
        note(words, kind)


def rerun_after_waiting() -> NoReturn:
    """The visitor did not ask for this run, so the messages that they are reading stay."""
    st.session_state["messages"] = st.session_state.pop("shown messages", [])
    st.rerun()


def link(page: str, label: str, icon: str = "arrow_forward") -> None:
    st.page_link(page_path(page), label=label, icon=f":material/{icon}:")


def page_path(page: str) -> Path:
    return Path(__file__).parent.parent / f"{page}.py"


def share_link(page: str = "", lesson: str | None = None) -> None:
    address = urljoin(st.context.url or "http://localhost:8501/", page or ".")
    st.code(
        f"{address}?{urlencode(parameters_of(session.visitor(), lesson))}", language=None, wrap_lines=True
    )


def control(
    widget: Callable[..., Any],
    label: str,
    value: Any,
    on_change: Callable[[Any], object],
    /,
    *arguments: Any,
    **options: Any,
) -> None:
    """A widget that always shows `value`, so that it is right after a page switch or a new file."""
    key = options.pop("key", label)
    repeat_until = st.session_state.setdefault("repeat until", {})
    if key not in st.session_state or st.session_state[key] != value:
        repeat_until[key] = time.monotonic() + _REPEAT_SECONDS
    if time.monotonic() < repeat_until.get(key, 0):
        st.session_state[key] = value

    def changed() -> None:
        repeat_until.pop(key, None)
        on_change(st.session_state[key])

    options |= default_for(widget, value, arguments, options)
    widget(label, *arguments, key=key, on_change=session.callback(key, changed), **options)


def action(
    label: str, work: Callable[..., object], *arguments: Any, icon: str | None = None, **options: Any
) -> None:
    st.button(
        label,
        on_click=session.callback(f"press {options.get('key', label)}", work, *arguments),
        icon=icon and f":material/{icon}:",
        **options,
    )


def undo_button() -> None:
    action("Undo", session.undo, icon="undo", disabled=not session.can_undo())


@dataclass
class _Sheet:
    base: list[Row]  # what the editor was given
    shown: list[Row]  # with the user's edits
    version: int


def sheet(
    key: str,
    columns: dict[str, Any],
    rows: Sequence[Row],
    commit: Callable[[list[Row]], None],
    **options: Any,
) -> None:
    """An editable table. It is rebuilt only when it shows other edits than `rows`, so it keeps its place."""
    held: _Sheet | None = st.session_state.get(f"{key}-sheet")
    rows, shape = list(rows), f"{key}-{hash(tuple(map(str, columns.values())))}"
    is_fixed = [bool(column.get("disabled")) for column in columns.values()]

    def refreshed(old: list[Row]) -> list[Row]:
        """With the cells that the user cannot edit brought up to date."""
        if not any(is_fixed) or len(old) != len(rows):
            return old
        return [
            tuple(new if fixed else kept for fixed, kept, new in zip(is_fixed, *pair, strict=True))
            for pair in zip(old, rows, strict=True)
        ]

    if held is None or refreshed(held.shown) != rows or f"{shape}-{held.version}" not in st.session_state:
        held = st.session_state[f"{key}-sheet"] = _Sheet(rows, rows, held.version + 1 if held else 0)
    held.base, held.shown = refreshed(held.base), rows
    frame = pd.DataFrame(held.base, columns=list(columns))
    if frame.empty or frame.isna().all().any():
        frame = frame.astype(dict.fromkeys(frame.columns[frame.isna().all()], "str"))
    edited = st.data_editor(
        frame,
        key=f"{shape}-{held.version}",
        column_config=columns,
        hide_index=True,
        placeholder="",
        **options,
    )
    now = [
        tuple(None if pd.isna(cell) or cell == "" else cell for cell in row)
        for row in edited.to_numpy(object)
    ]
    if now != held.shown:
        held.shown = now
        session.attempt(commit, now)
        st.rerun()
