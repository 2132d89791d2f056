"""Groupings of columns into waves that wait for the user's word."""

from __future__ import annotations

from dataclasses import replace

from ..cohort.people import People
from ..data.reading import Table
from ..data.waves import Grouping, detect_waves
from ..reasons import CHOSEN, UNGROUPED
from ..study import ColumnMapping

_BY_LABELS = "The columns' labels name these waves."
_NEW = "The file has gained these columns since the study was saved."
_DISPLACED = "Their names look like waves."


def all_groupings(table: Table) -> list[Grouping]:
    """What the names say for certain, perhaps nothing, and then the doubtful groupings."""
    found = detect_waves(table.frame.columns)
    groupings = [Grouping(found.waves, found.groups), *found.suggestions]
    named = {column for grouping in groupings if grouping.is_likely for column in grouping.columns}
    column_of = {label: name for name, label in table.column_labels.items() if name not in named}
    by_label = detect_waves(column_of)
    if by_label.groups:
        groups = {
            name: [column_of.get(label or "") for label in row] for name, row in by_label.groups.items()
        }
        groupings.append(Grouping(by_label.waves, groups, _BY_LABELS))
    return [groupings[0], *sorted(groupings[1:], key=lambda grouping: not grouping.is_likely)]


def open_suggestions(people: People, mapping: ColumnMapping, groupings: list[Grouping]) -> list[Grouping]:
    """Of `all_groupings`, the series that are neither in the grid nor ruled out by the user."""
    grouped = mapping.grouped
    known = set(people.table.frame if mapping.known is None else mapping.known)
    if people.visits is not None:
        groupings = [people.grouping]

    settled = {
        *grouped,
        *mapping.not_waves,
        *(p.column for p in mapping.placements if p.by in (CHOSEN, UNGROUPED)),
    }

    def is_open(column: str) -> bool:
        return column not in settled and (people.visits is None or column not in known)

    suggestions = []
    for grouping in groupings:
        groups = {}
        for name, cells in grouping.groups.items():
            measured = list(filter(None, cells))
            if all(map(is_open, measured)) or any(is_open(c) and c not in known for c in measured):
                groups[name] = [c if c and (is_open(c) or c in grouped) else None for c in cells]
        if groups:
            rest = replace(grouping, groups=groups)
            is_new = not known.issuperset(rest.columns)
            suggestions.append(replace(rest, reason=rest.reason or (_NEW if is_new else _DISPLACED)))
    return suggestions
