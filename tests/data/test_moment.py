"""Nothing from the future: which columns a question may use."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from lexico_core import InputError, Study, Workspace
from lexico_core.data import editing
from lexico_core.data.reading import Table
from lexico_core.study import Outcome
from tests.cohorts import cohort_of, each_person, long, predictors, result, wide
from tests.studies import changed, open_frame, uploaded


@pytest.mark.parametrize("seed", range(5))
def test_honest_columns_are_not_doubted(seed):
    rng, frame = np.random.default_rng(seed), long(250, seed=seed)
    frailty = rng.normal(size=250)
    honest = {
        f"item{letter}": (frailty + rng.normal(size=250) * 1.5 > cut) * 1
        for letter, cut in zip("abcdefgh", np.linspace(-3, 3, 8), strict=True)
    }
    honest |= {"score": (frailty + rng.normal(size=250)).round(2), "region": rng.choice(list("NSEW"), 250)}
    frame = frame.assign(**{name: each_person(frame, values) for name, values in honest.items()})
    frame["falls"] = (each_person(frame, frailty) + rng.normal(size=len(frame)) > 1) * 1
    frame = frame[
        frame["visit"] <= each_person(frame, np.clip(np.rint(4 - frailty + rng.normal(size=250) * 1.5), 1, 4))
    ]
    assert cohort_of(frame, "ill").timeline.waiting == []


@pytest.mark.parametrize("name", ["n", "Unnamed: 0", "whatever"])
@pytest.mark.parametrize("order", ["pid", "visit", "crp"])
def test_row_numbers_of_a_long_file_are_no_predictors(name, order):
    frame = long().sample(frac=0.8, random_state=0).sort_values([order, "visit"])
    frame.insert(0, name, np.arange(len(frame)) * 3 + 7)
    assert not any(column.startswith(f"{name}_") for column in predictors(frame, "ill"))


def test_a_row_that_tells_of_the_next_visit_is_no_predictor():
    rng, frame = np.random.default_rng(0), long()
    frame = frame[frame["visit"] <= each_person(frame, rng.integers(1, 8, 300))].copy()
    last = frame.groupby("pid")["visit"].transform("max")
    frame["left"], frame["gone"] = last - frame["visit"], ((last == frame["visit"]) & (frame["ill"] == 1)) * 1
    assert {column.split("_")[0] for column in predictors(frame, "ill", ahead=1)} == {
        "bmi",
        "crp",
        "sex",
        "school",
    }


@pytest.mark.parametrize(
    ("mark", "later", "earlier"),
    [
        ("_w{}", ["Grip (wave 4)", "visit3_ldl", "cost_12_months", "hba1c_w9"], ["Grip (wave 1)x", "ldlT2"]),
        ("_199{}", ["income 1994", "wealth2003", "y1993_debt"], ["loan 1992"]),
        ("_month{}", ["qol_1yr", "fall_100d", "pain_12wk"], ["ldl_month2", "hdl_baseline"]),
    ],
)
def test_a_lone_column_is_dated_by_its_name(mark, later, earlier):
    noise = np.random.default_rng(0).normal(size=(300, len(later + earlier)))
    frame = wide(mark=mark).join(pd.DataFrame(noise, columns=later + earlier))
    assert predictors(frame, "bmi" + mark.format(3), ahead=1) & {*later, *earlier} == set(earlier)


def test_labels_alone_can_make_the_waves():
    frame = wide(n_waves=3).drop(columns="ill")
    labels = dict(zip("ka kb kc kd ke kf".split(), frame.columns[3:], strict=True))
    frame.columns = ["pid", "age", "sex", *labels]
    workspace = Workspace(
        Table(frame, column_labels={k: v.replace("_w", " at wave ") for k, v in labels.items()})
    )
    study = replace(workspace.draft(), outcome=Outcome("kb", "number"))
    assert set(workspace.cohort(study).predictors) == {"age", "sex"}
    assert workspace.drafter.suggestions(study)[0].groups == {
        "bmi": ["ka", "kb", "kc"],
        "crp": ["kd", "ke", "kf"],
    }


@pytest.mark.parametrize("shape", ["wide", "long"])
def test_a_study_uses_only_the_columns_that_it_knew(shape):
    whole = wide(n_waves=5) if shape == "wide" else long(n_visits=5)
    before = whole.filter(regex="[^5]$") if shape == "wide" else whole[whole["visit"] < 5]
    workspace, study = open_frame(before, "ill")
    grown = open_frame(whole.assign(extra=whole["ill"] + whole["pid"] % 2))[0]
    reopened = Study.from_json(study.to_json())
    assert result(grown, reopened) == result(workspace, study)
    assert len(grown.timeline(reopened).waiting) == 3
    columns = grown.people(reopened).table.frame.columns
    placed = editing.with_grouping(reopened.mapping, grown.drafter.suggestions(reopened)[0], columns)
    cohort = grown.cohort(grown.with_mapping(reopened, placed))
    assert (len(cohort.waves), len(cohort.groups()), "extra" in cohort.predictors) == (5, 2, False)


def messy_long(seed):
    rng, frame = np.random.default_rng(seed), long(240, 5, seed)
    frame["job"] = rng.choice(["clerk", "nurse", "Nurse", "farmer"], len(frame))
    frame["smokes"] = rng.integers(0, 2, len(frame))
    frame["lab"] = np.where(rng.random(len(frame)) < 0.1, "<0.5", frame["crp"] + 1)
    frame["school"] = frame["school"].mask(rng.random(len(frame)) < 0.3)
    frame["bmi"] = frame["bmi"].mask(rng.random(len(frame)) < 0.1, -9)
    frame["ill"] = (frame["crp"] + rng.normal(size=len(frame)) > 3) * 1
    return frame.sample(frac=0.8, random_state=seed)


@pytest.mark.parametrize("seed", range(8))
def test_changing_or_deleting_later_facts_of_a_long_file_changes_nothing(seed):
    rng, frame = np.random.default_rng(seed), messy_long(seed)
    workspace, study = open_frame(frame, "ill_5", max_depth=4)
    study = changed(study, "outcome", ahead=2)
    later, other = frame["visit"] > 3, frame.copy()
    for column, values in {
        "job": ["pilot", "Nurse", "NURSE", None],
        "smokes": [0, 2, 7],
        "lab": ["lost", "1.5"],
        "school": [np.nan, 30],
        "sex": ["X", None],
        "bmi": [np.nan, -3.5],
        "crp": [np.nan],
    }.items():
        other.loc[later, column] = (
            pd.Series(values).sample(later.sum(), replace=True, random_state=seed).array
        )
    other = other[(other["visit"] != 4) | (rng.random(len(other)) < seed % 2 * 0.5)]
    assert result(open_frame(other)[0], study) == result(workspace, study)


@pytest.mark.parametrize("seed", range(8))
def test_changing_or_deleting_later_facts_of_a_wide_file_changes_nothing(seed):
    rng, frame = np.random.default_rng(seed), wide(seed=seed, names=("bmi", "crp", "job", "flag"))
    for wave in range(1, 5):
        frame[f"job_w{wave}"], frame[f"flag_w{wave}"] = rng.choice(["a", "b"], 300), rng.integers(0, 2, 300)
        frame.loc[rng.random(300) < 0.25, frame.columns.str.endswith(f"w{wave}")] = np.nan
    frame["died"] = rng.integers(0, 2, 300)
    workspace, study = open_frame(frame, "ill", max_depth=4)
    study = changed(study, "outcome", ahead=2)
    other = frame.assign(
        job_w3="c", flag_w3=rng.integers(0, 9, 300), bmi_w3="lost", crp_w3=np.nan, died=frame["ill"]
    )
    other = other.drop(columns=["bmi_w4", "crp_w4", "job_w4", "flag_w4"][: seed % 5])
    assert result(open_frame(other)[0], study) == result(workspace, study)


def test_what_exists_only_because_of_the_outcome_is_no_predictor_of_it():
    frame = wide().assign(stent=lambda f: f["age"].where(f["ill"] == 1))
    assert ("stent" in predictors(frame, "ill"), "stent" in predictors(frame, "sex")) == (False, True)
    assert "time" not in predictors(
        wide().rename(columns={"ill": "status"}).assign(time=frame["crp_w1"] ** 2), "status"
    )


@pytest.mark.parametrize("frame", [wide(), long()], ids=["wide", "long"])
def test_an_outcome_in_the_grid_is_predicted_from_earlier_waves_unless_its_own_is_asked_for(frame):
    for ahead, n_waves in ((None, 3), (0, 4), (2, 2)):
        workspace, study = uploaded(frame, "bmi", ahead=ahead)
        assert (workspace.cohort(study).outcome_name[-1], len(workspace.cohort(study).waves)) == (
            "4",
            n_waves,
        )


def test_an_outcome_that_few_reach_is_taken_at_an_earlier_wave():
    frame = long(150, 6)
    frame = frame[frame["visit"] <= each_person(frame, [6] * 6 + [5] * 20 + [4] * 124)]
    workspace, study = uploaded(frame, "crp")
    assert (workspace.cohort(study).outcome_name, len(workspace.cohort(study).y)) == ("crp at visit 4", 150)
    assert uploaded(frame.drop(columns="ill"))[1].outcome.column == "crp_4"


def test_an_outcome_named_for_a_time_is_predicted_from_before_it():
    frame = wide(mark="_month{}").rename(columns={"ill": "ill_10_weeks"})
    assert cohort_of(frame, "ill_10_weeks").waves == ("month 1", "month 2")


def test_predicting_ahead_without_waves_is_an_error():
    with pytest.raises(InputError, match="needs waves"):
        cohort_of(wide(names=()), "ill", ahead=1)


def test_a_column_that_the_file_has_gained_is_read_with_its_codes_once_it_is_placed():
    study = open_frame(wide(), "ill")[1]
    grown = uploaded(wide().assign(pulse=np.where(np.arange(300) % 9, np.arange(300) % 40 + 50, -9)))[0]
    study = grown.with_mapping(study, editing.with_kept(study.mapping, ["pulse"]))
    assert np.nanmin(grown.cohort(study).values_in("pulse")) == 50
