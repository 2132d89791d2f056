"""The cohort before any modelling."""

import streamlit as st

from lexico_core.analysis.description import table_one
from lexico_core.export.downloads import with_downloads
from lexico_core.present import overview
from lexico_core.present.markup import figure, row, table, tag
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

with st.expander("Table 1: the people, by outcome"):
    picture("table one", with_downloads(figure("People by outcome", table(table_one(cohort)))))

if groups := [group for group in cohort.groups() if not cohort.features[max(group)].is_set]:
    st.header("Each attribute over the waves, by outcome")
    n_pages = -(-len(groups) // COURSES_ON_A_PAGE)
    start = (st.pagination(n_pages) - 1) * COURSES_ON_A_PAGE if n_pages > 1 else 0
    courses = (overview.course(cohort, group) for group in groups[start : start + COURSES_ON_A_PAGE])
    picture("courses", overview.outcome_legend(cohort), tag("div", courses, class_="tiles"))
link("trees", "See the trees", "account_tree")
