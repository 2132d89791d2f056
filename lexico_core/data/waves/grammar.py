"""The ways of writing a time, as patterns over the shapes that `tokens` makes."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from operator import itemgetter
from typing import NamedTuple

from lexico_core.data.waves import times
from lexico_core.data.waves.times import Time
from lexico_core.data.waves.tokens import Name, piece_key
from lexico_core.names import times as words
from lexico_core.text import ordinal

Reader = Callable[..., Time | None]


class Mark(NamedTuple):
    """A span of a name's pieces that reads as a time."""

    start: int
    end: int
    time: Time
    # The span takes in the times next to this one, and passes over them: "visit2_week4".
    compound: bool = False


def _count(word: str, number: str) -> Time | None:
    if word in words.AMOUNTS:
        return None
    weak, value = word in words.WEAK_MARKERS, float(number)
    if word in words.UNITS:
        unit = words.UNITS[word]
        return times.duration(unit, value, f"{unit} {value:.12g}", weak)
    time = times.counted(words.COUNTERS[word], value, weak)
    return replace(time, other=_count("week", number)) if word == "w" else time


def _count_back(word: str, number: str) -> Time | None:
    return _count(word, "-" + number)


def _elapsed(number: str, word: str) -> Time | None:
    unit, value = "week" if word == "w" else words.UNITS.get(word), float(number)
    if unit is None:
        return None
    return times.duration(unit, value, f"{value:.12g} {unit}{'' if value == 1 else 's'}", word in ("d", "m"))


def _elapsed_before(number: str, unit: str, word: str) -> Time | None:
    time, meaning = _elapsed(number, unit), words.EARLY_PHASES.get(word, word)
    if time is None or meaning not in ("ago", "pre", "before", "previous"):
        return None
    return times.measured("duration", -time.value, f"{time.label} {'ago' if word == 'ago' else 'before'}")


def _ordinal(number: str, ending: str, word: str) -> Time | None:
    if word in words.LATE_PHASES:
        return _repeated_phase(word, number)
    time = _count(word, number)
    if time is None or len(word) == 1 or ending not in words.ORDINAL_ENDINGS:
        return None
    return replace(time, label=f"{ordinal(int(number))} {time.label.split()[0]}")


def _ordinal_word(numeral: str, word: str) -> Time | None:
    return _ordinal(str(words.NUMERALS[numeral]), "th", word)


def _numeral(word: str, numeral: str) -> Time | None:
    return _count(word, str(words.NUMERALS[numeral])) if len(word) > 2 and numeral in words.NUMERALS else None


def _repeated_phase(word: str, number: str) -> Time | None:
    return times.phase(word, float(number)) if words.LATE_PHASES.get(word) in ("post", "follow-up") else None


def _day_of_cycle(word: str, cycle: str, unit: str, day: str) -> Time | None:
    if word not in ("c", "cycle") or words.UNITS[unit] != "day":
        return None
    return times.measured("cycle day", int(cycle) * 1000 + int(day), f"cycle {int(cycle)} day {int(day)}")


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


def _numbered_in_year(year: str, word: str, number: str) -> Time | None:
    """2020m3, or a week, half or semester: 2020W07, 2019H2."""
    if words.UNITS.get(word) == "month":
        return _date(year, number)
    if word not in ("w", "wk", "week", "h", "s", "sem"):
        return None
    return times.measured(
        "part of year", int(year) * 100 + int(number), f"{year} {word[0].upper()}{int(number)}"
    )


def _span_of_years(first: str, last: str) -> Time | None:
    """2018-19, 2011_2012, or the World Bank's 1999 [YR1999]."""
    years = times.full_year(last) - int(first)
    if len(last) not in (2, 4) or not 0 <= years <= (1 if len(last) == 2 else 10):
        return None
    return times.measured("years", int(first), f"{first}-{last}" if years else first)


def _month(word: str) -> Time:
    number = words.MONTH_NUMBERS[word]
    return times.measured("month", number, words.MONTH_NAMES[number - 1], weak=True)


_FRACTIONAL = {"time", *words.UNITS}
# Each bracket is handed to the reader. A space stands for any separator, or none.
_RULES: list[tuple[str, Reader]] = [
    (r"([CUT])\+(n)", _count),
    # In visit_6m the number belongs to the unit after it.
    (r"([CU]|T(?!-))[_.-](n)(?!\+U(?! n))", _count),
    (r"(?<=-)(T)-(n)", _count),
    (r"([CU])[+_](n\.n)", lambda word, number: _count(word, number) if word in _FRACTIONAL else None),
    (r"([CUT])~(n)", _count_back),
    (r"([CU]) ([NCl])", _numeral),
    (r"([Cl]) (n) (U) (n)", _day_of_cycle),
    # In item1_week_2 the unit belongs to the second number; in 6m_1 and 6_months_1, to the first.
    (r"(n)\+([UC])(?! n)", _elapsed),
    (r"(?<![xl]\+)(n)\+([UC])(?=[-._]n)", _elapsed),
    (r"(?<![xl]\+)(n)[-._](U)(?! n)", lambda number, unit: _elapsed(number, unit) if len(unit) > 1 else None),
    (r"(n)[-._](U)(?= n)", lambda number, unit: _elapsed(number, unit) if unit in words.AMOUNTS else None),
    (r"(n\.n) (U)", _elapsed),
    (r"(n) ([UC]) ([AP])", _elapsed_before),
    (r"(n)\+([OC]) ([CUF])", _ordinal),
    (r"(R) ([CUF])", _ordinal_word),
    (r"(C) ([lUCTQ])", _letter),
    (r"([PF])", times.phase),
    (r"([PF]) (n)(?!\+C| U(?! n))", _repeated_phase),
    (r"(?<=\^\+)(l)\+(n)(?=\.x)", lambda letter, steps: times.lag(float(steps)) if letter == "l" else None),
    (r"(?:L |(?<!-)T-)(n)", lambda steps: times.lag(float(steps))),
    (r"L(?! n)", lambda: times.lag(1)),
    (r"T(?=.\$)", lambda: times.lag(0)),
    (r"(Y) ([nM]) (n)", _date),
    (r"(Y) ([nM])(?! n)", _date),
    (r"(Y) ([UCl]) (n)", _numbered_in_year),
    (r"(D)", lambda digits: _date(digits[:4], digits[4:6], digits[6:])),
    (r"(?<![nY]-)(n) (n) (Y)", _date_with_year_last),
    (r"(?<![nY]-)(n)-(n)-(n)(?!-[nY])", _date_with_year_last),
    (r"(n) (M) ([Yn])", lambda day, month, year: _date(year, month, day)),
    (r"(M) (n) (Y)", lambda month, day, year: _date(year, month, day)),
    (r"(M) ([Yn])", lambda month, year: _date(year, month)),
    (r"(?<!n[-._])(?<=[-._])(n)[-._](Y)", lambda month, year: _date(year, month)),
    (r"(Y) (?:Q )(n)", _part_of_year),
    (r"(Y) (S)", _part_of_year),
    (r"Q (n) (Y)", lambda quarter, year: _part_of_year(year, quarter)),
    (r"(Y) (?:U\+)?([Yn])(?! n)", _span_of_years),
    (r"(S) ([Yn])", lambda season, year: _part_of_year(year, season)),
    (r"(M)(?! Y)", _month),
    (r"(S)(?! Y)", lambda season: times.measured("season", words.SEASON_MONTHS[season], season)),
    # Field, instance and array index, as UK Biobank writes them.
    (r"(?<=\^\+[nY]-)(n)(?=\.n\+\$)", lambda number: times.counted("instance", float(number))),
]
_PATTERNS = [(re.compile(f"(?=({rule.replace(' ', '[-+._~]')}))"), reader) for rule, reader in _RULES]
# Words that may trail a time and add nothing: "final_visit", "pre_treatment", "w2_2004".
_TRAILING = re.compile(r".(?:[CGU](?!.n)|Y)")


def find_marks(name: Name) -> list[Mark]:
    """Every way to read part of the name as a time. They overlap; other names decide between them."""
    marks: list[Mark] = []
    for start, end, shape in _stretches(name.shape):
        marks += _read_stretch(start, shape, tuple(name.pieces[start:end]))
    return marks


@lru_cache(maxsize=4096)
def _stretches(shape: str) -> list[tuple[int, int, str]]:
    """The parts between ordinary words that fit a rule. They recur in many names, so they are read once."""
    found = []
    for match in re.finditer("[^x]{3,}", shape):
        start, end = match.span()
        framed = ("x" if start else "^") + match[0] + ("x" if end < len(shape) else "$")
        if _matches(framed):
            found.append((start, end, framed))
    return found


@lru_cache(maxsize=4096)
def _matches(shape: str) -> list[tuple[re.Match[str], Reader]]:
    return [(match, reader) for pattern, reader in _PATTERNS for match in pattern.finditer(shape)]


@lru_cache(maxsize=1 << 14)
def _read(reader: Reader, *texts: str) -> Time | None:
    return reader(*(text if text[0] in "0123456789" else piece_key(text) for text in texts))


@lru_cache(maxsize=4096)
def _read_stretch(offset: int, shape: str, pieces: tuple[str, ...]) -> list[Mark]:
    """`shape` has one more character at each end than there are pieces."""
    found = []
    for match, reader in _matches(shape):
        (start, end), *arguments = match.regs[1:]
        if time := _read(reader, *["".join(pieces[a - 1 : b - 1]) for a, b in arguments]):
            found.append((start, end, time))
    found.sort(key=itemgetter(0, 1))
    # "6 months ago" must not also be read as "6 months", though "fu_1" may be "fu" and an item.
    found = list({(start, time.scale or end): (start, end, time) for start, end, time in found}.values())
    start_of = {end: start for start, end, _ in reversed(found)}
    end_of = {start: end for start, end, _ in found}
    marks = []
    for start, end, time in found:
        first, last = start, end
        while first - 1 in start_of:
            first = start_of[first - 1]
        while last + 1 in end_of or _TRAILING.match(shape, last):
            last = end_of.get(last + 1, last + 2)
        marks.append(Mark(offset + start - 1, offset + end - 1, time))
        if (first, last) != (start, end):
            marks.append(Mark(offset + first - 1, offset + last - 1, time, compound=True))
    return marks
