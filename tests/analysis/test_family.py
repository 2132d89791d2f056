"""The automatic band, the time penalty and boosting, from a study to its exports."""

import html
from dataclasses import replace

import numpy as np
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier

from lexico_core import (
    InputError,
    LexicoDecisionTreeClassifier,
    Study,
    TpTDecisionTreeClassifier,
    open_example,
    simulate_cohort,
)
from lexico_core.analysis.bending import edit_at
from lexico_core.analysis.evaluation import evaluate
from lexico_core.analysis.sweep import every_rule, sweep
from lexico_core.export.report import report
from lexico_core.export.summary import summary
from lexico_core.export.tables import score_table
from lexico_core.present.inspector import score_plot
from lexico_core.study import Plan
from tests.studies import changed, open_frame

QUICK = Plan(folds=3, repeats=1, n_trees=20)


@pytest.fixture(scope="module")
def ageing():
    return open_frame(simulate_cohort(900, seed=1).frame, "heart_disease")


def test_each_rule_beside_ours_is_its_estimators_tree(ageing):
    workspace, study = ageing
    cohort, (train, _) = workspace.cohort(study), workspace.fitter.hold_out(study)
    shared = {"features_group": cohort.groups(), "max_depth": 3, "min_samples_leaf": 10}
    for beside, model in {
        "zero": LexicoDecisionTreeClassifier(0, **shared),
        "automatic": LexicoDecisionTreeClassifier("auto", **shared),
        "penalised": TpTDecisionTreeClassifier(0.4, **shared),
    }.items():
        comparison = workspace.compare(changed(study, "settings", beside=beside, gamma=0.4))
        assert comparison.trees[beside].tree.same_splits(model.fit(cohort.X[train], cohort.y[train]).tree_)
        assert comparison.differences
        assert "scikit-learn" not in comparison.summary


@pytest.mark.parametrize("example", ["ageing", "liver", "wages"])
@pytest.mark.parametrize("beside", ["sklearn", "zero", "automatic", "penalised"])
def test_every_node_is_explained_and_the_report_names_the_rules(example, beside):
    workspace, study = open_example(example)
    study = replace(changed(study, "settings", threshold_gain="auto", beside=beside), plan=QUICK)
    assert Study.from_json(study.to_json()) == study
    comparison = workspace.compare(study)
    for key, fitted in comparison.trees.items():
        for node in np.flatnonzero(fitted.tree.is_split).tolist():
            assert workspace.explain(study, node, key).winner.terms == fitted.tree.terms(node)
    evaluation = evaluate(comparison.cohort, comparison.settings, study.plan)
    page = html.unescape(report(study, comparison, evaluation))
    assert "one standard error of that shortfall" in page
    assert ("Valla, M." in page) == (beside == "penalised")
    assert f"lexico_minus_{beside}" in summary(comparison, evaluation)["evaluation"]


def test_too_close_to_call_is_said_and_drawn(ageing):
    workspace, study = ageing
    study = changed(study, "settings", threshold_gain="auto", max_depth=4)
    tree = workspace.fitter.lexico(study).tree
    explanation = workspace.explain(study, int(tree.gain_given_up.argmax()))
    assert 0 < explanation.top.score - explanation.winner.score <= explanation.winner.error
    assert "too close to call" in explanation.sentence
    assert score_plot(explanation).count("data-error") == sum(c.error > 0 for c in explanation.candidates)
    edit = edit_at(
        workspace.fitter.lexico(study), 0, workspace.explain(study).split(workspace.explain(study).winner)
    )
    np.testing.assert_array_equal(
        workspace.fitter.lexico(replace(study, edits=(edit,))).tree.feature, tree.feature
    )


def test_the_sweep_scores_each_rule_as_the_evaluation_does(ageing):
    workspace, study = ageing
    cohort, settings = (
        workspace.cohort(study),
        replace(study.settings, threshold_gain="auto", beside="penalised"),
    )
    swept = sweep(cohort, settings, QUICK, None, every_rule(settings, QUICK), [3])
    evaluation = evaluate(cohort, settings, QUICK)
    for place, key in ((-2, "lexico"), (-1, "penalised"), (0, "zero")):
        np.testing.assert_allclose(swept.scores[:, place, 0], evaluation.scores[key]["auc"])


@pytest.mark.parametrize("plan", [QUICK, replace(QUICK, boosting=True), replace(QUICK, picked_size=4)])
def test_noise_scores_chance(plan):
    frame = simulate_cohort(1500, seed=2).frame
    frame["heart_disease"] = np.random.default_rng(0).choice(["no", "yes"], 1500)
    workspace, study = open_frame(
        frame, "heart_disease", threshold_gain="auto", beside="penalised", max_leaf_nodes=4
    )
    evaluation = evaluate(workspace.cohort(study), study.settings, plan)
    assert all(abs(evaluation.score(key, "auc").mean - 0.5) < 0.05 for key in evaluation.scores)
    assert (len({s.max_leaf_nodes for s in evaluation.chosen["lexico"]}) > 1) == bool(plan.picked_size)


def test_boosting_stands_beside_histogram_boosting(ageing):
    workspace, study = ageing
    study = replace(study, plan=replace(QUICK, boosting=True))
    cohort, (train, _) = workspace.cohort(study), workspace.fitter.hold_out(study)
    theirs = HistGradientBoostingClassifier(
        max_iter=20, max_depth=3, min_samples_leaf=10, l2_regularization=1
    )
    expected = theirs.fit(cohort.X[train], cohort.y[train]).predict_proba(cohort.X)[:, 1]
    scored = score_table(workspace, study, workspace.table).iloc[cohort.rows]
    np.testing.assert_allclose(scored["sklearn probability of yes"], expected)
    assert np.corrcoef(scored["lexico probability of yes"], expected)[0, 1] > 0.85
    evaluation = evaluate(cohort, study.settings, study.plan)
    assert evaluation.usage["lexico"][-1] > evaluation.usage["zero"][-1]
    assert "HistGradientBoosting" in report(study, workspace.compare(study), evaluation)


@pytest.mark.parametrize("balance", [{"class_weight": "balanced"}, {}])
def test_balanced_boosting_gives_true_risks(ageing, balance):
    workspace, study = ageing
    plan = replace(QUICK, boosting=True, undersample=not balance)
    evaluation = evaluate(workspace.cohort(study), replace(study.settings, **balance), plan)
    for key in ("lexico", "sklearn"):
        assert evaluation.predictions[key][:, 1].mean() == pytest.approx(evaluation.cohort.y.mean(), abs=0.04)


def test_boosting_refuses_a_time_to_an_event():
    workspace, study = open_example("liver")
    with pytest.raises(InputError, match="Boosting needs"):
        evaluate(workspace.cohort(study), study.settings, Plan(boosting=True))
