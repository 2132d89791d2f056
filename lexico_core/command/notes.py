"""What `lexico compare` says on standard error, each time with the flag that reverses it."""

from __future__ import annotations

from collections.abc import Iterator

from .. import text
from ..analysis.overview import giveaways
from ..drafting.categories import numbers_as_categories
from ..drafting.outcome_choice import sound_ahead
from ..present import notes
from ..study import Study
from ..workspace import Workspace


def notes_on(workspace: Workspace, study: Study) -> Iterator[str]:
    people, cohort, mapping = workspace.people(study), workspace.cohort(study), study.mapping
    timeline = cohort.timeline
    yield from (*workspace.table.notes, *people.notes, *notes.on_groups(people, cohort.predictors))
    for said in notes.on_version_1(workspace.drafter, study, timeline):
        yield said + (" --recheck applies today's defaults." if "in doubt" in said else "")
    suggestions = workspace.drafter.suggestions(study)
    if suggestions and (suggestions[0].is_likely or not mapping.attributes):
        yield f"Use --accept to group {text.listed(list(suggestions[0].groups), 4)}. {suggestions[0].reason}"
    elif not mapping.attributes:
        yield "No waves were found. Try --pattern."
    if ignored := [f"{name} ({why})" for name, why in notes.why_ignored(mapping).items()]:
        yield f"Not used: {text.listed(ignored, 30)}."
    if held := [f"{text.listed(names, 8)} ({why})" for why, names in notes.by_reason(timeline.held).items()]:
        yield f"Not used, as not known at the moment of prediction: {text.listed(held, 30)}. --keep uses one."
    if coded := numbers_as_categories(people, mapping):
        yield f"Read as categories, not as amounts: {text.listed(coded, 30)}. --numeric undoes that for one."
    catches = notes.catches(workspace.table, people, study)
    for state, words in _ON_CODES.items():
        if codes := notes.on_codes(catches, state):
            yield words.format(codes)
    if study.outcome:
        if moment := notes.on_the_moment(mapping, study.outcome, timeline):
            yield f"{moment} --ahead sets another moment."
        elif (ahead := sound_ahead(people, mapping, study.outcome)) != study.outcome.ahead:
            yield f"Few people reach the last wave used. Consider --ahead {ahead}."
    if said_of_time := notes.on_follow_up(people, study):
        yield f"{said_of_time} --duration asks it."
    yield from filter(None, [notes.on_missing_times(cohort)])
    for choice, sentence in notes.on_the_design(study).items():
        yield f"{sentence} --no-{choice} undoes that."
    if (study.settings.cutoff not in (None, 0.5) and len(cohort.classes) != 2) or (
        study.plan.undersample and not cohort.classes
    ):
        yield "A cut-off needs two classes, and undersampling needs classes. What does not apply is not used."
    if found := [feature.column for feature in giveaways(cohort)]:
        yield f"{notes.on_giveaways(found)} --ignore leaves one out."


_ON_CODES: dict[notes.CodeState, str] = {
    "declared": "Declared missing: {}.",
    "found": "Read as missing: {}. --real keeps one as a value.",
    "doubtful": "Are these missing codes? {}. They count as values, but not as an outcome, until "
    "--missing or --real says.",
}
