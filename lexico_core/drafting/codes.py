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

from ..cohort.coding import stray_words, value_counts, value_labels
from ..data.amounts import amounts_of, spell
from ..data.reading import Table
from ..engine.tree import Floats
from ..names.answers import DECISION, UNSURE, is_answer_scale, says_no_answer
from ..names.vocabulary import NEVER_ZERO, SIGNED, UP_TO_100

_NINES = [10**digits - below for digits in range(2, 10) for below in (3, 2, 1)]
_REPEATED_DIGITS = [digit * int("1" * length) for digit in (7, 8) for length in range(2, 7)]
_SMALL_NEGATIVE = frozenset(range(-9, 0))
_LARGE_NEGATIVE = frozenset(-code for code in [*_NINES, *_REPEATED_DIGITS])
_HIGH = frozenset([*_NINES, 99.9, 99.99, 999.9, 999.99, 9999.9])
_CONVENTIONAL = _SMALL_NEGATIVE | _LARGE_NEGATIVE | _HIGH | {*_REPEATED_DIGITS, 7, 8, 9}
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
        if not any(map(_may_hold_a_code, arrays)) and not NEVER_ZERO.is_in(name):
            return Codes()
        counts = pd.Series(np.concatenate(arrays)).value_counts().sort_index()
        return _among_numbers(name, counts.index.to_numpy(float), counts.to_numpy())
    return _among_text(name, value_counts(series), labels)


def _may_hold_a_code(values: Floats) -> bool:
    """A quick look, which spares most columns the counting."""
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    if low in _SMALL_NEGATIVE or low in _LARGE_NEGATIVE or high in _CONVENTIONAL:
        return True
    return high > 99 and any((values == code).mean() > 0.02 for code in (99, 999))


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
    unsure = [s for s in counts if UNSURE.is_all_of(meaning[s]) and s not in found.gaps]
    answers = [s for s in counts if s not in {*found.gaps, *silent, *unsure}]
    words = [meaning[s] for s in answers if isnan(amounts[s]) or meaning[s] in code_of]
    is_scale = any(not isnan(amounts[s]) for s in answers) or is_answer_scale(words)
    if len(answers) >= 2 and not any(map(DECISION.is_all_of, words)):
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
    high_gaps, high_doubts = _high_codes(values, counts, UP_TO_100.is_in(name))
    is_left = ~np.isin(values, high_gaps)
    far = _far_below(values[is_left])
    is_left &= ~np.isin(values, far)
    gaps, doubts = ([], []) if SIGNED.is_in(name) else _small_negatives(values[is_left], counts[is_left])
    if (
        NEVER_ZERO.is_in(name)
        and not SIGNED.is_in(name)
        and _zero_stands_apart(values[is_left & ~np.isin(values, gaps)])
    ):
        gaps.append(0)
    gaps, doubts = [*far, *gaps, *high_gaps], [*doubts, *high_doubts]
    return Codes([spell(float(code)) for code in gaps], [spell(float(code)) for code in doubts])


def _zero_stands_apart(values: Floats) -> bool:
    return len(values) > 10 and values[0] == 0 and values[1] > 0.2 * np.median(values[1:])


def _far_below(values: Floats) -> list[float]:
    """-99, -999 and the like, unless the other values reach down towards them."""
    codes = [value for value in values[values < 0].tolist() if value in _LARGE_NEGATIVE]
    rest = values[~np.isin(values, codes)]
    return [code for code in codes if len(rest) and (rest[0] >= -9 or rest[0] - code > np.ptp(rest))]


def _small_negatives(values: Floats, counts: Floats) -> tuple[list[float], list[float]]:
    """The gaps among -1 to -9, and the doubtful ones."""
    negatives, others = values[values < 0].tolist()[::-1], values[values >= 0]
    if not negatives or not len(others):
        return [], []
    if not _SMALL_NEGATIVE.issuperset(negatives):
        # -9 may lie far below a standardised score, or be its rare extreme.
        is_apart = values[0] == -9 and counts[0] > 1 and values[1] > -5 and values[-1] < 6
        return [], [-9] if is_apart else []
    if len(others) == 1:  # -1 and +1 are two classes
        return [], [code for code in negatives if code != -1]
    is_a_measure = (others % 1).any() or not np.isin([1, 2], others).any()
    if is_a_measure:
        return negatives, []
    return _beside_a_scale(negatives, others, counts[values == -1].sum() / counts.sum())


def _beside_a_scale(
    negatives: list[float], scale: Floats, share_of_minus_one: float
) -> tuple[list[float], list[float]]:
    """Whole numbers that start near zero may run on through it, as a scale from -3 to 3 does."""
    adjoining = [code for place, code in enumerate(negatives, 1) if code == -place]
    beyond, top = negatives[len(adjoining) :], scale[-1]
    if scale[0] > 0:
        is_mirrored = len(adjoining) == len(scale) == top
        return (beyond, adjoining) if is_mirrored else (negatives, [])
    stands_apart = bool(beyond) and beyond[-1] <= -7 and min(np.diff([0, *negatives])) <= -3
    if beyond and not stands_apart:  # perhaps the sparse end of the scale, and surely so if it has many steps
        return [], negatives if len(negatives) < 5 else []
    if beyond and len(adjoining) >= 3:
        is_balanced = top <= len(adjoining) + 1
        return (beyond, []) if is_balanced else ([], beyond)
    if len(beyond) > 1 and top != len(adjoining):  # a survey's list of codes, such as -1, -8 and -9
        return negatives, []
    is_three_way = len(adjoining) == 1 and top == 1 and share_of_minus_one >= 0.15
    is_a_scale = is_three_way or (len(adjoining) > 1 and top <= 5 * len(adjoining))
    return beyond, [] if is_a_scale else adjoining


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
