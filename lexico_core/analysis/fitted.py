"""A tree together with the people it was grown on."""

from __future__ import annotations

import itertools
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from .. import text
from ..cohort.cohort import Cohort
from ..engine.tree import Floats, Indices, Mask, Tree, distinct_rows
from ..models import LEXICO
from ..models.fitting import lexico_problem, plain_risks, predictions, votes_at
from ..outcomes.base import Leaf
from ..rules import ByHand, Rule, lexicographic
from ..splits import Question, Split, split_of
from ..splits.paths import Step, simplified
from ..study import Edit, Settings
from .disclosure import HIDDEN, HiddenNodes
from .recency import recency

_NOBODY = np.empty(0, dtype=np.intp)


@dataclass(frozen=True, eq=False)
class FittedTree:
    key: str  # of its model
    title: str
    tree: Tree
    split_rule: Rule
    cohort: Cohort
    train: Indices
    test: Indices
    # One more person, whom the shortened thresholds must not misplace either.
    visitor: Floats | None = None
    is_balanced: bool = False  # whether the classes had equal total weights
    cutoff: float | None = None  # the risk above which the positive one of two classes is predicted
    smallest_count: int = 5
    is_shared: bool = False  # whether small counts and rare categories are hidden
    edits: Mapping[int, Edit] = field(default_factory=dict)  # by node
    _questions: dict[int, Question] = field(default_factory=dict, init=False)

    @staticmethod
    def grown(
        cohort: Cohort, settings: Settings, train: Indices, test: Indices = _NOBODY, title: str = ""
    ) -> FittedTree:
        """A lexicographic tree on these rows, which may repeat."""
        rule, cohort = lexicographic(settings.threshold_gain), cohort.ranked_on(train)
        tree = rule.grow(lexico_problem(cohort, settings, train))
        return FittedTree(
            LEXICO.key,
            title,
            tree,
            rule,
            cohort,
            distinct_rows(train),
            test,
            is_balanced=bool(settings.class_weight),
        )

    @cached_property
    def leaves(self) -> Indices:
        """The leaf of every person in the cohort."""
        return self.tree.apply(self.cohort.X)

    @cached_property
    def values(self) -> Floats:
        """What each node predicts. For classes, these are the votes that decide."""
        people = self.leaves[self.train], self.cohort.y[self.train], self.cohort.weights(self.train)
        if self.cutoff is None:
            return self.cohort.outcome.node_values(self.tree, *people)
        return votes_at(plain_risks(self.tree, *people), self.cutoff)

    @property
    def cutoff_in_words(self) -> str:
        if self.cutoff is None:
            return ""
        risk = "its cut-off" if self.hidden.classes[0] else f"a risk of {100 * self.cutoff:.3g}%"
        return f"“{self.cohort.classes[1]}” is predicted above {risk}."

    def rows_at(self, node: int, rows: Indices) -> Indices:
        """Those of `rows` that pass through the node."""
        is_below = np.arange(self.tree.node_count) == node
        for level in self.tree.levels[self.tree.depths[node] + 1 :]:
            is_below[level] = is_below[self.tree.parents[level]]
        return rows[is_below[self.leaves[rows]]]

    def counts(self, rows: Indices) -> Floats:
        """People at each node, by class; one column for a numeric outcome."""
        return self.tree.tally(self.leaves[rows], self.cohort.outcome.strata(self.cohort.y[rows]))

    @cached_property
    def train_counts(self) -> Floats:
        return self.counts(self.train)

    @cached_property
    def for_sharing(self) -> FittedTree:
        return replace(self, cohort=self.cohort.without_rare_names(self.smallest_count), is_shared=True)

    @cached_property
    def hidden(self) -> HiddenNodes:
        """Among the training people."""
        if not self.is_shared:
            return HiddenNodes(*np.zeros((2, self.tree.node_count), dtype=bool))
        return HiddenNodes.of(self.tree, self.train_counts, self.smallest_count)

    def predicted(self, rows: Indices) -> Floats:
        """The shares that decide the class. Under class weights they are not risks."""
        return self.values[self.leaves[rows]]

    def is_right(self, rows: Indices) -> Mask:
        """Whether each of these people gets their own class."""
        return self.predicted(rows).argmax(axis=1) == self.cohort.y[rows]

    @cached_property
    def scores(self) -> dict[str, float]:
        """Performance on the held-out people, and the recency of the splits."""
        cohort = self.cohort
        predicted = predictions(
            [self.tree], cohort.X[self.test], cohort, self.train, self.is_balanced, self.cutoff
        )
        return cohort.performance(self.test, *predicted) | recency(cohort, [self.tree])

    @cached_property
    def _everyone(self) -> Floats:
        return self.cohort.X if self.visitor is None else np.vstack([self.cohort.X, self.visitor])

    def split(self, node: int) -> Split:
        tree = self.tree
        return split_of(
            self.cohort, tree.terms(node), tree.threshold[node], bool(tree.missing_go_to_left[node])
        )

    def gain(self, node: int) -> float:
        """Of a split, from the impurities."""
        tree, children = self.tree, [self.tree.children_left[node], self.tree.children_right[node]]
        weights = tree.weighted_n_node_samples
        fall = tree.impurity[node] - weights[children] @ tree.impurity[children] / weights[node]
        return float(fall / (tree.impurity[node] or 1) if self.cohort.outcome.gain_is_relative else fall)

    def rule_at(self, node: int) -> Rule:
        is_chosen = node in self.edits and self.tree.feature[node] >= 0
        return ByHand(max(0.0, self.gain(node))) if is_chosen else self.split_rule

    def question(self, node: int) -> Question:
        if node not in self._questions:
            split, X = self.split(node), self._everyone
            if len(split.terms) > 1:  # a sum needs many digits to hold for people who never meet it
                X = X[np.r_[self.rows_at(node, np.arange(len(self.leaves))), len(self.leaves) : len(X)]]
            self._questions[node] = split.question(X)
        return self._questions[node]

    def children(self, node: int) -> tuple[int, int]:
        """The child for yes, then the child for no."""
        left, right = int(self.tree.children_left[node]), int(self.tree.children_right[node])
        return (left, right) if self.question(node).yes_is_left else (right, left)

    def answers(self, node: int) -> list[tuple[Question, bool]]:
        """The questions on the way to a node, and their answers."""
        path = self.tree.path_to(node)
        return [(self.question(at), self.children(at)[0] == to) for at, to in itertools.pairwise(path)]

    def rule(self, node: int) -> list[str]:
        """The conditions on the way to a node, without those that others imply."""
        path = itertools.pairwise(self.tree.path_to(node))
        return simplified(
            [Step(self.split(at), self.question(at), to == self.tree.children_left[at]) for at, to in path]
        )

    def address(self, node: int) -> str:
        """A name for the node's place that outlives a change of settings: "r", then y or n for each step."""
        return "r" + "".join("y" if answer else "n" for _, answer in self.answers(node))

    def node_at(self, address: str) -> int:
        """The node at this place, or the leaf at which the way there ends."""
        node = 0
        for step in address[1:]:
            if not self.tree.is_split[node]:
                break
            node = self.children(node)[step != "y"]
        return node

    def share(self, node: int) -> float:
        """Of the training people; 0 if that is hidden."""
        sizes = self.tree.n_node_samples
        return 0.0 if self.hidden.sizes[node] else float(sizes[node] / sizes[0])

    def headcount(self, node: int) -> str:
        """The training people at a node, by class."""
        if self.hidden.sizes[node]:
            return "Counts hidden"
        total = text.people(self.tree.n_node_samples[node])
        if self.hidden.classes[node]:
            return f"{total}, classes hidden"
        return total + self.cohort.outcome.headcount(self.values[node], self.train_counts[node])

    def is_withheld(self, node: int) -> bool:
        """Whether even the node's prediction would tell of too few people."""
        is_small = self.tree.n_node_samples[node] < self.smallest_count
        return bool(self.hidden.sizes[node] and (is_small or self.cohort.outcome.tells_by_totals))

    def prediction(self, node: int) -> str:
        if self.is_withheld(node):
            return HIDDEN
        outcome = self.cohort.outcome
        return (outcome.vague_prediction if self.hidden.classes[node] else outcome.prediction)(
            self.values[node]
        )

    @cached_property
    def _shown_counts(self) -> Floats:
        """A risk is weighted, though a number of people or of events is not."""
        if self.cohort.sampling.weights is None or not self.cohort.classes:
            return self.train_counts
        return self.tree.tally(
            self.leaves[self.train], self.cohort.y[self.train], self.cohort.weights(self.train)
        )

    def leaf(self, node: int) -> Leaf:
        return self.cohort.outcome.leaf(
            self.tree, node, self.values, self._shown_counts[node], ~self.hidden.sizes
        )
