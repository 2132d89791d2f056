"""Recognise a file with one row for each visit, from its values. Names only break ties.

The rows of one person are alike in most things, but never in their time. So a person's id and a time show
themselves as two columns that agree together on far fewer pairs of rows than chance would give.
"""

from __future__ import annotations

import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from .. import text
from ..cohort.clock import MAX_WAVES, holds_dates, person_numbers
from ..cohort.people import ranks_in
from ..cohort.redcap import export_of
from ..data.waves import order_times
from ..engine.tree import Indices
from ..errors import InputError, OpenQuestion
from ..names.roles import group_numbered_by, is_id, is_person, is_row_number, is_time_of_visit
from ..names.vocabulary import BIRTH, SEX
from ..study import ColumnMapping, LongLayout
from .windows import MOST_REGULAR_WAVES, suggest_windows

_MOST_IDS, _MOST_COLUMNS, _MOST_ROWS = 8, 200, 2000  # that are tried
_MOST_VISITS = 200  # on average
_FEWEST_PEOPLE = 5
_MOST_SEXES = 4  # more values make it a share, as of the men in a state
_BEYOND_CHANCE = 5  # standard deviations
FEW_CLASHES = 0.1


class Guess(NamedTuple):
    layout: LongLayout  # without a time, if rows belong together but nothing orders them
    is_sure: bool


class _Reading(NamedTuple):
    merit: tuple[int, ...]
    ids: tuple[str, ...]
    time: str
    is_sure: bool


def guess_layout(frame: pd.DataFrame) -> Guess | None:
    """None if each row seems to be another person."""
    if redcap := _redcap_layout(frame):
        return Guess(redcap, True)
    sizes = {name: _group_sizes(frame[name]) for name in sorted(frame)}
    keys = [
        name for name in filter(is_id, sizes) if len(sizes[name]) == len(frame) and not is_row_number(name)
    ]
    repeating = [name for name, own in sizes.items() if _may_be_people(name, len(own), len(frame))]
    # Most of an id's values repeat, and few of a measure's do.
    repeating.sort(key=lambda name: (not is_id(name), -(sizes[name] > 1).mean() * (sizes[name] > 1).sum()))
    readings = list(filter(None, (_read(frame, name, keys) for name in repeating[:_MOST_IDS])))
    if not readings:
        return None
    _, ids, time, is_sure = max(readings)
    return Guess(proposed_layout(frame, ids, time) if time else LongLayout(ids, ""), is_sure)


def check_layout(mapping: ColumnMapping) -> None:
    """Rows of one person on both sides of a split would flatter any model."""
    if (layout := mapping.maybe_long) is not None:
        flags = [word for name in layout.ids for word in ("--id", name)] + ["--time", layout.time or "COL"]
        raise OpenQuestion(
            f"Is each row another person? The rows with the same {text.quoted(layout.ids)} may be "
            "the visits of one.",
            "data",
            f"--wide if each row is another person, or else {shlex.join(flags)}",
        )


def proposed_layout(frame: pd.DataFrame, ids: tuple[str, ...], time: str) -> LongLayout:
    """Rows of one time have no last, so they are averaged."""
    try:
        windows = suggest_windows(frame, ids, time) if ids and time not in ids else ()
    except InputError:  # reshaping will say what is wrong with the times
        windows = ()
    return LongLayout(ids, time, windows, "last" if windows else "mean")


def _may_be_people(name: str, n_values: int, n_rows: int) -> bool:
    is_open = is_id(name) or (n_values >= _FEWEST_PEOPLE and not is_time_of_visit(name))
    return is_open and max(2, n_rows / _MOST_VISITS) <= n_values <= _most_people(name, n_rows)


def _most_people(name: str, n_rows: int) -> float:
    return n_rows * (0.95 if is_id(name) else 0.8)


def _group_sizes(cells: pd.Series) -> Indices:
    """How many rows have each value. None are counted if the first rows show that it identifies nobody."""
    first = cells.head(10 * _MOST_VISITS)
    has_fractions = is_numeric_dtype(cells) and (first.to_numpy(float, na_value=0) % 1 > 0).any()
    if not is_id(str(cells.name)) and (has_fractions or first.nunique() < _FEWEST_PEOPLE):
        return np.empty(0, dtype=np.intp)
    sizes = cells.value_counts(sort=False).to_numpy()
    return sizes[sizes > 0]


def _read(frame: pd.DataFrame, name: str, keys: list[str]) -> _Reading | None:
    """With this column as the id. `keys` are named like ids too, and never repeat."""
    rows = _Rows.of(frame, (name,))
    is_a_group = bool(group_numbered_by(name))
    if rows.n_people > _most_people(name, len(rows.frame)) or (
        any(map(is_person, keys)) and not is_person(name)
    ):
        return None
    if second := rows.second_id(frame):
        rows = _Rows.of(frame, (second, name))
    if rows.are_several_people:
        return None
    is_named = is_id(name) and not is_a_group and not is_row_number(name)
    has_rival, times = bool(keys) and not is_person(name), rows.times()
    if not times:
        is_open = not (has_rival or is_a_group) and (rows.look_like_people or (is_named and rows.constant))
        return _Reading((0,), rows.ids, "", False) if is_open else None
    time = times[0]
    is_tidy, is_a_time = rows.clashes(time) <= FEW_CLASHES, rows.reads_as_time(time)
    has_steps = is_numeric_dtype(frame[time]) and rows.frame[time].nunique() > 2
    if not (is_tidy or is_named):
        return None
    if not is_a_time and (is_a_group or has_rival) and not (has_steps and rows.constant):
        return None
    if is_a_time:
        is_sure = rows.avoidance(time) >= _BEYOND_CHANCE or (is_named and rows.is_plausible(time))
    else:  # a household's members and a trial's treatments are spread in the same way
        is_alone = all(rows.orders_alike(time, other) for other in times if rows.is_as_good(other, time))
        is_sure = is_tidy and is_alone and has_steps and not is_a_group and bool(is_named or rows.constant)
    merit = 1, is_named, is_tidy, is_a_time, len(rows.constant), rows.n_people
    return _Reading(merit, rows.ids, time, is_sure and not has_rival)


@dataclass(frozen=True, eq=False)
class _Rows:
    """All the rows of some of the people, if these columns were what identifies a person."""

    ids: tuple[str, ...]
    frame: pd.DataFrame
    person: Indices

    @staticmethod
    def of(frame: pd.DataFrame, ids: tuple[str, ...]) -> _Rows:
        ranks = ranks_in(frame[ids[-1]])
        others = [name for name in frame if name not in ids and not is_row_number(name)]
        others.sort(key=lambda name: (not is_time_of_visit(name), name))
        is_drawn = (ranks >= 0) & (ranks % -(-len(frame) // _MOST_ROWS) == 0)
        some = frame.loc[is_drawn, [*ids, *others[:_MOST_COLUMNS]]].dropna(subset=list(ids))
        # Copies of a row are no visits. But without an id, like rows may well be different people.
        some = some.drop_duplicates() if is_id(ids[-1]) else some
        return _Rows(ids, some, person_numbers(some, ids))

    @property
    def n_people(self) -> int:
        return int(self.person.max(initial=-1)) + 1

    @cached_property
    def ranks(self) -> dict[str, Indices]:
        """Of the columns that nearly every row has."""
        ranks = {name: ranks_in(self.frame[name]) for name in self.frame if name not in self.ids}
        return {name: own for name, own in ranks.items() if (own >= 0).mean() >= 0.9 and own.max() > 0}

    def _agreement(self, values: Indices, person: Indices) -> tuple[float, float, float]:
        """Pairs of rows of one person, those of them that agree, and how many would by chance."""
        values, person = values[values >= 0], person[values >= 0]
        n_pairs = _pairs(person)
        chance = _pairs(values) / max(1, len(values) * (len(values) - 1) / 2)
        return n_pairs, _pairs(person * (values.max() + 1) + values), n_pairs * chance

    def avoidance(self, name: str) -> float:
        """By how many standard deviations a person's rows are less often near each other than by chance."""
        ranks, n_bins = self.ranks[name], 4 * len(self.frame) // self.n_people
        if ranks.max() >= n_bins:
            ranks = np.where(ranks < 0, -1, np.searchsorted(np.sort(ranks), ranks) * n_bins // len(ranks))
        n_pairs, agreeing, expected = self._agreement(ranks, self.person)
        return (expected - agreeing) / np.sqrt(max(expected * (1 - expected / max(n_pairs, 1)), 1))

    def clashes(self, *names: str) -> float:
        """The share of the rows that repeat a person and these values."""
        return 1 - (int(self._groups(*names).max()) + 1) / len(self.frame)

    def _groups(self, *names: str) -> Indices:
        groups = self.person
        for name in names:
            groups = pd.factorize(groups * (len(groups) + 1) + self.ranks[name] + 1)[0]
        return groups

    def _constant_within(self, person: Indices) -> Iterator[str]:
        for name, ranks in self.ranks.items():
            n_pairs, agreeing, expected = self._agreement(ranks, person)
            if agreeing >= 0.98 * n_pairs and expected <= 0.9 * n_pairs and n_pairs - expected >= 10:
                yield name

    @cached_property
    def constant(self) -> list[str]:
        return list(self._constant_within(self.person))

    @cached_property
    def traits(self) -> list[str]:
        """The constant columns that are not worked out from the id, as an age group is from the age."""
        order = np.argsort(ranks_in(self.frame[self.ids[-1]]))
        changes = {name: np.diff(self.ranks[name][order]) for name in self.constant}
        return [
            name
            for name, own in changes.items()
            if min((own > 0).sum(), (own < 0).sum()) >= self.n_people / 10
        ]

    @property
    def look_like_people(self) -> bool:
        """Many small groups, each with traits of its own."""
        sizes = np.bincount(self.person)
        return len(sizes) >= 20 and (sizes > 1).mean() >= 0.7 and sizes.mean() <= 20 and len(self.traits) >= 2

    @property
    def are_several_people(self) -> bool:
        """The rows of one id differ in their sex, or their sites tell them all apart."""
        named = (ranks for name, ranks in self.ranks.items() if SEX.is_all_of(name))
        sexes = [self._agreement(ranks, self.person) for ranks in named if ranks.max() < _MOST_SEXES]
        sites = filter(group_numbered_by, self.ranks)
        is_mixed = any(agreeing < 0.9 * n_pairs for n_pairs, agreeing, _ in sexes)
        return is_mixed or any(self.clashes(name) == 0 for name in sites)

    def is_plausible(self, time: str) -> bool:
        """Where names speak for a layout, weak evidence is enough. A time to an event gives none."""
        is_regular = self.ranks[time].max() < MOST_REGULAR_WAVES or holds_dates(self.frame[time])
        return self.n_people <= 0.8 * len(self.frame) and (is_regular or self.avoidance(time) > 2)

    def reads_as_time(self, name: str) -> bool:
        is_spelled_out = not is_numeric_dtype(self.frame[name]) and self._has_order(name)
        return is_time_of_visit(name) or (is_spelled_out and not BIRTH.is_in(name))

    def _has_order(self, name: str) -> bool:
        cells = self.frame[name]
        if is_numeric_dtype(cells) or holds_dates(cells):
            return True
        return (
            self.ranks[name].max() < MAX_WAVES
            and order_times(list(map(str, cells.dropna().unique()))) is not None
        )

    def times(self) -> list[str]:
        """The likeliest first."""
        is_vouched_for = is_id(self.ids[-1]) or self.look_like_people
        most_clashes = 1 if is_person(self.ids[-1]) else FEW_CLASHES
        found = [
            name
            for name in self.ranks
            if not is_id(name) and not group_numbered_by(name)
            if self.avoidance(name) >= _BEYOND_CHANCE
            or (is_vouched_for and self.reads_as_time(name) and self.clashes(name) <= most_clashes)
        ]
        return sorted(
            found, key=lambda name: (*self._merit(name), self.ranks[name].max(), self.clashes(name), name)
        )

    def _merit(self, name: str) -> tuple[bool, ...]:
        is_irregular = self.ranks[name].max() >= MOST_REGULAR_WAVES
        return (
            self.clashes(name) > FEW_CLASHES,
            not self.reads_as_time(name),
            not self._has_order(name),
            is_irregular,
        )

    def is_as_good(self, name: str, other: str) -> bool:
        return self._merit(name) == self._merit(other)

    def orders_alike(self, name: str, other: str) -> bool:
        order = np.lexsort((self.ranks[other], self.ranks[name], self.person))
        steps = np.diff(self.ranks[other][order])[np.diff(self.person[order]) == 0]
        return bool((steps < 0).mean() <= FEW_CLASHES)

    def second_id(self, whole: pd.DataFrame) -> str | None:
        """An id may start again at each site. Then its rows differ in what a person's never do."""
        time = next(iter(self.times()), None) or next(filter(is_time_of_visit, self.ranks), None)
        if time is None or self.clashes(time) <= FEW_CLASHES:
            return None
        fitting = [
            name for name in self.ranks if name != time and self.clashes(time, name) <= FEW_CLASHES / 2
        ]
        fitting.sort(
            key=lambda name: (self.clashes(time, name), not group_numbered_by(name), self._groups(name).max())
        )
        for name in fitting[:_MOST_IDS]:
            person = self._groups(name)
            known = {name, *self.constant}
            parts_people = group_numbered_by(name) or not known.issuperset(self._constant_within(person))
            if person.max() < 0.6 * len(person) and parts_people:
                return name if whole.duplicated([name, time]).mean() > FEW_CLASHES else None
        return None


def _pairs(values: Indices) -> float:
    sizes = np.unique(values, return_counts=True)[1]
    return float((sizes * (sizes - 1)).sum() / 2)


def _redcap_layout(frame: pd.DataFrame) -> LongLayout | None:
    """By record and event. A project without events has its visits in a repeating form."""
    export = export_of(frame)
    times = [name for name in (export.event, export.instance) if name and frame[name].nunique() > 1]
    if not times or not export.instance:
        return None
    whole = [name for name in frame if name not in export and not frame[name].hasnans] or list(frame)
    return LongLayout(
        (max(whole, key=lambda name: is_id(name) * frame[name].nunique()),), times[0], (), "last"
    )
