"""The table that asks when each column outside the grid was known."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from .. import text
from ..cohort.people import People
from ..cohort.timeline import Timeline
from ..reasons import CHOSEN, SAVED
from ..study import Placement, Study
from .markup import Content, Markup, tag
from .placing import why_placed


class Row(NamedTuple):
    """A static column, or an attribute whose waves are in doubt."""

    name: str
    columns: list[str]
    is_static: bool
    label: str
    values: str
    answer: str | None  # as its button has it; None while it waits
    remark: str
    is_a_hint: bool


def rows_to_place(people: People, study: Study, timeline: Timeline, hints: dict[str, list[str]]) -> list[Row]:
    """In the file's order. An answer leaves its row where it is."""
    mapping, table, waiting = study.mapping, people.table, set(timeline.waiting)
    in_play = {
        *waiting,
        *timeline.later,
        *(column for columns in timeline.used.values() for column in columns),
    }
    sources, rows = people.sources, {}
    for variable in mapping.variables(table.frame.columns):
        placements = {
            column: mapping.placement(column, timeline.outcome_column) for column in variable.measured
        }
        columns = [
            c for c, own in placements.items() if c in in_play and c in table.frame and (own or c in waiting)
        ]
        if not columns:
            continue
        source, placement = sources.get(columns[0], columns[0]), placements[columns[0]]
        is_waiting = columns[0] in waiting or placement is None or placement.when == "waiting"
        remark = "" if placement is None or placement.by == CHOSEN else why_placed(placement)
        rows[source] = Row(
            variable.name,
            columns,
            variable.static,
            table.column_labels.get(source, ""),
            some_values(table.frame[columns[0]]),
            None if is_waiting or placement is None else _answer(placement, mapping.waves),
            hints.get(columns[0], [remark])[0],
            columns[0] in hints or (placement is not None and placement.by == SAVED),
        )
    in_the_file = (people.visits.table if people.visits else table).frame.columns
    return [rows[source] for source in dict.fromkeys([*in_the_file, *rows]) if source in rows]


def some_values(cells: pd.Series) -> str:
    known = cells.dropna()
    values = known.iloc[:: len(known) // 200 + 1].unique()
    shown = [
        text.shortened(f"{value:.6g}" if isinstance(value, float) else str(value), 20) for value in values[:4]
    ]
    return ", ".join([*shown, "…"] if len(values) > 4 else shown)


def _answer(placement: Placement, waves: tuple[str, ...]) -> str | None:
    """Nobody's word is no answer, so its button is still to be pressed."""
    if placement.by == SAVED:
        return None
    if placement.wave in waves:
        return str(waves.index(placement.wave))
    return "later" if placement.when == "later" else "start"


def placing_table(rows: Sequence[Row], first: int, run: range, waves: Sequence[str]) -> Markup:
    """A button reports "answer:place:place" for the rows between two places, and a tick "tick:place".

    The rows' places count from `first`. An answer is "start", "later" or a wave's number.
    """
    heading = tag("tr", (tag("th", words) for words in ("", "Column", "Some values", "", "It was known")))
    lines: list[Content] = []
    for place, row in enumerate(rows, first):
        lines.append(_line(row, place, place in run, waves))
        if len(run) > 1 and place == run[-1]:
            asked = f"The {len(run)} ticked columns, down to {row.name}, were known"
            doubted = [own.name for own in rows[max(0, run[0] - first) : place - first + 1] if own.is_a_hint]
            asked = f"Mind the hint against {text.all_of(doubted)}. {asked}" if doubted else asked
            buttons = _buttons(run, None, waves, "the ticked columns")
            lines.append(tag("tr", tag("td", asked, colspan=4), tag("td", buttons), class_="run"))
    return tag("table", heading, lines, class_="placing")


def _line(row: Row, place: int, is_ticked: bool, waves: Sequence[str]) -> Markup:
    tick = tag(
        "button",
        "✓" if is_ticked else "",
        class_="tick",
        role="checkbox",
        aria_checked=str(is_ticked).lower(),
        aria_label=f"Tick {row.name}",
        data_pick=f"tick:{place}",
    )
    return tag(
        "tr",
        tag("td", tick),
        tag("td", tag("b", row.name), tag("div", row.label, class_="quiet") if row.label else None),
        tag("td", row.values, class_="quiet"),
        tag(
            "td", tag("span", row.remark, class_="hint" if row.is_a_hint else "quiet") if row.remark else None
        ),
        tag(
            "td",
            _buttons(
                range(place, place + 1), row.answer, waves if row.is_static else (), row.name, row.is_static
            ),
        ),
        class_="ticked" if is_ticked else None,
        data_column=row.name,
    )


def _buttons(
    run: range, given: str | None, waves: Sequence[str], about: str, is_static: bool = True
) -> Markup:
    def button(answer: str, words: str) -> Markup:
        pressed = str(answer == given).lower()
        pick = f"{answer}:{run[0]}:{run[-1]}"
        return tag("button", words, data_pick=pick, aria_pressed=pressed, aria_label=f"{about}: {words}")

    by_wave = {str(wave): f"By {label}" for wave, label in enumerate(waves)}
    opener = tag(
        "summary", by_wave.get(given or "", "At a wave"), class_="given" if given in by_wave else None
    )
    return tag(
        "div",
        button("start", "At the start" if is_static else "At its waves"),
        tag("details", opener, tag("div", (button(*entry) for entry in by_wave.items()))) if waves else None,
        button("later", "Later"),
        class_="answers",
    )
