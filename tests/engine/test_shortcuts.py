"""The screen of small nodes and the coarse sort are approximate inside, and must change no tree."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier

from lexico_core import (
    LexicoDecisionTreeClassifier,
    LexicoDecisionTreeRegressor,
    LexicoSurvivalTree,
    PreparedColumns,
    TpTDecisionTreeClassifier,
)
from tests import brute_force
from tests.random_cases import awkward_table, classes_of, some_limits, some_weights


def screened_table(rng, n_rows):
    X, risk, groups = awkward_table(rng, n_rows, n_attributes=30)
    assert PreparedColumns(X).n_coded >= 24
    return X, risk, groups


@pytest.mark.parametrize("seed", range(6))
def test_a_screened_tree_matches_brute_force(seed):
    rng = np.random.default_rng(seed)
    X, risk, groups = screened_table(rng, 60)
    X, y, weights = (
        np.rint(X),
        [classes_of(risk, 2), classes_of(risk, 4), risk][seed % 3],
        some_weights(rng, 60),
    )
    kind = LexicoDecisionTreeRegressor if seed % 3 == 2 else LexicoDecisionTreeClassifier
    model = kind(features_group=groups, **some_limits(rng))
    brute_force.assert_follows_rule(model.fit(X, y, weights), X, y, weights)


@pytest.mark.parametrize("seed", range(70))
def test_a_screened_tree_is_the_one_that_a_scan_of_every_column_gives(seed):
    rng = np.random.default_rng(seed)
    n_rows = rng.choice([300, 700])
    X, risk, groups = screened_table(rng, n_rows)
    weights = np.exp(3 * rng.normal(size=n_rows)) if seed % 10 == 0 else some_weights(rng, n_rows)
    model, y = [
        (LexicoDecisionTreeClassifier(), classes_of(risk, 2)),
        (LexicoDecisionTreeClassifier(), classes_of(risk, rng.choice([3, 5, 12]))),
        (LexicoDecisionTreeClassifier(criterion="gini"), classes_of(risk, 2)),
        (LexicoDecisionTreeRegressor(), risk),
        (LexicoDecisionTreeRegressor(), np.rint(np.exp(risk))),
        (LexicoSurvivalTree(), np.rec.fromarrays([rng.random(n_rows) < 0.6, np.exp(risk)])),
        (TpTDecisionTreeClassifier(gamma=0.1), classes_of(risk, 2)),
    ][seed % 7]
    limits = {name: value for name, value in some_limits(rng).items() if name in model.get_params()}
    problem = model.set_params(features_group=groups, **limits | {"max_depth": None}).pose(X, y, weights)
    tree, band = model.fit(X, y, weights).tree_, limits.get("threshold_gain", 0)
    if hasattr(model, "gamma"):
        problem = replace(problem, gamma=model.gamma)
    splitter, since, reach = (
        problem.splitter(),
        problem.since(tree),
        brute_force.rows_by_node(tree, X.astype(np.float32)),
    )
    for node in np.flatnonzero(tree.is_split):
        cuts, winner = splitter.survey(reach[node], 0, band, since[node])
        assert (cuts[winner]["column"], cuts[winner]["threshold"]) == (
            tree.feature[node],
            tree.threshold[node],
        )


COLUMNS = {
    "even": lambda x: x,
    "skewed": lambda x: np.exp(8 * x),
    "far from zero": lambda x: x + 3000,
    "one outlier": lambda x: np.r_[3e38, x[1:]],
    "the whole range": lambda x: np.r_[3e38, -3e38, x[2:]],
    "two tight clusters": lambda x: np.sign(x) * 1000 + x / 50,
    "subnormal": lambda x: x * 1e-41,
    "half zeros": lambda x: np.maximum(x, 0),
    "gaps": lambda x: np.where(x > 0.5, np.nan, x),
    "descending": lambda x: -np.sort(x),
}


@pytest.mark.parametrize("n_rows", [41, 300, 5000])
@pytest.mark.parametrize("shape", COLUMNS)
def test_a_column_is_sorted_as_numpy_sorts_it(shape, n_rows):
    rng = np.random.default_rng(n_rows)
    X, y = COLUMNS[shape](rng.normal(size=n_rows)).astype(np.float32)[:, None], rng.normal(size=n_rows)
    found = LexicoDecisionTreeRegressor().fit(X, y).tree_
    assert found.same_splits(LexicoDecisionTreeRegressor().fit(X, y, X_idx_sorted=X.argsort(axis=0)).tree_)
    assert found.n_leaves == len(np.unique(X))


def test_a_tree_sends_only_the_rows_that_are_asked_for():
    X, risk, _ = awkward_table(np.random.default_rng(0), 100)
    tree, rows = LexicoDecisionTreeRegressor().fit(X, risk).tree_, np.arange(97, 0, -5)
    np.testing.assert_array_equal(tree.apply(X, rows), tree.apply(X[rows]))
    with pytest.raises(IndexError):
        tree.apply(X, np.array([100]))


@pytest.mark.parametrize("n_rows", [3_000, 320_000])  # long blocks; then a bit for each row's side
@pytest.mark.parametrize("share", [1, 0.7])
def test_a_large_tree_on_sorted_columns_is_scikit_learns(n_rows, share):
    rng = np.random.default_rng(n_rows)
    X = np.argsort(rng.random((n_rows, 3)), axis=0).astype(np.float32)
    y = X @ [1, -0.7, 0.5] / n_rows + rng.normal(0, 0.5, n_rows) > 0.6
    used = rng.random(n_rows) < share
    limits = {"criterion": "entropy", "max_depth": 4, "min_samples_leaf": 40}
    ours = LexicoDecisionTreeClassifier(0, **limits).fit(X, y, used * 1.0)
    theirs = DecisionTreeClassifier(**limits).fit(X[used], y[used])
    np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X))
