"""The two trees side by side, and why they differ."""

from concurrent.futures import wait
from dataclasses import replace

import streamlit as st

from lexico_core.fitter import PLAIN_TITLE
from lexico_core.models import LEXICO
from lexico_core.present.comparison import headline
from lexico_core.present.markup import row
from lexico_core.present.outline import outline
from lexico_core.present.trees import Emphasis, differences_in
from pages.shared import session
from pages.shared.bending import undo_edit_button
from pages.shared.controls import tree_controls
from pages.shared.inspector import (
    inspector,
    is_open,
    next_difference,
    select,
    selection,
    side_panel,
    with_selection,
)
from pages.shared.notices import provenance, setup_notices
from pages.shared.person import current_person, person_panel
from pages.shared.tree_view import tree_view
from pages.shared.widgets import action, control, link, note, picture

PANELS = {"split": "Inspect a split", "person": "Follow one person"}

workspace, study = session.workspace(), session.study()
title = st.container(horizontal=True, vertical_alignment="center", key="title")
with title:
    st.subheader("Lexico Explorer", anchor=False, width="content")
    note(f"A tree that prefers newer waves, beside an ordinary one, on {study.source.name}.", "plain")
    link("data", "Use your own data", "upload_file")
with st.container(key="notices"), st.spinner("Preparing the data"):
    setup_notices()
view = tree_controls()

growing = workspace.fitter.sklearn(study)
trees = {LEXICO.key: workspace.fitter.lexico(study)}
comparison = workspace.compare(study) if wait([growing], 0.08).done else None
emphases = {LEXICO.key: Emphasis()}
if comparison:
    trees, emphases = comparison.trees, {key: differences_in(comparison, key) for key in comparison.trees}

panel = session.visitor().panel
if panel == "person":
    person = current_person(comparison)
    trees = {key: person.seen_by(fitted) for key, fitted in trees.items()}
    emphases = {
        key: replace(emphases[key], path=fitted.tree.path_to(person.leaf(fitted.tree)))
        for key, fitted in trees.items()
    }
else:
    key, node = selection(trees, comparison, view)
    emphases = with_selection(emphases, comparison, key, node)

with title:
    if comparison and comparison.differences and panel == "split":
        action("Next difference", next_difference, comparison, key, node)
    undo_edit_button()

picture("headline", headline(trees[LEXICO.key], comparison))
shown = {fitted: emphases[name] for name, fitted in trees.items() if view == name or view not in trees}
with st.container(horizontal=True, key="trees"):
    with st.container():
        if view == "outline":
            outlines = row(outline(fitted, emphasis) for fitted, emphasis in shown.items())
            picture("outlines", outlines, on_pick=lambda pick: select(*pick.split(",")))
        else:
            tree_view(
                "main",
                shown,
                select,
                waiting_for=None if comparison or view == LEXICO.key else PLAIN_TITLE,
                height=420 if view == "both" else 560,
                room=594 if view == "both" else 1190,
            )
    if is_open():
        with st.container(width=330, gap="xsmall"):
            side_panel(workspace.explain(study, node, key), emphases[key], can_edit=key == LEXICO.key)
with st.container(horizontal=True, vertical_alignment="center"):
    control(
        st.segmented_control,
        "Panel",
        panel,
        session.visitor_setter("panel"),
        list(PANELS),
        format_func=PANELS.get,
        required=True,
        label_visibility="collapsed",
    )
    provenance()
if panel == "person":
    person_panel(person, trees.values(), comparison)
else:
    inspector(workspace.explain(study, node, key), emphases[key], has_summary=not is_open())
link("evaluate", "Next: evaluate")

if comparison is None:
    # Touching the page lets a new slider move interrupt the wait.
    heartbeat = st.empty()
    while not wait([growing], 0.1).done:
        heartbeat.empty()
    st.rerun()
