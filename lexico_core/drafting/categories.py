"""Whole numbers that are plainly names of categories, such as region or occ_code."""

from __future__ import annotations

from pandas.api.types import is_numeric_dtype

from ..cohort.coding import MAX_LEVELS
from ..cohort.people import People
from ..data.editing import with_treatment
from ..names import vocabulary as v
from ..names.tokenizer import words_in
from ..study import ColumnMapping, Variable

_OF_A_CATEGORY = v.CATEGORY | v.QUALIFIER


def with_named_categories(people: People, mapping: ColumnMapping) -> ColumnMapping:
    for variable in mapping.variables(people.table.frame.columns):
        is_open = mapping.treatment(variable.name).kind is None
        if is_open and _is_named_like_a_code(variable.name) and _holds_codes(people, variable):
            mapping = with_treatment(mapping, variable.name, kind="unordered")
    return mapping


def numbers_as_categories(people: People, mapping: ColumnMapping) -> list[str]:
    """The variables in use that hold numbers, and are read as unordered categories."""
    frame, ignored = people.table.frame, dict(mapping.ignored)
    return [
        variable.name
        for variable in mapping.variables(frame.columns)
        if mapping.treatment(variable.name).kind == "unordered" and variable.name not in ignored
        if all(column in frame and is_numeric_dtype(frame[column]) for column in variable.measured)
    ]


def _is_named_like_a_code(name: str) -> bool:
    is_a_category = v.CATEGORY.is_in(name) and not _OF_A_CATEGORY.removed_from(name)
    return is_a_category or any(map(v.CODE.is_all_of, words_in(name)[-1:]))


def _holds_codes(people: People, variable: Variable) -> bool:
    cells = people.table.frame[variable.measured]
    if not all(map(is_numeric_dtype, cells.dtypes)) or people.table.value_labels.keys() & set(cells):
        return False
    values = cells.stack().dropna().unique().astype(float)
    if 0 in values and v.ALSO_COUNTED.is_all_of(words_in(variable.name)[-1]):
        return False
    return 3 <= len(values) <= min(MAX_LEVELS, len(cells) / 2) and bool((values % 1 == 0).all())
