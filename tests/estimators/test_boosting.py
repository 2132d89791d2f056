import numpy as np
import pytest
from lexico_core.engine.binning import Bins
from sklearn.ensemble import GradientBoostingClassifier, GradientBoostingRegressor
from sklearn.metrics import roc_auc_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from benchmarks.cohorts import sample
from lexico_core import LexicoGradientBoostingClassifier as Classifier
from lexico_core import LexicoGradientBoostingRegressor as Regressor
from tests import brute_force
from tests.random_cases import awkward_table, some_weights


@parametrize_with_checks([Classifier(20, 0.5), Regressor(20, 0.5)])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("is_weighted", [False, True])
@pytest.mark.parametrize("n_classes", [0, 2, 3])
def test_at_threshold_0_it_is_scikit_learns_boosting(n_classes, is_weighted):
    data = sample(1500, 24, "survey")
    y = data.classes(n_classes) if n_classes else data.risk
    weights = np.random.default_rng(0).uniform(0.5, 2, len(y)) if is_weighted else None
    kinds = (Classifier, GradientBoostingClassifier) if n_classes else (Regressor, GradientBoostingRegressor)
    shared = {"n_estimators": 8, "max_depth": 2, "min_samples_leaf": 1}
    ours = kinds[0](threshold_gain=0, features_group=data.groups, max_bins=255, **shared).fit(
        data.X, y, weights
    )
    theirs = kinds[1](**shared).fit(data.X, y, weights)
    staged = "staged_predict_proba" if n_classes else "staged_predict"
    np.testing.assert_allclose(*(list(getattr(model, staged)(data.X)) for model in (ours, theirs)), atol=1e-6)
    *_, last = ours.staged_predict(data.X)
    np.testing.assert_allclose(last, ours.predict(data.X))


@pytest.mark.parametrize("seed", range(24))
def test_every_node_of_every_round_follows_the_rule(seed):
    rng = np.random.default_rng(seed)
    X, y, groups = awkward_table(rng, 120)
    X, weights, band = X.astype(np.float32), some_weights(rng, 120), [0, 0.02, 0.1, "auto"][seed % 4]
    model = Regressor(4, 0.5, band, groups, min_samples_leaf=6, max_bins=255).fit(X, y, weights)
    weights = np.ones(120) if weights is None else weights
    waves, are_repeats = brute_force.waves_of(groups, X.shape[1]), (weights % 1 == 0).all()
    least = 6 if are_repeats else 6 * weights[weights > 0].mean() * (1 - 1e-4)
    before, share = [np.average(y, weights=weights), *model.staged_predict(X)], None
    for (tree,), predicted in zip(model.trees_, before, strict=False):
        for node, rows in brute_force.rows_by_node(tree, X, np.flatnonzero(weights)).items():
            own = (y - predicted)[rows], weights[rows], "squared_error"
            assert tree.value[node, 0, 0] == pytest.approx(0.5 * np.average(own[0], weights=own[1]), abs=1e-9)
            cuts = brute_force.best_cuts(X[rows], *own, 1, least) if tree.depths[node] < 3 else []
            assert tree.is_split[node] == bool(cuts)
            if cuts:
                top = brute_force.pick(cuts, waves, 0)
                if band == "auto":
                    brute_force.set_errors(cuts, top, *own, are_repeats)
                share = share or (0 if band == "auto" else min(1, band / top.score))
                expected = brute_force.pick(cuts, waves, share * top.score)
                assert tree.feature[node] == expected.column
                assert tree.n_node_samples[tree.children_left[node]] == expected.left.sum()


def test_the_band_means_the_same_in_the_first_round_and_the_last():
    data = sample(4000, 48, "continuous")
    model = Regressor(120, 0.2, 0.05, data.groups).fit(data.X, data.risk)
    newest = [group[-1] for group in data.groups]
    early, late = (
        np.isin(np.concatenate([tree.uses()[1] for (tree,) in rounds]), newest).mean()
        for rounds in (model.trees_[:30], model.trees_[-30:])
    )
    assert 0.25 < early < 0.6
    assert 0.25 < late < 0.6
    scaled = Regressor(120, 0.2, 0.05, data.groups).fit(data.X, data.risk * 2.0**30)
    assert all(a.same_splits(b) for (a,), (b,) in zip(model.trees_, scaled.trees_, strict=True))


def test_it_stops_early_on_noise_and_scores_chance():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(4000, 10)), rng.integers(2, size=4000)
    model = Classifier(500, subsample=0.5, max_features="sqrt", n_iter_no_change=5, random_state=0)
    model.fit(X[:2000], y[:2000])
    assert model.n_estimators_ == model.validation_loss_.argmin() + 1 < 30
    assert roc_auc_score(y[2000:], model.decision_function(X[2000:])) == pytest.approx(0.5, abs=0.04)


def test_rows_of_zero_weight_change_nothing_under_subsampling():
    data = sample(900, 24, "continuous")
    model = Regressor(10, subsample=0.6, n_iter_no_change=20, random_state=1)
    masked = model.fit(data.X, data.risk, np.arange(900) < 600).predict(data.X)
    np.testing.assert_array_equal(masked, model.fit(data.X[:600], data.risk[:600]).predict(data.X))


def test_bins_hold_about_equal_numbers_beside_a_common_value():
    values = np.r_[np.zeros(5000), np.random.default_rng(0).exponential(size=5000), [np.nan] * 7]
    bins = Bins(values[:, None], np.arange(len(values)), 11)
    assert np.bincount(bins.codes[0, :, 0]).tolist() == [5000, *[500] * 10, 7]
    np.testing.assert_array_equal(
        bins.codes[0, :10_000, 0], np.searchsorted(bins.edges[0], values[:10_000].astype(np.float32))
    )
