"""What was known of each person at the moment of prediction, and whether they were there."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..data.reading import Table
from ..engine.tree import Floats, Mask
from ..study import ColumnMapping, Variable
from .attendance import came_to_last
from .coding import is_coded, numbers_of
from .people import People
from .timeline import Timeline

_FEW_IN_A_CLASS = 5


def as_known_then(people: People, mapping: ColumnMapping, timeline: Timeline) -> Table:
    """The table without the static values that a long file first records after the moment."""
    if not people.recorded:
        return people.table
    limit = file_wave_at_the_moment(people, timeline)
    frame = people.table.frame
    masked = {
        column: frame[column].mask(recorded > limit)
        for column, recorded in people.recorded.items()
        if column != timeline.outcome_column and not ((timing := mapping.timing(column)) and timing.kept)
    }
    return replace(people.table, frame=frame.assign(**masked))


def file_wave_at_the_moment(people: People, timeline: Timeline) -> int:
    """Among a long file's own waves, which the user's grid may have reordered or thinned."""
    file_wave = {column: wave for a in people.attributes for wave, column in enumerate(a.columns)}
    known = (c for waves in timeline.visits.values() for wave, c in waves.items() if wave <= timeline.moment)
    return max((file_wave.get(column, 0) for column in known), default=0)


def present_at(people: People, mapping: ColumnMapping, timeline: Timeline, wave: int) -> Mask:
    """Who has any measurement at the wave, other than the outcome or a missing code."""
    table, attributes = people.table, []
    for name, columns in timeline.visits.items():
        last_two = [columns.get(earlier) for earlier in range(max(0, wave - 1), wave + 1)]
        cells = tuple(c if c in table.frame and c != timeline.outcome_column else None for c in last_two)
        if (column := cells[-1]) is not None:
            # Outside the grid each column has codes of its own.
            variable = Variable(mapping.locate(column)[0].name if mapping.timing(column) else name, cells)
            values = numbers_of(table, variable, mapping)
            if values is None:  # free text or dates
                is_gap = table.frame[column].isna() | is_coded(table, column, mapping.codes_of(variable.name))
                values = np.where(is_gap, np.nan, np.arange(len(is_gap)))[:, None]
            attributes.append((name, values))
    return came_to_last(attributes, len(table.frame))


def comes_with_absence(people: People, mapping: ColumnMapping, timeline: Timeline, y: Floats) -> bool:
    """Whether the people of one class miss the outcome's own wave, though that wave is used."""
    if timeline.roll_call is not None or timeline.outcome_wave != timeline.moment:
        return False
    known = ~np.isnan(y)
    came, classes = present_at(people, mapping, timeline, timeline.moment)[known], y[known].astype(np.intp)
    sizes = np.bincount(classes)
    large = sizes >= _FEW_IN_A_CLASS
    shares = np.bincount(classes, came)[large] / sizes[large]
    if len(shares) < 2:
        return False
    error = came.std() * np.sqrt(1 / sizes[large][shares.argmin()] + 1 / sizes[large][shares.argmax()])
    return bool(np.ptp(shares) >= max(0.4, 4 * error))
