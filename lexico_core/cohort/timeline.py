"""The moment of prediction, and on which side of it each column falls."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from .. import text
from ..data.waves import order_times
from ..reasons import CHOSEN
from ..study import ColumnMapping, Placement, Question, Variable

START = -1


@dataclass(frozen=True, eq=False)
class Timeline:
    waves: tuple[str, ...]
    moment: int  # the last wave whose facts may be used; START if none may
    outcome_wave: int | None  # None if it comes after the waves
    outcome_column: str
    landmark: str = ""  # in words, if there is one
    # The predictors, and for each of their columns the wave at which it became known.
    used: dict[Variable, dict[str, int]] = field(default_factory=dict)
    placed: list[Placement] = field(default_factory=list)  # of the static predictors
    later: list[str] = field(default_factory=list)  # known only after the moment
    waiting: list[str] = field(default_factory=list)  # nobody has shown when these were known

    @property
    def moment_in_words(self) -> str:
        return self.landmark or ("the start" if self.moment == START else self.waves[self.moment])


def wave_of_outcome(mapping: ColumnMapping, question: Question) -> int | None:
    if question.duration is not None:  # the duration says when, whichever wave records the event
        return None
    wave, placement = mapping.locate(question.column)[1], mapping.placement(question.column, question.column)
    if wave is None and placement and placement.wave in mapping.waves:
        return mapping.waves.index(placement.wave)
    return wave


def moment_of(mapping: ColumnMapping, question: Question) -> int:
    wave = wave_of_outcome(mapping, question)
    return max(START, (len(mapping.waves) - 1 if wave is None else wave) - question.ahead)


def lay_out(
    mapping: ColumnMapping, question: Question, columns: Iterable[str], reserved: Collection[str] = ()
) -> Timeline:
    """From the study alone, and the names of the table's columns. `reserved` ones have another role."""
    moment, outcome_wave = moment_of(mapping, question), wave_of_outcome(mapping, question)
    timeline = Timeline(_cut_labels(mapping, question), moment, outcome_wave, question.column, question.since)
    ignored = dict(mapping.ignored)
    unused = {*reserved, *ignored, *_of_the_outcome(mapping, question)}
    variables = mapping.variables(columns)
    if not mapping.in_file_order:  # the order settles ties between columns
        variables.sort(key=lambda variable: (variable.static, variable.measured))
    for variable in (variable for variable in variables if variable.name not in ignored):
        for place, column in enumerate(variable.columns):
            if column is None or column in unused:
                continue
            placement = mapping.placement(column, question.column)
            wave = _wave_known(placement, None if variable.static else place, mapping.waves)
            is_an_answer = column in question.same_answer and not (placement and placement.by == CHOSEN)
            if (wave is not None and wave > moment) or (not variable.static and place > moment):
                timeline.later.append(column)
            elif wave is None or is_an_answer:
                timeline.waiting.append(column)
            else:
                timeline.used.setdefault(variable, {})[column] = wave
                timeline.placed.extend([placement] if placement and variable.static else [])
    return timeline


def _of_the_outcome(mapping: ColumnMapping, question: Question) -> list[str]:
    if question.keep_history and question.duration is None:
        return question.columns
    return [column for own in question.columns for column in mapping.locate(own)[0].measured]


def _wave_known(placement: Placement | None, in_grid: int | None, waves: tuple[str, ...]) -> int | None:
    """None while the column waits, and one past the last wave if it came after them all."""
    if placement is None:
        return in_grid
    if placement.when in ("waiting", "later"):
        return None if placement.when == "waiting" else len(waves)
    if in_grid is not None:
        return in_grid
    if placement.when == "start":
        return START
    return waves.index(placement.wave) if placement.wave in waves else None


def _cut_labels(mapping: ColumnMapping, question: Question) -> tuple[str, ...]:
    """A window that the landmark cuts through ends there."""
    labels, moment = list(shown_labels(mapping.waves)), moment_of(mapping, question)
    window = re.fullmatch(r"(.* (-?\d+\.?\d*)–)(\d+\.?\d*)", labels[moment]) if moment > START else None
    if (
        window
        and question.clock
        and question.clock.scale == 1
        and float(window[2]) <= question.landmark < float(window[3])
    ):
        labels[moment] = window[1] + text.number(question.landmark)
    return tuple(labels)


def shown_labels(waves: tuple[str, ...]) -> tuple[str, ...]:
    """Where the labels count backwards, "wave 1" would pass for the oldest, so they are named by age."""
    if len(waves) < 2 or order_times(waves) != list(waves[::-1]):
        return waves
    middle = (f"{text.ordinal(place)} newest wave" for place in range(len(waves) - 1, 1, -1))
    return ("oldest wave", *middle, "newest wave")
