"""Eligibility, clusters, weights and the cut-off."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier

from lexico_core import InputError, open_example, simulate_cohort
from lexico_core.analysis.evaluation import evaluate
from lexico_core.analysis.resampling import bootstrap_of, make_folds
from lexico_core.cohort.conditions import parse_condition
from lexico_core.export.code import predict_code
from lexico_core.export.tables import rule_table, score_table
from lexico_core.models.fitting import predictions
from lexico_core.study import Plan, Study
from tests.cohorts import long
from tests.studies import changed, open_frame

FRAME = simulate_cohort(800, dropout=0).frame


def only(*written, frame=FRAME, target="heart_disease"):
    workspace, study = open_frame(frame, target)
    study = changed(study, "design", only=tuple(map(parse_condition, written)))
    return workspace.cohort(Study.from_json(study.to_json()))


def test_each_condition_is_counted_in_the_flow():
    cohort = only("Age≥65", "smoker != 'CURRENT'")
    is_old, smokes = FRAME["age"] >= 65, ~FRAME["smoker_w4"].isin(["former", "never"])
    assert cohort.rows.tolist() == np.flatnonzero(is_old & ~smokes).tolist()
    assert [count for _, count in cohort.flow[1:3]] == [(~is_old).sum(), (is_old & smokes).sum()]


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("smoker_w4 = yes", "not known at the moment"),
        ("height > 3", "no column"),
        ("age > old", "holds numbers"),
        ("smoker_w1 > no", "no order"),
        ("__import__('os')", "no condition"),
        ("age > 60 and age < 70", "one at a time"),
    ],
)
def test_a_bad_condition_names_its_cause(written, cause):
    with pytest.raises(InputError, match=cause):
        only(written, target="smoker_w3")


def test_an_outcome_that_never_goes_back_is_predicted_for_those_without_it():
    onsets = np.random.default_rng(0).random((800, 4)) < 0.2
    ever = pd.DataFrame(np.maximum.accumulate(onsets, axis=1) * 1, columns=[f"ill_w{w}" for w in range(1, 5)])
    frame = FRAME.drop(columns="heart_disease").join(ever)
    cohort = only(frame=frame, target="ill_w4")
    assert dict(cohort.flow)["Had the outcome already"] == ever["ill_w3"].sum()
    assert evaluate(cohort, open_frame(frame)[1].settings, Plan()).score(
        "lexico", "auc"
    ).mean == pytest.approx(0.5, abs=0.06)
    assert len(only(frame=frame.assign(**dict(zip(ever, onsets.T, strict=True))), target="ill_w4").y) == 800


def test_the_flow_tells_death_from_dropout():
    frame = FRAME.assign(died=(np.arange(800) < 30) * 1)
    frame.loc[:49, frame.filter(like="_w4").columns] = np.nan
    assert {why: n for why, n in only(frame=frame).flow[1:] if n} == {
        "Not seen at wave 4, and died": 30,
        "Not seen at wave 4": 20,
    }


@pytest.mark.parametrize("name", ["household_id", "hhid", "family"])
def test_households_stay_together_and_shared_noise_scores_chance(name):
    rng = np.random.default_rng(0)
    home = np.repeat(rng.permutation(300), 4)
    shared = {f"x_w{w}": rng.normal(size=300)[home] + rng.normal(size=1200) / 50 for w in (1, 2, 3)}
    frame = pd.DataFrame(
        {"person_id": range(1200), name: home, **shared, "ill": rng.integers(0, 2, 300)[home]}
    )
    workspace, study = open_frame(frame, "ill", min_samples_leaf=1)
    cohort, plan = workspace.cohort(study), Plan(5, 1, True, n_trees=15)
    for train, test in [workspace.fitter.hold_out(study), *make_folds(cohort, np.arange(1200), 5, 2, 0)[0]]:
        assert set(home[train]).isdisjoint(home[test])
        assert len(test) == 240
    assert not (np.bincount(home[bootstrap_of(cohort, 0, 0)]) % 4).any()
    apart = workspace.cohort(changed(study, "design", cluster=None))
    scores = [evaluate(c, study.settings, plan).score("lexico", "auc").mean for c in (cohort, apart)]
    assert (scores[0] == pytest.approx(0.5, abs=0.09), scores[1] > 0.9) == (True, True)


def test_survey_weights_weigh_the_fit_and_are_no_predictor():
    weights = np.random.default_rng(0).gamma(2, 500, 800)
    workspace, study = open_frame(
        FRAME.assign(survey_weight=weights, weight=FRAME["bmi_w1"] * 3), "heart_disease", threshold_gain=0
    )
    cohort, ours = workspace.cohort(study), workspace.fitter.lexico(study)
    assert {"survey_weight", "weight"} & set(cohort.predictors) == {"weight"}
    theirs = DecisionTreeClassifier(criterion="entropy", max_depth=3, min_samples_leaf=10)
    theirs.fit(cohort.X[ours.train], cohort.y[ours.train], weights[ours.train])
    np.testing.assert_allclose(
        ours.tree.predict(cohort.X[ours.train]), theirs.predict_proba(cohort.X[ours.train])
    )
    assert {d.cause for d in workspace.compare(study).differences} <= {"tie"}


@pytest.mark.parametrize("question", ["heart_disease", "education", "bmi_w4", "liver"])
def test_a_whole_weight_scores_as_so_many_copies(question):
    workspace, study = open_example(question) if question == "liver" else open_frame(FRAME, question)
    cohort, fitted = workspace.cohort(study), workspace.fitter.lexico(study)
    predicted = predictions([fitted.tree], cohort.X, cohort, fitted.train, False)[0]
    copies = np.random.default_rng(0).integers(1, 4, len(cohort.y))
    expected = cohort.outcome.performance(cohort.y.repeat(copies), predicted.repeat(copies, axis=0))
    assert cohort.outcome.performance(cohort.y, predicted, None, copies / 7) == pytest.approx(expected)


def test_a_weight_or_a_household_that_changes_counts_at_its_first_wave():
    rows = long(200).assign(
        survey_weight=lambda f: np.arange(len(f)) % 7 + 1.5,
        household_id=lambda f: f["pid"] // 2 + 500 * (f["visit"] > 2),
    )
    workspace, study = open_frame(rows, "ill")
    assert (study.design.cluster, study.design.weight) == ("household_id_1", "survey_weight_1")
    assert not any(name.startswith(("survey", "house")) for name in workspace.cohort(study).predictors)


def test_leaves_tables_and_code_follow_the_cutoff():
    frame = FRAME.assign(heart_disease=FRAME["heart_disease"].where(np.arange(800) % 2 == 0, "no"))
    workspace, study = open_frame(frame, "heart_disease")
    for cutoff in (None, 0.3):
        study = replace(changed(study, "settings", cutoff=cutoff), smallest_count=1)
        fitted, namespace = workspace.fitter.lexico(study), {}
        limit = cutoff or fitted.cohort.y[fitted.train].mean()
        scored, rules = score_table(workspace, study, workspace.table), rule_table(fitted)
        exec(predict_code(fitted, "python"), namespace)
        expected = np.where(scored["lexico probability of yes"] > limit, "yes", "no").tolist()
        assert (
            [namespace["predict"](row) for _, row in frame.iterrows()]
            == list(scored["lexico prediction"])
            == expected
        )
        assert (
            (rules["training: is yes"] / rules["training: people"] > limit) == (rules["prediction"] == "yes")
        ).all()


@pytest.mark.parametrize("undersample", [False, True])
def test_a_forest_finds_a_rare_outcome_and_its_risks_stay_true(undersample):
    frame = FRAME.assign(heart_disease=FRAME["heart_disease"].where(np.arange(800) % 2 == 0, "no"))
    workspace, study = open_frame(frame, "heart_disease")
    found = evaluate(
        workspace.cohort(study), study.settings, Plan(3, 1, True, n_trees=20, undersample=undersample)
    )
    assert found.score("lexico", "sensitivity").mean > 0.5
    assert found.predictions["lexico"][:, 1].mean() == pytest.approx(found.cohort.y.mean(), abs=0.02)
