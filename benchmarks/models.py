"""Forests, prediction, threads and memory: python -m benchmarks.models"""

import subprocess
import sys
from functools import partial

from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.tree import DecisionTreeClassifier

from lexico_core.estimators.forest import LexicoRandomForestClassifier, LexicoRandomForestRegressor
from lexico_core.estimators.trees import LexicoDecisionTreeClassifier

from .cohorts import sample
from .timing import heading, race, report

# Linux alone can reset a process's peak, so that making the data does not count.
_MEASURE_MEMORY = """
import time
from benchmarks.cohorts import sample
from benchmarks.timing import megabytes
from lexico_core import LexicoDecisionTreeClassifier
data = sample({n_rows}, 50, "{kind}")
y = data.classes()
open("/proc/self/clear_refs", "w").write("5")
before, start = megabytes("VmRSS"), time.perf_counter()
LexicoDecisionTreeClassifier(features_group=data.groups).fit(data.X, y)
peak = (megabytes() - before) * 2**20 / data.X.nbytes
print(f"{{time.perf_counter() - start:.2f}} s,{{peak:.1f}}×")
"""


def forests() -> None:
    heading("100 trees, 7,000 × 144 survey", "Lexico", "scikit-learn", "ratio")
    data = sample(7_000, 144, "survey")
    X, y = data.X, data.classes()
    for n_jobs in (1, 2):
        ours = LexicoRandomForestClassifier(features_group=data.groups, n_jobs=n_jobs, random_state=0)
        theirs = RandomForestClassifier(criterion="entropy", n_jobs=n_jobs, random_state=0)
        race(f"fit, n_jobs={n_jobs}", partial(ours.fit, X, y), partial(theirs.fit, X, y))
        race(f"predict, n_jobs={n_jobs}", partial(ours.predict_proba, X), partial(theirs.predict_proba, X))


def regression_forests() -> None:
    heading("20 regression trees", "Lexico", "scikit-learn", "ratio")
    for n_rows, n_columns, kind in ((500, 20, "survey"), (7_000, 144, "survey"), (5_000, 40, "continuous")):
        data = sample(n_rows, n_columns, kind)
        for drawn in (1.0, "sqrt"):
            ours = LexicoRandomForestRegressor(20, features_group=data.groups, max_features=drawn)
            theirs = RandomForestRegressor(20, max_features=drawn)
            race(
                f"{n_rows:,} × {n_columns} {kind}, max_features={drawn}",
                *(partial(forest.fit, data.X, data.risk) for forest in (ours, theirs)),
            )


def prediction() -> None:
    heading("one tree, 50 columns", "Lexico", "scikit-learn", "ratio")
    data = sample(1_000_000, 50, "survey")
    X, y = data.X, data.classes()
    for depth in (5, None):
        ours = LexicoDecisionTreeClassifier(max_depth=depth).fit(X[:20_000], y[:20_000])
        theirs = DecisionTreeClassifier(criterion="entropy", max_depth=depth).fit(X[:20_000], y[:20_000])
        for method in ("predict", "predict_proba"):
            for n_rows in (1, 1_000, 1_000_000):
                case = f"{method}, depth {depth or 'unlimited'}, {n_rows:,} rows"
                race(
                    case,
                    partial(getattr(ours, method), X[:n_rows]),
                    partial(getattr(theirs, method), X[:n_rows]),
                )


def threads() -> None:
    heading("200,000 × 104, depth unlimited", "two threads", "one thread", "ratio")
    for kind in ("survey", "continuous"):
        data = sample(200_000, 104, kind)
        fits = (LexicoDecisionTreeClassifier(features_group=data.groups, n_jobs=n).fit for n in (2, 1))
        race(kind, *(partial(fit, data.X, data.classes()) for fit in fits))


def two_threads() -> None:
    heading("150,000 × 104 survey, depth 8", "Lexico, two threads", "scikit-learn", "ratio")
    data = sample(150_000, 104, "survey")
    ours = LexicoDecisionTreeClassifier(features_group=data.groups, max_depth=8, n_jobs=2)
    theirs = DecisionTreeClassifier(criterion="entropy", max_depth=8)
    race("fit", *(partial(tree.fit, data.X, data.classes()) for tree in (ours, theirs)))


def memory() -> None:
    heading("50 columns, depth unlimited", "time", "peak memory above the input")
    for kind in ("survey", "continuous"):
        for n_rows in (100_000, 1_000_000):
            script = _MEASURE_MEMORY.format(n_rows=n_rows, kind=kind)
            found = subprocess.check_output([sys.executable, "-c", script], text=True)
            report(f"{n_rows:,} rows, {kind}", *found.strip().split(","))


if __name__ == "__main__":
    parts = {
        "forests": forests,
        "regression_forests": regression_forests,
        "prediction": prediction,
        "threads": threads,
        "two_threads": two_threads,
        "memory": memory,
    }
    for name in sys.argv[1:] or parts:
        parts[name]()
