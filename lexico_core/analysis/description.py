"""Table 1: the people at the moment of prediction, by outcome."""

from __future__ import annotations

import numpy as np

from .. import text
from ..cohort.cohort import Cohort, Feature
from ..engine.tree import Floats, Mask
from .disclosure import HIDDEN, hidden_parts

MOST_VARIABLES = 60
_MOST_LEVELS = 12


def table_one(cohort: Cohort, smallest: int = 1) -> list[list[str]]:
    """Each variable at its last wave used, unweighted. A total would give small counts back."""
    labels, names = cohort.outcome.halves(cohort.y)
    groups = [labels == k for k in range(len(names))]
    is_hidden = hidden_parts([group.sum() for group in groups], smallest)
    rows = [
        ["", *names],
        ["People", *(HIDDEN if h else f"{g.sum():,}" for g, h in zip(groups, is_hidden, strict=True))],
    ]
    newest = {feature.variable: feature for feature in cohort.features}
    for feature in list(newest.values())[:MOST_VARIABLES]:
        values = cohort.values_in(feature.column)
        columns = [_cells(feature, values[group], smallest) for group in groups]
        name = cohort.dated(feature.variable, feature.wave)
        for line, (words, is_present) in enumerate(_lines(feature, values, smallest)):
            cells = [
                HIDDEN if hide else column[line] for column, hide in zip(columns, is_hidden, strict=True)
            ]
            rows += [[f"{name}: {words}", *cells]] if is_present else []
    return rows


def _parts(feature: Feature, values: Floats) -> list[Mask]:
    levels = feature.coding.levels
    is_listed = 0 < len(levels) <= _MOST_LEVELS
    known = [values == place for place in range(len(levels))] if is_listed else [~np.isnan(values)]
    return [*known, np.isnan(values)]


def _lines(feature: Feature, values: Floats, smallest: int) -> list[tuple[str, bool]]:
    coding, parts = feature.coding, _parts(feature, values)
    names = [f"one of {len(coding.levels)} categories" if coding.levels else "mean (SD)"]
    if len(parts) - 1 == len(coding.levels):
        names = [
            "a rare category" if coding.is_rare(k, smallest) else name for k, name in enumerate(coding.levels)
        ]
    return [(name, bool(part.any())) for name, part in zip([*names, "missing"], parts, strict=True)]


def _cells(feature: Feature, values: Floats, smallest: int) -> list[str]:
    counts = [int(part.sum()) for part in _parts(feature, values)]
    # Other rows often repeat the number of gaps, so hiding that would protect no category.
    hidden = hidden_parts(counts, smallest) | np.r_[hidden_parts(counts[:-1], smallest), False]
    cells = [
        HIDDEN if h else f"{n:,} ({n / max(1, len(values)):.0%})" for n, h in zip(counts, hidden, strict=True)
    ]
    if not feature.coding.levels:
        known = values[~np.isnan(values)]
        is_enough = len(known) >= max(2, smallest)
        cells[0] = f"{text.rounded(known.mean())} ({text.rounded(known.std(ddof=1))})" if is_enough else "–"
    return cells
