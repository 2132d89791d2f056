"""The estimators that a study's settings stand for."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from ..cohort.cohort import Cohort
from ..engine.growing import Problem
from ..engine.tree import Floats, Indices, Tree
from ..estimators.bagging import ForestProblem, mean_prediction
from ..estimators.conversion import from_sklearn, sklearn_criterion
from ..study import Settings
from .styles import SINGLE, style_of

_NOT_SHARED = ("threshold_gain", "splits", "feature_combinations", "test_share", "seed")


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
    """A row that is listed twice counts twice."""
    return lexico_estimator(cohort, settings).pose(
        cohort.prepared, cohort.y, _repeats(cohort, rows), rows=rows
    )


def sklearn_tree(cohort: Cohort, settings: Settings, rows: Indices) -> Tree:
    model = cohort.outcome.estimators.plain_tree(**sklearn_parameters(cohort, settings))
    return _fit_sklearn(model, cohort, rows)[0]


def lexico_forest(cohort: Cohort, settings: Settings, rows: Indices, n_trees: int) -> ForestProblem:
    parameters = _for_forests(shared_parameters(cohort, settings), cohort, settings)
    forest = cohort.outcome.estimators.forest(n_trees, features_group=cohort.groups(), **parameters)
    return forest.pose_forest(cohort.prepared, cohort.y, rows=rows)


def sklearn_forest(cohort: Cohort, settings: Settings, rows: Indices, n_trees: int) -> list[Tree]:
    kind = cohort.outcome.estimators.plain_forest
    parameters = _for_forests(sklearn_parameters(cohort, settings), cohort, settings)
    return _fit_sklearn(kind(n_trees, **parameters), cohort, rows)


def predictions(
    trees: Sequence[Tree], X: Floats, cohort: Cohort, train: Indices, is_balanced: bool
) -> tuple[Floats, Floats]:
    """What is predicted, and the votes that decide. Under class weights only the first are true risks."""
    votes = cohort.outcome.predict(trees, X, cohort.X, cohort.y, train)
    if not is_balanced:
        return votes, votes
    people, y = cohort.X[train], cohort.y[train]
    counts = (tree.tally(tree.apply(people), y) for tree in trees)
    plain = [
        replace(t, value=(n / n.sum(axis=1, keepdims=True))[:, None])
        for t, n in zip(trees, counts, strict=True)
    ]
    return mean_prediction(plain, X), votes


def _for_forests(parameters: dict[str, Any], cohort: Cohort, settings: Settings) -> dict[str, Any]:
    """A forest's trees grow to full depth. Unless told, its nodes draw as many columns as scikit-learn's."""
    kept = {name: value for name, value in parameters.items() if name not in ("max_depth", "max_features")}
    drawn = settings.max_features
    return kept if drawn is None else kept | {"max_features": min(drawn, len(cohort.features))}


def _repeats(cohort: Cohort, rows: Indices) -> Indices | None:
    counts = np.bincount(rows, minlength=len(cohort.y))
    return counts if counts.max() > 1 else None


def _fit_sklearn(model: Any, cohort: Cohort, rows: Indices) -> list[Tree]:
    distinct, repeats = np.unique(rows), _repeats(cohort, rows)
    X = cohort.X.T.take(distinct, axis=1).T.astype(np.float32)
    model.fit(X, cohort.y[distinct], None if repeats is None else repeats[distinct])
    classes = getattr(model, "classes_", np.zeros(1, dtype=np.intp))
    members = getattr(model, "estimators_", [model])
    return [from_sklearn(member.tree_, classes, len(cohort.classes) or 1) for member in members]
