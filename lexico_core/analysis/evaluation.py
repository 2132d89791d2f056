"""Cross-validate the lexicographic model against scikit-learn's and two controls, on the same folds."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from joblib import parallel_config

from .. import text
from ..data.cohort import Cohort
from ..engine.tree import Floats, Indices, Tree
from ..estimators.forest import mean_prediction
from ..study import Plan, Settings
from . import metrics, models
from .fitted import SHORT_TITLES
from .resampling import Estimate, Progress, estimate, make_folds, run_all
from .sweep import sweep

MODELS = SHORT_TITLES | {"zero": "Threshold 0", "newest": "Newest wave only"}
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
        return estimate(self.scores["lexico"][metric] - self.scores[other][metric], self.n_folds)

    @property
    def method(self) -> str:
        kind = "cross-validation" if self.cohort.is_regression else "stratified cross-validation"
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
        metric = metrics.main_metric(self.cohort)
        name, gap = metrics.NAMES[metric], self.difference("sklearn", metric)
        model = "forest" if self.plan.forests else "tree"
        size = f"{gap.mean:+.3f}, 95% interval {gap.low:+.3f} to {gap.high:+.3f}".replace("-", "−")
        if np.isnan(gap.p_value):
            return f"There are too few people to compare the two {model}s."
        if gap.p_value >= 0.05:
            finding = f"shows no detectable difference in {name} from"
        else:
            finding = f"has a {'higher' if gap.mean > 0 else 'lower'} {name} than"
        finding = f"The lexicographic {model} {finding} scikit-learn's ({size})"
        ours, theirs = (self.score(key, "newest_wave_share").mean for key in ("lexico", "sklearn"))
        if np.isnan(ours + theirs):
            return finding + "."
        return f"{finding}; {ours:.0%} of its wave splits use the newest wave, against {theirs:.0%}."

    @cached_property
    def table(self) -> list[list[str]]:
        """A heading, then a row for each metric: every model's mean, and the paired difference."""
        rows = [
            ["", *(MODELS[key] for key in self.scores), "Lexicographic − scikit-learn (95% interval)", "p"]
        ]
        for metric in self.scores["lexico"]:
            gap = self.difference("sklearn", metric)
            means = [text.fixed(self.score(key, metric).mean) for key in self.scores]
            interval = f"{text.fixed(gap.mean)} ({text.fixed(gap.low)} to {text.fixed(gap.high)})"
            rows.append(
                [
                    metrics.NAMES[metric],
                    *means,
                    interval,
                    "< 0.001" if gap.p_value < 0.001 else text.fixed(gap.p_value),
                ]
            )
        return rows


@dataclass(frozen=True, eq=False)
class _FoldResult:
    scores: dict[str, float]
    predicted: Floats
    votes: Floats
    usage: Floats


def evaluate(cohort: Cohort, settings: Settings, plan: Plan, progress: Progress | None = None) -> Evaluation:
    folds, n_folds = make_folds(cohort, np.arange(len(cohort.y)), plan.folds, plan.repeats, settings.seed)
    newest = cohort.newest_only()
    results = run_all(_evaluate_fold, [(cohort, newest, settings, plan, *fold) for fold in folds], progress)
    scores, predictions, votes, usage = {}, {}, {}, {}
    for key in results[0]:
        scores[key] = {
            name: np.array([fold[key].scores[name] for fold in results]) for name in results[0][key].scores
        }
        usage[key] = np.sum([fold[key].usage for fold in results], axis=0)
        predictions[key], votes[key] = np.empty((2, len(cohort.y), max(1, len(cohort.classes))))
        for (_, test), result in zip(folds[:n_folds], results, strict=False):
            predictions[key][test], votes[key][test] = result[key].predicted, result[key].votes
    return Evaluation(cohort, plan, n_folds, scores, predictions, votes, usage)


def _evaluate_fold(
    cohort: Cohort, newest: Cohort | None, settings: Settings, plan: Plan, train: Indices, test: Indices
) -> dict[str, _FoldResult]:
    if plan.tuned:
        with parallel_config("sequential"):
            threshold, depth = sweep(
                cohort, settings, replace(plan, folds=_INNER_FOLDS, repeats=1), train
            ).best_recent()
        settings = replace(settings, threshold_gain=threshold, max_depth=depth)

    def grow(on: Cohort, thresholds: list[float]) -> list[list[Tree]]:
        if plan.forests:
            return models.lexico_forest(on, settings, train, plan.n_trees).forests(thresholds)
        return [[tree] for tree in models.lexico_problem(on, settings, train).trees(thresholds)]

    def judge(on: Cohort, trees: list[Tree]) -> _FoldResult:
        predicted = votes = mean_prediction(trees, on.X[test])
        if settings.class_weight and not on.is_regression:
            predicted = mean_prediction(models.with_true_risks(trees, on, train), on.X[test])
        scores = metrics.performance(on, on.y[test], predicted, votes) | metrics.recency(on, trees)
        return _FoldResult(scores, predicted, votes, metrics.wave_usage(on, trees))

    ours, at_zero = grow(cohort, [settings.threshold_gain, 0.0])
    if plan.forests:
        theirs = models.sklearn_forest(cohort, settings, train, plan.n_trees)
    else:
        theirs = [models.sklearn_tree(cohort, settings, train)]
    results = {
        "lexico": judge(cohort, ours),
        "sklearn": judge(cohort, theirs),
        "zero": judge(cohort, at_zero),
    }
    if newest is not None:
        results["newest"] = judge(newest, grow(newest, [0.0])[0])
    return results
