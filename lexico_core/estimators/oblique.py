"""The tree whose splits may mix columns."""

from __future__ import annotations

import math
from itertools import combinations
from typing import Any, ClassVar

import numpy as np

from ..engine.growing import Band, signs_of
from ..engine.projections import Projector
from ..engine.tree import Floats, Indices, Matrix, Terms
from .base import BandedTree, ClassifierTree
from .parameters import RULES, STATIC, YES_OR_NO, Rule, is_within, one_of


class LexicoObliqueTreeClassifier(ClassifierTree, BandedTree):
    """A lexicographic tree that splits on sums and differences of columns.

    A sum's wave is the mean wave of its wave columns. It is static if it has none, and missing if
    any term is.

    Parameters
    ----------
    projections : {"random", "change"}, default="random"
        "random" draws `max_features` sparse sums with weights of +1 and -1 at each node. "change"
        offers each column, and each numeric attribute's difference between any two of its waves.
    feature_combinations : float, default=1.5
        The mean number of columns in a random sum; at least 1.
    standardize : bool, default=False
        Divide each column in a random sum by its standard deviation in the training rows.
    change_groups : list of lists, default=None
        The attributes that "change" takes differences of, written as in `features_group`. By
        default, those with more than two distinct values.

    See `LexicoDecisionTreeClassifier` for the rest, and for the attributes.

    Examples
    --------
    The outcome is whether the value rose, which one split on the change can tell.

    >>> X, y = [[1, 2], [2, 1], [5, 6], [6, 5], [8, 9], [9, 8]], [1, 0, 1, 0, 1, 0]
    >>> tree = LexicoObliqueTreeClassifier(features_group=[[0, 1]], projections="change").fit(X, y)
    >>> tree.get_depth(), tree.predict([[20, 21]]).tolist()
    (1, [1])
    """

    _rules: ClassVar[dict[str, Rule]] = RULES | {
        "projections": one_of("random", "change"),
        "feature_combinations": (lambda value: is_within(value, 1, math.inf), "a number of at least 1"),
        "standardize": YES_OR_NO,
    }

    def __init__(
        self,
        threshold_gain: Band = 0.0015,
        features_group: Any = None,
        criterion: str = "entropy",
        splitter: str = "lexicoRF",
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
        projections: str = "random",
        feature_combinations: float = 1.5,
        standardize: bool = False,
        change_groups: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.threshold_gain = threshold_gain
        self.features_group = features_group
        self.criterion = criterion
        self.splitter = splitter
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
        self.projections = projections
        self.feature_combinations = feature_combinations
        self.standardize = standardize
        self.change_groups = change_groups
        self.n_jobs = n_jobs

    def projection_matrix(self, node: int = 0) -> Floats:
        """A row of -1, 0 and +1 for each sum drawn at a node, or for each column and then each change.

        Parameters
        ----------
        node : int, default=0

        Examples
        --------
        >>> tree = LexicoObliqueTreeClassifier(features_group=[[0, 1]], projections="change")
        >>> tree.fit([[1, 2], [4, 3]], [1, 0]).projection_matrix().tolist()
        [[1.0, 0.0], [0.0, 1.0], [-1.0, 1.0]]
        """
        self._require_fitted()
        if self.projector_ is None:
            sums = [[(column, 1.0)] for column in range(self.n_features_in_)] + self.changes_
        else:
            rows = range(self.max_features_ or self.n_features_in_)
            sums = [self.projector_.terms(self.tree_.seed[node], row) for row in rows]
        return signs_of(sums, self.n_features_in_)

    def _is_random(self) -> bool:
        return self.projections == "random" or self.max_features is not None

    def _projector(self, X: Matrix, rows: Indices) -> Projector | None:
        self.projector_ = None
        if self.projections == "random":
            scales = [_scale_of(column[rows]) if self.standardize else 1.0 for column in X.T]
            self.projector_ = Projector(scales, self.feature_combinations)
        return self.projector_

    def _derived_columns(self, X: Matrix, rows: Indices) -> list[Terms]:
        if self.projections != "change":
            return []
        listed = self.features_group if self.change_groups is None else self.change_groups
        groups = [[column for column in group if column != STATIC] for group in self._groups(listed)]
        if self.change_groups is None:
            groups = [group for group in groups if len(np.unique(_present(X[:, group][rows]))) > 2]
        self.changes_ = [[(new, 1.0), (old, -1.0)] for group in groups for old, new in combinations(group, 2)]
        return self.changes_


def _present(values: Matrix) -> Matrix:
    return values[~np.isnan(values)]


def _scale_of(column: Matrix) -> float:
    values = _present(column)
    return 1 / float(values.std(dtype=np.float64)) if len(values) and np.ptp(values) > 1e-40 else 1.0
