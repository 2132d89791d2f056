"""Check a new file against a study, and turn it into the matrix that the study's models read."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import nan

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype
from scipy.special import bdtr

from .. import text
from ..cohort.coding import is_usual_code
from ..cohort.cohort import Cohort, Feature, check_finite
from ..cohort.design import has_history
from ..cohort.long import reshape
from ..cohort.people import People
from ..cohort.presence import as_known_then, seen_at
from ..data.amounts import amounts_of, as_number, spell
from ..data.reading.table import Storage, Table
from ..drafting.codes import find_codes
from ..engine.tree import Floats, Mask
from ..errors import InputError
from ..names.roles import is_id
from ..outcomes.time import TimeToEvent
from ..reasons import AN_ID, IDENTIFIES
from ..study import Study
from .cell_reading import cell_reading
from .one_cell import read_cell

_MOST_UNKNOWN = 0.5  # the share of a column's values that may be categories which the study never saw
_BY_CHANCE = 0.002
_ENOUGH = 10
_FEW_VALUES = 7


@dataclass(frozen=True, eq=False)
class NewPeople:
    ids: pd.DataFrame  # those who can be scored, and then those who cannot
    X: Floats  # of the former, with every column of the cohort; those not asked for are 0
    n_missing: Floats
    remarks: list[str]  # for each row of `ids`
    notes: list[str]


def new_people(table: Table, study: Study, known: People, cohort: Cohort, used: Sequence[int]) -> NewPeople:
    """`known` are the resolved study's own people, and `used` the columns that the models ask about."""
    question = study.question
    assert question
    features = {index: cohort.features[index] for index in used}
    needed = list(dict.fromkeys(feature.column for feature in features.values()))
    table = read_as_the_study(table, study, known)
    people, unplaced = People(table), table.frame.iloc[:0]
    if study.long is not None and study.long.time in table.frame:
        sources = known.sources
        _require(table.frame, [sources.get(column, column) for column in needed])
        people = reshape(table, study.long, study.mapping, set(sources.values()))
        unplaced = _without_visits(table.frame, people.table.frame, list(study.long.ids))
        lacking = {column: nan for column in needed if column not in people.table.frame}
        people = replace(people, table=replace(people.table, frame=people.table.frame.assign(**lacking)))
    _require(people.table.frame, needed)
    table, notes = as_known_then(people, study.mapping, question), list(people.notes)

    X = np.zeros((len(table.frame), len(cohort.features)), order="F")
    remarks: list[list[str]] = [[] for _ in X]
    is_missing = {}
    for index, feature in features.items():
        X[:, index], is_unknown = values_of(table, feature, known.table.frame[feature.column], notes)
        if feature.column not in is_missing:
            is_missing[feature.column] = np.isnan(X[:, index])
            doubts = _doubts(feature, X[:, index], known.table.frame[feature.column])
            for doubt, holds in (doubts | {"has a category that the study never saw": is_unknown}).items():
                for row in np.flatnonzero(holds):
                    remarks[row].append(f"{feature.column} {doubt}")
    check_finite(X, cohort.features)
    _check_nothing_is_lacking(is_missing, known, cohort)
    if (roll_call := question.roll_call) and (people.visits or set(roll_call.columns) <= set(table.frame)):
        for row in np.flatnonzero(~seen_at(people.table, study.mapping, roll_call)):
            remarks[row].insert(0, f"not seen at {roll_call.wave}, unlike everyone in the study")
    if isinstance(kind := cohort.outcome, TimeToEvent) and not question.start:
        followed = pd.to_numeric(table.frame.get(question.duration or "", pd.Series()), errors="coerce")
        for row in np.flatnonzero(followed <= kind.landmark) if kind.since else ():
            remarks[row].insert(0, f"no longer at risk at {kind.since}")
    for row in np.flatnonzero(_prevalent(table.frame, study, known)):
        remarks[row].insert(0, "had the outcome already, unlike everyone in the study")
    ids = _identifiers(table.frame, study)
    return NewPeople(
        pd.concat([ids, unplaced[[name for name in ids if name in unplaced]]], ignore_index=True)
        if len(unplaced)
        else ids,
        X,
        sum(is_missing.values(), np.zeros(len(X))),
        [*map("; ".join, remarks), *["no row with a usable time"] * len(unplaced)],
        list(dict.fromkeys(notes)),
    )


def _prevalent(frame: pd.DataFrame, study: Study, known: People) -> Mask:
    if not (study.question and study.question.incident and (column := study.question.prevalent)):
        return np.zeros(0, dtype=bool)
    yes = known.table.frame[column][has_history(known, study.mapping, column)].unique()
    return frame.get(column, pd.Series()).isin(yes).to_numpy()


def read_as_the_study(table: Table, study: Study, known: People) -> Table:
    """With the study's encoding and decimal mark where the file leaves them open, and its letter case."""
    own, usual = table.options, study.source.options
    is_alike = own.decimal in (None, usual.decimal) and own.encoding in (
        None,
        "ascii",
        "utf-8",
        usual.encoding,
    )
    if table.read_like and not (is_alike and own.as_stored == usual.as_stored):
        table = table.read_like(usual)
    names = [*known.table.frame, *known.sources.values(), *([study.long.time] if study.long else [])]
    exact, spelling = set(names), {name.casefold(): name for name in names if name not in table.frame}
    new_names = {name: name if name in exact else spelling.pop(name.casefold(), name) for name in table.frame}
    labels = {new_names[name]: labels for name, labels in table.value_labels.items()}
    return replace(table, frame=table.frame.rename(columns=new_names), value_labels=labels)


def _require(frame: pd.DataFrame, columns: list[str]) -> None:
    if absent := [column for column in dict.fromkeys(columns) if column not in frame]:
        raise InputError(f"The predictions need {text.quoted(absent, 20)}, which this file does not have.")


def _without_visits(rows: pd.DataFrame, people: pd.DataFrame, ids: list[str]) -> pd.DataFrame:
    everyone = rows[ids].dropna().drop_duplicates()
    return everyone[~pd.MultiIndex.from_frame(everyone).isin(pd.MultiIndex.from_frame(people[ids]))]


def values_of(table: Table, feature: Feature, own: pd.Series, notes: list[str]) -> tuple[Floats, Mask]:
    """Each person's value, and whether it is a category that the study never saw."""
    cells, coding = table.frame[feature.column], feature.coding
    # The reader has already settled the decimal mark.
    how = vars(cell_reading(replace(feature, storage=Storage())))
    codes = find_codes(table, feature.variable, [feature.column]).gaps
    if codes:
        seen = set(map(spell, own.dropna().unique())) | coding.known.keys()
        codes = [code for code in codes if code not in seen and is_usual_code(code)]
        notes += [f"Read as missing in {text.quote(feature.column)}: {text.quoted(codes)}."] if codes else []
    if coding.kind == "numeric" and is_numeric_dtype(cells):
        values = coding.numbers(cells.mask(cells.isin(list(map(as_number, codes)))))
        _check_scale(feature, values, coding.numbers(own))
        return values, np.zeros(len(values), dtype=bool)
    places, distinct = pd.factorize(cells)
    limits = amounts_of(map(spell, distinct)) if coding.kind == "numeric" else {}
    found, unknown = [], []
    for place, spelling in enumerate(map(spell, distinct)):
        try:
            found.append(nan if spelling in codes else read_cell(spelling, how))
        except ValueError:
            found.append(limits.get(spelling, 0.0))
            unknown += [] if limits.get(spelling, nan) == limits.get(spelling) else [place]
    is_unknown = np.isin(places, unknown)
    is_open = coding.kind == "unordered" and len(coding.levels) > 2
    n_values = (places >= 0).sum()
    if unknown and (not is_open or (n_values >= _ENOUGH and is_unknown.sum() > _MOST_UNKNOWN * n_values)):
        had = text.quoted(coding.levels, 4) if coding.levels else "numbers"
        holds = text.quoted([spell(distinct[place]) for place in unknown], 4)
        raise InputError(
            f"{text.quote(feature.column)} holds {holds}, where the study had {had}. "
            "Write the values as in the study's file, or leave those cells empty."
        )
    return np.array([*found, nan])[places], is_unknown


def _doubts(feature: Feature, values: Floats, own_cells: pd.Series) -> dict[str, Mask]:
    """The people for whom the study has no precedent."""
    own = feature.coding.numbers(own_cells)
    doubts = {} if np.isnan(own).any() else {"is missing, as it never was in the study": np.isnan(values)}
    seen = np.unique(own[~np.isnan(own)])
    if feature.coding.kind != "numeric" or not len(seen):
        return doubts
    if len(seen) <= _FEW_VALUES:
        return doubts | {"has a value that the study never saw": ~np.isnan(values) & ~np.isin(values, seen)}
    low, high = seen[0], seen[-1]
    is_far = (values > 2 * high - low) | (values < 2 * low - high) | ((values < low / 3) & (low > 0))
    return doubts | {"is far outside the study's range, so check its unit": is_far}


def _check_scale(feature: Feature, values: Floats, own: Floats) -> None:
    values, low, high = values[~np.isnan(values)], np.fmin.reduce(own), np.fmax.reduce(own)
    if len(values) >= _ENOUGH and ((values < low) | (values > high)).mean() >= 0.9:
        raise InputError(
            f"{text.quote(feature.column)} is around {text.rounded(np.median(values))} here, but ran from "
            f"{text.rounded(low)} to {text.rounded(high)} in the study. Check its unit."
        )


def _check_nothing_is_lacking(is_missing: dict[str, Mask], known: People, cohort: Cohort) -> None:
    """A column that next to nobody has, though the study's own gaps make that implausible."""
    own, lacking = known.table.frame, []
    for column, gaps in is_missing.items():
        usual, n_present = (own[column].count() + 1) / (len(own) + 2), int((~gaps).sum())
        if n_present <= usual * len(gaps) / 10 and bdtr(n_present, len(gaps), usual) < _BY_CHANCE:
            lacking.append(column)
    if lacking:
        waves = sorted({f.wave for f in cohort.features if f.column in lacking and f.wave is not None})
        who = "nobody" if all(is_missing[column].all() for column in lacking) else "next to nobody"
        when = f" Is {text.listed([cohort.waves[wave] for wave in waves])} missing?" if waves else ""
        raise InputError(
            f"The predictions need {text.quoted(lacking)}, and {who} in this file has a value there.{when}"
        )


def _identifiers(frame: pd.DataFrame, study: Study) -> pd.DataFrame:
    ignored = dict(study.mapping.ignored)
    keys = {*study.mapping.ids, *(study.long.ids if study.long else ())}
    keys |= {name for name, why in ignored.items() if why in (IDENTIFIES, AN_ID)}
    ids = [name for name in frame if name in keys or is_id(name)]
    ids = ids or [name for name in frame if name in ignored and frame[name].is_unique][:1]
    return frame[ids].copy() if ids else pd.DataFrame({"row": np.arange(1, len(frame) + 1)})
