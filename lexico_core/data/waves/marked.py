"""Series whose names say that they are about time: bmi_w2, pain_6wk, pre_score, sales_2020Q1."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from lexico_core.data.waves import times
from lexico_core.data.waves.grammar import Mark, find_marks
from lexico_core.data.waves.grouping import (
    GUESSED,
    LOOKALIKE,
    NAMED,
    SHARED,
    Proposal,
    Series,
    without_overlap,
)
from lexico_core.data.waves.times import Time
from lexico_core.data.waves.tokens import Name, piece_key, split_name
from lexico_core.names import times as words

Marked = list[tuple[Name, Mark]]

_MAYBE_NOT_TIME = "The part of these names that changes may mean something other than time."
_MAYBE_INDICATORS = "These names hold only a time, so they may be yes/no flags and not measurements."
_MAYBE_WINDOWS = "These may be look-back periods at one moment, and not successive waves."
_MAYBE_LEADS = "These may be the leads of one ECG, and not visits."
UNMARKED_FIRST = "A column with no time in its name is taken as the first wave, so check that it is."

_LONGEST_UNANCHORED_DAYS = 2500
_WINDOW_WORDS = ("last", "past", "within", "next", "rolling", "ma")
_OTHER_CODES = ("vitamin", "vit", "lead", "ecg", "ekg", "mri", "stage", "tnm", "tumor", "tumour", "version")


def marks_by_stem(names: Sequence[Name]) -> dict[str, Marked]:
    stems: dict[str, Marked] = defaultdict(list)
    for name in names:
        for mark in find_marks(name):
            stems[name.stem_key(mark.start, mark.end)].append((name, mark))
    _drop_numbered_items(stems)
    # Only an attribute's own times bear on its "w": a 30-day outcome does not turn waves into weeks.
    telling = {
        id(mark.time): mark.time
        for marked in stems.values()
        if len(marked) > 1 and any(mark.time.other or mark.time.month_first for _, mark in marked)
        for _, mark in marked
        if not mark.compound
    }
    if times.needs_second_reading(list(telling.values())):
        for marked in stems.values():
            marked[:] = [(name, mark._replace(time=mark.time.other or mark.time)) for name, mark in marked]
    return stems


def _drop_numbered_items(stems: dict[str, Marked]) -> None:
    """Beside pre_3, post_3 is item 3 and not the third time after."""
    items: set[str] = set()
    for marked in stems.values():
        if len(marked) > 1:
            plain = {
                name.text
                for name, mark in marked
                if not (mark.time.scale or mark.time.value or mark.compound)
            }
            items.update(plain if len(plain) > 1 else ())
    for marked in stems.values() if items else ():
        marked[:] = [
            (n, mark) for n, mark in marked if mark.time.scale or not mark.time.value or n.text not in items
        ]


def propose_marked(stems: dict[str, Marked], unmarked: dict[str, str]) -> list[Proposal]:
    """One proposal for each scale and doubt. `unmarked` finds a column by the key of its whole name."""
    found: dict[tuple[str, str], list[Series]] = defaultdict(list)
    for key, marked in stems.items():
        if len(marked) > 1 or key in unmarked:
            for scale, members in _split_by_scale(marked):
                series, doubt = _judge(scale, members, key, unmarked)
                if len(series.columns) > 1 and not _is_plain_numbering(series):
                    found[scale, doubt].append(series)
    _attach_phases(found)
    proposals = []
    for scale, doubt in sorted(found):
        # Of two readings that take as many columns, the one that leaves more of the name is safer.
        longest_first = sorted(found[scale, doubt], key=lambda series: -len(series.stem))
        proposals.append(_weigh(scale, Proposal(without_overlap(longest_first), GUESSED, doubt)))
    return proposals


def _split_by_scale(marked: Marked) -> Iterator[tuple[str, Marked]]:
    """The sets of one stem's columns that have one scale and no time twice."""
    scales = sorted({mark.time.scale for _, mark in marked} - {""})
    for scale in [*scales, ""]:
        members = [member for member in marked if member[1].time.scale in (scale, "")]
        for alike in _without_repeats(_one_mark_each(members)):
            if any(mark.time.scale == scale for _, mark in alike):
                yield scale, alike


def _without_repeats(members: Marked) -> list[Marked]:
    """Two columns at one time are two attributes: read them more strictly, then by exact spelling."""
    if not _has_repeats(members):
        return [members]
    members = [member for member in members if not member[1].compound]
    if not _has_repeats(members):
        return [members]
    spellings: dict[str, Marked] = defaultdict(list)
    for name, mark in members:
        spellings[name.stem(mark.start, mark.end)].append((name, mark))
    return [alike for alike in spellings.values() if not _has_repeats(alike)]


def _one_mark_each(members: Marked) -> Marked:
    if len({name.text for name, _ in members}) == len(members):
        return members
    best_last = sorted(members, key=lambda member: times.precedence(member[1].time))
    return list({name.text: (name, mark) for name, mark in best_last}.values())


def _has_repeats(members: Marked) -> bool:
    return len({mark.time for _, mark in members}) < len(members)


def _judge(scale: str, members: Marked, key: str, unmarked: dict[str, str]) -> tuple[Series, str]:
    columns = {mark.time: name.text for name, mark in members}
    first = min(columns)
    name, mark = next(member for member in members if member[1].time is first)
    series = Series(name.stem(mark.start, mark.end), columns)
    word_before = name.keys[mark.start - 2] if mark.start > 1 else ""
    if scale == "lag":
        if key in unmarked:
            columns.setdefault(times.lag(0), unmarked[key])
        return series, ""
    if word_before in _OTHER_CODES and first.scale:
        return series, _MAYBE_NOT_TIME
    if scale == "duration" and name.shape[mark.start] == "n":
        apart = name.shape[mark.start + 1] != "+"
        if _are_lettered_items(members, word_before):
            return Series(series.stem, {}), ""
        if (apart and word_before in words.NOT_TIME) or word_before in words.PANEL_PREFIXES:
            return series, _MAYBE_NOT_TIME  # job_2_hours, r2hours
    if scale == "visit" and first.weak and _are_chest_leads(series, key, unmarked):
        return series, _MAYBE_LEADS
    if name.shape[mark.start] == "Q":  # A fifth quarter shows that q1_2020 is a question.
        fifth = [*name.keys[: mark.start + 2], "5#", *name.keys[mark.start + 3 :]]
        if "".join(fifth) in unmarked:
            return series, _MAYBE_NOT_TIME
    if word_before in _WINDOW_WORDS and scale == "duration":
        return series, _MAYBE_WINDOWS
    if piece_key(series.stem) in (*words.UNITS, *words.COUNTERS, "season") and scale in ("month", "season"):
        return series, _MAYBE_INDICATORS
    if not series.stem and first.scale and (first.weak or scale in words.COUNTERS):
        return series, "" if scale == "month" and len(columns) > 2 else _MAYBE_INDICATORS
    if key in unmarked and (missing := _missing_first_wave(first)):
        columns[missing] = unmarked[key]
        return series, UNMARKED_FIRST
    return series, ""


def _are_lettered_items(members: Marked, word_before: str) -> bool:
    """q7d and q7h are parts of question 7, and q3d and q7d are parts of two questions."""
    if any(mark.end - mark.start != 3 or len(name.keys[mark.end - 1]) > 1 for name, mark in members):
        return False
    name, mark = members[0]
    is_question = name.shape[mark.start - 1] == "+" and (
        len(word_before) == 1 or word_before in words.NOT_TIME
    )
    numbers = {name.keys[mark.start] for name, mark in members}
    return is_question or (len(members) > len(numbers) == 1 and numbers != {"1#"})


def _are_chest_leads(series: Series, key: str, unmarked: dict[str, str]) -> bool:
    if not all(1 <= time.value <= 9 for time in series.columns):
        return False
    has_limb_lead = any(key + lead in unmarked or lead + key in unmarked for lead in ("avr", "avl", "avf"))
    return has_limb_lead or not words.ECG.isdisjoint(split_name(series.stem).keys)


def _is_plain_numbering(series: Series) -> bool:
    """V1 to V28, or d81 to d87: too little to be worth a suggestion."""
    if series.stem or not all(time.weak and time.scale not in ("", "month") for time in series.columns):
        return False
    return len(series.columns) > 12 or min(series.columns).value > 31


def _missing_first_wave(first: Time) -> Time | None:
    if first.stage > times.MEASURED or (first.scale == "duration" and first.value > 0):
        return times.BASELINE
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
        return proposal._replace(evidence=GUESSED if proposal.doubt == UNMARKED_FIRST else LOOKALIKE)
    axis = proposal.times()
    values = sorted(time.value for time in axis)
    if scale == "time" and values == [3, 4]:  # The thyroid hormones.
        return proposal._replace(doubt=_MAYBE_NOT_TIME)
    if sum(not time.weak for time in axis) >= (1 if scale else 2):
        return proposal._replace(evidence=NAMED)
    if scale in ("instance", "age", "grade"):  # From 1, these count items, children or marks.
        borne_out = values[0] != 1 and (len(axis) > 2 or len(proposal.series) > 1)
    elif (
        scale == "duration"
        and values[0] > 0
        and values[-1] > _LONGEST_UNANCHORED_DAYS
        and axis[0].label[0].isdigit()
    ):
        borne_out = False  # wind_10m and wind_100m are metres.
    elif scale:
        borne_out = len(axis) > 2 or len(proposal.series) > 1 or values[0] == 0 or scale == "time"
    else:
        borne_out = len(proposal.series) > 2
    return proposal._replace(evidence=SHARED) if borne_out else proposal._replace(doubt=_MAYBE_NOT_TIME)
