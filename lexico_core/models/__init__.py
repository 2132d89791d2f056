"""The models that are compared. Each has a key, a label and a way to be fitted."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

from ..cohort.cohort import Cohort
from ..engine.tree import Tree
from ..estimators.conversion import sklearn_criterion
from ..study import Settings
from .families import Training


@dataclass(frozen=True)
class Model:
    key: str
    label: str
    colour: str
    in_methods: str  # with a place for "tree" or "forest", and one for the kind of regression
    fit: Callable[[Training], list[Tree]] | None  # None for the regression, which has no trees
    columns: Callable[[Cohort], Cohort | None] = lambda cohort: cohort  # None where the model does not apply
    # The settings with which our engine grows the like of it, so that a sweep can tune it.
    as_ours: Callable[[Settings], Settings] = lambda settings: replace(settings, threshold_gain=0)


def _as_sklearn(settings: Settings) -> Settings:
    return replace(
        settings, threshold_gain=0, splits="single", criterion=sklearn_criterion(settings.criterion)
    )


LEXICO = Model(
    "lexico",
    "Lexicographic",
    "#2f6fd0",
    "the lexicographic {}",
    lambda t: t.ours[0],
    as_ours=lambda settings: settings,
)
ZERO = Model("zero", "Recency off", "#1f9e89", "the same {} at threshold 0", lambda t: t.ours[1])
SKLEARN = Model(
    "sklearn",
    "scikit-learn",
    "#e08a00",
    "scikit-learn's {} with the same limits, on single columns",
    lambda t: t.theirs,
    as_ours=_as_sklearn,
)
NEWEST = Model(
    "newest",
    "Newest wave only",
    "#8d93a1",
    "the {} at threshold 0 on the newest wave and the static columns",
    lambda t: t.at(0.0),
    Cohort.newest_only,
)
_BASELINES = (
    Model(
        "means",
        "Means of the waves",
        "#8e6bc9",
        "scikit-learn's {} on each attribute's mean over the waves",
        lambda t: t.theirs,
        Cohort.averaged,
        _as_sklearn,
    ),
    Model(
        "regression",
        "Regression",
        "#c2307a",
        "scikit-learn's {1} regression on standardised columns, with a ridge penalty "
        "of 10, gaps filled by the training mean, and values limited to five standard deviations",
        None,
    ),
)
MODELS = {model.key: model for model in (LEXICO, ZERO, SKLEARN, NEWEST, *_BASELINES)}
PAIR = LEXICO.key, SKLEARN.key  # the two that are drawn side by side


def pair_of(training: Training) -> dict[str, list[Tree]]:
    return {LEXICO.key: training.ours[0], SKLEARN.key: training.theirs}
