"""Propose the clusters and the survey weights."""

from __future__ import annotations

from dataclasses import replace

from pandas.api.types import is_numeric_dtype

from ..cohort.people import People
from ..names.roles import group_numbered_by, is_id
from ..names.vocabulary import SURVEY_WEIGHT
from ..study import ColumnMapping, Design

_FEWEST_CLUSTERS = 5


def propose_design(people: People, mapping: ColumnMapping, before: Design) -> Design:
    """What `before` names stays, if the table still has it."""
    frame, codes = people.table.frame, {name: why.code for name, why in mapping.ignored}
    clusters, weights = [], []
    for variable in mapping.variables(frame.columns):
        # Of an attribute, the first wave counts: it is known at any moment.
        name, column = variable.name, next(iter(variable.measured), None)
        if column is None or column not in frame or codes.get(name) == "identifies":
            continue
        cells = frame[column]
        if codes.get(name) == "group_number" or (is_id(name) and (name in codes or group_numbered_by(name))):
            clusters += (
                [(size, column)] if _FEWEST_CLUSTERS <= (size := cells.nunique()) < cells.count() else []
            )
        elif (
            SURVEY_WEIGHT.is_all_of(name)
            and name not in codes
            and is_numeric_dtype(cells)
            and cells.min() >= 0
        ):
            weights.append(column)
    # Households nest in sites, so the largest groups keep both apart.
    cluster = min(clusters)[1] if clusters else None
    return replace(
        before,
        cluster=before.cluster if before.cluster in frame else cluster,
        weight=before.weight if before.weight in frame else min(weights, default=None),
    )
