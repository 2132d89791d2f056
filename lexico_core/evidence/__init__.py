"""The table of rules on when a column became known. No rule depends on another, or on their order."""

from __future__ import annotations

from collections.abc import Iterable

from ..study import Placement
from . import by_name, by_outcome, by_values, sure
from .case import Case
from .rule import Rule

__all__ = ["RULES", "Case", "doubts", "hints", "sure_placements"]
RULES = {rule.code: rule for part in (sure, by_name, by_values, by_outcome) for rule in part.RULES}


def sure_placements(case: Case) -> list[Placement]:
    """Where two rules place a column, the later time holds."""
    found = [
        (-1 if finding.wave is None else finding.wave, finding.column, rule.code)
        for rule in RULES.values()
        if rule.is_sure
        for finding in rule.findings(case)
    ]
    latest = {column: (wave, code) for wave, column, code in sorted(found)}
    waves = case.mapping.waves
    return [
        Placement(column, "start", code) if wave < 0 else Placement(column, "wave", code, waves[wave])
        for column, (wave, code) in latest.items()
    ]


def doubts(case: Case) -> list[Placement]:
    """The columns of the grid whose values speak against their waves."""
    rules = (rule for rule in RULES.values() if rule.looks_at == "attributes")
    found = {finding.column: rule.code for rule in rules for finding in rule.findings(case)}
    return [Placement(column, "waiting", found[column]) for column in case.columns if column in found]


def hints(case: Case, codes: Iterable[str] | None = None) -> dict[str, list[str]]:
    """By column, the sentences of all the hints against it, or of those with these codes."""
    rules: Iterable[Rule] = (
        rule for rule in RULES.values() if not rule.is_sure and rule.looks_at != "attributes"
    )
    found: dict[str, dict[str, str]] = {}
    for rule in rules if codes is None else (RULES[code] for code in codes):
        for finding in rule.findings(case) if case.columns else ():
            found.setdefault(finding.column, {}).setdefault(rule.code, rule.says(finding.about))
    return {column: list(sentences.values()) for column, sentences in found.items()}
