"""Ask when each column outside the grid was known."""

import streamlit as st

from lexico_core.present.placing import on_waiting
from pages.shared import session
from pages.shared.placing import column_table, strongest_questions, the_rest
from pages.shared.suggestions import suggestion_list
from pages.shared.widgets import link, note, undo_button

st.title("Was this known by then?")
timeline = session.timeline()
with st.spinner("Finding the columns that matter most"):
    found = session.workspace().waiting(session.study())
with st.container(horizontal=True, vertical_alignment="center"):
    state = on_waiting(len(found)) if found else "No column is waiting"
    note(
        f"The prediction is made at {timeline.moment_in_words}. A fact from after that would flatter the "
        f"trees, so a column is used only once it is placed in time. {state}.",
        "plain",
    )
    undo_button()
    if session.visitor().has_guessed_outcome:
        link("outcome", "Choose the outcome first", "target")
    if timeline.used:
        link("trees", "See the trees", "account_tree")
# Always there, so that an answer does not shift the table's place among the elements.
with st.container(gap="xsmall"):
    asked = {column for suggestion in suggestion_list(1) for column in suggestion.columns}
    strongest_questions([waiting for waiting in found if waiting.column not in asked])
    the_rest(found)
column_table()
