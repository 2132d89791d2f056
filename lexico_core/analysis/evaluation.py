"""Cross-validate the lexicographic model against its controls and baselines, on the same folds."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from joblib import parallel_config

from ..cohort.cohort import Cohort
from ..engine.growing import AUTOMATIC, Band
from ..engine.tree import Floats, Indices
from ..models import LEXICO, MODELS, PENALISED, Model, models_for
from ..models.families import Training, family_of
from ..models.fitting import cutoff_for, predictions, regression_predictions, votes_at
from ..outcomes.measures import mean_of_known
from ..rules import TimePenalty
from ..study import Plan, Settings
from .recency import NO_RECENCY, recency, wave_usage
from .resampling import Progress, drawn_for_training, hold_out, make_folds, run_all
from .results import Evaluation
from .sizes import picks_size, pruning_curve
from .sweep import THRESHOLDS, sweep

_INNER_FOLDS = 5


@dataclass(frozen=True, eq=False)
class _FoldResult:
    settings: Settings
    scores: dict[str, float]
    predicted: Floats
    votes: Floats
    usage: Floats


def evaluate(cohort: Cohort, settings: Settings, plan: Plan, progress: Progress | None = None) -> Evaluation:
    """Cross-validate every model on the same folds.

    Parameters
    ----------
    cohort : Cohort
        From `Workspace.cohort`.
    settings : Settings
    plan : Plan
        Folds, repeats, trees or forests, and whether each fold tunes its own settings.
    progress : callable, default=None
        Gets the share that is done. It stops the work by raising.

    Returns
    -------
    Evaluation

    Examples
    --------
    >>> from lexico_core import open_example
    >>> workspace, study = open_example("liver")
    >>> evaluation = evaluate(workspace.cohort(study), study.settings, study.plan)
    >>> "concordance" in evaluation.verdict
    True
    """
    folds, n_folds = make_folds(cohort, np.arange(len(cohort.y)), plan.folds, plan.repeats, settings.seed)
    results = run_all(_evaluate_fold, [(cohort, settings, plan, *fold) for fold in folds], progress)
    scores, predicted, votes, usage, chosen = {}, {}, {}, {}, {}
    outcome, main = cohort.outcome, cohort.outcome.main_measure
    for key in results[0]:
        own = [fold[key] for fold in results]
        scores[key] = {name: np.array([fold.scores[name] for fold in own]) for name in own[0].scores}
        for place, (_, test) in enumerate(folds):
            scores[key][main][place] = cohort.share_of_pooled(scores[key][main][place], test, n_folds)
        if not np.isnan(scores[key]["newest_wave_share"]).all():
            usage[key] = mean_of_known(np.array([fold.usage for fold in own]))
        if MODELS[key].fit:
            chosen[key] = [fold.settings for fold in own]
        predicted[key], votes[key] = np.empty((2, len(cohort.y), outcome.n_values))
        for (_, test), result in zip(folds[:n_folds], own, strict=False):
            predicted[key][test], votes[key][test] = result.predicted, result.votes
    train = hold_out(cohort, settings.test_share, settings.seed)[0]
    tuned = tuned_for(LEXICO, cohort, settings, plan, train) if plan.tuned else None
    return Evaluation(cohort, settings, plan, n_folds, scores, predicted, votes, usage, chosen, tuned)


def tuned_for(model: Model, cohort: Cohort, settings: Settings, plan: Plan, train: Indices) -> Settings:
    """The lexicographic model takes the most recent of the good settings, and any other its best depth."""
    inner = replace(plan, folds=_INNER_FOLDS, repeats=1)
    if model is LEXICO:
        bands: Sequence[Band] = [AUTOMATIC] if settings.threshold_gain == AUTOMATIC else THRESHOLDS
        threshold, depth = sweep(cohort, settings, inner, train, bands).best_recent()
        return replace(settings, threshold_gain=threshold, max_depth=depth)
    if family_of(plan).is_ensemble:
        return settings
    own = model.as_ours(settings)
    choice = TimePenalty(settings.gamma) if model is PENALISED else own.threshold_gain
    return replace(settings, max_depth=sweep(cohort, own, inner, train, [choice]).best_depth())


def _evaluate_fold(
    cohort: Cohort, settings: Settings, plan: Plan, train: Indices, test: Indices
) -> dict[str, _FoldResult]:
    cohort = cohort.ranked_on(train)
    if picks_size(settings, plan):
        with parallel_config("sequential"):
            curve = pruning_curve(cohort, settings, replace(plan, folds=_INNER_FOLDS, repeats=1), train)
        settings = replace(settings, max_leaf_nodes=max(curve, key=lambda size: curve[size].mean))
    drawn, cutoff = (
        drawn_for_training(cohort, plan, train, settings.seed),
        cutoff_for(cohort, settings, train),
    )
    is_balanced = bool(cohort.classes and (settings.class_weight or plan.undersample))
    trainings: dict[tuple[Cohort, Settings], Training] = {}
    results = {}
    for key, on in models_for(cohort, settings, plan).items():
        model, own, found, usage = MODELS[key], settings, NO_RECENCY, np.empty(0)
        if model.fit is None:
            predicted = regression_predictions(on, train, on.X[test])
            votes = predicted if cutoff is None else votes_at(predicted, cutoff)
        else:
            with parallel_config("sequential"):
                own = tuned_for(model, on, settings, plan, train) if plan.tuned else settings
            trees = model.fit(trainings.setdefault((on, own), Training(on, own, plan, drawn)))
            predicted, votes = predictions(trees, on.X[test], on, train, is_balanced, cutoff)
            found, usage = recency(on, trees), wave_usage(on, trees)[:-1]
            usage = usage / (usage.sum() or np.nan)
            found = found if (on.feature_waves >= 0).any() or on is cohort else NO_RECENCY
        results[key] = _FoldResult(
            own, on.performance(test, predicted, votes) | found, predicted, votes, usage
        )
    return results
