"""Find the columns that add up to the outcome, and the one that it adds up to with others."""

from __future__ import annotations

import re

import numpy as np

from ..cohort.names import words_in
from ..engine.tree import Floats, Mask
from .follow_up import is_fixed_at_start

_A_COMPOSITE = re.compile(r"\b(macc?e|composite|combined|any\w*|all|cvd|event|endpoint|outcome)\b")
_MOST_SLIPS = 0.02
_LEAST_OF_A_WHOLE = 0.6  # the file may lack a part
_LOG_CHANCE = np.log(1e-6)
_MOST_STEPS = 11  # of an item's scale
_FEWEST_ITEMS = 3


def composites(answers: dict[str, Floats], column: str) -> list[str]:
    """A composite is a yes for a yes to any of its parts."""
    flags = {
        name: flag
        for name, values in answers.items()
        if (flag := _yes_in(values)) is not None and not is_fixed_at_start(name)
    }
    found = []
    for name, whole in flags.items() if column in flags else ():
        if name != column and not _is_part(flags[column], whole):
            continue
        parts = [part for part, flag in flags.items() if part != name and _is_part(flag, whole)]
        share = np.any([flags[part] for part in parts], axis=0)[whole].mean() if len(parts) > 1 else 0
        # Diabetes too is a yes for all who have its complications, but it is a cause of them.
        is_likely = whole.mean() <= 0.5 and (name == column or _A_COMPOSITE.search(" ".join(words_in(name))))
        if share >= (_LEAST_OF_A_WHOLE if is_likely else 0.995):
            found += parts if name == column else [name]
    return found


def _yes_in(values: Floats) -> Mask | None:
    """Of the codes 1 and 2, the rarer."""
    states = np.unique(values[~np.isnan(values)]).tolist()
    if states == [1, 2]:
        return min(values == 1, values == 2, key=np.count_nonzero)
    return values == 1 if states == [0, 1] else None


def _is_part(flag: Mask, whole: Mask) -> bool:
    is_within = (flag & ~whole).sum() <= _MOST_SLIPS * flag.sum() * (1 - whole.mean())
    return bool(is_within and flag.sum() * np.log(whole.mean()) < _LOG_CHANCE)


def totals(answers: dict[str, Floats], column: str) -> list[str]:
    """The items of which the outcome is a weighted sum, or the total of which it is an item."""
    outcome = answers[column]
    whole_numbers = {
        name: np.nan_to_num(values)
        for name, values in answers.items()
        if name != column and not (np.nan_to_num(values) % 1).any()
    }
    if len(np.unique(outcome)) <= 2 or not _FEWEST_ITEMS <= len(whole_numbers) <= len(outcome) / 2:
        return []
    terms = np.column_stack([*whole_numbers.values(), np.ones(len(outcome))])
    used = np.ones(len(outcome), dtype=bool)
    for _ in range(2):  # the second time without the rows that fit worst
        weights = np.linalg.lstsq(terms[used], outcome[used])[0]
        errors = np.abs(terms @ weights - outcome)
        used = errors <= np.quantile(errors, 1 - 2 * _MOST_SLIPS)
    if errors[used].std() >= 0.01 * outcome[used].std():
        return []
    shares = np.abs(weights * terms.std(axis=0))[:-1] / outcome.std()
    parts = [name for name, share in zip(whole_numbers, shares, strict=True) if share > 0.01]
    others = [name for name in parts if len(np.unique(whole_numbers[name])) > _MOST_STEPS]
    return (others or parts) if len(parts) - len(others) >= _FEWEST_ITEMS else []
