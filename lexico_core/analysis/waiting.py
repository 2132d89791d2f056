"""Which of the columns that wait to be placed would carry the result. Only the training people are used."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from math import nan

import numpy as np

from ..cohort.cohort import Cohort
from ..errors import InputError
from ..models.fitting import lexico_problem
from ..study import Settings
from .resampling import hold_out, make_folds

_MOST_PEOPLE = 4000
_FEWEST_TRIED, _MOST_TRIED, _N_WEAK = 12, 60, 4
_N_FOLDS = 3
_LEAST_RISE = 0.02
_MOST_NAMED = 3


@dataclass(frozen=True)
class Waiting:
    column: str
    hints: tuple[str, ...] = ()
    # The cross-validated main score of a tree on what is placed, and of one that has this column too.
    measure: str = ""
    without: float = nan
    score: float = nan
    is_strong: bool = False

    @property
    def is_for_the_rest(self) -> bool:
        """Whether an answer for all the other columns may cover it."""
        return not self.hints and not self.is_strong


def strongest(found: Sequence[Waiting]) -> list[Waiting]:
    """The few to ask about by name, of columns in the order that `weighed` gave them."""
    return [waiting for waiting in found if waiting.is_strong][:_MOST_NAMED]


def weighed(
    columns: Sequence[str], hints: dict[str, list[str]], widened: Callable[[], Cohort], settings: Settings
) -> list[Waiting]:
    """`widened` builds the cohort as if all these columns were placed."""
    found = {column: Waiting(column, tuple(hints.get(column, ()))) for column in sorted(columns)}
    try:
        return _strongest_first(found, widened(), settings) if found else []
    except InputError:  # the question has a fault of its own, or too few people to tell
        return list(found.values())


def _strongest_first(found: dict[str, Waiting], cohort: Cohort, settings: Settings) -> list[Waiting]:
    train = hold_out(cohort, settings.test_share, settings.seed)[0]
    cohort = cohort.subset(range(len(cohort.features)), train[:: -(-len(train) // _MOST_PEOPLE)])
    everyone = np.arange(len(cohort.y))
    settings = Settings(0, settings.max_depth, min_samples_leaf=settings.min_samples_leaf)
    cuts, _ = lexico_problem(cohort.ranked_on(everyone), settings, everyone).splitter().survey(everyone, 0, 0)
    by_gain = (cohort.features[cut["column"]].column for cut in sorted(cuts, key=lambda cut: -cut["gain"]))
    columns = [column for column in dict.fromkeys([*by_gain, *found]) if column in found]
    folds = [
        (cohort.ranked_on(own), own, rest) for own, rest in make_folds(cohort, everyone, _N_FOLDS, 1, 0)[0]
    ]

    def score_with(column: str) -> float:
        used = [
            i
            for i, feature in enumerate(cohort.features)
            if feature.column == column or feature.column not in found
        ]
        if not used:
            return cohort.outcome.chance
        scores = []
        for ranked, own, rest in folds:
            part = ranked.subset(used)
            tree = lexico_problem(part, settings, own).tree(0)
            scores.append(cohort.outcome.main_score([tree], part.X[rest], part.y[rest], part.weights(rest)))
        return float(np.mean(scores))

    without, measure = score_with(""), cohort.outcome.measures[cohort.outcome.main_measure]
    least = max(_LEAST_RISE, 1 / np.sqrt(len(everyone)))  # chance alone moves the score of few people
    tried: list[Waiting] = []
    for column in columns[:_MOST_TRIED]:
        # It goes on past the usual number for as long as it finds strong ones.
        if not any(waiting.is_strong for waiting in tried[-_N_WEAK:]) and len(tried) >= _FEWEST_TRIED:
            break
        score = score_with(column)
        is_strong = bool(score - max(without, cohort.outcome.chance) >= least)
        tried.append(
            replace(found[column], measure=measure, without=without, score=score, is_strong=is_strong)
        )
    tried.sort(key=lambda waiting: -round(waiting.score, 9) if waiting.is_strong else 0)
    return [*tried, *(found[column] for column in columns[len(tried) :])]
