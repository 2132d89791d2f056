"""Give an older study today's defaults, at the user's wish."""

from __future__ import annotations

from dataclasses import replace

from ..drafting.copies import with_identity
from ..drafting.design_choice import propose_design
from ..drafting.drafter import Drafter
from ..drafting.placing import with_evidence
from ..drafting.proposal import with_long_codes
from ..reasons import SAVED, TEXT_AMONG_NUMBERS
from ..study import Study


def with_todays_checks(drafter: Drafter, study: Study) -> Study:
    """Give up what was kept only so that the trees of an older study would stay as they were."""
    old, long = study.mapping, study.long and replace(study.long, as_version_1=False)
    mapping = replace(
        old,
        ignored=tuple(entry for entry in old.ignored if entry[1] != TEXT_AMONG_NUMBERS),
        treatments=tuple(replace(treatment, real_values=()) for treatment in old.treatments),
        placements=tuple(placement for placement in old.placements if placement.by != SAVED),
        in_file_order=False,
    )
    if long:
        study = drafter.relaid(study, long, with_long_codes(drafter.table, long, mapping))
    else:
        study = replace(study, mapping=with_identity(drafter.table.frame, mapping))
    people, outcome = drafter.people(long, study.mapping), study.outcome
    return replace(
        study,
        mapping=with_evidence(people, study.mapping),
        outcome=outcome and replace(outcome, ahead=outcome.ahead or None, followed_only=True, incident=None),
        question=None,
        design=propose_design(people, study.mapping, study.design),
        settings=replace(study.settings, cutoff=None, category_sets=True),
        notices=(),
    )
