"""Finish opening a version 1 study, which needs its data. It keeps its trees, and learns today's doubts."""

from __future__ import annotations

from dataclasses import replace
from math import isnan

import numpy as np

from ..cohort.coding import Coding, detect_coding, gap_spellings, value_labels
from ..cohort.outcome_values import outcome_values
from ..cohort.people import People
from ..cohort.presence import comes_with_absence, present_at
from ..cohort.recipe import timeline_of
from ..data.amounts import as_number
from ..data.editing import ignored_columns, with_treatment
from ..data.reading import Table
from ..data.waves import Grouping
from ..errors import InputError
from ..reasons import TEXT_AMONG_NUMBERS
from ..study import ColumnMapping, Notice, Outcome, Study, Timing, Variable
from .dating import dated
from .proposal import with_wide_codes
from .suggestions import open_suggestions


def adopted(study: Study, people: People, groupings: list[Grouping], is_same_data: bool) -> Study:
    """On other data than its own, the study cannot vouch for any column, so every doubt applies."""
    mapping, frame = study.mapping, people.table.frame
    new = set() if is_same_data else _in_new_waves(mapping, people, groupings)
    known = [column for column in frame if column not in new]
    mapping = replace(mapping, known=tuple(known), confirmed=True)
    mapping = replace(mapping, timings=_out_of_the_grid(mapping, people, new))
    suggestions = [s for s in open_suggestions(people, mapping, groupings) if people.visits is None]
    present = replace(
        mapping, attributes=tuple(a for a in mapping.attributes if set(a.measured) <= set(frame))
    )
    mapping = replace(mapping, timings=dated(people, present, suggestions, known).timings)
    if is_same_data:
        unused = ignored_columns(mapping).keys() - {study.outcome and study.outcome.column}
        mapping = replace(
            mapping, timings=tuple(replace(t, kept=t.column not in unused) for t in mapping.timings)
        )
    mapping = with_wide_codes(people.table, mapping, suggestions)
    treatments = (replace(t, real_values=(*t.found_codes, *t.doubtful_codes)) for t in mapping.treatments)
    study = replace(study, mapping=replace(mapping, treatments=tuple(treatments)))
    if study.outcome is None:
        return study
    try:
        return _with_mended_guard(replace(study, mapping=_with_codings(study, people)), study.outcome, people)
    except InputError:  # building the cohort will say what is wrong
        return study


def _in_new_waves(mapping: ColumnMapping, people: People, groupings: list[Grouping]) -> set[str]:
    """Columns of a wave of which the grid has nothing, in a grouping of which it has something."""
    if people.visits is not None:
        groupings = [Grouping(people.waves, {a.name: list(a.columns) for a in people.attributes})]
    grouped, ignored, new = mapping.grouped, dict(mapping.ignored), set()
    for grouping in groupings:
        waves = [set(filter(None, cells)) for cells in zip(*grouping.groups.values(), strict=True)]
        if any(not cells.isdisjoint(grouped) for cells in waves):
            new |= {c for cells in waves if cells.isdisjoint(grouped) for c in cells if c not in ignored}
    return new


def _out_of_the_grid(mapping: ColumnMapping, people: People, new: set[str]) -> tuple[Timing, ...]:
    grouped = mapping.grouped
    return tuple(
        Timing(column, "ungrouped", label if label in mapping.waves else None, about=attribute.name)
        for attribute in people.attributes
        for label, column in zip(people.waves, attribute.columns, strict=True)
        if column and column not in grouped and column not in new
    )


def _with_codings(study: Study, people: People) -> ColumnMapping:
    """Version 1 took a variable's categories from all its waves, and any word made it categories."""
    mapping, table = study.mapping, people.table
    used = timeline_of(people, mapping, study.outcome).used
    predicted = mapping.locate(study.outcome.column)[0] if study.outcome else None
    for variable in dict.fromkeys([*used, *filter(None, [predicted])]):
        if not all(column in table.frame for column in variable.measured):
            continue
        old = detect_coding(table, variable, mapping)
        if mapping.treatment(variable.name).kind is None and _has_words(table, variable, mapping, old):
            old = detect_coding(table, variable, with_treatment(mapping, variable.name, kind="unordered"))
        new = detect_coding(table, variable, mapping, list(used.get(variable, variable.measured)))
        if (old.kind, old.levels) != (new.kind, new.levels):
            mapping = with_treatment(mapping, variable.name, kind=old.kind, order=old.levels)
    return mapping


def _has_words(table: Table, variable: Variable, mapping: ColumnMapping, coding: Coding) -> bool:
    """Whether today's coding reads some text as a number or a gap, without being told to."""
    labels = value_labels(table, variable.measured)
    told = {
        word.casefold()
        for word in (*gap_spellings(mapping.codes_of(variable.name), labels), *labels.values())
    }
    return any(
        isnan(as_number(spelling))
        and spelling.casefold() not in told
        and (coding.kind == "numeric" or isnan(value))
        for spelling, value in coding.known.items()
    )


def _with_mended_guard(study: Study, outcome: Outcome, people: People) -> Study:
    """Version 1 kept whoever was seen at the last wave used or later, so a gap there meant survival."""
    if not outcome.followed_only:
        return study
    mapping, frame = study.mapping, people.table.frame
    timeline = timeline_of(people, mapping, outcome)
    y, classes = outcome_values(people, mapping, outcome)
    notices: tuple[Notice, ...] = (*study.notices, "guard_mended")
    if classes and comes_with_absence(people, mapping, timeline, y):
        return replace(study, outcome=replace(outcome, ahead=1), notices=notices)
    then = now = ~np.isnan(y)
    if timeline.moment > 0:
        later = [
            c for attribute in mapping.attributes for c in attribute.columns[timeline.moment :] if c in frame
        ]
        seen = frame[later].notna().any(axis=1).to_numpy()
        then = then & (seen if people.last_wave is None else seen | (people.last_wave >= len(people.waves)))
    if timeline.roll_call is not None:
        now = now & present_at(people, mapping, timeline, timeline.roll_call)
    return study if (then == now).all() else replace(study, notices=notices)


def with_todays_checks(study: Study) -> Study:
    """Give up what was kept only so that the trees would stay as they were."""
    mapping = study.mapping
    return replace(
        study,
        mapping=replace(
            mapping,
            ignored=tuple(entry for entry in mapping.ignored if entry[1] != TEXT_AMONG_NUMBERS),
            treatments=tuple(replace(treatment, real_values=()) for treatment in mapping.treatments),
            timings=tuple(replace(t, kept=t.kept and t.reason == "chosen") for t in mapping.timings),
        ),
        outcome=study.outcome and replace(study.outcome, followed_only=True),
        notices=(),
    )
