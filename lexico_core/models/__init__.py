"""The models that are compared. Each has a key, a label and a way to be fitted."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from ..cohort.cohort import Cohort
from ..engine.tree import Tree
from .families import Training


@dataclass(frozen=True)
class Model:
    key: str
    label: str
    colour: str
    fit: Callable[[Training], list[Tree]]
    columns: Callable[[Cohort], Cohort | None] = lambda cohort: cohort  # None where the model does not apply


LEXICO = Model("lexico", "Lexicographic", "#2f6fd0", lambda training: training.ours[0])
SKLEARN = Model("sklearn", "scikit-learn", "#e08a00", lambda training: training.theirs)
MODELS = {
    model.key: model
    for model in (
        LEXICO,
        SKLEARN,
        Model("zero", "Threshold 0", "#1f9e89", lambda training: training.ours[1]),
        Model("newest", "Newest wave only", "#8d93a1", lambda training: training.at(0.0), Cohort.newest_only),
    )
}
PAIR = LEXICO.key, SKLEARN.key  # the two that are drawn side by side
