"""The missing codes: those declared, those found, and those to ask about."""

from __future__ import annotations

import streamlit as st

from lexico_core import text
from lexico_core.data.editing import with_code
from lexico_core.present import notes

from . import session
from .widgets import action, note

_SHOWN_AT_ONCE = 5
_WORDS = {
    "doubtful": ("Is {} a missing code? It is in {}, where it could be a true value.", "caution"),
    "found": ("{} is read as missing in {}.", "plain"),
    "real": ("{} is kept as a value in {}.", "plain"),
    "declared": ("{}, which you declared, catches {}.", "plain"),
}


def catches() -> list[notes.Catch]:
    workspace, study, people = session.workspace(), session.study(), session.people()
    key = people, study.mapping.treatments, study.mapping.missing_codes
    return workspace.memo.keep("catches", key, lambda: notes.catches(workspace.table, people, study))


def code_list(found: list[notes.Catch]) -> None:
    found = sorted(found, key=lambda catch: (bool(catch.cells), list(_WORDS).index(catch.state) > 0))
    for catch in found[:_SHOWN_AT_ONCE]:
        _code_row(catch)
    if rest := found[_SHOWN_AT_ONCE:]:
        with st.expander("More codes"):
            for catch in rest[:100]:
                _code_row(catch)


def _code_row(catch: notes.Catch) -> None:
    def decide(is_gap: bool) -> None:
        session.edit(lambda mapping: with_code(mapping, catch.cells, catch.code, is_gap))

    words, kind = _WORDS[catch.state]
    with st.container(horizontal=True, vertical_alignment="center"):
        note(words.format(text.quote(catch.code), catch.extent), kind if catch.cells else "caution")
        key = f"{catch.state} {hash(catch.code)}"
        if catch.state in ("doubtful", "real"):
            action("Read as missing", decide, True, key=f"gap {key}")
        if catch.state in ("doubtful", "found"):
            action("Keep as a value", decide, False, key=f"value {key}")
