"""`lexico compare`: the page's comparison from the command line."""

from __future__ import annotations

import argparse
import json
import math
import sys
from typing import NoReturn, get_args

from ..errors import InputError
from ..study import Repeats, Splits

_ALSO = {"min": "lowest", "max": "highest"}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See lexico compare --help.")


def finite(written: str) -> float:
    if not math.isfinite(value := float(written)):
        raise ValueError(written)
    return value


def numbers(written: str) -> tuple[float, ...]:
    return tuple(map(finite, written.split(",")))


def parse(arguments: list[str]) -> argparse.Namespace:
    parser = _Parser(prog="lexico compare", description="Compare the lexicographic tree with scikit-learn's.")
    parser.add_argument("file", nargs="?", help="the data; with --study, by default the file that it names")
    parser.add_argument("--study", help="a study file saved by the app")
    parser.add_argument("--recheck", action="store_true", help="give a version 1 study today's defaults")
    add = parser.add_argument_group("the outcome").add_argument
    add("--target", metavar="COL", help="a column, or an attribute at its last wave")
    add("--at", metavar="WAVE", help="the outcome's wave, such as 1986")
    add("--cut", type=finite, help="predict whether the outcome is at least this")
    add("--positive", metavar="CLASS", help="predict this class against the rest, or this event")
    add("--ahead", type=int, metavar="N", help="use nothing from the outcome's wave and the N - 1 before it")
    add("--everyone", action="store_true", help="keep people who were not seen at the last wave used")
    add = parser.add_argument_group("the time until the target has its event").add_argument
    add("--duration", metavar="COL", help="the time to the event or to the end of follow-up, or its date")
    add("--start", metavar="COL", help="the date from which --duration counts")
    add("--first-wave", action="store_true", help="count waves until the attribute first has the event")
    add("--landmark", type=finite, help="the moment of prediction, in the duration's unit")
    add("--horizon", type=finite, help="give the risk within this time after the landmark")
    add = parser.add_argument_group("the file").add_argument
    add("--id", metavar="COL", action="append", help="identifies a person; may be repeated")
    add("--no-id", action="store_true", help="every row of a wide file is another person")
    add("--time", metavar="COL", help="the time in a long file")
    add("--windows", type=numbers, default=(), metavar="T1,T2,...", help="the times at which waves end")
    add(
        "--repeats",
        choices=get_args(Repeats),
        type=lambda way: _ALSO.get(way, way),
        help="what to keep of two rows in one wave",
    )
    add("--wide", action="store_true", help="the file has one row for each person, whatever it looks like")
    add("--pattern", help="group columns by a pattern such as r{wave}{name}")
    add("--accept", action="count", default=0, help="accept the next suggested grouping, or the windows")
    add("--reverse", action="store_true", help="the waves are numbered from newest to oldest")
    add("--ignore", metavar="COL", action="append", default=[], help="may be repeated")
    add(
        "--keep",
        metavar="COL",
        action="append",
        default=[],
        help="use a column that starts ignored or in doubt",
    )
    add(
        "--missing",
        metavar="CODE",
        action="append",
        default=[],
        help="a value that means missing; may be repeated",
    )
    add(
        "--real", metavar="CODE", action="append", default=[], help="a value that only looks like such a code"
    )
    add("--sheet")
    add("--encoding", metavar="NAME", help="such as cp1250, if letters come out wrong")
    add("--decimal", choices=[".", ","], help="the decimal mark, if the file leaves it open")
    add = parser.add_argument_group("the trees").add_argument
    add("--threshold-gain", type=finite)
    add("--max-depth", "--depth", type=int)
    add("--min-samples-leaf", type=int)
    add("--criterion", choices=["entropy", "gini", "gain_ratio"])
    add("--splits", choices=get_args(Splits))
    add("--seed", type=int)
    add = parser.add_argument_group("the results").add_argument
    add("--evaluate", action="store_true", help="add cross-validation")
    add("--forests", action="store_true", help="cross-validate forests")
    add("--tune", action="store_true", help="cross-validate with the settings chosen inside each fold")
    add("--json", action="store_true")
    add("--report", metavar="FILE", help="write an HTML report, with cross-validation")
    add(
        "--smallest-count", type=int, metavar="N", help="the report hides counts below this: 5, or 1 for none"
    )
    return parser.parse_args(arguments)


def run(arguments: list[str]) -> None:
    options = parse(arguments)
    if not options.study and not (options.file and options.target):
        raise InputError("Give a data file and --target COL, or --study FILE.")
    # Loaded only now, so that help and mistakes in the options are answered at once.
    from tqdm import tqdm

    from ..analysis.evaluation import evaluate
    from ..export.report import report
    from ..export.saving import write_whole
    from ..export.summary import summary
    from .notes import notes_on
    from .options import study_from

    workspace, study, said = study_from(options)
    comparison, notes = workspace.compare(study), workspace.people(study).notes
    for note in (*said, *notes_on(workspace, study)):
        print("lexico: note:", note, file=sys.stderr)
    evaluation = None
    if options.evaluate or options.forests or options.tune or options.report:
        with tqdm(
            total=1,
            desc="Cross-validating",
            disable=None,
            leave=False,
            bar_format="{l_bar}{bar}| {remaining}",
        ) as bar:
            evaluation = evaluate(
                comparison.cohort, comparison.settings, study.plan, lambda done: bar.update(done - bar.n)
            )
    if options.report:
        write_whole(options.report, report(study, comparison, evaluation, notes))
    if options.json:
        print(json.dumps(summary(comparison, evaluation), indent=2))
        return
    print(
        comparison.cohort.question,
        *(f"{name}: {count:,}." for name, count in comparison.cohort.flow if count),
    )
    print(comparison.summary)
    _print_table(comparison.table)
    if evaluation is not None:
        print(f"\nFrom {evaluation.method}:\n{evaluation.verdict}")
        _print_table(evaluation.table)


def _print_table(rows: list[list[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    print()
    for first, *rest in rows:
        print(
            first.ljust(widths[0]),
            *(cell.rjust(width) for cell, width in zip(rest, widths[1:], strict=True)),
            sep="  ",
        )
