import numpy as np
import pytest
from lexico_core.engine.rule import winner_among

from lexico_core import LexicoDecisionTreeClassifier, LexicoDecisionTreeRegressor
from tests import brute_force
from tests.random_cases import awkward_table, case, classes_of, some_limits, some_weights


@pytest.mark.parametrize(
    ("scores", "winner"),
    [
        ({"a_w1": 0.100, "a_w2": 0.093, "a_w3": 0.085}, "a_w2"),
        ({"a_w1": 0.100, "b_w3": 0.091, "c_w3": 0.095}, "c_w3"),
        ({"age": 0.100, "a_w3": 0.099}, "age"),
        ({"a_w1": 0.100, "age": 0.099, "a_w2": 0.095}, "a_w2"),
        ({"a_w1": 0.004, "a_w2": 0.0}, "a_w1"),
        ({"a_w1": 0.100, "a_w2": 0.090}, "a_w2"),
        ({"a_w2": 0.100, "age": 0.100}, "age"),
        ({"a_w1": 0.0, "a_w2": 0.0}, "a_w2"),
    ],
)
def test_worked_cases(scores, winner):
    waves = [-1 if name == "age" else int(name[-1]) for name in scores]
    assert list(scores)[winner_among(list(scores.values()), waves, 0.01)] == winner


@pytest.mark.parametrize("seed", range(150))
def test_every_classifier_node_matches_brute_force(seed):
    rng = np.random.default_rng(seed)
    n_rows = rng.choice([6, 25, 70, 160])
    X, risk, groups = awkward_table(rng, n_rows)
    y, weights = classes_of(risk, rng.choice([2, 2, 3, 7])), some_weights(rng, n_rows)
    criterion = ["entropy", "gini", "gain_ratio"][seed % 3]
    model = LexicoDecisionTreeClassifier(features_group=groups, criterion=criterion, **some_limits(rng))
    brute_force.assert_follows_rule(model.fit(X, y, weights), X, y, weights)


@pytest.mark.parametrize("seed", range(50))
def test_every_regressor_node_matches_brute_force(seed):
    rng = np.random.default_rng(seed)
    n_rows = rng.choice([6, 25, 90])
    X, risk, groups = awkward_table(rng, n_rows)
    y, weights = [risk, np.rint(risk), risk + 1e9][seed % 3], some_weights(rng, n_rows)
    model = LexicoDecisionTreeRegressor(features_group=groups, **some_limits(rng))
    brute_force.assert_follows_rule(model.fit(X, y, weights), X, y, weights)


@pytest.mark.parametrize("seed", range(4))
def test_large_nodes_and_several_panels_match_brute_force(seed):
    rng = np.random.default_rng(seed)
    X, risk, groups = awkward_table(rng, 2100, n_attributes=7)
    X = np.round(X, 2)
    y, weights = classes_of(risk, 2 + seed // 3), [None, rng.uniform(0.1, 2, 2100)][seed % 2]
    model = LexicoDecisionTreeClassifier(0.01, groups, max_depth=2)
    brute_force.assert_follows_rule(model.fit(X, y, weights), X, y, weights)


@pytest.mark.parametrize("max_features", [1, 2, 9])
@pytest.mark.parametrize("seed", range(4))
def test_the_rule_holds_among_drawn_columns(seed, max_features):
    X, y, groups = case(seed, 80, n_attributes=7)
    model = LexicoDecisionTreeClassifier(0.03, groups, max_features=max_features, random_state=seed).fit(X, y)
    splitter = model.pose(X, y, None).splitter()
    reach = brute_force.rows_by_node(model.tree_, X)

    def drawn(node):
        cuts, _ = splitter.survey(reach[node], model.tree_.seed[node], 0.03)
        assert len(cuts) <= max_features
        return [cut["column"] for cut in cuts]

    brute_force.assert_follows_rule(model, X, y, candidates=drawn)
    assert (model.predict(X) == y).mean() == LexicoDecisionTreeClassifier().fit(X, y).score(X, y)


def test_an_outlier_does_not_blur_the_rest_of_a_regression_tree():
    rng = np.random.default_rng(0)
    X = np.column_stack([np.arange(300) == 0, rng.integers(0, 9, (300, 4))])
    y = np.where(X[:, 0], 1e18, rng.normal(size=300))
    brute_force.assert_follows_rule(LexicoDecisionTreeRegressor(max_depth=4).fit(X, y), X, y)


def test_tiny_weights_count_once_the_heavy_rows_have_left():
    rng = np.random.default_rng(0)
    X = np.column_stack([np.arange(300) < 5, rng.integers(0, 9, (300, 4))])
    y = np.where(X[:, 0], 2, rng.integers(0, 2, 300))
    weights = np.where(X[:, 0], 1e30, rng.uniform(0.1, 1, 300))
    whole = LexicoDecisionTreeClassifier(max_depth=4).fit(X, y, weights)
    light = LexicoDecisionTreeClassifier(max_depth=3).fit(X[5:], y[5:], weights[5:])
    assert list(whole.tree_.feature[1:-1]) == list(light.tree_.feature)
