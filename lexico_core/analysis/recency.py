"""How recent a model's splits are."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..cohort.cohort import Cohort
from ..engine.tree import Floats, Tree, columns_used
from ..outcomes.measures import ratio

_NAMES = {
    "newest_wave_share": "Newest-wave share",
    "mean_wave": "Mean wave",
    "old_measurements": "Old measurements needed",
}


NO_RECENCY = dict.fromkeys(_NAMES, np.nan)


def measure_name(cohort: Cohort, key: str) -> str:
    return _NAMES.get(key) or cohort.outcome.measure_name(key)


def wave_usage(cohort: Cohort, trees: Sequence[Tree], by_people: bool = False) -> Floats:
    """Splits on each wave, or the people who meet them, with the static columns last."""
    usage = np.zeros(len(cohort.waves) + 1)
    for tree in trees:
        nodes, columns, shares = tree.uses()
        np.add.at(
            usage, cohort.feature_waves[columns], shares * (tree.n_node_samples[nodes] if by_people else 1)
        )
    return usage


def recency(cohort: Cohort, trees: Sequence[Tree]) -> dict[str, float]:
    """Over the splits on wave columns. Waves count from 1."""
    if not trees:  # scikit-learn's boosting does not show them
        return NO_RECENCY
    usage = wave_usage(cohort, trees)[:-1]
    used = (cohort.features[column] for column in columns_used(trees))
    return {
        "newest_wave_share": ratio(usage[-1:].sum(), usage.sum()),
        "mean_wave": ratio(float(usage @ np.arange(1, len(usage) + 1)), usage.sum()),
        "old_measurements": len({f.column for f in used if f.wave is not None and f.wave < len(usage) - 1}),
    }
