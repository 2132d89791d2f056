import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier

from lexico_core import LexicoDecisionTreeClassifier, LexicoDecisionTreeRegressor, PreparedColumns
from lexico_core.engine.tree import sum_of_predictions
from tests import brute_force
from tests.random_cases import awkward_table, case, classes_of, some_weights

SEEDS = range(8)


def tree(X, y, groups, weights=None, threshold_gain=0.02, **options):
    return LexicoDecisionTreeClassifier(threshold_gain, groups, **options).fit(X, y, weights).tree_


@pytest.mark.parametrize("seed", range(12))
def test_whole_numbers_give_the_tree_of_the_same_values_plus_a_quarter(seed):
    """Whole numbers are coded by another route, which a sample of the rows chooses."""
    rng = np.random.default_rng(seed)
    n_rows, n_columns = rng.integers(256, 900), rng.choice([1, 5, 16, 21, 40])
    X = np.rint(rng.normal(size=(n_rows, n_columns)) * rng.choice([0.4, 1, 4], n_columns))
    y = classes_of(X.sum(axis=1) + rng.normal(size=n_rows), 2 + seed % 2)
    X += rng.choice([0, -50, 2000, 16380, -16383], n_columns)
    X[rng.random(X.shape) < rng.choice([0, 0, 0.2], n_columns)] = np.nan
    for odd in (0.5, 999, 1e6, -1e6, np.nan)[: seed % 6]:  # where the sample does not look
        X[rng.choice([1, 2, 3]), rng.integers(n_columns)] = odd
    if seed % 4 == 3:
        X[:, 0] = np.rint(rng.normal(size=n_rows) * 64) / 64
    expected = tree(X + 0.25, y, None)
    for same in (X, X.astype(np.float32), np.asfortranarray(X)):
        found = tree(same, y, None, n_jobs=1 + seed % 3)
        np.testing.assert_array_equal(found.feature, expected.feature)
        np.testing.assert_array_equal(found.threshold + 0.25 * found.is_split, expected.threshold)


@pytest.mark.parametrize("seed", SEEDS)
def test_many_trees_at_once_predict_as_one_by_one(seed):
    X, y, groups = case(seed, 300, 2 + seed % 2)
    trees = [
        tree(X, y, groups, max_features=3, random_state=i, max_depth=[None, 1, 4][i % 3]) for i in range(9)
    ]
    cuts = np.concatenate([t.threshold[np.isfinite(t.threshold)] for t in trees])
    new = np.vstack(
        [X, np.random.default_rng(seed).choice([*cuts, np.nan, -0.0, 3e38, -3e38], (41, X.shape[1]))]
    )
    for same in (new, np.asfortranarray(new, np.float32), new[:1], new[:0]):
        np.testing.assert_array_equal(sum_of_predictions(trees, same), sum(t.predict(same) for t in trees))


def gain_at(fitted, node):
    children = [fitted.children_left[node], fitted.children_right[node]]
    shares = fitted.weighted_n_node_samples[children] / fitted.weighted_n_node_samples[node]
    return fitted.impurity[node] - shares @ fitted.impurity[children]


@pytest.mark.parametrize("threshold_gain", [0, 0.03])
@pytest.mark.parametrize("seed", SEEDS)
def test_no_split_is_further_than_the_threshold_from_scikit_learns_best(seed, threshold_gain):
    X, y, groups = case(seed, n_classes=2 + seed % 2)
    X = np.round(X, 4)  # scikit-learn cannot see gaps below 1e-7
    fitted = tree(X, y, groups, threshold_gain=threshold_gain)
    for node, rows in brute_force.rows_by_node(fitted, X).items():
        if fitted.is_split[node]:
            stump = DecisionTreeClassifier(criterion="entropy", max_depth=1).fit(X[rows], y[rows]).tree_
            given_up = gain_at(stump, 0) - gain_at(fitted, node)
            assert -1e-9 <= given_up <= threshold_gain + 1e-9
            assert fitted.gain_given_up[node] == pytest.approx(given_up, abs=1e-9)


@pytest.mark.parametrize("seed", SEEDS)
def test_row_order_seed_and_layout_do_not_matter(seed):
    X, y, groups = case(seed, 400, 3)
    rng = np.random.default_rng(seed)
    weights, order = rng.uniform(0.1, 2, len(y)), rng.permutation(len(y))
    expected = tree(X, y, groups, weights)
    assert tree(X[order], y[order], groups, weights[order], random_state=seed).same_splits(expected)
    for same in (
        np.asfortranarray(X),
        X.astype(np.float32),
        np.repeat(X, 2, axis=1)[:, ::2],
        X[::-1].copy()[::-1],
    ):
        same.flags.writeable = False
        assert tree(same, y, groups, weights).same_splits(expected)


def test_column_order_does_not_matter_without_ties():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(2000, 6))
    y = X.sum(axis=1) + rng.normal(size=2000) > 0
    forward = tree(X, y, [[0, 1, 2], [3, 4]], max_depth=3, min_samples_leaf=50)
    backward = tree(X[:, ::-1], y, [[5, 4, 3], [2, 1]], max_depth=3, min_samples_leaf=50)
    assert np.array_equal(forward.threshold, backward.threshold)
    assert np.array_equal(forward.feature[forward.is_split], 5 - backward.feature[forward.is_split])


@pytest.mark.parametrize("limits", [{}, {"max_features": 5}, {"max_leaf_nodes": 30}])
def test_threads_grow_the_identical_tree(limits):
    X, y, groups = case(1, 30_000, n_attributes=14)
    options = limits | {"random_state": 0}
    assert tree(X, y, groups, n_jobs=3, **options).same_splits(tree(X, y, groups, **options))


@pytest.mark.parametrize("seed", SEEDS)
def test_prepared_columns_serve_any_subset_of_rows(seed):
    X, y, groups = case(seed, 400)
    prepared, rng = PreparedColumns(X), np.random.default_rng(seed)
    for _ in range(3):
        used = rng.random(len(y)) < 0.6
        assert tree(prepared, y, groups, used).same_splits(tree(X[used], y[used], groups))


@pytest.mark.parametrize("seed", SEEDS)
def test_whole_weights_are_repeated_rows(seed):
    X, y, groups = case(seed)
    repeats = np.random.default_rng(seed).integers(0, 4, len(y))
    weighted, repeated = (
        tree(X, y, groups, repeats),
        tree(X.repeat(repeats, axis=0), y.repeat(repeats), groups),
    )
    assert np.array_equal(weighted.feature, repeated.feature)
    assert np.array_equal(weighted.threshold, repeated.threshold)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_regression_tree_ignores_the_unit_and_the_origin(seed):
    X, risk, groups = awkward_table(np.random.default_rng(seed), 300)
    y = np.rint(risk * 8)
    fits = [
        LexicoDecisionTreeRegressor(0.02, groups).fit(X, same).tree_ for same in (y, y * 2.0**-40, y + 1e13)
    ]
    assert fits[0].same_splits(fits[1])
    assert fits[0].same_splits(fits[2])


OPTIONS = [
    {},
    {"criterion": "gain_ratio"},
    {"max_leaf_nodes": 7},
    {"ccp_alpha": 0.02},
    {"max_features": 6, "random_state": 1},
]


@pytest.mark.parametrize("options", OPTIONS)
@pytest.mark.parametrize("seed", range(4))
def test_trees_grown_together_equal_separate_fits(seed, options):
    rng = np.random.default_rng(seed)
    X, risk, groups = awkward_table(rng, 500)
    y, weights = classes_of(risk, 2), some_weights(rng, 500)
    thresholds = [0.05, 0, 0.001, 0.01, 0.3]
    problem = LexicoDecisionTreeClassifier(0, groups, **options).pose(X, y, weights)
    for threshold, together in zip(thresholds, problem.trees(thresholds), strict=True):
        assert together.same_splits(tree(X, y, groups, weights, threshold, **options))


@pytest.mark.parametrize("options", OPTIONS)
@pytest.mark.parametrize("seed", range(4))
def test_the_path_lists_exactly_the_thresholds_at_which_the_tree_changes(seed, options):
    X, y, groups = case(seed, 300, n_attributes=8)
    model = LexicoDecisionTreeClassifier(0, groups, max_depth=4, **options)
    path = model.threshold_gain_path(X, y, high=0.1)
    problem = model.pose(X, y, None)
    assert len(path) > 0
    assert path[-1] <= 0.1
    for start, stop in zip([0, *path], [*path, 0.1], strict=True):
        first, *rest = (problem.tree(t) for t in np.linspace(start, stop - 1e-10, 4))
        assert all(first.same_splits(other) for other in rest)
        assert first.same_splits(problem.tree(stop)) == (stop == 0.1)
        middle = (start + stop) / 2
        assert problem.next_change(middle, 0.1) == (None if stop == 0.1 else pytest.approx(stop))
        assert problem.last_change(middle) == (None if start == 0 else pytest.approx(start))


@pytest.mark.parametrize("n_values", [255, 256, 257, 600])
def test_a_drawn_column_is_cut_at_its_best_however_many_values_it_has(n_values):
    rng = np.random.default_rng(n_values)
    X = rng.integers(0, n_values, (6000, 24)).astype(float)
    X[:, ::2][rng.random((6000, 12)) < 0.1] = np.nan
    y = np.nansum(X, axis=1) > 11.4 * n_values
    fitted = tree(X, y, None, max_features=3, max_depth=6, random_state=0)
    for node, rows in brute_force.rows_by_node(fitted, X).items():
        if fitted.is_split[node]:
            column = X[rows][:, [fitted.feature[node]]]
            stump = DecisionTreeClassifier(criterion="entropy", max_depth=1).fit(column, y[rows]).tree_
            assert gain_at(fitted, node) == pytest.approx(gain_at(stump, 0), abs=1e-9)
