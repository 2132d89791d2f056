"""What the rest of the product asks of an outcome."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from importlib import import_module
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..engine.tree import Floats, Indices, Mask, Tree
from ..estimators.bagging import mean_prediction
from ..study import Question

Values = NDArray[Any]  # each person's outcome, as the estimators take it


class Estimators(NamedTuple):
    tree: type
    forest: type
    plain_tree: type
    plain_forest: Callable[..., Any]
    boosting: type | None = None
    plain_boosting: Callable[..., Any] | None = None


class Boosted(list[Tree]):
    """Trees whose prediction is not their mean. scikit-learn does not show its own, so they may be none."""

    def __init__(self, trees: Iterable[Tree], predict: Callable[[Floats], Floats]) -> None:
        super().__init__(trees)
        self.predict = predict


def predicted_by(trees: Sequence[Tree], X: Floats) -> Floats:
    return trees.predict(X) if isinstance(trees, Boosted) else mean_prediction(trees, X)


def from_ensemble(name: str) -> Callable[..., Any]:
    """sklearn.ensemble is slow to import, so it waits for its first use."""
    return lambda *first, **parameters: getattr(import_module("sklearn.ensemble"), name)(*first, **parameters)


class Leaf(NamedTuple):
    """What a drawn node shows of its people."""

    detail: str
    shares: Floats  # of the bar under it, by `shades`
    shade: int
    strength: float
    curve: Floats | None = None  # shares at even steps of time, drawn in place of the bar


class OutcomeType(ABC):
    tasks: ClassVar[Mapping[str, str]]  # each `Question.task` that gives this type, and its label
    estimators: ClassVar[Estimators]
    fixed_settings: ClassVar[Mapping[str, Any]] = {}  # those that the user cannot change
    fixed_parameters: ClassVar[Mapping[str, Any]] = {}  # of the estimators
    measures: ClassVar[Mapping[str, str]]  # the first is the one that verdicts rest on
    chance: ClassVar[float] = 0.5  # the first measure, for a model that knows nothing
    regression: ClassVar[str]  # the name of what `regress` fits
    headline: ClassVar[tuple[str, str]]  # the measures beside the trees
    plots: ClassVar[frozenset[str]]
    giveaway: ClassVar[tuple[str, float]]  # a criterion, and the share of it that one column must not remove
    gain_is_relative: ClassVar[bool] = False  # to the node's impurity
    has_strata: ClassVar[bool] = False
    tells_by_totals: ClassVar[bool] = False  # whether other leaves' predictions give a hidden leaf's back
    disagreement: ClassVar[str]  # a sentence with a place for the people
    classes: tuple[str, ...] = ()
    positive = 0
    in_methods = ""
    in_legend: ClassVar[str] = ""

    @staticmethod
    @abstractmethod
    def read(values: Floats, levels: tuple[str, ...], question: Question) -> tuple[Floats, tuple[str, ...]]:
        """From a coded column: each person's number or place among the classes, and those classes."""

    @staticmethod
    @abstractmethod
    def settle(values: Floats, classes: tuple[str, ...], question: Question) -> tuple[Values, OutcomeType]:
        """From what `read` gave, for the people who are in the study."""

    @property
    def main_measure(self) -> str:
        return next(iter(self.measures))

    def measure_name(self, key: str) -> str:
        return self.measures[key]

    @property
    def n_values(self) -> int:
        """The width of a prediction."""
        return max(1, len(self.classes))

    @property
    def positive_name(self) -> str:
        return self.classes[self.positive]

    @property
    def strata_names(self) -> tuple[str, ...]:
        return self.classes

    def strata(self, y: Values) -> Indices | None:
        """The groups that a sample keeps in proportion, and by which a node's people are counted."""
        return y if self.has_strata else None

    @property
    def remark(self) -> str:
        """What follows the question."""
        return ""

    def target(self, name: str) -> str:
        """What is predicted of a column with this name."""
        return name

    def node_values(self, tree: Tree, leaves: Indices, y: Values, weights: Floats) -> Floats:
        """Each node's prediction, given the training people's leaves and outcomes."""
        return tree.value[:, 0]

    def predict(
        self, trees: Sequence[Tree], X: Floats, everyone: Floats, y: Values, weights: Floats, train: Indices
    ) -> Floats:
        """For the rows of `X`, by trees that were grown on the `train` rows of `everyone`."""
        return predicted_by(trees, X)

    @abstractmethod
    def tendencies(self, y: Values, weights: Floats) -> Floats:
        """Each person's outcome as a row of numbers, by whose means categories are put in order."""

    def main_score(self, trees: Sequence[Tree], X: Floats, y: Values, weights: Floats) -> float:
        return self.performance(y, predicted_by(trees, X), None, weights)[self.main_measure]

    def share_of_pooled(self, y: Values, weights: Floats, fold: Indices, scores: Any, n_folds: int) -> Any:
        """A fold's main scores, restated if their plain mean over the folds would mislead."""
        return scores

    @abstractmethod
    def regress(self, X: Floats, y: Values, weights: Floats, new: Floats) -> Floats:
        """A penalised regression's predictions for `new`. The columns are standardised, and have no gaps."""

    def why_unsplittable(self, y: Values) -> str | None:
        return "everyone here has the same outcome" if np.ptp(y) == 0 else None

    def vague_prediction(self, value: Floats) -> str:
        """For a node whose counts are hidden."""
        return self.prediction(value)

    def telling_measures(self, y: Values, votes: Floats, smallest: int) -> set[str]:
        """Those from which a count of people below `smallest` could be worked out."""
        return set()

    @abstractmethod
    def score_name(self, criterion: str) -> tuple[str, str]:
        """What a split is scored by, and its unit."""

    @abstractmethod
    def performance(
        self, y: Values, predicted: Floats, votes: Floats | None = None, weights: Floats | None = None
    ) -> dict[str, float]:
        """The `measures`; NaN where undefined. The `votes` decide, where they are not the predictions."""

    @abstractmethod
    def main_scores(self, tree: Tree, leaves: Indices, y: Values, is_leaf: Mask, weights: Floats) -> Floats:
        """The main measure for each row of `is_leaf`, which marks the nodes at which a cut-back tree ends."""

    @abstractmethod
    def observed(self, y: Values, weights: Floats | None = None) -> float:
        """For a group of people, what the `positive` column of the predictions predicts."""

    @abstractmethod
    def observation(self, y: Any) -> str:
        """One person's outcome."""

    @abstractmethod
    def decisions(self, votes: Floats) -> NDArray[Any]:
        """Each row's prediction, as it is exported."""

    @abstractmethod
    def differ(self, votes: Floats, others: Floats, y: Values) -> Mask: ...

    @abstractmethod
    def halves(self, y: Values) -> tuple[Indices, tuple[str, ...]]:
        """Groups of people to colour, and their names."""

    @abstractmethod
    def prediction(self, value: Floats) -> str: ...

    @abstractmethod
    def headcount(self, value: Floats, counts: Floats) -> str:
        """What follows the number of a node's people."""

    @abstractmethod
    def leaf(self, tree: Tree, node: int, values: Floats, counts: Floats, shown: Mask) -> Leaf:
        """`shown` marks the nodes whose predictions may be seen."""

    @property
    @abstractmethod
    def shades(self) -> tuple[str | None, ...]:
        """The names of a leaf's colours in the legend."""

    @abstractmethod
    def describe(self, y: Values, name: str) -> dict[str, str]:
        """A group of people's outcome, as lines of a table."""
