"""The public `fit` beside scikit-learn's, on one thread: python -m benchmarks.fit [plain] [options]"""

import sys
from statistics import geometric_mean
from typing import Any

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from lexico_core.engine.growing import Band
from lexico_core.estimators.trees import LexicoDecisionTreeClassifier, LexicoDecisionTreeRegressor

from .cohorts import Sample, sample
from .timing import heading, race, report

SHAPES = [(7_000, 144, "survey"), (20_000, 104, "continuous"), (100_000, 104, "survey")]
DEPTHS = [5, None]


def label(shape: tuple[int, int, str], depth: int | None) -> str:
    return f"{shape[0]:,} × {shape[1]:,} {shape[2]}, depth {depth or 'unlimited'}"


def race_fits(
    case: str,
    data: Sample,
    X: Any = None,
    y: Any = None,
    weights: Any = None,
    band: Band = 0.0015,
    **options: Any,
) -> float:
    X, y = data.X if X is None else X, data.classes() if y is None else y
    options = {"criterion": "entropy"} | options
    is_regression = options["criterion"] == "squared_error"
    ours = (LexicoDecisionTreeRegressor if is_regression else LexicoDecisionTreeClassifier)(
        band, data.groups, **options
    )
    theirs = (DecisionTreeRegressor if is_regression else DecisionTreeClassifier)(random_state=0, **options)
    return race(case, lambda: ours.fit(X, y, weights), lambda: theirs.fit(X, y, weights))


def plain() -> None:
    heading("case", "Lexico", "scikit-learn", "ratio")
    ratios: list[float] = []
    for shape in SHAPES:
        data = sample(*shape)
        ratios += (race_fits(label(shape, depth), data, max_depth=depth) for depth in DEPTHS)
    report("geometric mean", "", "", f"{geometric_mean(ratios):.1f}×")


def options() -> None:
    rng = np.random.default_rng(1)
    for shape in SHAPES[:2]:
        data = sample(*shape)
        variations: dict[str, dict[str, Any]] = {
            "15% missing": {"X": np.where(rng.random(data.X.shape) < 0.15, np.nan, data.X)},
            "fractional weights": {"weights": rng.uniform(0.2, 3, len(data.X))},
            "balanced classes": {"class_weight": "balanced"},
            "5 classes": {"y": data.classes(5)},
            "automatic band": {"band": "auto"},
            "leaves of 10": {"min_samples_leaf": 10},
            "Gini": {"criterion": "gini"},
            "64 leaves": {"max_leaf_nodes": 64},
            "ccp_alpha": {"ccp_alpha": 0.001},
            "float64 DataFrame": {"X": pd.DataFrame(data.X.astype(np.float64))},
            "regression": {"y": data.risk, "criterion": "squared_error"},
        }
        for depth in DEPTHS:
            heading(label(shape, depth), "Lexico", "scikit-learn", "ratio")
            for case, variation in variations.items():
                race_fits(case, data, max_depth=depth, **variation)


def extremes() -> None:
    heading("case", "Lexico", "scikit-learn", "ratio")
    for kind in ("survey", "continuous"):
        for n_rows, n_columns, depth in [(100, 20, None), (500, 5_000, None), (1_000_000, 50, 5)]:
            shape = (n_rows, n_columns, kind)
            race_fits(label(shape, depth), sample(*shape), max_depth=depth)
        data = sample(5_000, 48, kind)
        race_fits(f"100 classes, {label((5_000, 48, kind), None)}", data, y=data.classes(100))


if __name__ == "__main__":
    for name in sys.argv[1:] or ["plain"]:
        {"plain": plain, "options": options, "extremes": extremes}[name]()
