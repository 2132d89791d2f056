"""Weigh the ways of reading a header against each other."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from lexico_core.data.waves import times
from lexico_core.data.waves.grouping import (
    LOOKALIKE,
    NAMED,
    Grouping,
    Header,
    Proposal,
    with_order_checked,
    without_overlap,
)
from lexico_core.data.waves.known import completed
from lexico_core.data.waves.lettered import propose_lettered
from lexico_core.data.waves.marked import marks_by_stem, propose_marked
from lexico_core.data.waves.numbered import propose_numbered
from lexico_core.data.waves.times import Time
from lexico_core.data.waves.tokens import split_name
from lexico_core.names import times as words

MOST_SUGGESTIONS = 8
_LONGEST_NAME = 300
_OUTERMOST_FIRST = ("cycle day", "part of year", "wave", "sweep", "round", "visit", "time")
_OTHER_SCALE = "These columns count time differently from the other waves, so check how they line up."


@dataclass(frozen=True)
class WaveDetection:
    """The confident groups, laid out as in a `Grouping`, and the doubtful ones, most plausible first."""

    waves: tuple[str, ...]
    groups: dict[str, list[str | None]]
    suggestions: tuple[Grouping, ...]


def detect_waves(column_names: Iterable[Any]) -> WaveDetection:
    """Group the columns that hold one attribute at several times, from their names alone.

    Parameters
    ----------
    column_names : iterable of str

    Returns
    -------
    WaveDetection
        Its `groups` can be passed as `features_group`.

    Examples
    --------
    >>> detect_waves(["id", "bmi_w2", "bmi_w1"]).groups
    {'bmi': ['bmi_w1', 'bmi_w2']}
    """
    header = Header(column_names)
    # Working in sorted order makes every tie fall the same way, whatever the order of the file.
    proposals = _propose(sorted(text for text in header.given if len(text) <= _LONGEST_NAME))
    proposals.sort(key=lambda proposal: (bool(proposal.doubt), -proposal.evidence, -proposal.size()))
    confident = _choose([proposal for proposal in proposals if not proposal.doubt])
    axis = times.arrange(confident.times())[0]
    grid = header.lay_out(confident.series, axis, "", {})

    grid = completed(grid, header.given.values())

    labels = _shared_labels(axis)
    taken = {str(column) for cells in grid.groups.values() for column in cells if column is not None}
    offered: set[str] = set()
    suggestions: list[Grouping] = []
    for proposal in proposals:
        if len(suggestions) == MOST_SUGGESTIONS:
            break
        rest = proposal._replace(series=without_overlap(proposal.series, taken))
        if not _columns(rest) <= offered:
            offered |= _columns(rest)
            own_axis = times.arrange(rest.times())[0]
            own_labels = labels if rest.evidence < NAMED and labels.keys() >= set(own_axis) else {}
            own_labels = own_labels | {time: time.label for time in axis}
            suggestion = header.lay_out(rest.series, own_axis, rest.doubt or _OTHER_SCALE, own_labels)
            suggestion = replace(suggestion, is_likely=rest.evidence > LOOKALIKE)
            if suggestion.is_likely:
                suggestion = completed(suggestion, header.without(taken | offered))
                offered |= {str(column) for cells in suggestion.groups.values() for column in cells}
            suggestions.append(suggestion)
    return WaveDetection(grid.waves, grid.groups, tuple(suggestions))


def _propose(texts: list[str]) -> list[Proposal]:
    names = [split_name(text) for text in texts]
    unmarked = {"".join(name.keys): name.text for name in names if any(name.keys)}
    stems = marks_by_stem(names)
    proposals = propose_marked(stems, unmarked)
    settled = {text for proposal in proposals if proposal.evidence == NAMED for text in _columns(proposal)}
    open_names = [name for name in names if name.text not in settled]
    numbered = propose_numbered(open_names, stems, unmarked)
    proposals = [*_without_fragments(proposals, numbered), *numbered]
    proposals += propose_lettered([name.text for name in open_names])
    return [with_order_checked(proposal) for proposal in proposals if proposal.series]


def _without_fragments(proposals: list[Proposal], longer: list[Proposal]) -> Iterator[Proposal]:
    """rna_base and rna_final are no series of their own beside rna_4 and rna_12."""
    whole = {
        text
        for proposal in longer
        for series in proposal.series
        for time, text in series.columns.items()
        if not time.scale
    }
    for proposal in proposals:
        kept = [
            series for series in proposal.series if not all(text in whole for text in series.columns.values())
        ]
        yield proposal._replace(series=kept)


def _choose(candidates: list[Proposal]) -> Proposal:
    """The largest, unless its times lie within others, as the days do in steps_day1_w2."""
    if not candidates:
        return Proposal([], NAMED)
    # Names that spell out their times outweigh several times as many that only imply them.
    best = max(candidates, key=lambda proposal: proposal.size() * (5 if proposal.evidence == NAMED else 1))
    columns = _columns(best)
    crossed = [other for other in candidates if 2 * len(columns & _columns(other)) >= len(columns)]
    return min(crossed, key=_nesting)


def _nesting(proposal: Proposal) -> tuple[int, int]:
    scale = max(time.scale for series in proposal.series for time in series.columns)
    return -proposal.evidence, (*_OUTERMOST_FIRST, scale).index(scale)


def _columns(proposal: Proposal) -> set[str]:
    return {text for series in proposal.series for text in series.columns.values()}


def _shared_labels(axis: list[Time]) -> dict[Time, str]:
    """Beside visits 1 to 3, a bare 2 means visit 2."""
    return {times.counted("wave", time.value): time.label for time in axis if time.scale in words.COUNTERS}
