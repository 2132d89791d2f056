"""The cohort before any modelling."""

import streamlit as st

from lexico_core.present import overview
from lexico_core.present.markup import row, tag
from pages.shared import session
from pages.shared.widgets import link, note, picture

COURSES_ON_A_PAGE = 12

st.title("Overview")
cohort = session.cohort()
note(cohort.question, "plain")
picture(
    "cohort",
    row(
        tag("div", overview.flow(cohort), tag("p", "\u00a0"), overview.balance(cohort)),
        overview.missingness(cohort),
    ),
)

if groups := cohort.groups():
    st.header("Each attribute over the waves, by outcome")
    n_pages = -(-len(groups) // COURSES_ON_A_PAGE)
    start = (st.pagination(n_pages) - 1) * COURSES_ON_A_PAGE if n_pages > 1 else 0
    courses = (overview.course(cohort, group) for group in groups[start : start + COURSES_ON_A_PAGE])
    picture("courses", overview.outcome_legend(cohort), tag("div", courses, class_="tiles"))
link("trees", "See the trees", "account_tree")
