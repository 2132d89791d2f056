"""Valla's time-penalised trees (TpT), which ask their questions early and in order."""

from __future__ import annotations

from typing import Any

from ..engine.growing import Problem
from ..engine.tree import Tree
from .base import ClassifierTree, RegressorTree
from .trees import AxisAligned


class _Penalised(AxisAligned):
    def _grow(self, problem: Problem) -> Tree:
        return problem.penalised_tree(self.gamma, self.min_penalized_gain)


class TpTDecisionTreeClassifier(ClassifierTree, _Penalised):
    """A tree that discounts a split's gain by the waves that have passed since the split above it.

    No split goes back to an earlier wave than one above it. The root counts from the first wave. A static
    column is never discounted, and does not move time on.

    Parameters
    ----------
    gamma : float, default=0.0015
        The gain is multiplied by exp(-gamma × the waves that have passed).
    min_penalized_gain : float, default=0.0
        After growing, a split is cut off if its discounted fall in the whole tree's impurity is below
        this, unless a split under it is kept.

    See `LexicoDecisionTreeClassifier` for the rest, and for the attributes.

    Examples
    --------
    The newer wave parts the classes, but the older one does nearly as well, and can be asked sooner.

    >>> X, y = [[1, 1], [2, 2], [3, 3], [6, 4], [5, 5], [7, 6], [8, 7], [9, 8]], [0, 0, 0, 0, 1, 1, 1, 1]
    >>> trees = (TpTDecisionTreeClassifier(gamma, [[0, 1]]).fit(X, y) for gamma in (0.1, 1))
    >>> [int(tree.tree_.feature[0]) for tree in trees]
    [1, 0]
    """

    def __init__(
        self,
        gamma: float = 0.0015,
        features_group: Any = None,
        criterion: str = "entropy",
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_features: float | str | None = None,
        random_state: Any = None,
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
        class_weight: Any = None,
        ccp_alpha: float = 0.0,
        min_penalized_gain: float = 0.0,
        n_jobs: int | None = None,
    ) -> None:
        self.gamma = gamma
        self.features_group = features_group
        self.criterion = criterion
        self.max_depth = max_depth
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.min_weight_fraction_leaf = min_weight_fraction_leaf
        self.max_features = max_features
        self.random_state = random_state
        self.max_leaf_nodes = max_leaf_nodes
        self.min_impurity_decrease = min_impurity_decrease
        self.class_weight = class_weight
        self.ccp_alpha = ccp_alpha
        self.min_penalized_gain = min_penalized_gain
        self.n_jobs = n_jobs


class TpTDecisionTreeRegressor(RegressorTree, _Penalised):
    """The time-penalised tree for a numeric outcome.

    Parameters
    ----------
    min_penalized_gain : float, default=0.0
        In squared units of the outcome.

    See `TpTDecisionTreeClassifier` and `LexicoDecisionTreeRegressor` for the rest.

    Examples
    --------
    >>> X, y = [[1, 1], [2, 2], [3, 3], [4, 4]], [10, 10, 30, 30]
    >>> TpTDecisionTreeRegressor(features_group=[[0, 1]]).fit(X, y).predict([[1, 4]]).tolist()
    [10.0]
    """

    def __init__(
        self,
        gamma: float = 0.0015,
        features_group: Any = None,
        criterion: str = "squared_error",
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_features: float | str | None = None,
        random_state: Any = None,
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
        ccp_alpha: float = 0.0,
        min_penalized_gain: float = 0.0,
        n_jobs: int | None = None,
    ) -> None:
        self.gamma = gamma
        self.features_group = features_group
        self.criterion = criterion
        self.max_depth = max_depth
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.min_weight_fraction_leaf = min_weight_fraction_leaf
        self.max_features = max_features
        self.random_state = random_state
        self.max_leaf_nodes = max_leaf_nodes
        self.min_impurity_decrease = min_impurity_decrease
        self.ccp_alpha = ccp_alpha
        self.min_penalized_gain = min_penalized_gain
        self.n_jobs = n_jobs
