"""A tree as a stand-alone `predict` in Python, R or SQL, on the user's own columns."""

from __future__ import annotations

import re
from dataclasses import replace

import numpy as np

from ..analysis.fitted import FittedTree
from ..applying.cell_reading import CellReading, cell_reading
from ..splits.columns import Missing
from .dialects.base import Dialect
from .dialects.python import Python
from .dialects.r import R
from .dialects.sql import SQL

DIALECTS: dict[str, Dialect] = {"python": Python(), "r": R(), "sql": SQL()}


def predict_code(fitted: FittedTree, language: str) -> str:
    """Source code that gives the tree's predictions from the columns of the user's own file.

    Parameters
    ----------
    fitted : FittedTree
        `comparison.lexico` or `comparison.sklearn`.
    language : {"python", "r", "sql"}

    Examples
    --------
    >>> from lexico_core import open_example
    >>> workspace, study = open_example("liver")
    >>> "def predict(row):" in predict_code(workspace.compare(study).lexico, "python")
    True
    """
    writer = _Writer(fitted, DIALECTS[language])
    body = writer.branch(0)
    title = fitted.title + (" with edits by hand" if fitted.edits else "")
    about = [
        _one_line(
            f"{title}, from Lexico Explorer. {fitted.cohort.question} {fitted.for_sharing.cutoff_in_words}"
        ),
        "The long limits reproduce the tree's comparisons in single precision; each remark has the short "
        "form.",
    ]
    return writer.dialect.program(about, writer.values, body)


class _Writer:
    def __init__(self, fitted: FittedTree, dialect: Dialect) -> None:
        self.fitted, self.dialect = fitted, dialect
        self.values: dict[str, CellReading] = {}
        splits = map(fitted.split, np.flatnonzero(fitted.tree.is_split).tolist())
        self.compared = {column for s in splits if not isinstance(s, Missing) for column, _ in s.terms}

    def branch(self, node: int) -> list[str]:
        """Only the smaller side of a split is nested, so no tree is too deep for a language's parser."""
        tree, cases = self.fitted.tree, []
        while tree.is_split[node]:
            left, right = int(tree.children_left[node]), int(tree.children_right[node])
            nests_left = bool(tree.n_node_samples[left] <= tree.n_node_samples[right])
            question = self.fitted.for_sharing.question(node)
            remark = _one_line(question.phrase(question.yes_is_left == nests_left))
            test = self.fitted.split(node).code(self.dialect, self.value, nests_left)
            cases.append((test, remark, self.branch(left if nests_left else right)))
            node = right if nests_left else left
        (decision,) = self.fitted.cohort.outcome.decisions(self.fitted.values[[node]]).tolist()
        literal = (
            self.dialect.string(decision) if isinstance(decision, str) else self.dialect.number(decision)
        )
        return self.dialect.choose(cases, literal)

    def value(self, column: int) -> str:
        feature = self.fitted.cohort.features[column]
        name = f"x{column}_{re.sub(r'[^a-z0-9]+', '_', feature.column.lower()).strip('_')[:24]}"
        if name not in self.values:
            if column not in self.compared and (feature.level is not None or feature.is_set):
                feature = replace(feature, level=-1)  # only its gaps matter, so no category need be named
            self.values[name] = cell_reading(feature, self.fitted.smallest_count)
        return name


def _one_line(words: str) -> str:
    return "".join(character if character.isprintable() else " " for character in words)
