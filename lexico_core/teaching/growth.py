"""One tree at many sizes: node by node, by depth, and under pruning."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..analysis.fitted import FittedTree
from ..analysis.resampling import hold_out
from ..cohort.cohort import Cohort
from ..study import Settings

# On the stroke table these limits give a leaf for each reason that there is to stop.
GROWING = Settings(0, max_depth=3, min_samples_leaf=1, min_samples_split=4, min_impurity_decrease=0.06)
_DEEPEST = 12
_MOST_STEPS = 24


def after_steps(fitted: FittedTree, n_steps: int) -> tuple[FittedTree, int]:
    """The tree after this many nodes, level by level, and the last one's number in the whole tree."""
    order = np.concatenate(fitted.tree.levels)[:n_steps]
    partial = fitted.tree.cut_back(np.isin(np.arange(fitted.tree.node_count), order))
    return replace(fitted, tree=partial), int(order[-1]) if n_steps else 0


@dataclass(frozen=True)
class Stage:
    setting: float  # a depth, or a ccp_alpha
    fitted: FittedTree
    training: float  # accuracy
    held_out: float


def stages(cohort: Cohort, by_pruning: bool) -> list[Stage]:
    """Trees on half of the people: of growing depth, or the deepest under a rising price for a leaf."""
    deep = FittedTree.grown(cohort, Settings(0, _DEEPEST, min_samples_leaf=1), *hold_out(cohort, 0.5, 0))
    tree = deep.tree
    if by_pruning:
        alphas = np.unique(tree.pruning_path()[0].round(12))
        if len(alphas) > _MOST_STEPS:  # most of the change comes with the last few
            alphas = alphas[
                np.unique(len(alphas) - np.geomspace(1, len(alphas), _MOST_STEPS).round().astype(int))
            ]
        trees = {float(alpha): tree.pruned(alpha and alpha + 1e-12) for alpha in alphas}
    else:
        trees = {depth: tree.cut_back(tree.depths < depth) for depth in range(tree.max_depth + 1)}
    found = []
    for setting, smaller in trees.items():
        fitted = replace(deep, tree=smaller)
        training, held_out = (float(fitted.is_right(rows).mean()) for rows in (deep.train, deep.test))
        found.append(Stage(setting, fitted, training, held_out))
    return found
