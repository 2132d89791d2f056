"""Take the results away."""

from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from typing import Any

import streamlit as st

from lexico_core import text
from lexico_core.data.reading import ReadOptions
from lexico_core.data.reading.load import load_like
from lexico_core.errors import InputError
from lexico_core.export import pictures
from lexico_core.export.code import predict_code
from lexico_core.export.dot import dot
from lexico_core.export.report import report
from lexico_core.export.summary import script
from lexico_core.export.tables import rule_table, score_table, to_csv
from lexico_core.models import LEXICO
from pages.shared import session
from pages.shared.controls import views
from pages.shared.evidence import evaluation_job, evidence_so_far
from pages.shared.uploads import uploader
from pages.shared.visitor import Upload
from pages.shared.widgets import control, link, note

workspace, study, labels = session.workspace(), session.study(), views()


def download(label: str, make: Callable[[], Any], file_name: str, **options: Any) -> None:
    st.download_button(
        label, make, file_name, on_click="ignore", icon=":material/download:", key=file_name, **options
    )


def take_new_people(upload: Upload) -> None:
    session.visitor().to_score = None
    session.visitor().to_score = load_like(upload.content, ReadOptions(), upload.name, study.source.options)


st.title("Export")
with st.container(horizontal=True, vertical_alignment="center"):
    hides = f"hide counts below {study.smallest_count}" if study.smallest_count > 1 else "show every count"
    st.caption(f"The report, the pictures and the rules {hides}.", width="content")
    with st.popover("Change"):
        control(
            st.number_input,
            "Smallest count to show",
            study.smallest_count,
            lambda count: session.change(smallest_count=count),
            1,
            help="A small count can point to a person. Counts that would give it back by subtraction are "
            "hidden too, and so are the names of categories as rare. 1 shows everything.",
        )
first, second = st.columns(2, border=True)
with first:
    st.subheader("The study")
    st.caption(
        "Your mapping, outcome and settings, without the data. Open it under Data, or repeat it with the "
        "script."
    )
    with st.container(horizontal=True):
        download("Study file", study.to_json, "study.json")
        download("Python script", partial(script, study), "repeat_study.py")

with st.spinner("Growing the trees"):
    comparison, people = workspace.compare(study), session.people()
with second:
    st.subheader("The report")
    st.caption(
        "One HTML file with the data flow, both trees, their differences, the evaluation and a methods "
        "paragraph. It holds no individual rows."
    )
    try:
        evaluation = evaluation_job()
    except InputError as error:
        evaluation = None
        note(str(error), "quiet")
    with st.popover("Title and notes"):
        control(st.text_input, "Title", study.paper.title, session.setter("paper", "title"))
        control(st.text_area, "Notes", study.paper.notes, session.setter("paper", "notes"))
    label = "Report" if evaluation else "Report without the evaluation"
    download(
        label,
        partial(report, study, comparison, evaluation, people.notes, evidence_so_far()),
        "report.html",
        type="primary" if evaluation else "secondary",
    )

first, second = st.columns(2, border=True)
with first:
    st.subheader("Pictures")
    shown = st.segmented_control(
        "Of",
        list(labels),
        default="both",
        format_func=labels.__getitem__,
        required=True,
        label_visibility="collapsed",
    )
    keys, stem = ([], "trees") if shown == "both" else ([shown], f"{shown}_tree")
    has_renderer = find_spec("vl_convert") is not None
    with st.container(horizontal=True):
        download("SVG", partial(pictures.svg, comparison, keys), f"{stem}.svg")
        download("PNG", partial(pictures.png, comparison, keys), f"{stem}.png", disabled=not has_renderer)
        download("PDF", partial(pictures.pdf, comparison, keys), f"{stem}.pdf", disabled=not has_renderer)
        download("Graphviz DOT", lambda: dot(comparison, keys).source, f"{stem}.dot")
    if not has_renderer:
        st.caption("PNG and PDF need one more package: `pip install vl-convert-python`")
with second:
    st.subheader("Rules and code")
    key = st.segmented_control(
        "Tree",
        list(comparison.trees),
        default=LEXICO.key,
        format_func=labels.__getitem__,
        required=True,
        label_visibility="collapsed",
    )
    fitted = comparison.trees[key]
    with st.container(horizontal=True):
        download("Rule table", lambda: to_csv(rule_table(fitted)), f"{key}_rules.csv")
        for language, ending in (("Python", "py"), ("R", "R"), ("SQL", "sql")):
            download(language, partial(predict_code, fitted, language.lower()), f"{key}_predict.{ending}")
    if study.long:
        st.caption("The code reads one row for each person, as in this table. It holds your data.")
        download("The reshaped table", partial(to_csv, people.table.frame), "people.csv")

with st.container(border=True):
    st.subheader("Predict for new people")
    uploader(
        "A file with the same columns. It needs only those that the trees use, and no outcome.",
        "new",
        None,
        take_new_people,
    )
    if table := session.visitor().to_score:
        try:
            with st.spinner("Predicting", show_time=True):
                asked = comparison, table, study.plan
                scored = workspace.memo.keep("scored", asked, partial(score_table, workspace, study, table))
        except InputError as error:
            session.visitor().to_score = None
            note(f"{table.name} cannot be scored. {error}", "problem")
        else:
            said = [
                f"{table.name}: {text.people(len(scored))}, predicted by the {scored['model'][0]}s.",
                *scored.attrs["notes"],
            ]
            if n_remarks := int((scored["remark"] != "").sum()):
                said.append(f"See the remarks on {text.people(n_remarks)}.")
            note(" ".join(said), "caution" if len(said) > 1 else "plain")
            st.dataframe(scored.head(100), height=215, hide_index=True)
            download("Predictions", partial(to_csv, scored), "predictions.csv", type="primary")
link("outcome", "Next: ask another question of this data")
