"""Changes to the attribute × wave grid. Each returns a new mapping."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import Any

from .. import text
from ..errors import InputError
from ..study import Mapping, Variable
from .waves import Grouping, order_times

BY_CHOICE = "your choice"


def with_attributes(mapping: Mapping, attributes: Iterable[Variable], columns: Collection[str]) -> Mapping:
    """A column in two cells stays in its new one, and a renamed attribute keeps its settings."""
    attributes = list(attributes)
    before = {
        column: (a.name, wave) for a in mapping.attributes for wave, column in enumerate(a.columns) if column
    }
    home: dict[str, tuple[int, int]] = {}
    for row, attribute in enumerate(attributes):
        for wave, column in enumerate(attribute.columns):
            if column and (column not in home or before.get(column) != (attribute.name, wave)):
                home[column] = row, wave
    taken = {column for column in columns if column not in home}
    result, renamed = [], {}
    old_names = {attribute.columns: attribute.name for attribute in mapping.attributes}
    for row, attribute in enumerate(attributes):
        cells = tuple(c if c and home[c] == (row, wave) else None for wave, c in enumerate(attribute.columns))
        name = stem = attribute.name.strip() or f"attribute {row + 1}"
        copy = 1
        while name in taken:
            copy += 1
            name = f"{stem} ({copy})"
        taken.add(name)
        result.append(Variable(name, cells))
        if any(cells) and cells in old_names:
            renamed[old_names[cells]] = name
    ignored = ((renamed.get(name, name), reason) for name, reason in mapping.ignored)
    treatments = (replace(t, name=renamed.get(t.name, t.name)) for t in mapping.treatments)
    return replace(
        mapping,
        attributes=tuple(result),
        ignored=tuple(entry for entry in ignored if entry[0] in taken),
        treatments=tuple(treatment for treatment in treatments if treatment.name in taken),
    )


def with_waves(mapping: Mapping, waves: Sequence[str]) -> Mapping:
    """Reorder, add and remove waves by label."""
    if len(set(waves)) < len(waves) or not all(label.strip() for label in waves):
        raise InputError("Each wave needs a name of its own.")
    attributes = (Variable(a.name, _on_axis(mapping.waves, a.columns, waves)) for a in mapping.attributes)
    return replace(mapping, waves=tuple(waves), attributes=tuple(attributes))


def without_wave(mapping: Mapping, label: str) -> Mapping:
    """Its columns are ignored. As static columns they could leak a later wave."""
    wave = mapping.waves.index(label)
    orphans = [column for attribute in mapping.attributes if (column := attribute.columns[wave])]
    smaller = with_waves(mapping, [other for other in mapping.waves if other != label])
    return with_ignored(smaller, orphans, f"was in {label}, which you removed")


def with_wave_renamed(mapping: Mapping, old: str, new: str) -> Mapping:
    waves = tuple(new.strip() if label == old else label for label in mapping.waves)
    return with_waves(replace(mapping, waves=waves), waves)


def reversed_waves(mapping: Mapping) -> Mapping:
    """Swap oldest and newest. Each wave keeps its label, so that it still matches its columns' names."""
    return with_waves(mapping, mapping.waves[::-1])


def with_grouping(mapping: Mapping, grouping: Grouping, columns: Collection[str]) -> Mapping:
    """Add a suggestion, or what a pattern found. It takes over the columns that it names."""
    claimed = {column for cells in grouping.groups.values() for column in cells}
    kept = tuple(a for a in mapping.attributes if not set(a.measured) <= claimed)
    own_waves = grouping.waves
    if not kept:
        waves = list(own_waves)
    elif set(own_waves) <= set(mapping.waves):
        waves = list(mapping.waves)
    elif (merged := order_times([*mapping.waves, *own_waves])) is not None:
        waves = merged if [w for w in merged if w in mapping.waves] == list(mapping.waves) else merged[::-1]
    elif len(own_waves) == len(mapping.waves):
        waves, own_waves = list(mapping.waves), mapping.waves
    else:
        raise InputError(
            f"These waves ({text.listed(own_waves)}) do not line up with the grid's "
            f"({text.listed(mapping.waves)}). Put the columns into the grid by hand."
        )
    base = with_waves(replace(mapping, attributes=kept), waves)
    added = (Variable(name, _on_axis(own_waves, cells, waves)) for name, cells in grouping.groups.items())
    return with_attributes(base, [*base.attributes, *added], columns)


def with_ignored(mapping: Mapping, names: Iterable[str], reason: str | None) -> Mapping:
    """Ignore variables for a reason, or use them again if there is none."""
    ignored = dict(mapping.ignored) | dict.fromkeys(names, reason)
    return replace(mapping, ignored=tuple((name, why) for name, why in ignored.items() if why is not None))


def with_treatment(mapping: Mapping, name: str, **changes: Any) -> Mapping:
    others = (treatment for treatment in mapping.treatments if treatment.name != name)
    return replace(mapping, treatments=(*others, replace(mapping.treatment(name), **changes)))


def _on_axis(
    waves: Sequence[str], cells: Sequence[str | None], axis: Sequence[str]
) -> tuple[str | None, ...]:
    column_at = dict(zip(waves, cells, strict=True))
    return tuple(column_at.get(label) for label in axis)
