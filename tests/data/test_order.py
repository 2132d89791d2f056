"""The order of the rows and of the columns changes nothing."""

import numpy as np
import pandas as pd
import pytest

from lexico_core import simulate_cohort
from lexico_core.analysis.evaluation import evaluate
from lexico_core.study import Plan
from tests.cohorts import each_person, long, result, wide
from tests.studies import changed, uploaded, with_unhinted


def coarse(frame):
    """Few different values, so that columns tie."""
    return frame.assign(**{name: frame[name] // 4 for name in frame.filter(regex="bmi|crp")})


def visits():
    rng, frame = np.random.default_rng(0), long(200, 5)
    frame = frame.assign(visit=(frame["visit"] - 1) * rng.integers(360, 372, len(frame)))
    frame["futime"] = each_person(frame, rng.integers(400, 4000, 200))
    frame = frame[frame["visit"] < frame["futime"]].rename(columns={"visit": "day"})
    return pd.concat([frame, frame.iloc[::30].assign(bmi=20.5)])


FILES = {
    "wide": lambda: (coarse(wide()).assign(twin=lambda f: f["age"]), "ill", {}),
    "text ids and categories": lambda: (
        simulate_cohort(300).frame.assign(person_id=lambda f: "P" + f["person_id"].astype(str)),
        "heart_disease",
        {},
    ),
    "an id of no known name": lambda: (wide().rename(columns={"pid": "hasta"}), "ill", {}),
    "households": lambda: (wide().assign(hhid=np.arange(300) // 3), "ill", {}),
    "long": lambda: (coarse(long()).sample(frac=0.9, random_state=0), "bmi", {"task": "number"}),
    "long with repeats": lambda: (
        pd.concat([long(), long(seed=1)[::20][["pid", "visit", "bmi"]]]),
        "bmi",
        {},
    ),
    "windows and a landmark": lambda: (visits(), "ill", {"duration": "futime", "landmark": 730}),
}


def everything(frame, target, outcome):
    workspace, study = uploaded(frame, target, **outcome)
    waiting = repr(workspace.waiting(study))
    study = with_unhinted(workspace, changed(study, "settings", max_depth=4, max_features=5))
    scores = evaluate(workspace.cohort(study), study.settings, Plan(3, 1)).scores
    return waiting, workspace.cohort(study).predictors, result(workspace, study), repr(scores)


@pytest.mark.parametrize("file", FILES)
def test_shuffling_rows_and_columns_changes_nothing(file):
    frame, target, outcome = FILES[file]()
    expected = everything(frame, target, outcome)
    for seed in range(2):
        shuffled = frame.sample(frac=1, random_state=seed).sample(frac=1, axis=1, random_state=seed)
        assert everything(shuffled, target, outcome) == expected
