"""Short lessons, computed live by the real engine."""

from functools import partial

import streamlit as st

from lexico_core.errors import InputError
from pages.lessons import LESSONS
from pages.shared import session
from pages.shared.widgets import action, control, link, note, share_link

asked = st.query_params.get("lesson", st.session_state.get("lesson", "anatomy"))
if asked not in LESSONS:
    note(f"There is no lesson “{asked}”. The lessons are {', '.join(LESSONS)}.", "problem")
key = st.session_state["lesson"] = asked if asked in LESSONS else "anatomy"
lesson, titles = (
    LESSONS[key],
    {name: f"{number} · {lesson.title}" for number, (name, lesson) in enumerate(LESSONS.items(), 1)},
)
uses_study = lesson.suits_any_study and st.session_state.get("learn on study", False)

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
with st.container(horizontal=True, vertical_alignment="center", key="takeaway"):
    st.subheader(lesson.takeaway, anchor=False)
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
    keys = list(LESSONS)
    if key == keys[-1]:
        link("trees", "Next: the trees")
    else:
        action(
            "Next", partial(st.query_params.update, lesson=keys[keys.index(key) + 1]), icon="arrow_forward"
        )

cohort = session.cohort() if uses_study else lesson.table()
if not cohort.outcome.classes:
    raise InputError(
        "The lessons need an outcome with classes. Cut the outcome at a value, or switch off “Use my study”."
    )
lesson.show(cohort)
