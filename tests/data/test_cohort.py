from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from lexico_core import InputError, Workspace, open_example, simulate_cohort
from lexico_core.analysis.overview import course, giveaways, missingness
from lexico_core.cohort.coding import detect_coding
from lexico_core.data import editing
from lexico_core.data.reading import Table
from lexico_core.data.waves import group_by_pattern
from lexico_core.present.notes import why_ignored
from lexico_core.reasons import Why
from lexico_core.study import ColumnMapping, Variable
from tests.studies import changed, open_frame


def panel(n=60, **more):
    rng = np.random.default_rng(0)
    columns = {
        f"{name}_w{wave}": rng.normal(size=n).round(2) for name in ("bmi", "pain") for wave in (1, 2, 3)
    }
    return pd.DataFrame(columns | {"age": rng.integers(50, 60, n)} | more)


def columns_of(workspace, study):
    return list(dict.fromkeys(feature.column for feature in workspace.cohort(study).features))


def test_waves_after_the_outcome_are_never_predictors():
    workspace, study = open_frame(panel(grip_w3=np.arange(60) % 7, grip2_w4=np.arange(60) % 5), "pain_w2")
    study = changed(study, "outcome", ahead=0)
    assert columns_of(workspace, study) == ["bmi_w1", "bmi_w2", "pain_w1", "age"]
    assert columns_of(workspace, changed(study, "outcome", ahead=1)) == ["bmi_w1", "pain_w1", "age"]
    assert columns_of(workspace, changed(study, "outcome", keep_history=False)) == ["bmi_w1", "bmi_w2", "age"]
    question = (
        "Predicts pain at wave 2, using 2 attributes measured from wave 1 to wave 2 and 1 static column."
    )
    assert workspace.cohort(study).question == question


def test_a_cut_a_positive_class_and_people_without_an_outcome():
    frame = panel(grade=np.tile([1, 2, 3, 3, np.nan], 12))
    workspace, study = open_frame(frame, "grade")
    assert workspace.cohort(study).classes == ("1", "2", "3")
    assert workspace.cohort(study).flow == (
        ("In the data", 60),
        ("No outcome", 12),
        ("Not seen at wave 3", 0),
    )
    known = frame["grade"].dropna()
    cut = workspace.cohort(changed(study, "outcome", task="cut", cut=2))
    assert (cut.classes, list(cut.y)) == (("below 2", "2 or more"), list(known >= 2))
    one = workspace.cohort(changed(study, "outcome", task="one_class", positive="2"))
    assert (one.classes, list(one.y)) == (("not 2", "2"), list(known == 2))


def test_what_starts_ignored_and_why():
    numbers = np.arange(60)
    more = {
        "patient_id": numbers * 7 % 61,
        "seq": numbers + 1,
        "comment": [f"note {i}" for i in numbers],
        "same": 1,
        "blank": np.nan,
    }
    assert why_ignored(open_frame(panel(**more), "age")[1].mapping) == {
        "patient_id": "identifies a person",
        "seq": "an id or a row number",
        "comment": "free text, or too many categories",
        "same": "the same for everyone",
        "blank": "empty",
    }


def coded(columns, labels=None, **treatment):
    frame = pd.DataFrame(columns)
    variable = Variable("v", tuple(frame))
    mapping = editing.with_treatment(ColumnMapping(), "v", **treatment)
    coding = detect_coding(Table(frame, value_labels=labels or {}), variable, mapping)
    return (
        coding.kind,
        coding.levels,
        [np.nan_to_num(coding.numbers(frame[name]), nan=-1).tolist() for name in frame],
    )


def test_kinds_are_detected_and_can_be_changed():
    health = {"a": ["Good", "poor", None, "good"], "b": ["fair", "good", "good", "poor"]}
    assert coded(health) == ("ordered", ("poor", "fair", "good"), [[2, 0, -1, 2], [1, 2, 2, 0]])
    assert coded(health, kind="unordered", order=("good",))[:2] == ("unordered", ("good", "poor", "fair"))
    assert coded({"a": ["AA", "Aa", "aa", "None"]})[:2] == ("unordered", ("AA", "Aa", "aa", "None"))
    assert coded({"a": [1, 5, 99, 7]}) == ("numeric", (), [[1, 5, 99, 7]])
    assert coded({"a": [1, 5, 99, 7]}, missing_codes=("99.0",)) == ("numeric", (), [[1, 5, -1, 7]])
    assert coded({"a": [10, 2, 3, 2]}, kind="unordered") == ("unordered", ("2", "3", "10"), [[2, 0, 1, 0]])


def test_value_labels_hold_across_an_attributes_waves():
    labels = {"a": {1.0: "single", 2.0: "married", 3.0: "widowed"}}
    labelled = pd.Categorical(["single", "married", "widowed"])
    assert coded({"a": labelled, "b": [3.0, 3, 1]}, labels)[1:] == (
        ("single", "married", "widowed"),
        [[0, 1, 2], [2, 2, 0]],
    )
    assert coded({"a": labelled, "b": [3.0, 7, 1]}, labels) == ("numeric", (), [[1, 2, 3], [3, 7, 1]])
    assert coded({"a": labelled, "b": [3.0, 3, 1]}, labels, missing_codes=("3",))[2] == [
        [0, 1, -1],
        [-1, -1, 0],
    ]


def test_an_encoded_category_keeps_its_wave_and_its_gaps():
    jobs = {f"job_w{wave}": np.roll(np.tile(["a", "b", "c", None], 15), wave) for wave in (1, 3)}
    workspace, study = open_frame(panel(**jobs), "age")
    cohort = workspace.cohort(study)
    group = next(g for g in cohort.groups() if cohort.features[max(g)].label == "job: b")
    assert [None if index < 0 else cohort.features[index].column for index in group] == [
        "job_w1",
        None,
        "job_w3",
    ]
    np.testing.assert_array_equal(cohort.X[:4, group[0]], [np.nan, 0, 1, 0])
    names, grid = missingness(cohort)
    np.testing.assert_array_equal(grid[names.index("job")], [0.25, np.nan, 0.25, np.nan])


def test_a_column_that_gives_the_outcome_away_is_found():
    frame = simulate_cohort(600).frame
    workspace, study = open_frame(frame, "heart_disease")
    assert giveaways(workspace.cohort(study)) == []
    frame["ward"] = np.where(
        frame["heart_disease"] == "yes", np.tile(["A", "C"], 300), np.tile(["B", "D"], 300)
    )
    workspace, study = open_frame(frame, "heart_disease")
    assert {found.variable for found in giveaways(workspace.cohort(study))} == {"ward"}


def test_the_grid_can_be_edited():
    columns = ["r1bmi", "r2bmi", "r10bmi", "r2cesd", "r10cesd", "bmi"]
    mapping = editing.with_grouping(ColumnMapping(), group_by_pattern("r{wave}{name}", columns), columns)
    assert mapping.attributes == (
        Variable("bmi (2)", ("r1bmi", "r2bmi", "r10bmi")),
        Variable("cesd", (None, "r2cesd", "r10cesd")),
    )
    assert editing.reversed_waves(mapping).attributes[1].columns == ("r10cesd", "r2cesd", None)
    moved = editing.with_attributes(
        mapping, [mapping.attributes[0], Variable("cesd", ("r1bmi", "r2cesd", None))], columns
    )
    assert [a.columns[0] for a in moved.attributes] == [None, "r1bmi"]
    ignoring = editing.with_ignored(mapping, ["cesd"], "no")
    renamed = editing.with_attributes(
        ignoring, [mapping.attributes[0], replace(mapping.attributes[1], name="mood")], columns
    )
    assert renamed.ignored == (("mood", Why("chosen", "no")),)
    assert list(dict(editing.without_wave(mapping, mapping.waves[-1]).ignored)) == ["r10bmi", "r10cesd"]
    with pytest.raises(InputError, match="name of its own"):
        editing.with_wave_renamed(mapping, mapping.waves[0], mapping.waves[1])


def test_the_simulation_is_seeded_and_its_truth_shows():
    simulation = simulate_cohort(4000, true_wave=2, correlation=0.3, dropout=0)
    assert simulation.frame.equals(simulate_cohort(4000, true_wave=2, correlation=0.3, dropout=0).frame)
    workspace = Workspace(Table(simulation.frame))
    fitted = workspace.fitter.lexico(changed(workspace.draft(), "settings", threshold_gain=0))
    assert {fitted.cohort.features[column].column for column in fitted.tree.uses()[1]} <= set(
        simulation.causes
    )
    means, _ = course(fitted.cohort, fitted.cohort.groups()[0])
    np.testing.assert_allclose(
        means, simulation.frame.groupby("heart_disease")[simulation.groups["blood_pressure"]].mean()
    )


@pytest.mark.parametrize(
    ("key", "in_file", "analysed"), [("ageing", 5000, 4166), ("wages", 545, 545), ("liver", 312, 260)]
)
def test_each_example_opens_on_trees_that_differ_for_recency(key, in_file, analysed):
    workspace, study = open_example(key)
    comparison = workspace.compare(study)
    assert (comparison.cohort.flow[0][1], len(comparison.cohort.y)) == (in_file, analysed)
    assert "recency" in {difference.cause for difference in comparison.differences}
    assert key != "wages" or comparison.cohort.y.sum() == 143
