"""Time the peers that this interpreter has. It runs in their environment, without the product."""

import json
import sys
from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

import numpy as np

from .timing import best_time

Fit = Callable[[], object]


def lightgbm(X: Any, y: Any, groups: Any, depth: int | None) -> Fit:
    from lightgbm import Dataset, train

    options = {"objective": "binary", "num_threads": 1, "verbose": -1, "min_data_in_leaf": 1}
    options |= {"max_depth": depth or -1, "num_leaves": 2**depth if depth else min(len(y) // 4, 131_072)}
    return lambda: train(options, Dataset(X, y), 1)


def ydf(X: Any, y: Any, groups: Any, depth: int | None) -> Fit:
    from ydf import CartLearner

    columns = {f"x{index}": np.ascontiguousarray(column) for index, column in enumerate(X.T)} | {"y": y}
    # It counts the root as a level.
    learner = CartLearner(
        "y", max_depth=depth + 1 if depth else -1, min_examples=1, validation_ratio=0.0, num_threads=1
    )
    return lambda: learner.train(columns, verbose=0)


def sklearnex(X: Any, y: Any, groups: Any, depth: int | None) -> Fit:
    from sklearnex.ensemble import RandomForestClassifier

    return lambda: RandomForestClassifier(
        1, max_depth=depth, max_features=None, bootstrap=False, n_jobs=1
    ).fit(X, y)


def scikit_longitudinal(X: Any, y: Any, groups: Any, depth: int | None) -> Fit:
    from scikit_longitudinal.estimators.trees import LexicoDecisionTreeClassifier

    return lambda: LexicoDecisionTreeClassifier(features_group=groups.tolist(), max_depth=depth).fit(X, y)


def treeple(X: Any, y: Any, groups: Any, depth: int | None) -> Fit:
    from treeple.tree import ObliqueDecisionTreeClassifier

    options = {"criterion": "entropy", "feature_combinations": 1.5, "max_depth": depth, "random_state": 0}
    return lambda: ObliqueDecisionTreeClassifier(**options).fit(X, y)


if __name__ == "__main__":
    case, kind, depth = np.load(sys.argv[1]), sys.argv[2], int(sys.argv[3]) or None
    peers = [treeple] if kind == "oblique" else [lightgbm, ydf, sklearnex, scikit_longitudinal]
    fits = {
        p.__name__: p(case["X"], case["y"], case["groups"], depth) for p in peers if find_spec(p.__name__)
    }
    print(json.dumps({name: best_time(fit) for name, fit in fits.items()}))
