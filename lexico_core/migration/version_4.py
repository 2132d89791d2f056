"""Finish opening a study of version 4 or older. It keeps its people, its predictors and its trees.

Those versions used a column outside the grid unless a timing spoke against it. Each such predictor now gets
a placement, which says that nobody has confirmed it if today's evidence does not.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from operator import itemgetter

import msgspec

from ..cohort.clock import holds_dates
from ..cohort.design import known_column
from ..cohort.people import People
from ..cohort.timeline import START, lay_out, shown_labels
from ..data.waves import Grouping
from ..drafting.attendance import Measures, measures_of, signs_of_presence
from ..drafting.landmark import schedule_of, unit_of_duration
from ..drafting.placing import hints_against
from ..drafting.question import as_asked, with_positive_named
from ..drafting.suggestions import open_suggestions
from ..errors import InputError
from ..evidence import Case, sure_placements
from ..reasons import CHOSEN, SAVED, UNGROUPED
from ..study import ColumnMapping, Outcome, Placement, Question, RollCall, Study
from .version_1 import from_version_1


@dataclass(frozen=True)
class _Timing:
    column: str
    reason: str
    wave: str | None = None  # None is after follow-up
    earlier: bool = False  # between that wave and the one before it
    about: str = ""
    series: str = ""  # columns that may be waves of their own share this, and are in the order of `step`
    step: int = 0
    outcomes: tuple[str, ...] = ()  # if any, it holds only when one of these columns is predicted
    kept: bool = False  # known at the start all the same


@dataclass(frozen=True)
class _Older:
    timings: tuple[_Timing, ...] = ()
    same_answer: tuple[str, ...] = ()
    prevalent: str | None = None


def migrated(study: Study, people: People, groupings: list[Grouping], is_same_data: bool) -> Study:
    try:
        older = msgspec.json.decode(study.older, type=_Older)
    except msgspec.DecodeError as error:
        raise InputError(f"The study file is damaged ({error}).") from error
    study = replace(study, older="")
    if "version_1" in study.notices and study.mapping.known is None:
        study = from_version_1(study, people, groupings, is_same_data)
        older = older if is_same_data else _with_doubts(study, people, groupings)
    outcome = study.outcome or Outcome("")
    timings = {t.column: t for t in older.timings if not t.outcomes or outcome.column in t.outcomes}
    moment = _Moment(study.mapping, outcome, older.timings)
    is_mended = outcome.landmark is None and moment.wave > 0 and _was_inferred(people, study.mapping, outcome)
    if is_mended:
        study = replace(study, notices=(*study.notices, "landmark_mended"))
        moment = _Moment(study.mapping, replace(outcome, ahead=len(moment.waves) - 1), older.timings)
    placements = tuple(_placements(study, people, timings, moment, older.same_answer))
    study = replace(study, mapping=replace(study.mapping, placements=placements))
    if study.outcome is None:
        return study
    if is_mended:
        return replace(study, outcome=replace(outcome, ahead=None))
    question = _question(people, study.mapping, outcome, older, moment)
    return replace(study, question=replace(question, asked=outcome))


def _was_inferred(people: People, mapping: ColumnMapping, outcome: Outcome) -> bool:
    """Those versions read no attribute of dates, and no numbers that count from a person's first visit."""
    if outcome.duration not in people.table.frame:
        return False
    question = as_asked(people, mapping, outcome)
    question = replace(question, unit=unit_of_duration(people, mapping, question))
    schedule = schedule_of(people, mapping, question) if mapping.waves else None
    if schedule is None or schedule.clock is None:
        return schedule is None
    attributes = people.attributes or mapping.attributes
    first = [attribute.measured[0] for attribute in attributes if attribute.name == schedule.clock.name]
    return schedule.clock.is_since_first or any(holds_dates(people.table.frame[column]) for column in first)


def _with_doubts(study: Study, people: People, groupings: list[Grouping]) -> _Older:
    """On other data than its own, a version 1 study cannot vouch for a column with a hint against it."""
    mapping, outcome = study.mapping, study.outcome.column if study.outcome else ""
    static = [column for column in mapping.known or () if column not in mapping.grouped and column != outcome]
    suggestions = open_suggestions(people, mapping, groupings)
    hinted = hints_against(
        people, mapping, static, outcome if outcome in people.table.frame else "", suggestions
    )
    return _Older(tuple(_Timing(column, "doubt") for column in hinted))


class _Moment:
    """As those versions had it. Without a grid, the likeliest series of timings stood in for one."""

    def __init__(self, mapping: ColumnMapping, outcome: Outcome, timings: tuple[_Timing, ...]) -> None:
        variable, self.outcome_wave = mapping.locate(outcome.column)
        own = next((t for t in timings if t.column == outcome.column and t.wave and not t.kept), None)
        self.own = own = own if variable.static and outcome.duration is None else None
        self.predicted, self.ahead = (own.about or own.column) if own else variable.name, outcome.ahead or 0
        ranks = {"series": 1, "lookalike": 3}
        offers = [
            (ranks[t.reason], t.series) for t in timings if t.reason in ranks and t.series and not t.kept
        ]
        offers += [(0 if own.reason == "series" else 2, own.series)] if own and own.series else []
        self.series = min(offers, key=itemgetter(0))[1] if offers and not mapping.waves else None
        steps = sorted((t.step, t.wave) for t in timings if t.wave and t.series == self.series)
        self.waves = mapping.waves or tuple(dict.fromkeys(label for _, label in steps))
        self.wave_of: dict[str | None, int] = {label: wave for wave, label in enumerate(self.waves)}
        if own or outcome.duration is not None:
            self.outcome_wave = self.wave_of.get(own.wave) if own else None
        measures = (t for t in timings if t.series and not t.reason.startswith("follow_up"))
        goes_on = own is not None and any(t.series == own.series and t.step > own.step for t in measures)
        if self.outcome_wave is not None:
            self.wave = self.outcome_wave - max(self.ahead, 1 if own and own.earlier else 0)
        else:
            self.wave = min(len(self.waves) - 1 - self.ahead, 0 if goes_on else len(self.waves))
        self.is_at_the_end = not self.ahead and self.wave == len(self.waves) - 1 and not goes_on

    def has_known(self, timing: _Timing) -> bool:
        if timing.kept or timing.reason.startswith("follow_up"):
            return timing.kept
        if timing.wave in self.wave_of:
            return self.wave_of[timing.wave] <= self.wave
        if timing.wave is None or not timing.series:
            return False
        if self.own and timing.series == self.own.series:
            return timing.step <= self.own.step - self.ahead
        return timing.step == 0 or self.is_at_the_end

    def measures(self, mapping: ColumnMapping, timings: tuple[_Timing, ...]) -> Measures:
        found = measures_of(mapping)
        for timing in timings:
            is_measured = timing.reason == "series" or timing.series == self.series
            if (
                is_measured
                and timing.about
                and timing.wave in self.wave_of
                and not (timing.earlier or timing.kept)
            ):
                found.setdefault(timing.about, {})[self.wave_of[timing.wave]] = timing.column
        return found


def _placements(
    study: Study, people: People, timings: dict[str, _Timing], moment: _Moment, same_answer: tuple[str, ...]
) -> Iterator[Placement]:
    mapping, outcome = study.mapping, study.outcome or Outcome("")
    grouped, is_version_1 = mapping.grouped, bool(study.long and study.long.as_version_1)
    columns = list(people.table.frame if mapping.known is None else mapping.known)
    static = Case(people, mapping, [c for c in columns if c not in grouped and c in people.table.frame])
    sure = {placement.column: placement for placement in sure_placements(static) if placement.when == "start"}
    for column in (column for column in columns if column not in (outcome.column, *same_answer)):
        timing = timings.get(column)
        if timing and timing.kept and (timing.reason == CHOSEN or "version_1" not in study.notices):
            yield Placement(column, "wave" if column in grouped else "start", CHOSEN, is_backdated=True)
        elif column in grouped:
            yield from (
                [Placement(column, "waiting", SAVED)] if timing and not moment.has_known(timing) else []
            )
        elif timing and not timing.kept and timing.reason in (CHOSEN, UNGROUPED):
            is_dated = timing.wave in mapping.waves
            yield Placement(
                column, "wave" if is_dated else "later", timing.reason, timing.wave or "", timing.about
            )
        elif timing is None or moment.has_known(timing):
            if timing and not outcome.keep_history and timing.wave and timing.about == moment.predicted:
                continue
            wave = timing.wave if timing and not timing.kept and timing.wave in mapping.waves else ""
            assumed = Placement(
                column, "wave" if wave else "start", SAVED, wave or "", outcome=outcome.column
            )
            yield replace(assumed if wave else sure.get(column, assumed), is_backdated=is_version_1)


def _question(
    people: People, mapping: ColumnMapping, outcome: Outcome, older: _Older, moment: _Moment
) -> Question:
    """With the old moment counted from the outcome's wave in the grid, or else from the grid's last."""
    own_wave = mapping.locate(outcome.column)[1] if outcome.duration is None else None
    ahead = (len(mapping.waves) - 1 if own_wave is None else own_wave) - moment.wave if mapping.waves else 0
    question = as_asked(people, mapping, replace(outcome, ahead=ahead))
    question = with_positive_named(people, mapping, replace(question, same_answer=older.same_answer))
    if older.prevalent:
        question = replace(question, prevalent=known_column(older.prevalent, people.table, mapping, question))
    if outcome.duration is not None:
        question = replace(question, unit=unit_of_duration(people, mapping, question))
        schedule = schedule_of(people, mapping, question) if mapping.waves and moment.wave >= 0 else None
        usual = schedule.latest[moment.wave] if schedule else 0.0
        if outcome.landmark is not None:  # the visits' unit would give another default horizon
            return replace(question, landmark=outcome.landmark)
        return replace(question, landmark=usual, unit=schedule.unit if schedule else question.unit)
    if outcome.task == "time" or not outcome.followed_only:
        return question
    return replace(question, roll_call=_roll_call(people, mapping, question, older, moment))


def _roll_call(
    people: People, mapping: ColumnMapping, question: Question, older: _Older, moment: _Moment
) -> RollCall | None:
    measures, used = (
        moment.measures(mapping, older.timings),
        lay_out(mapping, question, people.table.frame).used,
    )
    others = [columns for columns in measures.values() if question.column not in columns.values()]
    if moment.outcome_wave == moment.wave and (
        not others or any(moment.wave in columns for columns in others)
    ):
        return None
    in_use = {column: wave for columns in used.values() for column, wave in columns.items()}
    in_use |= {
        t.column: moment.wave_of.get(t.wave, START)
        for t in older.timings
        if t.column in in_use and t.series and not t.kept
    }
    last = max(in_use.values(), default=START)
    waves = [
        w for columns in measures.values() for w, c in columns.items() if c != question.column and w <= last
    ]
    if not waves:
        return None
    columns = signs_of_presence(people, mapping, measures, max(waves), question.column)[0]
    return RollCall(shown_labels(moment.waves)[max(waves)], columns)
