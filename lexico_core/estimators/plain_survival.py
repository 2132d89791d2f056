"""Stock scikit-learn on a time to an event: its Poisson tree, on events over exposure."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.tree import DecisionTreeRegressor

from ..engine.tree import Floats, Matrix
from .conversion import from_sklearn
from .inputs import as_follow_up


class PlainSurvivalTree:
    """Its `tree_` is in the units of `LexicoSurvivalTree`'s. The parameters go to scikit-learn."""

    def __init__(self, **parameters: Any) -> None:
        self.parameters = parameters

    def fit(self, X: Matrix, y: Any, weights: Floats | None = None) -> Self:
        followed, weights = as_follow_up(y, len(X)), np.ones(len(X)) if weights is None else weights
        return self.fit_exposed(X, followed.event, followed.exposure(weights), weights)

    def fit_exposed(self, X: Matrix, event: Any, exposure: Floats, weights: Floats) -> Self:
        # At this scale its ccp_alpha and min_impurity_decrease are in bits a person, as ours are.
        scale = weights.sum() * np.log(2) / (weights @ exposure)
        rates, exposures = _exact_ratios(event * weights, weights * exposure * scale)
        if not rates.any():  # it refuses a sample without events, and one constant rate gives the same leaf
            rates = np.full(len(X), np.finfo(float).tiny)
        model = DecisionTreeRegressor(**self.parameters).fit(X, rates, exposures)
        tree = from_sklearn(model.tree_, np.zeros(1, dtype=np.intp), 1)
        people = tree.tally(tree.apply(X), None, weights)[:, 0]
        self.tree_ = replace(
            tree,
            value=tree.value * scale,
            impurity=np.nan_to_num(tree.costs(), posinf=0) * people[0] / people,
            weighted_n_node_samples=people,
        )
        return self


class PlainSurvivalForest:
    """Such trees on bootstrap samples. scikit-learn's own forest would draw people by their exposure."""

    def __init__(
        self, n_trees: int, random_state: int, max_features: Any = "sqrt", **parameters: Any
    ) -> None:
        self.n_trees, self.seed = n_trees, random_state
        self.parameters = parameters | {"max_features": max_features}

    def fit(self, X: Matrix, y: Any, weights: Floats | None = None) -> Self:
        followed, weights = as_follow_up(y, len(X)), np.ones(len(X)) if weights is None else weights
        exposure, generator = followed.exposure(weights), np.random.default_rng(self.seed)
        self.estimators_ = []
        for _ in range(self.n_trees):
            counts = generator.multinomial(len(X), weights / weights.sum()).astype(float)
            tree = PlainSurvivalTree(random_state=generator.integers(2**31 - 1), **self.parameters)
            drawn = counts > 0
            self.estimators_.append(
                tree.fit_exposed(X[drawn], followed.event[drawn], exposure[drawn], counts[drawn])
            )
        return self


def _exact_ratios(events: Floats, exposures: Floats) -> tuple[Floats, Floats]:
    """Nudge the last digits until rate times exposure gives the events back exactly.

    Otherwise rounding leaves a trace of an event on a side that has none, and scikit-learn allows the cut.
    """
    for _ in range(50):
        is_off = events / exposures * exposures != events
        if not is_off.any():
            break
        exposures = np.where(is_off, exposures * (1 + 2**-40), exposures)
    return events / exposures, exposures
