"""The tree as a table of rules, predictions for a new file, and CSV that a spreadsheet will not run."""

from __future__ import annotations

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from .. import text
from ..analysis.fitted import FittedTree
from ..data.cohort import encode
from ..data.layouts import is_named_like_id
from ..data.long import reshape
from ..data.reading import Table
from ..errors import InputError
from ..study import Study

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
    safe.columns = pd.Index([_as_text(str(name)) for name in frame])
    return safe.to_csv(index=False).encode("utf-8-sig")


def _as_text(cell: str) -> str:
    return "'" + cell if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell


def rule_table(fitted: FittedTree) -> pd.DataFrame:
    """One row for each leaf."""
    leaves = np.flatnonzero(~fitted.tree.is_split)
    columns = {
        "rule": [" and ".join(fitted.rule(leaf)) or "everyone" for leaf in leaves],
        "prediction": [fitted.prediction(leaf) for leaf in leaves],
    }
    for group, counts in (("training", fitted.train_counts), ("held out", fitted.counts(fitted.test))):
        columns[f"{group}: people"] = counts[leaves].sum(axis=1).astype(int)
        for k, name in enumerate(fitted.cohort.classes):
            columns[f"{group}: is {name}"] = counts[leaves, k].astype(int)
    return pd.DataFrame(columns)


def score_table(trees: Iterable[FittedTree], study: Study, table: Table) -> pd.DataFrame:
    """Each tree's prediction for each person in a new file, which needs only the columns that the trees use."""
    trees = list(trees)
    cohort = trees[0].cohort
    used = np.unique(np.concatenate([fitted.tree.uses()[1] for fitted in trees]))
    features = [cohort.features[index] for index in used]
    is_long = study.long is not None and study.long.time in table.frame
    if study.long is not None and is_long:
        frame = reshape(table, study.long, study.mapping).table.frame
        ids = list(study.long.ids)
    else:
        frame = table.frame
        ids = [
            name for name in frame if is_named_like_id(name) or name in (study.long.ids if study.long else ())
        ]
    spelling = {name.casefold(): name for name in frame}
    needed = list(dict.fromkeys(feature.column for feature in features))
    found = {name: name if name in frame else spelling.get(name.casefold()) for name in needed}
    if absent := [name for name in needed if found[name] is None]:
        raise InputError(f"The trees need {text.quoted(absent, 20)}, which this file does not have.")
    values = encode(pd.DataFrame({name: frame[found[name]] for name in needed}, index=frame.index), features)

    result = frame[ids].copy() if ids else pd.DataFrame({"row": np.arange(1, len(frame) + 1)})
    X = np.zeros((len(frame), len(cohort.features)), order="F")
    X[:, used] = values
    for fitted in trees:
        predicted = fitted.tree.predict(X)
        if cohort.is_regression:
            result[f"{fitted.key} prediction"] = predicted[:, 0]
            continue
        result[f"{fitted.key} prediction"] = np.array(cohort.classes)[predicted.argmax(axis=1)]
        for k, name in enumerate(cohort.classes):
            result[f"{fitted.key} probability of {name}"] = predicted[:, k]
    return result
