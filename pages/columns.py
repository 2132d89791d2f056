"""Which variables are used, their types, and their missing codes."""

from dataclasses import replace

import streamlit as st

from lexico_core import text
from lexico_core.cohort.coding import Coding, detect_coding
from lexico_core.data.editing import with_ignored, with_treatment
from lexico_core.drafting.categories import numbers_as_categories
from lexico_core.errors import InputError
from lexico_core.present import notes
from lexico_core.present.placing import when_in_words
from lexico_core.reasons import BY_CHOICE
from lexico_core.study import ColumnMapping, Variable
from pages.shared import session
from pages.shared.codes import catches, code_list
from pages.shared.typed import codes_in
from pages.shared.widgets import Row, control, link, note, sheet, undo_button

people, mapping = session.people(), session.study().mapping
frame, ignored = people.table.frame, notes.why_ignored(mapping)
predicted = question.column if (question := session.study().question) else ""
variables = [
    v for v in mapping.variables(frame.columns) if v.measured and all(c in frame for c in v.measured)
]


def coding_of(variable: Variable) -> Coding | None:
    try:
        return detect_coding(people.table, variable, mapping)
    except InputError:
        return None


def when_known(variable: Variable) -> str | None:
    placement = mapping.placement(variable.measured[0], predicted)
    if variable.static and variable.name == predicted:
        return "as the outcome"
    if not variable.static and (placement is None or placement.when == "wave"):
        return f"at {text.counted(len(variable.measured), 'wave')}"
    return None if variable.name in ignored and placement is None else when_in_words(placement)


def why_ignored(variable: Variable) -> str | None:
    some = [f"{column} ({ignored[column]})" for column in variable.measured if column in ignored]
    return ignored.get(variable.name) or (f"only {text.listed(some)}" if some else None)


def as_row(variable: Variable, coding: Coding | None) -> Row:
    values = (
        people.table.frame[variable.measured[-1]].head(50).dropna().unique()[:4]
        if not coding or not coding.levels
        else coding.levels
    )
    examples = text.listed(
        [text.shortened(f"{value:.6g}" if isinstance(value, float) else str(value), 20) for value in values],
        5,
    )
    return (
        variable.name not in ignored,
        variable.name,
        when_known(variable),
        coding and coding.kind,
        ", ".join(mapping.treatment(variable.name).missing_codes) or None,
        examples or None,
        why_ignored(variable),
    )


def commit(edited: list[Row]) -> None:
    changed: ColumnMapping = mapping
    for variable, before, (used, name, _, kind, codes, *_) in zip(variables, rows, edited, strict=True):
        if used != before[0]:
            changed = with_ignored(changed, [name], None if used else BY_CHOICE)
        if codes != before[4]:
            changed = with_treatment(changed, name, missing_codes=codes_in(codes))
        if kind != before[3]:
            changed = with_treatment(changed, name, kind=kind)
            coding = detect_coding(people.table, variable, changed)
            for column in variable.measured:  # refuses text that was called numeric
                coding.numbers(people.table.frame[column])
    session.edit(lambda _: changed)


st.title("Columns")
with st.container(horizontal=True, vertical_alignment="bottom"):
    control(
        st.text_input,
        "Missing codes in every column",
        ", ".join(mapping.missing_codes),
        lambda typed: session.edit(lambda mapping: replace(mapping, missing_codes=codes_in(typed))),
        placeholder="Such as -9, refused",
        help="Values that mean that there is no answer. A code for one variable goes in the table.",
        width=420,
    )
    undo_button()
with st.container(gap="xsmall"):  # always there, so that the table below keeps its place
    code_list(catches())
with st.spinner("Looking at the columns"):
    codings = session.workspace().memo.keep(
        "codings",
        (people, mapping.attributes, mapping.treatments, mapping.missing_codes),
        lambda: list(map(coding_of, variables)),
    )
    rows = list(map(as_row, variables, codings))
st.caption(
    "Double-click a type or a cell of missing codes to change it. Ordered categories are split into low and "
    "high; unordered ones into a set and the rest."
)
if coded := numbers_as_categories(people, mapping):
    note(
        f"Read as categories, not as amounts: {text.all_of(coded)}. The type numeric undoes that.",
        "quiet",
    )
config = {
    "used": st.column_config.CheckboxColumn("Use", width=50),
    "name": st.column_config.TextColumn("Variable", disabled=True),
    "when": st.column_config.TextColumn("Known", disabled=True),
    "kind": st.column_config.SelectboxColumn(
        "Type", options=["numeric", "ordered", "unordered"], required=True
    ),
    "codes": st.column_config.TextColumn("Missing codes"),
    "values": st.column_config.TextColumn("Some values", disabled=True),
    "why": st.column_config.TextColumn("Why it is ignored", disabled=True),
}
sheet("variables", config, rows, commit, height="auto" if len(rows) <= 10 else 480)

ordered = {v.name: c.levels for v, c in zip(variables, codings, strict=True) if c and c.kind == "ordered"}
if ordered:
    which, order = st.columns([1, 3])
    name = which.selectbox("Order of", list(ordered))
    with order:
        chosen = [level for level in mapping.treatment(name).order if level in ordered[name]]
        control(
            st.multiselect,
            "Pick the categories from lowest to highest",
            chosen,
            lambda levels: session.edit(
                lambda mapping: with_treatment(mapping, name, kind="ordered", order=tuple(levels))
            ),
            sorted(ordered[name]),
        )
        note(" < ".join(ordered[name][:50]), "quiet")
link("outcome", "Next: choose the outcome")
