"""A tree as a stand-alone `predict` in Python, R or SQL, on the user's own columns."""

from __future__ import annotations

import math
import re

import numpy as np

from ..analysis.fitted import FittedTree
from ..data.cell_reading import CellReading, cell_reading
from .dialects.base import Dialect
from .dialects.python import Python
from .dialects.r import R
from .dialects.sql import SQL

DIALECTS: dict[str, Dialect] = {"python": Python(), "r": R(), "sql": SQL()}


def predict_code(fitted: FittedTree, language: str) -> str:
    """`language` is "python", "r" or "sql"."""
    writer = _Writer(fitted, DIALECTS[language])
    body = writer.branch(0)
    about = [
        _one_line(f"{fitted.title}, from Lexico Explorer. {fitted.cohort.question}"),
        "The long limits reproduce the tree's comparisons in single precision; each remark has the short "
        "form.",
    ]
    return writer.dialect.program(about, writer.values, body)


def float32_limit(threshold: float) -> tuple[float, bool]:
    """The double below which a number rounds to a float32 within `threshold`, and whether it does itself."""
    low = np.float32(threshold)
    if float(low) > threshold:
        low = np.nextafter(low, np.float32(-np.inf))
    limit = (float(low) + float(np.nextafter(low, np.float32(np.inf)))) / 2
    return limit, bool(np.float32(limit) == low)


class _Writer:
    def __init__(self, fitted: FittedTree, dialect: Dialect) -> None:
        self.fitted, self.dialect = fitted, dialect
        self.values: dict[str, CellReading] = {}

    def branch(self, node: int) -> list[str]:
        """Only the smaller side of a split is nested, so no tree is too deep for a language's parser."""
        tree, cases = self.fitted.tree, []
        while tree.is_split[node]:
            left, right = int(tree.children_left[node]), int(tree.children_right[node])
            nests_left = bool(tree.n_node_samples[left] <= tree.n_node_samples[right])
            question = self.fitted.for_sharing.question(node)
            remark = _one_line(question.phrase(question.yes_is_left == nests_left))
            cases.append((self.test(node, nests_left), remark, self.branch(left if nests_left else right)))
            node = right if nests_left else left
        if self.fitted.cohort.is_regression:
            return self.dialect.choose(cases, self.dialect.number(tree.value[node, 0, 0]))
        return self.dialect.choose(cases, self.dialect.string(self.fitted.prediction(node)))

    def test(self, node: int, left: bool) -> str:
        tree = self.fitted.tree
        terms = tree.terms(node)
        value = self.value(terms[0][0])
        if len(terms) > 1:
            value = (
                "("
                + " + ".join(
                    f"{self.dialect.number(weight)} * {self.value(column)}" for column, weight in terms
                )
                + ")"
            )
        if math.isinf(tree.threshold[node]):
            return self.dialect.is_missing(value, not left)
        limit, is_inclusive = float(tree.threshold[node]), True
        if len(terms) > 1 or self.fitted.cohort.features[terms[0][0]].coding.kind == "numeric":
            limit, is_inclusive = float32_limit(limit)
        sign = ("<=" if is_inclusive else "<") if left else (">" if is_inclusive else ">=")
        return self.dialect.test(value, sign, limit, bool(tree.missing_go_to_left[node]) == left)

    def value(self, column: int) -> str:
        feature = self.fitted.cohort.features[column]
        name = f"x{column}_{re.sub(r'[^a-z0-9]+', '_', feature.column.lower()).strip('_')[:24]}"
        if name not in self.values:
            self.values[name] = cell_reading(feature, self.fitted.smallest_count)
        return name


def _one_line(words: str) -> str:
    return "".join(character if character.isprintable() else " " for character in words)
