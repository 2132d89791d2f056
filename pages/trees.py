"""The two trees side by side, and why they differ."""

from concurrent.futures import wait
from dataclasses import replace

import streamlit as st

from lexico_core.fitter import PLAIN_TITLE
from lexico_core.models import LEXICO
from lexico_core.present.comparison import headline
from lexico_core.present.trees import Emphasis, differences_in
from pages.shared import session
from pages.shared.controls import tree_controls
from pages.shared.inspector import inspector, select, selection, with_selection
from pages.shared.notices import provenance, setup_notices
from pages.shared.person import current_person, person_panel
from pages.shared.tree_view import tree_view
from pages.shared.widgets import control, link, picture

PANELS = {"split": "Inspect a split", "person": "Follow one person"}

workspace, study = session.workspace(), session.study()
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

picture("headline", headline(trees[LEXICO.key], comparison))
tree_view(
    "main",
    {fitted: emphases[key] for key, fitted in trees.items() if view == key or view not in trees},
    select,
    waiting_for=None if comparison or view == LEXICO.key else PLAIN_TITLE,
    height=440 if view == "both" else 560,
)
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
    link("data", "Use your own data", "upload_file")
    provenance()
if panel == "person":
    person_panel(person, trees.values(), comparison)
else:
    inspector(key, node, emphases[key])

if comparison is None:
    # Touching the page lets a new slider move interrupt the wait.
    heartbeat = st.empty()
    while not wait([growing], 0.1).done:
        heartbeat.empty()
    st.rerun()
