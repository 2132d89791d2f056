"""The attribute × wave grid, which is also its editor."""

import streamlit as st

from lexico_core import text
from lexico_core.cohort.timeline import shown_labels
from lexico_core.data import editing
from lexico_core.data.waves import group_by_pattern
from lexico_core.present.notes import why_ignored
from lexico_core.present.timeline import name_list
from lexico_core.study import Variable
from pages.shared import session
from pages.shared.suggestions import accept, suggestion_list
from pages.shared.widgets import Row, action, link, note, picture, sheet, undo_button

study, people = session.study(), session.people()
mapping, columns = study.mapping, people.table.frame.columns
places = [*(f"Before {label}" for label in mapping.waves), "As the newest"]


def apply_pattern() -> None:
    grouping = group_by_pattern(st.session_state["pattern"], columns)
    accept(grouping)
    session.tell(f"The pattern found {text.counted(len(grouping.groups), 'attribute')}. {grouping.reason}")


def add_wave() -> None:
    waves = list(mapping.waves)
    label = st.session_state["new wave"].strip() or f"wave {len(waves) + 1}"
    waves.insert(places.index(st.session_state["place"]), label)
    session.edit(lambda mapping: editing.with_waves(mapping, waves))


def change_wave(is_removed: bool) -> None:
    """The choice is emptied afterwards, so that the second half of a double click finds no wave."""
    wave, name = st.session_state["wave"], st.session_state["wave name"]
    if wave not in session.study().mapping.waves:
        return
    if is_removed:
        session.edit(lambda mapping: editing.without_wave(mapping, wave))
    else:
        session.edit(lambda mapping: editing.with_wave_renamed(mapping, wave, name))
    st.session_state.update({"wave": None, "wave name": ""})


def commit_grid(rows: list[Row]) -> None:
    attributes = [Variable(name or "", tuple(cells)) for name, *cells in rows]
    session.edit(lambda mapping: editing.with_attributes(mapping, attributes, columns))


st.title("Waves")
suggestion_list(4)

with st.container(horizontal=True):
    action(
        "Reverse the order",
        session.edit,
        editing.reversed_waves,
        icon="swap_horiz",
        disabled=len(mapping.waves) < 2,
    )
    with st.popover("Add a wave", icon=":material/add:"), st.form("add", border=False):
        st.text_input("Name", key="new wave", placeholder=f"wave {len(mapping.waves) + 1}")
        st.selectbox("Place", places[::-1], key="place")
        st.form_submit_button("Add", on_click=session.callback("add", add_wave))
    with (
        st.popover("Rename or remove a wave", icon=":material/edit:", disabled=not mapping.waves),
        st.form("change", border=False),
    ):
        st.selectbox("Wave", mapping.waves, None, key="wave", placeholder="Choose a wave")
        st.text_input("New name", key="wave name")
        with st.container(horizontal=True):
            st.form_submit_button("Rename", on_click=session.callback("rename", change_wave, False))
            st.form_submit_button("Remove", on_click=session.callback("remove", change_wave, True))
    with st.popover("Group by a pattern", icon=":material/match_word:"), st.form("by pattern", border=False):
        st.text_input(
            "Pattern",
            key="pattern",
            placeholder="r{wave}{name}",
            help="`r{wave}{name}` groups r1bmi, r2bmi and r3bmi.",
        )
        st.form_submit_button("Group", on_click=session.callback("group", apply_pattern))
    undo_button()

if mapping.waves:
    order = f"Oldest to newest: {' → '.join(mapping.waves)}"
    if shown_labels(mapping.waves) != mapping.waves:
        order += f". The numbers run backwards, so the trees call {mapping.waves[-1]} the newest wave."
    note(order, "info")
    st.caption(
        "Double-click a cell to choose its column or to rename an attribute, and press Delete to clear it. "
        "The last row adds an attribute; the box beside a row selects it for removal."
    )
    ends = {0: " (oldest)", len(mapping.waves) - 1: " (newest)"} if len(mapping.waves) > 1 else {}
    config = {"name": st.column_config.TextColumn("Attribute", pinned=True)} | {
        str(place): st.column_config.SelectboxColumn(label + ends.get(place, ""), options=list(columns))
        for place, label in enumerate(mapping.waves)
    }
    sheet("grid", config, [(a.name, *a.columns) for a in mapping.attributes], commit_grid, num_rows="dynamic")
else:
    note(
        "No waves were found for certain in the column names. Accept a suggestion, group by a pattern, or "
        "add waves and fill the grid."
    )

ignored = why_ignored(mapping)
static = [v.name for v in mapping.variables(columns) if v.static and v.name not in ignored]
lists = {"Outside the grid": static, "Ignored": [f"{name} ({why})" for name, why in ignored.items()]}
picture("outside", (name_list(title, names) for title, names in lists.items() if names))
link("columns", "Next: check the columns")
