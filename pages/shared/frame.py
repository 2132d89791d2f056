"""What surrounds every page: the style, and errors as sentences."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import streamlit as st

from lexico_core.errors import InputError

from .server import note_visitor
from .session import log_fault
from .widgets import link, note

_STYLE = f"<style>{Path(__file__).with_name('page.css').read_text('utf-8')}</style>"


@contextmanager
def page_frame() -> Iterator[None]:
    note_visitor()
    st.html(_STYLE)
    # The place is always there, so that a message does not shift the page's elements and reset them.
    with st.container(key="messages"):
        for kind, words in st.session_state.pop("messages", []):
            note(words, kind)
    try:
        yield
    except InputError as error:
        note(str(error), "problem")
        with st.container(horizontal=True):
            for page in ("outcome", "columns", "waves", "data"):
                link(page, f"Go to {page.capitalize()}")
    except Exception:
        note(log_fault(), "fault")
