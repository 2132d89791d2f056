"""The lessons' own data. All of it is made up, and shared by all visitors."""

from __future__ import annotations

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from ..cohort.cohort import Cohort
from ..data.editing import with_kept
from ..data.reading import Table, read_table
from ..models.fitting import lexico_problem
from ..study import Outcome, Settings
from ..workspace import Workspace


def cohort_of(frame: pd.DataFrame, outcome: Outcome | None = None) -> Cohort:
    """For a tidy table whose other columns were all known in time. By default the outcome is the last."""
    workspace = Workspace(Table(frame))
    study = workspace.draft_as(None)
    mapping = replace(with_kept(study.mapping, frame.columns), in_file_order=True)
    return workspace.cohort(replace(study, mapping=mapping, outcome=outcome or Outcome(frame.columns[-1])))


@cache
def stroke() -> Cohort:
    """24 people, few enough to work by hand. The two waves nearly tie at the root."""
    return cohort_of(read_table(Path(__file__).with_name("stroke.csv")))


@cache
def noisy() -> Cohort:
    """Enough people to hold half out, and enough chance in the outcome to overfit."""
    rng = np.random.default_rng(1)
    pressure, age = np.rint(rng.normal(138, 16, 200)), rng.integers(52, 85, 200)
    risk = (pressure - 138) / 16 + (age - 68) / 12 + rng.normal(size=200)
    return cohort_of(
        pd.DataFrame({"blood pressure": pressure, "age": age, "stroke": np.where(risk > 0, "yes", "no")})
    )


@cache
def diagonal() -> Cohort:
    """The outcome is a rise between two waves, which is a diagonal boundary."""
    rng = np.random.default_rng(0)
    before = rng.uniform(60, 100, 240).round(1)
    after = rng.permutation(before)  # the same spread, so that standardising keeps the diagonal
    columns = {
        "weight_w1": before,
        "weight_w2": after,
        "height": rng.integers(150, 195, 240),
        "age": rng.integers(50, 80, 240),
    }
    return cohort_of(pd.DataFrame(columns | {"gained weight": np.where(after > before, "yes", "no")}))


def everyone(cohort: Cohort) -> np.ndarray:
    return np.arange(len(cohort.y))


def strongest(cohort: Cohort, most: int) -> list[int]:
    """The columns with the best single cuts, one for each variable, numeric ones first."""
    rows = everyone(cohort)
    cuts, _ = lexico_problem(cohort, Settings(min_samples_leaf=1), rows).splitter().survey(rows, 0, 0)
    cuts.sort(key=lambda cut: (cohort.features[cut["column"]].coding.kind != "numeric", -cut["gain"]))
    best: dict[str, int] = {}
    for cut in cuts:
        best.setdefault(cohort.features[cut["column"]].variable, cut["column"])
    return list(best.values())[:most]


@cache
def staggered(years_of_entry: int) -> tuple[Cohort, Cohort]:
    """A ten-year study in which only blood pressure matters: as a yes or no, and as a time to a stroke."""
    rng = np.random.default_rng(0)
    pressure, entry = np.rint(rng.normal(138, 16, 800)), rng.integers(0, years_of_entry, 800)
    until, followed = rng.exponential(6 * np.exp(-(pressure - 138) / 40)), 10 - entry - 0.5
    columns = {
        "blood pressure": pressure,
        "year of entry": 2010 + entry,
        "years": np.minimum(until, followed).round(2),
        "stroke": np.where(until <= followed, "yes", "no"),
    }
    frame = pd.DataFrame(columns)
    return cohort_of(frame.drop(columns="years")), cohort_of(
        frame, Outcome("stroke", "time", duration="years")
    )
