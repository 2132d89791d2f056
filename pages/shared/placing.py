"""The controls that say when the columns outside the grid were known."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

import streamlit as st

from lexico_core import text
from lexico_core.analysis.waiting import Waiting, strongest
from lexico_core.data import editing
from lexico_core.present.placing import on_strength
from lexico_core.present.placing_table import Row, placing_table, rows_to_place
from lexico_core.study import ColumnMapping

from . import session
from .widgets import action, note, picture

_ROWS_AT_ONCE = 150


def place(columns: Sequence[str], answer: str) -> None:
    """The answer is "start", "later" or a wave's number."""

    def placed(mapping: ColumnMapping) -> ColumnMapping:
        if answer == "start":
            return editing.with_kept(mapping, columns)
        return editing.with_known_at(
            mapping, columns, None if answer == "later" else mapping.waves[int(answer)]
        )

    session.edit(placed)


def strongest_questions(found: Sequence[Waiting]) -> None:
    """A yes says no more than was asked, so an earlier moment will not use the column."""
    timeline = session.timeline()
    by_then = "start" if timeline.moment < 0 else str(timeline.moment)
    for waiting in strongest(found):
        with st.container(horizontal=True, vertical_alignment="center"):
            asked = f"Was it known by {timeline.moment_in_words}?"
            note(" ".join([on_strength(waiting), asked, *waiting.hints[:1]]), "caution")
            action("Yes", place, [waiting.column], by_then, key=f"yes {hash(waiting.column)}")
            action("No, later", place, [waiting.column], "later", key=f"no {hash(waiting.column)}")


def the_rest(found: Sequence[Waiting]) -> None:
    covered = {waiting.column for waiting in found if waiting.is_for_the_rest}
    rest = [column for column in session.people().table.frame if column in covered]
    if not rest:
        return
    skipped = " It skips those that are strong or have a hint." if len(rest) < len(found) else ""
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container(height=130 if len(rest) > 40 else "content", border=False):
            note(f"One answer for the rest: {text.all_of(rest)}.{skipped}")
        action("All at the start", place, rest, "start")
        action("All later", place, rest, "later")


def column_table() -> None:
    workspace, study, timeline = session.workspace(), session.study(), session.timeline()
    rows = workspace.memo.keep(
        "rows to place",
        timeline,
        lambda: rows_to_place(session.people(), study, timeline, workspace.hints(study)),
    )
    if not rows:
        return
    st.caption("Answer for one column, or tick the first and the last of a run.")
    first = 0
    if len(rows) > _ROWS_AT_ONCE:
        starts = range(0, len(rows), _ROWS_AT_ONCE)
        first = st.selectbox("Show the columns from", starts, format_func=lambda at: rows[at].name, width=340)
    shown = placing_table(rows[first : first + _ROWS_AT_ONCE], first, _ticked(rows), timeline.waves)
    picture("placing", shown, on_pick=partial(_picked, rows))


def _ticked(rows: Sequence[Row]) -> range:
    ends = [place for place, row in enumerate(rows) if row.name in session.visitor().ticked]
    return range(ends[0], ends[-1] + 1) if ends else range(0)


def _picked(rows: Sequence[Row], pick: str) -> None:
    answer, *places = pick.split(":")
    run, visitor = rows[int(places[0]) : int(places[-1]) + 1], session.visitor()
    if answer != "tick":
        visitor.ticked = ()
        place([column for row in run if row.is_static or len(run) == 1 for column in row.columns], answer)
    elif run[0].name in visitor.ticked:
        visitor.ticked = ()
    else:
        visitor.ticked = (*visitor.ticked[:1], run[0].name)
