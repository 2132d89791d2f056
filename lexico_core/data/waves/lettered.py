"""Series told apart by one letter, as household panels name them: a_income, b_income."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from lexico_core.data.waves import times
from lexico_core.data.waves.grouping import GUESSED, LOOKALIKE, SHARED, Proposal, Series

_MAYBE_NOT_WAVES = (
    "The letter that changes may stand for a wave, or for something else such as a person or item."
)
_PREFIX = re.compile(r"(?P<letter>[a-w])[_.](?P<stem>[a-z].*)", re.IGNORECASE | re.ASCII)
_GLUED_PREFIX = re.compile(r"(?P<letter>[a-z])(?P<stem>[a-z0-9].{2,})", re.IGNORECASE | re.ASCII)
_SUFFIX = re.compile(r"(?P<stem>.*[a-z])[_.](?P<letter>[a-w])", re.IGNORECASE | re.ASCII)


def propose_lettered(texts: Sequence[str]) -> Iterator[Proposal]:
    for layout, evidence in [(_PREFIX, SHARED), (_GLUED_PREFIX, GUESSED), (_SUFFIX, LOOKALIKE)]:
        stems: dict[str, dict[str, re.Match[str]]] = defaultdict(dict)
        for match in filter(None, map(layout.fullmatch, texts)):
            stems[match["stem"].lower()].setdefault(match["letter"].lower(), match)
        repeated = [matches for matches in stems.values() if len(matches) > 1]
        uses = Counter(letter for matches in repeated for letter in matches)
        letters = _longest_stretch(sorted(letter for letter, count in uses.items() if count > 1))
        series = []
        for matches in repeated:
            shared = [letter for letter in letters if letter in matches]
            if len(shared) > 1:
                columns = {times.lettered(letter): matches[letter].string for letter in shared}
                series.append(Series(matches[shared[0]]["stem"], columns))
        if len(series) > 1:
            unbroken = ord(letters[-1]) - ord(letters[0]) == len(letters) - 1
            sure = layout is _PREFIX and len(letters) > 2 and (unbroken or len(series) > 2)
            yield Proposal(
                series, evidence if sure else min(evidence, GUESSED), "" if sure else _MAYBE_NOT_WAVES
            )


def _longest_stretch(letters: list[str]) -> list[str]:
    """Waves run through the alphabet with small gaps at most, unlike m_ and f_ for mother and father."""
    stretches: list[list[str]] = [[]]
    for letter in letters:
        if stretches[-1] and ord(letter) - ord(stretches[-1][-1]) > 3:
            stretches.append([])
        stretches[-1].append(letter)
    return max(stretches, key=len)
