"""What a study's defaults did, and what is in doubt, in words for the page, the report and the terminal."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from .. import text
from ..cohort.at_risk import NO_TIME
from ..cohort.coding import is_coded
from ..cohort.cohort import Cohort
from ..cohort.people import People
from ..cohort.presence import seen_at
from ..cohort.timeline import Timeline, moment_of, shown_labels
from ..data.reading import Table
from ..drafting.drafter import Drafter
from ..drafting.moment import last_sound_column, roll_call_for
from ..drafting.time_choice import time_columns
from ..errors import InputError
from ..migration.recheck import with_todays_checks
from ..names.roles import group_numbered_by, is_id
from ..study import ColumnMapping, Notice, Question, Study, WhyEarlier

CodeState = Literal["declared", "found", "doubtful", "real"]
_WHY_EARLIER: dict[WhyEarlier, str] = {
    "few_people": "too few people, or too few of one class, reach the later waves",
    "few_events": "too few events come after the later waves",
    "change": "the outcome seems to be worked out from the last wave",
    "outcome_name": "the outcome's name gives a time that is no later than the next wave",
    "no_times": "the file does not say when the later visits were. The time by which the last one was over "
    "is the landmark, and only you can give it",
    "late_visits": "people came to the next wave more often if they were followed well past the landmark, "
    "so it cannot have been over by then",
}
_MENDED: dict[Notice, str] = {
    "guard_mended": "This study was saved by a version that chose its people by later visits, which "
    "flattered the trees. They are now chosen by the last wave used alone, so the trees differ from those "
    "saved.",
    "landmark_mended": "This study was saved by a version that guessed the landmark from who came to the "
    "visits, which flattered the trees. It now goes by the visits' times, or without any uses the first wave "
    "until you give a landmark, so the trees differ from those saved.",
}
_IGNORED = {
    "chosen": "your choice",
    "identifies": "identifies a person",
    "id": "an id or a row number",
    "row_number": "numbers the rows of the file",
    "group_number": "seems to number {}, since several people share each value",
    "shared_number": "seems to number groups, since several rows share a value",
    "dates": "dates",
    "free_text": "free text, or too many categories",
    "empty": "empty",
    "constant": "the same for everyone",
    "removed_wave": "was in {}, which you removed",
    "text_among_numbers": "numbers mixed with text, which an earlier version could not read",
}


def why_ignored(mapping: ColumnMapping) -> dict[str, str]:
    return {
        name: why.about if why.code == "chosen" and why.about else _IGNORED[why.code].format(why.about)
        for name, why in mapping.ignored
    }


@dataclass(frozen=True)
class Catch:
    """One code, the variables that hold it, and how it is treated there."""

    code: str
    state: CodeState
    cells: dict[str, int]  # by variable

    @property
    def extent(self) -> str:
        if not self.cells:
            return "no cell"
        return f"{text.counted(sum(self.cells.values()), 'cell')} of {text.listed(list(self.cells), 4)}"


def catches(table: Table, people: People, study: Study) -> list[Catch]:
    """Counted in the file, since reshaping may put a code out of sight."""
    mapping, sources = study.mapping, people.sources
    columns = {
        variable.name: [
            c for c in dict.fromkeys(sources.get(c, c) for c in variable.measured) if c in table.frame
        ]
        for variable in mapping.variables([*people.table.frame, *([study.long.time] if study.long else [])])
    }
    found: dict[tuple[str, CodeState], dict[str, int]] = {
        (code, "declared"): {} for code in mapping.missing_codes
    }
    for name, own in columns.items():
        treatment = mapping.treatment(name)
        states: dict[str, CodeState] = dict.fromkeys(treatment.doubtful_codes, "doubtful")
        states |= dict.fromkeys(treatment.found_codes, "found")
        states |= dict.fromkeys(treatment.real_values, "real")
        states |= dict.fromkeys((*mapping.missing_codes, *treatment.missing_codes), "declared")
        for code, state in states.items():
            cells = found.setdefault((code, state), {})
            if count := sum(int(is_coded(table, column, [code]).sum()) for column in own):
                cells[name] = count
    return [
        Catch(code, state, cells) for (code, state), cells in found.items() if cells or state == "declared"
    ]


def on_codes(found: list[Catch], state: CodeState) -> str:
    return text.listed([f"{text.quote(c.code)} in {c.extent}" for c in found if c.state == state], 8)


def on_groups(people: People, predictors: list[str]) -> list[str]:
    """A site's number with few values stays a predictor, but is no person's id."""
    sources = people.sources
    return [
        f"{text.quote(name)} seems to number {group}, not people."
        for name in predictors
        if name not in sources and is_id(name) and (group := group_numbered_by(name))
    ]


def on_giveaways(names: list[str]) -> str:
    verb = "predicts" if len(names) == 1 else "each predict"
    return (
        f"{text.quoted(names)} {verb} the outcome almost perfectly. That is fine for a column that was known "
        "before the outcome, and flatters the trees otherwise."
    )


def on_the_moment(question: Question, timeline: Timeline) -> str | None:
    why, last = question.why_earlier, ("the start", *timeline.waves)[timeline.moment + 1]
    return why and f"No wave after {last} is used, because {_WHY_EARLIER[why]}."


def on_the_outcomes_wave(people: People, mapping: ColumnMapping, timeline: Timeline) -> str | None:
    variable, wave = mapping.locate(timeline.outcome_column)
    if wave is None or timeline.outcome_wave is None or variable.measured[-1] == timeline.outcome_column:
        return None
    if last_sound_column(people, mapping, variable) != timeline.outcome_column:
        return None
    return f"The outcome is taken at {timeline.waves[wave]}, because few people have it at the later waves."


def on_follow_up(people: People, study: Study) -> str | None:
    """For an outcome with classes that has a follow-up time beside it."""
    question = study.question
    if (
        question is None
        or question.task not in ("classes", "one_class")
        or question.column in study.mapping.grouped
    ):
        return None
    found = time_columns(people, study.mapping, question.column)
    return found and (
        f"“{found[0]}” seems to say how long each person was followed. Someone who was followed briefly had "
        f"less chance of “{question.column}”, so the time until it happens is the sounder question."
    )


def on_the_design(study: Study) -> dict[str, str]:
    """By the choice that each sentence is about."""
    design, question, said = study.design, study.question, {}
    if design.cluster:
        said["cluster"] = f"People with the same “{design.cluster}” are held out together."
    if design.weight:
        said["weight"] = f"“{design.weight}” weighs the fit and the scores, and is no predictor."
    if question and question.incident and question.prevalent:
        said["incident"] = f"People with “{question.prevalent}” had the outcome already, and are left out."
    elif question and question.incident and question.task != "time":
        said["incident"] = "Only people who have not had the outcome yet are in."
    return said


def on_missing_times(cohort: Cohort) -> str | None:
    count = dict(cohort.flow).get(NO_TIME)
    if not count:
        return None
    return f"Left out, as they have the event but no time: {text.people(count)}. The risks may be too low."


def on_an_older_study(drafter: Drafter, study: Study, timeline: Timeline) -> list[str]:
    """What opening the study changed, and what today's defaults would."""
    said = [_MENDED[notice] for notice in study.notices if notice in _MENDED]
    if "version_1" in study.notices and (doubts := "; ".join(_doubts_on_version_1(drafter, study, timeline))):
        said.append(f"This study keeps an earlier version's choices, which are now in doubt: {doubts}.")
    return said


def _doubts_on_version_1(drafter: Drafter, study: Study, timeline: Timeline) -> Iterator[str]:
    people, long, question = drafter.people(study.long, study.mapping), study.long, study.question
    if codes := on_codes(catches(drafter.table, people, study), "real"):
        yield f"it reads as values {codes}"
    is_unguarded = question and question.task != "time" and not question.roll_call
    if question and is_unguarded and (roll_call := roll_call_for(people, study.mapping, question)):
        has_outcome = people.table.frame[question.column].notna()
        if absent := int((has_outcome & ~seen_at(people.table, study.mapping, roll_call)).sum()):
            yield f"it keeps {text.people(absent)} not seen at {roll_call.wave}"
    if long and long.as_version_1 and long.repeats == "mean" and people.n_repeats:
        yield "it averages classes where a wave has two rows"
    try:
        today = with_todays_checks(drafter, study)
    except InputError:
        return
    now = drafter.people(today.long, today.mapping)
    if now.n_copies > people.n_copies:
        yield f"it counts {text.counted(now.n_copies, 'repeated row')} as further people"
    if lost := [
        column for columns in timeline.used.values() for column in columns if column not in now.table.frame
    ]:
        yield f"it uses {text.listed(lost)}, which reshaping no longer gives"


def question_in_brief(study: Study) -> str:
    """From the study alone, so that it costs nothing while the mapping is being edited."""
    question, mapping = study.question, study.mapping
    if question is None:
        return "No outcome is chosen yet."
    (variable, wave), waves = mapping.locate(question.column), shown_labels(mapping.waves)
    name = variable.name if wave is None else f"{variable.name} at {waves[wave]}"
    if question.task == "time":
        until = (
            f"{variable.name} is {question.positive}"
            if question.positive
            else f"the event in {variable.name}"
        )
        name = f"the time until {until}"
    elif question.task == "cut":
        name = f"whether {name} is {text.number(question.cut)} or more"
    elif question.positive is not None:
        name = f"whether {name} is {question.positive}"
    moment = moment_of(mapping, question)
    known_by = question.since or (waves[moment] if moment >= 0 else "")
    return f"Predicts {name}" + (f", from what was known by {known_by}." if known_by else ".")


def waves_in_words(timeline: Timeline, moment: int) -> str:
    """The answer to "From which waves?"."""
    waves = timeline.waves
    if moment <= 0:
        words = "None: only the start" if moment < 0 else waves[0]
    else:
        words = f"{waves[0]} {'and' if moment == 1 else 'to'} {waves[moment]}"
    return f"{words}, its own wave too" if moment == timeline.outcome_wave else words
