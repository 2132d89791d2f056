import pickle
import shutil
import subprocess

import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.tree import DecisionTreeRegressor

from benchmarks.cohorts import sample
from lexico_core import LexicoSurvivalForest, LexicoSurvivalTree
from lexico_core.estimators.curves import FollowUp
from lexico_core.estimators.plain_survival import PlainSurvivalTree
from tests import brute_force
from tests.random_cases import awkward_table, some_weights


def followed(seed, n_rows=90):
    rng = np.random.default_rng(seed)
    X, risk, groups = awkward_table(rng, n_rows)
    event, end = rng.exponential(np.exp(-risk / 2)), rng.exponential(2, n_rows)
    time = np.minimum(event, end).round(rng.choice([1, 6]))
    return X, np.rec.fromarrays([event <= end, time], names="event,time"), groups, rng


def exposed(y, weights):
    """Each person's event and Nelson-Aalen hazard, the slow way."""
    steps = {
        t: weights[y.event & (y.time == t)].sum() / weights[y.time >= t].sum()
        for t in np.unique(y.time[y.event & (weights > 0)])
    }
    hazards = [sum(step for t, step in steps.items() if t <= time) for time in y.time]
    return np.column_stack([y.event, np.maximum(hazards, steps[min(steps)] / 2)])


@pytest.mark.parametrize("seed", range(40))
def test_every_node_follows_the_rule(seed):
    X, y, groups, rng = followed(seed, 400 if seed % 10 == 0 else 90)
    weights = some_weights(rng, len(y))
    tree = LexicoSurvivalTree(
        [0, 0.01, 0.1, "auto"][seed % 4],
        groups,
        min_samples_leaf=int(rng.choice([1, 3, 8])),
        max_depth=3 if seed % 10 == 0 else None,
        min_impurity_decrease=rng.choice([0, 0.01]),
        n_jobs=int(rng.choice([1, 2])),
    ).fit(X, y, weights)
    brute_force.assert_follows_rule(
        tree, X, exposed(y, np.ones(len(y)) if weights is None else weights), weights
    )


@pytest.mark.parametrize("limits", [{"max_depth": 4}, {"ccp_alpha": 0.004}, {"max_leaf_nodes": 9}])
def test_at_threshold_zero_it_is_scikit_learns_poisson_tree(limits):
    data = sample(1500, 16, "continuous")
    X, y, limits = data.X, data.follow_up(), limits | {"min_samples_leaf": 25}
    ours = LexicoSurvivalTree(0, data.groups, **limits).fit(X, y)
    plain = PlainSurvivalTree(criterion="poisson", **limits).fit(X, y).tree_
    assert ours.get_n_leaves() > 4
    np.testing.assert_allclose(ours.predict(X), plain.predict(X)[:, 0])
    np.testing.assert_allclose(np.sort(ours.tree_.impurity), np.sort(plain.impurity))
    if "ccp_alpha" not in limits:
        events, exposure = exposed(y, np.ones(len(y))).T
        stock = DecisionTreeRegressor(criterion="poisson", **limits).fit(X, events / exposure, exposure)
        np.testing.assert_allclose(ours.predict(X), stock.predict(X))


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
def test_the_curves_are_those_of_rs_survival():
    X, y, _, rng = followed(3, 300)
    weights, times = rng.uniform(0.5, 2, 300), np.array([0.05, 0.3, 0.7, 1.5])
    tree = LexicoSurvivalTree(max_depth=2, min_samples_leaf=30).fit(X, y, weights)
    leaves, competing = tree.apply(X), ~y.event & (rng.random(300) < 0.5)
    rows = np.column_stack([leaves, y.time, y.event + 2 * competing, weights])
    script = f"""library(survival); d <- read.table("stdin")
    for (leaf in split(d, d$V1)) {{
      at <- function(fit) summary(fit, times = c{tuple(times.tolist())}, extend = TRUE)
      one <- at(survfit(Surv(V2, V3 == 1) ~ 1, leaf, weights = V4))
      cat(one$surv, one$cumhaz, at(survfit(Surv(V2, factor(V3, 0:2)) ~ 1, leaf))$pstate[, 2], "")
    }}"""
    table = "\n".join(" ".join(map(str, row)) for row in rows.tolist())
    printed = subprocess.check_output(["Rscript", "-e", script], input=table + "\n", text=True)
    nodes, first = np.unique(leaves, return_index=True)
    found = [
        [curve(times) for curve in tree.predict_survival_function(X[first])],
        tree.predict_cumulative_hazard_function(X[first], True, times),
        FollowUp(y.event, y.time, competing).incidence(leaves, tree.tree_.node_count, times)[nodes],
    ]
    np.testing.assert_allclose(np.hstack(found).ravel(), np.array(printed.split(), float), atol=1e-6)


def test_it_works_with_scikit_survivals_metrics_and_scores_as_its_forest():
    sksurv = pytest.importorskip("sksurv.ensemble")
    from sksurv.datasets import load_whas500
    from sksurv.metrics import as_integrated_brier_score_scorer, concordance_index_censored

    X, y = load_whas500()
    X = X.astype(float)
    ours = LexicoSurvivalForest(200, random_state=0).fit(X[::2], y[::2])
    theirs = sksurv.RandomSurvivalForest(200, random_state=0).fit(X[::2], y[::2])
    score = ours.score(X[1::2], y[1::2])
    assert score == pytest.approx(theirs.score(X[1::2], y[1::2]), abs=0.01)
    assert score == concordance_index_censored(y[1::2]["fstat"], y[1::2]["lenfol"], ours.predict(X[1::2]))[0]
    curves = [model.predict_survival_function(X[1::2], return_array=True) for model in (ours, theirs)]
    assert np.abs(curves[0] - curves[1]).mean() < 0.05
    scorer = as_integrated_brier_score_scorer(LexicoSurvivalTree(max_depth=2), np.arange(100, 1000, 100))
    assert -0.25 < scorer.fit(X, y).score(X, y) < 0


def test_a_grid_search_finds_the_signal_and_noise_scores_chance():
    data = sample(1500, 16, "survey")
    X, y = data.X, data.follow_up()
    search = GridSearchCV(LexicoSurvivalTree(features_group=data.groups), {"max_depth": [1, 3]}).fit(X, y)
    assert (search.best_params_, search.best_score_ > 0.58) == ({"max_depth": 3}, True)
    noise = LexicoSurvivalForest(50, oob_score=True, random_state=0).fit(X[::-1], y)
    assert noise.oob_score_ == pytest.approx(0.5, abs=0.035)


def test_threads_row_order_and_pickling_do_not_change_the_forest():
    X, y, groups, _ = followed(1, 400)
    one = LexicoSurvivalForest(8, 0.01, groups, random_state=3).fit(X, y)
    two = LexicoSurvivalForest(8, 0.01, groups, random_state=3, n_jobs=2).fit(X[::-1], y[::-1])
    two = pickle.loads(pickle.dumps(two))
    np.testing.assert_allclose(one.predict(X), two.predict(X))
    each = [tree.predict_survival_function(X, True) for tree in one.estimators_]
    np.testing.assert_allclose(np.mean(each, axis=0), two.predict_survival_function(X, True), atol=1e-12)


@pytest.mark.parametrize(
    ("y", "cause"),
    [
        (np.array([1.0, 2, 3]), "structured"),
        (np.rec.fromarrays([[True] * 3, [1, -2, 3]]), "negative"),
        (np.rec.fromarrays([[True] * 3, [1, np.nan, 3]]), "finite"),
        (np.rec.fromarrays([[False] * 3, [1, 2, 3]]), "Nobody"),
        (np.rec.fromarrays([[True] * 2, [1, 2]]), "3 rows"),
    ],
)
def test_a_bad_outcome_is_named(y, cause):
    with pytest.raises(ValueError, match=cause):
        LexicoSurvivalTree().fit([[1], [2], [3]], y)
