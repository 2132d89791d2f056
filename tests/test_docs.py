"""Run the manual's code, and check the lesson plan's answers."""

import doctest
import html
import importlib
import inspect
import pkgutil
import re
import shlex
import types
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import lexico_core
from lexico_core import LexicoDecisionTreeClassifier, open_example, simulate_cohort
from lexico_core.analysis.explanation import explain
from lexico_core.analysis.fitted import FittedTree
from lexico_core.analysis.resampling import bootstrap_rows
from lexico_core.cli import main
from lexico_core.study import Settings, Study
from lexico_core.teaching import doubt, growth, tables
from lexico_core.teaching.experiment import run_experiment
from lexico_core.teaching.worked import WorkedCut

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


# What each page's code must have made.
RESULTS = {
    "README.md": lambda ran: ran.tree.score(ran.X, ran.y) == 1,
    "files.md": lambda ran: (
        ran.frame.to_numpy().tolist() == ran.table.frame.to_numpy().tolist() == [[1, 3], [2, 4]]
    ),
    "python.md": lambda ran: (
        ran.study.settings.threshold_gain == 0.03
        and ran.evaluation.verdict in html.unescape(Path("report.html").read_text("utf-8"))
        and Study.from_json(Path("study.json").read_bytes()) == ran.study
    ),
    "time-to-event.md": lambda ran: 0.75 < ran.forest.oob_score_ < 0.9,
    "rule.md": lambda ran: ran.tree.tree_.gain_given_up[0] == pytest.approx(0.451, abs=0.001),
}


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    simulate_cohort(400).frame.to_csv("cohort.csv", index=False)
    workspace, study = open_example("wages")
    workspace.table.frame.to_csv("visits.csv", index=False)
    Path("study.json").write_text(study.to_json(), "utf-8")
    small = pd.DataFrame({"a": [1.0, 2.0], "b": [3.0, 4.0]})
    small.to_excel("study.xlsx", sheet_name="Wave data", startrow=2, index=False)
    pyreadstat.write_sav(small, "study.sav")


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name
)
def test_the_python_runs(page, files):
    namespace = {}
    exec("\n".join(blocks(page, "python")), namespace)
    assert RESULTS[page.name](types.SimpleNamespace(**namespace))


@pytest.mark.parametrize(
    "name", [module.name for module in pkgutil.walk_packages(lexico_core.__path__, "lexico_core.")]
)
def test_the_docstrings_examples_give_what_they_show(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert doctest.testmod(importlib.import_module(name)).failed == 0


@pytest.mark.parametrize("name", [name for name in lexico_core.__all__ if name != "InputError"])
def test_every_public_name_has_parameters_and_an_example(name):
    assert {"Parameters", "Examples"} <= set(inspect.getdoc(getattr(lexico_core, name)).splitlines())


@pytest.mark.parametrize("line", blocks(ROOT / "docs" / "command-line.md", "sh")[0].splitlines())
def test_the_commands_run(line, files):
    assert main(shlex.split(line)[1:]) == 0


def test_every_link_leads_somewhere():
    links = [
        (page, target)
        for page in PAGES
        for target in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text("utf-8"))
    ]
    assert [target for page, target in links if not (page.parent / target).exists()] == []


def automatic_root(people):
    return FittedTree.grown(people, Settings("auto", 2), tables.everyone(people)).question(0).wave + 1


def first_question(years):
    settings = Settings(0, 2, min_samples_leaf=60)
    return FittedTree.grown(tables.staggered(years)[0], settings, np.arange(800)).question(0).topic


def test_the_lesson_plans_answers():
    stroke, diagonal, small = tables.stroke(), tables.diagonal(), Settings(0, 2, min_samples_leaf=1)
    rows, plane = tables.everyone(stroke), stroke.subset([1, 2])
    tree, grown = FittedTree.grown(stroke, small, rows), FittedTree.grown(plane, growth.GROWING, rows)
    reasons = [
        explain(grown, leaf, growth.GROWING).stop_reason for leaf in np.flatnonzero(~grown.tree.is_split)
    ]
    assert len(set(reasons)) == 4
    roots = {
        FittedTree.grown(plane, small, bootstrap_rows(24, 0, sample)).tree.feature[0] for sample in range(10)
    }
    cohorts = map(doubt.first_people, doubt.SIZES)
    answers = [
        *(np.flatnonzero(tree.predicted(rows[:3]).argmax(axis=1) != stroke.y[:3]) + 1),
        round(
            max(
                WorkedCut.of(stroke.X[:, 0], stroke.y, cut).information_gain
                for cut in np.unique(stroke.X[:, 0])[:-1]
            ),
            3,
        ),
        round(WorkedCut.of(plane.X[:, 1], plane.y, 64.5).gini_gain, 3),
        reasons.count("everyone here has the same outcome"),
        max(growth.stages(tables.noisy(), by_pruning=False), key=lambda stage: stage.held_out).setting,
        "yes" if len(roots) == 1 else "no",
        round(np.ceil(tree.tree.next_change[0] / 0.005) * 0.005, 3),
        "hurt" if run_experiment(1, 0.9, 200, 1.0, 0.05).advantage.high < 0 else "help",
        LexicoDecisionTreeClassifier(0, [[0, 1]], max_depth=8)
        .fit(diagonal.X[:, :2], diagonal.y)
        .get_n_leaves()
        - 1,
        max(years for years in (1, 3, 5, 8, 10) if first_question(years) == "blood pressure"),
        doubt.SIZES[
            1 + max(i for i, people in enumerate(cohorts) if automatic_root(people) != doubt.TRUE_WAVE)
        ],
    ]
    table = [
        line
        for line in (ROOT / "docs" / "teaching.md").read_text("utf-8").splitlines()
        if line.startswith("|")
    ]
    assert [line.split("|")[-2].strip() for line in table[2:]] == list(map(str, answers))


@pytest.mark.parametrize("criterion", ["entropy", "gini", "gain_ratio"])
def test_the_worked_formulas_agree_with_the_engine(criterion):
    stroke, settings = tables.stroke(), Settings(0, 1, criterion, 1)
    scored = explain(FittedTree.grown(stroke, settings, tables.everyone(stroke)), 0, settings).winner
    worked = WorkedCut.of(stroke.X[:, scored.number], stroke.y, scored.threshold)
    by_hand = {"entropy": worked.information_gain, "gini": worked.gini_gain, "gain_ratio": worked.gain_ratio}[
        criterion
    ]
    assert scored.score == pytest.approx(by_hand)
    assert f"{by_hand:.3f}" in "".join(worked.formulas())
