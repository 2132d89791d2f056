"""Short lessons, computed live by the real engine."""

import streamlit as st

from lexico_core.errors import InputError
from pages.lessons import LESSONS
from pages.shared import session
from pages.shared.widgets import control, note, share_link

asked = st.query_params.get("lesson", st.session_state.get("lesson", "anatomy"))
if asked not in LESSONS:
    note(f"There is no lesson “{asked}”. The lessons are {', '.join(LESSONS)}.", "problem")
key = st.session_state["lesson"] = asked if asked in LESSONS else "anatomy"
lesson, titles = (
    LESSONS[key],
    {name: f"{number} · {lesson.title}" for number, (name, lesson) in enumerate(LESSONS.items(), 1)},
)
uses_study = lesson.suits_any_study and st.session_state.get("learn on study", False)

with st.container(horizontal=True, vertical_alignment="center"):
    control(
        st.segmented_control,
        "Lesson",
        key,
        lambda name: st.query_params.update(lesson=name),
        list(LESSONS),
        format_func=titles.get,
        required=True,
        label_visibility="collapsed",
    )
    control(
        st.toggle,
        "Use my study",
        uses_study,
        lambda on: st.session_state.update({"learn on study": on}),
        disabled=not lesson.suits_any_study,
        help="The loaded study in place of the made-up teaching table",
    )
    with st.popover("Link", icon=":material/link:"):
        share_link("learn", lesson=key)
with st.container(key="takeaway"):
    st.subheader(lesson.takeaway, anchor=False)

cohort = session.cohort() if uses_study else lesson.table()
if not cohort.outcome.classes:
    raise InputError(
        "The lessons need an outcome with classes. Cut the outcome at a value, or switch off “Use my study”."
    )
lesson.show(cohort)
