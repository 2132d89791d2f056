"""Load a file or an example, and see what was read."""

import streamlit as st

from lexico_core import text
from lexico_core.data.examples import EXAMPLES
from lexico_core.workspace import open_example
from pages.shared import session
from pages.shared.reading import layout_controls, layout_question, reading_options
from pages.shared.uploads import last_upload, take_data, take_study, uploader
from pages.shared.widgets import action, link, note

table = session.workspace().table
st.title("Data")
own, saved = st.columns([3, 2])
with own:
    uploader("Your data: CSV, Excel, SPSS, Stata, SAS, Parquet or ARFF", "data", None, take_data)
    st.caption(
        "It stays on the computer that runs this app, and is forgotten ten minutes after you close the tab."
    )
with saved:
    uploader("A study that you saved under Export", "saved", ["json"], take_study)
if waiting := session.visitor().waiting_study:
    with st.container(horizontal=True, vertical_alignment="center"):
        note(f"A study file holds no data. Upload {waiting.source.name} to restore this one.", "caution")
        action("Forget the study", session.visitor_setter("waiting_study"), None)

with st.container():
    layout_question()

with st.expander("Or try an example", expanded=session.study().source.example is not None):
    for column, (key, example) in zip(st.columns(len(EXAMPLES)), EXAMPLES.items(), strict=True):
        with column:
            is_open = session.study().source.example == key
            action(
                example.title,
                lambda key: session.load(*open_example(key)),
                key,
                icon="check" if is_open else None,
            )
            note(example.question, "plain")
            note(f"{example.source} Licence: {example.licence}.", "quiet")

st.header("What was read")
n_rows, n_columns = table.frame.shape
note(
    f"{table.name} ({table.format}): {text.counted(n_rows, 'row')} and {text.counted(n_columns, 'column')}. "
    + " ".join(table.notes),
    "plain",
)
st.dataframe(table.frame.iloc[:100, :100], height=215, hide_index=True, placeholder="")
upload, is_refused = last_upload(), session.visitor().refused is not None
if upload is not None and (is_refused or table.format != "Parquet"):
    with st.expander("Correct how the file is read", expanded=is_refused):
        reading_options(upload)
layout_controls()
with st.container(horizontal=True):
    link("waves", "Next: check the waves")
    link("trees", "See the trees", "account_tree")
