"""What the rest of the product asks of an outcome."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar, NamedTuple

from numpy.typing import NDArray

from ..engine.tree import Floats, Indices, Mask, Tree
from ..study import Outcome

Values = NDArray[Any]  # each person's outcome, as the estimators take it


class Estimators(NamedTuple):
    tree: type
    forest: type
    plain_tree: type
    plain_forest: str  # its name in sklearn.ensemble, which is slow to import


class Leaf(NamedTuple):
    """What a drawn node shows of its people."""

    detail: str
    shares: Floats  # of the bar under it, by `shades`
    shade: int
    strength: float


class OutcomeType(ABC):
    tasks: ClassVar[Mapping[str, str]]  # each `Outcome.task` that gives this type, and its label
    estimators: ClassVar[Estimators]
    fixed_settings: ClassVar[Mapping[str, Any]] = {}  # those that the user cannot change
    fixed_parameters: ClassVar[Mapping[str, Any]] = {}  # of the estimators
    measures: ClassVar[Mapping[str, str]]  # the first is the one that verdicts rest on
    headline: ClassVar[tuple[str, str]]  # the measures beside the trees
    plots: ClassVar[frozenset[str]]
    giveaway: ClassVar[tuple[str, float]]  # a criterion, and the share of it that one column must not remove
    gain_is_relative: ClassVar[bool] = False  # to the node's impurity
    has_strata: ClassVar[bool] = False
    tells_by_totals: ClassVar[bool] = False  # whether other leaves' predictions give a hidden leaf's back
    disagreement: ClassVar[str]  # a sentence with a place for the people
    classes: tuple[str, ...] = ()
    positive = 0

    @staticmethod
    @abstractmethod
    def read(values: Floats, levels: tuple[str, ...], outcome: Outcome) -> tuple[Floats, tuple[str, ...]]:
        """From a coded column: each person's number or place among the classes, and those classes."""

    @staticmethod
    @abstractmethod
    def settle(values: Floats, classes: tuple[str, ...], outcome: Outcome) -> tuple[Values, OutcomeType]:
        """From what `read` gave, for the people who are in the study."""

    @property
    def main_measure(self) -> str:
        return next(iter(self.measures))

    @property
    def n_values(self) -> int:
        """The width of a prediction."""
        return max(1, len(self.classes))

    def strata(self, y: Values) -> Indices | None:
        """The groups that a sample keeps in proportion, and by which a node's people are counted."""
        return y if self.has_strata else None

    def telling_measures(self, y: Values, votes: Floats, smallest: int) -> set[str]:
        """Those from which a count of people below `smallest` could be worked out."""
        return set()

    @abstractmethod
    def score_name(self, criterion: str) -> tuple[str, str]:
        """What a split is scored by, and its unit."""

    @abstractmethod
    def performance(self, y: Values, predicted: Floats, votes: Floats | None = None) -> dict[str, float]:
        """The `measures`; NaN where undefined. The `votes` decide, where they are not the predictions."""

    @abstractmethod
    def main_scores(self, tree: Tree, leaves: Indices, y: Values, is_leaf: Mask) -> Floats:
        """The main measure for each row of `is_leaf`, which marks the nodes at which a cut-back tree ends."""

    @abstractmethod
    def observed(self, y: Values) -> Floats:
        """What the `positive` column of the predictions predicts."""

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
    def leaf(self, tree: Tree, node: int, counts: Floats, shown: Mask) -> Leaf:
        """`shown` marks the nodes whose predictions may be seen."""

    @property
    @abstractmethod
    def shades(self) -> tuple[str | None, ...]:
        """The names of a leaf's colours in the legend."""

    @abstractmethod
    def describe(self, y: Values, name: str) -> dict[str, str]:
        """A group of people's outcome, as lines of a table."""
