"""Files of trials and registers: which code is the event, when it happened, and who had it already."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from lexico_core import InputError
from lexico_core.drafting.time_choice import as_time
from lexico_core.export.tables import score_table
from tests.studies import changed, open_frame, uploaded, with_unhinted

N = 600


def trial(seed=0):
    """Baseline facts that say nothing, a death, and a second endpoint before it."""
    rng = np.random.default_rng(seed)
    death, relapse, end = rng.exponential(1500, N), rng.exponential(2500, N), rng.uniform(1500, 3000, N)
    followed = np.ceil(np.minimum(death, end))
    baseline = {
        "age": rng.integers(40, 90, N),
        "smoker": rng.integers(0, 2, N),
        "protime": rng.normal(11, 1, N).round(1),
        "tvtime": rng.integers(0, 300, N),
        "optime": rng.integers(30, 240, N),
        "smoker_time": rng.integers(0, 60, N),
    }
    later = {
        "death": (death < end) * 1,
        "futime": followed,
        "flag": (relapse < followed) * 1,
        "clock": np.minimum(np.ceil(relapse), followed),
    }
    return pd.DataFrame(baseline | later), set(baseline)


def timed(frame, event):
    workspace, study = uploaded(frame, event)
    study = replace(study, outcome=as_time(workspace.people(study), study.mapping, study.outcome))
    return workspace, with_unhinted(workspace, study)


@pytest.mark.parametrize(
    "names",
    [
        {},
        {"futime": "dtime", "clock": "rtime", "flag": "recur"},
        {"futime": "TIMEDTH", "clock": "TIMECVD", "flag": "CVD"},
        {"futime": "lenfol", "clock": "ptime", "flag": "pstat"},
        {"futime": "studytime"},
    ],
)
@pytest.mark.parametrize("seed", range(2))
def test_a_second_endpoint_has_a_hint_and_the_score_is_chance(names, seed):
    frame, baseline = trial(seed)
    workspace, study = timed(frame.rename(columns=names), "death")
    assert study.outcome.duration == names.get("futime", "futime")
    assert set(workspace.cohort(study).predictors) == baseline
    assert workspace.compare(study).lexico.scores["c_index"] == pytest.approx(0.5, abs=0.1)


def test_the_second_endpoint_gets_its_own_time():
    frame = trial()[0].rename(columns={"futime": "dtime", "clock": "rtime", "flag": "recur"})
    assert timed(frame, "recur")[1].outcome.duration == "rtime"


@pytest.mark.parametrize(("alive", "dead"), [(1, 2), (2, 1), ("A", "D")])
def test_the_dead_are_the_positive_class_though_they_are_the_commoner(alive, dead):
    frame = trial()[0].drop(columns=["clock", "flag"])
    frame["status"] = np.where(frame.pop("death"), dead, alive)
    assert frame["status"].mode()[0] == dead
    for workspace, study in (open_frame(frame, "status"), timed(frame, "status")):
        assert workspace.cohort(study).outcome.positive_name == str(dead)


def test_codes_from_1_are_asked_about_when_the_times_speak_against_the_guess():
    frame = trial()[0].drop(columns=["clock", "flag"])
    frame["status"] = np.where(frame.pop("death"), np.where(frame.index % 3, 1, 3), 2)
    frame = frame[(frame["status"] != 3) | (frame.index % 2 == 0)]
    workspace, study = timed(frame, "status")
    with pytest.raises(InputError, match="is the event"):
        workspace.cohort(study)
    assert workspace.cohort(changed(study, "outcome", positive="1")).outcome.competing == ("3",)


def test_died_coded_1_and_2_is_asked_about_unless_2_has_the_shorter_times():
    frame = trial()[0].drop(columns=["clock", "flag", "death"])
    workspace, study = timed(frame.assign(died=1 + frame.index % 2), "died")
    with pytest.raises(InputError, match="is the event"):
        workspace.cohort(study)


def test_quitting_for_good_does_not_turn_smoking_round():
    quits_at = np.random.default_rng(0).choice([0, 2, 3, 9], N, p=[0.7, 0.05, 0.05, 0.2])
    frame = pd.DataFrame({f"smoker_w{wave}": np.where(wave < quits_at, 1, 2) for wave in (1, 2, 3)})
    workspace, study = open_frame(frame, "smoker_w3")
    assert (workspace.cohort(study).outcome.positive_name, len(workspace.cohort(study).y)) == ("1", N)


@pytest.mark.parametrize("outcome", ["hamd_change", "responder"])
def test_a_change_is_not_predicted_from_the_score_that_it_is_made_of(outcome):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {f"{name}_{at}": rng.normal(24, 4, N) for name in ("hamd", "bmi") for at in ("pre", "post")}
    )
    change = frame["hamd_post"] - frame["hamd_pre"]
    workspace, study = open_frame(frame.assign(hamd_change=change, responder=(change < -3) * 1), outcome)
    assert set(workspace.cohort(study).predictors) == {"hamd_pre", "bmi_pre"}


@pytest.mark.parametrize(
    ("household", "weight"), [("hidp", "indinus_lw"), ("hid", "phrf"), ("psu", "pweight")]
)
def test_a_household_panel_keeps_its_design(household, weight):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"pid": np.arange(300).repeat(3), "syear": np.tile([2001, 2002, 2003], 300)})
    frame[household], frame[weight] = frame["pid"] // 3, rng.uniform(0.5, 2, 300).repeat(3)
    workspace, study = open_frame(frame.assign(ill=rng.integers(0, 2, 900)), "ill_2003")
    assert (study.design.cluster, study.design.weight) == (household, weight)
    assert workspace.cohort(study).predictors == ["ill_2001", "ill_2002"]


def test_emigration_is_censoring():
    frame = trial()[0]
    frame["status"] = np.where(frame.pop("death"), "Died", np.where(frame.index % 2, "Emigrated", "Alive"))
    workspace, study = timed(frame, "status")
    assert workspace.cohort(study).outcome.competing == ()


@pytest.mark.parametrize(("yes", "no"), [(1, 2), (2, 1)])
def test_the_code_that_never_goes_away_is_the_disease(yes, no):
    rng = np.random.default_rng(0)
    onset = rng.integers(0, 5, N)
    frame = pd.DataFrame({f"bmi_w{wave}": rng.normal(size=N) for wave in (1, 2, 3)})
    frame = frame.assign(**{f"diab_w{wave}": np.where(onset <= wave, yes, no) for wave in (1, 2, 3)})
    workspace, study = open_frame(frame, "diab_w3")
    cohort = workspace.cohort(study)
    assert (cohort.outcome.positive_name, len(cohort.y)) == (str(yes), (onset > 2).sum())


def test_an_event_has_the_time_of_its_own_interval_though_follow_up_goes_on():
    rng = np.random.default_rng(0)
    first = rng.integers(0, 7, 200)
    rows = pd.DataFrame({"id": np.arange(200).repeat(5), "month": np.tile(np.arange(5) * 12, 200)})
    rows = rows.assign(stop=rows["month"] + 12, sbp=rng.normal(size=1000))
    rows["stroke"] = (rows["month"] == 12 * first.repeat(5)) * 1
    workspace, study = open_frame(rows, "stroke_48")
    cohort = workspace.cohort(changed(study, "outcome", task="time", duration="stop_48", ahead=3))
    at_risk = first[first > 0]  # at month 12
    np.testing.assert_array_equal(cohort.y["event"], at_risk < 5)
    np.testing.assert_array_equal(cohort.y["time"], 12 * np.minimum(at_risk, 4))


def predictors_of(frame, event):
    workspace, study = open_frame(frame, event)
    return set(workspace.cohort(study).predictors)


@pytest.mark.parametrize("name", ["cvd_cause", "cvddth", "CHDMORT", "fatal_mi"])
def test_one_cause_of_death_among_many_is_no_predictor_of_death(name):
    frame, baseline = trial()
    frame[name] = frame["death"] * (np.arange(N) % 6 == 0)
    frame["father_died"] = np.arange(N) % 2
    assert predictors_of(frame, "death") == baseline | {"father_died"}


def with_prevalent(then, names=("prev_chd", "inc_chd")):
    """`then` is the outcome of those who had it at the start. Nothing else says anything."""
    rng = np.random.default_rng(0)
    had_it, new = rng.random(2000) < 0.3, rng.random(2000) < 0.3
    columns = had_it * 1, np.where(had_it, new if then is None else then, new) * 1
    return pd.DataFrame({"age": rng.integers(40, 90, 2000), **dict(zip(names, columns, strict=True))})


@pytest.mark.parametrize("then", [0, 1])
@pytest.mark.parametrize(
    "names",
    [
        ("prev_chd", "inc_chd"),
        ("PREVHYP", "HYPERTEN"),
        ("PREVCHD", "ANYCHD"),
        ("PREVSTRK", "STROKE"),
        ("chd_baseline", "chd_incident"),
        ("chd_prev", "chd_inc"),
        ("gout", "incident_gout"),
        ("hx_stroke", "stroke_5y_risk"),
    ],
)
def test_people_whose_outcome_is_settled_at_the_start_are_left_out(then, names):
    frame = with_prevalent(then, names)
    workspace, study = open_frame(frame, names[1])
    assert len(workspace.cohort(study).y) == (frame[names[0]] == 0).sum()
    assert workspace.compare(study).lexico.scores["auc"] == pytest.approx(0.5, abs=0.07)
    assert len(workspace.cohort(changed(study, "outcome", incident=False)).y) == 2000


def test_they_are_left_out_of_a_time_to_the_event_too():
    frame = with_prevalent(1)
    frame["futime"] = np.where(frame["prev_chd"], 0, np.arange(2000) % 700 + 1)
    workspace, study = timed(frame, "inc_chd")
    assert len(workspace.cohort(study).y) == (frame["prev_chd"] == 0).sum()


def test_a_new_person_who_had_it_already_gets_a_remark():
    frame = with_prevalent(0)
    workspace, study = open_frame(frame, "inc_chd")
    remarks = score_table(workspace, study, workspace.table)["remark"]
    assert remarks.str.startswith("had the outcome").tolist() == (frame["prev_chd"] == 1).tolist()
    without = open_frame(frame.drop(columns="prev_chd"))[0].table
    assert set(score_table(workspace, study, without)["remark"]) == {""}


def test_people_who_can_have_it_again_stay_until_new_cases_are_asked_for():
    frame = with_prevalent(None)
    workspace, study = open_frame(frame, "inc_chd")
    assert len(workspace.cohort(study).y) == 2000
    assert len(workspace.cohort(changed(study, "outcome", incident=True)).y) == (frame["prev_chd"] == 0).sum()


@pytest.mark.parametrize("names", [("black", "heart_attack"), ("prevent", "event"), ("prior_mi", "dementia")])
def test_a_likeness_of_letters_is_no_history(names):
    assert open_frame(with_prevalent(0, names), names[1])[1].question.prevalent is None


@pytest.mark.parametrize("shape", ["long", "wide"])
def test_numbered_visits_end_when_the_files_own_clock_says(shape):
    """People come back after a heart attack, so attendance cannot tell when the visit was."""
    rng = np.random.default_rng(0)
    attack = np.ceil(rng.exponential(9000, N))
    people = pd.DataFrame({"id": np.arange(N), "mi": (attack < 8000) * 1, "futime": np.minimum(attack, 8000)})
    visits = people.merge(pd.DataFrame({"period": [1, 2, 3]}), how="cross")
    visits["time"] = (visits["period"] - 1) * rng.integers(2000, 2200, len(visits))
    visits["statin"] = ((visits["time"] > visits["futime"]) | (rng.random(len(visits)) < 0.1)) * 1
    frame = visits
    if shape == "wide":
        grid = visits.pivot(index="id", columns="period", values=["time", "statin"])
        frame = people.join(grid.set_axis([f"{name}_w{wave}" for name, wave in grid], axis=1))
    workspace, study = timed(frame, "mi")
    assert len(workspace.cohort(study).y) == (attack > 4400).sum()
    assert workspace.compare(study).lexico.scores["c_index"] == pytest.approx(0.5, abs=0.12)
