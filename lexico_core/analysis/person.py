"""One person of the cohort, perhaps with edited values."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ..cohort.coding import Coding
from ..cohort.cohort import Cohort
from ..engine.tree import Floats, Tree, columns_used
from .fitted import FittedTree


@dataclass(frozen=True, eq=False)
class Person:
    cohort: Cohort
    index: int
    edits: dict[str, float | None] = field(
        default_factory=dict
    )  # by table column: a number, or a level's place

    def edited(self, column: str, value: float | None) -> Person:
        return replace(self, edits=self.edits | {column: value})

    @cached_property
    def row(self) -> Floats:
        """A matrix of one row."""
        row = self.cohort.X[[self.index]]
        for index, feature in enumerate(self.cohort.features):
            if feature.column in self.edits:
                value = self.edits[feature.column]
                row[0, index] = feature.encode(np.array([value], dtype=float))[0]
        return row

    @property
    def outcome(self) -> str:
        return self.cohort.outcome.observation(self.cohort.y[self.index])

    def leaf(self, tree: Tree) -> int:
        return int(tree.apply(self.row)[0])

    def seen_by(self, fitted: FittedTree) -> FittedTree:
        """The tree with its thresholds worded so that they hold for the edited values too."""
        return replace(fitted, visitor=self.row) if self.edits else fitted

    def values(self, trees: Sequence[FittedTree], most: int) -> dict[str, tuple[str, Coding, float | None]]:
        """The name, coding and value of each column that the trees use; of many, those on the paths."""
        features = self.cohort.features
        used = columns_used(fitted.tree for fitted in trees)
        if len(used) > most:  # those of the unedited person come first, so that an edit moves no field
            people = Person(self.cohort, self.index), self
            paths = ((f.tree, f.tree.path_to(person.leaf(f.tree))) for person in people for f in trees)
            used = [column for tree, path in paths for node in path[:-1] for column, _ in tree.terms(node)]
            used += [index for index, feature in enumerate(features) if feature.column in self.edits]
        values = {}
        for index in used:
            feature = features[index]
            own = float(self.cohort.values_in(feature.column, np.array([self.index]))[0])
            value = self.edits.get(feature.column, None if np.isnan(own) else own)
            values[feature.column] = self.cohort.dated(feature.variable, feature.wave), feature.coding, value
        return values
