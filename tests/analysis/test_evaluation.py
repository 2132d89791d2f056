from concurrent.futures import CancelledError
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from scipy import stats
from scipy.optimize import brentq
from sklearn import metrics as truth
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score
from sklearn.tree import DecisionTreeClassifier

from lexico_core import InputError, LexicoDecisionTreeClassifier, open_example, simulate_cohort
from lexico_core.analysis.evaluation import evaluate
from lexico_core.analysis.recency import recency
from lexico_core.analysis.resampling import estimate, make_folds
from lexico_core.analysis.stability import stability
from lexico_core.analysis.sweep import Sweep, sweep
from lexico_core.models.fitting import lexico_estimator
from lexico_core.study import Plan, Settings
from tests.studies import open_frame


def cohort_for(target="heart_disease", n=400, **simulation):
    workspace, study = open_frame(simulate_cohort(n, **simulation).frame, target)
    return workspace.cohort(study)


@pytest.mark.parametrize("target", ["heart_disease", "education"])
def test_classification_metrics_match_scikit_learn(target):
    cohort = cohort_for(target)
    y, k = cohort.y, len(cohort.classes)
    shares = np.random.default_rng(0).integers(1, 5, (len(y), k)) + np.eye(k)[y]
    shares /= shares.sum(axis=1, keepdims=True)
    called, scores = shares.argmax(axis=1), shares[:, 1] if k == 2 else shares
    sensitivity, specificity = (
        truth.recall_score(y == cohort.outcome.positive, called == cohort.outcome.positive, pos_label=p)
        for p in (1, 0)
    )
    is_case, risks = y == cohort.outcome.positive, shares[:, cohort.outcome.positive]
    odds = np.log(risks / (1 - risks))
    assert cohort.outcome.performance(y, shares) == pytest.approx(
        {
            "average_precision": truth.average_precision_score(is_case, risks),
            "ppv": truth.precision_score(is_case, called == cohort.outcome.positive),
            "npv": truth.precision_score(~is_case, called != cohort.outcome.positive),
            "calibration_slope": LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-12)
            .fit(odds[:, None], is_case)
            .coef_[0, 0],
            "calibration_intercept": brentq(lambda a: np.sum(is_case - 1 / (1 + np.exp(-odds - a))), -9, 9),
            "auc": truth.roc_auc_score(y, scores, multi_class="ovr"),
            "balanced_accuracy": truth.balanced_accuracy_score(y, called),
            "sensitivity": sensitivity,
            "specificity": specificity,
            "geometric_mean": np.sqrt(sensitivity * specificity),
            "f1": truth.f1_score(y, called, average="binary" if k == 2 else "macro"),
            "accuracy": truth.accuracy_score(y, called),
            "brier": truth.brier_score_loss(y, scores),
        }
    )


def test_regression_metrics_match_scikit_learn():
    cohort = cohort_for("bmi_w4")
    guess = cohort.y.round(-1)
    expected = [
        score(cohort.y, guess)
        for score in (truth.r2_score, truth.root_mean_squared_error, truth.mean_absolute_error)
    ]
    expected += [stats.linregress(guess, cohort.y).slope, np.mean(cohort.y - guess)]
    assert list(cohort.outcome.performance(cohort.y, guess[:, None]).values()) == pytest.approx(expected)


def test_every_model_scores_as_in_scikit_learns_cross_validation():
    cohort = cohort_for()
    found = evaluate(cohort, Settings(0.05, 2, min_samples_leaf=40), Plan(4, 2)).scores
    limits = {"criterion": "entropy", "max_depth": 2, "min_samples_leaf": 40, "random_state": 0}
    newest = np.isin(cohort.feature_waves, [-1, 3])
    models = {
        "lexico": (LexicoDecisionTreeClassifier(0.05, cohort.groups(), **limits), cohort.X),
        "zero": (LexicoDecisionTreeClassifier(0, cohort.groups(), **limits), cohort.X),
        "sklearn": (DecisionTreeClassifier(**limits), cohort.X),
        "newest": (DecisionTreeClassifier(**limits), cohort.X[:, newest]),
    }
    folds = RepeatedStratifiedKFold(n_splits=4, n_repeats=2, random_state=0)
    for key, (model, X) in models.items():
        np.testing.assert_allclose(
            found[key]["auc"], cross_val_score(model, X, cohort.y, scoring="roc_auc", cv=folds)
        )
    assert (set(found["newest"]["newest_wave_share"]), set(found["newest"]["mean_wave"])) == ({1}, {4})
    assert set(found["newest"]["old_measurements"]) == {0} != set(found["sklearn"]["old_measurements"])


def test_the_corrected_test_is_the_plain_one_with_a_wider_error():
    gaps = np.random.default_rng(0).normal(0.01, 0.02, 15)
    corrected = stats.ttest_1samp(gaps, 0).statistic * np.sqrt((1 / 15) / (1 / 15 + 1 / 4))
    found = estimate(gaps, 5)
    assert found.p_value == pytest.approx(2 * stats.t.sf(abs(corrected), 14))
    assert found.high - found.mean == pytest.approx(stats.t.ppf(0.975, 14) * found.mean / corrected)


def test_false_positives_without_a_signal_are_near_the_nominal_rate_or_below():
    cohort, rng = cohort_for(n=120).subset(range(8)), np.random.default_rng(0)
    with parallel_config("sequential"):
        verdicts = [
            evaluate(replace(cohort, y=rng.permutation(cohort.y)), Settings(0.1), Plan()).verdict
            for _ in range(100)
        ]
    assert sum("higher" in verdict or "lower" in verdict for verdict in verdicts) <= 8


def test_a_real_loss_is_called_one():
    cohort = cohort_for(n=1500, true_wave=1, correlation=0.2)
    assert "has a lower AUC" in evaluate(cohort, Settings(0.2), Plan()).verdict


@pytest.mark.parametrize("target", ["heart_disease", "education", "bmi_w4"])
@pytest.mark.parametrize(
    "limits",
    [
        {},
        {"ccp_alpha": 0.01},
        {"max_leaf_nodes": 5},
        {"max_features": 9},
        {"class_weight": "balanced"},
        {"splits": "random"},
    ],
)
def test_the_sweep_equals_separate_fits(target, limits):
    cohort, settings = cohort_for(target), Settings(**limits)
    thresholds, depths = (0, 0.01, 0.1), (1, 3, 5)
    found = sweep(cohort, settings, Plan(2, 1), thresholds=thresholds, depths=depths)
    train, test = make_folds(cohort, np.arange(len(cohort.y)), 2, 1, 0)[0][1]
    for i, j in np.ndindex(3, 3):
        model = lexico_estimator(cohort, replace(settings, threshold_gain=thresholds[i], max_depth=depths[j]))
        tree = model.fit(cohort.X[train], cohort.y[train]).tree_
        score = cohort.outcome.performance(cohort.y[test], tree.predict(cohort.X[test]))[found.metric]
        if not cohort.classes:  # against everyone's spread
            score = 1 - 2 * np.sum((tree.predict(cohort.X[test])[:, 0] - cohort.y[test]) ** 2) / (
                cohort.y.var() * len(cohort.y)
            )
        expected = score, recency(cohort, [tree])["newest_wave_share"]
        np.testing.assert_allclose((found.scores[1, i, j], found.recency[1, i, j]), expected, atol=1e-12)


def test_the_choice_is_the_most_recent_within_one_standard_error():
    noise = np.array([-0.02, -0.01, 0, 0.01, 0.02])[:, None, None]  # a corrected standard error of 0.0106
    scores, shares = (
        np.array([[0.80], [0.791], [0.785]]) + noise,
        np.array([[0.2], [0.6], [1.0]]) + 0 * noise,
    )
    assert Sweep("auc", "AUC", (0, 0.01, 0.1), (3,), scores, shares, 5).best_recent() == (0.01, 3)


def test_a_shuffled_outcome_scores_at_chance_when_tuning_is_nested():
    cohort, rng = cohort_for(n=150).subset(range(12)), np.random.default_rng(0)
    shuffled = [replace(cohort, y=rng.permutation(cohort.y)) for _ in range(8)]
    nested = np.mean(
        [evaluate(c, Settings(), Plan(5, 1, tuned=True)).score("lexico", "auc").mean for c in shuffled]
    )
    flattering = np.mean([sweep(c, Settings(), Plan(5, 1)).scores.mean(axis=0).max() for c in shuffled])
    assert nested == pytest.approx(0.5, abs=0.035)
    assert flattering > nested + 0.03


def test_forests_are_compared_and_swept():
    cohort, plan = cohort_for(), Plan(3, 1, forests=True, n_trees=30)
    evaluation = evaluate(cohort, Settings(0.05), plan)
    assert evaluation.score("zero", "auc").mean == pytest.approx(
        evaluation.score("sklearn", "auc").mean, abs=0.04
    )
    assert evaluation.difference("sklearn", "newest_wave_share").low > 0.1
    swept = sweep(cohort, Settings(), plan, thresholds=(0, 0.05))
    np.testing.assert_allclose(swept.scores[:, 1, 0], evaluation.scores["lexico"]["auc"])


def test_rare_classes_get_fewer_folds_or_a_message():
    def with_cases(n_cases):
        workspace, study = open_frame(
            pd.DataFrame({"x": np.arange(40) % 9, "y": np.arange(40) < n_cases}), "y"
        )
        return evaluate(workspace.cohort(study), study.settings, Plan())

    assert with_cases(3).method.startswith("3-fold")
    with pytest.raises(InputError, match="Only 1 person"):
        with_cases(1)


def test_progress_is_reported_and_can_stop_the_work():
    told = []

    def stop_halfway(done):
        told.append(done)
        if done >= 0.5:
            raise CancelledError

    with pytest.raises(CancelledError):
        evaluate(cohort_for(), Settings(), Plan(4, 1), stop_halfway)
    assert told == [0.25, 0.5]


def test_stability_finds_the_true_wave():
    found = stability(cohort_for(n=3000, true_wave=2, correlation=0.3), Settings(0.0015), 10)
    for key in ("lexico", "sklearn"):
        assert found.used[key][found.variables.index("blood_pressure"), 1] == 1
        assert np.nansum(found.at_root[key][:, 1]) == pytest.approx(1)
        assert np.nansum(found.importance[key]) == pytest.approx(1)


def test_the_same_call_runs_on_a_dask_cluster():
    from distributed import Client, LocalCluster

    workspace, study = open_example("liver")
    arguments = workspace.cohort(study), study.settings, Plan(3, 1)
    expected = evaluate(*arguments).table, sweep(*arguments).scores
    with (
        LocalCluster(n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None) as cluster,
        Client(cluster) as client,
    ):
        with parallel_config("dask"):
            found = evaluate(*arguments).table, sweep(*arguments).scores
        assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) >= 2
    assert found[0] == expected[0]
    np.testing.assert_array_equal(found[1], expected[1])
