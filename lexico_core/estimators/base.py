"""What the estimators share: from parameters and data to the engine's problem, and back to predictions."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, ClassVar, Self

import numpy as np
from joblib import effective_n_jobs
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_matrix
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, clone
from sklearn.exceptions import NotFittedError
from sklearn.utils import Bunch, Tags, check_random_state

from ..engine.columns import PreparedColumns
from ..engine.growing import Problem, mean_wave, with_derived
from ..engine.projections import Projector
from ..engine.target import Target
from ..engine.tree import Floats, Indices, Matrix, Terms, Tree
from . import inputs
from .parameters import RULES, Rule, check_parameters, limits_of, one_of, resolve_groups, waves_of


class LexicoEstimator(BaseEstimator):
    """A model that grows by a rule about waves."""

    _rules: ClassVar[dict[str, Rule]] = RULES

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _target(self, y: Any, weights: Floats | None, n_rows: int, rows: Indices | None) -> Target:
        raise NotImplementedError

    def pose(
        self, X: Any, y: Any, sample_weight: Any = None, X_idx_sorted: Any = None, rows: Indices | None = None
    ) -> Problem:
        """Check everything and state the engine's problem, on all rows or on `rows`.

        This sets the fitted attributes that describe the data, but grows nothing.
        """
        check_parameters(self, self._rules)
        matrix = inputs.as_matrix(self, X, reset=True)
        n_rows, n_columns = matrix.shape
        groups = self._groups(self.features_group)
        target = self._target(y, inputs.as_weights(sample_weight, n_rows), n_rows, rows)
        n_threads = self._n_threads()
        derived = self._derived_columns(matrix, target.rows)
        if derived:
            prepared = PreparedColumns(with_derived(matrix, derived), None, n_threads)
        else:
            prepared = (
                X if isinstance(X, PreparedColumns) else PreparedColumns(matrix, X_idx_sorted, n_threads)
            )
        waves = waves_of(groups if getattr(self, "splitter", None) != "best" else [], n_columns)
        limits = limits_of(self, n_rows if rows is None else len(rows), prepared.n_columns)
        self.n_outputs_, self.max_features_ = 1, limits.max_features
        return Problem(
            prepared,
            target,
            np.r_[waves, [mean_wave(waves, terms) for terms in derived]] if derived else waves,
            limits,
            int(check_random_state(self.random_state).randint(2**31 - 1)) if self._is_random() else 0,
            n_threads,
            self._projector(matrix, target.rows),
            derived,
        )

    def _n_threads(self) -> int:
        return 1 if self.n_jobs is None else effective_n_jobs(self.n_jobs)

    def _groups(self, groups: Any) -> list[list[int]]:
        return resolve_groups(groups, self.n_features_in_, getattr(self, "feature_names_in_", None))

    def _is_random(self) -> bool:
        return self.max_features is not None

    def _derived_columns(self, X: Matrix, rows: Indices) -> list[Terms]:
        return []

    def _projector(self, X: Matrix, rows: Indices) -> Projector | None:
        return None

    def _require_fitted(self) -> None:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet. Call 'fit' first.")

    def _matrix(self, X: Any, check_input: bool = True) -> Matrix:
        self._require_fitted()
        return inputs.matrix_to_predict(self, X, check_input)

    @property
    def n_features_(self) -> int:
        return self.n_features_in_


class LexicoClassifier(ClassifierMixin, LexicoEstimator):
    def _target(self, y: Any, weights: Floats | None, n_rows: int, rows: Indices | None) -> Target:
        self.classes_, labels = inputs.encode_classes(inputs.as_outcome(self, y, n_rows))
        self.n_classes_ = len(self.classes_)
        return Target(
            labels, self.criterion, self.n_classes_, self._class_weights(weights, labels, rows), rows
        )

    def _class_weights(self, weights: Floats | None, labels: Indices, rows: Indices | None) -> Floats | None:
        return inputs.with_class_weights(weights, self.class_weight, self.classes_, labels, rows)

    def predict_log_proba(self, X: ArrayLike) -> Floats:
        with np.errstate(divide="ignore"):
            return np.log(self.predict_proba(X))


class LexicoRegressor(RegressorMixin, LexicoEstimator):
    _rules: ClassVar[dict[str, Rule]] = RULES | {"criterion": one_of("squared_error")}

    def _target(self, y: Any, weights: Floats | None, n_rows: int, rows: Indices | None) -> Target:
        return Target(inputs.as_outcome(self, y, n_rows, np.float64), self.criterion, 1, weights, rows)


class SingleTree(LexicoEstimator):
    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "tree_")

    def fit(
        self,
        X: ArrayLike | PreparedColumns,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        check_input: bool = True,
        X_idx_sorted: ArrayLike | None = None,
    ) -> Self:
        """Grow the tree.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features), or PreparedColumns
            Prepared columns save all preparation; zero weights then pick the rows.
        y, sample_weight : array-like of shape (n_samples,)
        check_input : bool, default=True
            The checks cost so little that False skips none.
        X_idx_sorted : array-like of X's shape, default=None
            Each column's argsort, which saves the sort.
        """
        self.__dict__.pop("tree_", None)
        problem = self.pose(X, y, sample_weight, X_idx_sorted)
        self._keep(self._grow(problem), lambda: problem)
        return self

    def _grow(self, problem: Problem) -> Tree:
        raise NotImplementedError

    def _keep(self, tree: Tree, grown_from: Callable[[], Problem]) -> None:
        self.tree_ = tree

    def apply(self, X: ArrayLike, check_input: bool = True) -> Indices:
        """The leaf of each row."""
        matrix = self._matrix(X, check_input)
        return self.tree_.apply(matrix)

    def decision_path(self, X: ArrayLike, check_input: bool = True) -> csr_matrix:
        """A rows × nodes matrix that marks the nodes which each row passes."""
        nodes = self.apply(X, check_input)
        ends = np.cumsum(self.tree_.depths[nodes] + 1)
        passed = np.empty(ends[-1], dtype=np.intp)
        places = ends - 1
        while len(nodes):
            passed[places] = nodes
            below_root = nodes > 0
            nodes, places = self.tree_.parents[nodes[below_root]], places[below_root] - 1
        shape = (len(ends), self.tree_.node_count)
        return csr_matrix((np.ones_like(passed), passed, np.r_[0, ends]), shape=shape)

    def get_depth(self) -> int:
        self._require_fitted()
        return self.tree_.max_depth

    def get_n_leaves(self) -> int:
        self._require_fitted()
        return self.tree_.n_leaves

    @property
    def feature_importances_(self) -> Floats:
        self._require_fitted()
        return self.tree_.feature_importances()

    def cost_complexity_pruning_path(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> Bunch:
        """The values of `ccp_alpha` at which a branch falls (`ccp_alphas`), and the `impurities` then."""
        alphas, impurities = (
            clone(self).set_params(ccp_alpha=0.0).fit(X, y, sample_weight).tree_.pruning_path()
        )
        return Bunch(ccp_alphas=alphas, impurities=impurities)


class BandedTree(SingleTree):
    """A tree under the lexicographic rule."""

    def _grow(self, problem: Problem) -> Tree:
        return problem.tree(self.threshold_gain)

    def threshold_gain_path(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        low: float = 0.0,
        high: float = 0.2,
    ) -> Floats:
        """Each `threshold_gain` above `low`, up to `high`, from which on the tree is another, ascending.

        Parameters
        ----------
        X, y, sample_weight : as in `fit`
        low, high : float, default=0 and 0.2

        Examples
        --------
        The older wave parts the classes, and the newer one falls 0.69 bits short.

        >>> from lexico_core import LexicoDecisionTreeClassifier
        >>> tree = LexicoDecisionTreeClassifier(features_group=[[0, 1]], max_depth=1)
        >>> tree.threshold_gain_path([[1, 1], [2, 3], [3, 2], [4, 4]], [0, 0, 1, 1], high=1).round(2).tolist()
        [0.69]
        """
        return clone(self).pose(X, y, sample_weight).changes(low, high)


class ClassifierTree(LexicoClassifier, SingleTree):
    def predict_proba(self, X: ArrayLike, check_input: bool = True) -> Floats:
        matrix = self._matrix(X, check_input)
        return self.tree_.predict(matrix)

    def predict(self, X: ArrayLike, check_input: bool = True) -> NDArray[Any]:
        leaves = self.apply(X, check_input)
        shares = self.tree_.value[:, 0]
        if len(leaves) < len(shares):
            return self.classes_[shares[leaves].argmax(axis=1)]
        return self.classes_[shares.argmax(axis=1)][leaves]


class RegressorTree(LexicoRegressor, SingleTree):
    def predict(self, X: ArrayLike, check_input: bool = True) -> Floats:
        matrix = self._matrix(X, check_input)
        return self.tree_.predict(matrix)[:, 0]
