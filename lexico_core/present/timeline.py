"""The question as a timeline, and a long file's visits with their windows."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from .. import text
from ..cohort.timeline import START, Timeline
from ..engine.tree import Floats
from . import colours
from .charts import Axis, Plot
from .markup import Content, Markup, clipped, figure, hint, label, tag, text_width

_WIDTH, _HEIGHT, _MARGIN, _LINE = 1200, 150, 70, 84
_MOST_LABELS = 12
_MOST_NAMES = 14


def timeline_figure(timeline: Timeline, outcome_name: str) -> Markup:
    """A wave reports its number when it is picked."""
    return tag("div", _axis(timeline, outcome_name), _sides(timeline), data_timeline="")


def _axis(timeline: Timeline, outcome_name: str) -> Markup:
    stops = ["the start", *timeline.waves, "afterwards"]
    step = (_WIDTH - 2 * _MARGIN) / (len(stops) - 1)
    counts = Counter(wave for columns in timeline.used.values() for wave in columns.values())
    outcome_wave = len(timeline.waves) if timeline.outcome_wave is None else timeline.outcome_wave

    last_to_pick = min(outcome_wave, len(timeline.waves) - 1)

    def x_of(wave: float) -> float:
        return _MARGIN + (wave - START) * step

    def within(x: float, words: str) -> float:
        half = text_width(words, 14) / 2 + 8
        return min(max(x, half), _WIDTH - half)

    moment = x_of(timeline.moment) + min(step / 2, _MARGIN - 4)
    marks: list[Content] = [
        tag(
            "rect", x=0, y=24, width=moment, height=_HEIGHT - 26, rx=8, fill=colours.ACCENT, fill_opacity=0.1
        ),
        tag("path", d=f"M{_MARGIN} {_LINE}H{_WIDTH - _MARGIN}", stroke="currentColor", stroke_opacity=0.4),
        tag("path", d=f"M{moment:.0f} 22V{_HEIGHT - 2}", stroke=colours.ACCENT, stroke_width=2.5),
        label(within(moment, "Moment of prediction"), 15, "Moment of prediction", size=14, font_weight=600),
    ]
    every = math.ceil(len(stops) / _MOST_LABELS)
    for wave, name in enumerate(stops, START):
        x, is_used = x_of(wave), wave <= timeline.moment
        used = text.counted(counts[wave], "column") if counts[wave] else "none" if is_used else "not used"
        fill = colours.of_wave(wave, timeline.moment + 1) if is_used else "none"
        radius = min(9.0, step / 2.5)
        marks.append(
            tag(
                "circle",
                hint(f"{name}: {used}"),
                cx=x,
                cy=_LINE,
                r=radius,
                fill=fill,
                stroke="currentColor",
                stroke_opacity=0.5,
                pointer_events="all",
                data_pick=str(wave) if timeline.waves and wave <= last_to_pick else None,
            )
        )
        if (wave - timeline.moment) % every == 0:
            marks.append(label(x, _LINE + 29, clipped(name, min(step * every, 2 * _MARGIN) - 6, 14), size=14))
            marks.append(label(x, _LINE + 47, used, size=13, opacity=0.7))
    x, words = x_of(outcome_wave), f"Outcome: {text.shortened(outcome_name, 40)}"
    is_beside_line = outcome_wave <= timeline.moment
    half = text_width(words, 14) / 2 + 10
    middle = min(x, moment - half) if is_beside_line else max(x, moment + half)
    marks += [
        tag("path", d=f"M{x - 8:.0f} {_LINE - 27}h16l-8 13z", fill=colours.of_class(1, 2)),
        label(within(middle, words), _LINE - 35, words, size=14, font_weight=600),
    ]
    return tag(
        "svg", marks, viewBox=f"0 0 {_WIDTH} {_HEIGHT}", role="img", style="width:100%;max-width:1400px"
    )


def _sides(timeline: Timeline) -> Markup:
    used = {variable.name: max(columns.values()) for variable, columns in timeline.used.items()}
    before = {
        "From the start": [name for name, wave in used.items() if wave == START],
        "From the waves": [name for name, wave in used.items() if wave != START],
    }
    after = {"Known later": timeline.later, "Not placed in time": timeline.waiting}
    return tag("div", _side("Known by then, and used", before), _side("Not used", after), class_="row")


def _side(title: str, lists: dict[str, list[str]]) -> Markup:
    lines = [name_list(kind, names) for kind, names in lists.items() if names]
    return figure(title, lines or tag("p", "Nothing.", class_="quiet"))


def name_list(title: str, names: Sequence[str]) -> Markup:
    """A long list opens at a click."""
    heading = tag("span", f"{title}: ", class_="quiet")
    if len(names) <= _MOST_NAMES:
        return tag("p", heading, text.all_of(names))
    return tag(
        "details", tag("summary", heading, text.listed(names, _MOST_NAMES)), ", ".join(names[_MOST_NAMES:])
    )


def visit_histogram(times: Floats, ends: Sequence[float], unit: str) -> Markup:
    """Each window has its wave's colour. Visits after the last one are grey."""
    low, high = float(times.min()), float(times.max())
    if ends and ends[-1] > low:
        high = min(high, low + 3 * (ends[-1] - low))
    counts, edges = np.histogram(times, 150, (low, high))
    plot = Plot(Axis.around(unit, edges, ends, pad=0.01), Axis.around("visits", 0, counts * 1.12), 1000, 200)
    for left, right, count in zip(edges, edges[1:], counts.tolist(), strict=False):
        if count:
            wave = int(np.searchsorted(ends, times[(times >= left) & (times <= right)].min()))
            colour = (
                colours.ACCENT if not ends else colours.of_wave(wave if wave < len(ends) else -1, len(ends))
            )
            plot.box(
                (left, right),
                (0, count),
                colour,
                f"{count:,}",
                stroke="currentColor",
                stroke_opacity=0.3,
                stroke_width=0.5,
            )
    for end in ends:
        plot.upright(end)
        if len(ends) <= _MOST_LABELS:
            plot.note(end, plot.y.high, text.number(end))
    return figure(
        "When the visits were, and where the windows end" if ends else "When the visits were", plot.svg()
    )
