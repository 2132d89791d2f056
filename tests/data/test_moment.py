"""Nothing from the future: which columns a question may use."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from lexico_core.drafting.outcome_choice import outcome_for

from lexico_core import Study, Workspace, load_table
from lexico_core.data import editing
from lexico_core.data.reading import Table
from lexico_core.study import Outcome
from tests.cohorts import cohort_of, each_person, long, predictors, result, wide
from tests.studies import changed, open_frame


def with_summaries(seed):
    """A long file whose summaries have names that say nothing."""
    rng, frame = np.random.default_rng(seed), long(400, seed=seed)
    onset = each_person(frame, rng.integers(1, 12, 400))
    last = each_person(frame, np.where(rng.random(400) < 0.3, rng.integers(1, 4, 400), 4))
    frame["stroke"] = (frame["visit"] >= onset) * 1
    frame["a1"] = np.where(onset <= 6, "yes", "no")
    frame["a2"] = (last < 4) | each_person(frame, rng.random(400) < 0.1)
    frame["a3"] = last * 365 + each_person(frame, rng.integers(0, 300, 400))
    frame["a4"] = np.where(onset <= 4, onset * 12.0, np.nan)
    frame = frame[frame["visit"] <= last].copy()
    by_person = frame.groupby("pid")
    frame["a5"], frame["a6"] = by_person["bmi"].transform("max"), by_person["crp"].transform("mean").round(2)
    frame["a7"] = (by_person["bmi"].transform("max") >= 30) * 1
    frame["a8"] = by_person["visit"].transform("size")
    frame["a9"] = frame["crp"].where(frame["visit"] == frame["a8"]) * 0 + each_person(frame, rng.random(400))
    frame["first"] = by_person["bmi"].transform("first")
    frame["coin"] = each_person(frame, rng.integers(0, 2, 400))
    frame["height"] = each_person(frame, rng.normal(170, 9, 400).round())
    return frame


@pytest.mark.parametrize("seed", range(4))
def test_summaries_of_the_follow_up_are_known_by_their_values(seed):
    cohort = cohort_of(with_summaries(seed), "stroke_4", ahead=1)
    assert {timing.column for timing in cohort.timeline.held} == {f"a{i}" for i in range(1, 10)}
    assert {"sex", "school", "first", "coin", "height"} <= set(cohort.predictors)


def test_summaries_are_known_by_their_names():
    later = """died Death vital_status ever_stroke everdiab time_to_relapse DaysToDeath os_months futime
        n_visits dropout lost_to_followup bmi_max mean_crp bmi_change weight_final sbp_followup grip_post
        status""".split()
    known = """mother_died ever_smoked time_to_walk years_of_school marital_status postcode postgraduate spo2
        current_smoker drinks_past_30d walk_6min glucose_2h stroke_history income_total vitamin_b12 t4
        several_jobs age_at_baseline""".split()
    noise = np.random.default_rng(0).normal(size=(300, len(later + known))).round(2)
    frame = wide().join(pd.DataFrame(noise, columns=later + known))
    for ahead in (0, 2):
        assert predictors(frame, "ill", ahead=ahead) & {*later, *known} == set(known)


def test_sex_and_a_randomised_arm_stay_though_later_visits_imply_them():
    rng, frame = np.random.default_rng(0), long(400)
    frame["arm"] = each_person(frame, rng.choice(["drug", "placebo"], 400))
    happens = (frame["visit"] > 1) & (rng.random(len(frame)) < 0.4)
    frame["pregnant"], frame["on_drug"] = (
        (happens & (frame["sex"] == "F")) * 1,
        (happens & (frame["arm"] == "drug")) * 1,
    )
    frame = frame[(frame["arm"] == "drug") | (frame["visit"] < 4)]
    assert {"sex", "school", "arm"} <= predictors(frame, "ill")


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
    assert cohort_of(frame, "ill").timeline.held == []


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


def test_a_suggested_or_missed_series_is_cut_at_the_moment_whether_or_not_it_is_accepted():
    frame = wide(n_waves=3, names=("mood", "sleep"), mark="{}").assign(mood=20.5, sleep=7.5)
    frame[["mood", "sleep", "grip3", "grip_y"]] = np.random.default_rng(1).normal(30, 3, (300, 4))
    workspace, study = open_frame(frame.drop(columns="ill"))
    study = replace(study, outcome=Outcome("mood3", "number", ahead=1))
    expected = {
        "age",
        "sex",
        "grip_y",
        *(name + wave for name in ("mood", "sleep") for wave in ("", "1", "2")),
    }
    assert (study.mapping.waves, set(workspace.cohort(study).predictors)) == ((), expected)
    grouped = editing.with_grouping(study.mapping, workspace.drafter.suggestions(study)[0], frame.columns)
    for accepted in (replace(study, mapping=grouped), workspace.with_mapping(study, grouped)):
        assert set(workspace.cohort(accepted).predictors) == expected
    kept = replace(study, mapping=editing.with_kept(study.mapping, ["sleep3"]))
    assert set(workspace.cohort(kept).predictors) == expected | {"sleep3"}


@pytest.mark.parametrize(
    ("mark", "later", "earlier"),
    [
        ("_w{}", ["Grip (wave 4)", "visit3_ldl", "cost_12_months", "hba1c_w9"], ["Grip (wave 1)x", "ldlT2"]),
        ("_199{}", ["income 1994", "wealth2003", "y1993_debt"], ["loan 1992"]),
        ("_month{}", ["qol_1yr", "fall_100d", "pain_12wk"], ["ldl_2wk", "hdl_baseline"]),
    ],
)
def test_a_lone_column_is_dated_by_its_name(mark, later, earlier):
    noise = np.random.default_rng(0).normal(size=(300, len(later + earlier)))
    frame = wide(mark=mark).join(pd.DataFrame(noise, columns=later + earlier))
    assert predictors(frame, "bmi" + mark.format(3), ahead=1) & {*later, *earlier} == set(earlier)


@pytest.mark.parametrize("write", [pyreadstat.write_sav, pyreadstat.write_dta])
def test_a_label_dates_its_column(write, tmp_path):
    labels = {
        "zq": "Grip strength at wave 3",
        "zr": "W4: number of falls",
        "zs": "Height, wave 1",
        "zt": "Stroke during follow-up",
        "zu": "Waist (wave 2)",
    }
    frame = wide().join(pd.DataFrame(np.random.default_rng(0).normal(size=(300, 5)), columns=list(labels)))
    write(frame, tmp_path / "file", column_labels=labels)
    workspace = Workspace(load_table(tmp_path / "file"))
    study = replace(workspace.draft(), outcome=Outcome("bmi_w3", "number", ahead=1))
    assert set(workspace.cohort(study).predictors) & labels.keys() == {"zs", "zu"}


def test_labels_alone_can_make_the_waves():
    frame = wide(n_waves=3).drop(columns="ill")
    labels = dict(zip("ka kb kc kd ke kf".split(), frame.columns[3:], strict=True))
    frame.columns = ["pid", "age", "sex", *labels]
    workspace = Workspace(
        Table(frame, column_labels={k: v.replace("_w", " at wave ") for k, v in labels.items()})
    )
    study = replace(workspace.draft(), outcome=Outcome("kb", "number", ahead=1))
    assert set(workspace.cohort(study).predictors) == {"age", "sex", "ka", "kd"}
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
    assert {timing.reason for timing in grown.cohort(reopened).timeline.held} == {"new"}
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


def test_another_outcome_keeps_how_far_ahead_the_user_predicts():
    workspace, study = open_frame(wide(), "ill")
    before = replace(study.outcome, ahead=2, keep_history=False)
    assert outcome_for(workspace.people(study), study.mapping, "bmi_w4", before) == Outcome(
        "bmi_w4", "number", ahead=2, keep_history=False
    )


def test_a_summary_with_a_few_slips_is_still_a_summary():
    frame = with_summaries(0).rename(columns={"a2": "died", "a4": "age_at_stroke"})
    frame.loc[frame.index[[1, 30]], "a1"], frame.loc[frame.index[[5, 6]], "died"] = "no", [True, False]
    used = predictors(frame, "stroke_4", ahead=1)
    assert [column for column in used if column.startswith(("died", "age_at"))] == []


def test_an_outcome_named_for_a_time_sets_the_moment():
    frame = wide(names=()).rename(columns={"ill": "dead_6_months"})
    frame[["ldl_3_months", "bmi_12_months"]] = np.random.default_rng(1).normal(size=(300, 2))
    assert predictors(frame, "dead_6_months") == {"age", "sex", "ldl_3_months"}


def test_what_is_worked_out_from_later_visits_is_known_by_its_values():
    frame = wide(400)
    bmi = frame.filter(like="bmi")
    frame["step"], frame["slope"] = bmi["bmi_w4"] - bmi["bmi_w3"], (bmi @ [-0.3, -0.1, 0.1, 0.3]).round(2)
    frame["group"] = np.where(bmi["bmi_w1"] - bmi["bmi_w4"] > 1, "responder", "other")
    frame = frame.join(
        bmi.sub(bmi.mean(axis=1), axis=0).round(2).rename(columns=lambda c: c.replace("bmi", "own"))
    )
    assert {c.split("_")[0] for c in predictors(frame, "bmi_w4", ahead=1)} == {
        "bmi",
        "crp",
        "age",
        "sex",
        "ill",
    }


def test_what_exists_only_because_of_the_outcome_is_no_predictor_of_it():
    frame = wide().assign(stent=lambda f: f["age"].where(f["ill"] == 1))
    assert ("stent" in predictors(frame, "ill"), "stent" in predictors(frame, "sex")) == (False, True)
    assert "time" not in predictors(
        wide().rename(columns={"ill": "status"}).assign(time=frame["crp_w1"] ** 2), "status"
    )


@pytest.mark.parametrize("shape", ["wide", "long"])
def test_new_columns_join_a_study_on_their_own_side_of_the_moment(shape):
    whole = wide(n_waves=5) if shape == "wide" else long(n_visits=5)
    before = whole.filter(regex="[^5]$") if shape == "wide" else whole[whole["visit"] < 5]
    workspace, study = open_frame(before, "bmi_w4" if shape == "wide" else "bmi_4")
    grown = open_frame(whole.assign(town=whole["pid"] % 3, died=whole["pid"] % 2))[0]
    cohort = grown.cohort(grown.drafter.with_new_columns(study))
    assert set(cohort.predictors) == {*workspace.cohort(study).predictors, "town"}


def test_a_lone_follow_up_does_not_predict_its_own_baseline():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(200, 4)), columns=["weight", "weight_6m", "bmi", "bmi_6m"])
    assert list(cohort_of(frame, "weight").predictors) == ["bmi"]
