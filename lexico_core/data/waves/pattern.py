"""Group columns by a pattern that the user types, such as r{wave}{name}."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any, NamedTuple

from lexico_core.data.waves import times
from lexico_core.data.waves.grouping import Grouping, Header, Series
from lexico_core.data.waves.labels import NUMBER, read_labels, readings
from lexico_core.data.waves.times import Time
from lexico_core.errors import InputError

_LONGEST_WAVE = 30
_EXAMPLE = "For example, {name}_w{wave} matches bmi_w1 and bmi_w2."

# The (name, wave) of each column that fits.
_Matches = dict[str, tuple[str, str]]


class _Pattern(NamedTuple):
    """`middle` is the text between the two placeholders, or None without {name}."""

    head: str
    middle: str | None
    tail: str
    wave_first: bool

    def splits(self, column: str) -> Iterator[tuple[str, str]]:
        """Each (name, wave) that fits the column, shortest wave first."""
        end = len(column) - len(self.tail)
        if column[: len(self.head)].lower() != self.head or column[max(end, 0) :].lower() != self.tail:
            return
        body = column[len(self.head) : max(end, 0)]
        if self.middle is None:
            yield from [("", body.lower())] if body else []
            return
        gap = len(self.middle)
        for length in range(1, min(_LONGEST_WAVE + 1, len(body) - gap)):
            cut = length if self.wave_first else len(body) - length - gap
            inside_number = not gap and body[cut - 1 : cut + 1].isdigit()
            if body[cut : cut + gap].lower() == self.middle and not inside_number:
                left, right = body[:cut], body[cut + gap :]
                yield (right, left.lower()) if self.wave_first else (left, right.lower())

    def in_context(self, wave: str) -> str:
        """The wave with the text typed around it, which may say that 3 is "visit 3" or "3 months"."""
        middle = self.middle or ""
        if self.middle is None:
            return self.head + wave + self.tail
        return self.head + wave + middle if self.wave_first else middle + wave + self.tail


def group_by_pattern(pattern: str, column_names: Iterable[Any]) -> Grouping:
    """Group the columns that fit the pattern: literal text, in any case, around {wave} and {name}."""
    header = Header(column_names)
    parsed = _parse(pattern)
    matches = _match(parsed, list(header.given))
    if not matches:
        raise InputError(f"No column fits the pattern {pattern.strip()}. {_EXAMPLE}")
    time_of, reason = _read_waves(parsed, list(dict.fromkeys(wave for _, wave in matches.values())))
    found: dict[str, Series] = {}
    for column, (name, wave) in sorted(matches.items()):
        stem = name.strip(" _.-") or column[: len(parsed.head)].strip(" _.-")
        other = found.setdefault(name.lower(), Series(stem, {})).columns.setdefault(time_of[wave], column)
        if other != column:
            raise InputError(f"The pattern puts {other} and {column} at the same wave. Rename one of them.")
    axis, doubt = times.arrange(time_of.values())
    return header.lay_out(list(found.values()), axis, reason or doubt, {})


def _parse(pattern: str) -> _Pattern:
    parts = re.split(r"\{\s*(name|wave)\s*\}", pattern.strip().lower())
    literals, fields = parts[::2], parts[1::2]
    if any(brace in literal for literal in literals for brace in "{}"):
        raise InputError(f"Only {{name}} and {{wave}} can stand in curly brackets. {_EXAMPLE}")
    if fields.count("wave") != 1 or fields.count("name") > 1:
        raise InputError(f"The pattern needs {{wave}} exactly once, and {{name}} at most once. {_EXAMPLE}")
    return _Pattern(literals[0], literals[1] if "name" in fields else None, literals[-1], fields[0] == "wave")


def _match(pattern: _Pattern, columns: list[str]) -> _Matches:
    """Times are tried first, so r{wave}{name} leaves out "ragender"."""
    splits = {column: fits for column in columns if (fits := list(pattern.splits(column)))}
    is_time = cache(_is_time)
    timed = {column: [fit for fit in fits if is_time(fit[1])] for column, fits in splits.items()}
    # The wave of a_visit_2 may be "2" or "visit_2": take the reading that joins more columns.
    shortest = {column: fits[0] for column, fits in timed.items() if fits}
    longest = {column: fits[-1] for column, fits in timed.items() if fits}
    matches = shortest
    if pattern.middle and len(_count_names(longest)) <= len(_count_names(shortest)):
        matches = longest
    if proven := {wave for _, wave in _recurring(matches).values()}:
        # With nothing between name and wave, the last letter of "internet" would pass for a time.
        return {
            column: (name, wave)
            for column, (name, wave) in matches.items()
            if pattern.middle != "" or wave in proven or not wave.isalpha()
        }
    # Other text counts as a wave only where it recurs with one name: a letter first, then anything.
    letters = {column: fits[0] for column, fits in splits.items() if len(fits[0][1]) == 1}
    anything = {column: fits[0] for column, fits in splits.items()} if pattern.middle != "" else {}
    return _recurring(letters) or _recurring(anything) or matches


def _count_names(matches: _Matches) -> Counter[str]:
    return Counter(name.lower() for name, _ in matches.values())


def _recurring(matches: _Matches) -> _Matches:
    counts = _count_names(matches)
    return {column: match for column, match in matches.items() if counts[match[0].lower()] > 1}


def _is_time(wave: str) -> bool:
    return wave[0].isalnum() and wave[-1].isalnum() and bool(NUMBER.fullmatch(wave) or readings(wave))


def _read_waves(pattern: _Pattern, waves: list[str]) -> tuple[dict[str, Time], str]:
    read = read_labels([pattern.in_context(wave) for wave in waves]) or read_labels(waves)
    if read is None and all(len(wave) == 1 and wave.isascii() and wave.isalpha() for wave in waves):
        read = [times.lettered(wave) for wave in waves]
    if read is not None:
        return dict(zip(waves, read, strict=True)), ""
    in_file_order = {wave: times.measured("file", position, wave) for position, wave in enumerate(waves)}
    return in_file_order, "The waves are in the order of the file, so check that the oldest comes first."
