import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor, export_text
from sklearn.utils.estimator_checks import parametrize_with_checks

from lexico_core import LexicoDecisionTreeClassifier, LexicoDecisionTreeRegressor
from tests.random_cases import case

STROKE = pd.DataFrame(
    [[0, 1, 0, 1, 45, 1], [1, 1, 1, 1, 50, 0], [0, 0, 0, 0, 55, 1], [1, 1, 1, 1, 60, 0], [0, 1, 0, 1, 65, 1]],
    columns=["smoke_w1", "smoke_w2", "cholesterol_w1", "cholesterol_w2", "age", "gender"],
)
HAD_STROKE = [0, 1, 0, 1, 0]


@parametrize_with_checks([LexicoDecisionTreeClassifier(), LexicoDecisionTreeRegressor()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    "groups",
    [
        [(0, 1), (2, 3)],
        np.array([[0, 1], [2, 3]]),
        [["smoke_w1", "smoke_w2"], [None, "cholesterol_w2"]],
        {"smoke": ["smoke_w1", "smoke_w2"]},
    ],
)
def test_the_five_row_table_fits_perfectly(groups):
    model = LexicoDecisionTreeClassifier(features_group=groups).fit(STROKE, HAD_STROKE)
    assert list(model.predict(STROKE)) == HAD_STROKE
    assert list(model.feature_names_in_) == list(STROKE)
    assert (model.n_features_, model.n_classes_, model.n_outputs_, model.max_features_) == (6, 2, 1, 6)


@pytest.mark.parametrize(
    ("parameter", "value", "named"),
    [
        ("features_group", [[0, 9]], "9"),
        ("features_group", [[0, -2]], "-2"),
        ("features_group", [[0, 1], [1, 2]], "1 twice"),
        ("features_group", [["smoke_w1", "smoke_w9"]], "smoke_w9"),
        ("features_group", [0, 1], "one list"),
        ("features_group", [[0.5, 1]], "0.5"),
        ("threshold_gain", -0.1, "-0.1"),
        ("threshold_gain", np.nan, "nan"),
        ("criterion", "squared_error", "gain_ratio"),
        ("splitter", "random", "random"),
        ("max_depth", 0, "0"),
        ("min_samples_split", 1, "1"),
        ("min_samples_leaf", 1.0, "1.0"),
        ("max_features", "half", "half"),
        ("max_leaf_nodes", 1, "1"),
        ("class_weight", {0: -1, 1: 1}, "-1"),
        ("ccp_alpha", "0", "'0'"),
    ],
)
def test_a_bad_parameter_is_named(parameter, value, named):
    with pytest.raises(ValueError, match=f"{parameter}.*{named}"):
        LexicoDecisionTreeClassifier(**{parameter: value}).fit(STROKE, HAD_STROKE)


@pytest.mark.parametrize("labels", [["no", "yes"], [False, True], [-3.0, 8.0], pd.Categorical(["a", "b"])])
def test_any_label_type(labels):
    y = pd.Series(labels).iloc[HAD_STROKE]
    assert list(LexicoDecisionTreeClassifier().fit(STROKE, y).predict(STROKE)) == list(y)


def test_the_best_splitter_ignores_waves():
    X, y, groups = case(1)
    plain = LexicoDecisionTreeClassifier().fit(X, y).tree_
    assert LexicoDecisionTreeClassifier(0.2, groups, splitter="best").fit(X, y).tree_.same_splits(plain)
    assert not LexicoDecisionTreeClassifier(0.2, groups).fit(X, y).tree_.same_splits(plain)


def untied(seed):
    """Random weights and sizeable leaves leave no ties, so scikit-learn has one right answer."""
    rng = np.random.default_rng(seed)
    X = np.round(rng.normal(size=(600, 5)), 3)
    risk = X @ [1, 0.8, 0.5, 0.2, 0] + rng.normal(size=600) * 3
    X[rng.random(X.shape) < 0.1] = np.nan
    return X, risk, rng.uniform(0.5, 2, 600)


@pytest.mark.parametrize("criterion", ["entropy", "gini", "squared_error"])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"max_leaf_nodes": 9},
        {"ccp_alpha": 0.006},
        {"min_impurity_decrease": 0.005},
        {"min_weight_fraction_leaf": 0.08},
        {"min_samples_split": 0.2},
        {"class_weight": "balanced"},
        {"class_weight": {0: 3.5, 1: 1, 2: 0.4}},
    ],
)
def test_without_waves_it_is_scikit_learns_tree(criterion, options):
    X, risk, weights = untied(0)
    options = {"criterion": criterion, "min_samples_leaf": 0.04} | options
    if criterion == "squared_error":
        options.pop("class_weight", None)
        y, kinds = risk / 4, (LexicoDecisionTreeRegressor, DecisionTreeRegressor)
    else:
        y, kinds = np.digitize(risk, [-2, 1]), (LexicoDecisionTreeClassifier, DecisionTreeClassifier)
    ours, theirs = (kind(**options).fit(X, y, weights) for kind in kinds)
    assert (ours.get_depth(), ours.get_n_leaves()) == (theirs.get_depth(), theirs.get_n_leaves())
    predict = "predict" if criterion == "squared_error" else "predict_proba"
    np.testing.assert_allclose(getattr(ours, predict)(X), getattr(theirs, predict)(X))
    np.testing.assert_allclose(ours.feature_importances_, theirs.feature_importances_, atol=1e-12)
    our_path, their_path = (model.cost_complexity_pruning_path(X, y, weights) for model in (ours, theirs))
    np.testing.assert_allclose(our_path.ccp_alphas, their_path.ccp_alphas, atol=1e-12)
    np.testing.assert_allclose(our_path.impurities, their_path.impurities)


def test_each_alpha_on_the_path_prunes_its_own_link():
    X, risk, weights = untied(1)
    model = LexicoDecisionTreeClassifier(min_samples_leaf=10)
    path = model.cost_complexity_pruning_path(X, risk > 0, weights)
    for alpha, impurity in zip(path.ccp_alphas, path.impurities, strict=True):
        tree = model.set_params(ccp_alpha=alpha).fit(X, risk > 0, weights).tree_
        assert tree.costs()[~tree.is_split].sum() == pytest.approx(impurity)
    assert tree.node_count == 1


@pytest.mark.parametrize("kind", [LexicoDecisionTreeClassifier, LexicoDecisionTreeRegressor])
@pytest.mark.parametrize("seed", range(4))
def test_the_scikit_learn_twin_and_a_pickle_predict_alike(kind, seed):
    X, y, groups = case(seed, n_classes=3)
    model = kind(0.03, groups).fit(X, y)
    twin = model.to_sklearn()
    unseen = np.where(np.random.default_rng(seed).random(X.shape) < 0.2, np.nan, X[::-1])
    unseen[0] = np.nan_to_num(model.tree_.threshold[0], posinf=0)
    assert np.array_equal(model.apply(unseen), twin.apply(unseen))
    assert np.array_equal(model.predict(unseen), twin.predict(unseen))
    assert np.array_equal(model.predict(unseen), pickle.loads(pickle.dumps(model)).predict(unseen))
    assert (model.decision_path(unseen) != twin.decision_path(unseen)).nnz == 0
    assert f"feature_{model.tree_.feature[0]}" in export_text(twin)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("n_classes", [1, 2, 40])
def test_the_twin_keeps_labels_names_and_parameters(n_classes):
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 2)), columns=["a", "b"])
    model = LexicoDecisionTreeClassifier().fit(X, [f"class {i % n_classes}" for i in range(200)])
    twin = pickle.loads(pickle.dumps(model.to_sklearn()))
    assert np.array_equal(twin.predict(X), model.predict(X))
    assert np.allclose(twin.feature_importances_, model.feature_importances_)
    assert (twin.max_depth, twin.get_n_leaves()) == (None, model.get_n_leaves())


def test_grid_search_over_a_pipeline():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(400, 2))
    y = X[:, 0] > 0
    pipeline = make_pipeline(
        StandardScaler(), LexicoDecisionTreeClassifier(features_group=[[0, 1]], max_depth=1)
    )
    search = GridSearchCV(pipeline, {"lexicodecisiontreeclassifier__threshold_gain": [1.0, 0.0]}).fit(X, y)
    forced_onto_noise, free = search.cv_results_["mean_test_score"]
    assert forced_onto_noise < 0.6 < 0.98 < free


def test_an_edit_to_a_split_is_refused_and_not_ignored():
    X, y, _ = case(0)
    fitted = LexicoDecisionTreeClassifier(max_depth=2).fit(X, y)
    for tree in (fitted.tree_, pickle.loads(pickle.dumps(fitted)).tree_):
        with pytest.raises(ValueError, match="read-only"):
            tree.threshold[0] = 0
        with pytest.raises(AttributeError, match="read-only"):
            tree.threshold = tree.threshold + 1
