"""What a cross-validation found, as numbers and as verdicts."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from .. import text
from ..cohort.cohort import Cohort
from ..engine.tree import Floats
from ..models import LEXICO, MODELS, NEWEST, SKLEARN, ZERO
from ..models.families import Family, family_of
from ..models.styles import SINGLE, style_of
from ..outcomes.measures import confusion, mean, roc
from ..study import Plan, Settings
from .disclosure import HIDDEN, hidden_parts
from .recency import measure_name
from .resampling import Estimate, estimate
from .sizes import picks_size

_ROUNDING = 1e-12
# Of the measures that are not shares.
_RANGES = (
    dict.fromkeys(["calibration_slope", "calibration_intercept"], (-np.inf, np.inf))
    | dict.fromkeys(
        ["rmse", "mae", "brier", "observed_over_expected", "mean_wave", "old_measurements"], (0, np.inf)
    )
    | {"r2": (-np.inf, 1)}
)
_FEWEST_IN_A_SUBGROUP = 20


@dataclass(frozen=True, eq=False)
class Evaluation:
    cohort: Cohort
    settings: Settings
    plan: Plan
    n_folds: int  # in one repeat
    scores: dict[str, dict[str, Floats]]  # by model and metric, for each fold
    predictions: dict[str, Floats]  # by model: out of fold, from the first repeat
    votes: dict[str, Floats]  # what decides the class; under class weights, not the same as those risks
    usage: dict[str, Floats]  # by model: each wave's mean share of the wave splits
    chosen: dict[str, list[Settings]]  # by model, for each fold
    tuned: Settings | None  # what the same tuning chooses on the training people

    def score(self, model: str, metric: str) -> Estimate:
        found = estimate(self.scores[model][metric], self.n_folds)
        least, most = _RANGES.get(metric, (0, 1))
        return replace(found, low=max(found.low, least), high=min(found.high, most))

    def difference(self, other: str, metric: str, model: str = LEXICO.key) -> Estimate:
        """The lexicographic model's score minus another's, fold by fold."""
        gaps = self.scores[model][metric] - self.scores[other][metric]
        return estimate(np.where(np.abs(gaps) < _ROUNDING, 0, gaps), self.n_folds)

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
        observed = [outcome.observed(self.cohort.y[rows], self.cohort.weights()[rows]) for rows in shown]
        return np.array([mean(scores[rows], self.cohort.weights()[rows]) for rows in shown]), np.array(
            observed
        )

    def roc(self, model: str) -> tuple[Floats, Floats]:
        """The false and true positive rates, at up to 200 points."""
        outcome = self.cohort.outcome
        is_positive = (self.cohort.y == outcome.positive) * self.cohort.weights()
        false, true = roc(
            self.predictions[model][:, outcome.positive], is_positive, self.cohort.weights() - is_positive
        )
        kept = np.unique(np.linspace(0, len(false) - 1, 200).astype(int))
        return np.r_[0, false[kept] / false[-1]], np.r_[0, true[kept] / true[-1]]

    def confusion(self, model: str, smallest: int) -> Floats:
        """NaN for a count below `smallest`, and for any that would give one back."""
        counts = confusion(self.cohort.y, self.votes[model])
        is_rare = hidden_parts(counts.sum(axis=1).tolist(), smallest)
        return np.where(
            np.array([hidden_parts(row, smallest) for row in counts]) | is_rare[:, None], np.nan, counts
        )

    def net_benefit(self, model: str | None, thresholds: Floats) -> Floats:
        """Of acting on everyone whose risk is at least each threshold; without a model, on everyone."""
        cohort = self.cohort
        is_case, shares = cohort.y == cohort.outcome.positive, cohort.weights() / cohort.weights().sum()
        risks = (
            np.ones(len(is_case)) if model is None else self.predictions[model][:, cohort.outcome.positive]
        )
        return np.array([shares @ ((risks >= t) * np.where(is_case, 1, -t / (1 - t))) for t in thresholds])

    def by_subgroup(self, smallest: int = 1) -> list[list[str]]:
        """The main score of every model in each subgroup that is large enough, from the first repeat."""
        cohort, groups = self.cohort, self.cohort.sampling.subgroups
        if groups is None:
            return []
        names, sizes = np.unique(groups, return_counts=True)
        is_hidden = hidden_parts(sizes.tolist(), smallest)
        rows = [["Subgroup", "People", *(MODELS[key].label for key in self.scores)]]
        for name, size, hide in zip(names, sizes, is_hidden, strict=True):
            if size >= max(smallest, _FEWEST_IN_A_SUBGROUP):
                own = np.flatnonzero(groups == name)
                scores = (cohort.performance(own, found[own]) for found in self.predictions.values())
                main = [text.fixed(score[cohort.outcome.main_measure]) for score in scores]
                rows.append([str(name), HIDDEN if hide else f"{size:,}", *main])
        return rows

    @property
    def method(self) -> str:
        design, plan = self.cohort.design, self.plan
        kind = "stratified cross-validation" if self.cohort.outcome.has_strata else "cross-validation"
        parts = {
            f"{self.n_folds}-fold {kind}": True,
            f"repeated {plan.repeats} times": plan.repeats > 1,
            f"as there are too few people, clusters or cases for {plan.folds} folds": self.n_folds
            < plan.folds,
            f"with each {design.cluster} in one fold": design.cluster,
            f"weighted by {design.weight}": design.weight,
            "with the trees' training people undersampled": plan.undersample and self.cohort.classes,
            "with each model tuned for itself by a further cross-validation inside each fold": plan.tuned,
            "with the number of leaves chosen by a further cross-validation inside each fold": picks_size(
                self.settings, plan
            ),
            f"with the {self.family.noun}s splitting on single columns only": self._drops_style,
        }
        return ", ".join(part for part, holds in parts.items() if holds)

    @property
    def _drops_style(self) -> bool:
        return self.family.is_ensemble and style_of(self.settings) is not SINGLE

    @property
    def _main(self) -> tuple[str, str]:
        metric = self.cohort.outcome.main_measure
        return metric, text.within_a_sentence(measure_name(self.cohort, metric))

    @property
    def verdict(self) -> str:
        """On recency alone: against the same model with recency off."""
        (metric, name), model = self._main, self.family.noun
        gap = self.difference(ZERO.key, metric)
        if gap.low == gap.high == 0:
            return f"Recency changes nothing here: the {name} is the same without it, in every fold."
        if np.isnan(gap.p_value):
            return f"There are too few people to compare the two {model}s."
        finding = (
            f"The lexicographic {model} {_finding(gap, name)} the same {model} "
            f"with recency off ({_size(gap)})"
        )
        ours, theirs = (self.score(key, "newest_wave_share").mean for key in (LEXICO.key, ZERO.key))
        if np.isnan(ours + theirs):
            return finding + "."
        return f"{finding}; {ours:.0%} of its wave splits use the newest wave, against {theirs:.0%}."

    @property
    def findings(self) -> list[str]:
        """What else was found: the margin, the old waves, and the other differences from scikit-learn."""
        (metric, name), margin, said = self._main, self.plan.margin, []
        cost = self.difference(ZERO.key, metric)
        if not np.isnan(cost.p_value):
            said.append(f"Recency {_within(-cost.high, -cost.low, margin)} in {name}.")
        if NEWEST.key in self.scores and len(self.cohort.waves) > 1:
            old = self.difference(NEWEST.key, metric, ZERO.key)
            if not np.isnan(old.low):
                said.append(
                    f"Doing without the old waves {_within(old.low, old.high, margin)} in {name}. With "
                    f"recency off, the {self.family.noun} on all waves {_finding(old, name)} one on the "
                    f"newest wave only ({_size(old)})."
                )
        if (beside := MODELS[self.settings.beside]).is_optional and beside.key in self.scores:
            gap = self.difference(beside.key, metric)
            if not np.isnan(gap.p_value):
                other = text.within_a_sentence(beside.title)
                said.append(f"The lexicographic tree {_finding(gap, name)} the {other} ({_size(gap)}).")
        rest = self.difference(SKLEARN.key, metric, ZERO.key)
        if not np.isnan(rest.p_value):
            said.append(
                f"With recency off, the {self.family.noun} {_finding(rest, name)} scikit-learn's "
                f"({_size(rest)}). Any difference there comes from {text.listed(self._other_causes)}."
            )
        return said

    @property
    def _other_causes(self) -> list[str]:
        causes = {
            "the criterion": self.settings.criterion == "gain_ratio" and not self.plan.boosting,
            "the kind of split": style_of(self.settings) is not SINGLE and not self._drops_style,
            "the random draws": self.settings.max_features,
            self.family.differs_by: self.family.is_ensemble,
        }
        return [cause for cause, holds in causes.items() if holds] or ["the way that ties are settled"]

    @property
    def chosen_table(self) -> list[list[str]]:
        """Under tuning, what each model chose in each fold."""
        keys = [key for key in self.chosen if key != LEXICO.key and not self.family.is_ensemble]
        depths = [] if self.family.is_ensemble else [LEXICO.key, *keys]
        rows = [["Fold", "threshold_gain", *(f"Depth: {MODELS[key].label}" for key in depths)]]
        for fold, ours in enumerate(self.chosen[LEXICO.key]):
            chosen = (str(self.chosen[key][fold].max_depth) for key in depths)
            rows.append([str(fold + 1), text.band(ours.threshold_gain), *chosen])
        return rows

    @cached_property
    def table(self) -> list[list[str]]:
        """A heading, then a row for each metric: every model's mean, and the effect of recency."""
        return self.table_for_sharing(1)

    def table_for_sharing(self, smallest: int, intervals: bool = False) -> list[list[str]]:
        """Without the scores that would give back a count below `smallest`."""
        outcome, labels = self.cohort.outcome, [MODELS[key].label for key in self.scores]
        hidden = {
            key: outcome.telling_measures(self.cohort.y, self.votes[key], smallest) for key in self.scores
        }
        rows = [["", *labels, "Effect of recency (95% interval)", "p"]]
        for metric in self.scores[LEXICO.key]:
            gap = self.difference(ZERO.key, metric)
            cells = [
                HIDDEN if metric in hidden[key] else _written(self.score(key, metric), intervals)
                for key in self.scores
            ]
            effect = HIDDEN if metric in hidden[LEXICO.key] | hidden[ZERO.key] else _written(gap, True)
            p_value = "< 0.001" if gap.p_value < 0.001 else text.fixed(gap.p_value)
            rows.append([measure_name(self.cohort, metric), *cells, effect, p_value])
        return rows


def _written(found: Estimate, with_interval: bool) -> str:
    interval = f" ({text.fixed(found.low)} to {text.fixed(found.high)})"
    interval = interval.replace(" to ", "\u00a0to\u00a0")
    return text.fixed(found.mean) + (interval if with_interval and found.low < found.high else "")


def _size(gap: Estimate) -> str:
    return f"{gap.mean:+z.3f}, 95% interval {gap.low:+z.3f} to {gap.high:+z.3f}".replace("-", "−")


def _finding(gap: Estimate, name: str) -> str:
    if gap.p_value >= 0.05:
        return f"shows no detectable difference in {name} from"
    return f"has a {'higher' if gap.mean > 0 else 'lower'} {name} than"


def _within(least: float, most: float, margin: float) -> str:
    """Non-inferiority, from the interval of a loss."""
    if most < margin:
        return f"costs less than the margin of {margin:g}"
    return (
        f"costs more than the margin of {margin:g}"
        if least > margin
        else f"may cost more than the margin of {margin:g}"
    )
