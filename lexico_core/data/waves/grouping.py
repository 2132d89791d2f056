"""Series of columns, and their layout as a grid of attributes by waves."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from lexico_core.data.waves.times import Time, arrange


@dataclass(frozen=True)
class Grouping:
    """Each attribute's column at each wave, oldest first, with None for a gap. `reason` voices any doubt."""

    waves: tuple[str, ...]
    groups: dict[str, list[str | None]]
    reason: str = ""
    is_likely: bool = True  # False where the names more often mean items or readings than waves

    @property
    def columns(self) -> list[str]:
        return [column for cells in self.groups.values() for column in cells if column]


class Series(NamedTuple):
    """The columns that may be one attribute over time."""

    stem: str
    columns: dict[Time, str]


class Proposal(NamedTuple):
    """Series on one scale. It is confident if it has no `doubt`; more `evidence` beats more columns."""

    series: list[Series]
    evidence: int
    doubt: str = ""

    def times(self) -> list[Time]:
        return list(dict.fromkeys(time for series in self.series for time in series.columns))

    def size(self) -> int:
        return sum(len(series.columns) for series in self.series)


# Evidence, weakest first.
LOOKALIKE, GUESSED, SHARED, NAMED = range(4)


class Header:
    """The columns of a file by their text, which is what the detection works on."""

    def __init__(self, column_names: Iterable[Any]) -> None:
        self.given: dict[str, Any] = {}
        for name in column_names:
            self.given.setdefault(str(name), name)
        self._position = {text: position for position, text in enumerate(self.given)}

    def without(self, texts: Collection[str]) -> list[Any]:
        return [name for text, name in self.given.items() if text not in texts]

    def lay_out(
        self, all_series: Sequence[Series], axis: Sequence[Time], reason: str, labels: Mapping[Time, str]
    ) -> Grouping:
        """The grid, with attributes in the order of the file. `labels` overrides the times' own."""
        named: dict[str, Series] = {}
        copies: dict[str, int] = {}
        for series in all_series:
            attribute = stem = series.stem or "value"
            while attribute in named:
                copies[stem] = copies.get(stem, 1) + 1
                attribute = f"{stem} ({copies[stem]})"
            named[attribute] = series
        wave_of = {time: wave for wave, time in enumerate(axis)}
        groups: dict[str, list[str | None]] = {}
        for attribute in sorted(
            named, key=lambda a: min(map(self._position.__getitem__, named[a].columns.values()))
        ):
            row = groups.setdefault(attribute, [None] * len(axis))
            for time, column in named[attribute].columns.items():
                row[wave_of[time]] = self.given[column]
        return Grouping(tuple(labels.get(time, time.label) for time in axis), groups, reason)


def without_overlap(all_series: Iterable[Series], taken: Iterable[str] = ()) -> list[Series]:
    """Give each column to the longest series that wants it, or to the earlier of two as long."""
    used, kept = set(taken), []
    for series in sorted(all_series, key=lambda series: -len(series.columns)):
        if used.isdisjoint(series.columns.values()):
            used.update(series.columns.values())
            kept.append(series)
    return kept


def with_order_checked(proposal: Proposal) -> Proposal:
    return proposal._replace(doubt=proposal.doubt or arrange(proposal.times())[1])
