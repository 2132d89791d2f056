"""One kind of evidence on when a column became known.

Sure evidence places a column. A hint never does: it speaks against using the column unasked.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from .. import text
from .case import Case


class Finding(NamedTuple):
    column: str
    about: str = ""  # the attribute, the column or the time that shows it
    wave: int | None = None  # at which sure evidence places it; None is the start


@dataclass(frozen=True, eq=False)
class Rule:
    code: str
    is_sure: bool
    sentence: str  # with a place for what a finding is `about`
    find: Callable[..., Iterable[Finding]]  # from a case and the thresholds, by their names
    # Names of columns, or for a rule about values, what the columns hold. The tests make and try each.
    examples: tuple[str, ...]
    near_misses: tuple[str, ...]
    thresholds: Mapping[str, float] = field(default_factory=dict)
    # "answers" are found among any columns of the outcome's own time, and "attributes" in the grid.
    looks_at: Literal["static columns", "attributes", "answers"] = "static columns"

    def findings(self, case: Case) -> list[Finding]:
        return list(self.find(case, **self.thresholds))

    def says(self, about: str = "") -> str:
        return self.sentence.format(text.quote(about))
