"""`lexico compare`: the page's comparison from the command line."""

from __future__ import annotations

import argparse
import math
from typing import NoReturn, get_args

from ..errors import InputError
from ..loading import import_quickly
from ..study import Beside, Repeats, Splits

_ALSO = {"min": "lowest", "max": "highest"}
_WHOLE_SETTINGS = {
    "--min-samples-leaf": "the fewest people in a leaf",
    "--min-samples-split": "the fewest people in a node that may be split",
    "--max-leaf-nodes": "the most leaves in a tree",
    "--max-features": "how many columns each node draws at random",
    "--seed": "decides who is held out, and every random draw",
}
_OTHER_SETTINGS = {
    "--min-impurity-decrease": "the least by which a split must improve the whole tree",
    "--ccp-alpha": "prune the branches that gain less than this for each leaf",
    "--feature-combinations": "the mean number of columns in a random sum",
    "--test-share": "the share of people that is held out",
}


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
    parser.add_argument("--recheck", action="store_true", help="give an older study today's defaults")
    add = parser.add_argument_group("the outcome").add_argument
    add(
        "--target",
        metavar="COL",
        action="append",
        default=[],
        help="a column or an attribute; may be repeated",
    )
    add("--at", metavar="WAVE", help="the outcome's wave, such as 1986")
    add("--cut", type=finite, help="predict whether the outcome is at least this")
    add("--positive", metavar="CLASS", help="predict this class against the rest, or this event")
    add(
        "--ahead",
        type=int,
        metavar="N",
        help="predict from N waves before the outcome's: by default 1; 0 uses its own wave",
    )
    add("--everyone", action="store_true", help="keep people who were not seen at the last wave used")
    add("--no-history", action="store_true", help="do not use the outcome's own earlier waves")
    add = parser.add_argument_group("the design").add_argument
    add(
        "--only",
        metavar="CONDITION",
        action="append",
        default=[],
        help='such as "age >= 65"; may be repeated',
    )
    add("--incident", action=argparse.BooleanOptionalAction, help="only people without the outcome so far")
    add("--cluster", metavar="COL", help="households or sites, which stay in one fold")
    add("--weight", metavar="COL", help="survey weights")
    add("--no-cluster", action="store_true", help="treat people as independent, whatever the file suggests")
    add("--no-weight", action="store_true", help="use no survey weights, whatever the file suggests")
    add = parser.add_argument_group("the time until the target has its event").add_argument
    add("--duration", metavar="COL", help="the time to the event or to the end of follow-up, or its date")
    add("--start", metavar="COL", help="the date from which --duration counts")
    add("--first-wave", action="store_true", help="count waves until the attribute first has the event")
    add(
        "--landmark",
        type=finite,
        help="the moment of prediction, in the duration's unit; later visits are not used",
    )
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
    add("--accept", action="count", default=0, help="accept the next suggested grouping")
    add("--reverse", action="store_true", help="the waves are numbered from newest to oldest")
    add("--ignore", metavar="COL", action="append", default=[], help="may be repeated")
    add(
        "--keep",
        metavar="COL",
        action="append",
        default=[],
        help="use a column as known at the start, or a run of them as FIRST..LAST; may be repeated",
    )
    add(
        "--keep-unplaced",
        action="store_true",
        help="the same for every waiting column without a hint against it",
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
    add(
        "--categories", metavar="COL", action="append", default=[], help="its values are unordered categories"
    )
    add("--numeric", metavar="COL", action="append", default=[], help="its values are amounts")
    add("--sheet", metavar="NAME", help="of a workbook")
    add("--encoding", metavar="NAME", help="such as cp1250, if letters come out wrong")
    add("--decimal", choices=[".", ","], help="the decimal mark, if the file leaves it open")
    add = parser.add_argument_group("the trees").add_argument
    add("--threshold-gain", type=str.casefold, help="a number, or auto for one standard error")
    add("--beside", choices=get_args(Beside), help="the second tree; by default scikit-learn's")
    add("--gamma", type=finite, help="of the time-penalised tree")
    add("--category-sets", action=argparse.BooleanOptionalAction, help="split on sets of categories")
    add("--criterion", choices=["entropy", "gini", "gain_ratio"], help="how a split of classes is scored")
    add("--splits", choices=get_args(Splits), help="on one column, on a random sum, or also on a change")
    add("--max-depth", "--depth", type=int, metavar="N", help="the most questions on the way to a leaf")
    for name, meaning in _WHOLE_SETTINGS.items():
        add(name, type=int, metavar="N", help=meaning)
    for name, meaning in _OTHER_SETTINGS.items():
        add(name, type=finite, metavar="X", help=meaning)
    add("--class-weight", choices=["balanced"], help="give each class the same total weight")
    add("--cutoff", type=finite, help="the risk above which the positive class is predicted")
    add = parser.add_argument_group("the results").add_argument
    add("--evaluate", action="store_true", help="add cross-validation")
    add("--forests", action="store_true", default=None, help="cross-validate forests")
    add("--boosting", action="store_true", default=None, help="cross-validate gradient boosting")
    add(
        "--tune",
        dest="tuned",
        action="store_true",
        default=None,
        help="cross-validate with the settings chosen inside each fold",
    )
    add("--folds", type=int, metavar="N", help="of the cross-validation")
    add("--cv-repeats", type=int, metavar="N", help="how often it is repeated with other folds")
    add("--n-trees", type=int, metavar="N", help="in a forest, or rounds of boosting")
    add("--margin", type=finite, help="the largest loss in the main score that is accepted")
    add("--undersample", action="store_true", default=None, help="balance each fold's training people")
    add("--subgroup", metavar="COL", help="also give the scores by this column")
    add("--history", action="store_true", help="how far back is worth asking")
    add("--validate", metavar="FILE", help="score the trees on a second file")
    add("--validate-on", metavar="CONDITION", help='train on the others, and score on these: "site = B"')
    add("--validate-next-wave", action="store_true", help="score the trees with every wave shifted by one")
    add("--title", help="of the report")
    add("--notes", help="for the top of the report")
    add("--json", action="store_true", help="print the results as JSON")
    add("--report", metavar="FILE", help="write an HTML report, with cross-validation")
    add(
        "--smallest-count", type=int, metavar="N", help="the report hides counts below this: 5, or 1 for none"
    )
    return parser.parse_args(arguments)


def run(arguments: list[str]) -> None:
    options = parse(arguments)
    if options.forests and options.boosting:
        raise InputError("Give either --forests or --boosting.")
    if not options.study and not (options.file and options.target):
        raise InputError("Give a data file and --target COL, or --study FILE.")
    # Loaded only now, so that help and mistakes in the options are answered at once.
    import_quickly(f"{__package__}.results")
    from .results import give_results

    give_results(options)
