"""From a file to a report, without the browser: python -m benchmarks.analysis [FILE OPTIONS...]

FILE OPTIONS are those of `lexico compare`, for timing a file of your own too.
"""

import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from sklearn.model_selection import GridSearchCV
from sklearn.tree import DecisionTreeClassifier

from lexico_core.analysis.evaluation import evaluate
from lexico_core.analysis.sweep import DEPTHS, THRESHOLDS, sweep
from lexico_core.command.compare import parse
from lexico_core.command.options import study_from
from lexico_core.data.reading import Table, load_table
from lexico_core.data.waves import detect_waves
from lexico_core.export import pictures
from lexico_core.export.code import predict_code
from lexico_core.export.dot import dot
from lexico_core.export.report import report as html_report
from lexico_core.export.tables import rule_table, score_table, to_csv
from lexico_core.study import Plan, Settings
from lexico_core.workspace import Workspace

from .browser import LEXICO
from .cohorts import sample
from .timing import best_time, duration, heading, race, report


def reading() -> None:
    heading("step", "time")
    content = sample(100_000, 100, "survey").frame().to_csv(index=False).encode()

    def read_and_map() -> None:
        workspace = Workspace(load_table(content))
        workspace.cohort(workspace.draft())

    report("read, map and encode a CSV of 100,000 × 100", duration(best_time(read_and_map)))
    names = [f"r{wave}item{item}" for item in range(2_000) for wave in range(1, 11)]
    report("`detect_waves` on 20,000 names", duration(best_time(partial(detect_waves, names))))


def grid() -> None:
    heading("7,000 × 144 survey, all cores", "Lexico", "`GridSearchCV`", "ratio")
    workspace = Workspace(Table(sample(7_000, 144, "survey").frame()))
    cohort = workspace.cohort(workspace.draft())
    # scikit-learn has no threshold, so seeds make up the same number of fits.
    settings = {"max_depth": DEPTHS, "random_state": range(len(THRESHOLDS))}
    model = DecisionTreeClassifier(criterion="entropy", min_samples_leaf=10)
    search = GridSearchCV(model, settings, scoring="roc_auc", cv=10, n_jobs=-1, refit=False)
    race(
        "20 thresholds × 8 depths × 10 folds",
        lambda: sweep(cohort.subset(range(len(cohort.features))), Settings(), Plan(10, 1)),
        partial(search.fit, cohort.X.astype("float32"), cohort.y),
    )


def paths(arguments: list[str]) -> dict[str, float]:
    workspace, study, _ = study_from(parse(arguments))
    comparison = workspace.compare(study)
    command = [*LEXICO, "compare", *arguments, "--json"]
    steps: dict[str, Callable[[], object]] = {
        "`lexico compare`, whole process": partial(subprocess.run, command, check=True, capture_output=True),
        "cross-validation, 5 × 3 folds": partial(evaluate, comparison.cohort, study.settings, study.plan),
        "trade-off sweep": partial(sweep, comparison.cohort, study.settings, study.plan),
        "SVG": partial(pictures.svg, comparison),
        "PNG": partial(pictures.png, comparison),
        "PDF": partial(pictures.pdf, comparison),
        "DOT": lambda: dot(comparison).source,
        "rule table": lambda: to_csv(rule_table(comparison.lexico)),
        "code": partial(predict_code, comparison.lexico, "sql"),
        "report": partial(html_report, study, comparison),
        "predictions for the whole file": lambda: to_csv(score_table(workspace, study, workspace.table)),
    }
    return {name: best_time(step) for name, step in steps.items()}


def main() -> None:
    reading()
    with tempfile.TemporaryDirectory() as folder:
        cases = {}
        for n_rows, n_columns in ((500, 24), (300_000, 32)):
            path = Path(folder) / f"{n_rows}.csv"
            sample(n_rows, n_columns, "survey").frame().to_csv(path, index=False)
            cases[f"{n_rows:,} × {n_columns}"] = paths([str(path), "--target", "outcome"])
    if sys.argv[1:]:
        cases[Path(sys.argv[1]).name] = paths(sys.argv[1:])
    heading("path", *cases)
    for step in next(iter(cases.values())):
        report(step, *(duration(times[step]) for times in cases.values()))
    grid()


if __name__ == "__main__":
    main()
