"""The study's cross-validation, sweep and bootstrap as jobs."""

from __future__ import annotations

from dataclasses import replace

from lexico_core.analysis.evaluation import Evaluation, evaluate
from lexico_core.analysis.stability import Stability, stability
from lexico_core.analysis.sweep import Sweep, sweep
from lexico_core.models.families import family_of

from . import session
from .jobs import run_job


def evaluation_job() -> Evaluation | None:
    study = session.study()
    key = session.cohort(), session.workspace().fitter.settings(study), study.plan
    return run_job(
        "evaluation",
        "Cross-validate",
        key,
        lambda progress: evaluate(*key, progress),
        family_of(study.plan).is_ensemble,
    )


def sweep_job() -> Sweep | None:
    """On the training people alone, so that the held-out scores stay honest for a setting chosen here."""
    study, workspace = session.study(), session.workspace()
    settings, plan = workspace.fitter.settings(study), replace(study.plan, tuned=False)
    key = session.cohort(), replace(settings, threshold_gain=0, max_depth=1), plan
    train = workspace.fitter.hold_out(study)[0]
    return run_job(
        "sweep",
        "Try every setting",
        key,
        lambda progress: sweep(*key, train, progress=progress),
        family_of(plan).is_ensemble,
    )


def stability_job() -> Stability | None:
    key = session.cohort(), session.workspace().fitter.settings(session.study())
    return run_job("stability", "Resample", key, lambda progress: stability(*key, progress=progress))
