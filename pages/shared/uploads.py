"""Take in a data file or a study file. A refused one leaves the loaded study as it is."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from hashlib import sha256

import streamlit as st

from lexico_core.data.examples import table_for
from lexico_core.data.reading import load_table
from lexico_core.data.reading.formats import identify
from lexico_core.drafting.layouts import guess_layout
from lexico_core.errors import InputError
from lexico_core.study import ColumnMapping, Study
from lexico_core.workspace import Workspace

from . import session
from .server import forget_upload
from .visitor import Upload
from .widgets import messages


def uploader(label: str, key: str, types: Sequence[str] | None, take: Callable[[Upload], None]) -> None:
    """The widget is emptied after each file, so that it never shows one that is no longer loaded."""
    turn = st.session_state.get(f"{key}-turn", 0)
    file = st.file_uploader(label, types, key=f"{key}-{turn}")
    if file is not None:
        with st.spinner("Reading the file", show_time=True):
            session.attempt(take, Upload(file.name, file.getvalue()), place=f"{key}-messages")
        forget_upload(file.file_id)
        file.close()
        st.session_state[f"{key}-turn"] = turn + 1
        st.session_state["has garbage"] = True
        st.rerun()
    with st.container():  # always there, so that a message does not reset what follows
        messages(f"{key}-messages")


def forget_refused() -> None:
    """A refused file is kept only while its reading can be corrected."""
    visitor = session.visitor()
    if visitor.refused:
        visitor.refused = None
        visitor.callbacks.clear()  # the controls that would correct it
        st.session_state["has garbage"] = True


def last_upload() -> Upload | None:
    """What the reading options apply to: a refused file until it is corrected, else the loaded one."""
    return session.visitor().refused or session.visitor().upload


def take_data(upload: Upload) -> None:
    waiting = session.visitor().waiting_study
    session.visitor().waiting_study = None
    if waiting is not None:
        _restore(waiting, upload)
        return
    last = session.visitor().last_study
    if last is not None and sha256(upload.content).hexdigest() == last.source.digest:
        guess = session.visitor().guessed_outcome
        _restore(last, upload)
        session.visitor().guessed_outcome = guess
        return
    forget_refused()
    try:
        if identify(upload.content).reader != "parquet":  # it has no options, nor has what is no table
            session.visitor().refused = upload
        workspace = Workspace(load_table(upload.content, upload.options, upload.name))
    except InputError as error:
        raise InputError(f"{upload.name} was not loaded. {error}") from error
    try:
        study = workspace.draft()
    except InputError as error:
        found = guess_layout(workspace.table.frame)
        study = workspace.drafter.draft(None, ColumnMapping(maybe_long=found and found.layout))
        session.tell(
            f"This file seems to have a row for each visit, but it could not be reshaped. {error}", "caution"
        )
    session.load(workspace, study)
    session.visitor().upload = upload
    session.visitor().guessed_outcome = study.outcome.column if study.outcome else None


def take_study(upload: Upload) -> None:
    study = Study.from_json(upload.content)
    loaded = session.visitor().upload
    if study.source.example:
        session.load(Workspace(table_for(study.source)), study)
        session.tell("The study is restored.")
    elif loaded is None:
        session.visitor().waiting_study = study
    else:
        _restore(study, loaded)


def _restore(study: Study, upload: Upload) -> None:
    upload = replace(upload, options=study.source.options)
    try:
        workspace = Workspace(load_table(upload.content, upload.options, upload.name))
        study = workspace.adopt(study)
        workspace.people(study)
        if study.outcome and not workspace.has_data_of(study):
            workspace.cohort(study)
    except InputError as error:
        session.visitor().waiting_study = study
        raise InputError(f"{upload.name} is not the data that the study was saved with. {error}") from error
    if workspace.has_data_of(study):
        session.tell("The study is restored.")
    else:
        session.tell(
            f"The study is restored, but {upload.name} differs from the data that it was saved with "
            f"({study.source.name}), so the results may differ too.",
            "caution",
        )
    session.load(
        workspace,
        replace(study, source=replace(study.source, name=upload.name, digest=workspace.table.digest)),
    )
    session.visitor().upload = upload
