"""The axis-aligned trees."""

from __future__ import annotations

from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin

from ..engine.target import Target
from ..engine.tree import Floats, Indices
from . import inputs
from .base import ClassifierTree, SingleTree
from .parameters import RULES, Rule, one_of


class _AxisAligned(SingleTree):
    def to_sklearn(self) -> Any:
        """The same tree as a fitted scikit-learn estimator, for `plot_tree`, `export_text` and shap."""
        from .conversion import to_sklearn

        self._require_fitted()
        return to_sklearn(self)


class LexicoDecisionTreeClassifier(ClassifierTree, _AxisAligned):
    """A decision tree that takes the newer wave when two columns score nearly alike.

    Parameters
    ----------
    threshold_gain : float, default=0.0015
        How much of the top score a split may give up for a newer wave; in bits under "entropy".
    features_group : list of lists, default=None
        Each attribute's columns from oldest to newest, as indices or DataFrame names. -1 or None
        holds the place of a wave that was not measured. A column in no list is static.
    criterion : {"entropy", "gini", "gain_ratio"}, default="entropy"
    splitter : {"lexicoRF", "best"}, default="lexicoRF"
        "best" ignores the waves.
    n_jobs : int, default=None
        Threads to grow with. The tree is the same for any number.

    The other parameters mean what they do in `sklearn.tree.DecisionTreeClassifier`.
    """

    def __init__(
        self,
        threshold_gain: float = 0.0015,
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
        n_jobs: int | None = None,
    ) -> None:
        self._remember(locals())


class LexicoDecisionTreeRegressor(RegressorMixin, _AxisAligned):
    """The lexicographic tree for a numeric outcome.

    A column's score is the fall in squared error as a fraction of the node's, so `threshold_gain`
    does not depend on the outcome's unit. `min_impurity_decrease` and `ccp_alpha` are in squared
    units of the outcome, as in scikit-learn. See `LexicoDecisionTreeClassifier` for the rest.
    """

    _rules: ClassVar[dict[str, Rule]] = RULES | {"criterion": one_of("squared_error")}

    def __init__(
        self,
        threshold_gain: float = 0.0015,
        features_group: Any = None,
        criterion: str = "squared_error",
        splitter: str = "lexicoRF",
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_features: float | str | None = None,
        random_state: Any = None,
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
        ccp_alpha: float = 0.0,
        n_jobs: int | None = None,
    ) -> None:
        self._remember(locals())

    def _target(self, y: Any, weights: Floats | None, n_rows: int, rows: Indices | None) -> Target:
        return Target(inputs.as_outcome(self, y, n_rows, np.float64), self.criterion, 1, weights, rows)

    def predict(self, X: ArrayLike, check_input: bool = True) -> Floats:
        matrix = self._matrix(X, check_input)
        return self.tree_.predict(matrix)[:, 0]
