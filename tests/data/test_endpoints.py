"""Files of trials and registers: which code is the event, when it happened, and what else came later."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from lexico_core.drafting.outcome_choice import with_proposed_moment

from lexico_core import InputError
from lexico_core.drafting.time_choice import as_time
from lexico_core.export.tables import score_table
from tests.studies import changed, open_frame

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
    workspace, study = open_frame(frame, event)
    return workspace, replace(study, outcome=as_time(workspace.people(study), study.mapping, study.outcome))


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
def test_a_second_endpoint_is_no_predictor_and_the_score_is_chance(names, seed):
    frame, baseline = trial(seed)
    workspace, study = timed(frame.rename(columns=names), "death")
    assert study.outcome.duration == names.get("futime", "futime")
    assert set(workspace.cohort(study).predictors) == baseline
    assert workspace.compare(study).lexico.scores["c_index"] == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize(
    ("name", "written"),
    [
        ("mi_years", lambda frame: (frame["clock"] / 365.25).round(2)),
        ("mi_months", lambda frame: (frame["clock"] / 30.4375).round()),
        ("txtime", lambda frame: frame["clock"].where(frame["flag"] == 1)),
        ("days_to_cancer", lambda frame: frame["clock"].where(frame["flag"] == 1)),
    ],
)
def test_its_time_may_be_in_another_unit_or_only_for_the_cases(name, written):
    frame, baseline = trial()
    workspace, study = timed(frame.assign(**{name: written}).drop(columns="clock"), "death")
    assert set(workspace.cohort(study).predictors) == baseline


def test_the_second_endpoint_gets_its_own_time():
    frame = trial()[0].rename(columns={"futime": "dtime", "clock": "rtime", "flag": "recur"})
    assert timed(frame, "recur")[1].outcome.duration == "rtime"


def test_an_age_at_exit_and_a_rare_date_are_no_predictors():
    frame, baseline = trial()
    frame = frame.assign(age_exit=frame["age"] + frame["futime"] / 365).drop(
        columns=["futime", "clock", "flag"]
    )
    frame["operated"] = np.where(frame["death"] & (frame.index % 80 == 0), "2011-03-05", None)
    frame.loc[0, "operated"] = "2012-01-09"
    workspace, study = open_frame(frame, "death")
    assert set(workspace.cohort(study).predictors) == baseline


@pytest.mark.parametrize("blank", [None, "Not applicable", "None", "no stroke"])
@pytest.mark.parametrize("n_slips", [0, 2])
def test_a_detail_of_the_event_is_no_predictor_however_the_others_are_written(blank, n_slips):
    rng = np.random.default_rng(0)
    stroke = rng.random(N) < 0.25
    has_kind = stroke | (np.cumsum(~stroke) <= n_slips)
    frame = pd.DataFrame(
        {
            "kind": np.where(has_kind, rng.choice(["clot", "bleed"], N), blank),
            "exercise": rng.choice(["None", "light", "hard"], N),
            "stroke": stroke * 1,
        }
    )
    workspace, study = open_frame(frame, "stroke")
    assert workspace.cohort(study).predictors == ["exercise"]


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


def test_a_cause_of_0_stands_for_none():
    frame = trial()[0]
    frame["death"] *= frame.index % 2
    frame["cod"] = frame["death"] * (1 + frame.index % 3)
    workspace, study = timed(frame, "death")
    assert "cod" not in workspace.cohort(study).predictors


def test_quitting_for_good_does_not_turn_smoking_round():
    quits_at = np.random.default_rng(0).choice([0, 2, 3, 9], N, p=[0.7, 0.05, 0.05, 0.2])
    frame = pd.DataFrame({f"smoker_w{wave}": np.where(wave < quits_at, 1, 2) for wave in (1, 2, 3)})
    workspace, study = open_frame(frame, "smoker_w3")
    assert (workspace.cohort(study).outcome.positive_name, len(workspace.cohort(study).y)) == ("1", N)


@pytest.mark.parametrize("outcome", ["hamd_change", "responder"])
def test_a_change_is_not_predicted_from_the_score_that_it_is_made_of(outcome):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"hamd_pre": rng.normal(24, 4, N), "arm": rng.integers(0, 2, N)})
    frame["hamd_post"] = frame["hamd_pre"] + rng.normal(-8, 5, N)
    change = frame["hamd_post"] - frame["hamd_pre"]
    workspace, study = open_frame(frame.assign(hamd_change=change, responder=(change < -9) * 1), outcome)
    assert set(workspace.cohort(study).predictors) == {"hamd_pre", "arm"}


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


def test_a_long_file_is_known_by_its_values_whatever_its_id_is_called():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"yield": rng.normal(size=240), "week": np.tile(np.arange(8), 30)})
    frame["cow"] = np.repeat([f"B{cow}" for cow in range(30)], 8)
    assert open_frame(frame)[1].long.ids == ("cow",)
    assert open_frame(frame.assign(week=rng.integers(0, 8, 240)))[1].long is None
    assert open_frame(frame.assign(child_id=np.arange(240)))[1].long is None
    assert open_frame(frame.rename(columns={"cow": "family"}))[1].long is None


def predictors_of(frame, event):
    workspace, study = open_frame(frame, event)
    return set(workspace.cohort(study).predictors)


@pytest.mark.parametrize(
    ("flag", "name", "codes"),
    [
        *(("mi", name, (0, 1)) for name in ("edmi", "t_mi", "MI_T", "ttmi", "mi_py", "TIMEMI", "mi_yrs")),
        ("mi", "t_mi", (1, 2)),
        ("mi", "t_mi", (2, 1)),
        ("mi", "mi_days", ("no", "yes")),
        ("inc_mi", "t_mi", (0, 1)),
    ],
)
def test_a_time_that_is_named_after_its_flag_is_the_follow_up(flag, name, codes):
    frame, baseline = trial()
    frame["death"] = np.array(codes)[frame["death"]]
    frame = frame.drop(columns=["flag", "clock"]).rename(columns={"death": flag, "futime": name})
    assert predictors_of(frame, flag) == baseline
    assert timed(frame, flag)[1].outcome.duration == name


@pytest.mark.parametrize("seed", range(5))
def test_how_long_a_habit_has_lasted_stays_a_predictor(seed):
    rng = np.random.default_rng(seed)
    smoke, years = rng.integers(0, 2, N), rng.integers(1, 40, N)
    frame = pd.DataFrame(
        {
            "smoke": smoke,
            "smoke_years": smoke * years,
            "work": smoke[::-1],
            "work_yrs": years + 9 * smoke[::-1],
        }
    )
    frame = frame.assign(tv=rng.integers(0, 2, N), tv_time=rng.integers(0, 300, N))
    frame = frame.assign(drink=2 - smoke, drink_years=years + 9 * smoke)
    frame = frame.assign(home=np.where(smoke, "own", "rent"), home_years=years[::-1] + 9 * smoke)
    assert predictors_of(frame.assign(ill=rng.integers(0, 2, N)), "ill") == set(frame)


@pytest.mark.parametrize("name", ["age_fu", "age2", "AgeCens", "age_stop"])
@pytest.mark.parametrize("time", ["futime", "fu_days"])
def test_an_age_that_adds_the_follow_up_is_no_predictor(name, time):
    frame, baseline = trial()
    frame[name] = (frame["age"] + frame["futime"] / 365.25).round()
    frame["age_left_school"] = frame["age"] % 5 + 14
    assert predictors_of(frame.rename(columns={"futime": time}), "death") == baseline | {"age_left_school"}


@pytest.mark.parametrize(
    ("name", "days", "entry", "is_used"),
    [
        ("hf", 1, "entry_date", False),
        ("hf", 1, "", False),
        ("hf", -1, "last_visit_date", False),
        ("hf", -1, "entry_date", True),
        ("hf", -1, "visit_date", True),
        ("hf", -1, "surgery_date", True),
        ("hf", -1, "extract_date", False),
        ("hf", -1, "Date of attending assessment centre", True),
        ("prior_hf", -1, "", True),
        ("prevalent_hf", -1, "", True),
    ],
)
def test_a_flag_with_a_date_is_used_only_if_that_came_before_the_start(name, days, entry, is_used):
    frame, baseline = trial()
    start = pd.Timestamp("2005-01-01") + pd.to_timedelta(np.arange(N), "D")
    dates = (start + pd.to_timedelta(days * frame["clock"], "D")).where(frame["flag"] == 1)
    frame = frame.drop(columns="clock").rename(columns={"flag": name}).assign(hf_dt=dates)
    frame = frame.assign(**{entry: start}) if entry else frame
    assert predictors_of(frame, "death") == baseline | ({name} if is_used else set())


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
    assert open_frame(with_prevalent(0, names), names[1])[1].outcome.prevalent is None


def test_what_only_the_dead_have_is_no_predictor_of_any_outcome():
    frame, baseline = trial()
    frame["certified"] = (frame["age"] % 2).where(frame["death"] == 1)
    assert predictors_of(frame.rename(columns={"death": "mortstat"}), "flag") == baseline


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
    assert len(workspace.cohort(study).y) == (attack > visits["time"].max()).sum()
    assert workspace.compare(study).lexico.scores["c_index"] == pytest.approx(0.5, abs=0.12)


@pytest.mark.parametrize("is_timed", [False, True])
def test_weekly_columns_that_stop_at_the_event_leave_a_fair_part_of_the_events(is_timed):
    rng = np.random.default_rng(0)
    week = np.minimum(np.ceil(rng.exponential(80, N)), 31)
    frame = pd.DataFrame(
        {f"emp{w}": np.where(week >= w, rng.integers(0, 2, N), np.nan) for w in range(1, 31)}
    )
    frame = frame.assign(arrest=(week < 31) * 1, futime=week, age=rng.integers(18, 40, N))
    workspace, study = timed(frame, "arrest") if is_timed else open_frame(frame, "arrest")
    if is_timed:
        outcome = with_proposed_moment(workspace.people(study), study.mapping, study.outcome)
        study = replace(study, outcome=outcome)
    y = workspace.cohort(study).y
    assert (y["event"] if is_timed else y).sum() >= frame["arrest"].sum() / 5
