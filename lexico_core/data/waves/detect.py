"""Weigh the ways of reading a header against each other."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from lexico_core.data.waves import times
from lexico_core.data.waves import vocabulary as words
from lexico_core.data.waves.grouping import (
    NAMED,
    Grouping,
    Header,
    Proposal,
    with_order_checked,
    without_overlap,
)
from lexico_core.data.waves.lettered import propose_lettered
from lexico_core.data.waves.marked import marks_by_stem, propose_marked
from lexico_core.data.waves.numbered import propose_numbered
from lexico_core.data.waves.times import Time
from lexico_core.data.waves.tokens import split_name

MOST_SUGGESTIONS = 8
_LONGEST_NAME = 300
_OTHER_SCALE = "These columns count time differently from the other waves, so check how they line up."


@dataclass(frozen=True)
class WaveDetection:
    """The confident groups, laid out as in a `Grouping`, and the doubtful ones, most plausible first."""

    waves: tuple[str, ...]
    groups: dict[str, list[str | None]]
    suggestions: tuple[Grouping, ...]


def detect_waves(column_names: Iterable[Any]) -> WaveDetection:
    """Group the columns that hold one attribute at several times, from their names alone."""
    header = Header(column_names)
    # Working in sorted order makes every tie fall the same way, whatever the order of the file.
    proposals = _propose(sorted(text for text in header.given if len(text) <= _LONGEST_NAME))
    proposals.sort(key=lambda proposal: (bool(proposal.doubt), -proposal.evidence, -proposal.size()))
    confident = proposals.pop(0) if proposals and not proposals[0].doubt else Proposal([], NAMED)
    axis = times.arrange(confident.times())[0]
    grid = header.lay_out(confident.series, axis, "", {})

    labels = _shared_labels(axis)
    taken = _columns(confident)
    offered: set[str] = set()
    suggestions: list[Grouping] = []
    for proposal in proposals:
        rest = proposal._replace(series=without_overlap(proposal.series, taken))
        if len(suggestions) < MOST_SUGGESTIONS and not _columns(rest) <= offered:
            offered |= _columns(rest)
            own_axis = times.arrange(rest.times())[0]
            own_labels = labels if rest.evidence < NAMED and labels.keys() >= set(own_axis) else {}
            own_labels = own_labels | {time: time.label for time in axis}
            suggestions.append(header.lay_out(rest.series, own_axis, rest.doubt or _OTHER_SCALE, own_labels))
    return WaveDetection(grid.waves, grid.groups, tuple(suggestions))


def _propose(texts: list[str]) -> list[Proposal]:
    names = [split_name(text) for text in texts]
    unmarked = {"".join(name.keys): name.text for name in names}
    stems = marks_by_stem(names)
    proposals = propose_marked(stems, unmarked)
    settled = {text for proposal in proposals if proposal.evidence == NAMED for text in _columns(proposal)}
    open_names = [name for name in names if name.text not in settled]
    proposals += propose_numbered(open_names, stems, unmarked)
    proposals += propose_lettered([name.text for name in open_names])
    return [with_order_checked(proposal) for proposal in proposals if proposal.series]


def _columns(proposal: Proposal) -> set[str]:
    return {text for series in proposal.series for text in series.columns.values()}


def _shared_labels(axis: list[Time]) -> dict[Time, str]:
    """Beside visits 1 to 3, a bare 2 means visit 2."""
    return {times.counted("wave", time.value): time.label for time in axis if time.scale in words.COUNTERS}
