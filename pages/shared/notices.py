"""What the user should know about the loaded study before trusting its trees."""

from __future__ import annotations

import streamlit as st

from lexico_core import text
from lexico_core.analysis.overview import giveaways
from lexico_core.data.editing import with_ignored
from lexico_core.data.examples import EXAMPLES
from lexico_core.data.proposal import MIXED

from . import session
from .widgets import action, link, note


def provenance() -> None:
    source = session.study().source
    if source.example:
        example = EXAMPLES[source.example]
        note(
            f"Example: {example.title}. {example.question} Source: {example.source} Licence: "
            f"{example.licence}.",
            "quiet",
        )
    else:
        note(f"Data: {source.name}", "quiet")


def giveaway_notice() -> None:
    cohort = session.cohort()
    found = session.workspace().keep("giveaways", cohort, lambda: giveaways(cohort))
    names = list(dict.fromkeys(giveaway.variable for giveaway in found))
    if not names or names == session.scratch().get("accepted giveaways"):
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        note(
            f"{text.quoted(names)} {'gives' if len(names) == 1 else 'each give'} the outcome away almost "
            "alone. A column that is known only once the outcome is makes any tree look better than it is.",
            "caution",
        )
        action(
            "Exclude",
            lambda: session.change_mapping(
                with_ignored(session.study().mapping, names, "gives the outcome away")
            ),
        )
        action("Keep", lambda: session.scratch().update({"accepted giveaways": names}))


def setup_notices() -> None:
    outcome, cohort = session.study().outcome, session.cohort()
    if outcome and outcome.column == session.scratch().get("guessed"):
        with st.container(horizontal=True, vertical_alignment="center"):
            note(f"The outcome, {cohort.outcome_name}, is only a guess so far.", "caution")
            link("outcome", "Choose the outcome")
    if len(cohort.waves) < 2:
        with st.container(horizontal=True, vertical_alignment="center"):
            note(
                "The predictors span fewer than two waves, so recency has nothing to choose between.",
                "caution",
            )
            link("waves", "Map columns to waves")
    if mixed := [name for name, why in session.study().mapping.ignored if why.startswith(MIXED)]:
        with st.container(horizontal=True, vertical_alignment="center"):
            note(f"Not used, because of text among the numbers: {text.quoted(mixed)}.", "caution")
            link("columns", "Declare missing codes")
    giveaway_notice()
