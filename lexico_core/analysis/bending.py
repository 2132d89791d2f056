"""Changes by hand to the lexicographic tree. Below each, the tree grows again under the rule."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from ..cohort.cohort import Feature
from ..engine.growing import Band, Problem
from ..engine.tree import Tree
from ..errors import InputError
from ..splits import Split, split_of
from ..study import Edit
from .fitted import FittedTree


def edit_at(fitted: FittedTree, node: int, change: Split | Literal["leaf", "grow"]) -> Edit:
    """Split a node in this way, make it a leaf, or grow it one level.

    Parameters
    ----------
    fitted : FittedTree
        `comparison.lexico`.
    node : int
    change : Split, "leaf" or "grow"
        `explanation.split(candidate)` gives a runner-up's split.

    Examples
    --------
    >>> from lexico_core import open_example
    >>> workspace, study = open_example("liver")
    >>> edit = edit_at(workspace.compare(study).lexico, 0, "grow")
    >>> workspace.compare(replace(study, edits=(edit,))).lexico.tree.n_leaves
    2
    """
    tree, outcome = fitted.tree, fitted.cohort.timeline.outcome_column
    steps = itertools.pairwise(tree.path_to(node))
    path = tuple((fitted.split(at).feature.column, bool(to == tree.children_left[at])) for at, to in steps)
    if isinstance(change, str):
        return Edit(outcome, path, change)
    if len(change.terms) > 1:
        raise InputError("A split by hand is on one column, not on a sum or a change.")
    threshold = change.threshold if math.isfinite(change.threshold) else None
    return Edit(
        outcome, path, "split", change.feature.column, _level(change.feature), threshold, change.missing_left
    )


def bent(fitted: FittedTree, problem: Problem, threshold_gain: Band, edits: Sequence[Edit]) -> FittedTree:
    """An edit is passed over if the tree no longer has its node, or if it cannot be made there."""
    made: list[Edit] = []
    for edit in edits:
        node = _node_of(fitted, edit)
        if node is not None and (branch := _branch(fitted, problem, threshold_gain, node, edit)):
            fitted = replace(fitted, tree=fitted.tree.grafted(node, branch))
            made = [*(e for e in made if e.path[: len(edit.path)] != edit.path), edit]
    return replace(fitted, edits={_node_of(fitted, edit) or 0: edit for edit in made}) if made else fitted


def _level(feature: Feature) -> str | None:
    return None if feature.level is None else feature.coding.levels[feature.level]


def _node_of(fitted: FittedTree, edit: Edit) -> int | None:
    tree, node = fitted.tree, 0
    for column, is_left in edit.path:
        if not tree.is_split[node] or fitted.split(node).feature.column != column:
            return None
        node = int((tree.children_left if is_left else tree.children_right)[node])
    return node if edit.outcome == fitted.cohort.timeline.outcome_column else None


def _branch(fitted: FittedTree, problem: Problem, threshold_gain: Band, node: int, edit: Edit) -> Tree | None:
    cohort, tree, rows = fitted.cohort, fitted.tree, fitted.rows_at(node, fitted.train)
    if edit.kind == "grow":
        grown = problem.branch(rows, threshold_gain, 1, min_impurity_decrease=0, ccp_alpha=0)
        return grown if grown.node_count > 1 else None
    branch = problem.branch(rows, threshold_gain, 0)
    if edit.kind == "leaf":
        return branch
    columns = [i for i, f in enumerate(cohort.features) if (f.column, _level(f)) == (edit.column, edit.level)]
    if not columns:
        return None
    # The values are compared in single precision, so a typed cut must be too.
    threshold = math.inf if edit.threshold is None else max(edit.threshold, float(np.float32(edit.threshold)))
    goes_left = split_of(cohort, [(columns[0], 1.0)], threshold, edit.missing_left).goes_left(cohort.X[rows])
    if goes_left.all() or not goes_left.any():
        return None
    depth, most = (
        (problem.limits.max_depth or len(rows)) - int(tree.depths[node]) - 1,
        problem.limits.max_leaf_nodes,
    )
    if most is not None:  # the two sides share the leaves that are left
        most = max(1, (most - tree.grafted(node, branch).n_leaves + 1) // 2)
    branch = branch.as_stump(columns[0], threshold, edit.missing_left)
    for child, side in ((2, ~goes_left), (1, goes_left)):
        branch = branch.grafted(child, problem.branch(rows[side], threshold_gain, depth, max_leaf_nodes=most))
    return branch
