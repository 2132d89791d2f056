"""Groupings of columns that may be waves, each with its answers."""

from __future__ import annotations

import streamlit as st

from lexico_core import text
from lexico_core.data import editing
from lexico_core.data.waves import Grouping
from lexico_core.study import ColumnMapping

from . import session
from .widgets import action, note


def accept(grouping: Grouping, is_backwards: bool = False) -> None:
    before, columns = session.study().mapping, session.people().table.frame.columns

    def grouped(mapping: ColumnMapping) -> ColumnMapping:
        mapping = editing.with_grouping(mapping, grouping, columns)
        return editing.reversed_waves(mapping) if is_backwards else mapping

    session.edit(grouped)
    in_grid = session.study().mapping.grouped
    if displaced := [
        a.name for a in before.attributes if a.measured and in_grid.keys().isdisjoint(a.measured)
    ]:
        session.tell(f"These waves replace the earlier guess, {text.listed(displaced)}. Undo brings it back.")


def _dismiss(grouping: Grouping) -> None:
    session.edit(lambda mapping: editing.without_suggestion(mapping, grouping))


def suggestion_list(most: int) -> list[Grouping]:
    """Gives those that it shows."""
    workspace, study = session.workspace(), session.study()
    key = session.people(), study.mapping
    suggestions = workspace.memo.keep("suggestions", key, lambda: workspace.drafter.suggestions(study))
    for index, suggestion in enumerate(suggestions[:most]):
        measured = [list(filter(None, cells)) for cells in suggestion.groups.values()]
        series = [f"{columns[0]} … {columns[-1]}" for columns in measured if columns]
        name = hash(tuple(suggestion.columns))
        with st.container(horizontal=True, vertical_alignment="center"):
            note(f"Are these waves? {text.all_of(series)}. {suggestion.reason}", "caution")
            kind = "primary" if index == 0 and suggestion.is_likely else "secondary"
            action(
                "Accept", accept, suggestion, key=f"accept-{name}", type=kind, help="The first is the oldest."
            )
            if not study.mapping.waves:
                action("Accept, newest first", accept, suggestion, True, key=f"backwards-{name}")
            action("Not waves", _dismiss, suggestion, key=f"dismiss-{name}")
    return suggestions[:most]
