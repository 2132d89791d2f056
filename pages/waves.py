"""The attribute × wave grid, which is also its editor."""

import streamlit as st

from lexico_core import text
from lexico_core.data import editing
from lexico_core.data.proposal import open_suggestions
from lexico_core.data.waves import Grouping, group_by_pattern
from lexico_core.study import Variable
from pages.shared import session
from pages.shared.widgets import Row, action, link, note, sheet

mapping, columns = session.study().mapping, session.people().table.frame.columns
places = [*(f"Before {label}" for label in mapping.waves), "As the newest"]


def accept(grouping: Grouping) -> None:
    session.change_mapping(editing.with_grouping(mapping, grouping, columns))


def apply_pattern() -> None:
    grouping = group_by_pattern(st.session_state["pattern"], columns)
    accept(grouping)
    session.tell(f"The pattern found {text.counted(len(grouping.groups), 'attribute')}. {grouping.reason}")


def add_wave() -> None:
    waves = list(mapping.waves)
    label = st.session_state["new wave"].strip() or f"wave {len(waves) + 1}"
    waves.insert(places.index(st.session_state["place"]), label)
    session.change_mapping(editing.with_waves(mapping, waves))


def commit_grid(rows: list[Row]) -> None:
    attributes = (Variable(name or "", tuple(cells)) for name, *cells in rows)
    session.change_mapping(editing.with_attributes(mapping, attributes, columns))


st.title("Waves")
if session.study().long is None:
    suggestions = session.workspace().keep(
        "suggestions", mapping.attributes, lambda: open_suggestions(columns, mapping)
    )
    for index, suggestion in enumerate(suggestions[:4]):
        with st.container(horizontal=True, vertical_alignment="center"):
            series = [
                f"{measured[0]} … {measured[-1]}"
                for cells in suggestion.groups.values()
                if (measured := list(filter(None, cells)))
            ]
            note(f"Are these waves? {text.listed(series, 4)}. {suggestion.reason}", "caution")
            action(
                "Accept", accept, suggestion, key=f"accept-{index}", type="secondary" if index else "primary"
            )

with st.container(horizontal=True):
    action(
        "Reverse the order",
        lambda: session.change_mapping(editing.reversed_waves(mapping)),
        icon="swap_horiz",
        disabled=len(mapping.waves) < 2,
    )
    with st.popover("Add a wave", icon=":material/add:"), st.form("add", border=False):
        st.text_input("Name", key="new wave", placeholder=f"wave {len(mapping.waves) + 1}")
        st.selectbox("Place", places[::-1], key="place")
        st.form_submit_button("Add", on_click=session.attempt, args=[add_wave])
    with st.popover("Rename or remove a wave", icon=":material/edit:", disabled=not mapping.waves):
        wave = st.selectbox("Wave", mapping.waves)
        name = st.text_input("New name")
        if wave in mapping.waves:  # it stays open after the last one is removed
            with st.container(horizontal=True):
                action(
                    "Rename", lambda: session.change_mapping(editing.with_wave_renamed(mapping, wave, name))
                )
                action("Remove", lambda: session.change_mapping(editing.without_wave(mapping, wave)))
    with st.popover("Group by a pattern", icon=":material/match_word:"), st.form("by pattern", border=False):
        st.text_input(
            "Pattern",
            key="pattern",
            placeholder="r{wave}{name}",
            help="`r{wave}{name}` groups r1bmi, r2bmi and r3bmi.",
        )
        st.form_submit_button("Group", on_click=session.attempt, args=[apply_pattern])

if mapping.waves:
    note(f"Oldest to newest: {' → '.join(mapping.waves)}", "info")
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

ignored = dict(mapping.ignored)
static = [v.name for v in mapping.variables(columns) if v.static and v.name not in ignored]
for title, names in (
    ("Not in a wave", static),
    ("Ignored", [f"{name} ({why})" for name, why in ignored.items()]),
):
    if names:
        note(f"{title}: {text.listed(names, 30)}.", "quiet")
link("columns", "Next: check the columns")
