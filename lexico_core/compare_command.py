"""`lexico compare`: the page's comparison from the command line."""

from __future__ import annotations

import argparse
import json
import math
import sys
from dataclasses import asdict, fields, replace
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

from . import text
from .errors import InputError

if TYPE_CHECKING:
    from .study import Study
    from .workspace import Workspace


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
    add = parser.add_argument_group("the outcome").add_argument
    add("--target", metavar="COL", help="a column, or an attribute at its last wave")
    add("--at", metavar="WAVE", help="the outcome's wave, such as 1986")
    add("--cut", type=finite, help="predict whether the outcome is at least this")
    add("--positive", metavar="CLASS", help="predict this class against the rest")
    add("--ahead", type=int, metavar="N", help="use nothing from the outcome's wave and the N - 1 before it")
    add("--everyone", action="store_true", help="with windows, keep people last seen before the last one")
    add = parser.add_argument_group("the file").add_argument
    add("--id", metavar="COL", action="append", help="identifies a person in a long file; may be repeated")
    add("--time", metavar="COL", help="the time in a long file")
    add("--windows", type=numbers, default=(), metavar="T1,T2,...", help="the times at which waves end")
    add("--repeats", choices=["first", "last", "mean"], help="what to keep of two rows in one wave")
    add("--wide", action="store_true", help="the file has one row for each person, whatever it looks like")
    add("--pattern", help="group columns by a pattern such as r{wave}{name}")
    add("--accept", action="store_true", help="accept the first suggested grouping")
    add("--reverse", action="store_true", help="the waves are numbered from newest to oldest")
    add("--ignore", metavar="COL", action="append", default=[], help="may be repeated")
    add("--keep", metavar="COL", action="append", default=[], help="use a column that starts ignored")
    add(
        "--missing",
        metavar="CODE",
        action="append",
        default=[],
        help="a value that means missing; may be repeated",
    )
    add("--sheet")
    add = parser.add_argument_group("the trees").add_argument
    add("--threshold-gain", type=finite)
    add("--max-depth", "--depth", type=int)
    add("--min-samples-leaf", type=int)
    add("--criterion", choices=["entropy", "gini", "gain_ratio"])
    add("--splits", choices=["single", "random", "change"])
    add("--seed", type=int)
    add = parser.add_argument_group("the results").add_argument
    add("--evaluate", action="store_true", help="add cross-validation")
    add("--forests", action="store_true", help="cross-validate forests")
    add("--tune", action="store_true", help="cross-validate with the settings chosen inside each fold")
    add("--json", action="store_true")
    add("--report", metavar="FILE", help="write an HTML report, with cross-validation")
    return parser.parse_args(arguments)


def run(arguments: list[str]) -> None:
    options = parse(arguments)
    if not options.study and not (options.file and options.target):
        raise InputError("Give a data file and --target COL, or --study FILE.")
    # Loaded only now, so that help and mistakes in the options are answered at once.
    from tqdm import tqdm

    from .analysis.evaluation import evaluate
    from .analysis.overview import giveaways
    from .export.report import report
    from .export.summary import summary

    workspace, study = study_from(options)
    comparison, notes = workspace.compare(study), workspace.people(study).notes
    for note in (*workspace.table.notes, *notes):
        _warn(note)
    if ignored := [f"{name} ({why})" for name, why in study.mapping.ignored]:
        _warn(f"Not used: {text.listed(ignored, 30)}.")
    for giveaway in giveaways(comparison.cohort):
        _warn(f"“{giveaway.column}” gives the outcome away almost alone. Consider --ignore.")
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
        Path(options.report).write_text(report(study, comparison, evaluation, notes), "utf-8")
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


def _warn(words: str) -> None:
    print("lexico: note:", words, file=sys.stderr)


def _print_table(rows: list[list[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    print()
    for first, *rest in rows:
        print(
            first.ljust(widths[0]),
            *(cell.rjust(width) for cell, width in zip(rest, widths[1:], strict=True)),
            sep="  ",
        )


def study_from(options: argparse.Namespace) -> tuple[Workspace, Study]:
    from .data.reading import ReadOptions, load_table
    from .study import Settings, checked_settings
    from .workspace import Workspace, open_study

    if options.report and Path(options.report).resolve() in [
        Path(p).resolve() for p in (options.file, options.study) if p
    ]:
        raise InputError("--report would overwrite an input file. Give it another name.")
    if options.report and not Path(options.report).parent.is_dir():
        raise InputError(f"There is no folder {Path(options.report).parent} for the report.")
    if options.study:
        if options.id or options.time or options.windows or options.repeats or options.wide or options.sheet:
            raise InputError("A study file already says how the data is read and reshaped.")
        workspace, study = open_study(options.study, options.file)
        if not workspace.has_data_of(study):
            _warn("The data differs from what the study was saved with.")
    else:
        workspace = Workspace(load_table(options.file, ReadOptions(sheet=options.sheet)))
        study = _draft(workspace, options)
    study = _with_outcome(workspace, _with_mapping(workspace, study, options), options)
    study = _with_columns(workspace, study, options)
    given = {f.name: value for f in fields(Settings) if (value := getattr(options, f.name, None)) is not None}
    plan = replace(
        study.plan, forests=options.forests or study.plan.forests, tuned=options.tune or study.plan.tuned
    )
    return workspace, replace(study, settings=checked_settings(asdict(study.settings) | given), plan=plan)


def _draft(workspace: Workspace, options: argparse.Namespace) -> Study:
    from .data.layouts import suggest_layout
    from .study import LongLayout

    frame = workspace.table.frame
    if bool(options.id) != bool(options.time):
        raise InputError("A long file needs both --id and --time.")
    long = None if options.wide or options.id else suggest_layout(frame)
    if options.id:
        ids = [name for given in options.id for name in ([given] if given in frame else given.split(","))]
        long = LongLayout(tuple(_match(name, list(frame)) for name in ids), _match(options.time, list(frame)))
    elif long is not None:
        _warn(f"Read as a long file, by {' and '.join(long.ids)} and {long.time}. Use --wide if it is not.")
    try:
        return workspace.draft_as(long and LongLayout(long.ids, long.time, options.windows, options.repeats))
    except InputError as error:
        raise InputError(f"{error} (The options are --id, --time, --windows and --repeats.)") from error


def _with_mapping(workspace: Workspace, study: Study, options: argparse.Namespace) -> Study:
    from .data import editing
    from .data.proposal import open_suggestions, reconsidered
    from .data.waves import group_by_pattern

    people, mapping = workspace.people(study), study.mapping
    columns = people.table.frame.columns
    if options.pattern:
        mapping = editing.with_grouping(mapping, group_by_pattern(options.pattern, columns), columns)
    suggestions = open_suggestions(columns, mapping) if study.long is None else []
    if options.accept:
        if not suggestions:
            raise InputError("There is no suggested grouping to accept. Try --pattern.")
        mapping = editing.with_grouping(mapping, suggestions[0], columns)
    elif not mapping.attributes:
        hint = (
            f"Use --accept to group {', '.join(list(suggestions[0].groups)[:4])}. {suggestions[0].reason}"
            if suggestions
            else "Try --pattern."
        )
        _warn(f"No waves were found, so every column is static. {hint}")
    if options.reverse:
        mapping = editing.reversed_waves(mapping)
    mapping = replace(mapping, missing_codes=(*mapping.missing_codes, *options.missing))
    return replace(study, mapping=reconsidered(people, mapping))


def _with_columns(workspace: Workspace, study: Study, options: argparse.Namespace) -> Study:
    from .data.editing import with_ignored
    from .data.proposal import guarded

    mapping, columns = study.mapping, workspace.people(study).table.frame.columns
    if options.target and study.outcome and study.long is None:
        mapping = guarded(mapping, columns, study.outcome.column)
    names = [variable.name for variable in mapping.variables(columns)]
    for given, reason in ((options.keep, None), (options.ignore, "by --ignore")):
        mapping = with_ignored(mapping, [_match(name, names) for name in given], reason)
    return replace(study, mapping=mapping)


def _with_outcome(workspace: Workspace, study: Study, options: argparse.Namespace) -> Study:
    from .data.proposal import outcome_for

    people, mapping, outcome = workspace.people(study), study.mapping, study.outcome
    if options.target:
        attributes = {attribute.name: attribute for attribute in mapping.attributes if attribute.measured}
        column = _match(options.target, [*attributes, *people.table.frame])
        if column in attributes:
            cells = {
                wave: cell
                for wave, cell in zip(mapping.waves, attributes[column].columns, strict=True)
                if cell
            }
            cells |= {wave.split()[-1]: cell for wave, cell in cells.items()}
            column = (
                cells[_match(options.at, list(cells), "wave")]
                if options.at
                else attributes[column].measured[-1]
            )
        elif options.at:
            raise InputError(f"“{column}” is not an attribute with waves, so --at does not apply.")
        outcome = outcome_for(people, mapping, study.long, column)
    changes: dict[str, Any] = {"followed_only": False} if options.everyone else {}
    if options.ahead is not None:
        if options.ahead < 0:
            raise InputError("--ahead must not be negative.")
        changes["ahead"] = options.ahead
    if options.positive is not None:
        changes |= {"task": "one_class", "positive": options.positive}
    if options.cut is not None:
        changes |= {"task": "cut", "cut": options.cut}
    return replace(study, outcome=outcome and replace(outcome, **changes))


def _match(name: str, names: list[str], kind: str = "column") -> str:
    if name in names:
        return name
    alike = [other for other in names if other.casefold() == name.strip().casefold()]
    if len(set(alike)) == 1:
        return alike[0]
    close = get_close_matches(name, names, 1)
    raise InputError(f"There is no {kind} “{name}”." + (f" Did you mean “{close[0]}”?" if close else ""))
