"""Cross-validate the lexicographic model against scikit-learn's and two controls, on the same folds."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from joblib import parallel_config

from .. import text
from ..cohort.cohort import Cohort
from ..engine.tree import Floats, Indices
from ..models import LEXICO, MODELS, PAIR, SKLEARN
from ..models.families import Family, Training, family_of
from ..models.fitting import predictions
from ..outcomes.measures import confusion, roc
from ..study import Plan, Settings
from .disclosure import HIDDEN, hidden_parts
from .recency import measure_name, recency, wave_usage
from .resampling import Estimate, Progress, estimate, make_folds, run_all
from .sweep import sweep

_INNER_FOLDS = 5


@dataclass(frozen=True, eq=False)
class Evaluation:
    cohort: Cohort
    plan: Plan
    n_folds: int  # in one repeat
    scores: dict[str, dict[str, Floats]]  # by model and metric, for each fold
    predictions: dict[str, Floats]  # by model: out of fold, from the first repeat
    votes: dict[str, Floats]  # what decides the class; under class weights, not the same as those risks
    usage: dict[str, Floats]  # by model: splits on each wave and on static columns, over all folds

    def score(self, model: str, metric: str) -> Estimate:
        return estimate(self.scores[model][metric], self.n_folds)

    def difference(self, other: str, metric: str) -> Estimate:
        """The lexicographic model's score minus another's, fold by fold."""
        return estimate(self.scores[LEXICO.key][metric] - self.scores[other][metric], self.n_folds)

    @property
    def family(self) -> Family:
        return family_of(self.plan)

    def calibration(self, model: str, fewest: int) -> tuple[Floats, Floats]:
        """Mean prediction and mean outcome in up to ten groups, each of at least `fewest` people."""
        outcome = self.cohort.outcome
        scores = self.predictions[model][:, outcome.positive]
        edges = np.quantile(scores, np.linspace(0, 1, min(10, max(1, len(scores) // 15)) + 1)[1:-1])
        groups = np.searchsorted(edges, scores)
        shown = [groups == group for group in np.flatnonzero(np.bincount(groups) >= fewest)]
        observed = [outcome.observed(self.cohort.y[rows]) for rows in shown]
        return np.array([scores[rows].mean() for rows in shown]), np.array(observed)

    def roc(self, model: str) -> tuple[Floats, Floats]:
        """The false and true positive rates, at up to 200 points."""
        outcome = self.cohort.outcome
        is_positive = (self.cohort.y == outcome.positive) * 1.0
        false, true = roc(self.predictions[model][:, outcome.positive], is_positive, 1 - is_positive)
        kept = np.unique(np.linspace(0, len(false) - 1, 200).astype(int))
        return np.r_[0, false[kept] / false[-1]], np.r_[0, true[kept] / true[-1]]

    def confusion(self, model: str, smallest: int) -> Floats:
        """NaN for a count below `smallest`, and for any that would give one back."""
        counts = confusion(self.cohort.y, self.votes[model]).astype(float)
        is_rare = hidden_parts(counts.sum(axis=1).tolist(), smallest)
        return np.where(
            np.array([hidden_parts(row, smallest) for row in counts]) | is_rare[:, None], np.nan, counts
        )

    @property
    def method(self) -> str:
        kind = "stratified cross-validation" if self.cohort.outcome.has_strata else "cross-validation"
        method = f"{self.n_folds}-fold {kind}"
        if self.plan.repeats > 1:
            method += f", repeated {self.plan.repeats} times"
        if self.n_folds < self.plan.folds:
            method += f" (too few people, or too rare a class, for {self.plan.folds} folds)"
        if self.plan.tuned:
            method += ", with the settings chosen by a further cross-validation inside each fold"
        return method

    @property
    def verdict(self) -> str:
        metric = self.cohort.outcome.main_measure
        name, gap = (
            text.within_a_sentence(measure_name(self.cohort, metric)),
            self.difference(SKLEARN.key, metric),
        )
        model = self.family.noun
        size = f"{gap.mean:+.3f}, 95% interval {gap.low:+.3f} to {gap.high:+.3f}".replace("-", "−")
        if np.isnan(gap.p_value):
            return f"There are too few people to compare the two {model}s."
        if gap.p_value >= 0.05:
            finding = f"shows no detectable difference in {name} from"
        else:
            finding = f"has a {'higher' if gap.mean > 0 else 'lower'} {name} than"
        finding = f"The lexicographic {model} {finding} scikit-learn's ({size})"
        ours, theirs = (self.score(key, "newest_wave_share").mean for key in PAIR)
        if np.isnan(ours + theirs):
            return finding + "."
        return f"{finding}; {ours:.0%} of its wave splits use the newest wave, against {theirs:.0%}."

    @cached_property
    def table(self) -> list[list[str]]:
        """A heading, then a row for each metric: every model's mean, and the paired difference."""
        return self.table_for_sharing(1)

    def table_for_sharing(self, smallest: int) -> list[list[str]]:
        """Without the scores that would give back a count below `smallest`."""
        outcome, labels = self.cohort.outcome, [MODELS[key].label for key in self.scores]
        hidden = {
            key: outcome.telling_measures(self.cohort.y, self.votes[key], smallest) for key in self.scores
        }
        rows = [["", *labels, "Lexicographic − scikit-learn (95% interval)", "p"]]
        for metric in self.scores[LEXICO.key]:
            gap = self.difference(SKLEARN.key, metric)
            means = [
                HIDDEN if metric in hidden[key] else text.fixed(self.score(key, metric).mean)
                for key in self.scores
            ]
            interval = f"{text.fixed(gap.mean)} ({text.fixed(gap.low)} to {text.fixed(gap.high)})"
            interval = HIDDEN if any(metric in hidden[key] for key in PAIR) else interval
            p_value = "< 0.001" if gap.p_value < 0.001 else text.fixed(gap.p_value)
            rows.append([measure_name(self.cohort, metric), *means, interval, p_value])
        return rows


@dataclass(frozen=True, eq=False)
class _FoldResult:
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
    cohorts = {key: on for key, model in MODELS.items() if (on := model.columns(cohort)) is not None}
    results = run_all(_evaluate_fold, [(cohort, cohorts, settings, plan, *fold) for fold in folds], progress)
    scores, predicted, votes, usage = {}, {}, {}, {}
    for key in results[0]:
        scores[key] = {
            name: np.array([fold[key].scores[name] for fold in results]) for name in results[0][key].scores
        }
        usage[key] = np.sum([fold[key].usage for fold in results], axis=0)
        predicted[key], votes[key] = np.empty((2, len(cohort.y), cohort.outcome.n_values))
        for (_, test), result in zip(folds[:n_folds], results, strict=False):
            predicted[key][test], votes[key][test] = result[key].predicted, result[key].votes
    return Evaluation(cohort, plan, n_folds, scores, predicted, votes, usage)


def _evaluate_fold(
    cohort: Cohort, cohorts: dict[str, Cohort], settings: Settings, plan: Plan, train: Indices, test: Indices
) -> dict[str, _FoldResult]:
    if plan.tuned:
        with parallel_config("sequential"):
            threshold, depth = sweep(
                cohort, settings, replace(plan, folds=_INNER_FOLDS, repeats=1), train
            ).best_recent()
        settings = replace(settings, threshold_gain=threshold, max_depth=depth)

    trainings = {on: Training(on, settings, plan, train) for on in cohorts.values()}
    results = {}
    for key, on in cohorts.items():
        trees, is_balanced = MODELS[key].fit(trainings[on]), bool(settings.class_weight and on.classes)
        predicted, votes = predictions(trees, on.X[test], on, train, is_balanced)
        scores = on.outcome.performance(on.y[test], predicted, votes) | recency(on, trees)
        results[key] = _FoldResult(scores, predicted, votes, wave_usage(on, trees))
    return results
