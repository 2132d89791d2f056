"""The tree as a table of rules, predictions for a new file, and CSV that a spreadsheet will not run."""

from __future__ import annotations

import csv

import numpy as np
import pandas as pd
from pandas.api.types import is_float_dtype, is_numeric_dtype

from .. import text
from ..analysis.disclosure import HIDDEN, HiddenNodes
from ..analysis.fitted import FittedTree
from ..applying.new_people import new_people
from ..data.reading import Table
from ..engine.tree import Floats, Mask
from ..models.families import family_of
from ..models.fitting import predictions
from ..study import Study
from ..workspace import Workspace


def to_csv(frame: pd.DataFrame) -> bytes:
    """Text is quoted, and cannot start a formula. The byte-order mark is for Excel."""
    safe = frame.copy()
    for name in frame:
        if not is_numeric_dtype(frame[name]):
            cells = frame[name].astype(object)
            safe[name] = cells.map(
                {v: text.as_cell(v) if isinstance(v, str) else v for v in cells.dropna().unique()}
            )
        elif is_float_dtype(frame[name]):  # so that id 22 is not written as 22.0
            with np.errstate(invalid="ignore"):  # pandas tries even 1e300 as a whole number
                safe[name] = frame[name].convert_dtypes()
    safe.columns = pd.Index([text.as_cell(str(name)) for name in frame])
    return safe.to_csv(index=False, quoting=csv.QUOTE_NONNUMERIC).encode("utf-8-sig")


def rule_table(fitted: FittedTree) -> pd.DataFrame:
    """One row for each leaf. Small counts are hidden, with any that would give them back.

    Parameters
    ----------
    fitted : FittedTree
        `comparison.lexico` or `comparison.sklearn`.

    Examples
    --------
    >>> from lexico_core import open_example
    >>> workspace, study = open_example("liver")
    >>> list(rule_table(workspace.compare(study).lexico))[:3]
    ['rule', 'prediction', 'training: people']
    """
    fitted = fitted.for_sharing
    leaves = np.flatnonzero(~fitted.tree.is_split).tolist()
    columns: dict[str, object] = {
        "rule": [" and ".join(fitted.rule(leaf)) or "everyone" for leaf in leaves],
        "prediction": [fitted.prediction(leaf) for leaf in leaves],
    }

    def shown(counts: Floats, hidden: Mask) -> list[int | str]:
        return [HIDDEN if hidden[leaf] else int(counts[leaf]) for leaf in leaves]

    for group, counts in (("training", fitted.train_counts), ("held out", fitted.counts(fitted.test))):
        hidden = HiddenNodes.of(fitted.tree, counts, fitted.smallest_count)
        columns[f"{group}: people"] = shown(counts.sum(axis=1), hidden.sizes)
        for k, name in enumerate(fitted.cohort.outcome.strata_names):
            columns[f"{group}: {'is ' if fitted.cohort.classes else ''}{name}"] = shown(
                counts[:, k], hidden.classes
            )
    return pd.DataFrame(columns)


def score_table(workspace: Workspace, study: Study, table: Table) -> pd.DataFrame:
    """Both models' predictions for each person in a new file. They are of the family that the study compares.

    Parameters
    ----------
    workspace : Workspace
    study : Study
    table : Table
        From `load_table`. It needs only the columns that the models use.

    Returns
    -------
    pandas.DataFrame
        `attrs["notes"]` says what was left out or cleaned.

    Examples
    --------
    >>> from lexico_core import open_example
    >>> workspace, study = open_example("liver")
    >>> "lexico prediction" in score_table(workspace, study, workspace.table)
    True
    """
    study = workspace.resolve(study)
    comparison, cohort = workspace.compare(study), workspace.cohort(study)
    models = workspace.fitter.predictors(study)
    people = new_people(table, study, workspace.people(study), cohort, workspace.fitter.columns_used(study))

    columns: dict[str, object] = {"values missing": people.n_missing.astype(int)}
    for key, trees in models.items():
        risks, votes = predictions(
            trees,
            people.X,
            cohort,
            comparison.lexico.train,
            comparison.lexico.is_balanced,
            comparison.lexico.cutoff,
        )
        columns[f"{key} prediction"] = cohort.outcome.decisions(votes)
        columns |= {f"{key} probability of {name}": risks[:, k] for k, name in enumerate(cohort.classes)}
    result = pd.concat([people.ids, pd.DataFrame(columns)], axis=1)
    result["model"], result["remark"] = family_of(study.plan).noun, people.remarks
    result.attrs["notes"] = people.notes
    return result
