"""What the user should know about the loaded study before trusting its trees."""

from __future__ import annotations

from dataclasses import replace

import streamlit as st

from lexico_core import text
from lexico_core.analysis.overview import giveaways
from lexico_core.data.editing import with_ignored
from lexico_core.data.examples import EXAMPLES
from lexico_core.migration.recheck import with_todays_checks
from lexico_core.present import notes
from lexico_core.present.placing import BY_NOBODY, on_waiting, static_predictors
from lexico_core.reasons import BY_CHOICE

from . import session
from .codes import catches
from .follow_up import follow_up_notice
from .widgets import action, link, note, page_path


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
        lambda: notes.on_an_older_study(workspace.drafter, study, session.timeline()),
    )
    if said:
        with st.container(horizontal=True, vertical_alignment="center"):
            note(" ".join(said), "caution")
            action("Use today's defaults", lambda: session.take(with_todays_checks(workspace.drafter, study)))
            action("Keep as it is", lambda: session.take(replace(study, notices=())))


def waiting_notice() -> None:
    timeline = session.timeline()
    n_waiting = len(timeline.waiting)
    if unconfirmed := static_predictors(timeline).get(BY_NOBODY):
        with st.container(horizontal=True, vertical_alignment="center"):
            count = text.counted(len(unconfirmed), "predictor")
            note(f"Nobody has confirmed that {count} of this saved study came in time.", "caution")
            link("known", "See which")
    if n_waiting:
        with st.container(horizontal=True, vertical_alignment="center"):
            note(f"{on_waiting(n_waiting)}. The trees use a column only once you say when it was known.")
            link("known", "Place them" if n_waiting > 1 else "Place it")


def setup_notices() -> None:
    """Without any predictor, the question of what was known comes first."""
    if session.timeline().waiting and not session.timeline().used and not session.study().mapping.maybe_long:
        st.switch_page(page_path("known"))
    cohort = session.cohort()
    if session.visitor().has_guessed_outcome:
        with st.container(horizontal=True, vertical_alignment="center"):
            note(f"The outcome, {cohort.outcome_name}, is only a guess so far.", "caution")
            link("outcome", "Choose the outcome")
    follow_up_notice()
    waiting_notice()
    if session.question().why_earlier == "no_times":
        with st.container(horizontal=True, vertical_alignment="center"):
            note("Only the first wave is used until you say by when the later visits were over.", "caution")
            link("outcome", "Give the landmark")
    elif len(cohort.waves) < 2:
        with st.container(horizontal=True, vertical_alignment="center"):
            note(
                "The predictors span fewer than two waves, so recency has nothing to choose between.", "quiet"
            )
            if session.study().mapping.waves:
                link("outcome", "Choose the waves")
            else:
                link("waves", "Map columns to waves")
    if asked := [catch.code for catch in catches() if catch.state == "doubtful"]:
        with st.container(horizontal=True, vertical_alignment="center"):
            note(f"Values that may be missing codes: {text.quoted(asked)}.", "caution")
            link("columns", "Decide on them")
    version_notice()
    giveaway_notice()
