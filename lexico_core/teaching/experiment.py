"""When does recency help? Both trees on many simulated cohorts whose true wave is known."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ..analysis.resampling import Estimate, mean_with_interval
from ..data.simulation import OUTCOME, simulate_cohort
from ..engine.tree import Floats
from ..models import LEXICO, PAIR, SKLEARN
from ..models.fitting import lexico_problem, sklearn_tree
from ..outcomes.measures import auc
from ..study import Settings
from .tables import cohort_of, everyone

N_DRAWS = 30
N_WAVES = 4
_N_FRESH = 2000
_ATTRIBUTES = ("blood_pressure", "cholesterol", "glucose")


@dataclass(frozen=True)
class Experiment:
    """By model, with a row for each draw."""

    root_waves: dict[str, Floats]  # 1 at the wave of the root
    aucs: dict[str, Floats]  # on people whom no tree has seen

    def found(self, key: str, wave: int) -> float:
        """How often the first question is about this wave, counted from 1."""
        return float(self.root_waves[key][:, wave - 1].mean())

    @property
    def advantage(self) -> Estimate:
        """Our AUC minus scikit-learn's. The draws are independent, so a plain t-test holds."""
        gaps = self.aucs[LEXICO.key] - self.aucs[SKLEARN.key]
        return mean_with_interval(
            float(gaps.mean()), float(gaps.std(ddof=1) / np.sqrt(len(gaps))), len(gaps) - 1
        )


@lru_cache(maxsize=256)
def run_experiment(
    true_wave: int, correlation: float, n_people: int, noise: float, threshold_gain: float
) -> Experiment:
    simulation = simulate_cohort(
        N_DRAWS * n_people + _N_FRESH, N_WAVES, correlation, noise, true_wave, dropout=0
    )
    cohort = cohort_of(
        simulation.frame[[*(column for name in _ATTRIBUTES for column in simulation.groups[name]), OUTCOME]]
    )
    columns, settings = range(len(cohort.features)), Settings(threshold_gain)
    fresh = cohort.subset(columns, slice(-_N_FRESH, None))
    roots = {key: np.zeros((N_DRAWS, N_WAVES)) for key in PAIR}
    aucs = {key: np.zeros(N_DRAWS) for key in roots}
    for draw in range(N_DRAWS):
        drawn = cohort.subset(columns, slice(draw * n_people, (draw + 1) * n_people))
        ours = lexico_problem(drawn, settings, everyone(drawn)).tree(threshold_gain)
        for key, tree in ((LEXICO.key, ours), (SKLEARN.key, sklearn_tree(drawn, settings, everyone(drawn)))):
            roots[key][draw, cohort.feature_waves[tree.feature[0]]] = tree.node_count > 1
            aucs[key][draw] = auc(tree.value[:, 0], tree.tally(tree.apply(fresh.X), fresh.y))
    return Experiment(roots, aucs)
