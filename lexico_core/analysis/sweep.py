"""Accuracy against recency over many thresholds and depths."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..cohort.cohort import Cohort
from ..engine.growing import AUTOMATIC, Band
from ..engine.tree import Floats, Indices, Tree
from ..models.families import Training, family_of
from ..models.fitting import Choice, lexico_trees
from ..outcomes.measures import mean_of_known
from ..rules import TimePenalty
from ..study import Plan, Settings
from .recency import recency
from .resampling import Progress, drawn_for_training, make_folds, run_all, standard_error

THRESHOLDS = (
    *(0.0, 0.0005, 0.001, 0.0015, 0.002, 0.003, 0.005, 0.007, 0.01, 0.012),
    *(0.015, 0.02, 0.025, 0.03, 0.04, 0.05, 0.07, 0.1, 0.15, 0.2),
)
DEPTHS = tuple(range(1, 9))


@dataclass(frozen=True, eq=False)
class Sweep:
    """`scores` and `recency`, the newest-wave share, are folds × thresholds × depths."""

    metric: str
    metric_name: str
    thresholds: tuple[Any, ...]
    depths: tuple[int, ...]  # for forests and boosting, only the study's own
    scores: Floats
    recency: Floats
    n_folds: int

    def only(self, places: slice) -> Sweep:
        """Of some of the thresholds."""
        scores, recency = self.scores[:, places], self.recency[:, places]
        return replace(self, thresholds=self.thresholds[places], scores=scores, recency=recency)

    def best_depth(self) -> int:
        """Of the first threshold."""
        return self.depths[np.nan_to_num(mean_of_known(self.scores)[0], nan=-np.inf).argmax()]

    def best_recent(self) -> tuple[Band, int]:
        """The most recent setting within one standard error of the best; among equals, the best scorer.

        Its own score in this sweep is optimistic. Evaluate with `Plan(tuned=True)` for an honest one.
        """
        means = np.nan_to_num(mean_of_known(self.scores), nan=-np.inf)
        error = np.nan_to_num(standard_error(self.scores, self.n_folds).flat[means.argmax()])
        shares = np.nan_to_num(mean_of_known(self.recency), nan=-1).round(9)
        shares = np.where(means >= means.max() - error, shares, -2)
        row, column = np.unravel_index(np.where(shares == shares.max(), means, -np.inf).argmax(), means.shape)
        return self.thresholds[row], self.depths[column]


def sweep(
    cohort: Cohort,
    settings: Settings,
    plan: Plan,
    rows: Indices | None = None,
    thresholds: Sequence[Choice] = THRESHOLDS,
    depths: Sequence[int] = DEPTHS,
    progress: Progress | None = None,
) -> Sweep:
    """Cross-validate every pair of threshold and depth.

    Parameters
    ----------
    cohort : Cohort
        From `Workspace.cohort`.
    settings : Settings
    plan : Plan
    rows : array of int, default=everyone
    thresholds : sequence of float, default=20 values from 0 to 0.2
        "auto" may be among them.
    depths : sequence of int, default=1 to 8
    progress : callable, default=None
        Gets the share that is done. It stops the work by raising.

    Returns
    -------
    Sweep

    Examples
    --------
    >>> from lexico_core import open_example
    >>> workspace, study = open_example("liver")
    >>> cohort = workspace.cohort(study)
    >>> sweep(cohort, study.settings, study.plan, thresholds=[0.01], depths=[2]).best_recent()
    (0.01, 2)
    """
    rows = np.arange(len(cohort.y)) if rows is None else rows
    folds, n_folds = make_folds(cohort, rows, plan.folds, plan.repeats, settings.seed)
    depths = (settings.max_depth,) if family_of(plan).is_ensemble else tuple(depths)
    tasks = [(cohort, settings, plan, tuple(thresholds), depths, *fold) for fold in folds]
    results = np.array(run_all(_sweep_fold, tasks, progress))
    for result, (_, test) in zip(results, folds, strict=True):
        result[..., 0] = cohort.share_of_pooled(result[..., 0], test, n_folds, rows)
    key = cohort.outcome.main_measure
    return Sweep(
        key,
        cohort.outcome.measures[key],
        tuple(thresholds),
        depths,
        results[..., 0],
        results[..., 1],
        n_folds,
    )


def every_rule(settings: Settings, plan: Plan) -> list[Choice]:
    """The fixed bands, then the automatic one, and for single trees the time penalty."""
    return [*THRESHOLDS, AUTOMATIC, *([] if family_of(plan).is_ensemble else [TimePenalty(settings.gamma)])]


def _sweep_fold(
    cohort: Cohort,
    settings: Settings,
    plan: Plan,
    thresholds: tuple[Choice, ...],
    depths: tuple[int, ...],
    train: Indices,
    test: Indices,
) -> Floats:
    cohort = cohort.ranked_on(train)
    X, y, weights = cohort.X[test], cohort.y[test], cohort.weights(test)
    train = drawn_for_training(cohort, plan, train, settings.seed)

    def judge(trees: list[Tree]) -> list[float]:
        return [cohort.outcome.main_score(trees, X, y, weights), recency(cohort, trees)["newest_wave_share"]]

    if family_of(plan).is_ensemble:
        return np.array(
            [[judge(trees)] for trees in Training(cohort, settings, plan, train).grow(thresholds)]
        )
    if settings.max_leaf_nodes or settings.ccp_alpha:  # then a shallow tree is not the top of a deep one
        grown = (lexico_trees(cohort, replace(settings, max_depth=d), train, thresholds) for d in depths)
        return np.array([[judge([tree]) for tree in trees] for trees in grown]).swapaxes(0, 1)
    trees = lexico_trees(cohort, replace(settings, max_depth=max(depths)), train, thresholds)
    return np.array([_judge_each_depth(cohort, tree, X, y, weights, np.array(depths)) for tree in trees])


def _judge_each_depth(
    cohort: Cohort, tree: Tree, X: Floats, y: np.ndarray, weights: Floats, depths: Indices
) -> Floats:
    """Read the shallower trees off a deep one, from its totals at each node."""
    is_leaf = (tree.depths == depths[:, None]) | ((tree.depths < depths[:, None]) & ~tree.is_split)
    scores = cohort.outcome.main_scores(tree, tree.apply(X), y, is_leaf, weights)
    nodes, columns, shares = tree.uses()
    waves, used = cohort.feature_waves[columns], shares * (tree.depths[nodes] < depths[:, None])
    on_waves = used @ (waves >= 0)
    return np.column_stack(
        [scores, used @ (waves == len(cohort.waves) - 1) / np.where(on_waves, on_waves, np.nan)]
    )
