"""The pruning curve: the cross-validated score against the number of leaves."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..cohort.cohort import Cohort
from ..engine.tree import Indices
from ..models.families import family_of
from ..models.fitting import lexico_problem
from ..study import Plan, Settings
from .resampling import Estimate, Progress, estimate, make_folds, run_all

SIZES = (2, 3, 4, 5, 6, 8, 10, 12, 16, 24, 32, 48, 64)


def picks_size(settings: Settings, plan: Plan) -> bool:
    """A size that was picked for its score must be picked again inside each fold."""
    is_picked = plan.picked_size is not None and plan.picked_size == settings.max_leaf_nodes
    return is_picked and not family_of(plan).is_ensemble


def pruning_curve(
    cohort: Cohort, settings: Settings, plan: Plan, rows: Indices, progress: Progress | None = None
) -> dict[int, Estimate]:
    """On `rows`, for trees that are grown best first within the study's depth."""
    folds, n_folds = make_folds(cohort, rows, plan.folds, plan.repeats, settings.seed)
    sizes = [size for size in SIZES if size <= 2**settings.max_depth]

    def score(train: Indices, test: Indices) -> list[float]:
        ranked = cohort.ranked_on(train)
        problem, outcome = lexico_problem(ranked, settings, train), cohort.outcome
        sized = (replace(problem, limits=replace(problem.limits, max_leaf_nodes=size)) for size in sizes)
        people = ranked.X[test], cohort.y[test], cohort.weights(test)
        own = np.array([outcome.main_score([p.tree(settings.threshold_gain)], *people) for p in sized])
        return cohort.share_of_pooled(own, test, n_folds, rows)

    scores = np.array(run_all(score, folds, progress)).T
    return {size: estimate(own, n_folds) for size, own in zip(sizes, scores, strict=True)}
