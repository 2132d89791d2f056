"""Every model is a single tree, or every model is a forest."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from ..cohort.cohort import Cohort
from ..engine.tree import Indices, Tree
from ..study import Plan, Settings
from .fitting import lexico_forest, lexico_problem, sklearn_forest, sklearn_tree


@dataclass(frozen=True)
class Family:
    noun: str
    in_methods: str  # with a place for the number of trees
    is_ensemble: bool  # its trees grow to full depth, and take long
    grow: Callable[[Training, Sequence[float]], list[list[Tree]]]  # a model for each threshold_gain
    grow_plain: Callable[[Training], list[Tree]]


TREES = Family(
    "tree",
    "The trees",
    False,
    lambda t, gains: [[tree] for tree in lexico_problem(t.cohort, t.settings, t.rows).trees(gains)],
    lambda t: [sklearn_tree(t.cohort, t.settings, t.rows)],
)
FORESTS = Family(
    "forest",
    "Forests of {} full-depth trees",
    True,
    lambda t, gains: lexico_forest(t.cohort, t.settings, t.rows, t.plan.n_trees).forests(gains),
    lambda t: sklearn_forest(t.cohort, t.settings, t.rows, t.plan.n_trees),
)


def family_of(plan: Plan) -> Family:
    return FORESTS if plan.forests else TREES


@dataclass(frozen=True, eq=False)
class Training:
    """Some of a cohort's people, on whom models are fitted. A row that is listed twice counts twice."""

    cohort: Cohort
    settings: Settings
    plan: Plan
    rows: Indices

    def grow(self, thresholds: Sequence[float]) -> list[list[Tree]]:
        return family_of(self.plan).grow(self, thresholds)

    def at(self, threshold_gain: float) -> list[Tree]:
        return self.grow([threshold_gain])[0]

    @cached_property
    def ours(self) -> list[list[Tree]]:
        """At the study's threshold and at 0, grown together because they share most of their nodes."""
        return self.grow([self.settings.threshold_gain, 0.0])

    @property
    def theirs(self) -> list[Tree]:
        return family_of(self.plan).grow_plain(self)
