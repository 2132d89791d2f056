"""Nothing about one person leaves by default."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from lexico_core import LexicoDecisionTreeClassifier
from lexico_core.analysis.disclosure import HiddenNodes, hidden_parts
from lexico_core.analysis.evaluation import evaluate
from lexico_core.analysis.overview import histogram
from lexico_core.export import pictures
from lexico_core.export.code import predict_code
from lexico_core.export.dot import dot
from lexico_core.export.report import report
from lexico_core.export.tables import rule_table
from tests.cohorts import wide
from tests.studies import open_frame


@pytest.mark.parametrize("seed", range(60))
def test_no_small_count_follows_from_what_is_shown(seed):
    """A count follows from others exactly if its row of leaf cells is a linear combination of theirs."""
    rng, n_classes = np.random.default_rng(seed), 2 + seed % 2
    X = rng.normal(size=(int(rng.integers(30, 500)), 3))
    y = np.digitize(X[:, 0] + rng.normal(size=len(X)) * 0.6, [0.5, 1.5][: n_classes - 1])
    tree = LexicoDecisionTreeClassifier(max_depth=4, min_samples_leaf=1 + seed % 7).fit(X, y).tree_
    counts, leaves = tree.tally(tree.apply(X), y), np.flatnonzero(~tree.is_split)
    hidden, n_classes = HiddenNodes.of(tree, counts, 5), counts.shape[1]
    below = np.array([[node in tree.path_to(leaf) for leaf in leaves] for node in range(tree.node_count)])
    rows = np.vstack([np.kron(below, np.eye(n_classes)), np.kron(below, np.ones(n_classes))])
    values = np.r_[counts.ravel(), counts.sum(axis=1)]
    shown = rows[~np.r_[hidden.classes.repeat(n_classes), hidden.sizes]]
    for row in rows[(values > 0) & (values < 5)]:
        assert np.linalg.matrix_rank(np.vstack([shown, row])) > np.linalg.matrix_rank(shown)
    assert hidden.classes.any() == ((counts > 0) & (counts < 5)).any()


def test_one_small_part_takes_another_with_it():
    assert hidden_parts([40, 2, 9, 0], 5).tolist() == [False, True, True, False]
    assert hidden_parts([40, 1, 2, 9], 5).tolist() == [False, True, True, True]
    assert not hidden_parts([40, 5, 0], 5).any()


def test_a_histogram_shows_no_lone_outlier():
    values = np.r_[np.random.default_rng(0).normal(50, 5, 200), 900]
    counts, edges = histogram(values, 5)
    assert (counts.sum(), counts[counts > 0].min() >= 5, edges[-1]) == (
        201,
        True,
        pytest.approx(np.sort(values)[-5]),
    )


@pytest.fixture(scope="module")
def opened():
    frame = wide(200)
    frame["job"] = [
        "lighthouse keeper",
        *np.where(frame["ill"][1:] ^ (frame["pid"][1:] % 9 == 0), "nurse", ["cook", "clerk"] * 99 + ["cook"]),
    ]
    frame = frame.astype({"bmi_w4": object, "ill": object})
    frame.loc[3, "bmi_w4"], frame.loc[[4, 5], "ill"] = "moved to Leeds", None
    return open_frame(frame, "ill", max_depth=4)


def test_what_is_made_for_sharing_has_no_small_count_and_no_rare_word(opened):
    workspace, study = opened
    comparison = workspace.compare(study)
    fitted, evaluation = comparison.lexico, evaluate(comparison.cohort, study.settings, study.plan)
    assert ((fitted.train_counts > 0) & (fitted.train_counts < 5)).any()
    numbers = rule_table(fitted).iloc[:, 2:].apply(pd.to_numeric, errors="coerce")
    assert not numbers.isin([1, 2, 3, 4]).any(axis=None)
    made = [report(study, comparison, evaluation), pictures.svg(comparison), dot(comparison).source]
    for words in (*made, *(predict_code(fitted, language) for language in ("python", "r", "sql"))):
        assert ("nurse" in words, "lighthouse" in words, "Leeds" in words) == (True, False, False)
    for words in made:
        assert not re.search(r"[01] \([1-4]\)|(?<![\d.,])[1-4] (people|person)", words)
    assert ">200<" not in made[0].partition("People in and out")[2].partition("</figure>")[0]


def test_the_setting_shows_every_count(opened):
    workspace, study = opened
    rules = rule_table(workspace.fitter.lexico(replace(study, smallest_count=1)))
    assert rules["training: people"].sum() + rules["held out: people"].sum() == 198


def test_scores_that_would_give_back_a_hidden_count_are_hidden():
    x = np.arange(200) / 2
    ill = (x > 50) ^ np.isin(np.arange(200), [20, 30, 40])
    workspace, study = open_frame(pd.DataFrame({"x": x, "ill": ill}), "ill", max_depth=1)
    evaluation = evaluate(workspace.cohort(study), study.settings, study.plan)
    assert evaluation.confusion("lexico", 1)[1, 0] in (3, 4)
    shared = {row[0]: row[1] for row in evaluation.table_for_sharing(5)}
    assert (shared["Sensitivity"], shared["Accuracy"]) == ("hidden", "hidden")
    assert float(shared["AUC"]) > 0.9
    sensitivity = next(row[1] for row in evaluation.table if row[0] == "Sensitivity")
    assert f">{sensitivity}<" not in report(study, workspace.compare(study), evaluation)
