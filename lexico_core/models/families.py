"""Every model is a single tree, or a forest, or boosted."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from ..cohort.cohort import Cohort
from ..engine.tree import Indices, Tree
from ..study import Plan, Settings
from .boosted import lexico_boosting, sklearn_boosting
from .fitting import Choice, lexico_forest, lexico_trees, sklearn_forest, sklearn_tree


@dataclass(frozen=True)
class Family:
    label: str
    noun: str
    in_methods: str  # with a place for the number of trees
    size: str  # with a place for the depth
    differs_by: str  # from scikit-learn's, with recency off
    is_ensemble: bool  # it takes long, and its depth is not tuned
    grow: Callable[[Training, Sequence[Any]], list[list[Tree]]]  # a model for each threshold_gain
    grow_plain: Callable[[Training], list[Tree]]


TREES = Family(
    "Trees",
    "tree",
    "The trees",
    "depth {}",
    "",
    False,
    lambda t, choices: [[tree] for tree in lexico_trees(t.cohort, t.settings, t.rows, choices)],
    lambda t: [sklearn_tree(t.cohort, t.settings, t.rows)],
)
FORESTS = Family(
    "Forests",
    "forest",
    "Forests of {} full-depth trees",
    "full depth",
    "the random draws",
    True,
    lambda t, gains: lexico_forest(t.cohort, t.settings, t.rows, t.plan.n_trees).forests(gains),
    lambda t: sklearn_forest(t.cohort, t.settings, t.rows, t.plan.n_trees),
)
BOOSTING = Family(
    "Boosting",
    "boosted model",
    "Gradient-boosted models of {} rounds at a learning rate of 0.1, with HistGradientBoosting as "
    "scikit-learn's,",
    "trees of depth {}",
    "the way that HistGradientBoosting bins columns and scores splits",
    True,
    lambda t, gains: [lexico_boosting(t.cohort, t.settings, t.rows, t.plan.n_trees, gain) for gain in gains],
    lambda t: sklearn_boosting(t.cohort, t.settings, t.rows, t.plan.n_trees),
)
FAMILIES = TREES, FORESTS, BOOSTING


def family_of(plan: Plan) -> Family:
    return BOOSTING if plan.boosting else FORESTS if plan.forests else TREES


def with_family(plan: Plan, family: Family) -> Plan:
    return replace(plan, forests=family is FORESTS, boosting=family is BOOSTING)


@dataclass(frozen=True, eq=False)
class Training:
    """Some of a cohort's people, on whom models are fitted. A row that is listed twice counts twice."""

    cohort: Cohort
    settings: Settings
    plan: Plan
    rows: Indices

    def grow(self, thresholds: Sequence[Choice]) -> list[list[Tree]]:
        return family_of(self.plan).grow(self, thresholds)

    def at(self, threshold_gain: Choice) -> list[Tree]:
        return self.grow([threshold_gain])[0]

    @cached_property
    def ours(self) -> list[list[Tree]]:
        """At the study's threshold and at 0, grown together because they share most of their nodes."""
        return self.grow([self.settings.threshold_gain, 0.0])

    @property
    def theirs(self) -> list[Tree]:
        return family_of(self.plan).grow_plain(self)
