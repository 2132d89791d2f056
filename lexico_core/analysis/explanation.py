"""Why a node was split as it was. The numbers come from the engine that grew the tree."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..engine.growing import Problem
from ..engine.tree import Floats, Indices
from ..models import LEXICO, MODELS, SKLEARN
from ..models.fitting import lexico_problem
from ..rules import TIE, Candidate, Contest
from ..splits import Question, Split, name_of, split_of
from ..study import Settings
from .fitted import FittedTree


@dataclass(frozen=True, eq=False)
class Explanation:
    fitted: FittedTree
    node: int
    problem: Problem
    unit: str
    rows: Indices  # the training people at the node
    candidates: list[Candidate]  # from the top score down
    winner: Candidate | None  # None at a leaf

    @property
    def top(self) -> Candidate | None:
        if self.winner and (not self.candidates or self.winner.score >= self.candidates[0].score - TIE):
            return self.winner
        return self.candidates[0] if self.candidates and self.candidates[0].score >= 0 else None

    @property
    def rule(self) -> list[str]:
        return self.fitted.rule(self.node)

    @cached_property
    def held_out(self) -> Indices:
        return self.fitted.rows_at(self.node, self.fitted.test)

    def split(self, candidate: Candidate) -> Split:
        return split_of(self.fitted.cohort, candidate.terms, candidate.threshold, candidate.missing_left)

    def question(self, candidate: Candidate) -> Question:
        if candidate is self.winner:
            return self.fitted.question(self.node)
        X = self.fitted.cohort.X
        return self.split(candidate).question(X[self.rows] if len(candidate.terms) > 1 else X)

    def values(self, candidate: Candidate) -> Floats:
        """The candidate's value for each training person at the node."""
        return self.split(candidate).values(self.fitted.cohort.X)[self.rows].astype(float)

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
        own, other = (self.split(candidate).feature.label for candidate in (winner, top))
        is_same = len(winner.terms) == len(top.terms) == 1 and own == other and top.wave >= 0
        rival = self.fitted.cohort.waves[int(top.wave)] if is_same else top.name
        contest = Contest(self.candidates, winner, top, rival, self.problem.waves.max(), self.unit)
        return self.fitted.rule_at(self.node).explain(contest)

    @property
    def stop_reason(self) -> str:
        limits, tree = self.problem.limits, self.fitted.tree
        if self.node in self.fitted.edits:
            return "it was made one by hand"
        if why := self.fitted.cohort.outcome.why_unsplittable(self.fitted.cohort.y[self.rows]):
            return why
        if tree.depths[self.node] >= (limits.max_depth or np.inf):
            return "it is as deep as the tree may grow"
        if len(self.rows) < max(limits.min_samples_split, 2 * limits.min_samples_leaf):
            return "there are too few people to split"
        if not self.candidates:
            return "no column can divide these people into large enough groups"
        if self.top is None:
            return "no split gains enough"
        return "a split here was pruned, or other splits used up the leaves allowed"


def explain(fitted: FittedTree, node: int, settings: Settings, problem: Problem | None = None) -> Explanation:
    """Score every candidate at a node. `problem` is what a lexicographic tree was grown from."""
    cohort, tree = fitted.cohort, fitted.tree
    if not 0 <= node < tree.node_count:
        raise ValueError(f"The tree has nodes 0 to {tree.node_count - 1}, not {node}.")
    if fitted.key != LEXICO.key:
        settings, problem = MODELS[fitted.key].as_ours(settings), None
    if fitted.key == SKLEARN.key:  # its draws are not known
        settings = replace(settings, max_features=None)
    problem = problem or lexico_problem(cohort, settings, fitted.train)
    rows, seed = fitted.rows_at(node, fitted.train), int(tree.seed[node])
    cuts, chosen = fitted.rule_at(node).survey(problem, tree, node, rows)
    candidates = []
    for cut in cuts:
        terms = problem.terms(cut["column"], seed)
        score = cut["score"] if cut["score"] >= 0 else np.nan
        place = cut["threshold"], cut["missing_left"], cut["column"], cut.get("allowance", 0.0)
        candidates.append(Candidate(name_of(cohort, terms), terms, cut["wave"], cut["gain"], score, *place))
    winner = candidates[chosen] if chosen >= 0 else None
    candidates.sort(key=lambda candidate: -candidate.score if candidate.score >= 0 else 1)
    unit = cohort.outcome.score_name(settings.criterion)[1]
    return Explanation(fitted, node, problem, unit, rows, candidates, winner)
