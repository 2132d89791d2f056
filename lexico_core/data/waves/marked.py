"""Series whose names say that they are about time: bmi_w2, pain_6wk, pre_score, sales_2020Q1."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from lexico_core.data.waves import times
from lexico_core.data.waves import vocabulary as words
from lexico_core.data.waves.grammar import Mark, find_marks
from lexico_core.data.waves.grouping import GUESSED, NAMED, SHARED, Proposal, Series, without_overlap
from lexico_core.data.waves.times import Time
from lexico_core.data.waves.tokens import Name, piece_key

Marked = list[tuple[Name, Mark]]

_MAYBE_NOT_TIME = "The part of these names that changes may mean something other than time."
_MAYBE_INDICATORS = "These names hold only a time, so they may be yes/no flags and not measurements."
_MAYBE_WINDOWS = "These may be look-back periods at one moment, and not successive waves."
UNMARKED_FIRST = "A column with no time in its name is taken as the first wave, so check that it is."

_WINDOW_WORDS = ("last", "past", "within", "next", "rolling", "ma")
_OTHER_CODES = ("vitamin", "vit", "lead", "ecg", "ekg", "mri", "stage", "tnm", "tumor", "tumour", "version")
# Where two times are crossed, as in steps_day1_w2, the wave is the one that comes first here.
_PRECEDENCE = ("wave", "visit", "time", "round", "sweep", "instance", "calendar", "duration")


def marks_by_stem(names: Sequence[Name]) -> dict[str, Marked]:
    stems: dict[str, Marked] = defaultdict(list)
    for name in names:
        for mark in find_marks(name):
            stems[name.stem_key(mark.start, mark.end)].append((name, mark))
    repeated = [mark.time for marked in stems.values() if len(marked) > 1 for _, mark in marked]
    if times.needs_second_reading(list({id(time): time for time in repeated}.values())):
        for marked in stems.values():
            marked[:] = [(name, mark._replace(time=mark.time.other or mark.time)) for name, mark in marked]
    return stems


def propose_marked(stems: dict[str, Marked], unmarked: dict[str, str]) -> list[Proposal]:
    """One proposal for each scale and doubt. `unmarked` finds a column by the key of its whole name."""
    found: dict[tuple[str, str], list[Series]] = defaultdict(list)
    for key, marked in stems.items():
        if len(marked) > 1 or key in unmarked:
            for scale, members in _split_by_scale(marked):
                series, doubt = _judge(scale, members, unmarked.get(key))
                if len(series.columns) > 1:
                    found[scale, doubt].append(series)
    _attach_phases(found)
    proposals = []
    for scale, doubt in sorted(found, key=lambda kind: ((*_PRECEDENCE, kind[0]).index(kind[0]), kind)):
        # Of two readings that take as many columns, the one that leaves more of the name is safer.
        longest_first = sorted(found[scale, doubt], key=lambda series: -len(series.stem))
        proposals.append(_weigh(scale, Proposal(without_overlap(longest_first), GUESSED, doubt)))
    return proposals


def _split_by_scale(marked: Marked) -> Iterator[tuple[str, Marked]]:
    """The sets of one stem's columns that have one scale and no time twice."""
    scales = sorted({mark.time.scale for _, mark in marked} - {""})
    for scale in [*scales, ""]:
        members = [(name, mark) for name, mark in marked if mark.time.scale in (scale, "")]
        members = _one_mark_each(members, scale)
        if _has_repeats(members):
            members = [(name, mark) for name, mark in members if not mark.compound]
        spellings: dict[str, Marked] = defaultdict(list)
        if _has_repeats(members):
            for name, mark in members:
                spellings[name.stem(mark.start, mark.end)].append((name, mark))
        for alike in spellings.values() or [members]:
            fits = any(mark.time.scale == scale for _, mark in alike)
            if fits and not _has_repeats(alike):
                yield scale, alike


def _one_mark_each(members: Marked, scale: str) -> Marked:
    """Of "followup_6m", keep the reading on the scale."""
    chosen: dict[str, tuple[Name, Mark]] = {}
    for member in members:
        if member[0].text not in chosen or member[1].time.scale != chosen[member[0].text][1].time.scale == "":
            chosen[member[0].text] = member
    return list(chosen.values())


def _has_repeats(members: Marked) -> bool:
    return len({mark.time for _, mark in members}) < len(members)


def _judge(scale: str, members: Marked, unmarked: str | None) -> tuple[Series, str]:
    columns = {mark.time: name.text for name, mark in members}
    first = min(columns)
    name, mark = next(member for member in members if member[1].time is first)
    series = Series(name.stem(mark.start, mark.end), columns)
    word_before = name.keys[mark.start - 2] if mark.start > 1 else ""
    if scale == "lag":
        if unmarked:
            columns.setdefault(times.lag(0), unmarked)
        return series, ""
    if word_before in _OTHER_CODES and first.scale:
        return series, _MAYBE_NOT_TIME
    if word_before in _WINDOW_WORDS and scale == "duration":
        return series, _MAYBE_WINDOWS
    if piece_key(series.stem) in (*words.UNITS, *words.COUNTERS, "season") and scale in ("month", "season"):
        return series, _MAYBE_INDICATORS
    if not series.stem and first.scale and (first.weak or scale not in ("duration", "calendar")):
        return series, "" if scale == "month" and len(columns) > 2 else _MAYBE_INDICATORS
    if unmarked and (missing := _missing_first_wave(first)):
        columns[missing] = unmarked
        return series, UNMARKED_FIRST
    return series, ""


def _missing_first_wave(first: Time) -> Time | None:
    if first.stage > times.MEASURED or (first.scale == "duration" and first.value > 0):
        return times.phase("baseline")
    if first.scale in words.COUNTERS and first.value == 2:
        return times.counted(first.scale, 1)
    return None


def _attach_phases(found: dict[tuple[str, str], list[Series]]) -> None:
    """A series of phases alone (baseline, final) goes on each scale with which it shares a time."""
    phases = found.get(("", ""), [])
    for (scale, doubt), all_series in found.items():
        if scale and not doubt and phases:
            axis = {time for series in all_series for time in series.columns}
            all_series += [series for series in phases if not axis.isdisjoint(series.columns)]


def _weigh(scale: str, proposal: Proposal) -> Proposal:
    """A spelling such as _v1 or _d3 has to be borne out by other waves or other attributes."""
    if proposal.doubt:
        return proposal
    axis = proposal.times()
    values = sorted(time.value for time in axis)
    if scale == "time" and values == [3, 4]:  # The thyroid hormones.
        return proposal._replace(doubt=_MAYBE_NOT_TIME)
    if sum(not time.weak for time in axis) >= (1 if scale else 2):
        return proposal._replace(evidence=NAMED)
    if scale in ("instance", "age", "grade"):  # From 1, these count items, children or marks.
        borne_out = values[0] != 1 and (len(axis) > 2 or len(proposal.series) > 1)
    elif scale:
        borne_out = len(axis) > 2 or len(proposal.series) > 1 or values[0] == 0
    else:
        borne_out = len(proposal.series) > 2
    return proposal._replace(evidence=SHARED) if borne_out else proposal._replace(doubt=_MAYBE_NOT_TIME)
