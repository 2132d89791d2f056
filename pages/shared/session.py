"""One visitor's table and study. The study is the only record of their choices."""

from __future__ import annotations

import logging
from collections import deque
from collections.abc import Callable
from dataclasses import asdict, fields, replace
from functools import partial
from typing import Any

import streamlit as st

from lexico_core.data.cohort import Cohort
from lexico_core.data.examples import EXAMPLES
from lexico_core.data.people import People
from lexico_core.errors import OUT_OF_MEMORY, InputError
from lexico_core.study import Mapping, Settings, Study, checked_settings
from lexico_core.workspace import Workspace, open_example

_MOST_UNDONE = 50


def load(workspace: Workspace, study: Study) -> None:
    """Start on another table, with nothing left of the last one."""
    for job in scratch().get("jobs", {}).values():
        job.cancel()
    for key in ("workspace", "scratch"):  # or Streamlit would hold them until the next interaction
        st.session_state.pop(key, None)
    st.session_state.update(workspace=workspace, study=workspace.drafter.adopt(study), scratch={})


def scratch() -> dict[str, Any]:
    """State that belongs to the loaded table: selections, folds, jobs."""
    return st.session_state.setdefault("scratch", {})


def workspace() -> Workspace:
    if "workspace" not in st.session_state:
        _start_from_link()
    return st.session_state["workspace"]


def study() -> Study:
    workspace()
    return st.session_state["study"]


def people() -> People:
    return workspace().people(study())


def cohort() -> Cohort:
    return workspace().cohort(study())


def change(**parts: Any) -> None:
    st.session_state["study"] = replace(study(), **parts)


def edit(revise: Callable[[Mapping], Mapping]) -> None:
    """Revise the mapping as it is now, which after a double click is not the one that the page shows."""
    take(workspace().with_mapping(study(), revise(study().mapping)))


def take(revised: Study) -> None:
    """Go on with a study whose layout or mapping has changed, in a way that can be undone."""
    if revised != study():
        history = scratch().setdefault("history", deque(maxlen=_MOST_UNDONE))
        history.append((study(), revised.outcome))
        st.session_state["study"] = revised


def can_undo() -> bool:
    return bool(scratch().get("history"))


def undo() -> None:
    """Settings stay, and so does an outcome that was chosen since."""
    if not can_undo():
        return
    before, outcome_after = scratch()["history"].pop()
    outcome = study().outcome
    if outcome == outcome_after or (outcome and outcome.column not in workspace().people(before).table.frame):
        outcome = before.outcome
    scratch().pop("layout", None)
    change(long=before.long, mapping=before.mapping, outcome=outcome, notices=before.notices)


def setter(part: str, name: str) -> Callable[[Any], None]:
    """A function that sets one field of the study's settings, plan or outcome."""
    return lambda value: change(**{part: replace(getattr(study(), part), **{name: value})})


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
    scratch().setdefault("callbacks", {})[key] = partial(action, *arguments)
    return partial(_call_back, key)


def _call_back(key: str) -> None:
    if action := scratch().get("callbacks", {}).get(key):
        attempt(action)


def log_fault() -> str:
    """Log the exception in hand, and return what to tell the user in place of its traceback."""
    logging.getLogger("lexico").exception("A page failed")
    return (
        "This page met a fault of its own. Your study is kept: undo your last change, or save the study "
        "under Export. The terminal has the details."
    )


def link_parameters() -> dict[str, str]:
    """What restores the loaded example with its settings. A link never says anything of uploaded data."""
    example = study().source.example
    if example is None:
        return {}
    usual = asdict(EXAMPLES[example].settings)
    changed = {name: value for name, value in asdict(study().settings).items() if value != usual[name]}
    return {"example": example} | {name: str(value) for name, value in changed.items()}


def _start_from_link() -> None:
    try:
        load(*open_example(st.query_params.get("example", "ageing")))
    except InputError as error:
        load(*open_example("ageing"))
        tell(str(error), "problem")
    given = {f.name: st.query_params[f.name] for f in fields(Settings) if f.name in st.query_params}
    if given:
        attempt(lambda: change(settings=checked_settings(asdict(study().settings) | given)))
