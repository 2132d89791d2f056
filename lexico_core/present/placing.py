"""When each column outside the grid was known: who says so, and what still waits, in words."""

from __future__ import annotations

from .. import text
from ..analysis.waiting import Waiting
from ..cohort.timeline import Timeline
from ..evidence import RULES
from ..reasons import CHOSEN, NAMED, SAVED, UNGROUPED
from ..study import Placement

BY_AUTHOR, BY_FILE, BY_NOBODY = "by the author", "by the file", "by an earlier version, and not confirmed"
_WHY = {
    CHOSEN: "You said so.",
    NAMED: "You choose or group people by it.",
    UNGROUPED: "It was in the grid at that wave.",
    SAVED: "Used, because an earlier version took it to be in time. Nobody has confirmed that.",
}


def why_placed(placement: Placement) -> str:
    return RULES[placement.by].says(placement.wave) if placement.by in RULES else _WHY.get(placement.by, "")


def when_in_words(placement: Placement | None) -> str:
    if placement is None or placement.when == "waiting":
        return "waiting to be placed"
    return {"start": "at the start", "later": "later"}.get(placement.when, f"by {placement.wave}")


def static_predictors(timeline: Timeline) -> dict[str, list[str]]:
    """By who placed them."""
    groups: dict[str, list[str]] = {BY_AUTHOR: [], BY_FILE: [], BY_NOBODY: []}
    for placement in timeline.placed:
        who = (
            BY_AUTHOR if placement.by in (CHOSEN, NAMED) else BY_NOBODY if placement.by == SAVED else BY_FILE
        )
        groups[who].append(placement.column + (f" ({when_in_words(placement)})" if placement.wave else ""))
    return {who: columns for who, columns in groups.items() if columns}


def on_static_predictors(timeline: Timeline) -> str:
    groups = static_predictors(timeline).items()
    return " ".join(
        f"Static predictors placed in time {who}: {text.all_of(columns)}." for who, columns in groups
    )


def on_waiting(count: int) -> str:
    return f"{text.counted(count, 'column is', 'columns are')} waiting to be placed"


def on_strength(waiting: Waiting) -> str:
    measure = text.within_a_sentence(waiting.measure)
    rise = f"from {waiting.without:z.2f} to {waiting.score:z.2f}"
    return f"{text.quote(waiting.column)} alone would raise the {measure} {rise}."
