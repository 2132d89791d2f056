"""Write docs/evidence.md from the table of rules: python -m tools.make_rule_list"""

from pathlib import Path

from lexico_core.evidence import RULES
from lexico_core.evidence.rule import Rule

PAGE = Path(__file__).parent.parent / "docs" / "evidence.md"
_OPENING = """# Evidence on when a column was known

These are all the rules that look at a column's name, label and values. [The question](question.md) explains
what becomes of their findings. Letter case and accents do not matter. Patterns in values are looked for in up
to 2,000 people, and need at least 30. `lexico compare --json` gives the code of each rule that placed a
predictor.

This page is written by `python -m tools.make_rule_list`, and each example in it is a test.
"""
_SECTIONS = {
    (True, "static columns"): (
        "Sure evidence",
        "It places a column outside the grid. If two rules do, the later time holds.",
    ),
    (False, "static columns"): (
        "Hints about a column outside the grid",
        "The column waits in any case. A hint is shown beside it, and an answer for the rest skips it.",
    ),
    (False, "attributes"): (
        "Hints about an attribute",
        "An attribute with one of these waits, although it is in the grid.",
    ),
    (False, "answers"): (
        "Hints that a column says the outcome again",
        "These apply to any column that waits. If you predict from the outcome's own wave, they also make a\n"
        "column of that wave wait. Of the columns that the file placed at the start, only a copy waits.",
    ),
}


def _line(rule: Rule) -> str:
    limits = ", ".join(f"{name.replace('_', ' ')} {value:g}" for name, value in rule.thresholds.items())
    sentence = rule.sentence.format("…") + (f" ({limits})" if limits else "")
    return f"| `{rule.code}` | {sentence} | {'; '.join(rule.examples)} | {'; '.join(rule.near_misses)} |"


def rule_list() -> str:
    parts = [_OPENING]
    for kind, (title, explanation) in _SECTIONS.items():
        lines = [_line(rule) for rule in RULES.values() if (rule.is_sure, rule.looks_at) == kind]
        heading = ["| Code | It says | Examples | But not |", "|---|---|---|---|"]
        parts.append("\n".join([f"## {title}", "", explanation, "", *heading, *lines, ""]))
    return "\n".join(parts)


if __name__ == "__main__":
    PAGE.write_text(rule_list(), "utf-8")
