"""Bring the evidence to a mapping, and find what speaks against the columns that still wait."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

from ..cohort.people import People
from ..data.editing import with_placements
from ..data.waves import Grouping
from ..evidence import RULES, Case, doubts, hints, sure_placements
from ..reasons import NAMED
from ..study import ColumnMapping, Placement


def with_evidence(people: People, mapping: ColumnMapping) -> ColumnMapping:
    """The rules look again, as another grid may tell them more. What anyone else placed stays."""
    grouped = mapping.grouped
    kept = (p for p in mapping.placements if p.by not in RULES or p.when == "waiting")
    mapping = replace(mapping, placements=tuple(kept))
    placed = {placement.column for placement in mapping.placements}
    free = [column for column in mapping.known or () if column in people.table.frame and column not in placed]
    static = Case(people, mapping, [column for column in free if column not in grouped])
    in_grid = Case(people, mapping, [column for column in free if column in grouped])
    return with_placements(mapping, [*sure_placements(static), *doubts(in_grid)])


def hints_against(
    people: People,
    mapping: ColumnMapping,
    columns: Sequence[str],
    outcome: str,
    suggestions: Sequence[Grouping],
) -> dict[str, list[str]]:
    """For columns that wait while this outcome is predicted. One without a hint is left out."""
    grouped = mapping.grouped
    static = sorted(column for column in columns if column not in grouped)
    found = hints(Case(people, mapping, static, outcome, suggestions))
    for column in columns:
        placement = mapping.placement(column, outcome)
        if placement and placement.when == "waiting":
            found[column] = [
                RULES[placement.by].says() if placement.by in RULES else "The saved study left it out."
            ]
        elif column in grouped or (placement and column not in found):
            found[column] = ["It seems to say the outcome again, or to be a part of the same answer."]
    return found


def without_named(mapping: ColumnMapping) -> ColumnMapping:
    kept = tuple(placement for placement in mapping.placements if placement.by != NAMED)
    return mapping if len(kept) == len(mapping.placements) else replace(mapping, placements=kept)


def unplaced_among(people: People, mapping: ColumnMapping, names: Iterable[str], outcome: str) -> list[str]:
    """The static columns with these names, in any letter case, that have no placement."""
    wanted, taken = {name.casefold() for name in names}, {*mapping.grouped, outcome}
    columns = (column for column in people.table.frame if column.casefold() in wanted and column not in taken)
    return [column for column in columns if mapping.placement(column, outcome) is None]


def with_named(mapping: ColumnMapping, columns: Iterable[str]) -> ColumnMapping:
    return with_placements(mapping, (Placement(column, "start", NAMED) for column in columns))
