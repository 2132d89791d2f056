"""Which columns show that a person came to a wave. Some are filled in for absent people too."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from ..cohort.people import People
from ..cohort.presence import values_or_marks
from ..engine.tree import Floats, Mask
from ..names import vocabulary as v
from ..reasons import UNGROUPED
from ..study import ColumnMapping

Measures = dict[str, dict[int, str]]  # by attribute, its column at each wave
_A_ROLL = v.DEATH | v.ALIVE | v.DROPOUT | v.ATTENDANCE
_FEWEST = 3
_MOST_STATES = 10


def measures_of(mapping: ColumnMapping) -> Measures:
    """Ignored columns show who came too, and so do those that were taken out of the grid."""
    in_doubt = {
        placement.column for placement in mapping.placements if placement.when in ("waiting", "later")
    }
    measures = {
        attribute.name: {w: c for w, c in enumerate(attribute.columns) if c and c not in in_doubt}
        for attribute in mapping.attributes
    }
    for placement in mapping.placements:
        if placement.by == UNGROUPED and placement.wave in mapping.waves:
            measures.setdefault(placement.about, {})[mapping.waves.index(placement.wave)] = placement.column
    return measures


def signs_of_presence(
    people: People, mapping: ColumnMapping, measures: Measures, wave: int, outcome: str
) -> tuple[tuple[str, ...], Mask]:
    """The columns of the wave that tell, and who came. Nothing later is looked at."""
    table, now, before = people.table, {}, {}
    nobody = np.full(len(table.frame), np.nan)
    for name, columns in measures.items():
        column, earlier = columns.get(wave, outcome), columns.get(wave - 1)
        if column != outcome and column in table.frame:
            now[name] = values_or_marks(table, column, mapping)
            before[name] = (
                values_or_marks(table, earlier, mapping) if earlier in table.frame and earlier else nobody
            )
    now = {name: values for name, values in now.items() if not np.isnan(values).all()}
    telling = _telling(now, before if wave else {}) if now else []
    came = np.logical_or.reduce([~np.isnan(values) for values in (nobody, *map(now.__getitem__, telling))])
    return tuple(sorted(measures[name][wave] for name in telling)), came


def _telling(now: Mapping[str, Floats], before: Mapping[str, Floats]) -> list[str]:
    present = {name: ~np.isnan(values) for name, values in now.items()}
    listed = np.logical_or.reduce(list(present.values()))
    gappy = [name for name in now if not present[name][listed].all()]
    n_answers = np.sum([present[name] for name in gappy], axis=0)

    def is_filled_in(name: str) -> bool:
        n_others = len(gappy) - (name in gappy)
        absent = n_answers - (present[name] & (name in gappy)) == 0
        if not n_others or not (absent & present[name]).any():
            return False
        is_a_clock = name not in gappy and _moves_as_one(now[name] - before.get(name, 0))
        return is_a_clock or _marks_the_absent(name, now[name], before.get(name), absent, n_others)

    telling = [name for name in now if not is_filled_in(name)]
    seen_before = np.logical_or.reduce([~np.isnan(before.get(name, now[name])) for name in now])
    with_gaps = [name for name in telling if name in gappy]
    # If most attributes are missing for the same people, the few complete ones come from elsewhere.
    if listed[seen_before].all() and len(with_gaps) >= max(2, 2 * (len(telling) - len(with_gaps))):
        gaps = np.array([~present[name][listed] for name in with_gaps])
        telling = (
            with_gaps if gaps.all(axis=0).sum() >= max(5, 0.8 * np.median(gaps.sum(axis=1))) else telling
        )
    return telling or list(now)


def _moves_as_one(steps: Floats) -> bool:
    """As an age does that is worked out from the calendar."""
    steps = steps[~np.isnan(steps)]
    return bool(len(steps) >= 10 and np.isclose(steps, np.median(steps), atol=1e-6).mean() >= 0.99)


def _marks_the_absent(name: str, now: Floats, before: Floats | None, absent: Mask, n_others: int) -> bool:
    """One of its values, such as "dead", means that nothing else was measured."""
    if len(np.unique(now)) > _MOST_STATES + 1:
        return False
    for state in np.unique(now[absent & ~np.isnan(now)]):
        is_in, is_out = now == state, ~np.isnan(now) & (now != state)
        if absent[is_in].mean() < 0.95 or (is_out.any() and absent[is_out].mean() > 0.5):
            continue
        # A question that skips others, such as "employed?", lets people come back.
        lasts = before is None or not (is_out & (before == state)).any()
        if _A_ROLL.is_in(name) or (is_in.sum() >= _FEWEST and n_others > 1 and lasts):
            return True
    return False
