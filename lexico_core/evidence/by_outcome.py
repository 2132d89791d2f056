"""Hints that a column only says the outcome again."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from pandas.api.types import is_numeric_dtype

from ..engine.tree import Floats
from ..names.answers import NOTHING
from .case import FEWEST_PEOPLE, Case, correlations, distinct, ranked
from .rule import Finding, Rule

_MOST_CLASSES = 10
_MOST_TERMS = 200


def _copies(case: Case, most_slips: float, least_correlation: float) -> Iterator[Finding]:
    outcome = case.numbers(case.outcome)
    is_a_measure = len(distinct(outcome)) > _MOST_CLASSES
    for column, values in zip(case.columns, case.values.T, strict=True):
        both = np.column_stack([values, outcome])[~np.isnan(values + outcome)]
        if len(both) < FEWEST_PEOPLE:
            continue
        if is_a_measure:
            ranks = ranked(both)
            is_copy = abs(correlations(ranks[:, :1], ranks[:, 1:])[0, 0]) >= least_correlation
        else:
            is_copy = _share_of_slips(*both.T) <= most_slips
        yield from [Finding(column)] if is_copy else []


def _share_of_slips(values: Floats, outcome: Floats) -> float:
    """Among the people outside the commonest class, if each value stands for one class."""
    (states, places), (classes, own) = (np.unique(v, return_inverse=True) for v in (values, outcome))
    n_unusual = len(own) - np.bincount(own).max()
    if len(states) != len(classes) or n_unusual < 10:
        return 1.0
    pairs = np.bincount(own * len(states) + places, minlength=len(states) ** 2).reshape(len(states), -1)
    return float(len(own) - min(pairs.max(axis=0).sum(), pairs.max(axis=1).sum())) / n_unusual


def _parts(case: Case, most_slips: float, most_error: float) -> Iterator[Finding]:
    outcome = case.numbers(case.outcome)
    values, outcome = np.nan_to_num(case.values[~np.isnan(outcome)]), outcome[~np.isnan(outcome)]
    if len(outcome) < FEWEST_PEOPLE or np.ptp(outcome) == 0:
        return
    links = np.abs(correlations(values, outcome[:, None]))[:, 0]
    nearest = np.argsort(-links.round(9), kind="stable")[: min(_MOST_TERMS, len(outcome) // 3)]
    terms, rows = values[:, nearest], np.ones(len(outcome), dtype=bool)
    for _ in range(2):  # the second time without the rows that fit worst
        terms, outcome = terms - terms[rows].mean(axis=0), outcome - outcome[rows].mean()
        weights = np.linalg.lstsq(terms[rows], outcome[rows])[0]
        errors = np.abs(terms @ weights - outcome)
        rows = errors <= np.quantile(errors, 1 - most_slips)
    if errors[rows].std() < most_error * outcome[rows].std():
        shares = np.abs(weights * terms.std(axis=0)) / outcome.std()
        yield from (Finding(case.columns[place]) for place in nearest[shares > most_error])


def _of_one_class(case: Case, most_slips: float, chance: float) -> Iterator[Finding]:
    outcome = case.numbers(case.outcome)
    classes = distinct(outcome)
    if not 2 <= len(classes) <= _MOST_CLASSES:
        return
    is_in = outcome[:, None] == classes
    shares = is_in.sum(axis=0) / is_in.sum()
    for column, values in zip(case.columns, case.values.T, strict=True):
        cells = case.sample.frame[column]
        if is_numeric_dtype(cells):
            something = values != 0
        else:
            something = ~cells.isin(
                [cell for cell in cells.unique() if NOTHING.is_all_of(str(cell))]
            ).to_numpy()
        for holders in (~np.isnan(values), ~np.isnan(values) & something):
            counts = is_in[holders].sum(axis=0)
            # In the larger class, chance and a strong cause give few exceptions too.
            is_alone = counts.sum() - counts <= most_slips * counts * (shares <= 0.5)
            yield from [Finding(column)] if (is_alone & (shares**counts < chance)).any() else []


RULES = [
    Rule(
        "copy",
        False,
        "It is the outcome in other codes or units.",
        _copies,
        ("the outcome in words", "the logarithm of the outcome"),
        ("a test that is wrong for one person in ten",),
        {"most_slips": 0.02, "least_correlation": 0.998},
        "answers",
    ),
    Rule(
        "part",
        False,
        "With other columns, it adds up to the outcome.",
        _parts,
        ("one of the items whose total is the outcome", "another category of the outcome's question"),
        ("a test that is wrong for one person in ten",),
        {"most_slips": 0.04, "most_error": 0.01},
        "answers",
    ),
    Rule(
        "one_class",
        False,
        "Only people with one and the same outcome have it.",
        _of_one_class,
        ("an age at diagnosis, blank for the well", "a kind of illness, or else “none”"),
        ("a height that some lack",),
        {"most_slips": 0.03, "chance": 1e-6},
        "answers",
    ),
]
