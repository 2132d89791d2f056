"""Find static columns that tell how long a person was followed. They are known only afterwards."""

from __future__ import annotations

import re

import pandas as pd
from pandas.api.types import is_numeric_dtype

from ..study import Mapping
from .layouts import words_in
from .long import People

_SAMPLE_ROWS = 3000
_FEWEST_PEOPLE = 30
_SPAN = "(time|duration|length|days|weeks|months|years)"
_END = "(fu|followup|surv|survival|os|pfs|dfs|rfs|censor|censoring|event|death)"
_NAME = re.compile(f"(overall|total)?({_END}(in)?{_SPAN}{{1,2}}|{_SPAN}(to|of|until)?(last)?{_END}){_SPAN}?")


class FollowUp:
    def __init__(self, people: People, mapping: Mapping) -> None:
        self._frame = people.table.frame.head(_SAMPLE_ROWS)
        self._is_time = people.last_time is not None
        if people.last_time is not None:
            self._amount = pd.Series(people.last_time[:_SAMPLE_ROWS], self._frame.index)
        else:
            columns = [column for attribute in mapping.attributes for column in attribute.measured]
            self._amount = self._frame[columns].notna().sum(axis=1)
        self._varies = self._amount.nunique() > 2

    def is_told_by(self, name: str) -> bool:
        if not is_numeric_dtype(self._frame[name]):
            return False
        if _NAME.fullmatch("".join(words_in(name))):
            return True
        if not self._varies:
            return False
        values = self._frame[name].dropna()
        amount = self._amount[values.index]
        if len(values) < _FEWEST_PEOPLE or values.nunique() <= 2 or amount.nunique() < 2:
            return False
        correlation = values.rank().corr(amount.rank())
        # Survival is often known from a register long after the last visit, which weakens the link.
        outlasts_visits = self._is_time and (values >= amount).mean() >= 0.98
        return abs(correlation) >= 0.8 or (outlasts_visits and correlation >= 0.5)
