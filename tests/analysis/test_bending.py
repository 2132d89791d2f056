"""Edits by hand, against trees that are grown afresh on the same people."""

from dataclasses import replace

import numpy as np
import pytest

from lexico_core import open_example, simulate_cohort
from lexico_core.analysis.bending import edit_at
from lexico_core.analysis.evaluation import evaluate
from lexico_core.analysis.sizes import pruning_curve
from lexico_core.export.code import predict_code
from lexico_core.export.dot import dot
from lexico_core.export.report import report
from lexico_core.export.tables import rule_table, score_table
from lexico_core.models.fitting import lexico_estimator
from lexico_core.study import Study
from tests.studies import changed, open_frame

FRAME = simulate_cohort(900, dropout=0).frame


def with_edit(workspace, study, node, change):
    edit = edit_at(workspace.fitter.lexico(study), node, change)
    return Study.from_json(replace(study, edits=(*study.edits, edit)).to_json())


def runner_up(workspace, study, node, place=3):
    explanation = workspace.explain(study, node)
    return explanation.split(explanation.candidates[place])


@pytest.mark.parametrize("target", ["heart_disease", "education", "bmi_w4"])
@pytest.mark.parametrize("node", [0, 1])
def test_below_an_edit_the_tree_is_the_rules_own(target, node):
    workspace, study = open_frame(FRAME, target, max_depth=4)
    before, split = workspace.fitter.lexico(study), runner_up(workspace, study, node)
    study = with_edit(workspace, study, node, split)
    fitted, cohort = workspace.fitter.lexico(study), workspace.cohort(study)
    rows = before.rows_at(node, before.train)
    for is_left in (True, False):
        side = rows[split.goes_left(cohort.X[rows]) == is_left]
        afresh = lexico_estimator(cohort, replace(study.settings, max_depth=3 - node)).fit(
            cohort.X[side], cohort.y[side]
        )
        expected = afresh.tree_.predict(cohort.X[side])
        np.testing.assert_allclose(fitted.tree.predict(cohort.X[side]).max(axis=1), expected.max(axis=1))
    others = np.setdiff1d(before.train, rows)
    assert np.array_equal(fitted.tree.predict(cohort.X[others]), before.tree.predict(cohort.X[others]))
    assert np.array_equal(fitted.tree.n_node_samples, fitted.train_counts.sum(axis=1))
    assert "by hand" in workspace.explain(study, node).sentence


def test_a_leaf_grows_and_a_branch_falls():
    workspace, study = open_frame(FRAME, "heart_disease", max_depth=1)
    grown = with_edit(workspace, study, 1, "grow")
    deeper = workspace.fitter.lexico(changed(study, "settings", max_depth=2))
    assert [workspace.fitter.lexico(grown).rule(node) for node in range(4)] == [
        deeper.rule(node) for node in range(4)
    ]
    fallen = workspace.fitter.lexico(with_edit(workspace, grown, 0, "leaf"))
    assert (fallen.tree.node_count, list(fallen.edits)) == (1, [0])


def test_an_edit_does_not_stray_to_another_question_or_node():
    workspace, study = open_frame(FRAME, "heart_disease")
    study = with_edit(workspace, study, 1, "leaf")
    assert not workspace.fitter.lexico(changed(study, "outcome", column="education")).edits
    assert list(
        workspace.fitter.lexico(with_edit(workspace, study, 0, runner_up(workspace, study, 0))).edits
    ) == [0]


@pytest.mark.parametrize("key", ["wages", "liver"])
def test_edits_reach_every_export(key):
    workspace, study = open_example(key)
    study = with_edit(workspace, study, 0, runner_up(workspace, study, 0, 6))
    study = with_edit(workspace, study, 1, "leaf")
    comparison, namespace = workspace.compare(study), {}
    assert [difference.cause for difference in comparison.differences] == ["edit"]
    assert "no longer independent" in report(study, comparison)
    assert dot(comparison, ["lexico"]).source.count("xlabel=edit") == 2
    assert " and " not in rule_table(comparison.lexico)["rule"][0]
    exec(predict_code(comparison.lexico, "python"), namespace)
    by_code = [namespace["predict"](row) for _, row in workspace.people(study).table.frame.iterrows()]
    assert by_code == pytest.approx(list(score_table(workspace, study, workspace.table)["lexico prediction"]))


def test_the_pruning_curve_is_the_evaluation_of_each_size():
    workspace, study = open_frame(FRAME, "heart_disease")
    cohort = workspace.cohort(study)
    curve = pruning_curve(cohort, study.settings, study.plan, np.arange(len(cohort.y)))
    expected = evaluate(cohort, replace(study.settings, max_leaf_nodes=5), study.plan).score("lexico", "auc")
    assert (list(curve), curve[5].mean) == ([2, 3, 4, 5, 6, 8], pytest.approx(expected.mean))
