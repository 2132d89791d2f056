"""Tell the codes that stand for "no answer" from values that merely look like them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from math import isnan

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from ..data.amounts import amounts_of, as_number, spell
from ..data.reading import Table
from ..engine.tree import Floats
from .coding import is_answer_scale, says_no_answer, stray_words, value_counts, value_labels
from .names import words_in

_NINES = [10**digits - below for digits in range(2, 10) for below in (3, 2, 1)]
_REPEATED_DIGITS = [digit * int("1" * length) for digit in (7, 8) for length in range(2, 7)]
_SMALL_NEGATIVE = frozenset(range(-9, 0))
_LARGE_NEGATIVE = frozenset(-code for code in [*_NINES, *_REPEATED_DIGITS])
_HIGH = frozenset([*_NINES, 99.9, 99.99, 999.9, 999.99, 9999.9])
_CONVENTIONAL = _SMALL_NEGATIVE | _LARGE_NEGATIVE | _HIGH | {*_REPEATED_DIGITS, 7, 8, 9}
_SIGNED = set(
    "change chg diff difference delta gain loss net z zscore temp temperature balance slope".split()
)
_NEVER_ZERO = set(
    "bmi sbp dbp bp systolic diastolic weight height waist glucose chol cholesterol pulse".split()
)
_UP_TO_100 = set("percentile centile pctile percent percentage pct rank year yr".split())
_MAYBE_NO_ANSWER = re.compile(r"(?i)unknown|not applicable|inapplicable|not known|unsure|not sure|declined")
_DECISIONS = {"accepted", "approved", "granted", "agreed", "consented"}
_TOP_CODED = re.compile(r"(?i)[+<>≥≤]|\b(or|and) (more|over|older|above|higher|less|under|lower)\b")
_SAMPLE_ROWS = 3000
_MOST_WORDS = 50


@dataclass
class Codes:
    gaps: list[str] = field(default_factory=list)  # they stand apart from the values
    doubtful: list[str] = field(default_factory=list)  # only the user can tell


def find_codes(table: Table, name: str, columns: Sequence[str]) -> Codes:
    """Judge the columns of one variable together."""
    series = [table.frame[column] for column in columns]
    labels = value_labels(table, columns)
    if all(map(is_numeric_dtype, series)) and not labels:
        arrays = [column.to_numpy(float, na_value=np.nan) for column in series]
        if not any(map(_may_hold_a_code, arrays)) and _NEVER_ZERO.isdisjoint(words_in(name)):
            return Codes()
        counts = pd.Series(np.concatenate(arrays)).value_counts().sort_index()
        return _among_numbers(name, counts.index.to_numpy(float), counts.to_numpy())
    return _among_text(name, value_counts(series), labels)


def is_usual_code(code: str) -> bool:
    """A number, or words such as "refused". Any other stray word may be a remark about one person."""
    return not isnan(as_number(code)) or says_no_answer(code)


def _may_hold_a_code(values: Floats) -> bool:
    """A quick look, which spares most columns the counting."""
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    if low in _SMALL_NEGATIVE or low in _LARGE_NEGATIVE or high in _CONVENTIONAL:
        return True
    return high > 99 and any((values[:_SAMPLE_ROWS] == code).mean() > 0.02 for code in (99, 999))


def _among_text(name: str, counts: Counter[str], labels: dict[str, str]) -> Codes:
    if len(counts) > _SAMPLE_ROWS and not any(
        amount == amount for amount in amounts_of(list(counts)[:100]).values()
    ):
        return Codes()  # free text
    code_of = {label: code for code, label in labels.items()}
    written = {spelling: code_of.get(spelling, spelling) for spelling in counts}
    read = amounts_of(written.values())
    amounts = {spelling: read[code] for spelling, code in written.items()}
    meaning = {spelling: labels.get(spelling, spelling) for spelling in counts}

    found = Codes(stray_words(counts, amounts)[:_MOST_WORDS])
    silent = [s for s in counts if says_no_answer(meaning[s]) and s not in found.gaps]
    unsure = [s for s in counts if _MAYBE_NO_ANSWER.fullmatch(meaning[s]) and s not in found.gaps]
    answers = [s for s in counts if s not in {*found.gaps, *silent, *unsure}]
    words = [meaning[s] for s in answers if isnan(amounts[s]) or meaning[s] in code_of]
    is_scale = any(not isnan(amounts[s]) for s in answers) or is_answer_scale(words)
    if len(answers) >= 2 and _DECISIONS.isdisjoint(word.casefold() for word in words):
        (found.gaps if is_scale else found.doubtful).extend(s for s in silent if s not in unsure)
        for spelling in unsure:
            is_coded = amounts[spelling] in _CONVENTIONAL
            (found.gaps if is_coded else found.doubtful).append(spelling)

    numbers = {s: amounts[s] for s in answers if not isnan(amounts[s])}
    if len(numbers) < len(answers) - 1:  # a number among words
        coded = [s for s, value in numbers.items() if value in _CONVENTIONAL and not 0 <= value <= 9]
        found.gaps += coded if len(coded) == len(numbers) else []
    elif numbers:
        judged = _among_labelled(name, numbers, counts, meaning)
        found.gaps += judged.gaps
        found.doubtful += judged.doubtful
    return found


def _among_labelled(
    name: str, numbers: dict[str, float], counts: Counter[str], meaning: dict[str, str]
) -> Codes:
    totals = pd.Series([counts[spelling] for spelling in numbers]).groupby(list(numbers.values())).sum()
    judged = _among_numbers(name, totals.index.to_numpy(float), totals.to_numpy())
    plain = amounts_of(meaning[spelling] for spelling in numbers)
    labelled = {spelling for spelling in numbers if isnan(plain[meaning[spelling]])}
    unlabelled = [value for spelling, value in numbers.items() if spelling not in labelled]
    found = Codes()
    for spelling, value in numbers.items():
        code = spell(value)
        if _TOP_CODED.search(meaning[spelling]):
            continue
        if spelling not in labelled:
            is_gap, is_doubtful = code in judged.gaps, code in judged.doubtful
        elif len(unlabelled) <= 2:  # "other" is often 97, and is an answer
            is_gap, is_doubtful = code in judged.gaps and value < 0, code in (*judged.gaps, *judged.doubtful)
        else:  # the ends of a scale have labels too, but they adjoin it
            beyond = max(min(unlabelled) - value, value - max(unlabelled))
            is_apart = beyond > (1 if value in _CONVENTIONAL else max(2, np.ptp(unlabelled) / 2))
            is_gap = code in judged.gaps or is_apart
            is_doubtful = code in judged.doubtful
        if is_gap or is_doubtful:
            (found.gaps if is_gap else found.doubtful).append(spelling)
    return found


def _among_numbers(name: str, values: Floats, counts: Floats) -> Codes:
    """`values` are distinct and ascending."""
    words = set(words_in(name))
    high = _high_codes(values, counts, bool(words & _UP_TO_100))
    rest = ~np.isin(values, high[0])
    low = _low_codes(values[rest], counts[rest], bool(words & _SIGNED))
    positive = values[rest & (values > 0)]
    if words & _NEVER_ZERO and not words & _SIGNED and 0 in values and len(positive) >= 10:
        low[0].extend(
            [0] if positive[0] > 0.2 * np.median(positive) and set(values[values < 0]) <= set(low[0]) else []
        )
    return Codes(*([spell(float(code)) for code in (*a, *b)] for a, b in zip(low, high, strict=True)))


def _low_codes(values: Floats, counts: Floats, is_signed: bool) -> tuple[list[float], list[float]]:
    """The gaps, and the doubtful ones."""
    negative, others = values[values < 0].tolist(), values[values >= 0]
    large = [value for value in negative if value in _LARGE_NEGATIVE]
    rest = values[~np.isin(values, large)]
    if not negative or not len(rest):
        return [], []
    large = [code for code in large if rest[0] >= -9 or rest[0] - code > np.ptp(rest)]
    small = [value for value in negative if value not in large][::-1]
    if not small or not len(others) or is_signed:
        return large, []
    if not _SMALL_NEGATIVE.issuperset(small):
        # -9 may lie far below a standardised score, or be its rare extreme.
        is_apart = rest[0] == -9 and rest[1] > -5 and rest[-1] < 6 and counts[values == -9][0] > 1
        return large, [-9] if is_apart else []
    if len(others) == 1:
        return large, [code for code in small if code != -1]  # -1 and +1 are two classes
    if (others % 1).any() or others[0] > 2 or not np.isin([1, 2], others).any():
        return large + small, []

    # Whole numbers that start near zero may be a scale that runs through it.
    run = [code for place, code in enumerate(small, 1) if code == -place]
    beyond = small[len(run) :]
    has_hole = bool(beyond) and beyond[-1] <= -7 and bool((np.diff([0, *small]) <= -3).any())
    if others[0] > 0:
        is_mirrored = len(run) == len(others) == others[-1]
        return (large + beyond, run) if is_mirrored else (large + small, [])
    if beyond and (not has_hole or len(run) >= 3):
        if has_hole and others[-1] <= len(run) + 1:
            return large + beyond, []  # codes below a scale from -3 to 3
        return large, beyond if len(run) >= 3 and has_hole else small if len(small) < 5 else []
    if len(beyond) > 1 and others[-1] != len(run):
        return large + small, []
    is_common = len(run) == 1 and others[-1] == 1 and counts[values == -1][0] >= 0.15 * counts.sum()
    is_scale = is_common or (len(run) > 1 and others[-1] <= 5 * len(run))
    return large + beyond, [] if is_scale else run


def _high_codes(values: Floats, counts: Floats, reaches_100: bool) -> tuple[list[float], list[float]]:
    """The gaps, and the doubtful ones."""
    if not len(values):
        return [], []
    codes = _HIGH | set(_REPEATED_DIGITS)
    start = len(values)
    while start and values[start - 1] in codes and not (reaches_100 and values[start - 1] < 100):
        start -= 1
    # The lowest of these may be a true value, such as an age of 97 beside a code of 999.
    for first in range(max(start, 1), len(values)):
        rest, top = values[:first], values[first:].tolist()
        scale = rest[rest >= 0]
        if len(scale) < 2:
            return [], top if top[0] >= 97 else []
        hole, step, n_coded = top[0] - scale[-1], np.diff(scale[-6:]).max(), counts[first:].sum()
        if top[-1] in _HIGH and hole >= max(4 * step, 5) and (n_coded > 2 or hole >= np.ptp(scale)):
            return top, []
        if hole >= max(2 * step, 3) and n_coded > 2:
            return [], top
    return _single_digits(values, counts) if values[-1] <= 9 else ([], _spikes(values, counts, reaches_100))


def _single_digits(values: Floats, counts: Floats) -> tuple[list[float], list[float]]:
    """7, 8 and 9 above a short scale. Above a count they may be true."""
    scale, top = values[(values >= 0) & (values < 7)], values[values >= 7].tolist()
    if not top or len(scale) < 2 or (values % 1).any() or top[0] - scale[-1] < 3 or top[-1] < 8:
        return [], []
    if len(scale) == 2 and scale[-1] <= 2:
        return top, []
    return [], top if np.ptp(scale) + 1 == len(scale) and counts[values >= 7].sum() > 1 else []


def _spikes(values: Floats, counts: Floats, reaches_100: bool) -> list[float]:
    """A code among the values, which far more people have than its neighbours."""
    spikes = []
    for code in () if len(values) < 20 else (999,) if reaches_100 else (99, 999):
        near = counts[(np.abs(values - code) <= 0.05 * code) & (values != code)]
        count = counts[values == code].sum()
        if count >= max(10, 0.02 * counts.sum(), 6 * near.max(initial=0)):
            spikes.append(float(code))
    return spikes


def settled_by_the_file(found: Collection[Codes]) -> None:
    """A negative number that is plainly a code in several variables is one in the doubtful ones too."""
    uses = Counter(code for codes in found for code in codes.gaps if code.startswith("-"))
    for codes in found:
        settled = [code for code in codes.doubtful if uses[code] >= 2]
        codes.gaps += settled
        codes.doubtful = [code for code in codes.doubtful if code not in settled]
