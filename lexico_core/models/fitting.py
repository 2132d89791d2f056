"""The estimators that a study's settings stand for."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from ..cohort.cohort import Cohort
from ..engine.growing import Band, Problem
from ..engine.tree import Floats, Indices, Tree, distinct_rows
from ..estimators.bagging import ForestProblem
from ..estimators.conversion import from_sklearn, sklearn_criterion
from ..outcomes.base import Boosted
from ..outcomes.measures import mean_of_known
from ..rules import TimePenalty
from ..study import Settings
from .styles import SINGLE, style_of

Choice = Band | TimePenalty
_CELLS_IN_CACHE = 250_000
_NOT_SHARED = (
    *("threshold_gain", "splits", "feature_combinations", "gamma"),
    *("test_share", "seed", "cutoff", "category_sets", "beside"),
)


def shared_parameters(cohort: Cohort, settings: Settings) -> dict[str, Any]:
    """What both trees are told."""
    left_out = {*_NOT_SHARED, *cohort.outcome.fixed_settings}
    parameters = {name: value for name, value in asdict(settings).items() if name not in left_out}
    if settings.max_leaf_nodes:  # scikit-learn sets memory aside for as many as are allowed
        parameters["max_leaf_nodes"] = min(settings.max_leaf_nodes, max(2, len(cohort.y)))
    if style_of(settings) is SINGLE and (settings.max_features or 0) >= len(cohort.features):
        parameters["max_features"] = None
    return parameters | {"random_state": settings.seed, **cohort.outcome.fixed_parameters}


def sklearn_parameters(cohort: Cohort, settings: Settings) -> dict[str, Any]:
    parameters = shared_parameters(cohort, settings)
    return parameters | {"criterion": sklearn_criterion(parameters["criterion"])}


def lexico_estimator(cohort: Cohort, settings: Settings) -> Any:
    settings = replace(settings, **cohort.outcome.fixed_settings)
    own = {"threshold_gain": settings.threshold_gain, "features_group": cohort.groups()}
    return style_of(settings).estimator(cohort, settings, **shared_parameters(cohort, settings), **own)


def lexico_problem(cohort: Cohort, settings: Settings, rows: Indices) -> Problem:
    return lexico_estimator(cohort, settings).pose(
        cohort.prepared, cohort.y, _weights(cohort, rows), rows=rows
    )


def lexico_trees(cohort: Cohort, settings: Settings, rows: Indices, choices: Sequence[Choice]) -> list[Tree]:
    """The bands are grown together. A time penalty is for single columns."""
    bands = [choice for choice in choices if not isinstance(choice, TimePenalty)]
    banded = iter(lexico_problem(cohort, settings, rows).trees(bands) if bands else [])
    return [
        choice.grow(lexico_problem(cohort, replace(settings, splits="single"), rows))
        if isinstance(choice, TimePenalty)
        else next(banded)
        for choice in choices
    ]


def sklearn_tree(cohort: Cohort, settings: Settings, rows: Indices) -> Tree:
    model = cohort.outcome.estimators.plain_tree(**sklearn_parameters(cohort, settings))
    return _fit_sklearn(model, cohort, rows)[0]


def lexico_forest(cohort: Cohort, settings: Settings, rows: Indices, n_trees: int) -> ForestProblem:
    parameters = _for_forests(shared_parameters(cohort, settings), cohort, settings)
    forest = cohort.outcome.estimators.forest(n_trees, features_group=cohort.groups(), **parameters)
    return forest.pose_forest(cohort.prepared, cohort.y, _weights(cohort, rows), rows)


def sklearn_forest(cohort: Cohort, settings: Settings, rows: Indices, n_trees: int) -> list[Tree]:
    kind = cohort.outcome.estimators.plain_forest
    parameters = _for_forests(sklearn_parameters(cohort, settings), cohort, settings)
    return _fit_sklearn(kind(n_trees, **parameters), cohort, rows)


def cutoff_for(cohort: Cohort, settings: Settings, train: Indices) -> float | None:
    """The risk above which the positive class is predicted; None unless there are two classes."""
    if len(cohort.classes) != 2:
        return None
    return settings.cutoff or cohort.outcome.observed(cohort.y[train], cohort.weights(train))


def votes_at(risks: Floats, cutoff: float) -> Floats:
    """Shares that put the cut-off at one half. A risk just on it goes to the negative class."""
    votes = risks * [cutoff + 1e-12, 1 - cutoff]
    return votes / np.maximum(votes.sum(axis=1, keepdims=True), 1e-300)


def plain_risks(tree: Tree, leaves: Indices, y: Indices, weights: Floats) -> Floats:
    """Each node's classes among the training people, whatever weights or sample the tree was grown with."""
    counts = tree.tally(leaves, y, weights)
    return counts / counts.sum(axis=1, keepdims=True)


def predictions(
    trees: Sequence[Tree],
    X: Floats,
    cohort: Cohort,
    train: Indices,
    is_balanced: bool,
    cutoff: float | None = None,
) -> tuple[Floats, Floats]:
    """What is predicted, and the votes that decide the class. Only the first are true risks."""
    risks = votes = cohort.outcome.predict(trees, X, cohort.X, cohort.y, cohort.weights(), train)
    if is_balanced and isinstance(trees, Boosted):  # by Bayes' rule, from classes of equal size
        risks = votes * np.bincount(cohort.y[train], cohort.weights(train), votes.shape[1])
        risks /= risks.sum(axis=1, keepdims=True)
    elif is_balanced:
        people, y, weights = cohort.X[train], cohort.y[train], cohort.weights(train)
        each = (plain_risks(tree, tree.apply(people), y, weights)[tree.apply(X)] for tree in trees)
        risks = sum(each, np.zeros_like(votes)) / len(trees)
    return risks, votes if cutoff is None else votes_at(risks, cutoff)


def regression_predictions(cohort: Cohort, train: Indices, new: Floats) -> Floats:
    """Gaps get the training mean. Extreme values are drawn in, so that one cannot dominate the fit."""
    X, new = cohort.X.T.take(train, axis=1).T, np.array(new, order="F")
    width = max(1, _CELLS_IN_CACHE // len(train))
    for first in range(0, X.shape[1], width):
        known, others = X[:, first : first + width], new[:, first : first + width]
        middle = np.nan_to_num(mean_of_known(known))
        spread = np.sqrt(np.nan_to_num(mean_of_known((known - middle) ** 2)))
        for values in (known, others):
            values[:] = ((values - middle) / np.where(spread > 0, spread, np.inf)).clip(-5, 5)
            values[np.isnan(values)] = 0
    return cohort.outcome.regress(X, cohort.y[train], cohort.weights(train), new)


def _for_forests(parameters: dict[str, Any], cohort: Cohort, settings: Settings) -> dict[str, Any]:
    """A forest's trees grow to full depth. Unless told, its nodes draw as many columns as scikit-learn's."""
    kept = {name: value for name, value in parameters.items() if name not in ("max_depth", "max_features")}
    drawn = settings.max_features
    return kept if drawn is None else kept | {"max_features": min(drawn, len(cohort.features))}


def _weights(cohort: Cohort, rows: Indices) -> Floats | None:
    """For everyone. A row that is listed twice counts twice."""
    counts = np.bincount(rows, minlength=len(cohort.y))
    return counts * cohort.weights() if counts.max() > 1 or cohort.sampling.weights is not None else None


def _fit_sklearn(model: Any, cohort: Cohort, rows: Indices) -> list[Tree]:
    distinct, weights = distinct_rows(rows), _weights(cohort, rows)
    X = cohort.X.T.take(distinct, axis=1).T.astype(np.float32)
    model.fit(X, cohort.y[distinct], None if weights is None else weights[distinct])
    classes = getattr(model, "classes_", np.zeros(1, dtype=np.intp))
    members = getattr(model, "estimators_", [model])
    return [from_sklearn(member.tree_, classes, len(cohort.classes) or 1) for member in members]
