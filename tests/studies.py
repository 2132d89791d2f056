"""Small studies for the tests above the engine."""

from dataclasses import replace

import numpy as np
import pandas as pd

from lexico_core import Workspace, load_table
from lexico_core.data.editing import with_kept
from lexico_core.study import Outcome

AWKWARD_NAMES = ['<b>bold</b> & "q"', "![x](http://localhost:9/x.png)", "back\\slash's", "血压 ضغط"]
AWKWARD_LEVELS = ["<i>a</i>", "=1+1", "it's \\N", "[l](http://localhost:9)"]


def uploaded(frame, target=None, **outcome):
    """As if the frame had been saved and uploaded, and no column placed."""
    workspace = Workspace(load_table(frame.to_csv(index=False).encode(), name="study.csv"))
    study = workspace.draft()
    return workspace, replace(study, outcome=Outcome(target, **outcome)) if target else study


def open_frame(frame, target=None, **settings):
    """Uploaded, and with every column placed at the start that has no hint against it."""
    workspace, study = uploaded(frame, target)
    return workspace, with_unhinted(workspace, changed(study, "settings", **settings))


def with_unhinted(workspace, study):
    if study.outcome is None:
        return study
    hints = workspace.hints(study)
    kept = [column for column in workspace.timeline(study).waiting if column not in hints]
    return workspace.resolve(replace(study, mapping=with_kept(study.mapping, kept)))


def with_all(workspace, target):
    """A draft whose every column the user has vouched for."""
    study = workspace.draft()
    return replace(study, mapping=with_kept(study.mapping, study.mapping.known), outcome=Outcome(target))


def changed(study, part, **fields):
    return replace(study, **{part: replace(getattr(study, part), **fields)})


def awkward_frame(n=400, seed=0):
    """Awkward names and labels, every kind of column, gaps and missing codes."""
    rng = np.random.default_rng(seed)
    columns, risk = {"id": np.arange(n) + 1}, rng.normal(size=n) * 0.5
    makers = [
        lambda x: x.round(1),
        lambda x: np.array(AWKWARD_LEVELS, dtype=object)[np.digitize(x, [-0.7, 0, 0.7])],
        lambda x: np.array(["poor", "fair", "good", "excellent"], dtype=object)[
            np.digitize(x, [-0.7, 0, 0.7])
        ],
        lambda x: np.where(rng.random(n) < 0.1, -9, x),
    ]
    for name, make in zip(AWKWARD_NAMES, makers, strict=True):
        level = rng.normal(size=n)
        risk += level
        for wave in (1, 2, 3):
            columns[f"{name}_w{wave}"] = pd.Series(make(level + 0.3 * rng.normal(size=n))).mask(
                rng.random(n) < 0.1
            )
    columns["flag"] = (rng.random(n) < 0.5) * 1
    return pd.DataFrame(columns | {"outcome": np.where(risk + columns["flag"] > 0.5, "<u>ill</u>", "@well")})
