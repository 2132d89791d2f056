"""Read further names with the help of waves that are already known."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace

from lexico_core.data.waves.grouping import Grouping
from lexico_core.names import times as words

_WHOLE_WORDS = {
    "spo2",
    "sao2",
    "pao2",
    "paco2",
    "fio2",
    "vo2",
    "co2",
    "no2",
    "so2",
    "o2",
    "o3",
    "fev1",
    "ft3",
}
_WHOLE_WORDS |= {"t3", "t4", "ft4", "m2", "m3", "igf1", "cd4", "il6", "phq2", "gad2", "ckd3", "dm2", "t2"}


def fitting(grouping: Grouping, columns: Iterable[str]) -> dict[str, list[str | None]]:
    """By stem, the columns outside the grouping whose names are made as its own are: sleep3 beside mood3."""
    affixes = _affixes(grouping)
    grouped = {column for cells in grouping.groups.values() for column in cells}
    free = [column for column in columns if isinstance(column, str) and column not in grouped]
    names = {column.casefold() for column in free}
    found: dict[str, list[str | None]] = defaultdict(lambda: [None] * len(grouping.waves))
    for column in free:
        name = column.casefold()
        for (head, tail), wave in affixes.items():
            if (head or tail) and name.startswith(head) and name.endswith(tail) and name not in _WHOLE_WORDS:
                stem = column[len(head) : len(column) - len(tail)]
                if stem.strip(" _.-"):
                    found[stem.casefold()][wave] = column
    spelled = {column.casefold(): column for column in free}
    fits = {}
    for stem, cells in found.items():
        if ("", "") in affixes and stem in spelled:
            cells[affixes["", ""]] = spelled[stem]
        if _is_series(stem, cells, affixes, names):
            column = next(filter(None, cells))
            start = column.casefold().find(stem)
            fits[column[start : start + len(stem)].strip(" _.-")] = cells
    return fits


def completed(grouping: Grouping, columns: Iterable[str]) -> Grouping:
    """With the series that show only once the waves are known, such as q1 and q11 to q14."""
    taken: set[str] = set()
    more = {}
    for stem, cells in sorted(fitting(grouping, columns).items(), key=lambda item: item[1].count(None)):
        measured = list(filter(None, cells))
        is_whole = len(measured) >= max(2, len(cells) - 1)
        if is_whole and stem[-1].isdigit() and stem not in grouping.groups and taken.isdisjoint(measured):
            taken.update(measured)
            more[stem] = cells
    return replace(grouping, groups=grouping.groups | more)


def _affixes(grouping: Grouping) -> dict[tuple[str, str], int]:
    """The text before and after an attribute's name that marks each wave."""
    seen: Counter[tuple[tuple[str, str], int]] = Counter()
    for name, cells in grouping.groups.items():
        for wave, column in enumerate(cells):
            head, found, tail = str(column or "").casefold().partition(name.casefold())
            if found:
                seen[(head, tail), wave] += 1
    return dict(mark for mark, _ in reversed(seen.most_common(8 * len(grouping.waves))))


def _is_series(
    stem: str, cells: list[str | None], affixes: dict[tuple[str, str], int], names: set[str]
) -> bool:
    """A bare number may instead count items, or be the end of a longer number."""
    numbers = sorted(int(tail) for head, tail in affixes if not head and re.fullmatch("[0-9]{1,2}", tail))
    if not numbers:
        return True
    if any(f"{stem}{number}" in names for number in (numbers[0] - 1, numbers[-1] + 1)):
        return False
    if stem[-1].isdigit():
        return len(list(filter(None, cells))) >= max(2, len(cells) - 1)
    return re.split(r"[\W_]+", stem.strip(" _.-"))[-1] not in words.NOT_TIME | words.SCALES
