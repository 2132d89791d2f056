"""The estimators that a study's settings stand for."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from ..data.cohort import Cohort
from ..engine.growing import Problem
from ..engine.tree import Indices, Tree
from ..errors import InputError
from ..estimators.conversion import from_sklearn, sklearn_criterion
from ..estimators.forest import ForestProblem, LexicoRandomForestClassifier
from ..estimators.oblique import LexicoObliqueTreeClassifier
from ..estimators.trees import LexicoDecisionTreeClassifier, LexicoDecisionTreeRegressor
from ..study import Settings

MAX_CHANGE_CELLS = 300_000_000
_NOT_SHARED = ("threshold_gain", "splits", "feature_combinations", "test_share", "seed")


def shared_parameters(cohort: Cohort, settings: Settings) -> dict[str, Any]:
    """What both trees are told."""
    parameters = {name: value for name, value in asdict(settings).items() if name not in _NOT_SHARED}
    parameters["random_state"] = settings.seed
    if settings.max_leaf_nodes:  # scikit-learn sets memory aside for as many as are allowed
        parameters["max_leaf_nodes"] = min(settings.max_leaf_nodes, max(2, len(cohort.y)))
    if settings.splits == "single" and (settings.max_features or 0) >= len(cohort.features):
        parameters["max_features"] = None
    if cohort.is_regression:
        parameters["criterion"] = "squared_error"
        del parameters["class_weight"]
    return parameters


def sklearn_parameters(cohort: Cohort, settings: Settings) -> dict[str, Any]:
    parameters = shared_parameters(cohort, settings)
    return parameters | {"criterion": sklearn_criterion(parameters["criterion"])}


def lexico_estimator(cohort: Cohort, settings: Settings) -> Any:
    parameters = shared_parameters(cohort, settings)
    parameters |= {"threshold_gain": settings.threshold_gain, "features_group": cohort.groups()}
    if cohort.is_regression:
        return LexicoDecisionTreeRegressor(**parameters)
    if settings.splits == "single":
        return LexicoDecisionTreeClassifier(**parameters)
    numeric = cohort.groups("numeric")
    if (
        settings.splits == "change"
        and len(cohort.y) * len(numeric) * len(cohort.waves) ** 2 > 2 * MAX_CHANGE_CELLS
    ):
        raise InputError(
            "There are too many pairs of waves to take every change. Use fewer waves or attributes."
        )
    return LexicoObliqueTreeClassifier(
        projections=settings.splits,
        feature_combinations=settings.feature_combinations,
        standardize=True,
        change_groups=numeric,
        **parameters,
    )


def lexico_problem(cohort: Cohort, settings: Settings, rows: Indices) -> Problem:
    """A row that is listed twice counts twice."""
    return lexico_estimator(cohort, settings).pose(
        cohort.prepared, cohort.y, _repeats(cohort, rows), rows=rows
    )


def sklearn_tree(cohort: Cohort, settings: Settings, rows: Indices) -> Tree:
    kind = DecisionTreeRegressor if cohort.is_regression else DecisionTreeClassifier
    return _fit_sklearn(kind(**sklearn_parameters(cohort, settings)), cohort, rows)[0]


def lexico_forest(cohort: Cohort, settings: Settings, rows: Indices, n_trees: int) -> ForestProblem:
    parameters = _for_forests(cohort, shared_parameters(cohort, settings))
    forest = LexicoRandomForestClassifier(n_trees, features_group=cohort.groups(), **parameters)
    return forest.pose_forest(cohort.prepared, cohort.y, rows=rows)


def sklearn_forest(cohort: Cohort, settings: Settings, rows: Indices, n_trees: int) -> list[Tree]:
    from sklearn.ensemble import RandomForestClassifier

    parameters = _for_forests(cohort, sklearn_parameters(cohort, settings))
    return _fit_sklearn(RandomForestClassifier(n_trees, **parameters), cohort, rows)


def with_true_risks(trees: Sequence[Tree], cohort: Cohort, train: Indices) -> list[Tree]:
    """The same splits, with each node's plain share of the training people in place of its weighted one."""
    X, y = cohort.X[train], cohort.y[train]
    counts = (tree.tally(tree.apply(X), y) for tree in trees)
    return [
        replace(tree, value=(people / people.sum(axis=1, keepdims=True))[:, None])
        for tree, people in zip(trees, counts, strict=True)
    ]


def _for_forests(cohort: Cohort, parameters: dict[str, Any]) -> dict[str, Any]:
    """A forest's trees grow to full depth, each node on a draw of the columns."""
    if cohort.is_regression:
        raise InputError(
            "Forests need an outcome with classes. Cut the outcome at a value, or compare trees."
        )
    return parameters | {"max_depth": None, "max_features": parameters["max_features"] or "sqrt"}


def _repeats(cohort: Cohort, rows: Indices) -> Indices | None:
    counts = np.bincount(rows, minlength=len(cohort.y))
    return counts if counts.max() > 1 else None


def _fit_sklearn(model: Any, cohort: Cohort, rows: Indices) -> list[Tree]:
    distinct, repeats = np.unique(rows), _repeats(cohort, rows)
    X = cohort.X.T.take(distinct, axis=1).T.astype(np.float32)
    model.fit(X, cohort.y[distinct], None if repeats is None else repeats[distinct])
    classes = getattr(model, "classes_", np.zeros(1, dtype=np.intp))
    members = getattr(model, "estimators_", [model])
    return [from_sklearn(member.tree_, classes, max(1, len(cohort.classes))) for member in members]
