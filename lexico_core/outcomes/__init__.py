"""The kinds of outcome. Each knows its estimators, its measures, its leaves and its plots."""

from .base import OutcomeType
from .classes import Classes
from .number import Number
from .time import TimeToEvent

__all__ = ["TYPE_OF_TASK", "Classes", "OutcomeType"]
OUTCOME_TYPES: tuple[type[OutcomeType], ...] = (Classes, Number, TimeToEvent)
TYPE_OF_TASK = {task: kind for kind in OUTCOME_TYPES for task in kind.tasks}
