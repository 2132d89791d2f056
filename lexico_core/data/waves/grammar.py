"""The ways of writing a time, as patterns over the shapes that `tokens` makes."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from lexico_core.data.waves import times
from lexico_core.data.waves import vocabulary as words
from lexico_core.data.waves.times import Time
from lexico_core.data.waves.tokens import Name, piece_key

Reader = Callable[..., Time | None]


class Mark(NamedTuple):
    """A span of a name's pieces that reads as a time."""

    start: int
    end: int
    time: Time
    # The span holds a second time, which is passed over: "visit2_week4".
    compound: bool = False


def _count(word: str, number: str) -> Time | None:
    if word in words.AMOUNTS:
        return None
    weak, value = word in words.WEAK_MARKERS, float(number)
    if word in words.UNITS:
        unit = words.UNITS[word]
        return times.duration(unit, value, f"{unit} {value:g}", weak)
    time = times.counted(words.COUNTERS[word], value, weak)
    return replace(time, other=_count("week", number)) if word == "w" else time


def _count_back(word: str, number: str) -> Time | None:
    return _count(word, "-" + number)


def _elapsed(number: str, word: str) -> Time | None:
    unit, value = "week" if word == "w" else words.UNITS.get(word), float(number)
    if unit is None:
        return None
    return times.duration(unit, value, f"{value:g} {unit}{'' if value == 1 else 's'}", word in ("d", "m"))


def _elapsed_before(number: str, unit: str, word: str) -> Time | None:
    time, meaning = _elapsed(number, unit), words.EARLY_PHASES.get(word, word)
    if time is None or meaning not in ("ago", "pre", "before", "previous"):
        return None
    return times.measured("duration", -time.value, f"{time.label} {'ago' if word == 'ago' else 'before'}")


def _ordinal(number: str, ending: str, word: str) -> Time | None:
    if words.LATE_PHASES.get(word):
        return times.phase(word, float(number))
    time = _count(word, number)
    if time is None or len(word) == 1 or ending not in words.ORDINAL_ENDINGS:
        return None
    n = int(number)
    ending = "th" if n % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(n % 10, "th")
    return replace(time, label=f"{n}{ending} {time.label.split()[0]}")


def _ordinal_word(ordinal: str, word: str) -> Time | None:
    return _ordinal(str(words.ORDINALS.index(ordinal) + 1), "th", word)


def _letter(word: str, letter: str) -> Time | None:
    if len(word) > 3 and len(letter) == 1 and letter.isascii() and word not in words.WEAK_MARKERS:
        return times.lettered(letter, words.COUNTERS[word])
    return None


def _date(year: str, month: str, day: str = "") -> Time | None:
    y, m = times.full_year(year), words.MONTH_NUMBERS.get(month) or int(month)
    if len(year) not in (2, 4) or not 1 <= m <= 12 or not 1 <= int(day or 1) <= 31:
        return None
    label = f"{y}-{m:02}-{int(day):02}" if day else f"{words.MONTH_NAMES[m - 1]} {y}"
    return times.calendar(label, y, m, int(day or 0))


def _date_with_year_last(first: str, second: str, year: str) -> Time | None:
    day_first, month_first = _date(year, second, first), _date(year, first, second)
    if day_first and month_first:
        return replace(day_first, other=month_first)
    only = day_first or month_first
    return only and replace(only, month_first=only is month_first)


def _part_of_year(year: str, part: str) -> Time | None:
    y = times.full_year(year)
    if len(year) not in (2, 4):
        return None
    if part in words.SEASON_MONTHS:
        return times.calendar(f"{part} {y}", y, words.SEASON_MONTHS[part])
    return times.calendar(f"{y} Q{int(part)}", y, 3 * int(part) - 2) if 1 <= int(part) <= 4 else None


def _month(word: str) -> Time:
    number = words.MONTH_NUMBERS[word]
    return times.measured("month", number, words.MONTH_NAMES[number - 1], weak=True)


# Each bracket is handed to the reader. A space stands for any separator, or none.
_RULES: list[tuple[str, Reader]] = [
    (r"([CU])[+_.-](n)", _count),
    (r"(T)[+_.](n)", _count),
    (r"(?<=-)(T)-(n)", _count),
    (r"(U)[+_](n\.n)", _count),
    (r"([CUT])~(n)", _count_back),
    (r"(n) ([UC])", _elapsed),
    (r"(n\.n) (U)", _elapsed),
    (r"(n) ([UC]) ([AP])", _elapsed_before),
    (r"(n)\+([OC]) ([CUF])", _ordinal),
    (r"(R) ([CUF])", _ordinal_word),
    (r"(C) ([xUCTQ])", _letter),
    (r"([PF])", times.phase),
    (r"(F) (n)", lambda word, number: times.phase(word, float(number))),
    (r"(P)\+(n)", lambda word, number: times.phase(word, float(number))),
    (r"(?:L |(?<!-)T-)(n)", lambda steps: times.lag(float(steps))),
    (r"L(?! n)", lambda: times.lag(1)),
    (r"T(?=.$)", lambda: times.lag(0)),
    (r"(Y) ([nM]) (n)", _date),
    (r"(Y) (?:U\+)?([nM])(?! n)", _date),
    (r"(D)", lambda digits: _date(digits[:4], digits[4:6], digits[6:])),
    (r"(n) (n) (Y)", _date_with_year_last),
    (r"(n)-(n)-(n)", _date_with_year_last),
    (r"(n) (M) ([Yn])", lambda day, month, year: _date(year, month, day)),
    (r"(M) (n) (Y)", lambda month, day, year: _date(year, month, day)),
    (r"(M) ([Yn])", lambda month, year: _date(year, month)),
    (r"(?<![n][-._])(?<=[-._])(n)[-._](Y)", lambda month, year: _date(year, month)),
    (r"([Yn]) (?:Q )(n)", lambda year, quarter: _part_of_year(year, quarter) if len(year) == 4 else None),
    (r"(Y) (S)", _part_of_year),
    (r"(?:Q (n)) (Y)", lambda quarter, year: _part_of_year(year, quarter)),
    (r"(S) ([Yn])", lambda season, year: _part_of_year(year, season)),
    (r"(M)(?! Y)", _month),
    (r"(S)(?! Y)", lambda season: times.measured("season", words.SEASON_MONTHS[season], season)),
    # Field, instance and array index, as UK Biobank writes them.
    (r"(?<=^\+[nY]-)(n)(?=\.n\+$)", lambda number: times.counted("instance", float(number))),
]
_PATTERNS = [(re.compile(f"(?=({rule.replace(' ', '[-+._~]')}))"), reader) for rule, reader in _RULES]
# Words that may trail a time and add nothing: "final_visit", "pre_treatment", "2_year_follow_up_y".
_TRAILING = re.compile(r".[CGU](?!.n)")


@lru_cache(maxsize=4096)
def _matches(shape: str) -> list[tuple[int, int, Reader, list[slice]]]:
    return [
        (*match.span(1), reader, [slice(*match.span(group)) for group in range(2, pattern.groups + 1)])
        for pattern, reader in _PATTERNS
        for match in pattern.finditer(shape)
    ]


@lru_cache(maxsize=1 << 14)
def _read(reader: Reader, *texts: str) -> Time | None:
    return reader(*(text if text[0] in "0123456789" else piece_key(text) for text in texts))


def find_marks(name: Name) -> list[Mark]:
    """Every way to read part of the name as a time. They overlap; other names decide between them."""
    marks = [
        Mark(start, end, time)
        for start, end, reader, arguments in _matches(name.shape)
        if (time := _read(reader, *["".join(name.pieces[argument]) for argument in arguments]))
    ]
    longer = []
    for mark in marks:
        for following in marks:
            if following.start == mark.end + 1:
                longer += [Mark(mark.start, following.end, part.time, True) for part in (mark, following)]
        if name.shape[mark.end + 1 : mark.end + 2] == "Y":
            longer.append(Mark(mark.start, mark.end + 2, mark.time, True))
    marks += longer
    return marks + [
        Mark(mark.start, mark.end + 2, mark.time, True)
        for mark in marks
        if _TRAILING.match(name.shape, mark.end)
    ]
