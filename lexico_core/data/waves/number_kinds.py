"""What a bare number in a name is likely to be, from the words around it.

year, short year   income_1994, inc94      year code   cohort1994: a flag or a code, though a year
prefixed           r9bmi                   field       f.21001.2.0, as UK Biobank writes it
decimal            conc_0.5                count       anti3: may well be a wave
item               phq3: more often one of a list
"""

from typing import NamedTuple

from lexico_core.data.waves.times import Time
from lexico_core.data.waves.tokens import Name
from lexico_core.names import times as words

NO_TIME = ""
_MOST_WAVES = 60
_YEAR_FLAGS = {"year", "yr", "jahr", "annee", "an", "ano", "anno", "jaar", "cohort", "fy"}
_BEFORE_A_CODE = {"cohort", "dummy", "code", "id", "born", "birthyear", "yob", "rs", "var", "er"}
_SECOND_PIECE = 3  # its place, with the separators counted


class Numbering(NamedTuple):
    """One name of a run, the places of its number, and the numbers of the whole run."""

    name: Name
    start: int
    end: int
    axis: tuple[Time, ...]

    @property
    def before(self) -> str:
        return self.name.keys[self.start - 2] if self.start > 1 else ""

    @property
    def two_before(self) -> str:
        return self.name.keys[self.start - 4] if self.start > _SECOND_PIECE else ""

    @property
    def after(self) -> str:
        return "" if self.is_last else self.name.keys[self.end + 1]

    @property
    def separator(self) -> str:
        return self.name.shape[self.start - 1]

    @property
    def is_second(self) -> bool:
        return self.start == _SECOND_PIECE

    @property
    def is_last(self) -> bool:
        return self.end + 1 == len(self.name.pieces)

    @property
    def follows_a_letter(self) -> bool:
        return len(self.before) == 1 and self.before.isascii()

    @property
    def follows_a_number(self) -> bool:
        return self.before.endswith("#")


def kind_of(number: Numbering) -> str:
    if number.name.pieces[number.start - 1] == "___":  # the options of a REDCap checkbox
        return NO_TIME
    if _is_an_instance(number):
        return "field"
    if number.name.pieces[number.end :] in ([".", "0", ""], [".", "00", ""]):  # 1.00 is read whole instead
        return NO_TIME
    if number.axis[0].scale == "calendar":
        return _kind_of_year(number)
    if _is_a_prefix(number):
        is_glued = number.name.shape[number.end] == "+"
        is_panel = number.before == "r" or (number.before in words.PANEL_PREFIXES and is_glued)
        return "prefixed" if is_panel else "item"
    if _counts_something_else(number):
        return NO_TIME
    if number.axis[0].scale == "time":
        return _kind_of_fraction([time.value for time in number.axis])
    return _kind_of_count(number)


def _is_an_instance(number: Numbering) -> bool:
    """Between a field's long number and an array's index."""
    follows_a_field = number.follows_a_number and len(number.before) > 3
    return follows_a_field and number.axis[0].value == 0 and number.name.shape[number.end + 1 :] == "n+"


def _kind_of_year(number: Numbering) -> str:
    before = number.before
    if len(number.name.pieces[number.start]) == 2:
        is_a_measure = before and not number.follows_a_letter and before not in words.NOT_TIME
        return "short year" if is_a_measure else NO_TIME
    is_a_flag = before in _YEAR_FLAGS or (number.follows_a_letter and before not in "xy")
    if is_a_flag and number.is_second and number.is_last:
        return "year code"
    return "year code" if before in _BEFORE_A_CODE or number.after in ("hz", "mg") else "year"


def _is_a_prefix(number: Numbering) -> bool:
    """A letter and a small number, and then a word."""
    starts_so = number.is_second and number.follows_a_letter and number.before != "q"
    return starts_so and number.axis[-1].value < 40 and len(number.after) > 1 and number.after.isalpha()


def _counts_something_else(number: Numbering) -> bool:
    if len(number.axis) > _MOST_WAVES or number.axis[-1].value > 999:
        return True
    if number.two_before in words.SCALES and number.before == f"{len(number.axis)}#":  # the 9 items of phq9
        return True
    if number.follows_a_letter and number.two_before in words.NOT_TIME:
        return True
    may_be_quarters = number.before in ("q", "f") and number.start > _SECOND_PIECE and len(number.axis) <= 4
    return number.before in words.NOT_TIME and not may_be_quarters


def _kind_of_fraction(values: list[float]) -> str:
    """Times run from a fraction to whole numbers, unlike the items 1.1, 1.2 and 1.3."""
    are_times = any(0 < value < 1 for value in values) and any(value.is_integer() for value in values)
    return "decimal" if are_times and len(values) > 2 else "item"


def _kind_of_count(number: Numbering) -> str:
    if not number.is_last:
        return "item"
    if number.follows_a_letter and number.is_second:  # G1 to G3 may be waves, and x1 to x40 are not
        return "item" if number.axis[0].value <= 1 and len(number.axis) <= 6 else NO_TIME
    is_hba1c = (number.two_before, number.before) == ("1#", "c")
    if is_hba1c or (number.two_before in words.MEASURES and number.before == "1#"):  # that 1 is in the word
        return "count"
    is_item = number.follows_a_letter or number.follows_a_number or number.before in words.SCALES
    return "item" if is_item else "count"
