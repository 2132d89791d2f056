"""What the user should know about the loaded study before trusting its trees."""

from __future__ import annotations

from dataclasses import replace

import streamlit as st

from lexico_core import text
from lexico_core.analysis.overview import giveaways
from lexico_core.data.editing import with_ignored
from lexico_core.data.examples import EXAMPLES
from lexico_core.present import notes
from lexico_core.reasons import BY_CHOICE

from . import session
from .codes import catches
from .follow_up import follow_up_notice
from .widgets import action, link, note


def provenance() -> None:
    """The whole question, and where an example comes from."""
    example = EXAMPLES.get(session.study().source.example or "")
    source = f" Source: {example.source} Licence: {example.licence}." if example else ""
    note(session.cohort().question + source, "quiet")


def giveaway_notice() -> None:
    cohort = session.cohort()
    found = session.workspace().memo.keep("giveaways", cohort, lambda: giveaways(cohort))
    names = list(dict.fromkeys(giveaway.variable for giveaway in found))
    if not names or names == session.visitor().accepted_giveaways:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        note(notes.on_giveaways(names), "caution")
        action("Exclude", session.edit, lambda mapping: with_ignored(mapping, names, BY_CHOICE))
        action("Keep", session.visitor_setter("accepted_giveaways"), names)


def version_notice() -> None:
    workspace, study = session.workspace(), session.study()
    said = workspace.memo.keep(
        "version notice",
        (session.cohort(), study.notices),
        lambda: notes.on_version_1(workspace.drafter, study, session.cohort().timeline),
    )
    if said:
        with st.container(horizontal=True, vertical_alignment="center"):
            note(" ".join(said), "caution")
            action("Use today's defaults", lambda: session.take(workspace.drafter.with_todays_checks(study)))
            action("Keep as it is", lambda: session.take(replace(study, notices=())))


def setup_notices() -> None:
    cohort = session.cohort()
    if session.visitor().has_guessed_outcome:
        with st.container(horizontal=True, vertical_alignment="center"):
            note(f"The outcome, {cohort.outcome_name}, is only a guess so far.", "caution")
            link("outcome", "Choose the outcome")
    follow_up_notice()
    if len(cohort.waves) < 2:
        with st.container(horizontal=True, vertical_alignment="center"):
            note(
                "The predictors span fewer than two waves, so recency has nothing to choose between.",
                "caution",
            )
            link("waves", "Map columns to waves")
    if held := [timing.column for timing in cohort.timeline.held]:
        with st.container(horizontal=True, vertical_alignment="center"):
            note(f"Not used, as perhaps not known at the moment of prediction: {text.quoted(held)}.", "quiet")
            link("outcome", "See why")
    if asked := [catch.code for catch in catches() if catch.state == "doubtful"]:
        with st.container(horizontal=True, vertical_alignment="center"):
            note(f"Values that may be missing codes: {text.quoted(asked)}.", "caution")
            link("columns", "Decide on them")
    version_notice()
    giveaway_notice()
