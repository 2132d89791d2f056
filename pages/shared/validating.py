"""The Evaluate page's tabs for other people and other outcomes."""

from __future__ import annotations

import streamlit as st

from lexico_core.cohort.conditions import parse_condition
from lexico_core.data.reading import ReadOptions
from lexico_core.data.reading.load import load_like
from lexico_core.errors import InputError
from lexico_core.export.downloads import with_downloads
from lexico_core.present.evaluation import validation_figure
from lexico_core.present.markup import figure, row, table

from . import session
from .evidence import outcomes_job, validated
from .uploads import uploader
from .visitor import Upload
from .widgets import action, control, note, picture


def validation_tab() -> None:
    paper, store = session.study().paper, session.setter("paper", "site")
    first, second = st.columns(2)
    with first:
        uploader("A second file, with the same columns and the outcome", "second", None, _take)
        if session.visitor().to_validate:
            action("Forget the second file", session.visitor_setter("to_validate"), None)
    with second:
        control(
            st.text_input,
            "Or train on everyone else, and score on people with",
            str(paper.site or ""),
            lambda written: store(parse_condition(written) if written.strip() else None),
            placeholder="site = B",
        )
        control(
            st.toggle,
            "Or shift every wave by one",
            paper.next_wave,
            session.setter("paper", "next_wave"),
            help="The same trees one wave later, on people whom they were not grown on.",
        )
    try:
        with st.spinner("Validating"):
            found = validated()
            figures = session.workspace().memo.keep(
                "validated", found, lambda: list(map(validation_figure, found))
            )
    except InputError as error:
        note(str(error), "problem")
    else:
        picture("validation", with_downloads(row(figures)))


def _take(upload: Upload) -> None:
    options = session.study().source.options
    session.visitor().to_validate = load_like(upload.content, ReadOptions(), upload.name, options)


def outcomes_tab() -> None:
    study, frame = session.study(), session.people().table.frame
    own = study.question.column if study.question else None
    columns = [
        v.measured[-1] for v in study.mapping.variables(frame.columns) if v.measured and v.measured[-1] != own
    ]
    store, chosen = session.setter("paper", "other_outcomes"), list(study.paper.other_outcomes)
    options = list(dict.fromkeys([*columns, *chosen]))
    control(st.multiselect, "Also predict", chosen, lambda picked: store(tuple(picked)), options)
    if chosen and (rows := outcomes_job()):
        picture("outcomes", with_downloads(figure("Cross-validated scores", table(rows))))
