"""The tree as a table of rules, predictions for a new file, and CSV that a spreadsheet will not run."""

from __future__ import annotations

import re

import numpy as np
import pandas as pd
from pandas.api.types import is_float_dtype, is_numeric_dtype

from .. import text
from ..analysis.fitted import FittedTree
from ..data.cohort import encode
from ..data.long import reshape
from ..data.names import is_named_like_id
from ..data.reading import Table
from ..errors import InputError
from ..study import Study
from ..workspace import Workspace

_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")


def to_csv(frame: pd.DataFrame) -> bytes:
    """Text that would start a formula gets a leading apostrophe. The byte-order mark is for Excel."""
    safe = frame.copy()
    for name in frame:
        if not is_numeric_dtype(frame[name]):
            safe[name] = frame[name].map(
                {value: _as_text(str(value)) for value in frame[name].dropna().unique()}
            )
        elif is_float_dtype(frame[name]):  # so that id 22 is not written as 22.0
            safe[name] = frame[name].convert_dtypes()
    safe.columns = pd.Index([_as_text(str(name)) for name in frame])
    return safe.to_csv(index=False).encode("utf-8-sig")


def _as_text(cell: str) -> str:
    return "'" + cell if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell


def rule_table(fitted: FittedTree) -> pd.DataFrame:
    """One row for each leaf."""
    leaves = np.flatnonzero(~fitted.tree.is_split).tolist()
    columns: dict[str, object] = {
        "rule": [" and ".join(fitted.rule(leaf)) or "everyone" for leaf in leaves],
        "prediction": [fitted.prediction(leaf) for leaf in leaves],
    }
    for group, counts in (("training", fitted.train_counts), ("held out", fitted.counts(fitted.test))):
        columns[f"{group}: people"] = counts[leaves].sum(axis=1).astype(int)
        for k, name in enumerate(fitted.cohort.classes):
            columns[f"{group}: is {name}"] = counts[leaves, k].astype(int)
    return pd.DataFrame(columns)


def score_table(workspace: Workspace, study: Study, table: Table) -> pd.DataFrame:
    """Both trees' predictions for each person in a new file, which needs only the columns that they use."""
    trees = workspace.compare(study).trees.values()
    cohort, known = workspace.cohort(study), workspace.people(study)
    used = np.unique(np.concatenate([fitted.tree.uses()[1] for fitted in trees]))
    features = [cohort.features[index] for index in used]
    needed = list(dict.fromkeys(feature.column for feature in features))
    frame = _spelled_as(table.frame, [*known.table.frame, *workspace.table.frame])
    if study.long is not None and study.long.time in frame:
        source = {column: attribute.name for attribute in known.attributes for column in attribute.measured}
        _require(frame, [source.get(column, column) for column in needed])
        varying = [attribute.name for attribute in known.attributes]
        frame = reshape(Table(frame), study.long, study.mapping, varying).table.frame
        frame = frame.assign(**{column: np.nan for column in needed if column not in frame})
    _require(frame, needed)
    X = np.zeros((len(frame), len(cohort.features)), order="F")
    X[:, used] = encode(frame, features)
    is_missing = np.isnan(
        X[:, list({f.column: index for f, index in zip(features, used, strict=True)}.values())]
    )
    if needed and is_missing.all():
        raise InputError(
            f"The trees need {text.quoted(needed)}, and nobody in this file has a value for any of them."
        )

    ids = [name for name in frame if is_named_like_id(name) or (study.long and name in study.long.ids)]
    result = frame[ids].copy() if ids else pd.DataFrame({"row": np.arange(1, len(frame) + 1)})
    result["values missing"] = is_missing.sum(axis=1)
    for fitted in trees:
        predicted = fitted.tree.predict(X)
        if cohort.is_regression:
            result[f"{fitted.key} prediction"] = predicted[:, 0]
            continue
        result[f"{fitted.key} prediction"] = np.array(cohort.classes)[predicted.argmax(axis=1)]
        for k, name in enumerate(cohort.classes):
            result[f"{fitted.key} probability of {name}"] = predicted[:, k]
    return result


def _spelled_as(frame: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """Give columns the study's own letter case."""
    exact, spelling = set(names), {name.casefold(): name for name in names if name not in frame}
    return frame.rename(columns=lambda name: name if name in exact else spelling.pop(name.casefold(), name))


def _require(frame: pd.DataFrame, columns: list[str]) -> None:
    if absent := [column for column in dict.fromkeys(columns) if column not in frame]:
        raise InputError(f"The trees need {text.quoted(absent, 20)}, which this file does not have.")
