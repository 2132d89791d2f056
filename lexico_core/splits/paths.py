"""The way to a node as a rule, without the conditions that others imply."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .base import Question, Split
from .columns import CategorySet, one_of


class Step(NamedTuple):
    split: Split
    question: Question
    is_left: bool

    @property
    def subject(self) -> object:
        """The columns of one unordered variable are missing together."""
        return self.split.feature.column if len(self.split.terms) == 1 else tuple(self.split.terms)

    @property
    def is_category(self) -> bool:
        return (
            len(self.split.terms) == 1 and self.split.feature.level is not None and self.split.threshold <= 1
        )

    def implies(self, other: Step) -> bool:
        """For the people who have a value."""
        if self.subject != other.subject:
            return False
        if self.split.terms != other.split.terms:  # being in one category rules out the rest
            return self.is_category and other.is_category and not self.is_left and other.is_left
        own, others = self.split.threshold, other.split.threshold
        return self.is_left == other.is_left and (own < others if self.is_left else own > others)


def simplified(steps: list[Step]) -> list[str]:
    """The conditions on one column stand together."""
    conditions = []
    for subject in dict.fromkeys(step.subject for step in steps):
        alike = [step for step in steps if step.subject == subject]
        takes_missing = all(step.split.missing_left == step.is_left for step in alike)
        if len(alike) > 1 and any(isinstance(step.split, CategorySet) for step in alike):
            conditions.append(_as_one_set(alike, takes_missing))
            continue
        for step in alike:
            if not any(other.implies(step) for other in alike):
                answer = step.question.yes_is_left == step.is_left
                conditions.append(
                    step.question.condition(answer) if takes_missing else step.question.phrase(answer)
                )
    return conditions


def _as_one_set(steps: list[Step], takes_missing: bool) -> str:
    question, levels = steps[0].question, steps[0].split.feature.coding.levels
    passes = np.ones(len(levels) + 1, dtype=bool)  # the last is any category that the study never saw
    for split, _, is_left in steps:
        values = np.r_[split.feature.encode(np.arange(len(levels), dtype=float)), 0]
        passes &= (values <= split.threshold) == is_left
    if not passes.any():
        return replace(question, yes="is missing").phrase()
    named = [level for level, own in zip(levels, passes, strict=False) if own != passes[-1]]
    has_gaps = takes_missing and any(step.question.missing_is_yes is not None for step in steps)
    words = f"is {'not ' * bool(passes[-1])}{one_of(named)}"
    return replace(question, yes=words, missing_is_yes=has_gaps or None).condition(True)
