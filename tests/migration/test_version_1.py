"""The files in version_1 were saved by release 0.1.0, and trees.json has the trees that it grew."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from lexico_core import Study, open_study
from lexico_core.migration.recheck import with_todays_checks
from lexico_core.present.notes import on_an_older_study
from lexico_core.present.placing import BY_NOBODY, static_predictors

FOLDER = Path(__file__).with_name("version_1")
THEN = json.loads((FOLDER / "trees.json").read_text("utf-8"))


def said(workspace, study):
    return " ".join(on_an_older_study(workspace.drafter, study, workspace.cohort(study).timeline))


@pytest.mark.parametrize(
    ("name", "doubts"),
    [
        ("wide", ["“-9” in", "not seen at wave 2", "10 repeated rows"]),
        ("long", ["averages classes"]),
    ],
)
def test_it_opens_with_the_trees_that_it_had_and_shows_the_doubts(name, doubts):
    workspace, opened = open_study(FOLDER / f"{name}.json")
    for study in (
        opened,
        Study.from_json(opened.to_json()),
        Study.from_json((FOLDER / f"{name}.json").read_bytes()),
    ):
        fitted = workspace.fitter.lexico(study)
        rules = [
            " and ".join(question.condition(answer) for question, answer in fitted.answers(leaf))
            for leaf in np.flatnonzero(~fitted.tree.is_split)
        ]
        assert {"people": len(fitted.cohort.y), "rules": rules} == THEN[name]
    assert [doubt for doubt in doubts if doubt not in said(workspace, opened)] == []


def test_todays_defaults_are_one_step_away():
    workspace, study = open_study(FOLDER / "wide.json")
    assert "died" in static_predictors(workspace.timeline(study))[BY_NOBODY]
    study = workspace.resolve(with_todays_checks(workspace.drafter, study))
    cohort = workspace.cohort(study)
    assert ("died" in cohort.predictors, (cohort.X == -9).any(), cohort.flow[1][1]) == (False, False, 10)
    assert said(workspace, study) == ""


def test_the_faulty_guard_is_mended_and_that_is_said():
    workspace, study = open_study(FOLDER / "guarded.json")
    n_seen = (pd.read_csv(FOLDER / "long.csv")["visit"] == 3).sum()
    assert len(workspace.cohort(study).y) == n_seen < THEN["guarded"]["people"]
    assert "chose its people by later visits" in said(workspace, study)


def test_a_wave_that_the_file_has_gained_is_not_used(tmp_path):
    frame = pd.read_csv(FOLDER / "wide.csv")
    frame.assign(bmi_w4=frame["ill"], grip_w4=frame["ill"]).to_csv(tmp_path / "more.csv", index=False)
    workspace, study = open_study(FOLDER / "wide.json", tmp_path / "more.csv")
    assert not {"bmi_w4", "grip_w4"} & set(workspace.cohort(study).predictors)
