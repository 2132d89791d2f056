"""Why a node was split as it was. The numbers come from the engine that grew the tree."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from .. import text
from ..engine.growing import Problem
from ..engine.projections import projected
from ..engine.tree import Floats, Indices, Terms
from ..estimators.conversion import sklearn_criterion
from ..study import Settings
from .fitted import FittedTree
from .models import lexico_problem
from .words import Question, ask, name_of


@dataclass(frozen=True)
class Candidate:
    """A column, or a sum of columns, with its best cut at a node."""

    name: str
    terms: Terms
    wave: float  # -1 if it is static
    gain: float
    score: float  # NaN if it does not compete
    threshold: float
    missing_left: bool
    number: int  # by which the engine knows it


@dataclass(frozen=True, eq=False)
class Explanation:
    fitted: FittedTree
    node: int
    problem: Problem
    threshold_gain: float | None  # None for scikit-learn's tree
    unit: str
    rows: Indices  # the training people at the node
    candidates: list[Candidate]  # from the top score down
    winner: Candidate | None  # None at a leaf

    @property
    def top(self) -> Candidate | None:
        if self.winner and (not self.candidates or self.winner.score >= self.candidates[0].score - 1e-12):
            return self.winner
        return self.candidates[0] if self.candidates and self.candidates[0].score >= 0 else None

    @property
    def rule(self) -> list[str]:
        return self.fitted.rule(self.node)

    @cached_property
    def held_out(self) -> Indices:
        return self.fitted.rows_at(self.node, self.fitted.test)

    def question(self, candidate: Candidate) -> Question:
        if candidate is self.winner:
            return self.fitted.question(self.node)
        X = self.fitted.cohort.X[self.rows] if len(candidate.terms) > 1 else None
        return ask(self.fitted.cohort, candidate.terms, candidate.threshold, candidate.missing_left, X)

    def values(self, candidate: Candidate) -> Floats:
        """The candidate's value for each training person at the node."""
        return projected(self.fitted.cohort.X, candidate.terms)[self.rows].astype(float)

    def gain_curve(self, candidate: Candidate) -> tuple[Floats, Floats]:
        """Each allowed cut and its gain. An infinite cut is missing against present."""
        seed = self.fitted.tree.seed[self.node]
        thresholds, gains, _ = self.problem.splitter().gain_curve(self.rows, seed, candidate.number)
        return thresholds, gains

    @property
    def sentence(self) -> str:
        winner, top = self.winner, self.top
        if winner is None or top is None:
            return f"This is a leaf: {self.stop_reason}."
        if winner is top:
            return self._why_the_top_won(winner)
        given_up = self._amount(top.score - winner.score)
        if self.threshold_gain is None:
            return f"scikit-learn took {winner.name}, {given_up} below {top.name}, which it did not see."
        own, other = (self.fitted.cohort.features[c.terms[0][0]] for c in (winner, top))
        is_same = len(winner.terms) == len(top.terms) == 1 and own.subject == other.subject
        rival = self.fitted.cohort.waves[int(top.wave)] if is_same else top.name
        return f"{winner.name} was chosen over {rival}, giving up {given_up} of {self._allowance}."

    def _why_the_top_won(self, winner: Candidate) -> str:
        tied = [c.name for c in self.candidates if c.name != winner.name and c.score >= winner.score - 1e-12]
        lead = f"{winner.name} has the top score, {self._amount(winner.score)}"
        if tied:
            lead += f", tied with {text.listed(tied, 2)}"
        if self.threshold_gain is None:
            return f"{lead}; scikit-learn {'settles a tie at random' if tied else 'always takes the top'}."
        if winner.wave < 0:
            return f"{lead}. It is static, and a static leader always wins."
        if winner.wave == self.problem.waves.max():
            return f"{lead}, and it is from the newest wave."
        newer = next((c for c in self.candidates if c.wave > winner.wave and c.score > 0), None)
        if newer is None:
            return f"{lead}, and nothing newer competes."
        gap = self._amount(winner.score - newer.score)
        return f"{lead}. The best newer one, {newer.name}, is {gap} behind: more than {self._allowance}."

    @property
    def _allowance(self) -> str:
        return f"the {self.threshold_gain:.3g} allowed"

    @property
    def stop_reason(self) -> str:
        limits, tree = self.problem.limits, self.fitted.tree
        if np.ptp(self.fitted.cohort.y[self.rows]) == 0:
            return "everyone here has the same outcome"
        if tree.depths[self.node] >= (limits.max_depth or np.inf):
            return "it is as deep as the tree may grow"
        if len(self.rows) < max(limits.min_samples_split, 2 * limits.min_samples_leaf):
            return "there are too few people to split"
        if not self.candidates:
            return "no column can divide these people into large enough groups"
        if self.top is None:
            return "no split gains enough"
        return "a split here was pruned, or other splits used up the leaves allowed"

    def _amount(self, score: float) -> str:
        return f"{np.format_float_positional(score, 2, fractional=False, trim='-')} {self.unit}".strip()


def explain(fitted: FittedTree, node: int, settings: Settings, problem: Problem | None = None) -> Explanation:
    """Score every candidate at a node. `problem` is what a lexicographic tree was grown from."""
    cohort, tree = fitted.cohort, fitted.tree
    if not 0 <= node < tree.node_count:
        raise ValueError(f"The tree has nodes 0 to {tree.node_count - 1}, not {node}.")
    is_ours = fitted.key == "lexico"
    if not is_ours:
        criterion = sklearn_criterion(settings.criterion)
        settings, problem = replace(settings, criterion=criterion, splits="single", max_features=None), None
    problem = problem or lexico_problem(cohort, settings, fitted.train)
    rows, seed = fitted.rows_at(node, fitted.train), int(tree.seed[node])
    cuts, chosen = problem.splitter().survey(rows, seed, settings.threshold_gain)
    candidates = []
    for cut in cuts:
        terms = problem.terms(cut["column"], seed)
        score = cut["score"] if cut["score"] >= 0 else np.nan
        place = cut["threshold"], cut["missing_left"], cut["column"]
        candidates.append(Candidate(name_of(cohort, terms), terms, cut["wave"], cut["gain"], score, *place))
    winner = None
    if tree.is_split[node] and is_ours:
        winner = candidates[chosen]
    elif tree.is_split[node]:
        winner = next((c for c in candidates if c.number == tree.feature[node]), None)
        if winner is not None:  # among equal cuts of a column, scikit-learn may take another
            own = replace(
                winner, threshold=tree.threshold[node], missing_left=bool(tree.missing_go_to_left[node])
            )
            candidates[candidates.index(winner)] = winner = own
    candidates.sort(key=lambda candidate: -candidate.score if candidate.score >= 0 else 1)
    unit = "bits" if settings.criterion == "entropy" and not cohort.is_regression else ""
    threshold_gain = settings.threshold_gain if is_ours else None
    return Explanation(fitted, node, problem, threshold_gain, unit, rows, candidates, winner)
