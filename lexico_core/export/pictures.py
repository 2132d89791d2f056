"""One tree or the pair, as a file."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from .. import text
from ..analysis.comparison import Comparison
from ..errors import InputError
from ..models import LEXICO
from ..present.markup import Content, Markup, label, tag, text_width
from ..present.trees import FONT, Emphasis, differences_in, draw_tree, legend_entries

MOST_NODES = 2047
_MOST_PIXELS = 16_000
_MARGIN = 16


def svg(comparison: Comparison, keys: Sequence[str] = (), most_nodes: int = MOST_NODES) -> Markup:
    """Draw the trees as SVG. The pair has its differences marked.

    Parameters
    ----------
    comparison : Comparison
        From `Workspace.compare`.
    keys : sequence of str, default=both
        Of `comparison.trees`, such as "lexico" or "sklearn".
    most_nodes : int, default=2047
        A larger tree has its deepest levels folded.

    Examples
    --------
    >>> from lexico_core import open_example
    >>> workspace, study = open_example("liver")
    >>> svg(workspace.compare(study)).startswith("<svg")
    True
    """
    return _sheet(comparison, keys, most_nodes)[0]


def png(comparison: Comparison, keys: Sequence[str] = ()) -> bytes:
    """The picture of `svg` as a PNG file. It needs vl-convert-python.

    Parameters
    ----------
    comparison : Comparison
        From `Workspace.compare`.
    keys : sequence of str, default=both
        Of `comparison.trees`, such as "lexico" or "sklearn".

    Examples
    --------
    >>> from lexico_core import open_example
    >>> workspace, study = open_example("liver")
    >>> png(workspace.compare(study), ["lexico"])[1:4]
    b'PNG'
    """
    picture, width = _sheet(comparison, keys, MOST_NODES)
    return _renderer().svg_to_png(picture, scale=min(2.0, _MOST_PIXELS / width))


def pdf(comparison: Comparison, keys: Sequence[str] = ()) -> bytes:
    return _renderer().svg_to_pdf(svg(comparison, keys))


def _renderer() -> Any:
    try:
        import vl_convert
    except ImportError as error:
        raise InputError("PNG and PDF need one more package: pip install vl-convert-python") from error
    return vl_convert


def _sheet(comparison: Comparison, keys: Sequence[str], most_nodes: int) -> tuple[Markup, float]:
    parts: list[Content] = []
    width, bottom = float(_MARGIN), 0.0
    keys = keys or list(comparison.trees)
    for key in keys:
        fitted = comparison.for_sharing.trees[key]
        drawing = draw_tree(
            fitted, differences_in(comparison, key) if len(keys) > 1 else Emphasis(), None, most_nodes
        )
        title = fitted.title + (f" ({comparison.settings.band_in_words})" if key == LEXICO.key else "")
        room = max(drawing.width, text_width(title, 18))
        parts.append(label(width + room / 2, 28, title, size=17, font_weight=700))
        shift = width + (room - drawing.width) / 2 - drawing.left
        parts.append(tag("g", drawing.parts, transform=f"translate({shift:.1f} 36)", data_tree=key))
        width, bottom = width + room + 2 * _MARGIN, max(bottom, drawing.height + 44)
    width = max(width - _MARGIN, 420)

    cohort = comparison.cohort
    waves, outcome = legend_entries(cohort)
    for entries in (waves, [(f"{cohort.outcome_name}: {name}", colour) for name, colour in outcome]):
        x = float(_MARGIN)
        for name, colour in entries:
            name = text.shortened(name, 56)
            if x + text_width(name, 12) + 30 > width:
                x, bottom = _MARGIN, bottom + 20
            parts += [
                tag("rect", x=x, y=bottom, width=12, height=12, rx=3, fill=colour),
                label(x + 17, bottom + 10, name, "start"),
            ]
            x += text_width(name, 12) + 30
        bottom += 20
    if comparison.lexico.cutoff is not None:
        parts.append(
            label(
                _MARGIN,
                bottom + 10,
                text.shortened(comparison.for_sharing.lexico.cutoff_in_words, 70),
                "start",
            )
        )
        bottom += 20
    if any(comparison.for_sharing.trees[key].hidden.classes.any() for key in keys):
        words = (
            f"Counts below {comparison.lexico.smallest_count} are hidden, with any that would give them back."
        )
        parts.append(label(_MARGIN, bottom + 10, words, "start", opacity=0.75))
        bottom += 20
    size = {"width": round(width), "height": round(bottom + 8)}
    picture = tag(
        "svg",
        tag("rect", fill="#fff", **size),
        parts,
        xmlns="http://www.w3.org/2000/svg",
        viewBox=f"0 0 {size['width']} {size['height']}",
        color="#1c2029",
        font_family=FONT,
        **size,
    )
    return picture, width
