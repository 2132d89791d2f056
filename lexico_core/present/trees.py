"""Draw a tree as SVG. Only totals go into the drawing, never a person's row."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from .. import text
from ..analysis.comparison import CAUSES, Cause, Comparison
from ..analysis.fitted import FittedTree
from ..cohort.cohort import Cohort
from ..engine.tree import Floats
from . import colours
from .layout import SPLIT_WIDTH, Place, lay_out
from .markup import Content, Markup, clipped, hint, joined, label, tag, text_width, wrapped

_BAND = 19
_LINE = 15
_LEAF_HEIGHT = 66
_CURVE_HEIGHT = 30
_LEVEL_GAP = 38
_MARGIN = 4
FONT = "Source Sans Pro, Helvetica, Arial, Liberation Sans, sans-serif"
_FACES: WeakKeyDictionary[FittedTree, dict[object, tuple[Markup, str]]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Emphasis:
    """What to point out in one tree."""

    causes: Mapping[int, Cause] = field(default_factory=dict)
    tags: Mapping[int, str] = field(default_factory=dict)  # words above a node, for teaching
    shared: Collection[int] = ()
    selected: int | None = None
    counterpart: int | None = None
    path: Collection[int] = ()  # of one person


@dataclass(frozen=True)
class Drawing:
    parts: list[Markup]  # one element for each edge and node
    left: float
    width: float
    height: float


def differences_in(comparison: Comparison, key: str) -> Emphasis:
    causes = {difference.node(key): difference.cause for difference in comparison.differences}
    return Emphasis(causes, shared=comparison.shared(key) if causes else ())


def draw_tree(
    fitted: FittedTree,
    emphasis: Emphasis,
    folds: Mapping[str, bool] | None,
    most_nodes: int,
) -> Drawing:
    """With `folds`, the drawing is for the page: it has buttons, and takes the page's background."""
    pointed_at = (node for node in (emphasis.selected, emphasis.counterpart) if node is not None)
    above = {parent for node in pointed_at for parent in fitted.tree.path_to(node)[:-1]}
    places = lay_out(fitted, most_nodes, folds or {}, {*emphasis.path, *above})
    painter = _Painter(fitted, emphasis, places, is_live=folds is not None)
    left = min(place.x - place.width / 2 for place in places) - _MARGIN
    right = max(place.x + place.width / 2 for place in places) + _MARGIN
    bottom = max(painter.top(place) + painter.height(place) + painter.overhang(place) for place in places)
    parts = [*map(painter.edge, places[1:]), *map(painter.node, places)]
    return Drawing(parts, left, right - left, bottom + _MARGIN)


class _Painter:
    def __init__(self, fitted: FittedTree, emphasis: Emphasis, places: list[Place], is_live: bool) -> None:
        self.fitted, self.tree, self.cohort = fitted, fitted.tree, fitted.cohort
        self.emphasis, self.is_live = emphasis, is_live
        self.paper = "fill:var(--st-background-color)" if is_live else "fill:#fff"
        self.lines = {p.node: self._topic_lines(p.node) for p in places if self.is_split(p)}
        self.split_height = _BAND + _LINE * max(map(len, self.lines.values()), default=1) + 36
        self.has_curves = "survival curve" in self.cohort.outcome.plots
        self.leaf_height = _LEAF_HEIGHT + _CURVE_HEIGHT * self.has_curves
        self.is_weighted = not np.allclose(self.tree.weighted_n_node_samples, self.tree.n_node_samples)

    def _topic_lines(self, node: int) -> list[str]:
        n_lines, size = (4, 11) if len(self.tree.terms(node)) > 1 else (2, 13)
        return wrapped(self.fitted.question(node).topic, SPLIT_WIDTH - 8, size, n_lines)

    def is_split(self, place: Place) -> bool:
        return bool(self.tree.is_split[place.node])

    def top(self, place: Place) -> float:
        return 20 + place.depth * (max(self.split_height, self.leaf_height - 8) + _LEVEL_GAP)

    def height(self, place: Place) -> float:
        return self.split_height if self.is_split(place) else self.leaf_height

    def overhang(self, place: Place) -> float:
        """A folded node's button, or a leaf's mark, hangs below it."""
        return 14 * (self.is_split(place) or bool(self.mark_of(place.node)))

    def mark_of(self, node: int) -> str | None:
        return (
            "edit"
            if node in self.fitted.edits
            else self.emphasis.causes.get(node) or self.emphasis.tags.get(node)
        )

    def opacity(self, node: int) -> float | None:
        if self.emphasis.path:
            return None if node in self.emphasis.path else 0.45
        is_picked = node in (self.emphasis.selected, self.emphasis.counterpart)
        return 0.62 if node in self.emphasis.shared and not is_picked else None

    def edge(self, place: Place) -> Markup:
        parent = place.parent or place
        x0, y0 = parent.x, self.top(parent) + self.split_height
        x1, y1, middle = place.x, self.top(place), y0 + _LEVEL_GAP / 2
        is_yes = place.address[-1] == "y"
        answer, _, missing = self.fitted.question(parent.node).edge(is_yes).partition(" ")
        # Above a narrow leaf there is room for two lines of words only if the line comes in at the side.
        end = x1 + (26 if is_yes else -26) if missing and not self.is_split(place) else x1
        is_lit = place.node in self.emphasis.path
        curve = tag(
            "path",
            d=f"M{x0:.1f} {y0}C{x0:.1f} {middle} {end:.1f} {middle} {end:.1f} {y1}",
            fill="none",
            stroke=colours.ACCENT if is_lit else "currentColor",
            stroke_opacity=0.85 if is_lit else 0.2,
            stroke_width=1.5 + 13 * self.fitted.share(place.node),
        )
        # Above the child and on its outer side, clear of the line, of a mark and of the next label.
        away = 38 if self.mark_of(place.node) else 10
        x, anchor = (x1 - away, "end") if is_yes else (x1 + away, "start")
        if not self.is_split(place):
            x, anchor = x1 + (-1 if is_yes else 1) * (7 if missing else 14), "middle"
        words = [
            label(x, y1 - 8 - 11 * bool(missing), answer, anchor),
            label(x, y1 - 7, missing, anchor, 11) if missing else None,
        ]
        return tag("g", curve, words, opacity=self.opacity(place.node) if self.emphasis.path else None)

    def node(self, place: Place) -> Markup:
        node, width, height = place.node, place.width, self.height(place)
        cause = self.emphasis.causes.get(node)
        is_selected = node == self.emphasis.selected or (
            node in self.emphasis.path and not self.is_split(place)
        )
        halo = None
        if is_selected or node == self.emphasis.counterpart:
            halo = tag(
                "rect",
                x=-4,
                y=-4,
                width=width + 8,
                height=height + 8,
                rx=10,
                fill="none",
                stroke=colours.ACCENT,
                stroke_width=3,
                stroke_dasharray=None if is_selected else "5 4",
            )
        frame = tag(
            "rect",
            width=width,
            height=height,
            rx=6,
            fill="none",
            stroke=colours.MARK if cause else "currentColor",
            stroke_opacity=1 if cause else 0.3,
            stroke_width=2 if cause else 1,
        )
        face, description = self.face(place)
        description += f"\nThe trees part here: {CAUSES[cause]}." if cause else ""
        states = {
            "selected": node == self.emphasis.selected,
            "counterpart": node == self.emphasis.counterpart,
            "lit": node in self.emphasis.path,
        }
        return tag(
            "g",
            hint(description),
            tag("rect", width=width, height=height, rx=6, style=self.paper),
            tag("g", face, frame, opacity=self.opacity(node)),
            halo,
            self.mark(words, width, -15 if self.is_split(place) else height - 1)
            if (words := self.mark_of(node))
            else None,
            self.toggle(place) if self.is_split(place) else None,
            transform=f"translate({place.x - width / 2:.1f} {self.top(place)})",
            data_node=node,
            data_address=place.address,
            data_cause=cause,
            class_=" ".join(state for state, holds in states.items() if holds) or None,
            role="treeitem" if self.is_live else None,
            tabindex=-1 if self.is_live else None,
            aria_label=description,
        )

    def face(self, place: Place) -> tuple[Markup, str]:
        """With the node's description. It is kept, because a slider move leaves the other tree as it is."""
        node, height, kept = place.node, self.height(place), _FACES.setdefault(self.fitted, {})
        if (key := (node, height, self.is_live)) not in kept:
            face = self.split_face(node) if self.is_split(place) else self.leaf_face(node, place.width)
            kept[key] = joined(face, self.bar(node, place.width, height)), self.describe(node)
        return kept[key]

    def split_face(self, node: int) -> Content:
        question, middle = self.fitted.question(node), SPLIT_WIDTH / 2
        colour = colours.of_wave(question.wave, len(self.cohort.waves))
        ink = colours.ink_on(colour)
        count = "" if self.fitted.hidden.sizes[node] else f"{self.tree.n_node_samples[node]:,}"
        when, room = question.when or "static", SPLIT_WIDTH - 16 - text_width(count, 12)
        if clipped(when, room, 12) != when:
            when = clipped(when.removesuffix(" wave"), room, 12)
        lines, size = self.lines[node], 11 if len(self.tree.terms(node)) > 1 else 13
        first_line = (self.split_height - _LINE * len(lines)) / 2 + 6
        test = (
            question.yes if text_width(question.yes, 12) < SPLIT_WIDTH - 8 else question.brief or question.yes
        )
        test_size = 14 if text_width(test, 15) < SPLIT_WIDTH - 8 else 12
        return [
            tag("path", d=f"M0 {_BAND}V6q0-6 6-6H{SPLIT_WIDTH - 6}q6 0 6 6V{_BAND}z", fill=colour),
            label(6, 14, when, "start", fill=ink, font_weight=600),
            label(SPLIT_WIDTH - 6, 14, count, "end", fill=ink),
            (label(middle, first_line + _LINE * i, line, size=size) for i, line in enumerate(lines)),
            label(
                middle,
                first_line + _LINE * len(lines) + 2,
                clipped(test, SPLIT_WIDTH - 8, test_size),
                size=test_size,
                font_weight=700,
            ),
        ]

    def leaf_face(self, node: int, width: int) -> Content:
        hidden = self.fitted.hidden
        size = "" if hidden.sizes[node] else text.people(self.tree.n_node_samples[node])
        colour, strength, detail = colours.STATIC, 0.2, ""
        if not self.fitted.is_withheld(node):
            leaf = self.fitted.leaf(node)
            colour, strength = colours.of_class(leaf.shade, len(leaf.shares)), leaf.strength
            detail = "share hidden" if hidden.classes[node] else leaf.detail
            if hidden.classes[node] and len(leaf.shares) == 2:  # the shade would tell the share
                colour, strength = colours.STATIC, 0.2
        return [
            tag("rect", width=width, height=self.leaf_height, rx=6, fill=colour, fill_opacity=strength),
            label(
                width / 2, 18, clipped(self.fitted.prediction(node), width - 4, 13), size=13, font_weight=700
            ),
            label(width / 2, 33, detail, size=11 if len(detail) > 10 else 12),
            label(width / 2, 47, clipped(size, width + 4, 11), size=11),
        ]

    def bar(self, node: int, width: int, height: float) -> Content:
        if self.fitted.hidden.classes[node]:
            return None
        leaf = self.fitted.leaf(node)
        if leaf.curve is not None and not self.tree.is_split[node]:
            return self.curve(leaf.curve, width - 12, height - 6)
        ends = np.cumsum(leaf.shares) * (width - 12)
        return [
            tag(
                "rect",
                x=6 + start,
                y=height - 13,
                width=end - start,
                height=7,
                fill=colours.of_class(k, len(ends)),
            )
            for k, (start, end) in enumerate(zip([0.0, *ends], ends, strict=False))
            if end > start
        ]

    def curve(self, shares: Floats, width: int, bottom: float) -> Content:
        size = _CURVE_HEIGHT + 6
        xs, ys = np.linspace(6, 6 + width, len(shares)), bottom - np.rint(shares * size)
        steps = "".join(f"H{x:.1f}V{y:.0f}" for x, y in zip(xs, ys, strict=True))
        return [
            tag("rect", x=6, y=bottom - size, width=width, height=size, style=self.paper, opacity=0.7),
            tag(
                "path", d=f"M6 {ys[0]:.0f}{steps}", fill="none", stroke=colours.of_class(1, 2), stroke_width=2
            ),
        ]

    def mark(self, words: str, width: int, top: float) -> Content:
        size = text_width(words, 11) + 12
        return [
            tag("rect", x=(width - size) / 2, y=top, width=size, height=16, rx=5, fill=colours.MARK),
            label(width / 2, top + 12, words, size=11, fill="#fff", font_weight=700),
        ]

    def toggle(self, place: Place) -> Content:
        if place.is_open and not self.is_live:
            return None
        hidden = "" if place.is_open else f"+ {self.leaves_below[place.node]:,.0f} leaves"
        if hidden and (n_marks := self.marks_below[place.node]):
            hidden += f", {n_marks:,} ≠"
        width = 16 if place.is_open else text_width(hidden, 12) + 14
        x, y = place.width / 2, self.split_height
        return tag(
            "g",
            hint("Collapse" if place.is_open else "Expand. ≠ counts the differences that it holds."),
            tag(
                "rect",
                x=x - width / 2,
                y=y - 2,
                width=width,
                height=16,
                rx=8,
                style=self.paper,
                stroke="currentColor",
                stroke_opacity=0.4,
            ),
            label(x, y + 10, hidden or "−"),
            data_toggle="close" if place.is_open else "open",
        )

    @cached_property
    def marks_below(self) -> Counter[int]:
        return Counter(above for node in self.emphasis.causes for above in self.tree.path_to(node)[:-1])

    @cached_property
    def leaves_below(self) -> np.ndarray:
        return self.tree.tally(np.flatnonzero(~self.tree.is_split))[:, 0]

    def describe(self, node: int) -> str:
        lines = [f"Predicts {self.fitted.prediction(node)}"]
        if self.tree.is_split[node]:
            lines = [self.fitted.question(node).phrase() + "?"]
            columns = [self.cohort.features[column].column for column, _ in self.tree.terms(node)]
            lines.append(f"Column: {', '.join(columns)}")
        else:
            lines += self.fitted.rule(node)
        lines.append(self.fitted.headcount(node))
        if self.is_weighted and not self.fitted.hidden.classes[node]:
            lines.append(f"Weight: {text.rounded(self.tree.weighted_n_node_samples[node], 4)}")
        return "\n".join(lines)


def legend_entries(cohort: Cohort) -> tuple[list[tuple[str, str]], list[tuple[str, str]]]:
    """The waves from oldest to newest, then the outcome's classes."""
    n = len(cohort.waves)
    shown = np.unique(np.linspace(0, n - 1, min(n, 8)).round().astype(int))
    waves = [(cohort.waves[wave], colours.of_wave(wave, n)) for wave in shown]
    shades = cohort.outcome.shades
    outcome = [(name, colours.of_class(k, len(shades))) for k, name in enumerate(shades) if name is not None]
    return [*waves, ("static", colours.STATIC)], outcome
