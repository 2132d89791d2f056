"""The figures of a cohort before modelling."""

from __future__ import annotations

import numpy as np

from ..analysis import overview
from ..analysis.disclosure import HIDDEN, hidden_parts
from ..cohort.cohort import Cohort
from ..engine.tree import Floats
from ..outcomes.base import Values
from ..outcomes.time import TimeToEvent
from . import colours
from .charts import Axis, Plot, count_bars, heat_map
from .markup import Content, Markup, clipped, figure, joined, label, legend, tag

MOST_VARIABLES = 40


def flow(cohort: Cohort, smallest: int = 1) -> Markup:
    """Counts below `smallest` are hidden, and then so is the total that would give them back."""
    (first, total), *reasons = cohort.flow
    shown = [None if 0 < n < smallest else n for _, n in reasons]
    bars = [
        (first, None if None in shown else total, colours.STATIC),
        *(
            (f"Left out: {why[0].lower()}{why[1:]}", n, colours.MARK)
            for (why, _), n in zip(reasons, shown, strict=True)
        ),
        ("In the analysis", len(cohort.y), colours.ACCENT),
    ]
    return figure("People in and out", count_bars(bars, 520))


def flow_diagram(cohort: Cohort, n_train: int, smallest: int) -> Markup:
    """As a paper has it."""
    (_, total), *reasons = cohort.flow
    left_out = [f"{why}: {HIDDEN if n < smallest else f'{n:,}'}" for why, n in reasons if n] or ["Nobody"]
    is_hidden = any(0 < n < smallest for _, n in reasons)
    bottom = 84 + 18 * len(left_out)

    def box(x: int, y: int, width: int, lines: list[str]) -> Content:
        frame = tag(
            "rect",
            x=x,
            y=y,
            width=width,
            height=12 + 18 * len(lines),
            rx=6,
            fill="none",
            stroke="currentColor",
        )
        return frame, (
            label(x + 10, y + 20 + 18 * i, clipped(line, width - 20, 13), "start", 13)
            for i, line in enumerate(lines)
        )

    split = f"{n_train:,} for training, {len(cohort.y) - n_train:,} held out"
    marks = (
        box(1, 1, 250, [f"In the data: {HIDDEN if is_hidden else f'{total:,}'}"]),
        box(170, 42, 380, ["Left out", *left_out]),
        box(1, bottom, 250, [f"In the analysis: {len(cohort.y):,}", split]),
        tag(
            "path",
            d=f"M110 31V{bottom}m-5-8l5 8l5-8M110 57H170m-8-5l8 5l-8 5",
            fill="none",
            stroke="currentColor",
        ),
    )
    return figure(
        "Flow of people", tag("svg", marks, viewBox=f"0 0 552 {bottom + 50}", style="max-width:620px")
    )


def balance(cohort: Cohort, smallest: int = 1) -> Markup:
    if "class sizes" in cohort.outcome.plots:
        labels, names = cohort.outcome.halves(cohort.y)
        counts = np.bincount(labels, minlength=len(names)).tolist()
        entries = zip(colours.of_classes(names), counts, hidden_parts(counts, smallest), strict=True)
        bars = [
            (name, None, colour) if is_hidden else (f"{name} ({n / len(cohort.y):.0%})", n, colour)
            for (name, colour), n, is_hidden in entries
        ]
        if isinstance(cohort.outcome, TimeToEvent):
            curve = None if any(n is None for _, n, _ in bars) else _risk_over_time(cohort.outcome, cohort.y)
            return figure(f"Events of {cohort.outcome_name}", joined(count_bars(bars, 520), curve))
        return figure(f"Classes of {cohort.outcome_name}", count_bars(bars, 520))
    counts, edges = overview.histogram(cohort.y, smallest)
    heights = counts * np.diff(edges).min() / np.diff(edges)
    plot = Plot(Axis.around(cohort.outcome_name, edges), Axis.around("people", 0, heights), 520, 180)
    for low, high, count, height in zip(edges, edges[1:], counts, heights.tolist(), strict=False):
        plot.box((low, high), (0, height), colours.of_class(1, 2), f"{count:,}")
    return figure("The outcome" + (", with its extremes in the end bars" if smallest > 1 else ""), plot.svg())


def _risk_over_time(outcome: TimeToEvent, y: Values) -> Markup:
    """At a few even steps, so that it shows no single person's time."""
    times = np.linspace(0, max(outcome.horizon, np.quantile(y["time"], 0.9)), 21)
    risks = outcome.curve(y, times)
    title = f"{outcome.unit}s" if outcome.unit else "time"
    x = Axis.around(f"{title} after {outcome.since or 'the start'}", times, pad=0.01)
    plot = Plot(x, Axis.around("risk", 0, risks, percent=True), 520, 190)
    plot.line(times, risks, colours.of_class(1, 2))
    plot.dot(outcome.horizon, outcome.observed(y), colours.of_class(1, 2))
    plot.note(outcome.horizon, outcome.observed(y), f"{outcome.observed(y):.0%} within {outcome.within}")
    return plot.svg()


def variable_grid(
    cohort: Cohort, names: list[str], grid: Floats, order: np.ndarray, high: float | None = None
) -> Markup:
    """Shares for the variables in `order`, by wave."""
    limits = None if high is None else (0, high)
    return heat_map(
        [names[i] for i in order], [*cohort.waves, "static"], grid[order], "{:.0%}".format, limits, width=560
    )


def missingness(cohort: Cohort) -> Markup:
    names, grid = overview.missingness(cohort)
    order = np.sort(np.argsort(-np.fmax.reduce(grid, axis=1), kind="stable")[:MOST_VARIABLES])
    extent = f" (the {MOST_VARIABLES} variables with the most)" if len(names) > MOST_VARIABLES else ""
    return figure(f"Missing values{extent}", variable_grid(cohort, names, grid, order, 1))


def course(cohort: Cohort, group: list[int]) -> Markup:
    """One attribute's mean over the waves by outcome, with 95% intervals."""
    feature = cohort.features[max(group)]
    means, errors = overview.course(cohort, group)
    names = cohort.outcome.halves(cohort.y)[1]
    title, unit = feature.variable, "mean"
    if feature.level is not None:
        title, unit = f"{title} is {feature.coding.levels[feature.level]}", "share"
    elif feature.coding.kind == "ordered":
        unit = f"mean step (0 is {feature.coding.levels[0]})"
    low, high = means - 1.96 * errors, means + 1.96 * errors
    plot = Plot(
        Axis.of_labels("", cohort.waves, 4), Axis.around(unit, low, high, percent=unit == "share"), 320, 190
    )
    waves = np.arange(len(cohort.waves))
    for k, (name, colour) in enumerate(colours.of_classes(names)):
        plot.band(waves, low[k], high[k], colour)
        plot.line(waves, means[k], colour)
        for wave in waves.tolist():
            plot.dot(wave, means[k, wave], colour, 3, f"{name}, {cohort.waves[wave]}: {means[k, wave]:.4g}")
    return figure(title, plot.svg())


def outcome_legend(cohort: Cohort) -> Markup:
    return legend(colours.of_classes(cohort.outcome.halves(cohort.y)[1]))
