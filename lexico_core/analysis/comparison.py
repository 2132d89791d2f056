"""The two trees on the same people, and the places where they part."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from .. import text
from ..cohort.cohort import Cohort
from ..engine.growing import Problem
from ..engine.tree import Indices, Tree
from ..models import AUTOMATIC_BAND, LEXICO, PENALISED, SKLEARN, ZERO
from ..models.styles import SINGLE, style_of
from ..rules import lexicographic
from ..study import Settings
from .fitted import FittedTree
from .recency import measure_name

Cause = Literal["recency", "tie", "criterion", "draw", "oblique", "size", "precision", "edit", "band", "time"]
CAUSES: dict[Cause, str] = {
    "recency": "the lexicographic tree gave up gain for a newer wave",
    "tie": "the gains are equal, and the trees settle that differently",
    "criterion": "scikit-learn has no gain ratio",
    "draw": "the trees drew different columns to choose from",
    "oblique": "the trees choose among different kinds of split",
    "edit": "the lexicographic tree was changed by hand",
    "band": "the automatic band lets another wave win",
    "time": "the time-penalised tree prefers earlier waves, and never goes back in time",
    "size": "a limit on the tree's size stopped one of them here",
    "precision": "scikit-learn cannot split values less than 1e-7 apart",
}
_CAUSE_BESIDE: dict[str, Cause] = {ZERO.key: "recency", AUTOMATIC_BAND.key: "band", PENALISED.key: "time"}
# Gains here come from impurities in floating point, which are rougher than the engine's own scores.
_EQUAL = 1e-9


@dataclass(frozen=True)
class Difference:
    """Two nodes with the same people, split differently."""

    lexico: int
    other: int
    cause: Cause

    def node(self, key: str) -> int:
        return self.lexico if key == LEXICO.key else self.other


@dataclass(frozen=True, eq=False)
class Comparison:
    settings: Settings
    problem: Problem  # what the lexicographic tree was grown from
    lexico: FittedTree
    other: FittedTree  # of the model that `settings.beside` names
    unedited: FittedTree | None = None  # the lexicographic tree before any edits

    @property
    def cohort(self) -> Cohort:
        return self.lexico.cohort

    @property
    def trees(self) -> dict[str, FittedTree]:
        return {LEXICO.key: self.lexico, self.other.key: self.other}

    @property
    def sklearn(self) -> FittedTree:
        return self.trees[SKLEARN.key]

    @cached_property
    def for_sharing(self) -> Comparison:
        """The same trees, without small counts and rare categories."""
        if self.lexico.is_shared:
            return self
        return replace(self, lexico=self.lexico.for_sharing, other=self.other.for_sharing)

    @property
    def differences(self) -> list[Difference]:
        return self._walk[0]

    def shared(self, key: str) -> set[int]:
        """A tree's nodes that the other tree has too, with the same people and the same split."""
        return {ours if key == LEXICO.key else theirs for ours, theirs in self._walk[1]}

    @cached_property
    def _walk(self) -> tuple[list[Difference], list[tuple[int, int]]]:
        ours, theirs, train = self.lexico.tree, self.other.tree, self.lexico.train
        # Two nodes hold the same people if the sums of the people's random tags agree.
        tags = np.random.default_rng(0).integers(1, 2**53 // (len(train) + 1), len(train)).astype(float)
        our_tag, their_tag = (
            fitted.tree.tally(fitted.leaves[train], None, tags)[:, 0] for fitted in (self.lexico, self.other)
        )
        differences, shared, pairs = [], [], [(0, 0)]
        for a, b in pairs:
            below = []
            if ours.is_split[a] and theirs.is_split[b]:
                below = [
                    (int(mine), int(other))
                    for mine in (ours.children_left[a], ours.children_right[a])
                    for other in (theirs.children_left[b], theirs.children_right[b])
                    if our_tag[mine] == their_tag[other]
                ]
            both_leaves = not ours.is_split[a] and not theirs.is_split[b]
            if both_leaves or (below and self._subject(ours, a) == self._subject(theirs, b)):
                shared.append((a, b))
            else:
                differences.append(Difference(a, b, self._cause(a, b)))
            pairs += below
        return differences, shared

    def _subject(self, tree: Tree, node: int) -> object:
        """Several columns of the matrix may stand for one unordered variable."""
        return [(self.cohort.features[column].column, weight) for column, weight in tree.terms(node)]

    def _cause(self, a: int, b: int) -> Cause:
        ours, theirs, problem = self.lexico.tree, self.other.tree, self.problem
        if a in self.lexico.edits:
            return "edit"
        is_oblique = problem.projector is not None or bool(problem.derived)
        draws = (problem.limits.max_features or 0) < problem.prepared.n_columns
        by_ratio = self.settings.criterion == "gain_ratio"
        own_cause = _CAUSE_BESIDE.get(self.other.key)
        if not ours.is_split[a] or not theirs.is_split[b]:
            if self.settings.max_leaf_nodes or self.settings.ccp_alpha:
                return "size"
            if own_cause:
                return own_cause
            return "oblique" if is_oblique else "draw" if draws else "precision"
        our_gain, their_gain = self.lexico.gain(a), self.other.gain(b)
        given_up = ours.gain_given_up[a]
        top_gain = our_gain + given_up
        if by_ratio and given_up:
            cuts, top = problem.splitter().survey(self.lexico.rows_at(a, self.lexico.train), ours.seed[a], 0)
            top_gain = cuts[top]["gain"]
        if abs(top_gain - their_gain) <= _EQUAL:
            return "recency" if given_up else "tie"
        if own_cause:
            return own_cause
        if is_oblique or draws or by_ratio:
            return "oblique" if is_oblique else "draw" if draws else "criterion"
        return "recency" if given_up else "precision"

    @property
    def on_edits(self) -> str:
        """What the edits cost."""
        if not self.lexico.edits or self.unedited is None:
            return ""
        key = self.cohort.outcome.main_measure
        before, now = (text.fixed(fitted.scores[key]) for fitted in (self.unedited, self.lexico))
        return (
            f"The lexicographic tree has {text.counted(len(self.lexico.edits), 'edit')} by hand. "
            f"Its held-out {text.within_a_sentence(measure_name(self.cohort, key))} went from "
            f"{before} to {now}, and is no longer independent of the tree. "
            "Cross-validation is of the rule, without edits."
        )

    def counterpart(self, key: str, node: int) -> int:
        """The other tree's node whose training people are most nearly the same."""
        own, other = (self.lexico, self.other) if key == LEXICO.key else (self.other, self.lexico)
        rows = own.rows_at(node, own.train)
        common = other.tree.tally(other.leaves[rows])[:, 0]
        return int(np.argmax(common / (len(rows) + other.tree.n_node_samples - common)))

    @cached_property
    def disagreements(self) -> Indices:
        """The people, in training or held out, for whom the trees predict differently."""
        ours, theirs = (fitted.values[fitted.leaves] for fitted in self.trees.values())
        return np.flatnonzero(self.cohort.outcome.differ(ours, theirs, self.cohort.y))

    @property
    def table(self) -> list[list[str]]:
        """A heading, then both trees' held-out scores and recency."""
        rows = [
            [measure_name(self.cohort, name), *(text.fixed(f.scores[name]) for f in self.trees.values())]
            for name in self.lexico.scores
        ]
        return [
            [f"{len(self.lexico.test):,} held out", *(fitted.title for fitted in self.trees.values())],
            *rows,
        ]

    @cached_property
    def summary(self) -> str:
        """One sentence on where the trees part, and why."""
        causes = Counter(difference.cause for difference in self.differences)
        told = _tell(causes, [difference.lexico for difference in self.differences] == [0])
        is_plain = self.other.key in (SKLEARN.key, ZERO.key) and style_of(self.settings) is SINGLE
        if is_plain and not causes["recency"] and not self.lexico.edits:
            outlook = lexicographic(self.settings.threshold_gain).outlook(self.problem)
            if not causes:
                return f"The trees are identical; {outlook}."
            return f"The trees part {told}, and never for recency; {outlook}."
        if not causes:
            return "The trees are identical."
        ours, theirs = (fitted.scores["newest_wave_share"] for fitted in self.trees.values())
        if np.isnan(ours + theirs) or ours == theirs:
            return f"The trees part {told}."
        whose = "scikit-learn's" if self.other.key == SKLEARN.key else "the other's"
        return (
            f"The trees part {told}; the newest wave has {ours:.0%} of the lexicographic tree's wave splits "
            f"and {theirs:.0%} of {whose}."
        )


def _tell(causes: Counter[Cause], at_root: bool) -> str:
    phrases = {
        "recency": "for a newer wave",
        "tie": "over a tie",
        "criterion": "over the criterion",
        "draw": "over the drawn columns",
        "oblique": "over the kind of split",
        "edit": "over an edit",
        "band": "over the band",
        "time": "over the order in time",
        "size": "over the size limit",
        "precision": "over tiny differences in values",
    }
    places = "at the root" if at_root else f"in {text.counted(causes.total(), 'place')}"
    if len(causes) == 1:
        return f"{places}, {phrases[next(iter(causes))]}"
    parts = [f"{count:,} {phrases[cause]}" for cause, count in causes.most_common()]
    return f"{places}: {text.all_of(parts)}"
