"""Nothing that Python can pass may crash the process."""

import pickle
import sys

import numpy as np
import pytest

from lexico_core import LexicoDecisionTreeClassifier, LexicoDecisionTreeRegressor, PreparedColumns
from tests import brute_force
from tests.random_cases import case


def test_a_tree_thousands_of_levels_deep():
    n = 5_200
    X, y = np.arange(n, dtype=float)[:, None], np.arange(n) % 2
    model = pickle.loads(pickle.dumps(LexicoDecisionTreeClassifier(ccp_alpha=1e-9).fit(X, y)))
    assert model.get_depth() == n - 1 > sys.getrecursionlimit()
    assert np.array_equal(model.predict(X), y)
    assert model.decision_path(X[-2:]).sum() >= n
    assert model.cost_complexity_pruning_path(X, y).impurities[-1] == pytest.approx(1)


@pytest.mark.parametrize("n_rows", [8, 200])
def test_huge_subnormal_and_neighbouring_values_split(n_rows):
    tiny, top = np.finfo(np.float32).smallest_subnormal, np.finfo(np.float32).max
    values = np.array([-top, -tiny, 0, tiny, 2 * tiny, 1, np.nextafter(np.float32(1), 2), top], np.float32)
    X = np.r_[values, np.linspace(5, 6, n_rows - 8)][:, None]
    y = np.r_[np.arange(8) % 2, np.zeros(n_rows - 8, dtype=int)]
    model = LexicoDecisionTreeClassifier().fit(X, y)
    brute_force.assert_follows_rule(model, X, y)
    assert np.array_equal(model.predict(X), y)


def test_both_zeros_are_one_value():
    assert LexicoDecisionTreeClassifier().fit([[0.0], [-0.0]], [0, 1]).get_n_leaves() == 1


@pytest.mark.parametrize("n_rows", [4, 300])
@pytest.mark.parametrize("value", [np.inf, -np.inf, 1e300])
def test_infinity_is_refused(value, n_rows):
    X, y = np.arange(n_rows, dtype=float)[:, None], np.arange(n_rows) % 2
    model = LexicoDecisionTreeClassifier().fit(X, y)
    X[1], X[2] = value, np.nan
    with pytest.raises(ValueError, match="infinity"):
        model.predict(X)
    with pytest.raises(ValueError, match="infinity"):
        model.fit(X, y, check_input=False)


@pytest.mark.parametrize("scale", [5e-324, 1e-300, 1e300])
def test_the_size_of_the_weights_does_not_matter(scale):
    X, y, _ = case(0)
    weights = np.arange(len(y)) % 3 + 1.0
    scaled, plain = (LexicoDecisionTreeClassifier().fit(X, y, w).tree_ for w in (weights * scale, weights))
    assert scaled.same_splits(plain)


def test_wrong_shapes_are_refused_without_check_input():
    X, y, _ = case(0)
    model = LexicoDecisionTreeClassifier().fit(X, y)
    for wrong in (X[:, :2], X[0], X[None], X[:0]):
        with pytest.raises(ValueError, match=r"feature|dim|2D|sample"):
            model.predict(wrong, check_input=False)
    with pytest.raises(ValueError, match="rows"):
        model.fit(X, y[:-1], check_input=False)
    with pytest.raises(ValueError, match="no larger than"):
        LexicoDecisionTreeRegressor().fit(X, y * 1e300)


def test_a_given_order_is_used_and_checked():
    X, y, _ = case(3)
    order = np.argsort(X, axis=0)
    model = LexicoDecisionTreeClassifier()
    assert model.fit(X, y, X_idx_sorted=order).tree_.same_splits(model.fit(X, y).tree_)
    for wrong in (order[::-1], order + 1, order - 10**9, order * 0, order[:-1], order * 1.0):
        with pytest.raises(ValueError, match="X_idx_sorted"):
            model.fit(X, y, X_idx_sorted=wrong)


@pytest.mark.parametrize("name", ["children_left", "children_right", "feature"])
@pytest.mark.parametrize("value", [0, -7, 10**9])
def test_a_damaged_pickle_is_refused(name, value):
    X, y, _ = case(0)
    model = LexicoDecisionTreeClassifier().fit(X, y)
    expected = model.predict(X)
    array = getattr(model.tree_, name)
    array.flags.writeable = True
    array[0] = value if name != "feature" else value - 1
    assert np.array_equal(model.predict(X), expected)
    with pytest.raises(ValueError, match="damaged"):
        pickle.loads(pickle.dumps(model))


def test_changing_x_after_preparing_it_is_an_error():
    X = np.random.default_rng(0).normal(size=(300, 3))
    y, prepared = X[:, 0] > 0, PreparedColumns(X)
    X[:] = 0
    with pytest.raises(RuntimeError, match="changed"):
        LexicoDecisionTreeClassifier().fit(prepared, y)
