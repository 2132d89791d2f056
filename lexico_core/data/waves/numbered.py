"""Series told apart by a bare number: anti3, r9bmi, income_1994. Most such numbers are not times."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import filterfalse
from typing import NamedTuple

from lexico_core.data.waves import times
from lexico_core.data.waves.grouping import (
    GUESSED,
    LOOKALIKE,
    NAMED,
    SHARED,
    Proposal,
    Series,
    without_overlap,
)
from lexico_core.data.waves.marked import UNMARKED_FIRST, Marked
from lexico_core.data.waves.number_kinds import NO_TIME, Numbering, kind_of
from lexico_core.data.waves.times import Time
from lexico_core.data.waves.tokens import Name
from lexico_core.names import times as words

_MAYBE_ITEMS = (
    "These numbers may be items or categories; if they are waves, check that the direction is right."
)
_MISALIGNED = (
    "The numbering differs between these attributes, so check the alignment and the direction of time."
)
_MAYBE_CODES = "These numbers look like years, but the columns may be codes or yes/no flags."
_MAYBE_READINGS = "These may be repeated readings in one sitting, and not waves."


class _Run(NamedTuple):
    """A series with the words around its number."""

    series: Series
    axis: tuple[Time, ...]
    before: str
    separator: str
    stem_words: frozenset[str]
    kind: str


@lru_cache(maxsize=4096)
def _number_spans(shape: str) -> list[tuple[int, int]]:
    """A wave stands at one end of a name, or next to it, so a name full of digits stays cheap."""
    spans = [match.span() for match in re.finditer("[nY]", shape)]
    decimal = re.search(r"(?<=[^nY][._])n\.n(?=.$)", shape)
    return [*spans[:-2][:1], *spans[-2:], *([decimal.span()] if decimal else [])]


def propose_numbered(
    names: Sequence[Name], stems: dict[str, Marked], unmarked: dict[str, str]
) -> list[Proposal]:
    by_kind: dict[str, list[_Run]] = defaultdict(list)
    for run in _find_runs(names, stems, unmarked):
        by_kind[run.kind].append(run)

    def proposal(kind: str, evidence: int, doubt: str = "") -> Proposal:
        return Proposal(without_overlap(run.series for run in by_kind.pop(kind, [])), evidence, doubt)

    if len(by_kind["short year"]) > 1 or by_kind["year"]:
        by_kind["year"] += by_kind.pop("short year")
    prefixed = by_kind["prefixed"]
    if len(prefixed) < 2 and not any(run.before == "r" for run in prefixed):
        by_kind["item"] += by_kind.pop("prefixed")
    return [
        proposal("year", NAMED),
        proposal("prefixed", SHARED),
        proposal("field", SHARED),
        proposal("decimal", SHARED),
        proposal("short year", GUESSED, _MAYBE_CODES),
        proposal("year code", LOOKALIKE, _MAYBE_CODES),
        *_propose_counts([run for runs in by_kind.values() for run in runs]),
    ]


def _find_runs(names: Sequence[Name], stems: dict[str, Marked], unmarked: dict[str, str]) -> Iterator[_Run]:
    """Names that differ only in one number."""
    slots: dict[tuple[str, str], list[tuple[Name, int, int]]] = defaultdict(list)
    for name in names:
        for start, end in _number_spans(name.shape):
            slots["".join(name.keys[:start]), "".join(name.keys[end:])].append((name, start, end))
    for (head, tail), members in slots.items():
        if len(members) < 2 and head + tail not in unmarked:
            continue
        read, axis = _read_numbers(tuple("".join(name.pieces[start:end]) for name, start, end in members))
        numbering = Numbering(*members[0], axis)
        if len(axis) < len(members) or (kind := kind_of(numbering)) == NO_TIME:
            continue
        columns = {time: name.text for time, (name, _, _) in zip(read, members, strict=True)}
        if kind in ("count", "item"):
            if phases := _phases_beside(stems.get(head + tail, []), columns):
                columns |= phases
            elif any(head + summary in unmarked for summary in words.SUMMARIES):
                kind = "item"
            elif head in unmarked and not tail and axis[0].value in (1, 2):
                first = times.BASELINE if axis[0].value == 1 else times.counted(axis[0].scale, 1)
                columns[first], kind = unmarked[head], "unmarked"
        if len(columns) > 1:
            series = Series(_stem(numbering, kind, head, tail), columns)
            yield _Run(
                series, axis, numbering.before, numbering.separator, frozenset(numbering.name.keys), kind
            )


@lru_cache(maxsize=4096)
def _read_numbers(numbers: tuple[str, ...]) -> tuple[list[Time], tuple[Time, ...]]:
    """Each number's time, and the distinct ones in order."""
    read = list(times.plain_numbers(numbers).values())
    return read, tuple(sorted(set(read)))


def _phases_beside(marked: Marked, columns: dict[Time, str]) -> dict[Time, str]:
    """bmi_baseline and bmi_final belong with bmi1 and bmi2, provided that one of them is a start."""
    phases = {name.text: mark.time for name, mark in marked if not mark.time.scale}
    if {times.BASELINE, times.phase("pre")}.isdisjoint(phases.values()):
        return {}
    return {time: text for text, time in phases.items() if text not in columns.values()}


def _stem(numbering: Numbering, kind: str, head: str, tail: str) -> str:
    stem = numbering.name.stem(numbering.start, numbering.end)
    if (kind, head) == ("prefixed", "r"):
        return stem[1:].lstrip("_. ")
    is_only_a_year = kind == "year" and head + tail in ("x", "y")  # R puts an X before a number
    return "" if is_only_a_year else stem


def _propose_counts(runs: list[_Run]) -> Iterator[Proposal]:
    """Attributes that share their numbers vouch for each other. Only the likeliest can be confident."""
    families: dict[tuple[Time, ...], list[_Run]] = defaultdict(list)
    for run in runs:
        families[run.axis].append(run)
    axes = sorted(families, key=lambda axis: (-_plausibility(families[axis]), -len(axis), axis))
    if axes and _plausibility(families[axes[0]]):
        yield _propose_likeliest(axes[0], families)
    for family in filter(None, map(families.get, axes)):
        evidence = GUESSED if _plausibility(family) else LOOKALIKE
        doubt = _MAYBE_READINGS if _are_readings(family, family[0].axis) else _MAYBE_ITEMS
        yield Proposal(without_overlap(run.series for run in family), evidence, doubt)


def _propose_likeliest(axis: tuple[Time, ...], families: dict[tuple[Time, ...], list[_Run]]) -> Proposal:
    """Take one family out of `families`, along with the runs elsewhere that fit its numbers."""
    family, waves = families.pop(axis), set(axis)
    # PAY_0, PAY_2, PAY_3 beside BILL1, BILL2, BILL3.
    odd_first = times.counted("wave", 1 - axis[0].value)
    misaligned = families.pop((odd_first, *axis[1:]), []) if len(axis) > 2 else []
    for other, runs in families.items():
        if len(waves.intersection(other)) >= max(2, len(other) / 2):
            family += filter(_is_measure, runs)
            runs[:] = filterfalse(_is_measure, runs)
    has_rivals = any(_plausibility(runs) and not waves.issuperset(other) for other, runs in families.items())
    if misaligned:
        doubt = _MISALIGNED
    elif any(run.kind == "unmarked" for run in family):
        doubt = UNMARKED_FIRST
    else:
        doubt = "" if _vouched_for(family, axis, has_rivals) else _MAYBE_ITEMS
    series = [run.series for run in family] + [
        _renumbered(run.series, odd_first, axis[0]) for run in misaligned
    ]
    if _end_in_w(family):
        series = [Series(stem[:-1], columns) for stem, columns in series]
    return Proposal(without_overlap(series), GUESSED if doubt else SHARED, doubt)


def _are_readings(family: list[_Run], axis: tuple[Time, ...]) -> bool:
    """Unless something else, such as weight, has the same numbers."""
    return (
        [time.value for time in axis] == list(range(1, min(len(axis), 6) + 1))
        and all(len(run.series.columns) == len(axis) for run in family)
        and all(
            words.IN_ONE_SITTING.issuperset(word for word in run.stem_words if word.isalpha())
            for run in family
        )
    )


def _is_measure(run: _Run) -> bool:
    return run.kind == "count" and not words.MEASURES.isdisjoint(run.stem_words)


def _plausibility(family: list[_Run]) -> int:
    if family and _are_readings(family, family[0].axis):
        return 0
    return sum((run.kind != "item") + _is_measure(run) for run in family)


def _end_in_w(family: list[_Run]) -> bool:
    """bmiw1, cholw1: the mark of a wave, with no separator to show it."""
    endings = {run.before[-2:] for run in family}
    return len(endings) > 1 and all(len(ending) == 2 and ending[1] == "w" for ending in endings)


def _vouched_for(family: list[_Run], axis: tuple[Time, ...], has_rivals: bool) -> bool:
    counts = sum(run.kind == "count" for run in family)
    measures = sum(map(_is_measure, family))
    first = axis[0].value
    unbroken = axis[-1].value - first == len(axis) - 1
    if sum(len(run.series.columns) > len(run.axis) for run in family) > 1 or _end_in_w(family):
        return True  # Several have a named baseline as well, or all are marked.
    if len(family) < 2 or 3 * counts < len(family):
        return False
    if len(axis) == 2:  # Couples, twins and pairs of readings are numbered 1 and 2 too.
        return measures > 2 or (first == 0 and (measures > 1 or not unbroken))
    if measures:
        return measures > 1 or len(axis) <= 4 or first == 0
    # Scales, and runs of many lengths, are what a questionnaire looks like.
    if has_rivals or counts < len(family):
        return False
    # Survey tools and one-hot encoders write name_1; reshaping writes name1 or name.1.
    reshaped = not any(run.separator == "_" for run in family)
    return (first == 0 and not unbroken) or (reshaped and first <= 1 and unbroken and len(axis) <= 4)


def _renumbered(series: Series, old: Time, new: Time) -> Series:
    return Series(series.stem, {new if time == old else time: text for time, text in series.columns.items()})
