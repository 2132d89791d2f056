"""Scores for censored times. People are weighted by one over their chance of still being followed."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..engine.concordance import concordance
from ..engine.tree import Floats
from ..estimators.curves import FollowUp
from .measures import auc, mean


def uno(people: FollowUp, risk: Floats, cohort: FollowUp, horizon: float) -> float:
    """Uno et al. (2011), over the events before the horizon."""
    followed = replace(cohort, competing=None).still_followed(people.time)
    counts = people.event & (people.time < horizon) & (followed > 0)
    return concordance(
        people.event, people.time, risk, people.weights, counts / np.where(counts, followed, 1) ** 2
    )


def cases_and_controls(people: FollowUp, cohort: FollowUp, times: Floats) -> tuple[Floats, Floats]:
    """People × times: the weight of each as someone who has had the event by then, and as one who has not."""
    own = 1 / np.maximum(cohort.still_followed(people.time), 1e-12)[:, None]
    has_left = people.time[:, None] <= times
    competed = has_left & (False if people.competing is None else people.competing[:, None])
    share = 1 if people.weights is None else people.weights[:, None] / mean(people.weights)
    controls = ~has_left / np.maximum(cohort.still_followed(times), 1e-12) + competed * own
    return has_left * people.event[:, None] * own * share, controls * share


def auc_at(cases: Floats, controls: Floats, risk: Floats) -> float:
    """The cumulative/dynamic AUC at one time."""
    return float(auc(np.column_stack([risk, risk]), np.column_stack([controls, cases])))


def integrated_brier(cases: Floats, controls: Floats, risks: Floats, times: Floats) -> float:
    """Graf et al. (1999), from the first of the times to the last."""
    errors = cases * (1 - risks) ** 2 + controls * risks**2
    return mean(np.asarray(np.trapezoid(errors, times, axis=1))) / float(times[-1] - times[0])
