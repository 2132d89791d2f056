"""The models that are compared. Each has a key, a label and a way to be fitted."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

from ..cohort.cohort import Cohort
from ..engine.growing import AUTOMATIC
from ..engine.tree import Tree
from ..estimators.conversion import sklearn_criterion
from ..rules import AutomaticBand, FixedBand, Rule, TimePenalty, TopScore, lexicographic
from ..study import Plan, Settings
from .families import Training, family_of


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
    rule: Callable[[Settings], Rule] = lambda settings: FixedBand(0)
    title: str = ""  # of its tree, if that can be drawn beside the lexicographic one
    is_optional: bool = False  # whether it is evaluated only while it is drawn there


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
    rule=lambda settings: lexicographic(settings.threshold_gain),
)
ZERO = Model(
    "zero",
    "Recency off",
    "#1f9e89",
    "the same {} at threshold 0",
    lambda t: t.ours[1],
    title="Tree with recency off",
)
SKLEARN = Model(
    "sklearn",
    "scikit-learn",
    "#e08a00",
    "scikit-learn's {} with the same limits, on single columns",
    lambda t: t.theirs,
    as_ours=_as_sklearn,
    rule=lambda settings: TopScore(),
    title="scikit-learn tree",
)
AUTOMATIC_BAND = Model(
    "automatic",
    "Automatic band",
    "#0b7fa8",
    "the same {} with the automatic band",
    lambda t: t.at(AUTOMATIC),
    as_ours=lambda settings: replace(settings, threshold_gain=AUTOMATIC),
    rule=lambda settings: AutomaticBand(),
    title="Tree with the automatic band",
    is_optional=True,
)
PENALISED = Model(
    "penalised",
    "Time-penalised",
    "#a8641c",
    "the time-penalised {}",
    lambda t: t.at(TimePenalty(t.settings.gamma)),
    as_ours=lambda settings: replace(settings, threshold_gain=0, splits="single"),
    rule=lambda settings: TimePenalty(settings.gamma),
    title="Time-penalised tree",
    is_optional=True,
)
NEWEST = Model(
    "newest",
    "Newest wave only",
    "#8d93a1",
    "the {} at threshold 0 on the newest wave and the static columns",
    lambda t: t.at(0.0),
    lambda cohort: cohort.newest_only,
)
_BASELINES = (
    Model(
        "means",
        "Means of the waves",
        "#8e6bc9",
        "scikit-learn's {} on each attribute's mean over the waves",
        lambda t: t.theirs,
        lambda cohort: cohort.averaged,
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
MODELS = {
    model.key: model for model in (LEXICO, ZERO, SKLEARN, AUTOMATIC_BAND, PENALISED, NEWEST, *_BASELINES)
}
PAIR = LEXICO.key, SKLEARN.key  # the two that are drawn side by side, unless another is asked for


def models_for(cohort: Cohort, settings: Settings, plan: Plan) -> dict[str, Cohort]:
    """Those to evaluate, each with its columns."""
    beside = None if family_of(plan).is_ensemble else settings.beside
    wanted = (model for key, model in MODELS.items() if key == beside or not model.is_optional)
    return {model.key: on for model in wanted if (on := model.columns(cohort)) is not None}


def pair_of(training: Training) -> dict[str, list[Tree]]:
    other = SKLEARN if family_of(training.plan).is_ensemble else MODELS[training.settings.beside]
    assert other.fit
    return {LEXICO.key: training.at(training.settings.threshold_gain), other.key: other.fit(training)}
