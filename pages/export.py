"""Take the results away."""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib.util import find_spec
from typing import Any

import streamlit as st

from lexico_core import text
from lexico_core.analysis.comparison import Comparison
from lexico_core.cohort.presence import as_known_then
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
from lexico_core.study import Study
from pages.shared import session
from pages.shared.controls import views
from pages.shared.evidence import evaluation_job, evaluation_to_come, evidence_so_far
from pages.shared.sharing import small_counts, title_and_notes
from pages.shared.uploads import uploader
from pages.shared.visitor import Upload
from pages.shared.widgets import link, note

visitor, workspace, study, labels = session.visitor(), session.workspace(), session.study(), views()
# A field reports what was typed when the click on a button begins, and that may arrive just after the click.
_TYPING_SECONDS = 0.25


def download(label: str, make: Callable[[Study], Any], file_name: str, **options: Any) -> None:
    """The fields change the study without drawing this button again, so it is read at the click."""

    def from_the_latest_study() -> Any:
        time.sleep(_TYPING_SECONDS)
        return make(visitor.study)

    icon = ":material/download:"
    st.download_button(
        label, from_the_latest_study, file_name, on_click="ignore", icon=icon, key=file_name, **options
    )


def picture_file(draw: Callable[[Comparison, list[str]], Any]) -> Callable[[Study], Any]:
    return lambda study: draw(workspace.compare(study), keys)


def rules_file(study: Study) -> bytes:
    return to_csv(rule_table(workspace.compare(study).trees[key]))


def code_file(language: str, study: Study) -> str:
    return predict_code(workspace.compare(study).trees[key], language)


def reshaped_file(study: Study) -> bytes:
    """As it was known at the moment, so that the code gives the app's predictions."""
    question = workspace.resolve(study).question
    assert question
    return to_csv(as_known_then(people, study.mapping, question).frame)


def report_file(study: Study) -> str:
    finished = evaluation
    if coming:
        with suppress(InputError):  # too few people to cross-validate; the trees still have their report
            finished = coming.result()
    return report(study, workspace.compare(study), finished, people.notes, evidence)


def take_new_people(upload: Upload) -> None:
    visitor.to_score = None
    visitor.to_score = load_like(upload.content, ReadOptions(), upload.name, study.source.options)


st.title("Export")
small_counts()
first, second = st.columns(2, border=True)
with first:
    st.subheader("The study")
    st.caption(
        "Your mapping, outcome and settings, without the data. Open it under Data, or repeat it with the "
        "script."
    )
    with st.container(horizontal=True):
        download("Study file", Study.to_json, "study.json")
        download("Python script", script, "repeat_study.py")

with st.spinner("Growing the trees"):
    comparison, people = workspace.compare(study), session.people()
with second:
    st.subheader("The report")
    st.caption(
        "One HTML file with the data flow, both trees, their differences, the evaluation and a methods "
        "paragraph. It holds no individual rows."
    )
    coming, evaluation, evidence = None, None, evidence_so_far()
    try:
        coming = evaluation_to_come()
        evaluation = None if coming else evaluation_job()
    except InputError as error:
        note(str(error), "quiet")
    title_and_notes()
    if coming or evaluation:
        download("Report", report_file, "report.html", type="primary")
    else:
        download("Report without the evaluation", report_file, "report.html")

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
        download("SVG", picture_file(pictures.svg), f"{stem}.svg")
        download("PNG", picture_file(pictures.png), f"{stem}.png", disabled=not has_renderer)
        download("PDF", picture_file(pictures.pdf), f"{stem}.pdf", disabled=not has_renderer)
        download("Graphviz DOT", picture_file(lambda *drawn: dot(*drawn).source), f"{stem}.dot")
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
    with st.container(horizontal=True):
        download("Rule table", rules_file, f"{key}_rules.csv")
        for language, ending in (("Python", "py"), ("R", "R"), ("SQL", "sql")):
            download(language, partial(code_file, language.lower()), f"{key}_predict.{ending}")
    if study.long:
        st.caption("The code reads one row for each person, as in this table. It holds your data.")
        download("The reshaped table", reshaped_file, "people.csv")

with st.container(border=True):
    st.subheader("Predict for new people")
    uploader(
        "A file with the same columns. It needs only those that the trees use, and no outcome.",
        "new",
        None,
        take_new_people,
    )
    if table := visitor.to_score:
        try:
            with st.spinner("Predicting", show_time=True):
                asked = comparison, table, study.plan
                scored = workspace.memo.keep("scored", asked, partial(score_table, workspace, study, table))
        except InputError as error:
            visitor.to_score = None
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
            download("Predictions", lambda _: to_csv(scored), "predictions.csv", type="primary")
link("outcome", "Next: ask another question of this data")
