"""Changes to a mapping. Each returns a new one, and keeps every earlier choice about each column."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

from .. import text
from ..errors import InputError
from ..reasons import CHOSEN, IDENTIFIES, UNGROUPED, Why
from ..study import ColumnMapping, Placement, Treatment, Variable
from .waves import Grouping, order_times
from .waves.known import completed

_CODE_LISTS = ("missing_codes", "found_codes", "doubtful_codes", "real_values")


def with_attributes(
    mapping: ColumnMapping, attributes: Iterable[Variable], columns: Collection[str]
) -> ColumnMapping:
    """A column in two cells stays in its new one. One that leaves the grid remembers its wave."""
    attributes = list(attributes)
    before = {
        column: (a.name, wave) for a in mapping.attributes for wave, column in enumerate(a.columns) if column
    }
    home: dict[str, tuple[int, int]] = {}
    for row, attribute in enumerate(attributes):
        for wave, column in enumerate(attribute.columns):
            if column and (column not in home or before.get(column) != (attribute.name, wave)):
                home[column] = row, wave
    ignored = ignored_columns(mapping)
    taken = {column for column in chain(columns, before) if column not in home}
    result = []
    for row, attribute in enumerate(attributes):
        cells = tuple(c if c and home[c] == (row, wave) else None for wave, c in enumerate(attribute.columns))
        is_ignored = all(column in ignored for column in cells if column)
        name = stem = attribute.name.strip() or f"attribute {row + 1}"
        copy = 1
        # A name in `ignored` must mean one thing: the attribute, or a column.
        while name in taken or (name in home and (name not in cells or (name in ignored and not is_ignored))):
            copy += 1
            name = f"{stem} ({copy})"
        taken.add(name)
        result.append(Variable(name, cells))

    placements = {p.column: p for p in mapping.placements if p.column not in home or p.column in before}
    for column, (name, wave) in before.items():
        is_in_doubt = column in placements and placements[column].when != "wave"
        if column not in home and not is_in_doubt:
            placements[column] = Placement(column, "wave", UNGROUPED, mapping.waves[wave], about=name)
    moved = [*result, *(Variable(c, (c,), static=True) for c in before if c not in home)]
    old_name = {column: name for column, (name, _) in before.items()} | {
        c: c for c in home if c not in before
    }
    return _knowing(
        replace(
            mapping,
            attributes=tuple(result),
            ignored=_regrouped_ignored(mapping, moved, ignored, set(old_name) | set(old_name.values())),
            treatments=_regrouped_treatments(mapping, moved, old_name),
            placements=tuple(placements.values()),
            confirmed=True,
        ),
        home,
    )


def ignored_columns(mapping: ColumnMapping) -> dict[str, Why]:
    """Why each column is ignored, whether alone or with its attribute."""
    ignored = dict(mapping.ignored)
    whole = {c: ignored[a.name] for a in mapping.attributes if a.name in ignored for c in a.measured}
    names = {attribute.name for attribute in mapping.attributes}
    return {name: why for name, why in ignored.items() if name not in names} | whole


def _regrouped_ignored(
    mapping: ColumnMapping, moved: list[Variable], reasons: dict[str, Why], touched: set[str]
) -> tuple[tuple[str, Why], ...]:
    ignored = {name: why for name, why in mapping.ignored if name not in touched}
    for variable in moved:
        own = {column: reasons[column] for column in variable.measured if column in reasons}
        is_whole = own and len(own) == len(variable.measured)
        ignored |= {variable.name: own[variable.measured[-1]]} if is_whole else own
    return tuple(ignored.items())


def _regrouped_treatments(
    mapping: ColumnMapping, moved: list[Variable], old_name: dict[str, str]
) -> tuple[Treatment, ...]:
    """Columns that become one attribute pool their codes."""
    touched = set(old_name.values())
    treatments = {t.name: t for t in mapping.treatments if t.name not in touched}
    for variable in moved:
        parts = [mapping.treatment(name) for name in dict.fromkeys(old_name[c] for c in variable.measured)]
        codes: dict[str, Any] = {
            field: tuple(dict.fromkeys(code for part in parts for code in getattr(part, field)))
            for field in _CODE_LISTS
        }
        pooled = Treatment(
            variable.name,
            next((part.kind for part in parts if part.kind), None),
            next((part.order for part in parts if part.order), ()),
            is_class=any(part.is_class for part in parts),
            **codes,
        )
        if pooled != Treatment(variable.name):
            treatments[variable.name] = pooled
    return tuple(treatments.values())


def _knowing(mapping: ColumnMapping, columns: Iterable[str]) -> ColumnMapping:
    if mapping.known is None:
        return mapping
    return replace(mapping, known=tuple(dict.fromkeys(chain(mapping.known, columns))))


def with_waves(mapping: ColumnMapping, waves: Sequence[str]) -> ColumnMapping:
    """Reorder, add and remove waves by label. The columns of a removed wave are ignored."""
    if len(set(waves)) < len(waves) or not all(label.strip() for label in waves):
        raise InputError("Each wave needs a name of its own.")
    for wave, label in enumerate(mapping.waves):
        if label not in waves:
            mapping = _emptied(mapping, wave, next((w for w in mapping.waves[wave:] if w in waves), None))
    attributes = (Variable(a.name, _on_axis(mapping.waves, a.columns, waves)) for a in mapping.attributes)
    return replace(mapping, waves=tuple(waves), attributes=tuple(attributes), confirmed=True)


def _emptied(mapping: ColumnMapping, wave: int, following: str | None) -> ColumnMapping:
    """What became known at this wave now counts as known at the following one."""
    label, ignored = mapping.waves[wave], ignored_columns(mapping)
    orphans = [column for attribute in mapping.attributes if (column := attribute.columns[wave])]
    cleared = (
        replace(a, columns=(*a.columns[:wave], None, *a.columns[wave + 1 :])) for a in mapping.attributes
    )
    mapping = with_attributes(mapping, cleared, ())
    placements = (
        replace(p, when="wave" if following else "later", wave=following or "") if p.wave == label else p
        for p in mapping.placements
    )
    mapping = replace(mapping, placements=tuple(placements))
    return with_ignored(mapping, (c for c in orphans if c not in ignored), Why("removed_wave", label))


def without_wave(mapping: ColumnMapping, label: str) -> ColumnMapping:
    return with_waves(mapping, [other for other in mapping.waves if other != label])


def with_wave_renamed(mapping: ColumnMapping, old: str, new: str) -> ColumnMapping:
    return with_waves_renamed(mapping, {old: new.strip()})


def with_waves_renamed(mapping: ColumnMapping, names: dict[str, str]) -> ColumnMapping:
    waves = tuple(names.get(label, label) for label in mapping.waves)
    placements = (replace(p, wave=names.get(p.wave, p.wave)) for p in mapping.placements)
    return with_waves(replace(mapping, waves=waves, placements=tuple(placements)), waves)


def reversed_waves(mapping: ColumnMapping) -> ColumnMapping:
    """Swap oldest and newest. Each wave keeps its label, so that it still matches its columns' names."""
    return with_waves(mapping, mapping.waves[::-1])


def with_grouping(mapping: ColumnMapping, grouping: Grouping, columns: Collection[str]) -> ColumnMapping:
    """Add a suggestion, or what a pattern found. It replaces a smaller guess that it does not fit."""
    grouped, names = mapping.grouped, {attribute.name for attribute in mapping.attributes}
    grouping = completed(grouping, (column for column in columns if column not in grouped))
    claimed = {column for cells in grouping.groups.values() for column in cells if column}
    others = [a for a in mapping.attributes if not set(a.measured) <= claimed]
    own_waves = _as_in_the_grid(grouping, mapping)
    is_extension = bool(claimed & grouped.keys() and claimed - grouped.keys())
    if set(own_waves) <= set(mapping.waves):
        waves = list(mapping.waves)
    elif (merged := order_times([*mapping.waves, *own_waves])) is not None:
        is_backwards = len(mapping.waves) > 1 and [w for w in merged if w in mapping.waves] != list(
            mapping.waves
        )
        waves = merged[::-1] if is_backwards else merged
    elif is_extension and set(mapping.waves) & set(own_waves):
        waves = _interleaved(mapping.waves, own_waves)
    elif not others or (not mapping.confirmed and len(grouped) <= len(claimed)):
        mapping, others = _without_grid(mapping, columns), []
        waves = list(own_waves := grouping.waves)
    elif len(own_waves) == len(mapping.waves):
        waves, own_waves = list(mapping.waves), mapping.waves
    else:
        raise InputError(
            f"These waves ({text.listed(own_waves)}) do not line up with the grid's "
            f"({text.listed(mapping.waves)}). Put the columns into the grid by hand."
        )
    mapping = with_waves(mapping, waves)
    rows = {attribute.name: list(attribute.columns) for attribute in mapping.attributes}
    owner = {column: attribute.name for attribute in mapping.attributes for column in attribute.measured}
    added = []
    for name, cells in grouping.groups.items():
        row = _on_axis(own_waves, cells, waves)
        host = next((owner[column] for column in row if column in owner), name if name in names else None)
        old = rows.get(host or "")
        if old and all(None in pair or pair[0] == pair[1] for pair in zip(old, row, strict=True)):
            old[:] = [kept or column for kept, column in zip(old, row, strict=True)]
        else:
            added.append(Variable(name, row))
    taken = {column for attribute in added for column in attribute.measured}
    old_rows = (Variable(name, tuple(cells)) for name, cells in rows.items())
    kept = [a for a in old_rows if not a.measured or not taken.issuperset(a.measured)]
    return with_attributes(mapping, [*kept, *added], columns)


def _interleaved(waves: Sequence[str], others: Sequence[str]) -> list[str]:
    """Each new label goes after the one that it follows among the others."""
    shared = [label for label in others if label in waves]
    is_backwards = shared != [label for label in waves if label in shared]
    merged, place = list(waves), 0
    for label in others[::-1] if is_backwards else others:
        if label not in merged:
            merged.insert(place, label)
        place = merged.index(label) + 1
    return merged


def _as_in_the_grid(grouping: Grouping, mapping: ColumnMapping) -> tuple[str, ...]:
    """The grouping's waves, under the names that the user has given them, if it only adds to the grid."""
    grouped = mapping.grouped
    pairs = {
        (label, mapping.waves[grouped[column]])
        for cells in grouping.groups.values()
        for label, column in zip(grouping.waves, cells, strict=True)
        if column in grouped
    }
    names = dict(pairs)
    renamed = tuple(names.get(label, label) for label in grouping.waves)
    is_plain = mapping.confirmed and len(names) == len(pairs) and len(set(renamed)) == len(renamed)
    return renamed if is_plain else grouping.waves


def _without_grid(mapping: ColumnMapping, columns: Collection[str]) -> ColumnMapping:
    """Its columns become a suggestion again."""
    emptied = with_attributes(mapping, [], columns)
    return replace(emptied, waves=(), placements=tuple(p for p in emptied.placements if p.when != "wave"))


def with_ignored(mapping: ColumnMapping, names: Iterable[str], reason: Why | str | None) -> ColumnMapping:
    """Ignore variables or columns for a reason, which may be in your own words. None uses them again."""
    names = list(names)
    cells = {attribute.name: attribute.measured for attribute in mapping.attributes}
    ignored: dict[str, Why | None] = dict(mapping.ignored)
    ignored |= {column: None for name in names for column in cells.get(name, ()) if column in ignored}
    ignored |= dict.fromkeys(names, Why("chosen", reason) if isinstance(reason, str) else reason)
    return replace(mapping, ignored=tuple((name, why) for name, why in ignored.items() if why is not None))


def with_ids(mapping: ColumnMapping, ids: Sequence[str]) -> ColumnMapping:
    """Choose what identifies a person in a wide file. With nothing, each row is another person."""
    mapping = with_ignored(mapping, ids[-1:], IDENTIFIES)
    return replace(mapping, ids=tuple(ids), drop_identical=False, maybe_long=None)


def with_kept(mapping: ColumnMapping, columns: Iterable[str]) -> ColumnMapping:
    """The user says that these were known at the start. One in the grid was known at its own wave."""
    grouped = mapping.grouped
    return with_placements(
        mapping, (Placement(column, "wave" if column in grouped else "start", CHOSEN) for column in columns)
    )


def with_known_at(mapping: ColumnMapping, columns: Iterable[str], wave: str | None) -> ColumnMapping:
    """The user says that these became known at a wave, or with None, after all the waves."""
    if wave is not None and wave not in mapping.waves:
        raise InputError(f"There is no wave “{wave}”.")
    grouped = mapping.grouped  # a column in the grid has its wave there
    return with_placements(
        mapping,
        (
            Placement(c, "wave" if wave else "later", CHOSEN, wave if wave and c not in grouped else "")
            for c in columns
        ),
    )


def with_placements(mapping: ColumnMapping, placements: Iterable[Placement]) -> ColumnMapping:
    """Each takes the place of its column's earlier one."""
    by_column = {placement.column: placement for placement in chain(mapping.placements, placements)}
    return replace(mapping, placements=tuple(by_column.values()))


def without_suggestion(mapping: ColumnMapping, suggestion: Grouping) -> ColumnMapping:
    """The user says that these are no waves. That does not say when they were known."""
    return replace(mapping, not_waves=tuple(dict.fromkeys(chain(mapping.not_waves, suggestion.columns))))


def with_treatment(mapping: ColumnMapping, name: str, **changes: Any) -> ColumnMapping:
    others = (treatment for treatment in mapping.treatments if treatment.name != name)
    return replace(mapping, treatments=(*others, replace(mapping.treatment(name), **changes)))


def with_code(mapping: ColumnMapping, names: Iterable[str], code: str, is_gap: bool) -> ColumnMapping:
    """Decide, for these variables, on a code that was found or is in doubt."""
    treatments = {treatment.name: treatment for treatment in mapping.treatments}
    for own in map(mapping.treatment, names):
        real = tuple(value for value in own.real_values if value != code)
        if not is_gap:
            treatments[own.name] = replace(own, real_values=(*real, code))
        else:
            treatments[own.name] = replace(
                own, real_values=real, found_codes=tuple(dict.fromkeys((*own.found_codes, code)))
            )
    return replace(mapping, treatments=tuple(treatments.values()))


def _on_axis(
    waves: Sequence[str], cells: Sequence[str | None], axis: Sequence[str]
) -> tuple[str | None, ...]:
    column_at = dict(zip(waves, cells, strict=True))
    return tuple(column_at.get(label) for label in axis)
