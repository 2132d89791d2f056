"""The tree and the forest for a time to an event, after LeBlanc and Crowley (1992)."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import Tags

from ..engine.concordance import concordance
from ..engine.growing import Band, Problem
from ..engine.target import Target
from ..engine.tree import Floats, Indices, Mask, Tree
from . import inputs
from .bagging import FOREST_RULES, Forest
from .base import BandedTree, LexicoEstimator
from .curves import Curve, StepFunction
from .parameters import RULES, Rule, one_of


def log_rate(rates: Floats) -> Floats:
    """A rate is 0 only in a tree whose sample had no event."""
    return np.log(np.maximum(rates, 1e-12))


class _Survival(LexicoEstimator):
    _rules: ClassVar[dict[str, Rule]] = RULES | {"criterion": one_of("poisson")}
    min_weight_fraction_leaf = 0.0  # the engine would measure it in exposure

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags

    def _target(self, y: Any, weights: Floats | None, n_rows: int, rows: Indices | None) -> Target:
        self.follow_up_ = followed = inputs.as_follow_up(y, n_rows)
        used = np.ones(n_rows) if weights is None else weights
        if rows is not None:
            used = used * (np.bincount(rows, minlength=n_rows) > 0)
        elif not (followed.event & (used > 0)).any():
            raise ValueError("Nobody in y has the event, so there is nothing to learn.")
        self.unique_times_ = followed.times
        self.is_event_time_ = np.isin(followed.times, followed.time[followed.event])
        exposed = np.column_stack([followed.event, followed.exposure(used)])
        return Target(exposed, self.criterion, 1, weights, rows)

    def _members(self) -> list[LexicoSurvivalTree]:
        raise NotImplementedError

    def score(self, X: ArrayLike, y: Any) -> float:
        """Harrell's concordance."""
        risk = self.predict(X)
        followed = inputs.as_follow_up(y, len(risk))
        return concordance(followed.event, followed.time, risk)

    def predict_survival_function(
        self, X: ArrayLike, return_array: bool = False, times: ArrayLike | None = None
    ) -> NDArray[Any]:
        """The Kaplan-Meier curve of each row's leaf. A forest takes the mean over its trees.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
        return_array : bool, default=False
            Give an array of rows × times, in place of a function of time for each row.
        times : ascending array-like, default=`unique_times_`
        """
        at, risen = self._risen("incidence", X, times)
        survival = np.maximum(1 - risen, 0, out=risen)
        return survival if return_array else np.array([StepFunction(at, row, 1.0) for row in survival])

    def predict_cumulative_hazard_function(
        self, X: ArrayLike, return_array: bool = False, times: ArrayLike | None = None
    ) -> NDArray[Any]:
        """The Nelson-Aalen curve of each row's leaf. See `predict_survival_function`."""
        at, hazard = self._risen("hazard", X, times)
        return hazard if return_array else np.array([StepFunction(at, row, 0.0) for row in hazard])

    def _risen(self, curve: Curve, X: ArrayLike, times: ArrayLike | None) -> tuple[Floats, Floats]:
        matrix, members = self._matrix(X), self._members()
        at = self.unique_times_ if times is None else np.array(times, dtype=float, ndmin=1)
        if not (np.diff(at) >= 0).all():
            raise ValueError("times must ascend.")
        total = np.zeros((len(matrix), len(at)))
        for member in members:
            leaves, weights = member.training_leaves_, member.training_weights_
            steps = self.follow_up_.steps(curve, leaves, member.tree_.node_count, at, weights)
            own = steps[member.tree_.apply(matrix)].tocoo()
            total[own.row, own.col] += own.data / len(members)
        return at, np.cumsum(total, axis=1, out=total)


class LexicoSurvivalTree(_Survival, BandedTree):
    """The lexicographic tree for a time to an event, with scikit-survival's conventions.

    `y` is a structured array of a boolean event and a time. Each person's exposure is the Nelson-Aalen
    cumulative hazard at their own time, and each side of a split must have an event.

    Parameters
    ----------
    threshold_gain : float or "auto", default=0.0015
        A column's score is the Poisson log-likelihood that it gains a person, in bits.
    criterion : {"poisson"}, default="poisson"
    min_samples_split, min_samples_leaf : int or float, default=6 and 3

    See `LexicoDecisionTreeClassifier` for the rest.

    Attributes
    ----------
    tree_ : Tree
        Its `value` is each node's events over its exposure.
    unique_times_ : ndarray
        The times at which the curves are given.

    Examples
    --------
    >>> X, y = [[0]] * 3 + [[1]] * 3, np.rec.fromarrays([[True] * 5 + [False], [1, 2, 3, 7, 8, 9]])
    >>> tree = LexicoSurvivalTree().fit(X, y)
    >>> [float(curve(7.5).round(2)) for curve in tree.predict_survival_function([[0], [1]])]
    [0.0, 0.67]
    """

    def __init__(
        self,
        threshold_gain: Band = 0.0015,
        features_group: Any = None,
        criterion: str = "poisson",
        splitter: str = "lexicoRF",
        max_depth: int | None = None,
        min_samples_split: float = 6,
        min_samples_leaf: float = 3,
        max_features: float | str | None = None,
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
        ccp_alpha: float = 0.0,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.threshold_gain = threshold_gain
        self.features_group = features_group
        self.criterion = criterion
        self.splitter = splitter
        self.max_depth = max_depth
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.max_features = max_features
        self.max_leaf_nodes = max_leaf_nodes
        self.min_impurity_decrease = min_impurity_decrease
        self.ccp_alpha = ccp_alpha
        self.n_jobs = n_jobs
        self.random_state = random_state

    def _keep(self, tree: Tree, grown_from: Callable[[], Problem]) -> None:
        """Curves are made when they are asked for, from each training person's leaf."""
        problem, self.tree_ = grown_from(), tree
        self.training_leaves_ = tree.apply(problem.prepared.X).astype(np.int32)
        self.training_weights_ = problem.target.given_weights

    def _members(self) -> list[LexicoSurvivalTree]:
        return [self]

    def predict(self, X: ArrayLike, check_input: bool = True) -> Floats:
        """Each row's risk: its leaf's rate of events, where that of all the training people is about 1."""
        matrix = self._matrix(X, check_input)
        return self.tree_.predict(matrix)[:, 0]


class LexicoSurvivalForest(_Survival, Forest):
    """A random forest of `LexicoSurvivalTree`. Its curves are the means of its trees'.

    Parameters
    ----------
    n_estimators : int, default=100
    max_features : int, float, {"sqrt", "log2"} or None, default="sqrt"

    See `LexicoSurvivalTree` and `LexicoRandomForestClassifier` for the rest.

    Attributes
    ----------
    estimators_ : list of LexicoSurvivalTree
    oob_score_ : float
        Harrell's concordance out of bag.
    oob_prediction_ : ndarray of shape (n_samples,)

    Examples
    --------
    >>> X, y = np.arange(60.0)[:, None], np.rec.fromarrays([np.arange(60) % 4 > 0, 60 - np.arange(60)])
    >>> LexicoSurvivalForest(20, random_state=0).fit(X, y).score(X, y) > 0.9
    True
    """

    _member = LexicoSurvivalTree
    _rules: ClassVar[dict[str, Rule]] = _Survival._rules | FOREST_RULES

    def __init__(
        self,
        n_estimators: int = 100,
        threshold_gain: Band = 0.0015,
        features_group: Any = None,
        criterion: str = "poisson",
        max_depth: int | None = None,
        min_samples_split: float = 6,
        min_samples_leaf: float = 3,
        max_features: float | str | None = "sqrt",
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
        self.max_features = max_features
        self.max_leaf_nodes = max_leaf_nodes
        self.min_impurity_decrease = min_impurity_decrease
        self.bootstrap = bootstrap
        self.max_samples = max_samples
        self.oob_score = oob_score
        self.ccp_alpha = ccp_alpha
        self.n_jobs = n_jobs
        self.random_state = random_state

    def _members(self) -> list[Any]:
        return self.estimators_

    def _link(self, predicted: Floats) -> Floats:
        return log_rate(predicted)

    def _keep_out_of_bag(self, means: Floats, y: Floats, judged: Mask) -> None:
        followed, self.oob_prediction_ = self.follow_up_, np.exp(means[:, 0])
        self.oob_score_ = concordance(followed.event[judged], followed.time[judged], means[judged, 0])

    def predict(self, X: ArrayLike) -> Floats:
        """Each row's risk: the geometric mean of the trees', which one small leaf cannot dominate."""
        return np.exp(self._mean(X)[:, 0])
