import numpy as np
import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

from lexico_core import LexicoDecisionTreeClassifier, LexicoObliqueTreeClassifier
from tests import brute_force
from tests.random_cases import case, some_weights


@parametrize_with_checks([LexicoObliqueTreeClassifier(), LexicoObliqueTreeClassifier(projections="change")])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def assert_best_projection_everywhere(model, X, y, weights, matrix_at):
    weights = np.ones(len(y)) if weights is None else weights
    waves = np.array(brute_force.waves_of(model.features_group, X.shape[1]))
    reaches = model.decision_path(X).toarray().astype(bool) & (weights > 0)[:, None]
    assert list(reaches.sum(axis=0)) == list(model.tree_.n_node_samples)
    for node in np.flatnonzero(model.tree_.is_split):
        rows, matrix = reaches[:, node], matrix_at(node)
        # A lone column is scanned upwards whatever its sign.
        matrix = np.where((matrix != 0).sum(axis=1, keepdims=True) == 1, np.abs(matrix), matrix)
        values = np.column_stack([X[rows][:, row != 0] @ row[row != 0] for row in matrix]).astype(np.float32)
        dated = [waves[(row != 0) & (waves >= 0)] for row in matrix]
        cuts = brute_force.best_cuts(values, y[rows], weights[rows], model.criterion)
        best = brute_force.pick(cuts, [d.mean() if len(d) else -1 for d in dated], model.threshold_gain)
        assert dict(model.tree_.terms(node)) == {c: w for c, w in enumerate(matrix[best.column]) if w}
        assert np.array_equal(reaches[rows, model.tree_.children_left[node]], best.left)


@pytest.mark.parametrize("seed", range(12))
def test_random_projections_match_brute_force(seed):
    X, y, groups = case(seed, 70, n_classes=2 + seed % 2)
    X, weights = np.round(X * 64) / 64, some_weights(np.random.default_rng(seed), 70)
    model = LexicoObliqueTreeClassifier(
        0.03, groups, max_features=20, feature_combinations=2, random_state=seed
    )
    assert_best_projection_everywhere(model.fit(X, y, weights), X, y, weights, model.projection_matrix)


@pytest.mark.parametrize("seed", range(4))
def test_changes_match_brute_force(seed):
    rng = np.random.default_rng(seed)
    X = np.column_stack([rng.normal(size=(80, 3)), rng.integers(0, 2, (80, 2))])
    X[rng.random(X.shape) < 0.1] = np.nan
    y = rng.integers(0, 2, 80)
    model = LexicoObliqueTreeClassifier(0.02, [[0, 1, 2], [-1, 3, 4]], projections="change").fit(X, y)
    candidates = np.r_[np.eye(5), [[-1, 1, 0, 0, 0], [-1, 0, 1, 0, 0], [0, -1, 1, 0, 0]]]
    assert_best_projection_everywhere(model, X, y, None, lambda node: candidates)
    assert np.array_equal(model.projection_matrix(), candidates)


@pytest.mark.parametrize("feature_combinations", [1, 1.5, 4, 30])
def test_the_matrix_has_the_stated_density(feature_combinations):
    X = np.random.default_rng(0).normal(size=(20, 30))
    model = LexicoObliqueTreeClassifier(
        max_features=3000, feature_combinations=feature_combinations, random_state=0
    )
    matrix = model.fit(X, X[:, 0] > 0).projection_matrix(0)
    assert matrix.shape == (3000, 30)
    assert np.abs(matrix).sum(axis=1).mean() == pytest.approx(feature_combinations, rel=0.04)
    assert abs(matrix.sum()) < 0.06 * np.abs(matrix).sum()
    assert np.abs(matrix).sum(axis=0).min() > 0.7 * 100 * feature_combinations


def test_change_beats_an_axis_aligned_tree_when_change_is_the_cause():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(4000, 1)) * 3 + rng.normal(size=(4000, 4))
    y = X[:, 3] - X[:, 1] + rng.normal(size=4000) * 0.3 > 0.8
    options = {"features_group": [[0, 1, 2, 3]], "max_depth": 3}
    change = LexicoObliqueTreeClassifier(projections="change", **options).fit(X[:2000], y[:2000])
    plain = LexicoDecisionTreeClassifier(**options).fit(X[:2000], y[:2000])
    assert change.tree_.terms(0) == [(3, 1), (1, -1)]
    assert change.tree_.threshold[0] == pytest.approx(0.8, abs=0.2)
    assert change.score(X[2000:], y[2000:]) > plain.score(X[2000:], y[2000:]) + 0.1


def test_standardised_sums_ignore_units():
    X = np.random.default_rng(0).normal(size=(300, 4))
    y = X[:, 0] + X[:, 1] > 0
    model = LexicoObliqueTreeClassifier(standardize=True, max_depth=3, random_state=0)
    rescaled = X * [1024, 1, 1 / 64, 1]
    assert np.array_equal(model.fit(X, y).apply(X), model.fit(rescaled, y).apply(rescaled))
