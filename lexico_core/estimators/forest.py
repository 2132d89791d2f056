"""The random forests of lexicographic trees."""

from __future__ import annotations

from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.metrics import r2_score

from ..engine.growing import Band
from ..engine.target import Target
from ..engine.tree import Floats, Indices, Mask
from . import inputs
from .bagging import FOREST_RULES, Forest
from .base import LexicoClassifier, LexicoRegressor
from .parameters import RULES, Rule, one_of
from .trees import LexicoDecisionTreeClassifier, LexicoDecisionTreeRegressor


class LexicoRandomForestClassifier(LexicoClassifier, Forest):
    """A random forest in which the lexicographic rule chooses among each node's drawn columns.

    The forest is the same for any `n_jobs` and any order of the rows.

    Parameters
    ----------
    n_estimators : int, default=100
    max_features : int, float, {"sqrt", "log2"} or None, default="sqrt"
        How many columns each node draws.
    bootstrap : bool, default=True
        Grow each tree on a sample of the rows. Sample and class weights are the chances of being drawn.
    max_samples : int or float, default=None
        The size of a sample, or its share of the total weight. By default, the number of rows.
    oob_score : bool, default=False
        Score each row by the trees that did not draw it.
    class_weight : dict, {"balanced", "balanced_subsample"} or None, default=None

    See `LexicoDecisionTreeClassifier` for the rest.

    Attributes
    ----------
    estimators_ : list of LexicoDecisionTreeClassifier
    oob_score_ : float
        The accuracy out of bag.
    oob_decision_function_ : ndarray of shape (n_samples, n_classes)

    Examples
    --------
    >>> X, y = [[row, row] for row in range(40)], [0] * 20 + [1] * 20
    >>> forest = LexicoRandomForestClassifier(20, features_group=[[0, 1]], random_state=0).fit(X, y)
    >>> forest.predict([[3, 3], [35, 35]]).tolist()
    [0, 1]
    """

    _member = LexicoDecisionTreeClassifier
    _rules: ClassVar[dict[str, Rule]] = (
        RULES
        | FOREST_RULES
        | {
            "class_weight": (
                lambda value: RULES["class_weight"][0](value) or one_of("balanced_subsample")[0](value),
                "None, 'balanced', 'balanced_subsample' or a dictionary from class to weight",
            ),
        }
    )

    def __init__(
        self,
        n_estimators: int = 100,
        threshold_gain: Band = 0.0015,
        features_group: Any = None,
        criterion: str = "entropy",
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_features: float | str | None = "sqrt",
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
        bootstrap: bool = True,
        max_samples: float | None = None,
        oob_score: bool = False,
        class_weight: Any = None,
        ccp_alpha: float = 0.0,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.threshold_gain = threshold_gain
        self.features_group = features_group
        self.criterion = criterion
        self.max_depth = max_depth
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.min_weight_fraction_leaf = min_weight_fraction_leaf
        self.max_features = max_features
        self.max_leaf_nodes = max_leaf_nodes
        self.min_impurity_decrease = min_impurity_decrease
        self.bootstrap = bootstrap
        self.max_samples = max_samples
        self.oob_score = oob_score
        self.class_weight = class_weight
        self.ccp_alpha = ccp_alpha
        self.n_jobs = n_jobs
        self.random_state = random_state

    def _class_weights(self, weights: Floats | None, labels: Indices, rows: Indices | None) -> Floats | None:
        """scikit-learn's forest balances the weighted totals, though its tree balances the counts."""
        if self.class_weight == "balanced_subsample" and self.bootstrap:
            return weights
        return inputs.with_class_weights(weights, self.class_weight, self.classes_, labels, rows, weights)

    def _chances(self, weights: Floats | None, y: Indices, rows: Indices | None) -> Floats | None:
        return self._class_weights(weights, y, rows)

    def _sample_target(self, y: Indices, counts: Floats) -> Target:
        balance = "balanced" if self.class_weight == "balanced_subsample" else None
        weights = inputs.with_class_weights(counts, balance, self.classes_, y, None, counts)
        return Target(y, self.criterion, self.n_classes_, weights)

    def _keep_out_of_bag(self, means: Floats, y: Indices, judged: Mask) -> None:
        self.oob_decision_function_ = means
        self.oob_score_ = float(np.sum((means.argmax(axis=1) == y) & judged) / judged.sum())

    def predict_proba(self, X: ArrayLike) -> Floats:
        return self._mean(X)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        shares = self._mean(X)
        return self.classes_[shares.argmax(axis=1)]


class LexicoRandomForestRegressor(LexicoRegressor, Forest):
    """The lexicographic forest for a numeric outcome. It predicts the mean of its trees.

    Parameters
    ----------
    max_features : int, float, {"sqrt", "log2"} or None, default=1.0
        How many columns each node draws. By default it takes them all, as in scikit-learn.

    See `LexicoRandomForestClassifier` and `LexicoDecisionTreeRegressor` for the rest.

    Attributes
    ----------
    estimators_ : list of LexicoDecisionTreeRegressor
    oob_score_ : float
        R² out of bag.
    oob_prediction_ : ndarray of shape (n_samples,)

    Examples
    --------
    >>> X, y = [[row, row] for row in range(40)], [1.5] * 20 + [4.0] * 20
    >>> forest = LexicoRandomForestRegressor(20, features_group=[[0, 1]], random_state=0).fit(X, y)
    >>> forest.predict([[3, 3], [35, 35]]).tolist(), forest.feature_importances_.tolist()
    ([1.5, 4.0], [0.0, 1.0])
    """

    _member = LexicoDecisionTreeRegressor
    _rules: ClassVar[dict[str, Rule]] = LexicoRegressor._rules | FOREST_RULES

    def __init__(
        self,
        n_estimators: int = 100,
        threshold_gain: Band = 0.0015,
        features_group: Any = None,
        criterion: str = "squared_error",
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_features: float | str | None = 1.0,
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
        bootstrap: bool = True,
        max_samples: float | None = None,
        oob_score: bool = False,
        ccp_alpha: float = 0.0,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.threshold_gain = threshold_gain
        self.features_group = features_group
        self.criterion = criterion
        self.max_depth = max_depth
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.min_weight_fraction_leaf = min_weight_fraction_leaf
        self.max_features = max_features
        self.max_leaf_nodes = max_leaf_nodes
        self.min_impurity_decrease = min_impurity_decrease
        self.bootstrap = bootstrap
        self.max_samples = max_samples
        self.oob_score = oob_score
        self.ccp_alpha = ccp_alpha
        self.n_jobs = n_jobs
        self.random_state = random_state

    def _keep_out_of_bag(self, means: Floats, y: Floats, judged: Mask) -> None:
        self.oob_prediction_ = means[:, 0]
        self.oob_score_ = float(r2_score(y[judged], means[judged, 0])) if judged.any() else np.nan

    def predict(self, X: ArrayLike) -> Floats:
        return self._mean(X)[:, 0]
