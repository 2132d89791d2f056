"""An outcome that is the time to an event.

A prediction is the logarithm of the relative rate, followed by the risk at even steps up to the horizon.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from .. import text
from ..engine.concordance import concordance
from ..engine.tree import Floats, Indices, Mask, Tree
from ..estimators.bagging import mean_prediction
from ..estimators.curves import FollowUp
from ..estimators.plain_survival import PlainSurvivalForest, PlainSurvivalTree
from ..estimators.survival import LexicoSurvivalForest, LexicoSurvivalTree, log_rate
from ..study import Question
from . import time_measures
from .base import Estimators, Leaf, OutcomeType, Values
from .classes import Classes
from .events import COMPETING, EVENT, roles_of
from .measures import mean, ratio

N_STEPS = 20
Y_TYPE = np.dtype([("event", bool), ("time", float), ("competing", bool)])


def follow_up(y: Values, weights: Floats | None = None) -> FollowUp:
    return FollowUp(y["event"], y["time"], y["competing"], weights)


@dataclass(frozen=True, eq=False)
class TimeToEvent(OutcomeType):
    event: str
    competing: tuple[str, ...] = ()
    landmark: float = 0.0
    since: str = ""  # the landmark in words
    horizon: float = 1.0
    within: str = ""  # the horizon in words
    unit: str = ""
    everyone: Values = field(default_factory=lambda: np.empty(0, Y_TYPE))  # from whom censoring is estimated
    weights: Floats | None = None  # theirs

    tasks: ClassVar = {"time": "Time until it happens"}
    estimators = Estimators(LexicoSurvivalTree, LexicoSurvivalForest, PlainSurvivalTree, PlainSurvivalForest)
    fixed_settings: ClassVar = {"splits": "single", "criterion": "entropy", "class_weight": None}
    fixed_parameters: ClassVar = {"criterion": "poisson"}
    in_legend = "A leaf's events are counted over all follow-up."
    measures: ClassVar = {
        "c_index": "Concordance",
        "uno_c_index": "Uno's concordance",
        "horizon_auc": "AUC at the horizon",
        "integrated_brier": "Integrated Brier score",
        "observed_over_expected": "Observed ÷ expected risk",
    }
    regression = "Poisson"
    headline = "c_index", "horizon_auc"
    plots = frozenset({"class sizes", "survival curve"})
    giveaway = "entropy", 0.7
    has_strata = True
    disagreement = "They give different risks for {}."
    n_values, positive = 1 + N_STEPS, N_STEPS
    strata_names = "no event", "event"
    in_methods = (
        "Both were full-likelihood survival trees (LeBlanc and Crowley, 1992), with each person's "
        "Nelson-Aalen cumulative hazard as exposure; scikit-learn's was its Poisson regression tree. A "
        "leaf's risk is its Aalen-Johansen estimate, which without competing events is one minus "
        "Kaplan-Meier's. Concordance is Harrell's; "
        "the other scores are weighted for censoring and reach to the horizon."
    )

    read = staticmethod(Classes.read)

    @staticmethod
    def settle(values: Floats, classes: tuple[str, ...], question: Question) -> tuple[Indices, TimeToEvent]:
        """Each person's role, as in `events.py`. The times are added once the landmark is known."""
        places = values.astype(np.intp)
        sizes = np.bincount(places, minlength=len(classes))
        roles = roles_of(classes, sizes, question.column, question.positive)
        competing = tuple(classes[place] for place in np.flatnonzero((roles == COMPETING) & (sizes > 0)))
        return roles[places], TimeToEvent(classes[np.argmax(roles == EVENT)], competing)

    @cached_property
    def steps(self) -> Floats:
        return np.linspace(0, self.horizon, N_STEPS + 1)[1:]

    @cached_property
    def _cohort(self) -> FollowUp:
        return follow_up(self.everyone, self.weights)

    @property
    def positive_name(self) -> str:
        return self.event

    def target(self, name: str) -> str:
        since = f" for those still at risk at {self.since}" if self.since else ""
        return f"the time until {name} is {self.event}{since}, as the risk within {self.within}"

    @property
    def remark(self) -> str:
        others = "them as competing events" if len(self.competing) > 1 else "it as a competing event"
        said = (
            f"The trees treat {text.quoted(self.competing)} as censoring, and the risks allow for {others}."
        )
        return said if self.competing else ""

    def strata(self, y: Values) -> Indices:
        return y["event"].astype(np.intp)

    def tendencies(self, y: Values, weights: Floats) -> Floats:
        """The martingale residual: the event, less the events that were to be expected."""
        return (y["event"] - follow_up(y).exposure(weights))[:, None]

    def score_name(self, criterion: str) -> tuple[str, str]:
        return "the log-likelihood gained a person, in bits", "bits"

    def why_unsplittable(self, y: Values) -> str | None:
        return "each side of a split needs an event" if y["event"].sum() < 2 else None

    def node_values(self, tree: Tree, leaves: Indices, y: Values, weights: Floats) -> Floats:
        people, nodes = follow_up(y, weights), leaves
        risks = np.zeros((tree.node_count, N_STEPS))
        for depth in range(tree.max_depth, -1, -1):
            is_here = tree.depths[nodes] == depth
            risks += people.steps("incidence", nodes, tree.node_count, self.steps, is_here * 1.0).toarray()
            nodes = np.where(is_here, tree.parents[nodes], nodes)
        return np.column_stack([log_rate(tree.value[:, 0]), risks.cumsum(axis=1).clip(max=1)])

    def predict(
        self, trees: Sequence[Tree], X: Floats, everyone: Floats, y: Values, weights: Floats, train: Indices
    ) -> Floats:
        people, known = follow_up(y[train], weights[train]), everyone[train]
        risks = sum(people.incidence(t.apply(known), t.node_count, self.steps)[t.apply(X)] for t in trees)
        return np.column_stack([mean_prediction(trees, X, link=log_rate), risks / len(trees)])

    def performance(
        self, y: Values, predicted: Floats, votes: Floats | None = None, weights: Floats | None = None
    ) -> dict[str, float]:
        people, rate, risks = follow_up(y, weights), predicted[:, 0], predicted[:, 1:]
        cases, controls = time_measures.cases_and_controls(people, self._cohort, self.steps)
        return {
            "c_index": concordance(people.event, people.time, rate, weights),
            "uno_c_index": time_measures.uno(people, rate, self._cohort, self.horizon),
            "horizon_auc": time_measures.auc_at(cases[:, -1], controls[:, -1], risks[:, -1]),
            "integrated_brier": time_measures.integrated_brier(cases, controls, risks, self.steps),
            "observed_over_expected": ratio(self.observed(y, weights), mean(risks[:, -1], weights)),
        }

    def main_score(self, trees: Sequence[Tree], X: Floats, y: Values, weights: Floats) -> float:
        return concordance(y["event"], y["time"], mean_prediction(trees, X, link=log_rate)[:, 0], weights)

    def main_scores(self, tree: Tree, leaves: Indices, y: Values, is_leaf: Mask, weights: Floats) -> Floats:
        ends = np.tile(np.arange(tree.node_count), (len(is_leaf), 1))
        for level in tree.levels[1:]:
            above = ends[:, tree.parents[level]]
            ends[:, level] = np.where(np.take_along_axis(is_leaf, above, axis=1), above, level)
        return np.array(
            [concordance(y["event"], y["time"], tree.value[end[leaves], 0, 0], weights) for end in ends]
        )

    def regress(self, X: Floats, y: Values, weights: Floats, new: Floats) -> Floats:
        """Proportional hazards, as a Poisson regression on the trees' exposures."""
        from sklearn.linear_model import PoissonRegressor

        exposure, rates = follow_up(y).exposure(weights), np.ones(len(new))
        if y["event"].any():
            model = PoissonRegressor(alpha=10 / (weights @ exposure), max_iter=1000)
            rates = model.fit(X, y["event"] / exposure, weights * exposure).predict(new)
        usual = np.minimum(self.curve(y, self.steps, weights), 1 - 1e-9)
        return np.column_stack([log_rate(rates), 1 - (1 - usual) ** rates[:, None]])

    def curve(self, y: Values, times: Floats, weights: Floats | None = None) -> Floats:
        """A group's risk at these times."""
        if not len(y):
            return np.full(len(times), np.nan)
        return follow_up(y, weights).incidence(np.zeros(len(y), dtype=np.intp), 1, times)[0]

    def observed(self, y: Values, weights: Floats | None = None) -> float:
        return float(self.curve(y, self.steps[-1:], weights)[0])

    def observation(self, y: Any) -> str:
        ending = self.event if y["event"] else "a competing event" if y["competing"] else f"not {self.event}"
        return f"{ending} after {text.rounded(y['time'], 5)} {self.unit}".strip()

    def decisions(self, votes: Floats) -> Floats:
        return votes[:, -1]

    def differ(self, votes: Floats, others: Floats, y: Values) -> Mask:
        return np.abs(votes - others)[:, -1] > 1e-9

    def halves(self, y: Values) -> tuple[Indices, tuple[str, ...]]:
        return self.strata(y), self.strata_names

    def prediction(self, value: Floats) -> str:
        return f"{value[-1]:.0%} risk"

    def vague_prediction(self, value: Floats) -> str:
        return "higher risk" if value[0] > 0 else "lower risk"

    def headcount(self, value: Floats, counts: Floats) -> str:
        return f", {text.counted(int(counts[1]), 'event')}, {self.prediction(value)} within {self.within}"

    def leaf(self, tree: Tree, node: int, values: Floats, counts: Floats, shown: Mask) -> Leaf:
        risks, events = np.r_[0, values[node, 1:]], text.counted(int(counts[1]), "event")
        curve = risks if self.competing else 1 - risks
        return Leaf(events, np.array([1 - risks[-1], risks[-1]]), 1, 0.4 * risks[-1], curve)

    @property
    def shades(self) -> tuple[str | None, ...]:
        return None, f"risk in {self.within}"

    def describe(self, y: Values, name: str) -> dict[str, str]:
        risk = f"{self.observed(y):.0%}" if len(y) else "–"
        return {"Events": f"{y['event'].sum():,}", f"Risk within {self.within}": risk}
