"""Turn the options of `lexico compare` into a study."""

from __future__ import annotations

from argparse import Namespace
from dataclasses import asdict, fields, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from .. import text
from ..analysis.waiting import strongest
from ..checking import checked
from ..cohort.conditions import parse_condition
from ..data import editing, examples
from ..data.amounts import as_number
from ..data.reading import ReadOptions, load_table
from ..data.waves import group_by_pattern
from ..drafting.layouts import FEW_CLASHES, guess_layout, proposed_layout
from ..drafting.moment import last_sound_column
from ..errors import InputError, OpenQuestion
from ..export.saving import check_output
from ..migration.recheck import with_todays_checks
from ..present.placing import on_strength
from ..reasons import BY_CHOICE
from ..study import ColumnMapping, Outcome, Plan, Settings, Study
from ..workspace import Workspace, data_beside, open_study, read_study

_ABOUT_THE_FILE = ("id", "no_id", "time", "windows", "repeats", "wide", "sheet", "encoding", "decimal")


def study_from(options: Namespace) -> tuple[Workspace, Study, list[str]]:
    """Also what there is to say about how the options were taken."""
    said: list[str] = []
    if options.report:
        check_output(options.report, _inputs(options))
    if options.study:
        if any(getattr(options, name) for name in _ABOUT_THE_FILE):
            raise InputError("A study file already says how the data is read and reshaped.")
        workspace, study = open_study(options.study, options.file)
        if not workspace.has_data_of(study):
            said.append("The data differs from what the study was saved with.")
        if options.recheck:
            study = with_todays_checks(workspace.drafter, study)
        codes = (*study.mapping.missing_codes, *options.missing)
        study = workspace.with_mapping(study, replace(study.mapping, missing_codes=codes))
    else:
        workspace = Workspace(
            load_table(
                options.file, ReadOptions(options.sheet, decimal=options.decimal, encoding=options.encoding)
            )
        )
        study = _draft(workspace, options, said)
    study = _with_waves(workspace, _with_real(workspace, study, options), options)
    study = _with_outcome(workspace, _with_columns(workspace, study, options), options)
    if options.cutoff is not None and not 0 < options.cutoff < 1:
        raise InputError("--cutoff is a risk between 0 and 1, such as 0.2.")
    settings = checked(Settings, asdict(study.settings) | _given(Settings, options), _flag_for)
    plan = checked(Plan, asdict(study.plan) | _given(Plan, options), _flag_for)
    study = _with_paper(workspace, _with_design(workspace, study, options), options)
    if options.smallest_count is not None:
        if options.smallest_count < 1:
            raise InputError("--smallest-count must be at least 1.")
        study = replace(study, smallest_count=options.smallest_count)
    study = workspace.resolve(replace(study, settings=settings, plan=plan))
    return workspace, _with_unplaced(workspace, study, said) if options.keep_unplaced else study, said


def _with_unplaced(workspace: Workspace, study: Study, said: list[str]) -> Study:
    kept = [waiting for waiting in workspace.waiting(study) if not waiting.hints]
    if strong := " ".join(map(on_strength, strongest(kept))):
        said.append(f"Check what --keep-unplaced placed. {strong} If one came later, add --ignore COL")
    mapping = editing.with_kept(study.mapping, (waiting.column for waiting in kept))
    return workspace.resolve(workspace.with_mapping(study, mapping))


def _option_for(field: str) -> str:
    """--repeats is about a long file's rows."""
    return "cv_repeats" if field == "repeats" else field


def _flag_for(field: str) -> str:
    return "--" + _option_for(field).replace("_", "-")


def _given(kind: type[Settings | Plan], options: Namespace) -> dict[str, Any]:
    names = {f.name: _option_for(f.name) for f in fields(kind)}
    given = {name: value for name, flag in names.items() if (value := vars(options).get(flag)) is not None}
    return given | ({"boosting": False} if given.get("forests") else {})


def _with_design(workspace: Workspace, study: Study, options: Namespace) -> Study:
    columns = list(workspace.people(study).table.frame)
    changes: dict[str, Any] = {"only": (*study.design.only, *map(parse_condition, options.only))}
    first = {a.name: a.measured[0] for a in study.mapping.attributes if a.measured}
    for name in ("cluster", "weight"):
        if given := getattr(options, name):
            found = _match(given, [*first, *columns])
            changes[name] = first.get(found, found)
        elif getattr(options, f"no_{name}") or getattr(study.design, name) in options.keep:
            changes[name] = None
    changes |= {"subgroup": options.subgroup} if options.subgroup else {}
    return replace(study, design=replace(study.design, **changes))


def _with_paper(workspace: Workspace, study: Study, options: Namespace) -> Study:
    given = {
        "title": options.title,
        "notes": options.notes,
        "site": options.validate_on and parse_condition(options.validate_on),
        "next_wave": options.validate_next_wave,
        "other_outcomes": tuple(
            _column_of(workspace, study, name, options.at) for name in options.target[1:]
        ),
    }
    return replace(
        study, paper=replace(study.paper, **{name: value for name, value in given.items() if value})
    )


def outcomes_from(workspace: Workspace, study: Study, options: Namespace) -> list[Outcome]:
    """One for each --target, with the options that apply to them all."""
    asked = (Namespace(**vars(options) | {"target": [name]}) for name in options.target)
    return [outcome for own in asked if (outcome := _with_outcome(workspace, study, own).outcome)]


def _inputs(options: Namespace) -> list[str | Path]:
    """A study's own data counts even when another file stands in for it."""
    inputs: list[str | Path] = [path for path in (options.file, options.study, options.validate) if path]
    if options.study:
        inputs.append(data_beside(options.study, read_study(options.study)))
    return [*inputs, *Path(examples.__file__).parent.glob("*.csv")]


def _draft(workspace: Workspace, options: Namespace, said: list[str]) -> Study:
    frame, given = workspace.table.frame, ColumnMapping(missing_codes=tuple(options.missing))
    names = [name for given in options.id or () for name in ([given] if given in frame else given.split(","))]
    ids = tuple(_match(name, list(frame)) for name in names)
    if bool(ids) != bool(options.time) and not (ids and options.wide):
        raise InputError("A long file needs both --id and --time, and a wide one takes --id with --wide.")
    guess = None if options.time or options.wide or options.no_id else guess_layout(frame)
    if guess and options.duration and guess.layout.time.casefold() == options.duration.casefold():
        guess = None  # that is when the event was, and no visit
    if guess and guess.is_sure:
        long = guess.layout
        said.append(
            f"Read as a long file, by {' and '.join(long.ids)} and {long.time}. Use --wide if it is not."
        )
    elif options.time:
        long = proposed_layout(frame, ids, _match(options.time, list(frame)))
    else:
        study = workspace.drafter.draft(None, replace(given, maybe_long=guess and guess.layout))
        return replace(study, mapping=editing.with_ids(study.mapping, ids)) if ids or options.no_id else study
    if options.windows:
        long = replace(long, windows=options.windows, repeats=None)
    elif long.windows:
        ends = ",".join(map(text.number, long.windows))
        said.append(
            f"The visits are irregular, and were gathered into windows. Change them with --windows {ends}"
        )
    elif not guess or (
        long.repeats == "mean" and frame.duplicated([*long.ids, long.time]).mean() > FEW_CLASHES
    ):
        long = replace(long, repeats=None)  # so many may be different tests, and no repeats at all
    try:
        return workspace.drafter.draft(replace(long, repeats=options.repeats or long.repeats), given)
    except OpenQuestion:
        raise
    except InputError as error:
        raise OpenQuestion(str(error), "data", "--id COL --time COL, --windows T1,T2 or --wide") from error


def _with_real(workspace: Workspace, study: Study, options: Namespace) -> Study:
    mapping = study.mapping
    for given in options.real:
        holders = [
            (treatment.name, code)
            for treatment in mapping.treatments
            for code in (*treatment.found_codes, *treatment.doubtful_codes)
            if code.casefold() == given.casefold() or as_number(code) == as_number(given)
        ]
        if not holders:
            raise InputError(f"“{given}” was not taken for a missing code, so --real does not apply.")
        for name, code in holders:
            mapping = editing.with_code(mapping, [name], code, is_gap=False)
    return workspace.with_mapping(study, mapping)


def _with_waves(workspace: Workspace, study: Study, options: Namespace) -> Study:
    columns = workspace.people(study).table.frame.columns
    if options.pattern:
        grouping = group_by_pattern(options.pattern, columns)
        study = workspace.with_mapping(study, editing.with_grouping(study.mapping, grouping, columns))
    for _ in range(options.accept):
        for suggestion in workspace.drafter.suggestions(study):
            if suggestion.is_likely or not study.mapping.attributes:
                study = workspace.with_mapping(
                    study, editing.with_grouping(study.mapping, suggestion, columns)
                )
                break
    if options.accept and not study.mapping.attributes:
        raise InputError("There is no suggested grouping to accept. Try --pattern.")
    if options.reverse and not study.mapping.waves:
        raise InputError("There are no waves to reverse. Add --accept or --pattern.")
    return workspace.with_mapping(study, editing.reversed_waves(study.mapping)) if options.reverse else study


def _with_columns(workspace: Workspace, study: Study, options: Namespace) -> Study:
    mapping, frame = study.mapping, workspace.people(study).table.frame
    columns = {column: [column] for column in frame} | {a.name: a.measured for a in mapping.attributes}
    runs = [given for given in options.keep if ".." in given and given not in columns]
    kept = [_match(name, list(columns)) for name in options.keep if name not in runs]
    ignored = [_match(name, list(columns)) for name in options.ignore]
    in_runs = (name for run in runs for name in _run(run, list(workspace.table.frame)) if name in frame)
    mapping = editing.with_kept(mapping, (name for name in in_runs if name not in mapping.grouped))
    mapping = editing.with_ignored(mapping, kept, None)
    mapping = editing.with_kept(mapping, (column for name in kept for column in columns[name]))
    for kind, names in (("unordered", options.categories), ("numeric", options.numeric)):
        for name in (_match(name, list(columns)) for name in names):
            mapping = editing.with_treatment(mapping, mapping.locate(name)[0].name, kind=kind)
    return workspace.with_mapping(study, editing.with_ignored(mapping, ignored, BY_CHOICE))


def _run(given: str, columns: list[str]) -> list[str]:
    """A name may hold dots of its own, as R writes them."""
    known = set(map(str.casefold, columns))
    cuts = [
        (given[:place], given[place + 2 :]) for place in range(len(given)) if given.startswith("..", place)
    ]
    ends = max(cuts, key=lambda pair: sum(name.casefold() in known for name in pair))
    first, last = sorted(columns.index(_match(name, columns)) for name in ends)
    return columns[first : last + 1]


def _with_outcome(workspace: Workspace, study: Study, options: Namespace) -> Study:
    outcome, columns = study.outcome, list(workspace.people(study).table.frame)
    if options.target:
        column = _column_of(workspace, study, options.target[0], options.at)
        outcome = Outcome(column) if outcome is None else outcome.with_column(column)
    if outcome is None:
        return study
    if options.ahead is not None and options.ahead < 0:
        raise InputError("--ahead must not be negative.")
    changes: dict[str, Any] = {"followed_only": False} if options.everyone else {}
    if options.positive is not None:
        changes |= {"task": "one_class", "positive": options.positive}
    if options.cut is not None:
        changes |= {"task": "cut", "cut": options.cut, "positive": options.positive}
    if options.no_history:
        changes["keep_history"] = False
    changes |= {
        name: value for name in ("incident", "ahead") if (value := getattr(options, name)) is not None
    }
    return replace(
        study, outcome=replace(outcome, **changes | _about_time(options, outcome, study.mapping, columns))
    )


def _is_named(given: str, name: str) -> bool:
    return given.strip().casefold() == name.casefold()


def _column_of(workspace: Workspace, study: Study, given: str, at: str | None) -> str:
    people = workspace.people(study)
    column = _target(study.mapping, list(people.table.frame), given, at)
    variable = study.mapping.locate(column)[0]
    return (
        last_sound_column(people, study.mapping, variable)
        if not at and _is_named(given, variable.name)
        else column
    )


def _about_time(
    options: Namespace, outcome: Outcome, mapping: ColumnMapping, columns: list[str]
) -> dict[str, Any]:
    changes: dict[str, Any] = {
        name: value for name in ("landmark", "horizon") if (value := getattr(options, name)) is not None
    }
    if not (options.duration or options.first_wave or outcome.task == "time"):
        if changes or options.start:
            raise InputError("--start, --landmark and --horizon need --duration.")
        return {}
    if options.cut is not None or (options.first_wave and (options.duration or "landmark" in changes)):
        raise InputError("A time to an event takes no --cut, and --first-wave no --duration or --landmark.")
    if changes.get("landmark", 0) < 0 or changes.get("horizon", 1) <= 0:
        raise InputError("--landmark must not be negative, and --horizon must be above 0.")
    if options.duration or options.first_wave:
        for name in ("duration", "start"):
            changes[name] = getattr(options, name) and _target(mapping, columns, getattr(options, name), None)
    return changes | {"task": "time"}


def _target(mapping: ColumnMapping, columns: list[str], given: str, at: str | None) -> str:
    attributes = {attribute.name: attribute for attribute in mapping.attributes if attribute.measured}
    name = _match(given, [*attributes, *columns])
    if name not in attributes:
        if at:
            raise InputError(f"“{name}” is not an attribute with waves, so --at does not apply.")
        return name
    cells = {wave: cell for wave, cell in zip(mapping.waves, attributes[name].columns, strict=True) if cell}
    cells |= {wave.split()[-1]: cell for wave, cell in cells.items()}
    return cells[_match(at, list(cells), "wave")] if at else attributes[name].measured[-1]


def _match(name: str, names: list[str], kind: str = "column") -> str:
    if name in names:
        return name
    alike = [other for other in names if other.casefold() == name.strip().casefold()]
    if len(set(alike)) == 1:
        return alike[0]
    close = get_close_matches(name, names, 1)
    raise InputError(f"There is no {kind} “{name}”." + (f" Did you mean “{close[0]}”?" if close else ""))
