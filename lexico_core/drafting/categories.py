"""Whole numbers that are plainly names of categories, such as region or occ_code."""

from __future__ import annotations

from pandas.api.types import is_numeric_dtype

from ..cohort.coding import MAX_LEVELS
from ..cohort.names import words_in
from ..cohort.people import People
from ..data.editing import with_treatment
from ..study import ColumnMapping, Variable

_CODE = {"code", "codes", "cd"}
_UNORDERED = set(
    "region regions province county district country nation nationality nacionality birthplace city "
    "town municipality zip zipcode postcode site centre center clinic hospital occupation occ "
    "industry sector profession race ethnicity ethnic religion denomination party marital course "
    "diagnosis".split()
)
_MAY_BE_COUNTED = {"hospital", "clinic", "diagnosis", "course", "party"}
# Any other word, as in days_in_hospital or state_anxiety, may make an amount of it.
_QUALIFYING = set(
    "of s status group type category birth origin residence home main current mother father mothers "
    "fathers census study primary".split()
)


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
    words = list(words_in(name))
    return bool(words) and (
        words[-1] in _CODE or (not _UNORDERED.isdisjoint(words) and set(words) <= _UNORDERED | _QUALIFYING)
    )


def _holds_codes(people: People, variable: Variable) -> bool:
    cells = people.table.frame[variable.measured]
    if not all(map(is_numeric_dtype, cells.dtypes)) or people.table.value_labels.keys() & set(cells):
        return False
    values = cells.stack().dropna().unique().astype(float)
    if 0 in values and words_in(variable.name)[-1] in _MAY_BE_COUNTED:
        return False
    return 3 <= len(values) <= min(MAX_LEVELS, len(cells) / 2) and bool((values % 1 == 0).all())
