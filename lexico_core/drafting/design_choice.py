"""Propose the clusters and the survey weights, and whether only new cases are in."""

from __future__ import annotations

import re
from dataclasses import replace

import numpy as np
from pandas.api.types import is_numeric_dtype

from ..cohort.design import has_outcome
from ..cohort.names import group_numbered_by, is_named_like_id, words_in
from ..cohort.people import People
from ..errors import InputError
from ..study import ColumnMapping, Design, Outcome

_FEWEST_CLUSTERS = 5
_FEWEST_LASTING = 10
_MOST_RETURNING = 0.02
# A bare "weight" or "wt" is more often the body's.
_A_WEIGHT = re.compile(
    r"(survey|svy|sample|sampling|samp|design|prob|probability|p|longitudinal|long|panel|analysis|ipw)"
    r"(weights?|wgt|wght|wt)|ipw|wt(mec|int)yr|ind[a-z]{2,4}[lx]w|[ph]hrf"
)


def propose_design(people: People, mapping: ColumnMapping, before: Design) -> Design:
    """What `before` names stays, if the table still has it."""
    frame, codes = people.table.frame, {name: why.code for name, why in mapping.ignored}
    # Of an attribute, the first wave counts: it is known at any moment.
    first = {
        v.name: v.measured[0]
        for v in mapping.variables(frame.columns)
        if v.measured and v.measured[0] in frame
    }
    repeating = [
        column
        for name, column in first.items()
        if codes.get(name) in ("group_number", "shared_number")
        or (
            is_named_like_id(name)
            and codes.get(name) != "identifies"
            and (name in codes or group_numbered_by(name))
        )
        if _FEWEST_CLUSTERS <= frame[column].nunique() < frame[column].count()
    ]
    weights = [
        column
        for name, column in first.items()
        if _A_WEIGHT.fullmatch("".join(words_in(name))) and is_numeric_dtype(frame[column])
        if name not in codes and frame[column].min() >= 0
    ]
    # Households nest in sites, so the largest groups keep both apart.
    cluster = min(repeating, key=lambda column: frame[column].nunique(), default=None)
    return replace(
        before,
        cluster=before.cluster if before.cluster in frame else cluster,
        weight=before.weight if before.weight in frame else next(iter(weights), None),
    )


def never_goes_back(people: People, mapping: ColumnMapping, outcome: Outcome) -> bool:
    """As "ever diagnosed" does: next to nobody who has the outcome is without it at the next wave."""
    wave = mapping.locate(outcome.column)[1]
    try:
        history = has_outcome(people, mapping, outcome, wave) if wave and outcome.task != "time" else None
    except InputError:
        return False
    if history is None:
        return False
    following = history[1:][history[:-1] == 1]
    following = following[~np.isnan(following)]
    has_new_cases = ((history[-1] == 1) & ~(history[:-1] == 1).any(axis=0)).any()
    return bool(
        len(following) >= _FEWEST_LASTING and 1 - following.mean() <= _MOST_RETURNING and has_new_cases
    )
