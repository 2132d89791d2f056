"""Between our trees and scikit-learn's. The only place that knows its private layout."""

from __future__ import annotations

from typing import Any

import numpy as np
from sklearn.base import is_classifier
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from sklearn.tree._tree import NODE_DTYPE
from sklearn.tree._tree import Tree as SklearnTree

from ..engine.tree import Indices, Tree

_OUR_NAMES = {"left_child": "children_left", "right_child": "children_right"}
_FITTED = ("n_features_in_", "feature_names_in_", "n_outputs_", "classes_", "n_classes_", "max_features_")


def to_sklearn(fitted: Any) -> DecisionTreeClassifier | DecisionTreeRegressor:
    twin = DecisionTreeClassifier() if is_classifier(fitted) else DecisionTreeRegressor()
    ours = fitted.get_params()
    twin.set_params(**{name: ours[name] for name in twin.get_params() if name in ours})
    twin.set_params(splitter="best", criterion=fitted.criterion.replace("gain_ratio", "entropy"))
    for name in _FITTED:
        if hasattr(fitted, name):
            setattr(twin, name, getattr(fitted, name))

    tree = fitted.tree_
    nodes = np.zeros(tree.node_count, dtype=NODE_DTYPE)
    for field in NODE_DTYPE.names:
        nodes[field] = getattr(tree, _OUR_NAMES.get(field, field))
    twin.tree_ = SklearnTree(tree.n_features, np.array([tree.value.shape[2]], dtype=np.intp), 1)
    twin.tree_.__setstate__(
        {"max_depth": tree.max_depth, "node_count": tree.node_count, "nodes": nodes, "values": tree.value}
    )
    return twin


def from_sklearn(theirs: SklearnTree, classes: Indices, n_values: int) -> Tree:
    """Their nodes as our tree. `classes` places their class columns among our `n_values`."""
    n_nodes = theirs.node_count
    value = np.zeros((n_nodes, 1, n_values))
    value[:, :, classes] = theirs.value
    names = (_OUR_NAMES.get(field, field) for field in NODE_DTYPE.names)
    return Tree(
        theirs.n_features,
        value=value,
        gain_given_up=np.zeros(n_nodes),
        next_change=np.full(n_nodes, np.inf),
        seed=np.zeros(n_nodes, dtype=np.uint64),
        term_columns=np.empty((n_nodes, 0), dtype=np.intp),
        term_weights=np.empty((n_nodes, 0)),
        **{name: np.array(getattr(theirs, name)) for name in names},
    )
