import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.metrics import roc_auc_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from benchmarks.cohorts import sample
from lexico_core import (
    LexicoDecisionTreeClassifier,
    LexicoRandomForestClassifier,
    LexicoRandomForestRegressor,
)
from tests import brute_force
from tests.random_cases import case


@parametrize_with_checks(
    [LexicoRandomForestClassifier(n_estimators=10), LexicoRandomForestRegressor(n_estimators=10)],
    # scikit-learn's own forest is excused from this too.
    expected_failed_checks=lambda forest: {
        "check_sample_weight_equivalence_on_dense_data": "weights are chances of being drawn"
    },
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("kind", [LexicoRandomForestClassifier, LexicoRandomForestRegressor])
def test_each_tree_follows_the_rule_on_its_own_sample(monkeypatch, kind):
    X, y, groups = case(2, 90, n_classes=3)
    samples = []
    bincount = np.bincount

    def watch_draws(drawn, **options):
        samples.append(bincount(drawn, **options))
        return samples[-1]

    with monkeypatch.context() as patch:
        patch.setattr(np, "bincount", watch_draws)
        forest = kind(4, 0.03, groups, max_features=None, random_state=0).fit(X, y)
    for tree, counts in zip(forest.estimators_, samples[-4:], strict=True):
        assert counts.sum() == len(y)
        brute_force.assert_follows_rule(tree, X, y, counts)
    method = "predict_proba" if hasattr(forest, "classes_") else "predict"
    mean = np.mean([getattr(tree, method)(X) for tree in forest.estimators_], axis=0)
    np.testing.assert_allclose(getattr(forest, method)(X), mean)


def test_threads_and_row_order_do_not_change_the_forest():
    X, y, groups = case(1, 5000)
    order = np.random.default_rng(0).permutation(len(y))
    one = LexicoRandomForestClassifier(8, 0.01, groups, random_state=3).fit(X, y)
    two = LexicoRandomForestClassifier(8, 0.01, groups, random_state=3, n_jobs=2).fit(X[order], y[order])
    assert np.array_equal(one.predict_proba(X), two.predict_proba(X))
    assert not one.estimators_[0].tree_.same_splits(one.estimators_[1].tree_)


def test_without_randomness_every_tree_is_the_plain_tree():
    X, y, groups = case(1)
    forest = LexicoRandomForestClassifier(2, 0.02, groups, bootstrap=False, max_features=None).fit(X, y)
    tree = LexicoDecisionTreeClassifier(0.02, groups).fit(X, y)
    assert all(member.tree_.same_splits(tree.tree_) for member in forest.estimators_)
    np.testing.assert_allclose(forest.feature_importances_, tree.feature_importances_)


def test_at_threshold_zero_it_scores_as_scikit_learns_forest():
    data = sample(4000, 40, "survey")
    X, y = data.X, data.classes()
    ours = LexicoRandomForestClassifier(100, 0, data.groups, oob_score=True, random_state=0)
    theirs = RandomForestClassifier(criterion="entropy", oob_score=True, random_state=0)
    aucs = [
        roc_auc_score(y[2000:], m.fit(X[:2000], y[:2000]).predict_proba(X[2000:])[:, 1])
        for m in (ours, theirs)
    ]
    assert aucs[0] == pytest.approx(aucs[1], abs=0.01)
    assert ours.oob_score_ == pytest.approx(theirs.oob_score_, abs=0.02)


def test_the_regressor_scores_as_scikit_learns_and_finds_nothing_in_noise():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1200, 6))
    y = X[:, 0] + X[:, 1] * X[:, 2] + rng.normal(size=1200)
    ours = LexicoRandomForestRegressor(60, 0, oob_score=True, random_state=0).fit(X, y)
    theirs = RandomForestRegressor(60, oob_score=True, random_state=0).fit(X, y)
    assert ours.oob_score_ == pytest.approx(theirs.oob_score_, abs=0.02)
    assert np.corrcoef(ours.oob_prediction_, theirs.oob_prediction_)[0, 1] > 0.9
    turned = LexicoRandomForestRegressor(60, 0, n_jobs=2, random_state=0).fit(X[::-1], y[::-1])
    assert np.array_equal(turned.predict(X), ours.predict(X))
    assert ours.fit(X, rng.permutation(y)).oob_score_ < 0.01


def test_sample_size_and_class_weights_reach_the_trees():
    X, y, _ = case(0, 400, n_classes=5)
    forest = LexicoRandomForestClassifier(3, max_samples=0.25, class_weight="balanced_subsample").fit(
        X, y == 0
    )
    for tree in forest.estimators_:
        assert tree.tree_.weighted_n_node_samples[0] == pytest.approx(100)
        np.testing.assert_allclose(tree.tree_.value[0, 0], 0.5)
    with pytest.raises(ValueError, match="bootstrap"):
        LexicoRandomForestClassifier(bootstrap=False, oob_score=True).fit(X, y)


@pytest.mark.parametrize("class_weight", [None, "balanced", "balanced_subsample", {0: 1, 1: 6}])
@pytest.mark.parametrize("weights", [None, "whole", "survey"])
@pytest.mark.parametrize(
    ("bootstrap", "max_samples"), [(True, None), (True, 0.5), (True, 1.5), (False, None)]
)
def test_weights_mean_what_they_do_in_scikit_learns_forest(class_weight, weights, bootstrap, max_samples):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(600, 2)), (rng.random(600) < 0.15) * 1
    weights = {None: None, "whole": rng.integers(0, 4, 600) + 2 * y, "survey": rng.gamma(2, 9, 600)}[weights]
    shared = {
        "class_weight": class_weight,
        "bootstrap": bootstrap,
        "max_samples": max_samples,
        "max_depth": 1,
    }
    roots = []
    for kind in (LexicoRandomForestClassifier, RandomForestClassifier):
        trees = [tree.tree_ for tree in kind(60, random_state=0, **shared).fit(X, y, weights).estimators_]
        roots.append([(t.weighted_n_node_samples[0], t.n_node_samples[0], t.value[0, 0, 1]) for t in trees])
    np.testing.assert_allclose(*np.mean(roots, axis=1), rtol=0.05)
    assert roots[0][0][0] == pytest.approx(roots[1][0][0], abs=1)
