"""Numbers and lists in plain words."""

import re
from collections.abc import Sequence

# A spreadsheet may split a line at any of these, even inside quotation marks.
_FORMULA = re.compile(r"(?:^|(?<=[;,|\t\r\n]))(?=[\s\"]*[=+\-@＝＋－＠])|^(?=[\t\r\n])")
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")


def number(value: float) -> str:
    """The shortest text that reads back as this number: 3, not 3.0."""
    value = float(value)
    return str(int(value)) if value.is_integer() and abs(value) < 1e16 else repr(value)


def rounded(value: float, digits: int = 3) -> str:
    """To significant digits, but never fewer than the whole part has."""
    if value != value:
        return "–"
    return f"{value:,.0f}" if 10 ** (digits - 1) <= abs(value) < 1e15 else f"{value:.{digits}g}"


def fixed(value: float) -> str:
    """A score, to three decimals unless it is large."""
    if value != value or abs(value) >= 100:
        return rounded(value, 4)
    return f"{value:z.3f}".replace("-", "−")


def ordinal(number: int) -> str:
    ending = "th" if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{ending}"


def counted(count: int, one: str, many: str | None = None) -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def people(count: int) -> str:
    return counted(count, "person", "people")


def listed(items: Sequence[str], most: int = 3) -> str:
    if len(items) > most:
        return f"{', '.join(items[:most])} and {len(items) - most:,} more"
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def all_of(items: Sequence[str]) -> str:
    return listed(items, len(items))


def quote(text: str) -> str:
    """A file's own words, without flooding the message that they stand in."""
    return f"“{shortened(' '.join(text.split()), 41)}”"


def quoted(items: Sequence[str], most: int = 3) -> str:
    return listed([quote(item) for item in items], most)


def as_cell(words: str) -> str:
    """With an apostrophe wherever a spreadsheet could start a formula."""
    return words if _NUMBER.fullmatch(words) else _FORMULA.sub("'", words)


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1].rstrip() + "…"


def within_a_sentence(heading: str) -> str:
    """An abbreviation such as AUC keeps its capitals."""
    return heading[0].lower() + heading[1:] if heading[1:2].islower() else heading


def band(threshold_gain: float | str) -> str:
    return threshold_gain if isinstance(threshold_gain, str) else f"{threshold_gain:g}"
