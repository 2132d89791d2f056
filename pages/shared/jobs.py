"""Long work on a thread of its own: it shows progress, can be cancelled, and outlives a page switch."""

from __future__ import annotations

import warnings
import weakref
from collections.abc import Callable, Hashable
from concurrent.futures import wait
from typing import TypeVar

import streamlit as st

from lexico_core.analysis.resampling import Progress
from lexico_core.background import Job

from . import session
from .widgets import action, rerun_after_waiting

Result = TypeVar("Result")
# Work on fewer cells than this is quick enough to start unasked.
_SMALL_CELLS = 1_000_000
# joblib takes a cancelled job for a mistake.
warnings.filterwarnings("ignore", ".*tasks.*(cancelled|not used)", module="joblib")


def run_job(
    name: str, label: str, key: Hashable, work: Callable[[Progress], Result], is_heavy: bool = False
) -> Result | None:
    """The result for this key if it is ready. Otherwise None, and a progress bar or a button is drawn."""
    job = current_job(name, key, work, is_heavy)
    if job is None:
        action(label, _start, name, key, work, type="primary", icon="play_arrow", key=f"start-{name}")
        return None
    if wait([job.future], 0.3).done:
        return job.future.result()
    _show_progress(name)
    return None


def current_job(name: str, key: Hashable, work: Callable[[Progress], Result], is_heavy: bool) -> Job | None:
    """The job for this key, unless it is cancelled or waits to be asked for."""
    jobs = session.visitor().jobs
    if name in jobs and jobs[name].key != key:
        jobs.pop(name).cancel()
    if name not in jobs and is_quick(is_heavy):
        _start(name, key, work)
    return jobs[name] if name in jobs and not jobs[name].stop.is_set() else None


def is_quick(is_heavy: bool) -> bool:
    return not is_heavy and session.cohort().X.size < _SMALL_CELLS


def _start(name: str, key: Hashable, work: Callable[[Progress], Result]) -> None:
    job = session.visitor().jobs[name] = Job(key, work)
    weakref.finalize(session.workspace(), job.stop.set)  # for when the visitor leaves


@st.fragment(run_every=0.4)
def _show_progress(name: str) -> None:
    """Streamlit keeps a fragment's arguments after its visitor has left, so the job is not one."""
    job = session.visitor().jobs.get(name)
    if job is None or job.future.done() or job.stop.is_set():
        rerun_after_waiting()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.progress(job.done, f"Working: {job.done:.0%}. You can look at other pages meanwhile.")
        action("Cancel", job.cancel, key=f"cancel-{name}")
