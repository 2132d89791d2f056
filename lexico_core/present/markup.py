"""Build HTML and SVG. Text is always escaped, so a user's words stay words."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import cache
from html import escape
from importlib.resources import files

STYLE = files("lexico_core.present").joinpath("style.css").read_text("utf-8")
# XML cannot hold these at all.
_UNWRITABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_NOT_PLAIN = re.compile("[^ !#-%(-;=?-~]")


class Markup(str):
    """Text that is already markup."""

    __slots__ = ()


Content = str | None | Iterable["Content"]


def joined(*contents: Content) -> Markup:
    parts: list[str] = []
    for content in contents:
        if isinstance(content, Markup):
            parts.append(content)
        elif isinstance(content, str):
            parts.append(_escaped(content))
        elif content is not None:
            parts.append(joined(*content))
    return Markup("".join(parts))


def tag(name: str, /, *contents: Content, **attributes: str | float | None) -> Markup:
    """`class_` and `font_size` become `class` and `font-size`. An attribute that is None is left out."""
    written = "".join([_attribute(key, value) for key, value in attributes.items() if value is not None])
    return Markup(f"<{name}{written}>{joined(*contents) if contents else ''}</{name}>")


def _attribute(key: str, value: str | float) -> str:
    written = (
        f"{value:.2f}" if isinstance(value, float) else _escaped(value) if isinstance(value, str) else value
    )
    return f'{_opening(key)}{written}"'


@cache
def _opening(key: str) -> str:
    return f' {key.rstrip("_").replace("_", "-")}="'


def _escaped(words: str) -> str:
    return escape(_UNWRITABLE.sub("\ufffd", words)) if _NOT_PLAIN.search(words) else words


def hint(words: str | None) -> Markup | None:
    """What an SVG element shows on hover."""
    return tag("title", words) if words else None


def label(
    x: float, y: float, words: str, anchor: str = "middle", size: int = 12, **style: str | float | None
) -> Markup:
    return tag(
        "text", words, x=x, y=y, text_anchor=anchor, font_size=size, **({"fill": "currentColor"} | style)
    )


def text_width(words: str, size: float) -> float:
    """An estimate that errs on the wide side. East Asian characters are twice as wide."""
    narrow = sum(character in " .,:;'|!ijlrtf()[]" for character in words)
    wide = sum(character > "\u2e7f" or character in "MWmw@%…→" for character in words)
    capitals = sum(character.isupper() for character in words)
    return size * (0.56 * len(words) - 0.24 * narrow + 0.42 * wide + 0.1 * capitals)


def clipped(words: str, width: float, size: float) -> str:
    """Shortened in the middle, because names often differ only at their end."""
    kept = min(len(words), int(width / size * 3))
    short = words if kept == len(words) else None
    while short is None or (kept > 1 and text_width(short, size) > width):
        kept -= 1
        short = words[: kept - kept // 3] + "…" + words[len(words) - kept // 3 :]
    return short


def wrapped(words: str, width: float, size: float, n_lines: int) -> list[str]:
    """Break at spaces and underscores; the last line is clipped."""
    lines = [""]
    for piece in re.split(r"(?<=[ _])", words):
        if lines[-1] and len(lines) < n_lines and text_width(lines[-1] + piece.rstrip(), size) > width:
            lines.append("")
        lines[-1] += piece
    return [clipped(line.strip(), width, size) for line in lines]


def table(rows: Sequence[Sequence[Content]], class_: str = "numbers") -> Markup:
    """The first row is the heading."""
    heading = tag("tr", (tag("th", cell) for cell in rows[0]))
    return tag(
        "table", heading, (tag("tr", (tag("td", cell) for cell in row)) for row in rows[1:]), class_=class_
    )


def legend(entries: Iterable[tuple[str, str]]) -> Markup:
    """Names and their colours."""
    keys = (tag("span", tag("i", style=f"background:{colour}"), name) for name, colour in entries)
    return tag("div", keys, class_="legend")


def figure(title: str, *contents: Content) -> Markup:
    return tag("figure", tag("figcaption", title), contents)


def row(*contents: Content) -> Markup:
    """Figures side by side, wrapping on a narrow screen."""
    return tag("div", contents, class_="row")
