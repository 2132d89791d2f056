"""The fields of Export.

They are fragments, so that typing draws no download button again. Streamlit keeps a fragment's module
after its visitor has left, which is why they are not in the page, beside its data.
"""

import streamlit as st

from . import session
from .returning import keep_work
from .widgets import control


@st.fragment
def small_counts() -> None:
    smallest = session.study().smallest_count
    with st.container(horizontal=True, vertical_alignment="center"):
        hides = f"hide counts below {smallest}" if smallest > 1 else "show every count"
        st.caption(f"The report, the pictures and the rules {hides}.", width="content")
        with st.popover("Change"):
            control(
                st.number_input,
                "Smallest count to show",
                smallest,
                lambda count: session.change(smallest_count=count),
                1,
                help="A small count can point to a person. Counts that would give it back by subtraction "
                "are hidden too, and so are the names of categories as rare. 1 shows everything.",
            )
        keep_work("counts")


@st.fragment
def title_and_notes() -> None:
    with st.container(horizontal=True):
        with st.popover("Title and notes"):
            control(st.text_input, "Title", session.study().paper.title, session.setter("paper", "title"))
            control(st.text_area, "Notes", session.study().paper.notes, session.setter("paper", "notes"))
        keep_work("notes")
