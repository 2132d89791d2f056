"""How far back is worth asking: the score as older waves are added, and what each input is worth."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..cohort.cohort import Cohort
from ..engine.tree import Floats, Indices, Tree, columns_used
from ..models.families import Training
from ..study import Plan, Settings
from .resampling import Estimate, Progress, drawn_for_training, estimate, make_folds, run_all


@dataclass(frozen=True, eq=False)
class History:
    metric_name: str
    back_to: dict[str, Estimate]  # the score with this wave and all newer ones, from the newest back
    # The score that is lost when the held-out people's values are shuffled.
    by_variable: dict[str, Estimate]
    by_wave: dict[str, Estimate]


def history(cohort: Cohort, settings: Settings, plan: Plan, progress: Progress | None = None) -> History:
    """Cross-validate the lexicographic model on more and more waves, and shuffle its inputs.

    Parameters
    ----------
    cohort : Cohort
    settings : Settings
    plan : Plan
    progress : callable, default=None

    Examples
    --------
    >>> from lexico_core import open_example
    >>> workspace, study = open_example("liver")
    >>> next(iter(history(workspace.cohort(study), study.settings, study.plan).by_variable))
    'bilirubin'
    """
    folds, n_folds = make_folds(cohort, np.arange(len(cohort.y)), plan.folds, plan.repeats, settings.seed)
    names = np.array([feature.variable for feature in cohort.features])
    variables, waves = list(dict.fromkeys(names.tolist())), range(len(cohort.waves))
    groups = [
        *(np.flatnonzero(names == name) for name in variables),
        *(np.flatnonzero(cohort.feature_waves == w) for w in waves),
    ]
    found = run_all(_one_fold, [(cohort, settings, plan, groups, n_folds, *fold) for fold in folds], progress)
    estimates = [estimate(column, n_folds) for column in np.array(found).T]
    by_variable = zip(variables, estimates[len(waves) :], strict=False)
    return History(
        cohort.outcome.measures[cohort.outcome.main_measure],
        dict(zip(cohort.waves[::-1], estimates, strict=False)),
        dict(sorted(by_variable, key=lambda entry: -entry[1].mean)),
        dict(zip(cohort.waves, estimates[len(waves) + len(variables) :], strict=True)),
    )


def _one_fold(
    cohort: Cohort,
    settings: Settings,
    plan: Plan,
    groups: list[Indices],
    n_folds: int,
    train: Indices,
    test: Indices,
) -> list[float]:
    cohort = cohort.ranked_on(train)
    train, outcome = drawn_for_training(cohort, plan, train, settings.seed), cohort.outcome

    def score(trees: list[Tree], X: Floats) -> float:
        own = outcome.main_score(trees, X, cohort.y[test], cohort.weights(test))
        return cohort.share_of_pooled(own, test, n_folds)

    def grown(on: Cohort) -> list[Tree]:
        return Training(on, settings, plan, train).at(settings.threshold_gain)

    shorter = map(cohort.since, range(len(cohort.waves) - 1, 0, -1))
    scores = [score(grown(on), on.X[test]) for on in shorter]
    trees, X = grown(cohort), cohort.X[test]
    whole, used = score(trees, X), columns_used(trees)
    scores += [whole] if cohort.waves else []
    order = np.random.default_rng(settings.seed).permutation(len(test))
    for columns in groups:
        kept = X[:, columns]
        X[:, columns] = kept[order]
        scores.append(whole - score(trees, X) if np.isin(columns, used).any() else 0.0)
        X[:, columns] = kept
    return scores
