"""Draft a study of a table, and revise it so that no change undoes another."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property

from ..cohort.long import reshape
from ..cohort.people import People
from ..cohort.timeline import lay_out
from ..data import editing
from ..data.reading import Table
from ..data.waves import Grouping
from ..memo import Memo
from ..study import ColumnMapping, Design, LongLayout, Outcome, Settings, Source, Study
from . import migration
from .carrying import carried, carried_outcome, treatments_by_source
from .copies import with_identity, without_copies
from .dating import dated
from .design_choice import propose_design
from .outcome_choice import guess_outcome, with_proposed_cases, with_proposed_moment
from .proposal import propose_mapping, with_long_codes
from .same_answer import with_same_answer
from .suggestions import all_groupings, columns_in, open_suggestions

_NO_CHOICES = ColumnMapping()


class Drafter:
    def __init__(self, table: Table) -> None:
        self.table = table
        self._memo = Memo()
        self._left: dict[bool, Study] = {}  # the last study of each shape, by whether it was long

    def people(self, long: LongLayout | None, mapping: ColumnMapping) -> People:
        if long is None:
            key = mapping.ids, mapping.drop_identical
            return self._memo.keep("wide", key, lambda: without_copies(self.table, mapping))
        return self._memo.keep("long", _shape_key(long, mapping), lambda: reshape(self.table, long, mapping))

    @cached_property
    def _wide_groupings(self) -> list[Grouping]:
        return all_groupings(self.table)

    def _groupings(self, long: LongLayout | None) -> list[Grouping]:
        return [] if long else self._wide_groupings

    def suggestions(self, study: Study) -> list[Grouping]:
        return open_suggestions(
            self.people(study.long, study.mapping), study.mapping, self._groupings(study.long)
        )

    def draft(self, long: LongLayout | None, given: ColumnMapping = _NO_CHOICES) -> Study:
        people, mapping = self._draft_mapping(long, given)
        settings = Settings(min_samples_leaf=min(10, max(1, len(people.table.frame) // 20)))
        source = Source(self.table.name, self.table.digest, self.table.options)
        return Study(
            source,
            mapping,
            guess_outcome(people, mapping),
            long,
            settings,
            design=propose_design(people, mapping, Design()),
        )

    def _draft_mapping(self, long: LongLayout | None, given: ColumnMapping) -> tuple[People, ColumnMapping]:
        """`given` has the codes and treatments that are already chosen, by the file's own column names."""
        first = with_long_codes(self.table, long, given) if long else with_identity(self.table.frame, given)
        people = self.people(long, first)
        mapping = propose_mapping(people, long, first, self._groupings(long))
        if long:  # the mapping describes these very people, so they need no second reshaping
            self._memo.keep("long", _shape_key(long, mapping), lambda: people)
        return people, mapping

    def with_layout(self, study: Study, long: LongLayout | None) -> Study:
        if long == study.long:
            return study
        if (long is None) != (study.long is None):
            self._left[study.long is not None] = study
            left = self._left.get(long is not None)
            if left is not None:
                mapping = replace(left.mapping, missing_codes=study.mapping.missing_codes)
                back = replace(
                    study, long=left.long, mapping=left.mapping, outcome=left.outcome, design=left.design
                )
                return self.with_layout(self.with_mapping(back, mapping), long)
        return self._relaid(study, long and replace(long, as_version_1=False), study.mapping)

    def last_long_layout(self) -> LongLayout | None:
        return self._left[True].long if True in self._left else None

    def _relaid(self, study: Study, long: LongLayout | None, mapping: ColumnMapping) -> Study:
        before = self.people(study.long, study.mapping)
        given = ColumnMapping(
            treatments=treatments_by_source(mapping, before), missing_codes=mapping.missing_codes
        )
        after, draft = self._draft_mapping(long, given)
        is_alike = (before.attributes, before.waves) == (after.attributes, after.waves)
        if long and study.long and is_alike and long.ids == study.long.ids:
            return replace(study, long=long, mapping=mapping)
        mapping = carried(mapping, before, draft, after)
        outcome = carried_outcome(study.outcome, before, after)
        outcome = outcome and with_same_answer(after, mapping, outcome)
        if outcome and outcome.prevalent:
            outcome = with_proposed_cases(after, mapping, outcome)
        outcome = with_proposed_moment(after, mapping, outcome) if outcome else guess_outcome(after, mapping)
        design = propose_design(after, mapping, study.design)
        if (long is None) == (study.long is None):  # the user has seen these people, and decided
            design = (
                study.design
                if {study.design.cluster, study.design.weight} <= {None, *after.table.frame}
                else design
            )
        return replace(study, long=long, mapping=mapping, outcome=outcome, design=design)

    def with_mapping(self, study: Study, mapping: ColumnMapping) -> Study:
        old = study.mapping
        if (mapping.waves, mapping.attributes) == (old.waves, old.attributes):
            has_new_codes = _codes(mapping) != _codes(old)
            if study.long and has_new_codes:  # they can settle which columns have waves
                return self._relaid(study, study.long, mapping)
            return replace(study, mapping=mapping)
        people = self.people(study.long, mapping)
        columns = [column for column in mapping.known or people.table.frame if column in people.table.frame]
        suggestions = [] if study.long else open_suggestions(people, mapping, self._wide_groupings)
        if all(column in people.table.frame for column in mapping.grouped):
            mapping = dated(people, mapping, suggestions, columns)
        outcome = study.outcome and with_proposed_moment(people, mapping, study.outcome)
        return replace(
            study, mapping=mapping, outcome=outcome and _no_later(old, study.outcome, mapping, outcome)
        )

    def with_new_columns(self, study: Study) -> Study:
        """Take in what the file has gained since the study was saved, as a fresh draft would."""
        columns = list(self.people(study.long, study.mapping).table.frame)
        new = set(columns).difference(study.mapping.known or columns)
        mapping = study.mapping
        for suggestion in self.suggestions(study):
            if not new.isdisjoint(found := columns_in(suggestion)) and (
                study.long or not mapping.grouped.keys().isdisjoint(found)
            ):
                mapping = editing.with_grouping(mapping, suggestion, columns)
        mapping = replace(mapping, known=tuple(columns))
        fresh = self._draft_mapping(study.long, ColumnMapping(missing_codes=mapping.missing_codes))[1]
        static = new - mapping.grouped.keys()
        mapping = replace(
            mapping,
            ignored=(*mapping.ignored, *(entry for entry in fresh.ignored if entry[0] in static)),
            treatments=(*mapping.treatments, *(t for t in fresh.treatments if t.name in static)),
        )
        suggestions = (
            [] if study.long else open_suggestions(self.people(None, mapping), mapping, self._wide_groupings)
        )
        return self.with_mapping(
            study, dated(self.people(study.long, mapping), mapping, suggestions, columns)
        )

    def adopt(self, study: Study) -> Study:
        if "version_1" not in study.notices or study.mapping.known is not None:
            return study
        people = self.people(study.long, study.mapping)
        is_same_data = self.table.digest == study.source.digest
        found = self._memo.keep(
            "adopted",
            (study.long, study.mapping, study.outcome),
            lambda: migration.adopted(study, people, self._groupings(study.long), is_same_data),
        )
        return replace(study, mapping=found.mapping, outcome=found.outcome, notices=found.notices)

    def with_todays_checks(self, study: Study) -> Study:
        checked = migration.with_todays_checks(study)
        if study.long is None:
            checked = replace(checked, mapping=with_identity(self.table.frame, checked.mapping))
        else:
            long = replace(study.long, as_version_1=False)
            mapping = with_long_codes(self.table, long, checked.mapping)
            checked = self._relaid(replace(checked, mapping=study.mapping), long, mapping)
        people = self.people(checked.long, checked.mapping)
        return replace(
            checked,
            outcome=checked.outcome
            and with_proposed_moment(
                people, checked.mapping, with_proposed_cases(people, checked.mapping, checked.outcome)
            ),
            design=propose_design(people, checked.mapping, checked.design),
            settings=replace(checked.settings, cutoff=None, category_sets=True),
        )


def _codes(mapping: ColumnMapping) -> set[tuple[str, tuple[str, ...]]]:
    own = {(t.name, (*t.missing_codes, *t.found_gaps)) for t in mapping.treatments}
    return {entry for entry in own if entry[1]} | {("", mapping.missing_codes)}


def _shape_key(long: LongLayout, mapping: ColumnMapping) -> tuple[object, ...]:
    return long, mapping.missing_codes, mapping.treatments, mapping.known, mapping.attributes


def _no_later(old: ColumnMapping, before: Outcome | None, new: ColumnMapping, outcome: Outcome) -> Outcome:
    """A wave added after the moment of prediction must not push that moment on."""
    if before is None or not before.ahead or [w for w in new.waves if w in old.waves] != list(old.waves):
        return outcome
    then, now = lay_out(old, before, ()).moment, lay_out(new, outcome, ()).moment
    same = new.waves.index(old.waves[then]) if 0 <= then < len(old.waves) else -1 if old.waves else now
    return replace(outcome, ahead=outcome.ahead + now - same) if now > same else outcome
