"""A cohort in which an old wave is the cause, and the newer ones are close copies of it."""

from __future__ import annotations

from functools import cache

from ..cohort.cohort import Cohort
from ..data.simulation import OUTCOME, simulate_cohort
from .tables import cohort_of

SIZES = (100, 200, 400, 800, 1600, 3200, 6400, 12800)
TRUE_WAVE = 2


def first_people(n_people: int) -> Cohort:
    return _everyone().subset(range(len(_everyone().features)), slice(n_people))


@cache
def _everyone() -> Cohort:
    simulation = simulate_cohort(SIZES[-1], 4, 0.95, 1.0, TRUE_WAVE, dropout=0)
    return cohort_of(simulation.frame[[*simulation.groups["blood_pressure"], OUTCOME]])
