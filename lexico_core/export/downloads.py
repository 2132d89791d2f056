"""Links that save each table as CSV and each figure as SVG. They need no script and no server."""

from __future__ import annotations

import re
from base64 import b64encode
from xml.etree import ElementTree

import pandas as pd

from ..present.markup import Content, Markup, joined, tag
from ..present.trees import FONT
from .tables import to_csv

# All text is escaped, so these can match only our own tags.
_PART = re.compile(r"<figcaption>(.*?)</figcaption>|<(table|svg)\b.*?</\2>", re.DOTALL)


def with_downloads(*contents: Content) -> Markup:
    name = "trees"

    def add_link(match: re.Match[str]) -> str:
        nonlocal name
        if match[2] is None:
            name = "-".join(re.findall("[a-z0-9]+", match[1].partition(",")[0].lower())[:5])
            return match[0]
        element = ElementTree.fromstring(match[0])
        ending, media, content = (
            ("csv", "text/csv", _csv(element))
            if match[2] == "table"
            else ("svg", "image/svg+xml", _svg(element))
        )
        address = f"data:{media};base64,{b64encode(content).decode()}"
        return match[0] + tag(
            "a", ending.upper(), href=address, download=f"{name or 'part'}.{ending}", class_="save"
        )

    return Markup(_PART.sub(add_link, joined(*contents)))


def _csv(table: ElementTree.Element) -> bytes:
    heading, *rows = (
        ["".join(cell.itertext()).replace("−", "-").replace("\u00a0", " ") for cell in row] for row in table
    )
    names = [
        name if heading.index(name) == place else f"{name} ({place})" for place, name in enumerate(heading)
    ]
    return to_csv(pd.DataFrame(rows, columns=pd.Index(names)))


def _svg(picture: ElementTree.Element) -> bytes:
    namespace = "http://www.w3.org/2000/svg"
    ElementTree.register_namespace("", namespace)
    if picture.tag == "svg":
        picture.attrib |= {"xmlns": namespace, "font-family": FONT, "style": "background:#fff"}
    return ElementTree.tostring(picture, "utf-8")
