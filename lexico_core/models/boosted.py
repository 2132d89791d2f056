"""The boosted models that a study's settings stand for."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from ..cohort.cohort import Cohort
from ..engine.growing import Band
from ..engine.tree import Floats, Indices
from ..errors import InputError
from ..outcomes.base import Boosted
from ..study import Settings


def lexico_boosting(cohort: Cohort, settings: Settings, rows: Indices, n_rounds: int, band: Band) -> Boosted:
    model = _available(cohort.outcome.estimators.boosting)(
        n_rounds,
        threshold_gain=band,
        features_group=cohort.groups(),
        max_features=settings.max_features,
        **_shared(cohort, settings),
    )
    _fit(model, cohort, rows, cohort.X[rows])
    trees = (tree for trees in model.trees_ for tree in trees)
    return Boosted(trees, partial(_predict, model, len(cohort.classes), slice(None)))


def sklearn_boosting(cohort: Cohort, settings: Settings, rows: Indices, n_rounds: int) -> Boosted:
    X = cohort.X[rows]
    has_values = np.count_nonzero(X == X, axis=0) > 0  # it cannot bin a column that has none
    has_values[0] |= not has_values.any()
    model = _available(cohort.outcome.estimators.plain_boosting)(
        max_iter=n_rounds,
        max_leaf_nodes=None,
        early_stopping=False,
        max_features=min(1.0, (settings.max_features or np.inf) / X.shape[1]),
        **_shared(cohort, settings),
    )
    with threadpool_limits(1, "openmp"):  # the folds already use every core
        _fit(model, cohort, rows, X[:, has_values])
    return Boosted([], partial(_predict, model, len(cohort.classes), has_values))


def _available(kind: Any) -> Any:
    if kind is None:
        raise InputError("Boosting needs an outcome with classes, or a number. Compare trees or forests.")
    return kind


def _shared(cohort: Cohort, settings: Settings) -> dict[str, Any]:
    return {
        "max_depth": settings.max_depth,
        "min_samples_leaf": settings.min_samples_leaf,
        "l2_regularization": 1.0,  # or the small leaves of a rare class swing wildly
        "random_state": settings.seed,
        **({"class_weight": settings.class_weight} if cohort.classes else {}),
    }


def _fit(model: Any, cohort: Cohort, rows: Indices, X: Floats) -> None:
    model.fit(X, cohort.y[rows], None if cohort.sampling.weights is None else cohort.weights(rows))


def _predict(model: Any, n_classes: int, columns: Any, X: Floats) -> Floats:
    predicted = np.zeros((len(X), max(1, n_classes)))
    if len(X) and n_classes:
        predicted[:, model.classes_] = model.predict_proba(X[:, columns])[:, : len(model.classes_)]
    elif len(X):
        predicted[:, 0] = model.predict(X[:, columns])
    return predicted
