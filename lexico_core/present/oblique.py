"""Figures for splits on several columns: people on a plane, the boundary, and the projection matrix."""

from __future__ import annotations

import numpy as np

from .. import text
from ..analysis.explanation import Candidate, Explanation
from ..cohort.cohort import Cohort
from ..engine.growing import signs_of
from ..engine.tree import Indices
from ..splits import name_of
from ..splits.sums import Change
from . import colours
from .charts import Axis, Plot, sized_svg
from .markup import Content, Markup, clipped, figure, hint, label, tag


def scatter(
    cohort: Cohort, rows: Indices, columns: tuple[int, int], width: int = 420, height: int = 250
) -> Plot:
    """Up to a few hundred people on two columns, coloured by outcome."""
    points = cohort.X[:, list(columns)][rows]
    known = np.flatnonzero(~np.isnan(points).any(axis=1))
    known = known[:: max(1, len(known) // 400)]
    x, y = (
        Axis.around(name_of(cohort, [(column, 1.0)]), points[known, i]) for i, column in enumerate(columns)
    )
    plot = Plot(x, y, width, height)
    labels, names = cohort.outcome.halves(cohort.y)
    for i in known:
        colour = colours.of_class(labels[rows[i]], len(names))
        plot.dot(points[i, 0], points[i, 1], colour, 5 if len(known) < 60 else 2.8, fill_opacity=0.85)
    return plot


def _draw_boundary(plot: Plot, weights: tuple[float, float], threshold: float) -> None:
    """The part of the line a·x + b·y = threshold that lies within the plot."""
    a, b = weights
    crossings = sorted((threshold - b * y) / a for y in (plot.y.low, plot.y.high))
    xs = np.array([max(crossings[0], plot.x.low), min(crossings[1], plot.x.high)])
    if xs[0] < xs[1]:
        plot.line(xs, (threshold - a * xs) / b, colours.MARK, stroke_width=2.5)


def boundary(explanation: Explanation, candidate: Candidate) -> Markup:
    cohort = explanation.fitted.cohort
    (first, a), (second, b) = (
        candidate.terms[::-1] if Change.fits(cohort, candidate.terms, 0) else candidate.terms
    )
    plot = scatter(cohort, explanation.rows, (first, second))
    _draw_boundary(plot, (a, b), candidate.threshold)
    return figure("The two columns, and the boundary", plot.svg())


def projection_matrix(explanation: Explanation, width: int = 1100, most_rows: int = 30) -> Markup | None:
    """The best rows of the node's matrix, over the columns that they use."""
    problem, cohort = explanation.problem, explanation.fitted.cohort
    if not (problem.projector or problem.derived) or not explanation.candidates:
        return None
    shown = explanation.candidates[:most_rows]
    if explanation.winner and explanation.winner not in shown:
        shown[-1] = explanation.winner
    signs = signs_of([candidate.terms for candidate in shown], problem.n_features)
    n_rows = max(len(explanation.candidates), problem.limits.max_features or 0)
    columns = np.flatnonzero(signs.any(axis=0) | (signs.shape[1] <= 70)).tolist()
    step, top, height = min(44.0, (width - 190) / len(columns)), 150, 16 if len(shown) > 10 else 26
    marks: list[Content] = []
    for j, column in enumerate(columns):
        feature, x = cohort.features[column], 70 + j * step
        name = name_of(cohort, [(column, 1.0)])
        colour = colours.of_wave(cohort.feature_waves[column], len(cohort.waves))
        marks.append(tag("rect", hint(name), x=x, y=top - 10, width=step - 1, height=7, fill=colour))
        if step >= 10:
            turn = f"rotate(62 {x + step / 2:.0f} {top - 14})"
            marks.append(label(x + step / 2, top - 14, clipped(name, 150, 12), "end", transform=turn))
        if j == 0 or feature.variable != cohort.features[columns[j - 1]].variable:
            marks.append(
                tag(
                    "path",
                    d=f"M{x - 0.5:.1f} {top}v{len(shown) * height}",
                    stroke="currentColor",
                    stroke_opacity=0.25,
                )
            )
    end = 70 + len(columns) * step
    for i, candidate in enumerate(shown):
        y, is_winner = top + i * height, candidate is explanation.winner
        cells: list[Content] = [
            hint(candidate.name),
            tag(
                "rect",
                x=70,
                y=y,
                width=end - 70,
                height=height - 1,
                fill="currentColor",
                fill_opacity=0.05,
                stroke=colours.MARK if is_winner else None,
                stroke_width=2,
            ),
        ]
        for j in np.flatnonzero(signs[i, columns]).tolist():
            is_plus = signs[i, columns[j]] > 0
            colour = colours.ACCENT if is_plus else colours.SECOND
            cells.append(tag("rect", x=70 + j * step, y=y, width=step - 1, height=height - 1, fill=colour))
            cells.append(
                label(
                    70 + (j + 0.5) * step,
                    y + height / 2 + 3,
                    "+" if is_plus else "−",
                    fill="#fff",
                    font_weight=700,
                )
            )
        words = text.fixed(candidate.score) + (" chosen" if is_winner else "")
        cells.append(
            label(end + 8, y + height / 2 + 3, words, "start", font_weight=700 if is_winner else None)
        )
        marks.append(tag("g", cells, data_pick=candidate.number))
    extent = f"the best {len(shown)} of {n_rows} rows" if len(shown) < n_rows else f"{n_rows} rows"
    picture = sized_svg(end + 110, top + len(shown) * height + 4, marks)
    return figure(f"The projection matrix here ({extent}), with each row's score", picture)
