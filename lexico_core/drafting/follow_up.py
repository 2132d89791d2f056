"""Find columns that sum up the follow-up, and so were known only after it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..cohort.names import words_in
from ..engine.tree import Floats, Mask
from ..reasons import Reason
from .courses import Courses

Finding = tuple[int, Reason, str]  # a column's place, the reason, and the attribute that shows it

_SPAN = "(time|duration|length|days|weeks|months|years|yrs|date)"
_END = "(fu|fup|followup|surv|survival|os|pfs|dfs|rfs|censor|censoring|event|death|per|person)"
_VISITS = "(visits?|waves?|obs|observations|mis|miss|missing|rounds|assessments|measurements)"
_LENGTH_NAME = re.compile(
    f"(overall|total)?({_END}(in)?{_SPAN}{{1,2}}|{_SPAN}(to|of|until)?(last)?{_END}){_SPAN}?"
    f"|(n|nr|no|num|number|total|tot|count)(of)?{_VISITS}(attended|completed|values)?"
    f"|{_VISITS}(count|attended|completed)"
    "|(last|final)(visit|wave|seen|contact|obs).*|tte|ttd|pyrs|pyears"
    "|permth.*|.*berlebenszeit|survival|surv|followup|fup|lenfol|t2(death|event)"
)
_LATER_EVENTS = set(
    """died dead death dth deceased mortality mort mortstat survived survivor alive censor censored cens
    dropout dropped attrition attrited withdrew withdrawn withdrawal ltfu completer completers relapse
    relapsed recur recurrence recurred progression progressed incident readmitted readmission eventual
    eventually subsequent subsequently future ucod verstorben gestorben deces decede fallecido""".split()
)
_LATER_PHRASE = re.compile(
    r"\b(lost to|drop out|(exit|leaving) reason|reason for (exit|leaving)"
    r"|vital status|(os|pfs|dfs|dss|efs|rfs) (status|event)|any (wave|visit)|(outcome|event|endpoint)$"
    r"|(during|over|by end of|at end of|throughout) (the )?(follow|study|trial))|^(status|target|cause)$"
)
_AT_EXIT = re.compile(r"(age|year) ?(at )?(exit|end|last|out)|(exit|end|attained) (age|year)")
_TIME_TO = re.compile(rf"\b{_SPAN} (to|until|till) (\w+)|\b{_SPAN} (left|remaining)\b")
_EVERYDAY = set(
    "walk stand sit rise run travel work school sleep fall complete get go nearest retirement".split()
)
_LIFE_HISTORY = re.compile("smok|drank|drink|drunk|alcohol|marri|pregn|work|employ|used|lived|tried|served")
_AT_THE_START = set("baseline bl entry enrolment enrollment screening randomisation birth born".split())
_ALREADY_KNOWN = _AT_THE_START | set(
    """prior previous prev prevalent history hx before mother father parent parents maternal paternal family
    sibling spouse partner childhood infancy""".split()
)
# Fixed before the first visit, however closely later visits follow them.
_FIXED = re.compile(
    r"(ra)?(sex|gender|geschlecht|edu\w*|ed?yrs|school\w*|degree|college|qualification|age|race|ethnic\w*)"
    r"|(fe)?male|(wo)?m[ae]n|arm|trt\w*|treat\w*|tx|rx|rand\w*|alloc\w*|assign\w*|placebo|active|drug|usual|sham"
    r"|intervention|control|group|grp|condition|site|cent(re|er)|cohort"
)
_FILLERS = set(
    "of the is in years yrs level highest completed study trial code cat child kid respondent".split()
)
_SUMMARY_WORDS = set(
    """max min mean avg average median peak nadir worst highest lowest total sum last ever any change delta
    diff slope cum cumulative auc sd""".split()
)
_FEWEST_PEOPLE = 30
_MOST_STATES = 6
_BY_CHANCE = 1e-3
_BLOCK = 256
_ROWS_FOR_SUMMARIES = 400


def reason_in_name(name: str, attributes: frozenset[str]) -> Reason | None:
    """For a name or a label. `attributes` are the names of those with waves, as `plain` gives them."""
    words = words_in(name)
    phrase = " ".join(words)
    if is_a_length(name):
        return "follow_up_length"
    if is_already_known(name):
        return None
    rest = "".join(word for word in words if word not in _SUMMARY_WORDS)
    if rest != "".join(words) and rest in attributes:
        return "follow_up_name"
    is_ever = any(word == "ever" or re.match("ever(?!y|e)", word) for word in words)
    if (
        not _LATER_EVENTS.isdisjoint(words)
        or _LATER_PHRASE.search(phrase)
        or looks_ahead(name)
        or (is_ever and not _LIFE_HISTORY.search(phrase))
    ):
        return "follow_up_name"
    return None


def is_a_length(name: str) -> bool:
    return _LENGTH_NAME.fullmatch(plain(name)) is not None


def is_already_known(name: str) -> bool:
    return not _ALREADY_KNOWN.isdisjoint(words_in(name))


def looks_ahead(name: str) -> bool:
    """The name of something that even a visit's own row cannot have known."""
    words = words_in(name)
    match = _TIME_TO.search(" ".join(words))
    return bool(match and match[3] not in _EVERYDAY) or (
        not {"next", "future"}.isdisjoint(words) and "kin" not in words
    )


def tells_the_exit(name: str) -> bool:
    """With the age at entry, the age at exit gives the length of follow-up. It is no second wave."""
    return _AT_EXIT.fullmatch(" ".join(words_in(name))) is not None


def plain(name: str) -> str:
    return "".join(words_in(name))


def is_bare_time(name: str) -> bool:
    """Beside an event, such a column is the time until it."""
    return re.fullmatch(f"{_SPAN}{{1,2}}|t|stime", re.sub(r"[\W_]", "", name.lower())) is not None


def is_fixed_at_start(name: str, values: Iterable[object] = ()) -> bool:
    """True of age, but not of age at stroke; of groups A and B, but not of "stable" and "decliner"."""
    words = [word for word in words_in(name) if word not in _FILLERS]
    if words in (["group"], ["grp"], ["condition"]):
        return all(
            len(word) < 3 or _FIXED.fullmatch(word) for value in values for word in words_in(str(value))[:1]
        )
    return not _AT_THE_START.isdisjoint(words) or (bool(words) and all(map(_FIXED.fullmatch, words)))


def barely_changes(values: Floats) -> bool:
    """One value for each person, repeated at every visit but for a few slips."""
    repeated = values[(~np.isnan(values)).sum(axis=1) > 1]
    is_constant = np.fmin.reduce(repeated, axis=1) == np.fmax.reduce(repeated, axis=1)
    if len(repeated) < _FEWEST_PEOPLE or is_constant.mean() < 0.97:
        return False
    # A rare event that people come to have changes in most of those who ever have it.
    commonest = np.unique(np.fmin.reduce(repeated[is_constant], axis=1), return_counts=True)[1].max()
    return bool(is_constant.sum() - commonest > 4 * (~is_constant).sum())


def findings(courses: Courses, statics: Floats) -> Iterator[Finding]:
    """`statics` is the sample × the columns in question. The most telling findings come first."""
    if len(statics) < _FEWEST_PEOPLE or not statics.size or not courses.values:
        return
    flags, known, owners = _flags(statics)
    yield from _lengths(courses, statics)
    yield from _implied(courses, flags, known, owners)
    yield from _summaries(courses, statics)
    yield from _foretelling(courses, flags, known, owners)


def looking_ahead(courses: Courses) -> Iterator[str]:
    """The attributes that tell of later visits, or that there will be none."""
    times = courses.times
    came = ~np.isnan(times)
    if times.shape[1] < 2 or len(times) < _FEWEST_PEOPLE:
        return
    is_last = times == courses.last_time[:, None]
    for name, values in courses.values.items():
        repeated = values[(~np.isnan(values)).sum(axis=1) > 1]
        if len(repeated) >= _FEWEST_PEOPLE and np.abs(np.nanmean(repeated, axis=1)).max() < 0.03 * np.nanstd(
            repeated
        ):
            yield name  # centred on the person's mean over all visits
            continue
        steps, waits = np.diff(values), np.diff(times)
        both = ~np.isnan(steps + waits)
        if both.sum() >= _FEWEST_PEOPLE and np.fmin.reduce(values[:, 0]) < np.fmax.reduce(values[:, 0]):
            matches = (steps + waits, steps + 1, values[:, :-1] - times[:, 1:], values[:, :-1] - waits)
            if any((np.abs(match[both]) < 1e-6).mean() >= 0.98 for match in matches):
                yield name
                continue
        states = np.unique(values[came & ~np.isnan(values)])
        for state in states if 2 <= len(states) <= _MOST_STATES else ():
            where = came & (values == state)
            early = where & (times < np.nanmax(times))
            if (
                is_last[where].all()
                and is_last[came & (times < np.nanmax(times))].mean() ** early.sum() < 1e-6
            ):
                yield name
                break


def _flags(statics: Floats) -> tuple[Mask, Mask, list[int]]:
    """Yes/no readings of each column: its few values, being above zero, and having a value at all."""
    flags, known, owners = [], [], []
    for place, values in enumerate(statics.T):
        has_value = ~np.isnan(values)
        states = pd.unique(values[has_value])
        own = [values == state for state in states] if len(states) <= _MOST_STATES else [values > 0]
        readings = [(flag, has_value) for flag in own]
        readings += [(flag, np.ones_like(flag)) for flag in (has_value, ~has_value)]
        for flag, among in readings:
            if 0 < flag.sum() < among.sum():
                flags.append(flag)
                known.append(among)
                owners.append(place)
    shape = len(owners), len(statics)
    return np.array(flags, bool).reshape(shape), np.array(known, bool).reshape(shape), owners


def _lengths(courses: Courses, statics: Floats) -> Iterator[Finding]:
    last = courses.last_time
    n_values = sum((~np.isnan(values)).sum(axis=1) for values in courses.values.values())
    has_degrees = np.array([len(pd.unique(values[~np.isnan(values)])) > 2 for values in statics.T])
    ranks = pd.DataFrame(statics).rank().to_numpy()
    for amount in (last, np.asarray(n_values, float)):
        known = ~np.isnan(amount)
        shares = np.unique(amount[known], return_counts=True)[1] / max(1, known.sum())
        if len(shares) < 2 or (1 - shares.max()) * known.sum() < 5:
            continue
        link = correlations(ranks, pd.DataFrame(amount).rank().to_numpy())[:, 0]
        # Many people share the last visit, and such ties hold a rank correlation below 1.
        link /= np.sqrt(1 - (shares**3).sum()) if shares.max() < 0.8 else 1
        # Survival is often known from a register long after the last visit, which weakens the link.
        outlasts = ~(statics < amount[:, None]).any(axis=0) & (amount is last) & (len(shares) > 10)
        for place in np.flatnonzero(has_degrees & ((np.abs(link) >= 0.8) | (outlasts & (link >= 0.5)))):
            yield int(place), "follow_up_length", ""


def _implied(courses: Courses, flags: Mask, known: Mask, owners: list[int]) -> Iterator[Finding]:
    """A flag that is set for everyone who ever reaches some state, even if only after the first visit."""
    last = courses.last_time
    seen = ~np.isnan(last)
    at_end = last == np.nanmax(last, initial=-np.inf)
    events = [("", at_end, seen), ("", seen & ~at_end, seen)]
    for name, values in courses.values.items():
        if len(pd.unique(values[:100].ravel())) <= _MOST_STATES + 1:
            states = pd.unique(values[~np.isnan(values)])
            for state in states if len(states) <= _MOST_STATES else ():
                is_new = ~np.isnan(values[:, 0]) & (values[:, 0] != state)
                events.append((name, (values == state).any(axis=1), is_new))
    unset = (known & ~flags).astype(np.float32)
    limit = np.log(_BY_CHANCE / max(1, len(events) * len(flags)))
    for start in range(0, len(events), _BLOCK):
        block = events[start : start + _BLOCK]
        exceptions = unset @ np.array([ever for _, ever, _ in block], np.float32).T
        for flag, event in np.argwhere(exceptions == 0).tolist():
            name, ever, at_risk = block[event]
            among = at_risk & known[flag]
            n_cases = (ever & among).sum()
            if n_cases and n_cases * np.log(flags[flag][among].mean()) < limit:
                yield owners[flag], "implied" if name else "foretells_dropout", name


def _foretelling(courses: Courses, flags: Mask, known: Mask, owners: list[int]) -> Iterator[Finding]:
    """A flag that parts those who stayed from those who left."""
    last = courses.last_time
    seen = ~np.isnan(last)
    if not seen.any():
        return
    stayed = last >= np.median(last[seen])
    stayed = last > last[seen].min() if stayed[seen].all() else stayed
    sides = [flags & seen, known & ~flags & seen]
    sizes = [np.maximum(side.sum(axis=1), 1) for side in sides]
    gap = np.abs(
        np.subtract(*((side & stayed).sum(axis=1) / n for side, n in zip(sides, sizes, strict=True)))
    )
    error = stayed[seen].std() * np.sqrt(1 / sizes[0] + 1 / sizes[1])
    for flag in np.flatnonzero((gap >= 0.45) & (gap > 5 * error)):
        yield owners[flag], "foretells_dropout", ""


def _summaries(courses: Courses, statics: Floats) -> Iterator[Finding]:
    """A column that is, in effect, an attribute's highest, mean or last value, or a cut of one."""
    statics = statics[:_ROWS_FOR_SUMMARIES]
    directions = _directions(statics).T
    for name, values in courses.values.items():
        summed = _summed_up(values[: len(statics)], courses.times[: len(statics)])
        # One product, with the gaps at the mean, rules out nearly every pair.
        near = np.flatnonzero(np.abs(directions @ _directions(summed)).max(axis=1) >= 0.4)
        if not len(near):
            continue
        links = np.abs(correlations(statics[:, near], summed))
        for place, (to_first, *to_later) in zip(near.tolist(), links, strict=True):
            is_equal = max(to_later) >= 0.995 and 1 - max(to_later) < (1 - to_first) / 10
            cuts = [_is_cut_of(statics[:, place], summary) for summary in summed.T]
            if (
                is_equal
                or (any(cuts[1:]) and not cuts[0])
                or _is_sum_of(statics[:, place], values[: len(statics)])
            ):
                yield place, "summary", name


def _directions(values: Floats) -> NDArray[np.float32]:
    centred = _centred(values)[0]
    return (centred / np.maximum(np.linalg.norm(centred, axis=0), 1e-9)).astype(np.float32)


def _summed_up(values: Floats, times: Floats) -> Floats:
    """People × the first, highest, lowest, last, mean and total value, three changes, and when it peaked."""
    known, rows = ~np.isnan(values), np.arange(len(values))
    count = np.where(known.any(axis=1), known.sum(axis=1), np.nan)
    first, last = values[rows, known.argmax(axis=1)], values[rows, -1 - known[:, ::-1].argmax(axis=1)]
    high, low = np.fmax.reduce(values, axis=1), np.fmin.reduce(values, axis=1)
    mean = np.nansum(values, axis=1) / count
    at_peak = values == np.fmax.reduce(high)
    onset = np.where(at_peak.any(axis=1), times[rows, at_peak.argmax(axis=1)], np.nan)
    before_last = values[rows, np.maximum(known.cumsum(axis=1).argmax(axis=1) - 1, 0)]
    changes = [last - first, last / np.where(first != 0, first, np.nan), last - before_last]
    return np.column_stack([first, high, low, last, mean, mean * count, *changes, onset])


def _is_sum_of(column: Floats, values: Floats) -> bool:
    """Some weighted sum of the visits, such as a slope, gives it, and the first visit alone does not."""
    values = values[:, : max(2, int(((~np.isnan(values)).mean(axis=0) >= 0.3).sum()))]
    whole = ~np.isnan(column + values.sum(axis=1))
    if whole.sum() < max(_FEWEST_PEOPLE, 3 * values.shape[1]):
        return False
    target, terms = column[whole] - column[whole].mean(), values[whole] - values[whole].mean(axis=0)
    left = [np.var(target - part @ np.linalg.lstsq(part, target)[0]) for part in (terms, terms[:, :1])]
    return bool(left[0] < 0.01 * target.var() and left[0] < left[1] / 10 and left[1] > 1e-9 * target.var())


def _is_cut_of(flag: Floats, values: Floats) -> bool:
    known = ~np.isnan(flag + values)
    states = np.unique(flag[known])
    if len(states) != 2:
        return False
    a, b = (values[known & (flag == state)] for state in states)
    return min(len(a), len(b)) >= 10 and bool(a.max() < b.min() or b.max() < a.min())


def correlations(a: Floats, b: Floats) -> Floats:
    """Between each column of one and each of the other, over the rows that have both; 0 where undefined."""
    (x, has_x), (y, has_y) = (_centred(values) for values in (a, b))
    n = has_x.T @ has_y
    sum_x, sum_y = x.T @ has_y, has_x.T @ y
    spread = (n * ((x**2).T @ has_y) - sum_x**2) * (n * (has_x.T @ y**2) - sum_y**2)
    is_defined = (n >= _FEWEST_PEOPLE) & (spread > 1e-6)
    return np.where(is_defined, (n * (x.T @ y) - sum_x * sum_y) / np.sqrt(np.where(is_defined, spread, 1)), 0)


def _centred(values: Floats) -> Sequence[Floats]:
    known = np.isfinite(values)
    filled = np.where(known, values, 0)
    filled = np.where(known, filled - filled.sum(axis=0) / np.maximum(known.sum(axis=0), 1), 0)
    scale = np.abs(filled).max(axis=0, initial=0)
    return filled / np.where(scale > 0, scale, 1), known.astype(float)
