"""The words that people give as answers: yes and no, scales, refusals, and how a follow-up ended."""

from __future__ import annotations

import re
from collections.abc import Collection

from .concept import spelled
from .vocabulary import DEATH, RELAPSE

YES_WORDS = {"1", "yes", "y", "true", "positive", "dead", "died", "case", "ja", "si", "oui", "present"}
NO_WORDS = {"0", "no", "n", "false", "negative", "alive", "control", "nein", "non", "absent"}
# From low to high.
SCALES = [
    scale.split("|")
    for scale in (
        "very poor|very bad|poor|bad|fair|average|good|very good|excellent",
        "never|almost never|rarely|seldom|occasionally|sometimes|often|frequently|usually|very often|always",
        "never|yearly|monthly|weekly|daily",
        "none|very low|low|mild|medium|middle|moderate|high|severe|very high|very severe",
        "strongly disagree|disagree|neutral|neither agree nor disagree|agree|strongly agree",
        "very dissatisfied|dissatisfied|neutral|satisfied|very satisfied",
        "not at all|a little|slightly|somewhat|moderately|quite a bit|very|a lot|extremely",
        "none|primary|secondary|tertiary|college|university|degree",
    )
]
# These may mean that there is no answer, and may be one.
UNSURE = spelled("unknown not_known not_applicable inapplicable unsure not_sure declined")
# Beside these, "refused" is a decision and no refusal to answer.
DECISION = spelled("accepted approved granted agreed consented")
NOTHING = spelled("none alive not_applicable inapplicable does_not_apply na kein keine entfällt")
# Other short values, such as the genotypes AA, Aa and aa, may differ by their case alone.
_SHORT_WORDS = {"no", "y", "n", "m", "f", "ja", "si"}
_NO_ANSWER = re.compile(
    r"(?i)\W*(?:-?\d+\W+)?(?:refus(?:ed|al)(?: to answer)?|(?:do ?n.?t|does ?n.?t|do not) know|dk|n/?d|"
    r"missing(?: value| data)?|no (?:answer|response|data|result)|prefer not to (?:say|answer)|skipped|"
    r"not (?:done|asked|answered|measured|recorded|stated|available|assessed|ascertained|tested)|"
    r"keine angabe|verweigert|wei(?:ß|ss) nicht|ne sait pas|no sabe|no contesta|"
    r"non sa|non risponde|weet niet|geen antwoord|não sabe|não respond\w+|refus|sans réponse|vet (?:ej|ikke)|"
    r"unknown|not known|not applicable|inapplicable)\W*"
)
_AN_EVENT = re.compile(
    r"(?i)^(d|e|event|ill|sick)$|progress|fail|default|churn"
    r"|(un|not |non.?)censored|(non.?|not )surviv|\w lost$"
)
_NO_EVENT = re.compile(
    r"(?i)^(0|no|n|a|c|none|false|negative|absent|nein|non|control|well|healthy|ongoing|active)$|^(no|non|not)\b"
    r"|censor|alive|living|surviv|lost|withdr|drop.?out|moved|emigrat|end of|still|remission|function|free\b"
)
_DENIED = re.compile(r"(?i)^(no|non|not)\b(?!.?(censored|surviv))|free\b")


def ignores_case(spelling: str) -> bool:
    return len(folded := spelling.casefold()) > 2 or folded in _SHORT_WORDS


def says_no_answer(words: str) -> bool:
    return _NO_ANSWER.fullmatch(words) is not None


def is_answer_scale(levels: Collection[str]) -> bool:
    """Yes and no, or answers with a known order."""
    folded = {level.casefold() for level in levels}
    return any(folded <= set(scale) for scale in (*SCALES, YES_WORDS | NO_WORDS))


def names_death(answer: str) -> bool:
    return answer.casefold() == "d" or DEATH.is_all_of(answer)


def names_an_event(answer: str) -> bool:
    is_named = DEATH.is_in(answer) or RELAPSE.is_in(answer) or _AN_EVENT.search(answer)
    return answer.casefold() in YES_WORDS - {"1"} or bool(is_named and not _DENIED.search(answer))


def names_no_event(answer: str) -> bool:
    return (
        bool(_NO_EVENT.search(answer)) and not names_an_event(answer) and "discharge" not in answer.casefold()
    )
