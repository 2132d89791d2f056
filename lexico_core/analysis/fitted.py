"""A tree together with the people it was grown on."""

from __future__ import annotations

import itertools
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from .. import text
from ..data.cohort import Cohort
from ..engine.tree import Floats, Indices, Mask, Tree
from ..study import Settings
from . import metrics
from .disclosure import HIDDEN, HiddenNodes
from .models import lexico_problem, with_true_risks
from .words import Question, ask

SHORT_TITLES = {"lexico": "Lexicographic", "sklearn": "scikit-learn"}
_NOBODY = np.empty(0, dtype=np.intp)


@dataclass(frozen=True, eq=False)
class FittedTree:
    key: str  # "lexico" or "sklearn"
    title: str
    tree: Tree
    cohort: Cohort
    train: Indices
    test: Indices
    # One more person, whom the shortened thresholds must not misplace either.
    visitor: Floats | None = None
    is_balanced: bool = False  # whether the classes had equal total weights
    smallest_count: int = 5
    is_shared: bool = False  # whether small counts and rare categories are hidden
    _questions: dict[int, Question] = field(default_factory=dict, init=False)

    @staticmethod
    def grown(
        cohort: Cohort, settings: Settings, train: Indices, test: Indices = _NOBODY, title: str = ""
    ) -> FittedTree:
        """A lexicographic tree on these rows, which may repeat."""
        tree = lexico_problem(cohort, settings, train).tree(settings.threshold_gain)
        return FittedTree(
            "lexico", title, tree, cohort, np.unique(train), test, is_balanced=bool(settings.class_weight)
        )

    @cached_property
    def leaves(self) -> Indices:
        """The leaf of every person in the cohort."""
        return self.tree.apply(self.cohort.X)

    def rows_at(self, node: int, rows: Indices) -> Indices:
        """Those of `rows` that pass through the node."""
        is_below = np.arange(self.tree.node_count) == node
        for level in self.tree.levels[self.tree.depths[node] + 1 :]:
            is_below[level] = is_below[self.tree.parents[level]]
        return rows[is_below[self.leaves[rows]]]

    def counts(self, rows: Indices) -> Floats:
        """People at each node, by class; one column for a numeric outcome."""
        labels = None if self.cohort.is_regression else self.cohort.y[rows]
        return self.tree.tally(self.leaves[rows], labels)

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
        return self.tree.value[self.leaves[rows], 0]

    def risks(self, rows: Indices) -> Floats:
        (tree,) = with_true_risks([self.tree], self.cohort, self.train) if self.is_balanced else [self.tree]
        return tree.value[self.leaves[rows], 0]

    def is_right(self, rows: Indices) -> Mask:
        """Whether each of these people gets their own class."""
        return self.predicted(rows).argmax(axis=1) == self.cohort.y[rows]

    @cached_property
    def scores(self) -> dict[str, float]:
        """Performance on the held-out people, and the recency of the splits."""
        shares = self.predicted(self.test)
        held_out = metrics.performance(self.cohort, self.cohort.y[self.test], self.risks(self.test), shares)
        return held_out | metrics.recency(self.cohort, [self.tree])

    @cached_property
    def _everyone(self) -> Floats:
        return self.cohort.X if self.visitor is None else np.vstack([self.cohort.X, self.visitor])

    def question(self, node: int) -> Question:
        if node not in self._questions:
            tree, X = self.tree, self._everyone
            if len(tree.terms(node)) > 1:  # a sum needs many digits to hold for people who never meet it
                X = X[np.r_[self.rows_at(node, np.arange(len(self.leaves))), len(self.leaves) : len(X)]]
            self._questions[node] = ask(
                self.cohort, tree.terms(node), tree.threshold[node], tree.missing_go_to_left[node], X
            )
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
        return [question.condition(answer) for question, answer in self.answers(node)]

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
        if self.cohort.is_regression:
            return f"{total}, mean {self.prediction(node)}"
        counts = zip(self.cohort.classes, self.train_counts[node], strict=True)
        return f"{total}: " + ", ".join(f"{name} ({count:,.0f})" for name, count in counts if count)

    def prediction(self, node: int) -> str:
        value, is_small = self.tree.value[node, 0], self.tree.n_node_samples[node] < self.smallest_count
        if self.hidden.sizes[node] and (is_small or self.cohort.is_regression):
            return HIDDEN
        return text.rounded(value[0], 4) if self.cohort.is_regression else self.cohort.classes[value.argmax()]
