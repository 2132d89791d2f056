"""Dates that a spreadsheet has left as its own count of days."""

import datetime
import re

import pandas as pd
from pandas.api.types import is_numeric_dtype

SERIALS = 3_000, 73_000  # from 1908 to 2099
_DAY_ZERO = datetime.datetime(1899, 12, 30)
_DATE_NAME = re.compile(r"(?i)(?<![a-z])(date|datum|fecha|dob|dt)|(date|datum)(?![a-z])")


def date_of_serial(serial: float) -> datetime.datetime:
    return _DAY_ZERO + datetime.timedelta(seconds=round(serial * 86_400))


def holds_serials(column: pd.Series) -> bool:
    """Only the name can tell them from other numbers."""
    is_named = _DATE_NAME.search(str(column.name)) is not None
    return (
        is_named
        and is_numeric_dtype(column)
        and bool(SERIALS[0] <= column.min() <= column.max() <= SERIALS[1])
    )


def as_dates(column: pd.Series) -> pd.Series:
    """Written as other dates are."""
    dates = {
        serial: str(date_of_serial(serial)).removesuffix(" 00:00:00")
        for serial in column.dropna().unique().tolist()
    }
    return column.map(dates).astype("str")
