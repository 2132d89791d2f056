"""Read whole labels as times: the values of a long file's time column, or the waves of a typed pattern."""

import re
from collections.abc import Sequence

from lexico_core.data.waves import times
from lexico_core.data.waves.grammar import find_marks
from lexico_core.data.waves.times import Time
from lexico_core.data.waves.tokens import split_name
from lexico_core.names.times import NUMERALS

NUMBER = re.compile(r"-?[0-9]{1,9}(?:\.[0-9]{1,9})?")
_LONGEST_LABEL = 100
_TIMESTAMP = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}(?:[ T][0-9]{2}:[0-9]{2}(?::[0-9.]+)?Z?)?")
_REDCAP_ARM = re.compile(r"[_ ]arm[_ ][0-9]+$", re.IGNORECASE)
_CODED_NUMBER = re.compile(r"([a-z]|fy|year|wave)[ _]?([0-9]{1,4})", re.IGNORECASE)


def readings(label: str) -> list[Time]:
    """The times that the whole label can mean."""
    if len(label) > _LONGEST_LABEL:
        return []
    name = split_name(_REDCAP_ARM.sub("", label))
    whole = [mark for mark in find_marks(name) if (mark.start, mark.end) == (1, len(name.pieces) - 1)]
    return [mark.time for mark in whole if not mark.compound] or [mark.time for mark in whole]


def read_labels(labels: Sequence[str]) -> list[Time] | None:
    """A time for each label, all on one scale, or None. Two labels may mean the same time."""
    bare = [label for label in labels if NUMBER.fullmatch(label)]
    numbers = times.plain_numbers(bare) if bare else {}
    options = [[numbers[label]] if label in numbers else readings(label) for label in labels]
    if times.needs_second_reading([time for option in options for time in option]):
        options = [[time.other or time for time in option] for option in options]
    fits = []
    scales = {time.scale for option in options for time in option}
    # In "period 2 day 1" the days may start again, so durations are the last scale to try.
    for scale in sorted(scales, key=lambda scale: (not scale, scale == "duration", scale)):
        fitting = [[time for time in option if time.scale in (scale, "")] for option in options]
        if all(fitting):
            fits.append([max(option, key=times.precedence) for option in fitting])
    return max(fits, key=lambda fit: len(set(fit)), default=None)


def order_times(labels: Sequence[str]) -> list[str] | None:
    """The distinct labels from oldest to newest, or None if their order is not certain."""
    distinct = list(dict.fromkeys(labels))
    texts = [str(label).strip() for label in distinct]
    if len(distinct) < 2:
        return distinct
    if all(map(_TIMESTAMP.fullmatch, texts)):
        return sorted(distinct, key=lambda label: str(label).strip().replace("T", " "))
    read = read_labels(texts) or _coded_numbers(texts)
    if read is None or len(set(read)) < len(read):
        return None
    ordered, doubt = times.arrange(read)
    label_of = dict(zip(read, distinct, strict=True))
    return None if doubt else [label_of[time] for time in ordered]


def _coded_numbers(texts: list[str]) -> list[Time] | None:
    """In a column known to hold times, Q1, FY19 and III need no further proof."""
    if all(text.lower() in NUMERALS for text in texts):
        return read_labels([str(NUMERALS[text.lower()]) for text in texts])
    codes = [match for match in map(_CODED_NUMBER.fullmatch, texts) if match]
    if len(codes) < len(texts) or len({code[1].lower() for code in codes}) > 1:
        return None
    return read_labels([code[2] for code in codes])
