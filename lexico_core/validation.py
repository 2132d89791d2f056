"""Score a study's models on other people or another time, and on several outcomes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from . import text
from .analysis.disclosure import HIDDEN
from .analysis.evaluation import evaluate, tuned_for
from .analysis.resampling import Progress, bootstrap_of
from .applying.new_people import new_people, read_as_the_study, values_of
from .cohort.cohort import Cohort
from .cohort.conditions import holds
from .cohort.design import known_column
from .data.reading import Table
from .engine.tree import Floats, Indices
from .errors import InputError
from .models import LEXICO, MODELS, pair_of
from .models.families import Training, family_of
from .models.fitting import cutoff_for, predictions
from .outcomes.time import TimeToEvent
from .study import Condition, Outcome, Question, Study
from .workspace import Workspace

_N_SAMPLES = 200
_FEWEST_PEOPLE = 10
_FEWEST_CLUSTERS = 10  # fewer give too narrow an interval


@dataclass(frozen=True, eq=False)
class Validation:
    about: str
    people: Cohort
    predicted: dict[str, tuple[Floats, Floats]]  # by model: the risks and the votes
    seed: int
    noun: str  # "tree" or "forest"

    def scores(self, model: str) -> dict[str, float]:
        return self.people.performance(np.arange(len(self.people.y)), *self.predicted[model])

    def table(self, smallest: int = 1) -> list[list[str]]:
        """Every score with its 95% percentile interval, over bootstrap samples of the people or clusters."""
        people, outcome = self.people, self.people.outcome
        clusters = people.sampling.clusters
        if clusters is not None and len(np.unique(clusters)) < _FEWEST_CLUSTERS:
            people = replace(people, sampling=replace(people.sampling, clusters=None))
        samples = [bootstrap_of(people, self.seed, sample) for sample in range(_N_SAMPLES)]
        rows = [[text.people(len(people.y))], *([outcome.measure_name(key)] for key in outcome.measures)]
        for key, (risks, votes) in self.predicted.items():
            drawn = pd.DataFrame(people.performance(own, risks[own], votes[own]) for own in samples)
            hidden = outcome.telling_measures(people.y, votes, smallest)
            rows[0].append(f"{MODELS[key].label} {self.noun}")
            for row, (name, score) in zip(rows[1:], self.scores(key).items(), strict=True):
                low, high = map(text.fixed, drawn[name].quantile([0.025, 0.975]))
                row.append(HIDDEN if name in hidden else f"{text.fixed(score)} ({low} to {high})")
        return rows


def validations(workspace: Workspace, study: Study, table: Table | None = None) -> list[Validation]:
    """Those that `study.paper` asks for, and one on a second file if that is given.

    Parameters
    ----------
    workspace : Workspace
    study : Study
    table : Table, default=None
        Other people, with the study's columns and its outcome.

    Examples
    --------
    >>> from lexico_core import open_example
    >>> from lexico_core.study import Paper
    >>> workspace, study = open_example("liver")
    >>> study = replace(study, paper=Paper(site=Condition("trial arm", "=", "1")))
    >>> validations(workspace, study)[0].scores("lexico")["c_index"] > 0.6
    True
    """
    study = workspace.resolve(study)
    if study.plan.tuned and (table is not None or study.paper.next_wave):
        asked = workspace.cohort(study), workspace.fitter.settings(study), study.plan
        study = replace(study, settings=tuned_for(LEXICO, *asked, workspace.fitter.hold_out(study)[0]))
    return [
        *([] if table is None else [_on_a_file(workspace, study, table)]),
        *([_on_a_site(workspace, study, study.paper.site)] if study.paper.site else []),
        *([_a_wave_later(workspace, study)] if study.paper.next_wave else []),
    ]


def _validation(
    about: str, workspace: Workspace, study: Study, people: Cohort, X: Floats, train: Indices | None = None
) -> Validation:
    """By the models of the Trees page, or by new ones of the `train` rows."""
    cohort, settings = workspace.cohort(study), workspace.fitter.settings(study)
    if len(people.y) < _FEWEST_PEOPLE:
        raise InputError(
            f"Validation needs at least {_FEWEST_PEOPLE} people, and {about} has {len(people.y)}."
        )
    if people.classes != cohort.classes:
        raise InputError(
            f"In {about} the outcome has {text.quoted(people.classes)}, "
            f"but the study's has {text.quoted(cohort.classes)}."
        )
    if train is None:
        train, models = workspace.fitter.hold_out(study)[0], workspace.fitter.predictors(study)
    else:
        cohort = cohort.ranked_on(train)
        settings = tuned_for(LEXICO, cohort, settings, study.plan, train) if study.plan.tuned else settings
        models = pair_of(Training(cohort, settings, study.plan, train))
    how = cohort, train, bool(settings.class_weight), cutoff_for(cohort, settings, train)
    return Validation(
        about,
        people,
        {key: predictions(trees, X, *how) for key, trees in models.items()},
        settings.seed,
        family_of(study.plan).noun,
    )


def _same_question(question: Question | None, cohort: Cohort) -> Question:
    """With what the study's own people settled."""
    assert question is not None
    kind = cohort.outcome
    if isinstance(kind, TimeToEvent):
        return replace(question, positive=kind.event, horizon=kind.horizon)
    return replace(question, positive=kind.positive_name) if kind.classes else question


def _on_a_file(workspace: Workspace, study: Study, table: Table) -> Validation:
    cohort = workspace.cohort(study)
    if table.digest == workspace.table.digest:
        raise InputError("The second file is the study's own. Validation needs other people.")
    table = read_as_the_study(table, study, workspace.people(study))
    design = study.design
    design = replace(design, subgroup=None, cluster=design.cluster if design.cluster in table.frame else None)
    mapping = replace(study.mapping, ids=(), drop_identical=False)  # the rows must stay those of `new_people`
    asked = replace(study, question=_same_question(study.question, cohort), design=design, mapping=mapping)
    try:
        people = Workspace(table).cohort(asked)
    except InputError as error:
        raise InputError(
            f"{table.name or 'The second file'} cannot be used for validation. {error}"
        ) from error
    used = workspace.fitter.columns_used(study)
    X = new_people(table, study, workspace.people(study), cohort, used).X[people.rows]
    return _validation(table.name or "the second file", workspace, study, people, X)


def _on_a_site(workspace: Workspace, study: Study, site: Condition) -> Validation:
    cohort, everyone = workspace.cohort(study), workspace.people(study)
    assert study.question is not None
    column = known_column(site.column, everyone.table, study.mapping, study.question)
    is_there = holds(site, column, everyone.table, study.mapping)[cohort.rows]
    if (~is_there).sum() < _FEWEST_PEOPLE:
        raise InputError(f"Too few people are left to train on beside those with {site}.")
    train = np.flatnonzero(~is_there)
    people = cohort.ranked_on(train).subset(range(len(cohort.features)), np.flatnonzero(is_there))
    return _validation(f"the group with {site}", workspace, study, people, people.X, train)


def _a_wave_later(workspace: Workspace, study: Study) -> Validation:
    """The same trees with every wave shifted by one, on people whom they were not grown on."""
    cohort, mapping = workspace.cohort(study), study.mapping
    question = _same_question(study.question, cohort)
    assert question.asked
    following = {c: later for a in mapping.attributes for c, later in pairwise(a.columns) if c and later}
    if question.column not in following:
        raise InputError("To validate one wave later, predict an attribute at a wave before its last.")
    settled = {name: getattr(question, name) for name in ("task", "positive", "ahead", "incident", "horizon")}
    outcome = replace(question.asked, column=following[question.column], **settled)
    later = Workspace(workspace.table).cohort(replace(study, outcome=outcome))
    train = cohort.rows[workspace.fitter.hold_out(study)[0]]
    is_new = ~np.isin(later.rows, train)
    if later.sampling.clusters is not None:
        is_new &= ~np.isin(later.sampling.clusters, later.sampling.clusters[~is_new])
    people = later.subset(range(len(later.features)), np.flatnonzero(is_new))
    frame, X = workspace.people(study).table.frame, np.zeros((len(people.y), len(cohort.features)))
    for index in workspace.fitter.columns_used(study):
        feature = cohort.features[index]
        if feature.wave is not None and feature.column not in following:
            raise InputError(f"The trees use “{feature.column}”, which was not measured a wave later.")
        cells = frame[following.get(feature.column, feature.column)].iloc[people.rows]
        X[:, index] = values_of(Table(cells.to_frame(feature.column)), feature, frame[feature.column], [])[0]
    return _validation("the held-out group one wave later", workspace, study, people, X)


def several_outcomes(
    workspace: Workspace, study: Study, outcomes: Sequence[Outcome] = (), progress: Progress | None = None
) -> list[list[str]]:
    """Every model's cross-validated main score for each outcome, then its wins and its mean rank.

    Parameters
    ----------
    workspace : Workspace
    study : Study
    outcomes : sequence of Outcome, default=the study's, and its `paper.other_outcomes`
    progress : callable, default=None

    Examples
    --------
    >>> from lexico_core import open_example
    >>> workspace, study = open_example("wages")
    >>> outcomes = [Outcome("union_1987", ahead=1), Outcome("married_1987", ahead=1)]
    >>> [row[0] for row in several_outcomes(workspace, study, outcomes)]
    ['Outcome', 'union at 1987', 'married at 1987', 'Wins', 'Mean rank']
    """
    own = Workspace(workspace.table)  # it may run beside the page
    if not outcomes and study.outcome:
        others = map(study.outcome.with_column, study.paper.other_outcomes)
        outcomes = [study.outcome, *others]
    found, outcomes = [], list({outcome.column: outcome for outcome in outcomes}.values())
    paper = replace(study.paper, other_outcomes=tuple(outcome.column for outcome in outcomes))
    for done, outcome in enumerate(outcomes):
        asked = replace(study, outcome=outcome, paper=paper)
        tell = progress and partial(_tell_share, progress, done, len(outcomes))
        found.append(evaluate(own.cohort(asked), own.fitter.settings(asked), study.plan, tell))
    keys = [key for key in MODELS if all(key in evaluation.scores for evaluation in found)]
    scores = np.array([[e.score(key, e.cohort.outcome.main_measure).mean for key in keys] for e in found])
    ranks = rankdata(-np.nan_to_num(scores.round(9), nan=-np.inf), axis=1)
    is_best = ranks == ranks.min(axis=1, keepdims=True)
    wins = (is_best / is_best.sum(axis=1, keepdims=True)).sum(axis=0)
    return [
        ["Outcome", "Score", *(MODELS[key].label for key in keys)],
        *(
            [
                e.cohort.outcome_name,
                e.cohort.outcome.measures[e.cohort.outcome.main_measure],
                *map(text.fixed, row),
            ]
            for e, row in zip(found, scores, strict=True)
        ),
        ["Wins", "", *(f"{count:.3g}" for count in wins)],
        ["Mean rank", "", *(f"{rank:.2f}" for rank in ranks.mean(axis=0))],
    ]


def _tell_share(progress: Progress, n_done: int, n_all: int, share: float) -> None:
    progress((n_done + share) / n_all)
