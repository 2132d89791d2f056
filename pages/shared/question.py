"""The Outcome page's timeline, with the columns that wait for the user's word."""

from __future__ import annotations

from dataclasses import replace

import streamlit as st

from lexico_core import text
from lexico_core.cohort.timeline import Timeline
from lexico_core.data import editing
from lexico_core.drafting.outcome_choice import sound_ahead
from lexico_core.present import notes
from lexico_core.study import Outcome, Timing

from . import session
from .widgets import action, control, note

_SHOWN_AT_ONCE = 3
_AT_START, _AFTER = -1, -2


def moment_notice(outcome: Outcome, timeline: Timeline) -> None:
    people, mapping = session.people(), session.study().mapping
    if said := notes.on_the_moment(mapping, outcome, timeline):
        note(said)
        return
    key = people, mapping, outcome
    ahead = session.workspace().memo.keep("sound ahead", key, lambda: sound_ahead(people, mapping, outcome))
    wave = timeline.moment - (ahead - outcome.ahead)
    if ahead != outcome.ahead and wave >= 0:
        with st.container(horizontal=True, vertical_alignment="center"):
            note(
                f"Too few people, or too few of one class, get this far. More reach {timeline.waves[wave]}.",
                "caution",
            )
            action("Predict from there", lambda: session.change(outcome=replace(outcome, ahead=ahead)))


def doubts(timeline: Timeline) -> None:
    """One row a column. Many with one reason share a row, and can be parted further down."""
    rows: list[tuple[list[str], str, bool]] = []
    kept = notes.kept_in_doubt(session.study(), timeline)
    held = [timing for timing in timeline.held if timing.reason != "new"]
    for timings, is_used in ((held, False), (kept, True)):
        for why, columns in notes.by_reason(timings).items():
            groups = [columns] if len(columns) > 3 else [[column] for column in columns]
            rows += [(group, why, is_used) for group in groups]
    for row in rows[:_SHOWN_AT_ONCE]:
        _doubt(*row)
    if rest := rows[_SHOWN_AT_ONCE:]:
        with st.expander("More columns in doubt"):
            for row in rest[:100]:
                _doubt(*row)
    if new := [timing.column for timing in timeline.held if timing.reason == "new"]:
        drafter = session.workspace().drafter
        with st.container(horizontal=True, vertical_alignment="center"):
            note(f"Not used: {text.quoted(new, 4)}, which the file did not have when the study was saved.")
            action(
                "Add to the study",
                lambda: session.take(drafter.with_new_columns(session.study())),
                help="Each is placed in its wave, or dated as in a new study.",
            )


def _doubt(columns: list[str], why: str, is_used: bool) -> None:
    names, key = text.quoted(columns, 4), f"doubt {is_used} {hash(columns[0])}"
    it, why = ("it", why) if len(columns) == 1 else ("them", f"in each case {why}")
    with st.container(horizontal=True, vertical_alignment="center"):
        if is_used:
            note(f"Used, though in doubt: {names}, because {why}.", "caution")
            action(f"Leave {it} out", session.edit, lambda m: editing.with_kept(m, columns, False), key=key)
        else:
            note(f"Not used: {names}, because {why}.")
            action(f"Use {it}", _use, columns, key=key, help="Say that this was known in time.")


def _use(columns: list[str]) -> None:
    study = session.study()
    if study.outcome and set(columns) <= set(study.outcome.same_answer):
        rest = tuple(column for column in study.outcome.same_answer if column not in columns)
        session.take(replace(study, outcome=replace(study.outcome, same_answer=rest)))
    else:
        session.edit(lambda mapping: editing.with_kept(mapping, columns))


def dating_control(outcome: Outcome) -> None:
    mapping = session.study().mapping
    ignored = dict(mapping.ignored)
    variables = mapping.variables(session.people().table.frame.columns)
    free = [variable.name for variable in variables if variable.static and variable.name not in ignored]
    if not free:
        return
    times = {_AT_START: "At the start"} | dict(enumerate(mapping.waves)) | {_AFTER: "After the waves"}

    def set_time(column: str, time: int | None) -> None:
        if time is None:
            return
        if time == _AT_START:
            session.edit(lambda mapping: editing.with_kept(mapping, [column]))
        else:
            session.edit(
                lambda mapping: editing.with_known_at(
                    mapping, column, mapping.waves[time] if time >= 0 else None
                )
            )

    with st.container(horizontal=True):
        column = st.selectbox("A column outside the grid", free, width=300)
        is_new = mapping.known is not None and column not in mapping.known
        timing = mapping.timing_for(column, outcome.column) or (Timing(column, "new") if is_new else None)
        now = _AT_START if timing is None or timing.kept else _AFTER if timing.wave is None else None
        if timing and now is None and timing.wave in mapping.waves:
            now = mapping.waves.index(timing.wave)
        control(
            st.selectbox,
            "Became known",
            now,
            lambda time: set_time(column, time),
            list(times),
            None,
            format_func=times.get,
            width=220,
            placeholder="At a suggested wave",
        )
