"""Check X, y and the weights without copying what the engine can read in place."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import check_array, column_or_1d
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data

from ..engine.columns import PreparedColumns
from ..engine.predictor import has_infinity
from ..engine.tree import Floats, Indices, Matrix
from .curves import FollowUp

_READABLE = (np.dtype(np.float32), np.dtype(np.float64))


def as_matrix(estimator: Any, X: Any, *, reset: bool) -> Matrix:
    """Also records, or compares, the number and the names of the columns."""
    if isinstance(X, PreparedColumns):
        X = X.X
    is_ready = type(X) is np.ndarray and X.ndim == 2 and X.dtype in _READABLE and X.size > 0
    if is_ready and not hasattr(estimator, "feature_names_in_"):
        if reset:
            estimator.n_features_in_ = X.shape[1]
        if X.shape[1] == estimator.n_features_in_:
            return np.require(X, requirements="A")
    X = validate_data(estimator, X, reset=reset, dtype=list(_READABLE), ensure_all_finite=False)
    return np.require(X, requirements="A")


def matrix_to_predict(estimator: Any, X: Any, check_input: bool) -> Matrix:
    matrix = as_matrix(estimator, X, reset=False)
    if check_input and has_infinity(matrix):
        raise ValueError("Input X contains infinity or a value too large for float32.")
    return matrix


def as_outcome(estimator: Any, y: Any, n_rows: int, dtype: Any = None) -> NDArray[Any]:
    if y is None:
        raise ValueError(f"{type(estimator).__name__} requires y to be passed, but the target y is None.")
    if not (type(y) is np.ndarray and y.ndim == 1 and y.dtype.kind in "iub" and dtype is None):
        y = column_or_1d(check_array(y, ensure_2d=False, dtype=dtype, input_name="y"), warn=True)
    if len(y) != n_rows:
        raise ValueError(f"X has {n_rows} rows, but y has {len(y)}.")
    return y


def as_follow_up(y: Any, n_rows: int) -> FollowUp:
    names = list(getattr(getattr(y, "dtype", None), "names", None) or ())
    if len(names) < 2 or y.dtype[0].kind != "b" or y.dtype[1].kind not in "iuf" or y.ndim != 1:
        raise ValueError(
            "y must be a structured array of a boolean event and a time, such as "
            "np.rec.fromarrays([event, time]) gives."
        )
    if len(y) != n_rows:
        raise ValueError(f"X has {n_rows} rows, but y has {len(y)}.")
    time = np.array(y[names[1]], dtype=np.float64)
    if not (np.isfinite(time) & (time >= 0)).all():
        raise ValueError("The times in y must be finite and must not be negative.")
    return FollowUp(np.array(y[names[0]]), time)


def encode_classes(y: NDArray[Any]) -> tuple[NDArray[Any], Indices]:
    """The sorted classes, and each row's class number."""
    if y.dtype.kind not in "iub":
        check_classification_targets(y)
    elif y.dtype != np.uint64 and y.min() >= 0 and y.max() < 1000:  # counting is quicker than hashing
        is_class = np.bincount(y) > 0
        labels = y.astype(np.intp, copy=False)
        labels = labels if is_class.all() else (np.cumsum(is_class) - 1)[labels]
        return np.flatnonzero(is_class).astype(y.dtype), labels
    classes = np.unique(y)
    return classes, np.searchsorted(classes, y)


def as_weights(sample_weight: ArrayLike | None, n_rows: int) -> Floats | None:
    if sample_weight is None:
        return None
    if np.isscalar(sample_weight):
        sample_weight = np.full(n_rows, sample_weight)
    weights = check_array(sample_weight, ensure_2d=False, dtype=np.float64, input_name="sample_weight")
    if weights.shape != (n_rows,):
        raise ValueError(f"sample_weight has shape {weights.shape}, but X has {n_rows} rows.")
    return weights


def with_class_weights(
    weights: Floats | None,
    class_weight: Any,
    classes: NDArray[Any],
    labels: Indices,
    rows: Indices | None = None,
    amounts: Floats | None = None,
) -> Floats | None:
    """Balancing looks at `rows` alone, and counts each as its amount, where those are given."""
    if class_weight is None:
        return weights
    if isinstance(class_weight, str):
        among = slice(None) if rows is None else rows
        totals = np.bincount(labels[among], None if amounts is None else amounts[among], len(classes))
        by_class = totals.sum() / (max(1, np.count_nonzero(totals)) * np.where(totals > 0, totals, 1))
    else:
        by_class = compute_class_weight(class_weight, classes=classes, y=classes)
        if not (np.isfinite(by_class).all() and by_class.min() >= 0):
            raise ValueError(f"class_weight must hold finite numbers of at least 0. Got {class_weight!r}.")
    return by_class[labels] if weights is None else by_class[labels] * weights
