"""The way to a node as a rule, without the conditions that others imply."""

from __future__ import annotations

from typing import NamedTuple

from .base import Question, Split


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
    conditions = []
    for step in steps:
        if not any(other.implies(step) for other in steps):
            alike = (other for other in steps if other.subject == step.subject)
            takes_missing = all(other.split.missing_left == other.is_left for other in alike)
            answer = step.question.yes_is_left == step.is_left
            conditions.append(
                step.question.condition(answer) if takes_missing else step.question.phrase(answer)
            )
    return conditions
