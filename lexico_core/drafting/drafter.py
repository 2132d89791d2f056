"""Draft a study of a table, and revise it so that no change undoes another."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property

from ..cohort.long import reshape
from ..cohort.people import People
from ..cohort.timeline import moment_of
from ..data.reading import Table
from ..data.waves import Grouping
from ..errors import InputError
from ..memo import Memo
from ..study import ColumnMapping, Design, LongLayout, Question, Settings, Source, Study
from .carrying import carried, carried_outcome, treatments_by_source
from .copies import with_identity, without_copies
from .design_choice import propose_design
from .placing import hints_against, unplaced_among, with_evidence, with_named, without_named
from .proposal import propose_mapping, with_long_codes
from .question import guess_outcome, question_for
from .suggestions import all_groupings, open_suggestions

_NO_CHOICES = ColumnMapping()


class Drafter:
    def __init__(self, table: Table) -> None:
        self.table = table
        self._memo = Memo()
        self._left: dict[bool, Study] = {}  # the last study of each shape, by whether it was long

    def people(self, long: LongLayout | None, mapping: ColumnMapping) -> People:
        if long is None:
            key = mapping.ids, mapping.drop_identical, mapping.in_file_order
            return self._memo.keep("wide", key, lambda: without_copies(self.table, mapping))
        return self._memo.keep("long", _shape_key(long, mapping), lambda: reshape(self.table, long, mapping))

    @cached_property
    def _wide_groupings(self) -> list[Grouping]:
        return all_groupings(self.table)

    def groupings(self, long: LongLayout | None) -> list[Grouping]:
        return [] if long else self._wide_groupings

    def suggestions(self, study: Study) -> list[Grouping]:
        return open_suggestions(
            self.people(study.long, study.mapping), study.mapping, self.groupings(study.long)
        )

    def hints(self, study: Study, columns: list[str]) -> dict[str, list[str]]:
        """Against columns that wait in a resolved study."""
        assert study.question
        people = self.people(study.long, study.mapping)
        return hints_against(people, study.mapping, columns, study.question.column, self.suggestions(study))

    def draft(self, long: LongLayout | None, given: ColumnMapping = _NO_CHOICES) -> Study:
        people, mapping = self._draft_mapping(long, given)
        return Study(
            Source(self.table.name, self.table.digest, self.table.options),
            mapping,
            guess_outcome(people, mapping),
            long,
            Settings(min_samples_leaf=min(10, max(1, len(people.table.frame) // 20))),
            design=propose_design(people, mapping, Design()),
        )

    def _draft_mapping(self, long: LongLayout | None, given: ColumnMapping) -> tuple[People, ColumnMapping]:
        """`given` has the codes and treatments that are already chosen, by the file's own column names."""
        first = with_long_codes(self.table, long, given) if long else with_identity(self.table.frame, given)
        people = self.people(long, first)
        mapping = with_evidence(people, propose_mapping(people, long, first, self.groupings(long)))
        if long:  # the mapping describes these very people, so they need no second reshaping
            self._memo.keep("long", _shape_key(long, mapping), lambda: people)
        return people, mapping

    def resolve(self, study: Study) -> Study:
        if (outcome := study.outcome) is None:
            raise InputError("Choose the outcome that the trees should predict.")
        people, mapping = self.people(study.long, study.mapping), without_named(study.mapping)
        if not (study.question and (study.question.asked, study.question.waves) == (outcome, mapping.waves)):
            question = self._memo.keep(
                "question", (people, mapping, outcome), lambda: question_for(people, mapping, outcome)
            )
            study = replace(study, question=question)
        conditions = filter(None, [*study.design.only, study.paper.site])
        names = [condition.column for condition in conditions] + list(filter(None, [study.design.subgroup]))
        if names:
            key = people, mapping, study.question, names
            mapping = self._memo.keep(
                "named", key, lambda: self._with_named(replace(study, mapping=mapping), names)
            )
        return study if mapping == study.mapping else replace(study, mapping=mapping)

    def _with_named(self, study: Study, names: list[str]) -> ColumnMapping:
        """Choosing people by a column says that it was known, unless there is a hint against that."""
        assert study.question
        named = unplaced_among(
            self.people(study.long, study.mapping), study.mapping, names, study.question.column
        )
        hinted = self.hints(study, named)
        return with_named(study.mapping, (column for column in named if column not in hinted))

    def with_layout(self, study: Study, long: LongLayout | None) -> Study:
        study = replace(study, mapping=replace(study.mapping, maybe_long=None))
        if long == study.long:
            return study
        if (long is None) != (study.long is None):
            self._left[study.long is not None] = study
            if left := self._left.get(long is not None):
                mapping = replace(left.mapping, missing_codes=study.mapping.missing_codes)
                back = replace(study, long=left.long, mapping=left.mapping, design=left.design)
                back = replace(back, outcome=left.outcome, question=left.question)
                return self.with_layout(self.with_mapping(back, mapping), long)
        return self.relaid(study, long and replace(long, as_version_1=False), study.mapping)

    def last_long_layout(self) -> LongLayout | None:
        return self._left[True].long if True in self._left else None

    def relaid(self, study: Study, long: LongLayout | None, mapping: ColumnMapping) -> Study:
        before = self.people(study.long, study.mapping)
        given = ColumnMapping(
            treatments=treatments_by_source(mapping, before), missing_codes=mapping.missing_codes
        )
        after, draft = self._draft_mapping(long, given)
        is_alike = (before.attributes, before.waves) == (after.attributes, after.waves)
        if long and study.long and is_alike and long.ids == study.long.ids:
            return replace(study, long=long, mapping=mapping, question=None)
        mapping = carried(mapping, before, draft, after)
        outcome = carried_outcome(study.outcome, before, after, mapping) or guess_outcome(after, mapping)
        design, is_same_shape = study.design, (long is None) == (study.long is None)
        is_lost = not {design.cluster, design.weight} <= {None, *after.table.frame}
        if is_lost or not is_same_shape:  # or else the user has seen these people, and decided
            design = propose_design(after, mapping, design)
        return replace(study, long=long, mapping=mapping, outcome=outcome, question=None, design=design)

    def with_mapping(self, study: Study, mapping: ColumnMapping) -> Study:
        old = study.mapping
        if (mapping.waves, mapping.attributes) != (old.waves, old.attributes):
            people = self.people(study.long, mapping)
            return _no_later(study, replace(study, mapping=with_evidence(people, mapping), question=None))
        if _codes(mapping) == _codes(old):
            return self._with_new_columns(replace(study, mapping=mapping))
        if study.long:  # codes can settle which columns have waves
            return self.relaid(study, study.long, mapping)
        return replace(study, mapping=mapping, question=None if mapping.waves else study.question)

    def _with_new_columns(self, study: Study) -> Study:
        """A column that the file has gained is read as a fresh draft would read it, once it is placed."""
        mapping = study.mapping
        new = {placement.column for placement in mapping.placements}.difference(mapping.known or ())
        if mapping.known is None or not new:
            return study
        fresh = self._draft_mapping(study.long, ColumnMapping(missing_codes=mapping.missing_codes))[1]
        treatments = (*(t for t in fresh.treatments if t.name in new), *mapping.treatments)
        return replace(
            study, mapping=replace(mapping, treatments=treatments, known=(*mapping.known, *sorted(new)))
        )


def _codes(mapping: ColumnMapping) -> set[tuple[str, tuple[str, ...]]]:
    own = {(t.name, (*t.missing_codes, *t.found_gaps)) for t in mapping.treatments}
    return {entry for entry in own if entry[1]} | {("", mapping.missing_codes)}


def _shape_key(long: LongLayout, mapping: ColumnMapping) -> tuple[object, ...]:
    codes = mapping.missing_codes, mapping.treatments
    return long, codes, mapping.known, mapping.attributes, mapping.in_file_order


def _no_later(before: Study, after: Study) -> Study:
    """A wave added after the moment that the user chose must not push that moment on."""
    outcome, old, new = after.outcome, before.mapping, after.mapping
    is_in_order = [wave for wave in new.waves if wave in old.waves] == list(old.waves)
    if outcome is None or not outcome.ahead or not is_in_order:
        return after
    asked = Question(outcome.column, ahead=outcome.ahead, duration=outcome.duration)
    then, now = moment_of(old, asked), moment_of(new, asked)
    same = new.waves.index(old.waves[then]) if then >= 0 else -1 if old.waves else now
    return replace(after, outcome=replace(outcome, ahead=outcome.ahead + now - same)) if now > same else after
