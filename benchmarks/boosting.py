"""Boosting beside its peers, on one thread: python -m benchmarks.boosting

It needs `pip install lightgbm xgboost`. Each grows 100 trees of depth 4, with its own default bins.
"""

from functools import partial
from typing import Any

from lightgbm import LGBMClassifier
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import roc_auc_score
from threadpoolctl import threadpool_limits
from xgboost import XGBClassifier

from lexico_core.estimators.boosting import LexicoGradientBoostingClassifier

from .cohorts import sample
from .timing import best_time, duration, heading, report

SHAPES = [
    (7_000, 144, "survey"),
    (20_000, 104, "continuous"),
    (500, 24, "survey"),
    (2_000, 600, "continuous"),
    (150_000, 40, "survey"),
]
_N_FRESH = 20_000


def peers() -> dict[str, Any]:
    return {
        "LightGBM": LGBMClassifier(max_depth=4, num_leaves=16, n_jobs=1, verbose=-1),
        "XGBoost": XGBClassifier(max_depth=4, learning_rate=0.1, n_jobs=1),
        "HistGradientBoosting": HistGradientBoostingClassifier(max_depth=4, early_stopping=False),
    }


def main() -> None:
    heading("case: time, held-out AUC", "Lexico", *peers(), "ratio to the fastest")
    for n_rows, n_columns, kind in SHAPES:
        data = sample(n_rows + _N_FRESH, n_columns, kind)
        X, y, times, cells = data.X, data.classes(), [], []
        ours = LexicoGradientBoostingClassifier(features_group=data.groups, max_depth=4)
        for model in (ours, *peers().values()):
            times.append(best_time(partial(model.fit, X[:n_rows], y[:n_rows])))
            auc = roc_auc_score(y[n_rows:], model.predict_proba(X[n_rows:])[:, 1])
            cells.append(f"{duration(times[-1])}, {auc:.3f}")
        report(f"{n_rows:,} × {n_columns} {kind}", *cells, f"{min(times[1:]) / times[0]:.1f}×")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
