"""Controls for how a file is read, and how a long one is reshaped."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st
from pandas.api.types import is_numeric_dtype

from lexico_core import text
from lexico_core.cohort.long import with_plain_keys
from lexico_core.data.editing import with_ids
from lexico_core.data.reading.serials import holds_serials
from lexico_core.drafting.layouts import guess_layout, proposed_layout
from lexico_core.drafting.windows import suggest_windows, visit_times
from lexico_core.engine.tree import Floats
from lexico_core.errors import InputError
from lexico_core.present.markup import table, tag
from lexico_core.present.timeline import visit_histogram
from lexico_core.study import LongLayout

from . import session
from .typed import window_ends
from .uploads import take_data
from .visitor import Upload
from .widgets import action, control, note, picture

_CHOICES = {
    "separator": ("Separator", {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar", " ": "Space"}),
    "decimal": ("Decimal mark", {".": "Point", ",": "Comma"}),
    "encoding": (
        "Letters",
        {
            "utf-8": "Unicode (UTF-8)",
            "utf-16": "Unicode (UTF-16)",
            "cp1252": "Western European",
            "cp1250": "Central European",
            "cp1251": "Cyrillic",
            "cp1253": "Greek",
            "cp1254": "Turkish",
            "cp932": "Japanese",
            "gb18030": "Chinese",
            "cp949": "Korean",
        },
    ),
}
_SHAPES = {False: "One row for each person", True: "One row for each visit"}
_REPEATS = {
    "last": "Keep the last value",
    "first": "Keep the first value",
    "mean": "Take the mean of measures",
    "any": "Yes if any row is yes",
    "lowest": "Keep the lowest value",
    "highest": "Keep the highest value",
}


def reading_options(upload: Upload) -> None:
    is_loaded = upload is session.visitor().upload
    read = session.workspace().table if is_loaded else None
    used = read.options if read else upload.options

    def reread(name: str, value: Any) -> None:
        take_data(replace(upload, options=replace(upload.options, **{name: value})))

    note(f"How {upload.name} is read. A change starts its study afresh.", "quiet")
    with st.container(horizontal=True):
        if read and len(read.sheets) > 1:
            control(st.selectbox, "Sheet", used.sheet, partial(reread, "sheet"), read.sheets, width=200)
        if not read or used.header_row:
            control(
                st.number_input,
                "Row with the column names",
                used.header_row,
                partial(reread, "header_row"),
                1,
                None,
                None,
                width=200,
                placeholder="Work it out",
            )
        for name, (label, choices) in _CHOICES.items():
            value = getattr(used, name)
            if not read or value:
                names = choices | ({value: value} if value and value not in choices else {})
                control(
                    st.selectbox,
                    label,
                    value,
                    partial(reread, name),
                    list(names),
                    None,
                    format_func=names.get,
                    width=200,
                    placeholder="Work it out",
                )
    if read and read.accented_words:
        note(f"With these letters, the file has the words {text.quoted(read.accented_words, 4)}.", "plain")
    if read and read.first_rows:
        rows = [
            [str(number), *(text.shortened(cell, 18) for cell in cells[:10])]
            for number, cells in enumerate(read.first_rows[:8], 1)
        ]
        picture(
            "raw", tag("div", table([["Row", "As in the file"], *rows], "words"), style="overflow-x:auto")
        )


def layout_question() -> None:
    """Asked where the values leave the layout open."""
    layout = session.study().mapping.maybe_long
    if layout is None or session.visitor().refused_layout:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        by_time = f", told apart by {text.quote(layout.time)}" if layout.time else ""
        note(
            f"Are the rows with the same {text.quoted(layout.ids)} the visits of one person{by_time}?",
            "caution",
        )
        action("Yes, they are visits", _try_layout, layout)
        action("No, each is another person", _try_layout, None)


def _likeliest_layout() -> LongLayout:
    workspace = session.workspace()
    if long := session.study().long or workspace.drafter.last_long_layout():
        return long
    guess = guess_layout(workspace.table.frame)
    return guess.layout if guess else LongLayout((), "", (), "last")


def layout_controls() -> None:
    """A layout that cannot be used stays in the controls with its reason, until it is mended."""
    frame = session.workspace().table.frame
    wanted, problem = session.visitor().refused_layout or (session.study().long, None)
    columns = list(frame.columns)

    def start_long(is_long: bool) -> None:
        _try_layout(_likeliest_layout() if is_long else None)

    control(
        st.segmented_control,
        "The file has",
        wanted is not None,
        start_long,
        list(_SHAPES),
        format_func=_SHAPES.get,
        required=True,
    )
    if wanted is None:
        _identity_control(columns)
        return

    def set_time(time: str) -> None:
        proposed = proposed_layout(frame, wanted.ids, time)
        _try_layout(replace(proposed, repeats=wanted.repeats or proposed.repeats))

    ids, time, windows, repeats = st.columns(4)
    with ids:
        control(
            st.multiselect,
            "A person is identified by",
            list(wanted.ids),
            lambda names: _try_layout(replace(wanted, ids=tuple(names))),
            columns,
            help="Add the site if ids repeat between sites.",
        )
    with time:
        control(st.selectbox, "Time", wanted.time or None, set_time, columns, None)
    with windows:
        control(
            st.text_input,
            "Windows end at",
            ", ".join(map(text.number, wanted.windows)),
            lambda typed: _try_layout(replace(wanted, windows=window_ends(typed))),
            placeholder="Each time is a wave",
            help="For irregular visits, such as 90, 270, 540. Later visits are not used. Dates count in days "
            "from each person's first visit.",
        )
    with repeats:
        control(
            st.selectbox,
            "With two rows in one wave",
            wanted.repeats,
            lambda way: _try_layout(replace(wanted, repeats=way)),
            list(_REPEATS),
            format_func=_REPEATS.get,
        )
    _windows_picture(wanted)
    if problem:
        note(problem, "problem")
        return
    people = session.people()
    note(
        f"{text.people(len(people.table.frame))} in {text.counted(len(people.waves), 'wave')}: "
        f"{text.listed(people.waves, 20)}. " + " ".join(people.notes),
        "caution" if people.n_repeats else "info",
    )


def _identity_control(columns: list[str]) -> None:
    def set_ids(names: list[str]) -> None:
        session.edit(lambda mapping: with_ids(mapping, names))

    control(
        st.multiselect,
        "A person is identified by",
        [name for name in session.study().mapping.ids if name in columns],
        set_ids,
        columns,
        key="wide ids",
        width=420,
        placeholder="Each row is another person",
        help="Copies of a person's row are dropped, so that nobody is both in training and held out.",
    )
    people = session.people()
    if people.conflict:
        note(people.conflict, "problem")
    elif people.notes:
        note(f"{text.people(len(people.table.frame))}. " + " ".join(people.notes))


def _windows_picture(long: LongLayout) -> None:
    workspace, mapping = session.workspace(), session.study().mapping

    def look() -> tuple[Floats, tuple[float, ...]]:
        frame = with_plain_keys(workspace.table, long, mapping)
        return visit_times(frame, long.ids, long.time)[1], suggest_windows(frame, long.ids, long.time)

    if not long.ids or long.time in ("", *long.ids):
        return
    try:
        times, proposed = workspace.memo.keep(
            "visit times", (long.ids, long.time, mapping.codes_of(long.time)), look
        )
    except InputError:  # reshaping says what is wrong with the times
        return
    if len(times) and (proposed or long.windows):
        is_dated = not is_numeric_dtype(column := workspace.table.frame[long.time]) or holds_serials(column)
        unit = "days since the first visit" if is_dated else long.time
        picture("visits", visit_histogram(times, long.windows, unit))
    if proposed and proposed != long.windows:
        action(
            "Use the proposed windows",
            _try_layout,
            replace(long, windows=proposed, repeats=long.repeats or "last"),
        )


def _try_layout(long: LongLayout | None) -> None:
    try:
        study = session.workspace().drafter.with_layout(session.study(), long)
    except InputError as error:
        session.visitor().refused_layout = long, str(error)
        return
    session.visitor().refused_layout = None
    session.take(study)
