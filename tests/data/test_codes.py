"""Codes and words are not values, and values are not codes."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from lexico_core import Workspace, load_table
from lexico_core.data import editing
from lexico_core.data.amounts import amounts_of
from lexico_core.data.reading import Table
from lexico_core.drafting.codes import find_codes
from lexico_core.present.notes import catches
from lexico_core.study import Outcome
from pages.shared.typed import codes_in
from tests.cohorts import cohort_of, result, wide
from tests.studies import changed, open_frame, with_unhinted

RNG = np.random.default_rng(0)
BMI, LIKERT, AGE = RNG.normal(27, 4, 400).round(1), RNG.integers(1, 6, 400), RNG.integers(50, 86, 400)
COUNT, FLAG = RNG.poisson(2, 400), RNG.integers(0, 2, 400)


def found(values, codes=(), name="x", times=12):
    column = pd.Series([*values, *np.repeat(np.array(codes, dtype=object), times)]).infer_objects()
    codes = find_codes(Table(column.to_frame(name)), name, [name])
    return sorted(codes.gaps), sorted(codes.doubtful)


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        (BMI, [-1]),
        (BMI, [-9, -8, -2, -1]),
        (BMI, [97, 98, 99]),
        (BMI, [99.9]),
        (BMI * 5, [997, 999]),
        (BMI - 27, [-999]),
        (BMI - 27, [-99, 999]),
        (AGE, [99]),
        (AGE, [-7, 999]),
        (LIKERT, [-1]),
        (LIKERT, [77, 88, 99]),
        (LIKERT - 3, [-9]),
        (COUNT, [-9, -8, -1]),
        (FLAG, [-9]),
        (FLAG, [9]),
        (FLAG + 1, [8, 9]),
        (np.abs(BMI - 27).round(1), [-1, -2]),
        (COUNT * 1200, [-2, -1]),
        (np.where(FLAG, "yes", "no"), ["-9", "Refused", "don't know"]),
        (LIKERT.astype(str), ["not done", "typo"]),
    ],
)
def test_a_code_that_stands_apart_is_a_gap(values, codes):
    assert found(values, codes) == (sorted(map(str, codes)), [])


@pytest.mark.parametrize(
    "values",
    [
        RNG.integers(-9, 10, 400),
        np.clip(np.rint(RNG.normal(0, 4, 120)), -9, 12),
        np.r_[RNG.normal(0, 3, 400).round(1), -9],
        RNG.integers(1, 100, 400),
        RNG.choice([5, 25, 50, 75, 99], 400),
        RNG.integers(90, 100, 400),
        np.r_[RNG.integers(60, 97, 400), 99, 98],
        RNG.integers(80, 190, 400),
        RNG.choice([-2, -1, 0, 2, 3, 4, 8], 400),
        LIKERT - 3,
        FLAG * 2 - 1,
        RNG.integers(-1, 2, 400),
        RNG.integers(0, 10, 400),
        np.r_[COUNT % 5, 9],
        np.r_[RNG.integers(100, 900, 50), 999],
        RNG.choice(["accepted", "refused", "pending"], 400),
        RNG.choice(["1", "2", "3a", "3b"], 400),
    ],
)
def test_a_value_that_only_looks_like_a_code_stays_unquestioned(values):
    assert found(values) == ([], [])


def test_zero_is_a_code_only_where_the_measure_cannot_be_zero():
    assert (found(BMI, [0], "bmi"), found(BMI, [0], "grade")) == ((["0"], []), ([], []))


def test_a_result_beyond_the_assay_sorts_at_that_end():
    assert amounts_of(["<LOD", "0.2", "9", ">ULOQ"]) == {"<LOD": 0.19, "0.2": 0.2, "9": 9, ">ULOQ": 9.1}


def test_a_name_can_vouch_for_a_value():
    assert found([0, 1, 2, 3] * 20, [-9], "weight_change") == found(AGE, [99], "percentile") == ([], [])


@pytest.mark.parametrize(
    ("values", "code"),
    [(COUNT, -1), (LIKERT, 9), (np.r_[AGE, np.arange(86, 106)], 99), (np.r_[AGE, 90, 93, 95], 99)],
)
def test_where_it_cannot_be_told_it_is_asked(values, code):
    assert found(values, [code]) == ([], [str(code)])


def test_codes_give_the_trees_of_a_file_with_gaps_and_are_undone_in_one_step():
    frame, rng = wide(), np.random.default_rng(1)
    gaps = pd.DataFrame(rng.random(frame.shape) < 0.1, columns=frame.columns).assign(pid=False, sex=False)
    workspace, study = open_frame(frame.mask(gaps, -9), "ill")
    assert result(workspace, study) == result(*open_frame(frame.mask(gaps), "ill"))
    (catch,) = catches(workspace.table, workspace.people(study), study)
    assert (catch.code, catch.state, sum(catch.cells.values())) == ("-9", "found", gaps.sum().sum())
    undone = replace(study, mapping=editing.with_code(study.mapping, catch.cells, "-9", is_gap=False))
    assert workspace.cohort(undone).classes == ("-9", "0", "1")


@pytest.mark.parametrize("code", [-1, 9, 99, "refused", "unknown"])
def test_no_code_becomes_a_class_unasked(code):
    frame = wide().astype({"ill": object})
    frame.loc[:19, "ill"] = code
    cohort = cohort_of(frame, "ill")
    assert (cohort.classes, dict(cohort.flow)["No outcome"]) == (("0", "1"), 20)


def test_a_label_marks_a_code_but_not_the_end_of_a_scale(tmp_path):
    frame = pd.DataFrame(
        {
            "bmi": np.r_[BMI[:-20], [99] * 20],
            "pain": np.r_[RNG.integers(0, 11, 380), [88] * 20],
            "age": np.r_[AGE[:-20], [99] * 20],
            "health": np.r_[LIKERT[:-20] % 3 + 1, [8] * 20],
            "ill": np.r_[FLAG[:-20], [3] * 20],
        }
    ).astype(float)
    labels = {
        "bmi": {99: "Not weighed"},
        "pain": {0: "none", 10: "worst", 88: "proxy interview"},
        "age": {99: "99 or older"},
        "health": {1: "poor", 2: "fair", 3: "good", 8: "Don't know"},
        "ill": {0: "no", 1: "yes", 3: "Refused"},
    }
    pyreadstat.write_sav(
        frame.iloc[::-1].assign(ill=frame["ill"].to_numpy()), tmp_path / "f.sav", variable_value_labels=labels
    )
    workspace = Workspace(load_table(tmp_path / "f.sav"))
    study = changed(replace(workspace.draft(), outcome=Outcome("ill")), "mapping", in_file_order=True)
    cohort = workspace.cohort(with_unhinted(workspace, study))
    assert (cohort.classes, cohort.features[3].coding.levels) == (("no", "yes"), ("poor", "fair", "good"))
    np.testing.assert_array_equal(cohort.X[0], [np.nan, np.nan, 99, np.nan])
    assert (np.nanmin(cohort.X[:, 1]), np.nanmax(cohort.X[:, 1])) == (0, 10)


def test_limits_keep_their_order_among_the_numbers():
    written = [
        "-1",
        "< 0",
        "0",
        "<0.5",
        "0.5",
        "79",
        "80+",
        "81",
        "160",
        "> 160",
        "161",
        "1e9",
        ">1000000000",
    ]
    assert (np.diff(np.float32(list(amounts_of(written).values()))) > 0).all()
    table = load_table("n;crp\n1;<0,5\n2;1.234,5\n3;≥ 3\n4;0,5\n".encode())
    assert list(amounts_of(table.frame["crp"]).values()) == [0.49, 1234.5, 3, 0.5]


@pytest.mark.parametrize("decimal", [".", ","])
def test_a_stray_word_never_costs_a_variable(decimal):
    frame = wide(60)
    written = frame.astype(str).replace(r"\.", decimal, regex=True)
    written.loc[:2, "bmi_w2"] = ["not done", f"<10{decimal}5", "see notes"]
    written.loc[0, "age"] = "90+"
    workspace = Workspace(load_table(written.to_csv(index=False, sep=";").encode()))
    cohort = workspace.cohort(workspace.draft())
    columns = dict(zip([feature.column for feature in cohort.features], cohort.X.T, strict=True))
    np.testing.assert_array_equal(columns["bmi_w2"], [np.nan, 10.49, np.nan, *frame["bmi_w2"][3:]])
    np.testing.assert_array_equal(columns["age"], [90, *frame["age"][1:]])


def test_typed_codes_are_parted_by_commas_or_spaces():
    assert codes_in("-9 999") == ("-9", "999")
    assert codes_in(" -9; not done,refused -8 ") == ("-9", "not done", "refused", "-8")
