"""One visitor's table and study. The study is the only record of their choices."""

from __future__ import annotations

import logging
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from lexico_core.cohort.cohort import Cohort
from lexico_core.cohort.people import People
from lexico_core.cohort.timeline import Timeline
from lexico_core.errors import OUT_OF_MEMORY, InputError
from lexico_core.study import ColumnMapping, Question, Study
from lexico_core.workspace import Workspace, open_example

from . import links
from .visitor import Visitor


def load(workspace: Workspace, study: Study) -> None:
    """Start on another table, with nothing left of the last one."""
    loaded = Visitor(workspace, workspace.adopt(study))
    # Popped, or Streamlit would hold it until the next interaction.
    if last := st.session_state.pop("visitor", None):
        for job in last.jobs.values():
            job.cancel()
    st.session_state["visitor"] = loaded


def visitor() -> Visitor:
    if "visitor" not in st.session_state:
        _start_from_link()
    return st.session_state["visitor"]


def workspace() -> Workspace:
    return visitor().workspace


def study() -> Study:
    """Resolved, unless its outcome has a fault, which the pages that need it will tell."""
    here = visitor()
    try:
        here.study = here.workspace.resolve(here.study)
    except InputError:
        here.study = replace(here.study, question=None)
    return here.study


def question() -> Question:
    found = workspace().resolve(study()).question
    assert found
    return found


def timeline() -> Timeline:
    return workspace().timeline(study())


def people() -> People:
    return workspace().people(study())


def cohort() -> Cohort:
    return workspace().cohort(study())


def change(**parts: Any) -> None:
    visitor().study = replace(study(), **parts)


def edit(revise: Callable[[ColumnMapping], ColumnMapping]) -> None:
    """Revise the mapping as it is now, which after a double click is not the one that the page shows."""
    take(workspace().with_mapping(study(), revise(study().mapping)))


def take(revised: Study) -> None:
    """Go on with a study whose layout or mapping has changed, in a way that can be undone."""
    if revised != study():
        visitor().history.append((study(), revised.outcome))
        visitor().study = revised


def can_undo() -> bool:
    return bool(visitor().history)


def undo() -> None:
    """Settings stay, and so does an outcome that was chosen since."""
    if not can_undo():
        return
    before, outcome_after = visitor().history.pop()
    outcome = study().outcome
    if outcome == outcome_after or (outcome and outcome.column not in workspace().people(before).table.frame):
        outcome = before.outcome
    visitor().refused_layout = None
    change(
        long=before.long,
        mapping=before.mapping,
        outcome=outcome,
        question=before.question,
        notices=before.notices,
    )


def setter(part: str, name: str) -> Callable[[Any], None]:
    """A function that sets one field of the study's settings, plan or outcome."""
    return lambda value: change(**{part: replace(getattr(study(), part), **{name: value})})


def visitor_setter(name: str) -> Callable[[Any], None]:
    """A function that sets one field of the visitor."""
    return lambda value: setattr(visitor(), name, value)


def tell(words: str, kind: str = "info", place: str = "messages") -> None:
    """Show a message in the next run, by default at the top."""
    st.session_state.setdefault(place, []).append((kind, words))


def attempt(action: Callable[..., object], *arguments: Any, place: str = "messages") -> None:
    """Run a callback. If it refuses its input, say why and leave the study as it was."""
    try:
        action(*arguments)
    except InputError as error:
        tell(str(error), "problem", place)
    except MemoryError:
        tell(OUT_OF_MEMORY, "problem", place)
    except Exception:
        tell(log_fault(), "fault", place)


def callback(key: str, action: Callable[..., object], *arguments: Any) -> Callable[[], None]:
    """Streamlit never lets go of a widget's callback, so it gets one that holds a key and no data."""
    visitor().callbacks[key] = partial(action, *arguments)
    return partial(_call_back, key)


def _call_back(key: str) -> None:
    if action := visitor().callbacks.get(key):
        attempt(action)


def log_fault() -> str:
    """Log the exception in hand, and return what to tell the user in place of its traceback."""
    logging.getLogger("lexico").exception("A page failed")
    return (
        "This page met a fault of its own. Your study is kept: undo your last change, or save the study "
        "under Export. The terminal has the details."
    )


def _start_from_link() -> None:
    try:
        workspace, study = open_example(st.query_params.get("example", "ageing"))
    except InputError as error:
        workspace, study = open_example("ageing")
        tell(str(error), "problem")
    load(workspace, study)
    visitor().may_come_back = not st.query_params.keys() - {"lesson"}
    attempt(links.follow, visitor(), st.query_params.to_dict())
