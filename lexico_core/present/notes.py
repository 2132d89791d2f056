"""What a study's defaults did, and what is in doubt, in words for the page, the report and the terminal."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from .. import text
from ..cohort.at_risk import NO_TIME
from ..cohort.coding import is_coded
from ..cohort.cohort import Cohort
from ..cohort.names import group_numbered_by, is_named_like_id
from ..cohort.people import People
from ..cohort.presence import present_at
from ..cohort.timeline import Timeline, lay_out
from ..data.reading import Table
from ..drafting.drafter import Drafter
from ..drafting.outcome_choice import is_a_change
from ..drafting.time_choice import time_columns
from ..errors import InputError
from ..study import ColumnMapping, Outcome, Study, Timing

CodeState = Literal["declared", "found", "doubtful", "real"]
_REASONS = {
    "chosen": "you said that it was known {when}",
    "ungrouped": "it was measured {when}, and is no longer in the grid",
    "series": "it may have been measured {when}",
    "lookalike": "it may have been measured {when}",
    "name": "its name says that it was measured {when}",
    "label": "its label says that it was measured {when}",
    "follow_up_name": "its name or label suggests that it sums up the follow-up",
    "follow_up_length": "it seems to tell how long a person was followed",
    "foretells_dropout": "it foretells who drops out",
    "implied": "later visits imply it without exception, through {about}",
    "summary": "it sums up {about} over later visits too",
    "looks_ahead": "it tells what happens after the visit",
    "only_for_a_class": "only the people of one outcome have it",
    "other_endpoint": "it says how the follow-up in {about} ended",
    "same_answer": "it belongs to the same answer as the outcome, and gives it away",
    "new": "the file did not have it when the study was saved",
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


def why_late(timing: Timing) -> str:
    when = "after the waves" if timing.wave is None else f"at {timing.wave}"
    if timing.wave and timing.earlier:
        when = f"between {timing.wave} and the wave before"
    return _REASONS[timing.reason].format(when=when, about=text.quote(timing.about))


def by_reason(timings: list[Timing]) -> dict[str, list[str]]:
    columns = defaultdict(list)
    for timing in timings:
        columns[why_late(timing)].append(timing.column)
    return dict(columns)


def kept_in_doubt(study: Study, timeline: Timeline) -> list[Timing]:
    """Predictors that only the user's word, or an old study's, places before the moment."""
    mapping = study.mapping
    if study.outcome is None or not any(timing.kept for timing in mapping.timings):
        return []
    doubting = replace(
        mapping, timings=tuple(replace(t, kept=t.kept and t.reason == "chosen") for t in mapping.timings)
    )
    used = [column for columns in timeline.used.values() for column in columns]
    held = {timing.column for timing in lay_out(doubting, study.outcome, used).held}
    return [timing for column in used if column in held and (timing := mapping.timing(column))]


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
        if name not in sources and is_named_like_id(name) and (group := group_numbered_by(name))
    ]


def on_giveaways(names: list[str]) -> str:
    verb = "predicts" if len(names) == 1 else "each predict"
    return (
        f"{text.quoted(names)} {verb} the outcome almost perfectly. That is fine for a column that was known "
        "before the outcome, and flatters the trees otherwise."
    )


def on_the_moment(mapping: ColumnMapping, outcome: Outcome, timeline: Timeline) -> str | None:
    if not outcome.ahead or outcome.ahead != outcome.proposed_ahead or timeline.moment < 0:
        return None
    why = "too few people, or too few of one class, reach the later waves"
    if outcome.task == "time":
        why = "too few events come after the later waves"
    elif is_a_change(mapping, outcome.column):
        why = "the outcome is worked out from the last wave"
    elif timeline.outcome_wave is not None:
        why = "who is missing at the outcome's own wave would give it away"
    return f"The prediction is made at {timeline.waves[timeline.moment]}, because {why}."


def on_follow_up(people: People, study: Study) -> str | None:
    """For an outcome with classes that has a follow-up time beside it."""
    outcome = study.outcome
    if (
        outcome is None
        or outcome.task not in ("classes", "one_class")
        or outcome.column in study.mapping.grouped
    ):
        return None
    found = time_columns(people, study.mapping, outcome.column)
    return found and (
        f"“{found[0]}” seems to say how long each person was followed. Someone who was followed briefly had "
        f"less chance of “{outcome.column}”, so the time until it happens is the sounder question."
    )


def on_the_design(study: Study) -> dict[str, str]:
    """By the choice that each sentence is about."""
    design, said = study.design, {}
    if design.cluster:
        said["cluster"] = f"People with the same “{design.cluster}” are held out together."
    if design.weight:
        said["weight"] = f"“{design.weight}” weighs the fit and the scores, and is no predictor."
    if (outcome := study.outcome) and outcome.incident and outcome.prevalent:
        said["incident"] = f"People with “{outcome.prevalent}” had the outcome already, and are left out."
    elif outcome and outcome.incident and outcome.task != "time":
        said["incident"] = "Only people who have not had the outcome yet are in."
    return said


def on_missing_times(cohort: Cohort) -> str | None:
    count = dict(cohort.flow).get(NO_TIME)
    if not count:
        return None
    return f"Left out, as they have the event but no time: {text.people(count)}. The risks may be too low."


def on_version_1(drafter: Drafter, study: Study, timeline: Timeline) -> list[str]:
    """What opening the study changed, and what today's defaults would."""
    said = []
    if "guard_mended" in study.notices:
        said.append(
            "This study was saved by a version that chose its people by later visits, which flattered the "
            "trees. They are now chosen by the last wave used alone, so the trees differ from those saved."
        )
    if "version_1" in study.notices and (doubts := "; ".join(_doubts_on_version_1(drafter, study, timeline))):
        said.append(f"This study keeps an earlier version's choices, which are now in doubt: {doubts}.")
    return said


def _doubts_on_version_1(drafter: Drafter, study: Study, timeline: Timeline) -> Iterator[str]:
    people, long = drafter.people(study.long, study.mapping), study.long
    for why, columns in by_reason(kept_in_doubt(study, timeline)).items():
        yield f"it uses {text.listed(columns, 6)} ({why})"
    if codes := on_codes(catches(drafter.table, people, study), "real"):
        yield f"it reads as values {codes}"
    if (
        study.outcome
        and study.outcome.task != "time"
        and not study.outcome.followed_only
        and (wave := timeline.roll_call) is not None
    ):
        has_outcome = people.table.frame[study.outcome.column].notna()
        if absent := int((has_outcome & ~present_at(people, study.mapping, timeline, wave)).sum()):
            yield f"it keeps {text.people(absent)} not seen at {timeline.waves[wave]}"
    if long and long.as_version_1 and long.repeats == "mean" and people.n_repeats:
        yield "it averages classes where a wave has two rows"
    try:
        today = drafter.with_todays_checks(study)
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
    outcome = study.outcome
    if outcome is None:
        return "No outcome is chosen yet."
    variable, wave = study.mapping.locate(outcome.column)
    name = variable.name if wave is None else f"{variable.name} at {study.mapping.waves[wave]}"
    if outcome.task == "time":
        until = (
            f"{variable.name} is {outcome.positive}" if outcome.positive else f"the event in {variable.name}"
        )
        name = f"the time until {until}"
    elif outcome.task == "cut":
        name = f"whether {name} is {text.number(outcome.cut)} or more"
    elif outcome.positive is not None:
        name = f"whether {name} is {outcome.positive}"
    return f"Predicts {name}" + (f", {text.counted(outcome.ahead, 'wave')} ahead." if outcome.ahead else ".")
