"""Between our trees and scikit-learn's. Only `to_sklearn` touches its private layout."""

from __future__ import annotations

from typing import Any

import numpy as np
from sklearn.base import is_classifier
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from ..engine.tree import Indices, Tree

_ARRAYS = (
    "children_left",
    "children_right",
    "feature",
    "threshold",
    "missing_go_to_left",
    "impurity",
    "n_node_samples",
    "weighted_n_node_samples",
)
_PRIVATE_NAMES = {"children_left": "left_child", "children_right": "right_child"}
_FITTED = ("feature_names_in_", "classes_", "max_features_")


def sklearn_criterion(criterion: str) -> Any:
    """scikit-learn has no gain ratio, and uses information gain in its place."""
    return "entropy" if criterion == "gain_ratio" else criterion


def to_sklearn(fitted: Any) -> DecisionTreeClassifier | DecisionTreeRegressor:
    """Fit a stump and overwrite it, so that whatever else a version keeps in a node or a model is there."""
    tree = fitted.tree_
    twin = (
        DecisionTreeClassifier(max_depth=1) if is_classifier(fitted) else DecisionTreeRegressor(max_depth=1)
    )
    labels = np.arange(tree.value.shape[2] if is_classifier(fitted) else 2).repeat(2)
    twin.fit(np.outer(labels, np.ones(tree.n_features)), labels)

    make, arguments, state = twin.tree_.__reduce__()
    nodes = state["nodes"][np.where(tree.is_split, 0, -1)]  # copies of the stump's root and of a leaf
    for name in _ARRAYS:
        nodes[_PRIVATE_NAMES.get(name, name)] = getattr(tree, name)
    twin.tree_ = make(*arguments)  # a filled one would not make room for more nodes
    twin.tree_.__setstate__(
        state | {"max_depth": tree.max_depth, "node_count": len(nodes), "nodes": nodes, "values": tree.value}
    )

    ours = fitted.get_params()
    twin.set_params(**{name: ours[name] for name in twin.get_params() if name in ours})
    twin.set_params(splitter="best", criterion=sklearn_criterion(fitted.criterion))
    for name in _FITTED:
        if hasattr(fitted, name):
            setattr(twin, name, getattr(fitted, name))
    return twin


def from_sklearn(theirs: Any, classes: Indices, n_values: int) -> Tree:
    """Their `tree_` as our tree. `classes` places their class columns among our `n_values`."""
    n_nodes = theirs.node_count
    value = np.zeros((n_nodes, 1, n_values))
    value[:, :, classes] = theirs.value
    arrays = {name: np.array(getattr(theirs, name)) for name in _ARRAYS}
    arrays["impurity"] = np.maximum(arrays["impurity"], 0)  # their variance can round to below zero
    return Tree.on_single_columns(
        theirs.n_features,
        value=value,
        gain_given_up=np.zeros(n_nodes),
        next_change=np.full(n_nodes, np.inf),
        seed=np.zeros(n_nodes, dtype=np.uint64),
        **arrays,
    )
