"""The study's cross-validation, sweep and bootstrap as jobs."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from concurrent.futures import Future, wait
from dataclasses import replace
from functools import partial
from typing import Any

from lexico_core.analysis.evaluation import evaluate
from lexico_core.analysis.history import History, history
from lexico_core.analysis.resampling import Estimate, Progress
from lexico_core.analysis.results import Evaluation
from lexico_core.analysis.sizes import pruning_curve
from lexico_core.analysis.stability import Stability, stability
from lexico_core.analysis.sweep import Sweep, every_rule, sweep
from lexico_core.errors import InputError
from lexico_core.export.report import Evidence
from lexico_core.models.families import family_of
from lexico_core.study import Study
from lexico_core.validation import Validation, several_outcomes, validations

from . import session
from .jobs import current_job, is_quick, run_job


def evaluation_job() -> Evaluation | None:
    return run_job("evaluation", "Cross-validate", *_evaluating())


def evaluation_to_come() -> Future[Evaluation] | None:
    """A quick evaluation that is under way. Nothing is drawn, so its end does not draw the page again."""
    key, work, is_heavy = _evaluating()
    job = current_job("evaluation", key, work, is_heavy)
    is_short = is_quick(is_heavy or session.study().plan.tuned)
    return job.future if job and is_short and not wait([job.future], 0.3).done else None


def _evaluating() -> tuple[Hashable, Callable[[Progress], Evaluation], bool]:
    study = session.study()
    key = session.cohort(), session.workspace().fitter.settings(study), study.plan
    return key, partial(evaluate, *key), family_of(study.plan).is_ensemble


def sweep_job() -> Sweep | None:
    """On the training people alone, so that the held-out scores stay honest for a setting chosen here."""
    study, workspace = session.study(), session.workspace()
    settings, plan = workspace.fitter.settings(study), replace(study.plan, tuned=False)
    depth = settings.max_depth if plan.boosting else 1  # any other sweep does not depend on it
    key = session.cohort(), replace(settings, threshold_gain=0, max_depth=depth), plan
    train = workspace.fitter.hold_out(study)[0]
    return run_job(
        "sweep",
        "Try every setting",
        key,
        lambda progress: sweep(*key, train, every_rule(settings, plan), progress=progress),
        family_of(plan).is_ensemble,
    )


def pruning_job() -> dict[int, Estimate] | None:
    study, fitter = session.study(), session.workspace().fitter
    key = (
        session.cohort(),
        replace(fitter.settings(study), max_leaf_nodes=None),
        replace(study.plan, picked_size=None),
    )
    return run_job("pruning", "Try every size", key, partial(pruning_curve, *key, fitter.hold_out(study)[0]))


def stability_job() -> Stability | None:
    key = session.cohort(), session.workspace().fitter.settings(session.study())
    return run_job("stability", "Resample", key, lambda progress: stability(*key, progress=progress))


def history_job() -> History | None:
    study = session.study()
    key = session.cohort(), session.workspace().fitter.settings(study), replace(study.plan, tuned=False)
    return run_job(
        "history", "Add the waves one by one", key, partial(history, *key), family_of(study.plan).is_ensemble
    )


def outcomes_job() -> list[list[str]] | None:
    study = session.study()
    return run_job(
        "outcomes",
        "Compare the outcomes",
        _without_words(study),
        partial(several_outcomes, session.workspace(), study, ()),
        True,
    )


def validated() -> list[Validation]:
    workspace, study, table = session.workspace(), session.study(), session.visitor().to_validate
    return workspace.memo.keep(
        "validations", (_without_words(study), table), partial(validations, workspace, study, table)
    )


def evidence_so_far() -> Evidence:
    """For the report: the validations that were asked for, and the other work that is done and current."""
    study, jobs = session.study(), session.visitor().jobs

    def done(name: str, key: object) -> Any:
        job = jobs.get(name)
        is_ready = job and job.key == key and job.future.done() and not job.future.exception()
        return job.future.result() if job and is_ready else None

    key = session.cohort(), session.workspace().fitter.settings(study), replace(study.plan, tuned=False)
    try:
        validations = validated()
    except InputError:  # Evaluate says why
        validations = []
    return Evidence(done("history", key), validations, done("outcomes", _without_words(study)) or ())


def _without_words(study: Study) -> Study:
    return replace(study, paper=replace(study.paper, title="", notes=""), smallest_count=1)
