"""The first draft of a study: waves, what to ignore and why, and a guess at the outcome."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from ..errors import InputError
from ..study import LongLayout, Mapping, Outcome, Task, Variable
from .coding import as_number, detect_coding, spell
from .editing import with_attributes, with_grouping, with_ignored
from .follow_up import FollowUp
from .layouts import is_named_like_id, words_in
from .long import People
from .waves import Grouping, detect_waves

MIXED = "numbers mixed with text"
_MAYBE_LATER = "may be from a later wave than the outcome"
_OUTCOME_WORDS = set(
    "target outcome label class y status default event died death dead diagnosis response result".split()
)
_MOST_CATEGORIES = 100
_MOST_CLASSES = 10
_SAMPLE_ROWS = 3000


def propose_mapping(people: People, long: LongLayout | None) -> Mapping:
    frame = people.table.frame
    if long is None:
        found = detect_waves(frame.columns)
        grouping = _with_lone_columns(Grouping(found.waves, found.groups), list(frame.columns))
        mapping = with_grouping(Mapping(), grouping, frame.columns)
    else:
        mapping = with_attributes(Mapping(people.waves), people.attributes, frame.columns)
    follow_up = FollowUp(people, mapping)
    ignored = []
    for variable in mapping.variables(frame.columns):
        reason = (
            "identifies a person"
            if long and variable.name in long.ids
            else why_ignore(people, variable, mapping)
        )
        if reason is None and variable.static and follow_up.is_told_by(variable.name):
            reason = "tells how long a person was followed, which can give the outcome away"
        if reason is not None:
            ignored.append((variable.name, reason))
    return replace(mapping, ignored=tuple(ignored))


def why_ignore(people: People, variable: Variable, mapping: Mapping) -> str | None:
    columns = [people.table.frame[name] for name in variable.measured]
    if all(map(is_numeric_dtype, columns)):
        arrays = [column.to_numpy(float, na_value=np.nan) for column in columns]
        if not any(np.fmin.reduce(values) < np.fmax.reduce(values) for values in arrays):
            return "empty" if all(np.isnan(values).all() for values in arrays) else "the same for everyone"
        return "an id or a row number" if _is_numeric_id(variable, arrays) else None
    counts = pd.concat([column.dropna().astype(object) for column in columns]).value_counts()
    if len(counts) <= 1:
        return "the same for everyone" if len(counts) else "empty"
    if len(counts) > 20 and is_named_like_id(variable.name):
        return "an id"
    if any(name in people.table.value_labels for name in variable.measured):
        return None
    codes = {code.casefold() for code in mapping.codes_of(variable.name)}
    spellings = [
        spell(value) for value in counts.index[:_SAMPLE_ROWS] if spell(value).casefold() not in codes
    ]
    words = [spelling for spelling in spellings if np.isnan(as_number(spelling))]
    if not words:
        return None
    if len(spellings) - len(words) >= max(8, 3 * len(words)):
        return f"{MIXED} such as “{words[0]}”; declare that as a missing code"
    if len(counts) > _MOST_CATEGORIES or len(counts) > max(15, counts.sum() / 2):
        return (
            "dates"
            if re.match(r"\d{1,4}[-/.]\d{1,2}[-/.]\d", words[0])
            else "free text, or too many categories"
        )
    return None


def reconsidered(people: People, mapping: Mapping) -> Mapping:
    """Use again each column whose stray text has since been declared as a missing code."""
    variables = {variable.name: variable for variable in mapping.variables(people.table.frame.columns)}
    for name, reason in mapping.ignored:
        if reason.startswith(MIXED) and name in variables:
            mapping = with_ignored(mapping, [name], why_ignore(people, variables[name], mapping))
    return mapping


def open_suggestions(columns: Iterable[str], mapping: Mapping) -> list[Grouping]:
    """The doubtful groupings of which nothing is in the grid yet."""
    grouped = {column for attribute in mapping.attributes for column in attribute.measured}
    return [
        suggestion
        for suggestion in detect_waves(columns).suggestions
        if all(grouped.isdisjoint(cells) for cells in suggestion.groups.values())
    ]


def guarded(mapping: Mapping, columns: Iterable[str], outcome: str) -> Mapping:
    """Ignore what would come after the outcome if a suggestion that is still open were right."""
    mapping = with_ignored(mapping, [name for name, why in mapping.ignored if why == _MAYBE_LATER], None)
    for suggestion in open_suggestions(columns, mapping):
        rows = suggestion.groups.values()
        for wave in (cells.index(outcome) for cells in rows if outcome in cells):
            later = [column for cells in rows for column in cells[wave + 1 :] if column]
            ignored = dict(mapping.ignored)
            mapping = with_ignored(mapping, [c for c in later if c not in ignored], _MAYBE_LATER)
    return mapping


def _is_numeric_id(variable: Variable, arrays: list[np.ndarray]) -> bool:
    values = np.concatenate(arrays) if not variable.static else arrays[0]
    if is_named_like_id(variable.name):
        values = values[~np.isnan(values)]
        return bool(
            (values == np.rint(values)).all() and len(pd.unique(values)) > min(20, len(arrays[0]) / 2)
        )
    if not variable.static or len(values) < 10 or len(set(values[:50])) < len(values[:50]):
        return False
    if not (values == np.rint(values)).all():
        return False
    fills_its_range = np.ptp(values) + 1 == len(values) == len(pd.unique(values))
    return bool(fills_its_range or (len(values) >= 50 and (np.diff(values) > 0).all()))


def _with_lone_columns(grouping: Grouping, columns: list[str]) -> Grouping:
    """Place grip_w3 in wave 3 even if there is no other grip column. As a static one it could leak.

    A stand-in, named as if a known attribute had been measured then, shows where it belongs.
    """
    grouped = {column for cells in grouping.groups.values() for column in cells if column}
    patterns: dict[str, str] = {}
    for name, cells in grouping.groups.items():
        for column in filter(None, cells):
            before, found, after = column.partition(name)
            if found and re.search(r"[^\W\d_]|\d{4}", before + after):
                before, after = (re.sub(r"\d+", r"\\d+", re.escape(part)) for part in (before, after))
                patterns.setdefault(f"({before})(.+?)({after})", name)
    stand_ins: dict[str, tuple[str, str]] = {}
    for pattern, name in list(patterns.items())[:20]:
        for column in columns:
            if column not in grouped and (match := re.fullmatch(pattern, column)):
                stand_ins.setdefault(column, (match[2], match[1] + name + match[3]))
    if not stand_ins:
        return grouping
    wider = detect_waves(
        [*(c for c in columns if c in grouped), *(stand_in for _, stand_in in stand_ins.values())]
    )
    wave_of = {column: wave for cells in wider.groups.values() for wave, column in enumerate(cells)}
    if not grouped <= wave_of.keys():
        return grouping
    groups = {name: [c if c in grouped else None for c in cells] for name, cells in wider.groups.items()}
    for column, (stem, stand_in) in stand_ins.items():
        # What was asked only at the first wave, such as sex, is static.
        if (wave := wave_of.get(stand_in, 0)) > 0:
            groups[column if stem in groups else stem] = [
                column if w == wave else None for w in range(len(wider.waves))
            ]
    used = [wave for wave in range(len(wider.waves)) if any(cells[wave] for cells in groups.values())]
    return Grouping(
        tuple(wider.waves[wave] for wave in used),
        {name: [cells[w] for w in used] for name, cells in groups.items()},
    )


def propose_outcome(people: People, mapping: Mapping, long: LongLayout | None) -> Outcome | None:
    """A column named like an outcome, or else the last usable one."""
    ignored = dict(mapping.ignored)
    place = {column: index for index, column in enumerate(people.table.frame.columns)}
    usable = [v for v in mapping.variables(place) if v.name not in ignored and v.measured]
    if len(usable) < 2 and not any(len(variable.measured) > 1 for variable in usable):
        return None
    best = max(
        usable, key=lambda v: (bool(_OUTCOME_WORDS.intersection(words_in(v.name))), place[v.measured[-1]])
    )
    return outcome_for(people, mapping, long, best.measured[-1])


def outcome_for(people: People, mapping: Mapping, long: LongLayout | None, column: str) -> Outcome:
    """The usual way to predict this column."""
    variable, wave = mapping.locate(column)
    task: Task = "classes"
    try:
        coding = detect_coding(people.table, variable, mapping)
        values = pd.Series(coding.numbers(people.table.frame[column])).dropna()
        if coding.kind == "numeric" and (values.nunique() > _MOST_CLASSES or (values % 1).any()):
            task = "number"
    except InputError:
        pass  # building the cohort will say what is wrong with the column
    # Someone who died or left has empty later windows, which would give a later outcome away.
    return Outcome(column, task, followed_only=bool(long and long.windows and wave is None))
