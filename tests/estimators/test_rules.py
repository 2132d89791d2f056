"""The automatic band and the time penalty, against brute force."""

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks

from benchmarks.cohorts import sample
from lexico_core import (
    LexicoDecisionTreeClassifier,
    LexicoDecisionTreeRegressor,
    LexicoObliqueTreeClassifier,
    LexicoRandomForestClassifier,
    TpTDecisionTreeClassifier,
    TpTDecisionTreeRegressor,
)
from tests import brute_force
from tests.random_cases import awkward_table, case, classes_of, some_limits, some_weights


@parametrize_with_checks(
    [LexicoDecisionTreeClassifier("auto"), TpTDecisionTreeClassifier(), TpTDecisionTreeRegressor()]
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def drawn(seed):
    rng = np.random.default_rng(seed)
    X, risk, groups = awkward_table(rng, 300 if seed % 10 == 0 else 70)
    limits = some_limits(rng) | {"features_group": groups} | ({"max_depth": 3} if seed % 10 == 0 else {})
    del limits["threshold_gain"]
    return X, risk, some_weights(rng, len(X)), limits


@pytest.mark.parametrize("criterion", ["entropy", "gini", "gain_ratio", "squared_error"])
@pytest.mark.parametrize("seed", range(20))
def test_every_node_follows_the_automatic_band(seed, criterion):
    X, y, weights, limits = drawn(seed)
    kind = LexicoDecisionTreeRegressor if criterion == "squared_error" else LexicoDecisionTreeClassifier
    y = y if criterion == "squared_error" else classes_of(y, 2 + seed % 3)
    model = kind("auto", criterion=criterion, n_jobs=1 + seed % 2, **limits).fit(X, y, weights)
    brute_force.assert_follows_rule(model, X, y, weights)


@pytest.mark.parametrize("criterion", ["entropy", "gini", "squared_error"])
@pytest.mark.parametrize("seed", range(20))
def test_every_node_follows_the_time_penalty(seed, criterion):
    X, y, weights, limits = drawn(seed)
    kind = TpTDecisionTreeRegressor if criterion == "squared_error" else TpTDecisionTreeClassifier
    y = y if criterion == "squared_error" else classes_of(y, 2 + seed % 3)
    model = kind([0, 0.05, 0.5, 3][seed % 4], criterion=criterion, **limits).fit(X, y, weights)
    brute_force.assert_follows_rule(model, X, y, weights)


def test_the_band_narrows_as_people_are_added():
    """The older wave is the cause, and the newer one a close copy of it."""

    def newest_roots(n_people):
        roots = []
        for rng in map(np.random.default_rng, range(20)):
            old = rng.normal(size=n_people)
            X, y = np.c_[old, old + 0.3 * rng.normal(size=n_people)], old + 2 * rng.normal(size=n_people) > 0
            roots.append(
                LexicoDecisionTreeClassifier("auto", [[0, 1]], max_depth=1).fit(X, y).tree_.feature[0]
            )
        return np.mean(roots)

    assert newest_roots(100) > 0.7
    assert newest_roots(20_000) < 0.1


def test_the_scale_of_survey_weights_does_not_change_the_band():
    X, y, groups = case(1, 400)
    weights = np.random.default_rng(0).integers(500, 3000, 400)
    first, second = (
        LexicoDecisionTreeClassifier("auto", groups).fit(X, y, w).tree_ for w in (weights, weights / 1024)
    )
    assert first.same_splits(second)


@pytest.mark.parametrize("seed", range(4))
def test_drawn_columns_and_sums_follow_the_band_as_the_inspector_sees_it(seed):
    X, y, groups = case(seed, 300)
    for model in (
        LexicoDecisionTreeClassifier("auto", groups, max_features=4, random_state=seed),
        LexicoObliqueTreeClassifier("auto", groups, max_depth=1, random_state=seed),
    ):
        problem, tree = model.pose(X, y), model.fit(X, y).tree_
        splitter = type(problem)(**vars(problem) | {"is_automatic": True}).splitter()
        for node, rows in brute_force.rows_by_node(tree, X).items():
            if tree.is_split[node]:
                cuts, winner = splitter.survey(rows, tree.seed[node], 0)
                assert problem.terms(cuts[winner]["column"], tree.seed[node]) == tree.terms(node)


def test_a_forest_takes_the_automatic_band():
    data = sample(400, 24, "survey")
    newest = [group[-1] for group in data.groups]
    plain, automatic = (
        LexicoRandomForestClassifier(10, band, data.groups, max_features=None, random_state=0).fit(
            data.X, data.classes()
        )
        for band in (0, "auto")
    )
    assert automatic.feature_importances_[newest].sum() > 1.5 * plain.feature_importances_[newest].sum()


def test_without_waves_the_penalised_tree_is_scikit_learns():
    data = sample(2000, 24, "continuous")
    ours = TpTDecisionTreeClassifier(5, max_depth=3).fit(data.X, data.classes())
    theirs = DecisionTreeClassifier(criterion="entropy", max_depth=3).fit(data.X, data.classes())
    np.testing.assert_allclose(ours.predict_proba(data.X), theirs.predict_proba(data.X))
    np.testing.assert_allclose(ours.to_sklearn().predict_proba(data.X), theirs.predict_proba(data.X))


def test_a_weak_split_stays_only_above_a_strong_one():
    data = sample(600, 24, "survey")
    grown, pruned = (
        TpTDecisionTreeClassifier(0.2, data.groups, min_penalized_gain=least)
        .fit(data.X, data.classes())
        .tree_
        for least in (0, 0.008)
    )
    waves, cost = brute_force.waves_of(data.groups, 24), grown.costs()

    def n_kept(node, since):
        if not grown.is_split[node]:
            return 0
        below, now = [grown.children_left[node], grown.children_right[node]], waves[grown.feature[node]]
        kept = sum(n_kept(child, max(since, now)) for child in below)
        gain = (cost[node] - cost[below].sum()) * np.exp(-0.2 * max(0, now - since))
        return kept + (kept > 0 or gain >= 0.008)

    assert 1 < pruned.is_split.sum() == n_kept(0, 0) < grown.is_split.sum()
