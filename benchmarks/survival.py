"""Survival trees and forests beside their peers, on one thread: python -m benchmarks.survival

It needs scikit-survival, and R with rpart, ranger and survival.
"""

import subprocess
import tempfile
import tracemalloc
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from lexico_core.engine.concordance import concordance
from sksurv.ensemble import RandomSurvivalForest
from sksurv.tree import SurvivalTree

from lexico_core import LexicoSurvivalForest, LexicoSurvivalTree
from lexico_core.engine.tree import Floats

from .cohorts import sample
from .timing import best_time, duration, heading, report

N_TREES = 20
_R_FITS = {
    "rpart": "rpart::rpart(Surv(time, event) ~ ., train, maxdepth = 5, cp = 0, xval = 0, minbucket = 10, "
    "minsplit = 20, maxcompete = 0, maxsurrogate = 0)",
    "ranger": f"ranger::ranger(Surv(time, event) ~ ., train, num.trees = {N_TREES}, num.threads = 1, "
    "oob.error = FALSE, seed = 1)",
}
_R_SCRIPT = """library(survival); train <- read.csv("train.csv"); test <- read.csv("test.csv")
invisible(loadNamespace("{peer}")); seconds <- Inf
for (run in 1:{runs}) seconds <- min(seconds, system.time(model <- {fit})[["elapsed"]])
risk <- predict(model, test); if (is.list(risk)) risk <- rowSums(risk$chf)
cat(seconds, risk)"""
People = tuple[Any, Any]


def in_python(model: Any, train: People, test: People) -> tuple[float, Floats]:
    return best_time(lambda: model.fit(*train)), model.predict(test[0])


def in_r(peer: str, train: People, test: People) -> tuple[float, Floats]:
    with tempfile.TemporaryDirectory() as folder:
        for name, (X, y) in {"train": train, "test": test}.items():
            frame = pd.DataFrame(X).assign(time=y["time"], event=y["event"] * 1)
            frame.to_csv(Path(folder, f"{name}.csv"), index=False)
        script = _R_SCRIPT.format(peer=peer, fit=_R_FITS[peer], runs=5 if peer == "rpart" else 1)
        printed = subprocess.check_output(["Rscript", "-e", script], cwd=folder, text=True)
    seconds, *risks = map(float, printed.split())
    return seconds, np.array(risks)


def race_on(case: str, train: People, test: People) -> None:
    small: dict[str, Any] = {"max_depth": 5, "min_samples_leaf": 10}
    tree = in_python(LexicoSurvivalTree(0, **small), train, test)
    forest = in_python(LexicoSurvivalForest(N_TREES, 0, random_state=0), train, test)
    for peer, ours, theirs in (
        ("scikit-survival tree", tree, in_python(SurvivalTree(**small), train, test)),
        ("rpart", tree, in_r("rpart", train, test)),
        (
            "scikit-survival forest",
            forest,
            in_python(RandomSurvivalForest(N_TREES, random_state=0), train, test),
        ),
        ("ranger", forest, in_r("ranger", train, test)),
    ):
        scores = [concordance(test[1]["event"], test[1]["time"], risk) for _, risk in (ours, theirs)]
        times = duration(ours[0]), duration(theirs[0]), f"{theirs[0] / ours[0]:.0f}×"
        report(case, peer, *times, "{:.3f} against {:.3f}".format(*scores))


def main() -> None:
    heading("Data", "Peer", "Lexico", "Theirs", "ratio", "Held-out concordance")
    for n_rows, n_columns, kind in ((5_000, 64, "survey"), (2_000, 28, "continuous")):
        data = sample(2 * n_rows, n_columns, kind)
        X, y = data.X, data.follow_up()
        race_on(f"{n_rows:,} × {n_columns} {kind}", (X[:n_rows], y[:n_rows]), (X[n_rows:], y[n_rows:]))

    data = sample(50_000, 30, "survey")
    X, y, forest = data.X, data.follow_up(), LexicoSurvivalForest(features_group=data.groups)
    seconds = best_time(lambda: forest.fit(X, y))
    tracemalloc.start()
    LexicoSurvivalForest(features_group=data.groups).fit(X, y)
    print(
        f"\n100 trees on 50,000 × 30: {duration(seconds)}, {tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB"
    )


if __name__ == "__main__":
    main()
