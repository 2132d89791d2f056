import itertools
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score
from sklearn.tree import DecisionTreeClassifier

from lexico_core import LexicoDecisionTreeClassifier, open_example, simulate_cohort
from lexico_core.analysis.person import Person
from lexico_core.data.editing import reversed_waves
from lexico_core.present.layout import lay_out
from lexico_core.present.trees import Emphasis, draw_tree
from lexico_core.rules import Contest, FixedBand
from lexico_core.splits.base import short_threshold
from tests import brute_force
from tests.studies import awkward_frame, changed, open_frame


def test_both_trees_are_the_public_estimators_on_the_same_rows():
    workspace, study = open_example("ageing")
    comparison = workspace.compare(changed(study, "settings", class_weight="balanced"))
    cohort, train, test = comparison.cohort, comparison.lexico.train, comparison.lexico.test
    assert (len(test), set(train) & set(test)) == (833, set())
    assert cohort.y[test].mean() == pytest.approx(cohort.y.mean(), abs=0.001)
    shared = {
        "criterion": "entropy",
        "max_depth": 3,
        "min_samples_leaf": 10,
        "class_weight": "balanced",
        "random_state": 0,
    }
    models = (
        LexicoDecisionTreeClassifier(study.settings.threshold_gain, cohort.groups(), **shared),
        DecisionTreeClassifier(**shared),
    )
    predictions = []
    for model, fitted in zip(models, comparison.trees.values(), strict=True):
        shares = model.fit(cohort.X[train], cohort.y[train]).predict_proba(cohort.X[test])
        assert fitted.scores["auc"] == pytest.approx(roc_auc_score(cohort.y[test], shares[:, 1]))
        predictions.append(model.predict(cohort.X))
    assert list(comparison.disagreements) == list(np.flatnonzero(predictions[0] != predictions[1]))


@pytest.mark.parametrize("criterion", ["entropy", "gain_ratio"])
@pytest.mark.parametrize("seed", range(6))
def test_each_difference_has_its_true_cause(seed, criterion):
    frame = simulate_cohort(150, seed=seed).frame.filter(regex="^(age|smoker|chol|gluc|heart)")
    workspace, study = open_frame(
        frame, threshold_gain=0.01 * (seed % 3), max_depth=6, min_samples_leaf=1, criterion=criterion
    )
    comparison = workspace.compare(study)
    cohort, ours, theirs = comparison.cohort, comparison.lexico.tree, comparison.sklearn.tree
    our_rows, their_rows = (
        brute_force.rows_by_node(tree, cohort.X, comparison.lexico.train) for tree in (ours, theirs)
    )
    assert comparison.differences
    for difference in comparison.differences:
        rows = our_rows[difference.lexico]
        assert list(rows) == list(their_rows[difference.other])
        assert comparison.counterpart("lexico", difference.lexico) == difference.other
        cuts = brute_force.best_cuts(
            cohort.X[rows].astype(np.float32), cohort.y[rows], np.ones(len(rows)), criterion
        )
        chosen, top = (
            brute_force.pick(cuts, cohort.feature_waves, t, criterion)
            for t in (study.settings.threshold_gain, 0)
        )
        if top.gain < max(cut.gain for cut in cuts) - 1e-9:
            assert difference.cause == "criterion"
        else:
            assert difference.cause == ("recency" if chosen.score < top.score - 1e-9 else "tie")


def test_a_tie_between_waves_is_not_credited_to_recency():
    x = np.arange(40) % 8
    frame = pd.DataFrame({f"a_w{wave}": x for wave in range(1, 7)} | {"outcome": x > 3})
    workspace, study = open_frame(frame, threshold_gain=0.1)
    causes = {
        d.cause
        for seed in range(5)
        for d in workspace.compare(changed(study, "settings", seed=seed)).differences
    }
    assert causes == {"tie"}


def test_stepping_visits_every_tree_and_identical_trees_say_where_they_first_differ():
    workspace, study = open_example("ageing")
    study = changed(study, "settings", threshold_gain=0.0)
    problem = workspace.fitter.problem(study)
    path = problem.changes(0, 1)
    stops = [0.0]
    while (following := FixedBand(stops[-1]).step(problem, True)) is not None:
        stops.append(following)
    assert list(np.searchsorted(path, np.array(stops) + 1e-12)) == list(range(len(path) + 1))
    assert [FixedBand(stop).step(problem, False) for stop in stops] == [None, *stops[:-1]]
    summary = workspace.compare(study).summary
    assert summary.startswith("The trees are identical")
    assert float(re.search(r"threshold of ([\d.]+)\.", summary)[1]) == pytest.approx(path[0], rel=0.01)


@pytest.mark.parametrize("tree", ["lexico", "sklearn"])
@pytest.mark.parametrize("node", [0, 1, 2])
def test_an_explanation_has_the_brute_force_scores_and_curve(tree, node):
    workspace, study = open_frame(awkward_frame(150), threshold_gain=0.05, min_samples_leaf=3)
    explanation = workspace.explain(study, node, tree)
    cohort, rows = workspace.cohort(study), explanation.rows
    X, y, weights = cohort.X[rows].astype(np.float32), cohort.y[rows], np.ones(len(rows))
    expected = {cut.column: cut.score for cut in brute_force.best_cuts(X, y, weights, "entropy", 3)}
    assert {c.number: c.score for c in explanation.candidates} == pytest.approx(expected, abs=1e-9)
    assert explanation.winner.number == explanation.fitted.tree.feature[node]
    for candidate in explanation.candidates[::5]:
        curve = {}
        for cut in brute_force.all_cuts(0, X[:, candidate.number], y, weights, "entropy", 3):
            curve[cut.threshold] = max(cut.gain, curve.get(cut.threshold, 0))
        assert dict(zip(*explanation.gain_curve(candidate), strict=True)) == pytest.approx(curve, abs=1e-9)


def test_the_sentence_for_a_worked_case():
    # At wave 1 the cut is perfect: 1 bit. At wave 2 one of eight is misplaced: 1 - 5/8 · H(1/5) = 0.549.
    frame = pd.DataFrame(
        {"chol_w1": [1, 2, 3, 4, 5, 6, 7, 8], "chol_w2": [1, 2, 3, 6, 5, 7, 8, 9], "y": [0] * 4 + [1] * 4}
    )
    workspace, study = open_frame(frame, "y", threshold_gain=0.5, test_share=0.0)
    assert (
        workspace.explain(study).sentence
        == "chol at wave 2 was chosen over wave 1, giving up 0.45 bits of the 0.5 allowed."
    )


def holds(question, row):
    """Read a question as a person would, on the file's own values."""
    value = row[f"{question.topic}_w{question.when[-1]}" if question.when else question.topic]
    if question.yes == "is missing":
        return pd.isna(value)
    if pd.isna(value):
        return question.missing_is_yes
    if question.yes.startswith("≤"):
        return value <= float(question.yes[2:])
    level = question.yes.removeprefix("is ")
    scale = ["poor", "fair", "good", "excellent"]
    return (
        scale.index(value) <= scale.index(level.split()[0])
        if level.endswith("or lower")
        else str(value) in re.split(", | or ", level)
    )


@pytest.mark.parametrize("seed", range(3))
def test_the_words_send_everyone_where_the_tree_does(seed):
    frame = awkward_frame(300, seed)
    workspace, study = open_frame(frame, max_depth=9, min_samples_leaf=1)
    for fitted in workspace.compare(study).trees.values():
        for row, leaf in zip(frame.to_dict("records"), fitted.leaves, strict=True):
            assert all(holds(question, row) == answer for question, answer in fitted.answers(leaf))


@pytest.mark.parametrize("seed", range(3))
def test_a_simplified_rule_picks_the_same_people(seed):
    frame = awkward_frame(300, seed)
    workspace, study = open_frame(frame, max_depth=9, min_samples_leaf=1, category_sets=False)
    fitted, n_dropped = workspace.fitter.lexico(study), 0
    for leaf in np.flatnonzero(~fitted.tree.is_split):
        meaning = {}
        for at, to in itertools.pairwise(fitted.tree.path_to(leaf)):
            split, question, answer = fitted.split(at), fitted.question(at), fitted.children(at)[0] == to
            goes = split.goes_left(fitted.cohort.X) == (to == fitted.tree.children_left[at])
            is_known = ~np.isnan(split.values(fitted.cohort.X)) | (split.threshold == np.inf)
            meaning |= {question.phrase(answer): goes & is_known, question.condition(answer): goes}
        rule = fitted.rule(leaf)
        assert np.array_equal(np.all([meaning[words] for words in rule], axis=0), fitted.leaves == leaf)
        n_dropped += fitted.tree.depths[leaf] - len(rule)
    assert n_dropped > 0


def test_a_gap_gets_the_digits_that_show_its_side_of_the_allowance():
    contest = Contest([], None, None, "", 0, "bits")
    assert [contest.amount(0.01055, 0.0106), contest.amount(0.04004, 0.04)] == [
        "0.01055 bits",
        "0.04004 bits",
    ]


@pytest.mark.parametrize(
    ("values", "shown"),
    [
        ([2, 3], 2),
        ([5.1, 5.2], 5.1),
        ([0.123456, 0.123461], 0.12346),
        ([1e-9, 3e-9], 2e-9),
        ([-0.4, 0.3], 0),
        ([128, 141], 130),
    ],
)
def test_short_thresholds(values, shown):
    values = np.float32(values)
    assert short_threshold(values.astype(float).mean(), values) == shown


def test_a_change_reads_as_a_rise_or_a_fall():
    rng = np.random.default_rng(0)
    old = rng.normal(5, 2, 500).round(1)
    frame = pd.DataFrame({"chol_w2": old, "chol_w4": (old + rng.normal(size=500)).round(1)})
    change = (frame["chol_w4"] - frame["chol_w2"]).round(1)
    for outcome, words in ((change > 0.8, "rose by more than 0.8"), (change <= -0.5, "fell by 0.5 or more")):
        workspace, study = open_frame(frame.assign(outcome=outcome), splits="change")
        assert workspace.fitter.lexico(study).question(0).phrase() == f"chol {words} from wave 2 to wave 4"


def test_a_standardised_sum_is_shown_in_the_original_units():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"a": rng.normal(0, 100, 300), "b": rng.normal(0, 1, 300)})
    frame["outcome"] = frame["a"] + 100 * frame["b"] > 20
    workspace, study = open_frame(frame, splits="random", max_features=30, max_depth=1)
    fitted = workspace.fitter.lexico(study)
    question = fitted.question(0)
    says_yes = frame.eval(question.topic.replace("×", "*").replace("−", "-")) <= float(question.yes[2:])
    assert len(fitted.tree.terms(0)) == 2
    assert list(says_yes) == list(fitted.leaves == fitted.children(0)[0])


def test_editing_a_person_moves_the_path_and_sharpens_the_words():
    frame = pd.DataFrame({"x": [1, 2, 3, 4] * 5, "job": list("abca") * 5, "y": [0, 0, 1, 1] * 5})
    workspace, study = open_frame(frame, "y")
    fitted, person = workspace.fitter.lexico(study), Person(workspace.cohort(study), 0)
    assert fitted.prediction(person.edited("x", 9).leaf(fitted.tree)) == "1"
    assert (fitted.question(0).yes, person.edited("x", 2.3).seen_by(fitted).question(0).yes) == (
        "≤ 2",
        "≤ 2.5",
    )
    assert person.edited("job", 2).row.tolist() == [[0, 0, 1, 1]]


def test_a_large_tree_opens_folded_and_no_nodes_overlap():
    workspace, study = open_frame(simulate_cohort(3000, noise=9).frame, max_depth=50, min_samples_leaf=1)
    fitted = workspace.fitter.lexico(study)
    assert len(lay_out(fitted, 130, {})) <= 130 < fitted.tree.node_count
    assert len(lay_out(fitted, 130, {"r": False})) == 1
    places = lay_out(fitted, 10**6, {})
    assert len(places) == fitted.tree.node_count
    for first, second in itertools.pairwise(places):
        assert first.depth < second.depth or first.x + first.width / 2 < second.x - second.width / 2


def test_among_many_classes_a_measure_of_one_says_which():
    frame = simulate_cohort(300).frame
    workspace, study = open_frame(frame.assign(state=["a", "a", "b", "b", "c"] * 60), "state")
    names = [row[0] for row in workspace.compare(study).table]
    assert {"AUC", "Accuracy", "Sensitivity, for c"} <= set(names)
    workspace, study = open_frame(frame, "heart_disease")
    assert "Sensitivity" in [row[0] for row in workspace.compare(study).table]


def test_a_long_name_of_a_wave_loses_the_word_wave_before_any_letters():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(20_000, 3)).round(1), columns=["debt_w1", "debt_w2", "debt_w3"])
    workspace, study = open_frame(frame.assign(late=frame["debt_w2"] > 0), "late")
    fitted = workspace.compare(workspace.with_mapping(study, reversed_waves(study.mapping))).lexico
    assert ">2nd newest<" in "".join(draw_tree(fitted, Emphasis(), {}, 999).parts)
