"""The first draft of a mapping: codes, people, waves, and what to ignore."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from ..cohort.clock import person_numbers
from ..cohort.coding import is_coded
from ..cohort.people import People
from ..data.amounts import as_number
from ..data.editing import with_attributes, with_grouping
from ..data.reading import Table
from ..data.waves import Grouping
from ..data.waves.known import fitting
from ..evidence.sure import goes_on
from ..names.roles import is_id, unit_in
from ..reasons import IDENTIFIES
from ..study import ColumnMapping, LongLayout
from .categories import with_named_categories
from .codes import Codes, find_codes, settled_by_the_file
from .ignoring import why_ignore
from .suggestions import open_suggestions

_MOST_CLASSES = 10


def with_long_codes(table: Table, long: LongLayout, mapping: ColumnMapping) -> ColumnMapping:
    """What reshaping must know first: each column's codes, and which columns hold classes."""
    names = [name for name in table.frame if name not in long.ids]
    found = {name: find_codes(table, name, [name]) for name in names}
    if long.time in found and set(long.ids) <= set(table.frame):
        found[long.time] = _codes_of_time(table, long, found[long.time])
    mapping = _with_found(mapping, found)
    treatments = {treatment.name: treatment for treatment in mapping.treatments}
    for name in names:
        cells = table.frame[name]
        if name != long.time and _holds_classes(cells[~is_coded(table, name, mapping.codes_of(name))]):
            treatments[name] = replace(mapping.treatment(name), is_class=True)
    return replace(mapping, treatments=tuple(treatments.values()))


def _codes_of_time(table: Table, long: LongLayout, found: Codes) -> Codes:
    """Week -2 is a screening visit, and so is any time that most people have."""
    person = person_numbers(table.frame, long.ids) if long.ids else np.zeros(len(table.frame), np.intp)
    is_day = unit_in(long.time) == "day"
    gaps = []
    for code in (*found.gaps, *found.doubtful):
        n_people = len(np.unique(person[is_coded(table, long.time, [code])]))
        is_numbered = not np.isnan(as_number(code))
        is_far = not -7 < as_number(code) < 77 and not (is_day and code == "-7")
        if is_far and (code in found.gaps or is_numbered) and (n_people < 0.7 * person.max() or code == "-9"):
            gaps.append(code)
    return Codes(gaps)


def _holds_classes(cells: pd.Series) -> bool:
    if len(pd.unique(cells.head(1000))) > _MOST_CLASSES + 1:
        return False
    counts = cells.value_counts()
    values = (
        counts.index.to_numpy()
        if is_numeric_dtype(cells)
        else np.array([as_number(str(v)) for v in counts.index])
    )
    return bool(
        0 < len(counts) <= _MOST_CLASSES and counts.sum() >= 4 * len(counts) and (values % 1 == 0).all()
    )


def with_wide_codes(table: Table, mapping: ColumnMapping, suggestions: Sequence[Grouping]) -> ColumnMapping:
    """A suggested series is judged as one, as it would be in the grid."""
    variables = {variable.name: variable.measured for variable in mapping.variables(table.frame.columns)}
    found: dict[str, Codes] = {}
    for suggestion in (suggestion for suggestion in suggestions if suggestion.is_likely):
        for name, cells in suggestion.groups.items():
            columns = [column for column in cells if column in variables and column not in found]
            if columns:
                pooled = find_codes(table, name, columns)
                for column in columns:
                    own = (
                        [c for c in part if is_coded(table, column, [c]).any()]
                        for part in (pooled.gaps, pooled.doubtful)
                    )
                    found[column] = Codes(*own)
    present = set(table.frame)
    for name, columns in variables.items():
        if name not in found and columns and not is_id(name) and present.issuperset(columns):
            found[name] = find_codes(table, name, columns)
    return _with_found(mapping, found)


def _with_found(mapping: ColumnMapping, found: dict[str, Codes]) -> ColumnMapping:
    settled_by_the_file(found.values())
    treatments = {treatment.name: treatment for treatment in mapping.treatments}
    for name, codes in found.items():
        own = mapping.treatment(name)
        if codes.gaps or codes.doubtful:
            gaps = tuple(dict.fromkeys((*own.found_codes, *codes.gaps)))
            treatments[name] = replace(own, found_codes=gaps, doubtful_codes=tuple(codes.doubtful))
    return replace(mapping, treatments=tuple(treatments.values()))


def propose_mapping(
    people: People, long: LongLayout | None, first: ColumnMapping, groupings: list[Grouping]
) -> ColumnMapping:
    """`first` has what was settled before the table had one row for each person."""
    columns = list(people.table.frame.columns)
    if long is None:
        mapping = with_grouping(first, _with_lone_columns(groupings[0], columns), columns)
        mapping = with_wide_codes(people.table, mapping, open_suggestions(people, mapping, groupings))
    else:
        mapping = with_attributes(ColumnMapping(people.waves), people.attributes, columns)
        mapping = replace(mapping, treatments=first.treatments, missing_codes=first.missing_codes)
    ids = long.ids if long else mapping.ids[-1:]
    reasons = {
        v.name: IDENTIFIES if v.name in ids else why_ignore(people, v, mapping)
        for v in mapping.variables(columns)
    }
    ignored = tuple((name, why) for name, why in reasons.items() if why is not None)
    return with_named_categories(
        people, replace(mapping, ignored=ignored, known=tuple(columns), confirmed=False)
    )


def _with_lone_columns(grouping: Grouping, columns: list[str]) -> Grouping:
    """grip_w3 goes into wave 3 even without another grip column. The 3 of grip3 says too little."""
    lone = {}
    for stem, cells in fitting(grouping, columns).items():
        column, *others = filter(None, cells)
        is_marked = any(map(str.isalpha, column.replace(stem, "", 1)))
        if is_marked and not others and cells[0] is None and not goes_on(stem):
            lone[column if stem in grouping.groups else stem] = cells
    return replace(grouping, groups=grouping.groups | lone)
