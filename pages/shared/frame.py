"""What surrounds every page: the style, and errors as sentences."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

import streamlit as st

from lexico_core.errors import OUT_OF_MEMORY, InputError, OpenQuestion
from lexico_core.present.notes import question_in_brief

from . import session
from .links import parameters_of
from .returning import keep_work
from .server import note_visitor, release_memory_soon
from .session import log_fault
from .uploads import forget_refused
from .widgets import link, messages, note

_STYLE = f"<style>{Path(__file__).with_name('page.css').read_text('utf-8')}</style>"


@contextmanager
def page_frame(page: str) -> Iterator[None]:
    st.html(_STYLE)
    # Trees is a fragment with surroundings of its own, because a run of the whole app takes longer.
    with nullcontext() if page in ("", "trees") else surroundings(page):
        yield


@contextmanager
def surroundings(page: str) -> Iterator[None]:
    note_visitor()
    study = session.study()
    if page != "data":
        forget_refused()
    # The places are always there, so that a message does not shift the page's elements and reset them.
    keeper = st.container(key="keeper")
    with st.container(key="messages"):
        messages()
    if page not in ("trees", "learn"):
        is_guess = page != "outcome" and session.visitor().has_guessed_outcome
        note(f"{study.source.name} · {question_in_brief(study)}" + " That is a guess." * is_guess, "quiet")
    try:
        yield
    except OpenQuestion as question:
        note(str(question), "caution")
        if question.page != page:
            link(question.page, "Answer that")
    except (InputError, MemoryError) as error:
        note(OUT_OF_MEMORY if isinstance(error, MemoryError) else str(error), "problem")
        with st.container(horizontal=True):
            for other in ("outcome", "columns", "waves", "data"):
                link(other, f"Go to {other.capitalize()}")
    except Exception:
        note(log_fault(), "fault")
    with keeper:
        keep_work()
    address = parameters_of(session.visitor(), st.session_state.get("lesson") if page == "learn" else None)
    if address != st.query_params.to_dict():
        st.query_params.from_dict(address)
    if st.session_state.pop("has garbage", False):
        release_memory_soon()
