"""The axis-aligned trees."""

from __future__ import annotations

from typing import Any

from ..engine.growing import Band
from .base import BandedTree, ClassifierTree, RegressorTree, SingleTree


class AxisAligned(SingleTree):
    def to_sklearn(self) -> Any:
        """The same tree as a fitted scikit-learn estimator, for `plot_tree`, `export_text` and shap.

        Examples
        --------
        >>> LexicoDecisionTreeClassifier().fit([[1], [2]], [0, 1]).to_sklearn().predict([[2]]).tolist()
        [1]
        """
        from .conversion import to_sklearn

        self._require_fitted()
        return to_sklearn(self)


class LexicoDecisionTreeClassifier(ClassifierTree, AxisAligned, BandedTree):
    """A decision tree that takes the newer wave when two columns score nearly alike.

    Parameters
    ----------
    threshold_gain : float or "auto", default=0.0015
        How much of the top score a split may give up for a newer wave; in bits under "entropy".
        With "auto", it may give up one standard error of its shortfall.
    features_group : list of lists, default=None
        Each attribute's columns from oldest to newest, as indices or DataFrame names. -1 or None
        holds the place of a wave that was not measured. A column in no list is static.
    criterion : {"entropy", "gini", "gain_ratio"}, default="entropy"
    splitter : {"lexicoRF", "best"}, default="lexicoRF"
        "best" ignores the waves.
    n_jobs : int, default=None
        Threads to grow with. The tree is the same for any number.

    The other parameters mean what they do in `sklearn.tree.DecisionTreeClassifier`.

    Attributes
    ----------
    tree_ : Tree
        scikit-learn's arrays, and what the rule did at each node.
    classes_ : ndarray of shape (n_classes,)
    feature_importances_ : ndarray of shape (n_features,)

    Examples
    --------
    Both waves part the classes, so the newer one is taken.

    >>> X, y = [[1, 1], [2, 2], [3, 3], [4, 4]], ["well", "well", "ill", "ill"]
    >>> tree = LexicoDecisionTreeClassifier(features_group=[[0, 1]]).fit(X, y)
    >>> int(tree.tree_.feature[0]), tree.predict([[1, 4]]).tolist()
    (1, ['ill'])
    """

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
        self.n_jobs = n_jobs


class LexicoDecisionTreeRegressor(RegressorTree, AxisAligned, BandedTree):
    """The lexicographic tree for a numeric outcome.

    Parameters
    ----------
    threshold_gain : float or "auto", default=0.0015
        A column's score is the fall in squared error as a fraction of the node's, so this does not
        depend on the outcome's unit.
    criterion : {"squared_error"}, default="squared_error"
    min_impurity_decrease, ccp_alpha : float, default=0.0
        In squared units of the outcome, as in scikit-learn.

    See `LexicoDecisionTreeClassifier` for the rest, and for the attributes.

    Examples
    --------
    >>> X, y = [[1, 1], [2, 2], [3, 3], [4, 4]], [10, 10, 30, 30]
    >>> LexicoDecisionTreeRegressor(features_group=[[0, 1]]).fit(X, y).predict([[1, 4]]).tolist()
    [30.0]
    """

    def __init__(
        self,
        threshold_gain: Band = 0.0015,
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
        self.ccp_alpha = ccp_alpha
        self.n_jobs = n_jobs
