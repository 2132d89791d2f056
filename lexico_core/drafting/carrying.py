"""Carry the user's choices over to a fresh draft, when another layout gives other columns."""

from __future__ import annotations

from dataclasses import replace

from ..cohort.people import People
from ..data import editing
from ..evidence import RULES
from ..reasons import BY_CHOICE, IDENTIFIES, Why
from ..study import ColumnMapping, Outcome, Treatment, Variable
from .moment import last_sound_column


def treatments_by_source(mapping: ColumnMapping, people: People) -> tuple[Treatment, ...]:
    """Under the names of the file's columns, which the user may have changed in the grid."""
    names = {name: source for source, name in _attribute_names(mapping, people).items()}
    return tuple(replace(t, name=names.get(t.name, t.name)) for t in mapping.treatments)


def carried(old: ColumnMapping, before: People, draft: ColumnMapping, after: People) -> ColumnMapping:
    mapping = _with_grid_of(old, before, draft, after)
    ignored_before, sources_before, sources = editing.ignored_columns(old), before.sources, after.sources
    verdicts: dict[str, set[Why | None]] = {}
    for column in before.table.frame:
        if column in old.grouped or column not in sources_before:
            verdicts.setdefault(sources_before.get(column, column), set()).add(ignored_before.get(column))
    ignored = dict(mapping.ignored)
    was_repeated = set(sources_before.values())
    for variable in mapping.variables(after.table.frame.columns):
        source = next((sources.get(column, column) for column in variable.measured), variable.name)
        reasons = verdicts.get(source, set())
        if reasons == {BY_CHOICE}:
            ignored[variable.name] = BY_CHOICE
        elif source in sources or ignored.get(variable.name) == IDENTIFIES or not reasons:
            continue
        elif None in reasons and (source in was_repeated) == (source not in after.table.frame):
            ignored.pop(variable.name, None)  # the user saw it, and uses it
        if variable.name not in ignored:
            ignored |= {c: ignored_before[c] for c in variable.measured if ignored_before.get(c) == BY_CHOICE}

    unseen = set(before.table.frame).difference(before.table.frame if old.known is None else old.known)
    own = [p for p in old.placements if p.by not in RULES and p.column in after.table.frame]
    # Another layout gives a column another meaning, unless both layouts leave it static.
    own = [p for p in own if (p.column in mapping.grouped) == (p.column in old.grouped)]
    mapping = editing.with_placements(mapping, (p for p in own if p.wave in ("", *mapping.waves)))
    return replace(
        mapping,
        ignored=tuple(ignored.items()),
        placements=tuple(placement for placement in mapping.placements if placement.column not in unseen),
        known=tuple(column for column in after.table.frame if column not in unseen),
        confirmed=old.confirmed,
    )


def carried_outcome(
    outcome: Outcome | None, before: People, after: People, mapping: ColumnMapping
) -> Outcome | None:
    """The same column, or else a wave of its source."""
    if outcome is None or outcome.column in after.table.frame:
        return outcome
    source = before.sources.get(outcome.column, outcome.column)
    columns = [column for column in after.table.frame if after.sources.get(column, column) == source]
    return (
        replace(outcome, column=last_sound_column(after, mapping, mapping.locate(columns[-1])[0]))
        if columns
        else None
    )


def _attribute_names(mapping: ColumnMapping, people: People) -> dict[str, str]:
    sources = people.sources
    return {sources[c]: a.name for a in mapping.attributes[::-1] for c in a.measured[:1] if c in sources}


def _with_grid_of(old: ColumnMapping, before: People, draft: ColumnMapping, after: People) -> ColumnMapping:
    """The draft without the waves and cells that the user took out, and with the names that they gave."""
    if not before.attributes or not after.attributes:
        return draft
    grouped, names = old.grouped, _attribute_names(old, before)
    taken_out = {column for column in before.sources if column not in grouped}
    labels = {}
    for wave, label in enumerate(after.waves):
        cells = [c for attribute in after.attributes if (c := attribute.columns[wave]) in before.table.frame]
        places = [grouped[column] for column in cells if column in grouped]
        if cells and not places:
            draft = editing.without_wave(draft, label)
        elif places and label in before.waves:
            labels[label] = old.waves[max(places, key=places.count)]
    sources, deleted = after.sources, set(before.sources.values()) - names.keys()
    rows = [
        Variable(names.get(a.name, a.name), tuple(None if c in taken_out else c for c in a.columns))
        for a in draft.attributes
        if not any(sources[column] in deleted for column in a.measured)
    ]
    draft = editing.with_attributes(draft, rows, after.table.frame.columns)
    if len(set(labels.values())) < len(labels) or set(labels.values()) & (set(draft.waves) - labels.keys()):
        return draft
    draft = editing.with_waves_renamed(draft, labels)
    order = [old.waves.index(label) for label in draft.waves if label in old.waves]
    return editing.reversed_waves(draft) if order != sorted(order) else draft
