"""Quote a file's own words in notes and messages without flooding them."""

from collections.abc import Sequence

EMPTY_FILE = "The file is empty. Export it again."

_LONGEST_QUOTE = 40
_LONGEST_LIST = 3


def quoted(text: str) -> str:
    text = " ".join(text.split())
    return f"“{text}”" if len(text) <= _LONGEST_QUOTE else f"“{text[:_LONGEST_QUOTE]}…”"


def abridged(items: Sequence[str]) -> str:
    shown = ", ".join(items[:_LONGEST_LIST])
    return shown if len(items) <= _LONGEST_LIST else f"{shown} and {len(items) - _LONGEST_LIST:,} more"


def listed(texts: Sequence[str]) -> str:
    return abridged([quoted(text) for text in texts])


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
