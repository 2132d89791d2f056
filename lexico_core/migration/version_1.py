"""What a version 1 study needs from its data before it is like one of version 4."""

from __future__ import annotations

from dataclasses import replace
from math import isnan

import numpy as np

from ..cohort.coding import Coding, detect_coding, gap_spellings, value_labels
from ..cohort.outcome_values import outcome_values
from ..cohort.people import People
from ..cohort.presence import seen_at
from ..cohort.timeline import lay_out, moment_of, wave_of_outcome
from ..data.amounts import as_number
from ..data.editing import with_kept, with_treatment
from ..data.reading import Table
from ..data.waves import Grouping
from ..drafting.moment import roll_call_for
from ..drafting.proposal import with_wide_codes
from ..drafting.question import as_asked
from ..drafting.suggestions import open_suggestions
from ..errors import InputError
from ..study import ColumnMapping, Question, Study, Variable


def from_version_1(study: Study, people: People, groupings: list[Grouping], is_same_data: bool) -> Study:
    mapping = study.mapping
    new = set() if is_same_data else _in_new_waves(mapping, people, groupings)
    mapping = replace(mapping, known=tuple(c for c in people.table.frame if c not in new), confirmed=True)
    suggestions = open_suggestions(people, mapping, groupings) if people.visits is None else []
    mapping = with_wide_codes(people.table, mapping, suggestions)
    treatments = (replace(t, real_values=(*t.found_codes, *t.doubtful_codes)) for t in mapping.treatments)
    study = replace(study, mapping=replace(mapping, treatments=tuple(treatments)))
    if (outcome := study.outcome) is None:
        return study
    try:
        question = as_asked(people, study.mapping, outcome)
        study = replace(study, mapping=_with_codings(study.mapping, people, question))
        return _with_mended_guard(study, people, question) if outcome.followed_only else study
    except InputError:  # building the cohort will say what is wrong
        return study


def _in_new_waves(mapping: ColumnMapping, people: People, groupings: list[Grouping]) -> set[str]:
    """Columns of a wave of which the grid has nothing, in a grouping of which it has something."""
    if people.visits is not None:
        groupings = [people.grouping]
    grouped, ignored, new = mapping.grouped, dict(mapping.ignored), set()
    for grouping in groupings:
        waves = [set(filter(None, cells)) for cells in zip(*grouping.groups.values(), strict=True)]
        if any(not cells.isdisjoint(grouped) for cells in waves):
            new |= {c for cells in waves if cells.isdisjoint(grouped) for c in cells if c not in ignored}
    return new


def _with_codings(mapping: ColumnMapping, people: People, question: Question) -> ColumnMapping:
    """Version 1 took a variable's categories from all its waves, and any word made it categories."""
    table = people.table
    used = lay_out(with_kept(mapping, mapping.known or ()), question, table.frame).used
    for variable in dict.fromkeys([*used, mapping.locate(question.column)[0]]):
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


def _with_mended_guard(study: Study, people: People, question: Question) -> Study:
    """Version 1 kept whoever was seen at the last wave used or later, so a gap there meant survival."""
    mapping, frame, moment = study.mapping, people.table.frame, moment_of(study.mapping, question)
    roll_call, mended = (
        roll_call_for(people, mapping, question),
        replace(study, notices=(*study.notices, "guard_mended")),
    )
    if roll_call and study.outcome and wave_of_outcome(mapping, question) == moment:
        is_at_own_wave = roll_call.wave == lay_out(mapping, question, ()).waves[moment]
        if is_at_own_wave:
            return replace(mended, outcome=replace(study.outcome, ahead=1))
    then = now = ~np.isnan(outcome_values(people, mapping, question)[0])
    if moment > 0:
        later = [c for attribute in mapping.attributes for c in attribute.columns[moment:] if c in frame]
        seen = frame[later].notna().any(axis=1).to_numpy(copy=True)
        if people.visits is not None:
            seen[people.visits.person[people.visits.wave >= len(people.waves)]] = True
        then = then & seen
    if roll_call:
        now = now & seen_at(people.table, mapping, roll_call)
    return study if (then == now).all() else mended
