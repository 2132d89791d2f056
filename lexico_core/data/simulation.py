"""A simulated ageing cohort whose truth is known. The numbers are plausible, not epidemiology."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

OUTCOME = "heart_disease"
# Mean, standard deviation, drift a wave, decimals.
_MEASURES = {
    "blood_pressure": (134, 17, 1.2, 0),
    "cholesterol": (5.6, 1.0, 0.0, 1),
    "glucose": (5.5, 0.7, 0.05, 1),
    "bmi": (27.5, 4.2, 0.1, 1),
    "grip_strength": (31, 8, -0.8, 0),
    "walking_speed": (1.0, 0.2, -0.02, 2),
}
# Answers from low to high, and where a standard normal is cut between them.
_ANSWERS = {
    "smoker": (["never", "former", "current"], [-0.1, 0.9]),
    "exercise": (["never", "monthly", "weekly", "daily"], [-1.0, -0.3, 0.8]),
    "self_rated_health": (["poor", "fair", "good", "very good", "excellent"], [-1.4, -0.6, 0.3, 1.2]),
}
EFFECTS = {"blood_pressure": 1.0, "cholesterol": 0.8, "glucose": 0.6, "smoker": 0.5, "exercise": -0.3}


@dataclass(frozen=True, eq=False)
class Simulation:
    frame: pd.DataFrame  # one row for each person; the outcome is the last column
    groups: dict[str, list[str]]
    causes: list[str]  # the columns that drive the outcome


def simulate_cohort(
    n_people: int = 5000,
    n_waves: int = 4,
    correlation: float = 0.85,
    noise: float = 1.0,
    true_wave: int | None = None,
    dropout: float = 0.06,
    seed: int = 0,
) -> Simulation:
    """Draw a cohort whose outcome depends on age and on the attributes in `EFFECTS`.

    Parameters
    ----------
    n_people, n_waves : int, default=5000 and 4
    correlation : float, default=0.85
        Between an attribute's neighbouring waves.
    noise : float, default=1.0
        Scales the chance in the outcome.
    true_wave : int, default=None
        The wave that drives the outcome, counted from 1. None takes the mean of all.
    dropout : float, default=0.06
        The share that leaves at each wave.
    seed : int, default=0

    Returns
    -------
    Simulation
        The `frame`, and the `causes` among its columns.

    Examples
    --------
    >>> len(simulate_cohort(200).frame)
    200
    """
    if not (n_people > 0 and n_waves > 0 and -1 <= correlation <= 1 and noise >= 0 and 0 <= dropout < 1):
        raise ValueError(
            "Sizes must be positive, correlation within ±1, noise at least 0 and dropout below 1."
        )
    if true_wave is not None and not 1 <= true_wave <= n_waves:
        raise ValueError(f"true_wave must be None or a wave from 1 to {n_waves}.")
    rng = np.random.default_rng(seed)
    age = rng.integers(50, 86, n_people)
    columns = {
        "person_id": np.arange(1, n_people + 1),
        "age": age,
        "sex": rng.choice(["female", "male"], n_people),
        "education": rng.choice(["primary", "secondary", "degree"], n_people, p=[0.3, 0.45, 0.25]),
    }
    leaves = rng.random((n_waves, n_people)) < dropout
    leaves[0] = False
    gone = np.logical_or.accumulate(leaves)
    risk = (age - 67) * 0.04 - 1.0 + noise * rng.logistic(size=n_people)
    groups: dict[str, list[str]] = {}
    for name in (*_MEASURES, *_ANSWERS):
        level = rng.standard_normal((n_waves, n_people))
        for wave in range(1, n_waves):
            level[wave] = correlation * level[wave - 1] + np.sqrt(1 - correlation**2) * level[wave]
        risk += EFFECTS.get(name, 0) * (level.mean(axis=0) if true_wave is None else level[true_wave - 1])
        groups[name] = [f"{name}_w{wave + 1}" for wave in range(n_waves)]
        for wave, column in enumerate(groups[name]):
            if name in _MEASURES:
                mean, spread, drift, decimals = _MEASURES[name]
                values = np.round(mean + drift * wave + spread * level[wave], decimals)
                columns[column] = np.where(gone[wave], np.nan, values)
            else:
                answers, cuts = _ANSWERS[name]
                codes = np.where(gone[wave], -1, np.searchsorted(cuts, level[wave]))
                columns[column] = pd.Categorical.from_codes(codes, answers)
    columns[OUTCOME] = np.where(risk > 0, "yes", "no")
    driving = slice(None) if true_wave is None else slice(true_wave - 1, true_wave)
    causes = ["age", *(column for name in EFFECTS for column in groups[name][driving])]
    return Simulation(pd.DataFrame(columns), groups, causes)
