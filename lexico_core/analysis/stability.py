"""How much the trees change when the people are resampled."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..cohort.cohort import Cohort
from ..engine.tree import Floats, Tree
from ..models import LEXICO, pair_of
from ..models.families import Training
from ..study import Plan, Settings
from .overview import by_attribute_and_wave
from .resampling import Progress, bootstrap_of, run_all


@dataclass(frozen=True, eq=False)
class Stability:
    """Each grid is variables × (waves, then static), by model."""

    n_samples: int
    variables: list[str]
    used: dict[str, Floats]  # the share of samples in which the tree splits on it
    at_root: dict[str, Floats]
    importance: dict[str, Floats]  # its mean share of the fall in impurity


def stability(
    cohort: Cohort, settings: Settings, n_samples: int = 50, progress: Progress | None = None
) -> Stability:
    """Grow both trees on the same bootstrap samples, and count what they split on.

    Parameters
    ----------
    cohort : Cohort
        From `Workspace.cohort`.
    settings : Settings
    n_samples : int, default=50
    progress : callable, default=None
        Gets the share that is done. It stops the work by raising.

    Returns
    -------
    Stability

    Examples
    --------
    >>> from lexico_core import open_example
    >>> workspace, study = open_example("liver")
    >>> stability(workspace.cohort(study), study.settings, n_samples=5).n_samples
    5
    """
    grids = np.mean(
        run_all(_one_sample, [(cohort, settings, sample) for sample in range(n_samples)], progress), axis=0
    )
    variables = by_attribute_and_wave(cohort, np.zeros(len(cohort.features)))[0]
    return Stability(
        n_samples,
        variables,
        *(dict(zip((LEXICO.key, settings.beside), grids[:, i], strict=True)) for i in range(3)),
    )


def _one_sample(cohort: Cohort, settings: Settings, sample: int) -> Floats:
    rows = bootstrap_of(cohort, settings.seed, sample)
    models = pair_of(Training(cohort.ranked_on(rows), settings, Plan(), rows))
    return np.array([_grids(cohort, tree) for (tree,) in models.values()])


def _grids(cohort: Cohort, tree: Tree) -> list[Floats]:
    nodes, columns, _ = tree.uses()
    flags = [
        np.isin(np.arange(tree.n_features), chosen).astype(float) for chosen in (columns, columns[nodes == 0])
    ]
    used, at_root = (by_attribute_and_wave(cohort, flag, np.maximum)[1] for flag in flags)
    return [used, at_root, by_attribute_and_wave(cohort, tree.feature_importances())[1]]
