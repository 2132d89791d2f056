"""Gradient boosting in which the lexicographic rule chooses each split."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from numpy.typing import ArrayLike, NDArray

from ..engine.growing import Band
from ..engine.tree import Floats, Indices
from .base import LexicoClassifier, LexicoRegressor
from .losses import Logistic, Loss, Multinomial, SquaredError
from .rounds import Boosting


class LexicoGradientBoostingClassifier(LexicoClassifier, Boosting):
    """Boosted trees that take the newer wave when two columns score nearly alike.

    Each tree is fitted to the residuals by least squares, and its leaves take a Newton step on the
    log-loss. Missing values go to the better side of each split.

    Parameters
    ----------
    n_estimators : int, default=100
        The number of rounds. With more than two classes, a round has a tree for each.
    learning_rate : float, default=0.1
    threshold_gain : float or "auto", default=0.0015
        What the very first split may give up, as a fraction of the residuals' squared error. Every
        later split may give up the same share of its own top score: see `band_share_`.
    max_depth : int or None, default=3
    min_samples_leaf : int or float, default=20
        With sample weights, a leaf needs the weight of this many rows.
    max_features : int, float, {"sqrt", "log2"} or None, default=None
        How many columns each node draws.
    subsample : float, default=1.0
        The share of the rows that each round draws.
    l2_regularization : float, default=0.0
        Shrinks the steps of small leaves.
    max_bins : int, default=64
        A column with more distinct values is cut only at this many quantiles. At most 255.
    n_iter_no_change : int, default=None
        Set `validation_fraction` of the rows aside, stop once their loss has not fallen by the
        fraction `tol` in this many rounds, and keep the rounds up to the best one.

    See `LexicoDecisionTreeClassifier` for the rest.

    Attributes
    ----------
    trees_ : list of lists of Tree
        Each round's trees. Their values are steps in log-odds, with the learning rate applied.
    n_estimators_ : int
        The rounds that were kept.
    band_share_ : float
        `threshold_gain` over the top score of the first split, and at most 1.
    validation_loss_ : ndarray
        After each round, of the rows that were set aside.
    feature_importances_ : ndarray of shape (n_features,)

    Examples
    --------
    >>> X, y = [[row, row] for row in range(40)], [0] * 20 + [1] * 20
    >>> model = LexicoGradientBoostingClassifier(20, features_group=[[0, 1]]).fit(X, y)
    >>> model.predict([[3, 3], [35, 35]]).tolist(), model.feature_importances_.tolist()
    ([0, 1], [0.0, 1.0])
    """

    criterion = "gini"  # any will do: the target only checks y and the weights

    def __init__(
        self,
        n_estimators: int = 100,
        learning_rate: float = 0.1,
        threshold_gain: Band = 0.0015,
        features_group: Any = None,
        max_depth: int | None = 3,
        min_samples_leaf: float = 20,
        max_features: float | str | None = None,
        subsample: float = 1.0,
        l2_regularization: float = 0.0,
        max_bins: int = 64,
        n_iter_no_change: int | None = None,
        validation_fraction: float = 0.1,
        tol: float = 1e-4,
        class_weight: Any = None,
        random_state: Any = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.learning_rate = learning_rate
        self.threshold_gain = threshold_gain
        self.features_group = features_group
        self.max_depth = max_depth
        self.min_samples_leaf = min_samples_leaf
        self.max_features = max_features
        self.subsample = subsample
        self.l2_regularization = l2_regularization
        self.max_bins = max_bins
        self.n_iter_no_change = n_iter_no_change
        self.validation_fraction = validation_fraction
        self.tol = tol
        self.class_weight = class_weight
        self.random_state = random_state

    def _loss(self) -> Loss:
        return Logistic() if self.n_classes_ == 2 else Multinomial(self.n_classes_)

    def _strata(self, y: Indices) -> Indices:
        return y

    def decision_function(self, X: ArrayLike) -> Floats:
        return _as_decisions(self._raw(X))

    def predict_proba(self, X: ArrayLike) -> Floats:
        raw = self._raw(X)
        return self._loss().predicted(raw)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        shares = self.predict_proba(X)
        return self.classes_[shares.argmax(axis=1)]

    def staged_decision_function(self, X: ArrayLike) -> Iterator[Floats]:
        """This and the other staged methods give the result after each round."""
        return map(_as_decisions, self._staged_raw(X))

    def staged_predict_proba(self, X: ArrayLike) -> Iterator[Floats]:
        return (self._loss().predicted(raw) for raw in self._staged_raw(X))

    def staged_predict(self, X: ArrayLike) -> Iterator[NDArray[Any]]:
        return (self.classes_[shares.argmax(axis=1)] for shares in self.staged_predict_proba(X))


class LexicoGradientBoostingRegressor(LexicoRegressor, Boosting):
    """Lexicographic boosting for a numeric outcome, by squared error.

    Parameters
    ----------
    threshold_gain : float or "auto", default=0.0015
        At the first split it means what it does in `LexicoDecisionTreeRegressor`.

    See `LexicoGradientBoostingClassifier` for the rest, and for the attributes.

    Examples
    --------
    >>> X, y = [[row, row] for row in range(40)], [1.5] * 20 + [4.0] * 20
    >>> model = LexicoGradientBoostingRegressor(features_group=[[0, 1]]).fit(X, y)
    >>> model.predict([[3, 3], [35, 35]]).round(2).tolist()
    [1.5, 4.0]
    """

    criterion = "squared_error"
    _rules = Boosting._rules

    def __init__(
        self,
        n_estimators: int = 100,
        learning_rate: float = 0.1,
        threshold_gain: Band = 0.0015,
        features_group: Any = None,
        max_depth: int | None = 3,
        min_samples_leaf: float = 20,
        max_features: float | str | None = None,
        subsample: float = 1.0,
        l2_regularization: float = 0.0,
        max_bins: int = 64,
        n_iter_no_change: int | None = None,
        validation_fraction: float = 0.1,
        tol: float = 1e-4,
        random_state: Any = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.learning_rate = learning_rate
        self.threshold_gain = threshold_gain
        self.features_group = features_group
        self.max_depth = max_depth
        self.min_samples_leaf = min_samples_leaf
        self.max_features = max_features
        self.subsample = subsample
        self.l2_regularization = l2_regularization
        self.max_bins = max_bins
        self.n_iter_no_change = n_iter_no_change
        self.validation_fraction = validation_fraction
        self.tol = tol
        self.random_state = random_state

    def _loss(self) -> Loss:
        return SquaredError()

    def predict(self, X: ArrayLike) -> Floats:
        return self._raw(X)[0]

    def staged_predict(self, X: ArrayLike) -> Iterator[Floats]:
        """The predictions after each round."""
        return (raw[0] for raw in self._staged_raw(X))


def _as_decisions(raw: Floats) -> Floats:
    return raw[0] if len(raw) == 1 else raw.T
