"""The two trees side by side, and why they differ."""

import time

import streamlit as st

from lexico_core import text
from lexico_core.models import LEXICO, MODELS
from lexico_core.present.comparison import headline
from lexico_core.present.notes import question_in_brief
from pages.shared import session
from pages.shared.bending import undo_edit_button
from pages.shared.controls import controls_place, tree_controls
from pages.shared.frame import surroundings
from pages.shared.inspector import inspector, is_open, next_difference
from pages.shared.notices import provenance, setup_notices
from pages.shared.person import person_paths
from pages.shared.scene import current_scene, tree_panes
from pages.shared.widgets import action, control, link, note, picture, rerun_after_waiting

# Every further message makes the browser render again before it paints the trees.
_PAINT_SECONDS = 0.035
PANELS = {"split": "Inspect a split", "person": "Follow one person"}


def show() -> None:
    title = st.container(horizontal=True, vertical_alignment="center", key="title")
    notices, controls = st.container(key="notices"), controls_place()
    with notices, st.spinner("Preparing the data"):
        setup_notices()
    above, middle = st.container(), st.container(horizontal=True, key="trees")
    try:  # the trees are sent first, since they are what a slider move waits for
        scene = current_scene()
        with middle:
            tree_panes(scene)
        with above:
            asked = question_in_brief(session.study())
            picture("headline", headline(scene.trees[LEXICO.key], scene.comparison, asked))
        time.sleep(_PAINT_SECONDS)
    finally:
        with controls:
            tree_controls()
    with title:
        st.subheader("Lexico Explorer", anchor=False, width="content")
        name, beside = session.study().source.name, MODELS[session.study().settings.beside]
        other = f"the {text.within_a_sentence(beside.title)}" if beside.is_optional else "an ordinary one"
        note(f"A tree that prefers newer waves, beside {other}, on {name}.", "plain")
        if session.study().source.example:
            link("data", "Use your own data", "upload_file")
        if scene.comparison and scene.comparison.differences and not scene.person:
            action("Next difference", next_difference, scene.comparison, scene.key, scene.node)
        undo_edit_button()
    with st.container(horizontal=True, vertical_alignment="center"):
        control(
            st.segmented_control,
            "Panel",
            session.visitor().panel,
            session.visitor_setter("panel"),
            list(PANELS),
            format_func=PANELS.get,
            required=True,
            label_visibility="collapsed",
        )
        provenance()
    if scene.person:
        person_paths(scene.person, scene.trees.values())
    else:
        inspector(scene.explanation, scene.emphases[scene.key], has_summary=not is_open())
    link("evaluate", "Next: evaluate")
    if scene.comparison is None:
        wait_for_the_second_tree()


@st.fragment(run_every=0.1)
def wait_for_the_second_tree() -> None:
    """Short looks, because a slider move cannot interrupt a fragment that is running."""
    if session.workspace().fitter.other(session.study()).done():
        rerun_after_waiting()


@st.fragment
def page() -> None:
    with surroundings("trees"):
        show()


page()
