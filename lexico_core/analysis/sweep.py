"""Accuracy against recency over many thresholds and depths."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..data.cohort import Cohort
from ..engine.tree import Floats, Indices, Tree
from ..estimators.forest import mean_prediction
from ..study import Plan, Settings
from . import metrics
from .models import lexico_forest, lexico_problem
from .resampling import Progress, make_folds, run_all, standard_error

THRESHOLDS = (
    *(0.0, 0.0005, 0.001, 0.0015, 0.002, 0.003, 0.005, 0.007, 0.01, 0.012),
    *(0.015, 0.02, 0.025, 0.03, 0.04, 0.05, 0.07, 0.1, 0.15, 0.2),
)
DEPTHS = tuple(range(1, 9))


@dataclass(frozen=True, eq=False)
class Sweep:
    """`scores` and `recency`, the newest-wave share, are folds × thresholds × depths."""

    metric: str
    thresholds: tuple[float, ...]
    depths: tuple[int, ...]  # for forests, one entry that stands for full depth
    scores: Floats
    recency: Floats
    n_folds: int

    def best_recent(self) -> tuple[float, int]:
        """The most recent setting within one standard error of the best; among equals, the best scorer.

        Its own score in this sweep is optimistic. Evaluate with `Plan(tuned=True)` for an honest one.
        """
        means = np.nan_to_num(metrics.mean_of_known(self.scores), nan=-np.inf)
        error = np.nan_to_num(standard_error(self.scores, self.n_folds).flat[means.argmax()])
        recency = np.nan_to_num(metrics.mean_of_known(self.recency), nan=-1).round(9)
        recency = np.where(means >= means.max() - error, recency, -2)
        row, column = np.unravel_index(
            np.where(recency == recency.max(), means, -np.inf).argmax(), means.shape
        )
        return self.thresholds[row], self.depths[column]


def sweep(
    cohort: Cohort,
    settings: Settings,
    plan: Plan,
    rows: Indices | None = None,
    thresholds: Sequence[float] = THRESHOLDS,
    depths: Sequence[int] = DEPTHS,
    progress: Progress | None = None,
) -> Sweep:
    """Cross-validate every pair of threshold and depth on `rows`, by default everyone."""
    rows = np.arange(len(cohort.y)) if rows is None else rows
    folds, n_folds = make_folds(cohort, rows, plan.folds, plan.repeats, settings.seed)
    depths = (settings.max_depth,) if plan.forests else tuple(depths)
    tasks = [(cohort, settings, plan, tuple(thresholds), depths, *fold) for fold in folds]
    results = np.array(run_all(_sweep_fold, tasks, progress))
    return Sweep(
        metrics.main_metric(cohort), tuple(thresholds), depths, results[..., 0], results[..., 1], n_folds
    )


def _sweep_fold(
    cohort: Cohort,
    settings: Settings,
    plan: Plan,
    thresholds: tuple[float, ...],
    depths: tuple[int, ...],
    train: Indices,
    test: Indices,
) -> Floats:
    X, y = cohort.X[test], cohort.y[test]

    def judge(trees: list[Tree]) -> list[float]:
        score = metrics.performance(cohort, y, mean_prediction(trees, X))[metrics.main_metric(cohort)]
        return [score, metrics.recency(cohort, trees)["newest_wave_share"]]

    if plan.forests:
        forests = lexico_forest(cohort, settings, train, plan.n_trees).forests(thresholds)
        return np.array([[judge(trees)] for trees in forests])
    if settings.max_leaf_nodes or settings.ccp_alpha:  # then a shallow tree is not the top of a deep one
        problems = (lexico_problem(cohort, replace(settings, max_depth=depth), train) for depth in depths)
        return np.array(
            [[judge([tree]) for tree in problem.trees(thresholds)] for problem in problems]
        ).swapaxes(0, 1)
    trees = lexico_problem(cohort, replace(settings, max_depth=max(depths)), train).trees(thresholds)
    return np.array([_judge_each_depth(cohort, tree, X, y, np.array(depths)) for tree in trees])


def _judge_each_depth(cohort: Cohort, tree: Tree, X: Floats, y: np.ndarray, depths: Indices) -> Floats:
    """Read the shallower trees off a deep one, from its totals at each node."""
    leaves, value = tree.apply(X), tree.value[:, 0]
    is_leaf = (tree.depths == depths[:, None]) | ((tree.depths < depths[:, None]) & ~tree.is_split)
    if cohort.is_regression:
        centred, predicted = y - y.mean(), value[:, 0] - y.mean()
        sizes, sums = tree.tally(leaves)[:, 0], tree.tally(leaves, None, centred)[:, 0]
        scores = is_leaf @ (predicted * (2 * sums - sizes * predicted)) / (centred @ centred or np.nan)
    else:
        scores = metrics.auc(value, tree.tally(leaves, y), is_leaf)
    nodes, columns, shares = tree.uses()
    waves, used = cohort.feature_waves[columns], shares * (tree.depths[nodes] < depths[:, None])
    on_waves = used @ (waves >= 0)
    return np.column_stack(
        [scores, used @ (waves == len(cohort.waves) - 1) / np.where(on_waves, on_waves, np.nan)]
    )
