"""What `lexico compare` says on standard error, each time with the flag that reverses it."""

from __future__ import annotations

from collections.abc import Iterator

from .. import text
from ..analysis.overview import giveaways
from ..analysis.waiting import strongest
from ..drafting.categories import numbers_as_categories
from ..present import notes, placing
from ..study import Study
from ..workspace import Workspace

_ON_CODES: dict[notes.CodeState, str] = {
    "declared": "Declared missing: {}.",
    "found": "Read as missing: {}. --real keeps one as a value.",
    "doubtful": "Are these missing codes? {}. They count as values, but not as an outcome, until "
    "--missing or --real says.",
}


def on_waiting(workspace: Workspace, study: Study) -> tuple[str, str]:
    """The columns that wait, and the flags that place them."""
    found, moment = workspace.waiting(study), workspace.timeline(study).moment_in_words
    names = [waiting.column + "*" * bool(waiting.hints) for waiting in found]
    said = [f"{placing.on_waiting(len(found))}, and not used. Strongest first: {', '.join(names)}."]
    said += map(placing.on_strength, strongest(found))
    said += ["A * marks a hint that the column came later."] * any(waiting.hints for waiting in found)
    said.append(f"Which of them were known by {moment}?")
    return " ".join(said), "--keep COL, --keep FIRST..LAST, or for all without a hint, --keep-unplaced"


def notes_on(workspace: Workspace, study: Study) -> Iterator[str]:
    """For a resolved study."""
    people, cohort, mapping = workspace.people(study), workspace.cohort(study), study.mapping
    timeline = cohort.timeline
    yield from (*workspace.table.notes, *people.notes, *notes.on_groups(people, cohort.predictors))
    for sentences, columns in _by_hints(workspace.hints(study)).items():
        yield f"Hint against {text.all_of(columns)}: {sentences}"
    if unconfirmed := placing.static_predictors(timeline).get(placing.BY_NOBODY):
        yield (
            f"Nobody has confirmed that these were known by {timeline.moment_in_words}: "
            f"{text.all_of(unconfirmed)}. --keep confirms one, and --recheck drops the others."
        )
    for said in notes.on_an_older_study(workspace.drafter, study, timeline):
        yield said + (" --recheck applies today's defaults." if "in doubt" in said else "")
    suggestions = workspace.drafter.suggestions(study)
    if suggestions and (suggestions[0].is_likely or not mapping.attributes):
        yield f"Use --accept to group {text.listed(list(suggestions[0].groups), 4)}. {suggestions[0].reason}"
    elif not mapping.attributes:
        yield "No waves were found. Try --pattern."
    if ignored := [f"{name} ({why})" for name, why in notes.why_ignored(mapping).items()]:
        yield f"Not used: {text.all_of(ignored)}."
    if coded := numbers_as_categories(people, mapping):
        yield f"Read as categories, not as amounts: {text.all_of(coded)}. --numeric undoes that for one."
    catches = notes.catches(workspace.table, people, study)
    for state, words in _ON_CODES.items():
        if codes := notes.on_codes(catches, state):
            yield words.format(codes)
    yield from _on_the_question(workspace, study)
    if (study.settings.cutoff not in (None, 0.5) and len(cohort.classes) != 2) or (
        study.plan.undersample and not cohort.classes
    ):
        yield "A cut-off needs two classes, and undersampling needs classes. What does not apply is not used."
    if found := [feature.column for feature in giveaways(cohort)]:
        yield f"{notes.on_giveaways(found)} --ignore leaves one out."


def _by_hints(hints: dict[str, list[str]]) -> dict[str, list[str]]:
    columns: dict[str, list[str]] = {}
    for column, sentences in sorted(hints.items()):
        columns.setdefault(sentences[0], []).append(column)
    return columns


def _on_the_question(workspace: Workspace, study: Study) -> Iterator[str]:
    question, timeline = study.question, workspace.timeline(study)
    assert question and study.outcome
    if moment := notes.on_the_moment(question, timeline):
        flag = "--landmark T" if question.why_earlier == "no_times" else "--ahead N"
        yield f"{moment} To use later waves, add {flag}"
    elif study.outcome.ahead is None and timeline.outcome_wave is not None and question.task != "time":
        yield "The outcome is predicted from the waves before its own. --ahead 0 uses its own wave too."
    if earlier_wave := notes.on_the_outcomes_wave(workspace.people(study), study.mapping, timeline):
        yield f"{earlier_wave} --at sets another."
    if follow_up := notes.on_follow_up(workspace.people(study), study):
        yield f"{follow_up} --duration asks it."
    yield from filter(None, [notes.on_missing_times(workspace.cohort(study))])
    for choice, sentence in notes.on_the_design(study).items():
        yield f"{sentence} --no-{choice} undoes that."
