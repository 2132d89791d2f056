"""The files in version_4 were saved by release 0.4.0, and trees.json has what it made of them."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from lexico_core import Study, open_study
from lexico_core.data.editing import with_kept
from lexico_core.migration.recheck import with_todays_checks
from lexico_core.present.notes import on_an_older_study
from lexico_core.present.placing import BY_AUTHOR, BY_FILE, BY_NOBODY, static_predictors
from lexico_core.study import Outcome

FOLDER = Path(__file__).with_name("version_4")
THEN = json.loads((FOLDER / "trees.json").read_text("utf-8"))


def made_of(workspace, study):
    comparison, ids = workspace.compare(study), workspace.people(study).table.frame["id"]
    return {
        "predictors": comparison.cohort.predictors,
        "held out": ids.iloc[comparison.cohort.rows[comparison.lexico.test]].tolist(),
        "rules": [
            [" and ".join(fitted.rule(node)) for node in range(fitted.tree.node_count)]
            for fitted in comparison.trees.values()
        ],
    }


@pytest.mark.parametrize("name", ["series", "kept", "own-wave", "landmark"])
def test_it_keeps_its_predictors_its_held_out_people_and_its_trees(name):
    workspace, opened = open_study(FOLDER / f"{name}.json")
    unopened = Study.from_json((FOLDER / f"{name}.json").read_bytes())
    confirmed = workspace.with_mapping(opened, with_kept(opened.mapping, ["los"]))
    for study in (opened, unopened, confirmed):
        assert made_of(workspace, Study.from_json(study.to_json())) == THEN[name]


def test_it_shows_what_nobody_has_confirmed_and_holds_that_for_its_own_outcome_alone():
    workspace, study = open_study(FOLDER / "kept.json")
    groups = static_predictors(workspace.timeline(study))
    assert groups == {BY_AUTHOR: ["G3"], BY_FILE: ["age"], BY_NOBODY: ["los", "G1"]}
    assert workspace.cohort(replace(study, outcome=Outcome("died"))).predictors == ["age", "G3"]
    assert workspace.cohort(with_todays_checks(workspace.drafter, study)).predictors == ["G3", "age"]


def test_an_inferred_landmark_is_mended_and_that_is_said():
    workspace, study = open_study(FOLDER / "inferred.json")
    assert "sbp_3" in THEN["inferred"]["predictors"]
    assert workspace.cohort(study).predictors == ["sbp_1", "age", "los"]
    assert "guessed the landmark" in on_an_older_study(workspace.drafter, study, workspace.timeline(study))[0]
