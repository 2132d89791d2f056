"""Small SVG charts. As plain markup they repaint at once, and go into the report as they are."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .. import text
from ..analysis.disclosure import HIDDEN
from ..engine.tree import Floats
from . import colours
from .markup import Content, Markup, clipped, hint, label, tag, text_width

Style = str | float | None


@dataclass(frozen=True)
class Axis:
    title: str
    low: float
    high: float
    ticks: Sequence[tuple[float, str]]

    @staticmethod
    def around(title: str, *values: ArrayLike, percent: bool = False, pad: float = 0.05) -> Axis:
        """An axis with round ticks that covers the finite values."""
        known = np.concatenate([np.ravel(np.asarray(part, dtype=float)) for part in values])
        known = known[np.isfinite(known)]
        low, high = (float(known.min()), float(known.max())) if len(known) else (0.0, 1.0)
        if high - low <= 1e-12 * abs(high):
            low, high = (low - abs(low) / 2, high + abs(high) / 2) if high else (0.0, 1.0)
        margin = pad * (high - low)
        low, high = low - margin * (low != 0), high + margin
        unit = 10.0 ** math.floor(math.log10((high - low) / 5))
        step = next(unit * factor for factor in (1, 2, 5, 10, 20) if (high - low) / (unit * factor) <= 5.5)
        places = [i * step for i in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)]
        return Axis(title, low, high, [(x, f"{x * 100:.6g}%" if percent else f"{x:,.10g}") for x in places])

    @staticmethod
    def of_labels(title: str, labels: Sequence[str], most: int = 8) -> Axis:
        """Places 0, 1, 2 and so on. Of many labels, the last one and every few before it are shown."""
        shown = range(len(labels) - 1, -1, -math.ceil(len(labels) / most) or -1)
        return Axis(title, -0.5, len(labels) - 0.5, [(place, labels[place]) for place in shown])


class Plot:
    """Marks are given in the units of the axes."""

    def __init__(self, x: Axis, y: Axis, width: int = 420, height: int = 250) -> None:
        self.x, self.y, self.width, self.height = x, y, width, height
        self.left = 26 + min(150.0, max((text_width(words, 12) for _, words in y.ticks), default=0))
        self.right, self.top, self.bottom = width - 14, 10, height - 40
        self.marks: list[Content] = []

    def at(self, x: float, y: float) -> tuple[float, float]:
        return (
            self.left + (x - self.x.low) / (self.x.high - self.x.low) * (self.right - self.left),
            self.bottom - (y - self.y.low) / (self.y.high - self.y.low) * (self.bottom - self.top),
        )

    def _points(self, xs: ArrayLike, ys: ArrayLike) -> str:
        pairs = zip(np.ravel(xs).tolist(), np.ravel(ys).tolist(), strict=True)
        return " ".join("{:.1f},{:.1f}".format(*self.at(x, y)) for x, y in pairs if math.isfinite(x + y))

    def line(self, xs: ArrayLike, ys: ArrayLike, colour: str, **style: Style) -> None:
        style = {"stroke_width": 2, "stroke_linejoin": "round", **style}
        self.marks.append(tag("polyline", points=self._points(xs, ys), fill="none", stroke=colour, **style))

    def guide(self, xs: ArrayLike, ys: ArrayLike, colour: str = "currentColor") -> None:
        self.line(xs, ys, colour, stroke_width=1.5, stroke_dasharray="5 4", stroke_opacity=0.8)

    def upright(self, x: float, colour: str = "currentColor") -> None:
        if self.x.low <= x <= self.x.high:
            self.guide([x, x], [self.y.low, self.y.high], colour)

    def band(self, xs: ArrayLike, low: Floats, high: Floats, colour: str) -> None:
        outline = self._points(
            np.r_[xs, np.flip(xs)], np.clip(np.r_[low, high[::-1]], self.y.low, self.y.high)
        )
        self.marks.append(tag("polygon", points=outline, fill=colour, fill_opacity=0.16))

    def box(
        self, xs: tuple[float, float], ys: tuple[float, float], colour: str, tip: str = "", **style: Style
    ) -> None:
        (left, bottom), (right, top) = self.at(xs[0], ys[0]), self.at(xs[1], ys[1])
        self.marks.append(
            tag(
                "rect",
                hint(tip),
                x=left,
                y=top,
                width=right - left,
                height=bottom - top,
                fill=colour,
                **style,
            )
        )

    def dot(self, x: float, y: float, colour: str, radius: float = 4, tip: str = "", **style: Style) -> None:
        if math.isfinite(x + y):
            cx, cy = self.at(x, y)
            self.marks.append(tag("circle", hint(tip), cx=cx, cy=cy, r=radius, fill=colour, **style))

    def note(self, x: float, y: float, words: str, below: bool = False, **style: Style) -> None:
        cx, cy = self.at(x, y)
        half = text_width(words, 12) / 2
        middle = min(max(cx, self.left + half), self.width - half)
        self.marks.append(
            label(middle, max(11, cy + (22 if below else -12)), words, "middle", 12, font_weight=600, **style)
        )

    def svg(self) -> Markup:
        frame: list[Content] = []
        for value, words in self.y.ticks:
            y = self.at(self.x.low, value)[1]
            frame.append(
                tag(
                    "path",
                    d=f"M{self.left:.0f} {y:.1f}H{self.right}",
                    stroke="currentColor",
                    stroke_opacity=0.12,
                )
            )
            frame.append(label(self.left - 6, y + 4, clipped(words, 150, 12), "end"))
        room = (self.right - self.left) / max(1, len(self.x.ticks)) + 6
        # Where there is no title, long labels take turns on two lines.
        n_lines = 1 + (not self.x.title and any(text_width(words, 12) > room for _, words in self.x.ticks))
        for place, (value, words) in enumerate(self.x.ticks):
            y, shown = self.bottom + 16 + 15 * (place % n_lines), clipped(words, room * n_lines, 12)
            frame.append(tag("g", hint(words), label(self.at(value, 0)[0], y, shown)))
        frame.append(
            tag(
                "path",
                d=f"M{self.left:.0f} {self.bottom}H{self.right}",
                stroke="currentColor",
                stroke_opacity=0.5,
            )
        )
        frame.append(
            label((self.left + self.right) / 2, self.height - 5, clipped(self.x.title, self.width - 60, 12))
        )
        frame.append(
            label(-self.bottom / 2, 11, clipped(self.y.title, self.bottom, 12), transform="rotate(-90)")
        )
        return sized_svg(self.width, self.height, tag("g", frame, opacity=0.8), self.marks)


def sized_svg(width: float, height: float, *contents: Content) -> Markup:
    """It never shrinks so far that text of size 12 has fewer than 11 pixels."""
    box = f"0 0 {width:.0f} {height:.0f}"
    size = f"width:100%;min-width:{math.ceil(width * 11 / 12)}px;max-width:{width * 1.25:.0f}px"
    return tag("svg", contents, viewBox=box, role="img", style=size)


def heat_map(
    rows: Sequence[str],
    columns: Sequence[str],
    values: Floats,
    write: Callable[[float], str] = text.fixed,
    limits: tuple[float, float] | None = None,
    outlined: Mapping[tuple[int, int], str] | None = None,
    pick: Callable[[int, int], str] | None = None,
    width: int = 420,
) -> Markup:
    """NaN cells stay empty. `outlined` frames cells in a colour; `pick` says what a click on one means."""
    known = values[~np.isnan(values)]
    low, high = limits or (0, known.max(initial=0))
    left = 8 + min(0.4 * width, max((text_width(name, 12) for name in rows), default=0))
    step, height = min(90.0, (width - left) / max(1, len(columns))), 21
    is_slanted = any(text_width(name, 12) > step for name in columns)
    top = 22 + is_slanted * min(64.0, 0.7 * max((text_width(name, 12) for name in columns), default=0))
    marks: list[Content] = []
    for j in range(len(columns) - 1, -1, -math.ceil(13 / step)):
        x, name = left + (j + 0.5) * step, clipped(columns[j], 105 if is_slanted else step, 12)
        turn = f"rotate(45 {x:.0f} {top - 6:.0f})" if is_slanted else None
        marks.append(label(x, top - 6, name, "end" if is_slanted else "middle", transform=turn))
    for i, name in enumerate(rows):
        marks.append(
            tag("g", hint(name), label(left - 6, top + i * height + 15, clipped(name, left - 8, 12), "end"))
        )
    frames = []
    for i, j in zip(*np.nonzero(~np.isnan(values)), strict=True):
        strength = float(np.clip((values[i, j] - low) / (high - low or 1), 0, 1))
        x, y, words = left + j * step, top + i * height, write(values[i, j])
        cell = {"x": x + 0.5, "y": y + 0.5, "width": step - 1, "height": height - 1, "rx": 2}
        ink = "#fff" if strength > 0.7 else "currentColor"
        marks.append(
            tag(
                "g",
                hint(f"{rows[i]}, {columns[j]}: {words}"),
                tag("rect", fill=colours.ACCENT, fill_opacity=0.06 + 0.94 * strength, **cell),
                label(x + step / 2, y + 15, words, fill=ink) if text_width(words, 12) < step + 2 else None,
                data_pick=pick(i, j) if pick else None,
            )
        )
        if outlined and (i, j) in outlined:
            frames.append(tag("rect", fill="none", stroke=outlined[i, j], stroke_width=2.5, **cell))
    return sized_svg(width, top + len(rows) * height + 4, marks, frames)


def share_bars(
    bars: Iterable[tuple[str, Floats]], parts: Sequence[tuple[str, str]], width: int = 420
) -> Markup:
    """A full-width bar for each named row of amounts. `parts` are their names and colours."""
    bars = list(bars)
    left = 8 + min(0.45 * width, max(text_width(name, 12) for name, _ in bars))
    marks: list[Content] = []
    for i, (name, amounts) in enumerate(bars):
        x, y = left, i * 20
        marks.append(label(left - 6, y + 13, clipped(name, left - 8, 12), "end"))
        for (part, colour), share in zip(parts, amounts / (amounts.sum() or 1), strict=True):
            size = share * (width - left)
            if size > 0:
                marks.append(
                    tag("rect", hint(f"{part}: {share:.0%}"), x=x, y=y, width=size, height=17, fill=colour)
                )
            if size > 30:
                marks.append(
                    label(
                        x + size / 2,
                        y + 13,
                        f"{share:.0%}",
                        fill=colours.ink_on(colour),
                        pointer_events="none",
                    )
                )
            x += size
    return sized_svg(width, len(bars) * 20 - 3, marks)


def count_bars(bars: Sequence[tuple[str, float | None, str]], width: int = 420) -> Markup:
    """A bar for each name, count and colour. None is a hidden count."""
    left = 8 + min(0.45 * width, 1 + max(text_width(name, 13) for name, _, _ in bars))
    scale = (width - left - 60) / (max(count or 0 for _, count, _ in bars) or 1)
    marks = [
        [
            tag("g", hint(name), label(left - 6, i * 26 + 15, clipped(name, left - 8, 13), "end", 13)),
            tag("rect", x=left, y=i * 26, width=float((count or 0) * scale), height=21, rx=2, fill=colour),
            label(
                left + (count or 0) * scale + 5,
                i * 26 + 15,
                HIDDEN if count is None else f"{count:,.0f}",
                "start",
                13,
            ),
        ]
        for i, (name, count, colour) in enumerate(bars)
    ]
    return sized_svg(width, len(bars) * 26, marks)
