"""The moment of prediction, and on which side of it each column falls."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from operator import itemgetter

from .. import text
from ..data.waves import order_times
from ..study import ColumnMapping, Outcome, Timing, Variable

START = -1


@dataclass(frozen=True, eq=False)
class Timeline:
    waves: tuple[str, ...]  # the grid's; without a grid, those of the likeliest suggestion
    moment: int  # the last wave whose facts may be used; START if none may
    outcome_wave: int | None  # None if it comes after the waves
    outcome_column: str
    # The predictors, and for each of their columns the wave at which it became known.
    used: dict[Variable, dict[str, int]] = field(default_factory=dict)
    later: dict[Variable, dict[str, int]] = field(default_factory=dict)  # in the grid, but too late
    held: list[Timing] = field(default_factory=list)  # kept out on other evidence than the grid
    # What shows that a person came: by attribute, its column at each wave. Ignored ones show it too.
    visits: dict[str, dict[int, str]] = field(default_factory=dict)

    @property
    def last_used(self) -> int:
        return max((wave for columns in self.used.values() for wave in columns.values()), default=START)

    @property
    def roll_call(self) -> int | None:
        """The wave at which people must be present, if the outcome comes after the waves used."""
        others = [waves for waves in self.visits.values() if self.outcome_column not in waves.values()]
        is_with_outcome = self.outcome_wave == self.moment and (
            not others or any(self.moment in waves for waves in others)
        )
        last = self.last_used
        waves = (w for waves in self.visits.values() for w, c in waves.items() if c != self.outcome_column)
        return None if is_with_outcome else max((wave for wave in waves if wave <= last), default=None)


def lay_out(
    mapping: ColumnMapping, outcome: Outcome, columns: Iterable[str], reserved: Collection[str] = ()
) -> Timeline:
    """From the study alone, and the names of the table's columns."""
    moment = _Moment(mapping, outcome)
    timeline = Timeline(
        shown_labels(moment.waves), max(moment.wave, START), moment.outcome_wave, outcome.column
    )
    ignored, known = dict(mapping.ignored), None if mapping.known is None else set(mapping.known)
    for variable in mapping.variables(columns):
        for place, column in enumerate(variable.columns):
            if column is None:
                continue
            timing = mapping.timing_for(column, outcome.column)
            if variable.static and timing is None and known is not None and column not in known:
                timing = Timing(column, "new")
            attribute = timing.about if variable.static and timing and timing.wave else variable.name
            if (visit := moment.visit_of(timing, None if variable.static else place)) is not None:
                timeline.visits.setdefault(attribute, {})[visit] = column
            is_history = not outcome.keep_history and attribute == moment.predicted
            is_history |= outcome.duration is not None and not set(outcome.columns).isdisjoint(
                variable.columns
            )
            if (
                column in outcome.columns
                or column in reserved
                or column in ignored
                or variable.name in ignored
                or is_history
            ):
                continue
            if column in outcome.same_answer:
                timing = Timing(column, "same_answer")
            wave = moment.known_by(timing) if timing else START
            if not variable.static and place > moment.wave:
                timeline.later.setdefault(variable, {})[column] = place
            elif wave is not None:
                timeline.used.setdefault(variable, {})[column] = wave if variable.static else place
            elif timing:
                timeline.held.append(timing)
    return timeline


class _Moment:
    def __init__(self, mapping: ColumnMapping, outcome: Outcome) -> None:
        variable, self.outcome_wave = mapping.locate(outcome.column)
        own = mapping.timing(outcome.column) if variable.static else None
        if outcome.duration is not None:  # the duration says when, whichever wave records the event
            self.outcome_wave, own = None, None
        self.own = own = own if own and own.wave and not own.kept else None
        self.predicted = (own.about or own.column) if own else variable.name
        self.ahead = outcome.ahead
        self.series = "" if mapping.waves else _leading_series(mapping, own)
        steps = sorted(
            (t.step, t.wave) for t in mapping.timings if t.wave and t.series == (self.series or None)
        )
        self.waves = mapping.waves or tuple(dict.fromkeys(label for _, label in steps))
        self.wave_of: dict[str | None, int] = {label: wave for wave, label in enumerate(self.waves)}
        if own:
            self.outcome_wave = self.wave_of.get(own.wave)
        # If the outcome's own series goes on after it, then any wave but the first may be later too.
        measures = (t for t in mapping.timings if t.series and not t.reason.startswith("follow_up"))
        goes_on = own is not None and any(t.series == own.series and t.step > own.step for t in measures)
        if self.outcome_wave is not None:
            self.wave = self.outcome_wave - max(self.ahead, 1 if own and own.earlier else 0)
        else:
            self.wave = min(len(self.waves) - 1 - self.ahead, 0 if goes_on else len(self.waves))
        self.is_at_the_end = not self.ahead and self.wave == len(self.waves) - 1 and not goes_on

    def known_by(self, timing: Timing) -> int | None:
        """The wave by which a column was known, or None if that may be after the moment."""
        if timing.kept:
            return START
        if timing.reason.startswith("follow_up"):
            return None
        if (wave := self.wave_of.get(timing.wave)) is not None:
            return wave if wave <= self.wave else None
        if timing.wave is None or not timing.series:
            return None
        if self.own and timing.series == self.own.series:
            return START if timing.step <= self.own.step - self.ahead else None
        return START if timing.step == 0 or self.is_at_the_end else None

    def visit_of(self, timing: Timing | None, wave_in_grid: int | None) -> int | None:
        """The wave that a value in this column shows a person to have come to."""
        if timing is None or timing.kept:
            return wave_in_grid
        is_measured = timing.reason in ("series", "ungrouped") or timing.series == (self.series or None)
        return self.wave_of.get(timing.wave) if is_measured and timing.about and not timing.earlier else None


def _leading_series(mapping: ColumnMapping, own: Timing | None) -> str:
    """Without a grid, the likeliest series stands in for one, and of two as likely the outcome's own."""
    ranks = {"series": 1, "lookalike": 3}
    offers = [(ranks[t.reason], t.series) for t in mapping.timings if t.reason in ranks and not t.kept]
    offers += [(0 if own.reason == "series" else 2, own.series)] if own else []
    return min((offer for offer in offers if offer[1]), key=itemgetter(0), default=(0, ""))[1]


def shown_labels(waves: tuple[str, ...]) -> tuple[str, ...]:
    """Where the labels count backwards, "wave 1" would pass for the oldest, so they are named by age."""
    if len(waves) < 2 or order_times(waves) != list(waves[::-1]):
        return waves
    middle = (f"{text.ordinal(place)} newest wave" for place in range(len(waves) - 1, 1, -1))
    return ("oldest wave", *middle, "newest wave")
