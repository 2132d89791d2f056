"""The figures that explain one node."""

from __future__ import annotations

from dataclasses import replace
from itertools import groupby
from operator import itemgetter

import numpy as np

from ..analysis.explanation import Candidate, Explanation
from ..analysis.overview import by_attribute_and_wave
from ..cohort.cohort import Cohort, Feature
from ..engine.tree import Floats, Indices
from . import colours
from .charts import Axis, Plot, heat_map
from .markup import Content, Markup, figure, legend, row, table, tag
from .oblique import boundary, projection_matrix

_MOST_DOTS = 600
_MOST_ROWS = 10
_MOST_BARS = 30


def node_summary(explanation: Explanation) -> Markup:
    """The sentence, and every candidate's score."""
    plot = score_plot(explanation, 340, 220) if explanation.top else None
    return tag("div", tag("p", tag("b", explanation.sentence), data_explanation=""), plot)


def node_figures(explanation: Explanation, has_summary: bool = True) -> Markup:
    scores = score_heat_map(explanation) if explanation.top else None
    return row(node_summary(explanation) if has_summary else None, scores, people_here(explanation))


def candidate_figures(explanation: Explanation, candidate: Candidate) -> Markup:
    is_sum = len(candidate.terms) > 1
    return tag(
        "div",
        row(
            distribution(explanation, candidate),
            gain_curve(explanation, candidate),
            boundary(explanation, candidate) if len(candidate.terms) == 2 else None,
            None if is_sum else cut_table(explanation, candidate),
        ),
        projection_matrix(explanation),
    )


def score_plot(explanation: Explanation, width: int = 420, height: int = 250) -> Markup:
    cohort, top, winner = explanation.fitted.cohort, explanation.top, explanation.winner
    shown = [c for c in explanation.candidates if c.score >= 0][:_MOST_DOTS]
    shown += [winner] if winner and winner not in shown else []
    n = len(cohort.waves)
    waves = Axis.of_labels("", [*cohort.waves, "static"], 6)
    plot = Plot(
        waves, Axis.around(_scores_title(explanation), 0, [c.score for c in shown], pad=0.14), width, height
    )
    rule = explanation.fitted.rule_at(explanation.node)
    title = rule.figure_title
    if top and any(candidate.error for candidate in shown):
        plot.guide([-0.5, n + 0.5], [top.score] * 2, colours.MARK)
    if top and (floor := rule.band(top)) is not None:
        title += ", and the band in which the newest wins"
        plot.box((-0.5, n - 0.5), (floor, top.score), colours.MARK, "The band", fill_opacity=0.13)
        plot.guide([-0.5, n - 0.5], [floor, floor], colours.MARK)

    def x_of(candidate: Candidate) -> float:
        scatter = 0 if candidate in (top, winner) else (candidate.number * 0.618 % 1 - 0.5) * 0.5
        return (n if candidate.wave < 0 else candidate.wave) + scatter

    for candidate in shown:
        if top and candidate.error:
            reach = candidate.score + candidate.error
            ink, strength = (colours.MARK, 0.9) if reach >= top.score else ("currentColor", 0.25)
            ends = candidate.score, min(reach, plot.y.high)
            plot.line([x_of(candidate)] * 2, ends, ink, stroke_opacity=strength, data_error="")
    for candidate in reversed(shown):
        plot.dot(
            x_of(candidate),
            candidate.score,
            colours.of_wave(candidate.wave, n),
            4.5,
            f"{candidate.name}: {candidate.score:.4f}"
            + f", standard error {candidate.error:.4f}" * bool(candidate.error),
            stroke="currentColor",
            stroke_opacity=0.45,
            data_pick=candidate.number,
        )
    for marked, words in ((top, "top score"), (winner, "chosen")):
        if marked and not (words == "top score" and top is winner):
            colour = colours.MARK if marked is winner else "currentColor"
            plot.dot(x_of(marked), marked.score, "none", 8, stroke=colour, stroke_width=2)
            plot.note(
                x_of(marked),
                marked.score,
                words,
                below=marked is not top,
                fill=colour,
            )
    return figure(title, plot.svg())


def score_heat_map(explanation: Explanation) -> Markup:
    cohort = explanation.fitted.cohort
    scores = np.full(len(cohort.features), np.nan)
    single = [c for c in explanation.candidates if len(c.terms) == 1 and c.score >= 0]
    for candidate in single:
        scores[candidate.number] = candidate.score
    names, grid = by_attribute_and_wave(cohort, scores, np.maximum)
    best = np.fmax.reduce(grid, axis=1)
    kept = [i for i in np.argsort(-best, kind="stable")[:_MOST_ROWS] if best[i] >= 0]

    def cell_of(candidate: Candidate) -> tuple[int, int]:
        feature = cohort.features[candidate.number]
        line = names.index(feature.variable)
        column = len(cohort.waves) if feature.wave is None else feature.wave
        return kept.index(line) if line in kept else -1, column

    number_at = {cell_of(candidate): str(candidate.number) for candidate in reversed(single)}
    marks = ((explanation.top, "currentColor"), (explanation.winner, colours.MARK))
    outlined = {
        cell_of(candidate): colour for candidate, colour in marks if candidate and len(candidate.terms) == 1
    }
    title = "Scores by attribute and wave" + (
        f" (the best {_MOST_ROWS})" if np.sum(best >= 0) > _MOST_ROWS else ""
    )
    rows, columns = [names[i] for i in kept], [*cohort.waves, "static"]
    return figure(
        title, heat_map(rows, columns, grid[kept], outlined=outlined, pick=lambda i, j: number_at[i, j])
    )


def people_here(explanation: Explanation) -> Markup:
    rule = explanation.rule or ["everyone: this is the root"]
    groups = {"Training": explanation.rows, "Held out": explanation.held_out}
    return figure(
        "Who is here",
        tag("ul", (tag("li", step) for step in rule)),
        _counts(explanation.fitted.cohort, groups),
    )


def cut_table(explanation: Explanation, candidate: Candidate, title: str = "Its best cut") -> Markup:
    question = explanation.question(candidate)
    goes_left = explanation.split(candidate).goes_left(explanation.fitted.cohort.X)[explanation.rows]
    groups = {
        question.edge(answer).capitalize(): explanation.rows[goes_left == (answer == question.yes_is_left)]
        for answer in (True, False)
    }
    return figure(title, tag("p", question.phrase() + "?"), _counts(explanation.fitted.cohort, groups))


def _counts(cohort: Cohort, groups: dict[str, Indices]) -> Markup:
    lines: list[list[Content]] = [["", *groups], ["People", *(f"{len(rows):,}" for rows in groups.values())]]
    columns = [cohort.outcome.describe(cohort.y[rows], cohort.outcome_name) for rows in groups.values()]
    lines += ([name, *(column[name] for column in columns)] for name in columns[0])
    return table(lines)


def _value_axis(explanation: Explanation, candidate: Candidate, values: Floats) -> tuple[Axis, float]:
    """The axis for a candidate's values, and the factor that turns them into its first column's unit."""
    cohort = explanation.fitted.cohort
    feature, factor = cohort.features[candidate.terms[0][0]], 1 / candidate.terms[0][1]
    if feature.ranks:
        return _rank_axis(candidate.name, feature), 1.0
    if len(candidate.terms) == 1 and feature.coding.kind != "numeric":
        levels = feature.coding.levels
        if feature.level is not None:
            levels = levels if len(levels) == 2 else (f"not {levels[feature.level]}", levels[feature.level])
        return Axis.of_labels(candidate.name, levels), 1.0
    known = values[~np.isnan(values)] * factor
    # A few far values would squeeze everyone else into one bar.
    span = np.quantile(known, [0.005, 0.995], method="nearest") if len(known) > 400 else known
    return Axis.around(candidate.name, span, candidate.threshold * factor, pad=0.04), factor


def _rank_axis(name: str, feature: Feature) -> Axis:
    axis = Axis.around(f"{name}: categories in order of outcome", feature.ranks, pad=0.1)
    ticks: list[tuple[float, str]] = []
    for rank, alike in groupby(sorted(zip(feature.ranks, feature.coding.levels, strict=True)), itemgetter(0)):
        first, *others = (level for _, level in alike)
        if not ticks or rank - ticks[-1][0] > (axis.high - axis.low) / 6:
            ticks.append((rank, f"{first} +{len(others)}" if others else first))
    return replace(axis, ticks=ticks)


def distribution(explanation: Explanation, candidate: Candidate) -> Markup:
    values = explanation.values(candidate)
    axis, factor = _value_axis(explanation, candidate, values)
    labels, names = explanation.fitted.cohort.outcome.halves(explanation.fitted.cohort.y)
    known = ~np.isnan(values)
    shown, labels = np.clip(values[known] * factor, axis.low, axis.high), labels[explanation.rows][known]
    distinct = np.unique(shown)
    if len(distinct) <= _MOST_BARS:
        centres, bins = distinct, np.searchsorted(distinct, shown)
        half = max(0.4 * np.diff(distinct).min(initial=axis.high - axis.low), (axis.high - axis.low) / 200)
        half = min(half, (axis.high - axis.low) / 5)
    else:
        # Bars as wide as a whole number of the data's own steps leave no false comb.
        step = np.median(np.diff(distinct))
        size = step * np.ceil(np.ptp(distinct) / _MOST_BARS / step)
        bins = ((shown - distinct[0] + step / 2) // size).astype(int)
        centres, half = distinct[0] - step / 2 + (np.arange(bins.max() + 1) + 0.5) * size, 0.46 * size
    counts = np.bincount(bins * len(names) + labels, minlength=len(centres) * len(names)).reshape(
        -1, len(names)
    )
    axis = Axis(axis.title, min(axis.low, centres[0] - half), max(axis.high, centres[-1] + half), axis.ticks)
    plot = Plot(axis, Axis.around("people", 0, 3, counts.sum(axis=1)))
    for centre, stack in zip(centres, counts.tolist(), strict=True):
        base = 0
        for k in np.flatnonzero(stack)[::-1].tolist():
            tip = f"{names[k]}: {stack[k]:,}"
            plot.box(
                (centre - half, centre + half), (base, base + stack[k]), colours.of_class(k, len(names)), tip
            )
            base += stack[k]
    plot.upright(candidate.threshold * factor, colours.MARK)
    missing = f" ({np.sum(~known):,} missing)" if not known.all() else ""
    return figure(f"People by outcome, and the cut{missing}", plot.svg(), legend(colours.of_classes(names)))


def gain_curve(explanation: Explanation, candidate: Candidate, cut: float | None = None) -> Markup:
    axis, factor = _value_axis(explanation, candidate, explanation.values(candidate))
    thresholds, gains = explanation.gain_curve(candidate)
    plot = Plot(
        axis, Axis.around(f"gain ({explanation.unit})" if explanation.unit else "gain", 0, gains, pad=0.12)
    )
    apart, cuts = gains[np.isinf(thresholds)], thresholds * factor
    inside = np.flatnonzero((axis.low <= cuts) & (cuts <= axis.high))
    if len(inside) > 400:  # the best of each stretch, so that the peak is kept
        inside = np.array([stretch[gains[stretch].argmax()] for stretch in np.array_split(inside, 400)])
    plot.line(cuts[inside], gains[inside], colours.ACCENT)
    for i in inside if len(inside) <= _MOST_BARS else ():
        plot.dot(cuts[i], gains[i], colours.ACCENT, 3.5, f"{gains[i]:.4f}")
    if len(apart):
        plot.guide([axis.low, axis.high], [apart[0]] * 2)
        plot.note((axis.low + axis.high) / 2, apart[0], "missing against present", opacity=0.7)
    plot.upright((candidate.threshold if cut is None else cut) * factor, colours.MARK)
    if cut is None:
        plot.dot(candidate.threshold * factor, candidate.gain, colours.MARK, 5, f"{candidate.gain:.4f}")
    return figure("The gain of every possible cut", plot.svg())


def _scores_title(explanation: Explanation) -> str:
    return f"score ({explanation.unit})" if explanation.unit else "score"
