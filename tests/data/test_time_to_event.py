"""Who is at risk, from when, and what the scores are."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from lexico_core import InputError, Workspace, load_table, open_example
from lexico_core.analysis.evaluation import evaluate
from lexico_core.analysis.sweep import sweep
from lexico_core.drafting.time_choice import as_time
from lexico_core.errors import OpenQuestion
from lexico_core.models.fitting import predictions
from lexico_core.outcomes.events import roles_of
from lexico_core.present.notes import on_follow_up, on_missing_times
from lexico_core.study import Outcome, Plan, Study
from tests.studies import changed

DAYS = (0, 365, 730)


def people(seed=0, n=600):
    """Nothing predicts death, but the dead miss their later visits, and so do a few of the living."""
    rng = np.random.default_rng(seed)
    death, end = np.ceil(rng.exponential(2000, n)), np.ceil(rng.uniform(300, 4000, n))
    frame = pd.DataFrame({"id": np.arange(n), "futime": np.minimum(death, end), "died": (death <= end) * 1})
    for wave, day in enumerate(DAYS, 1):
        came = (frame["futime"] > day) & (rng.random(n) > 0.1 * (day > 0))
        frame[f"bmi_w{wave}"] = rng.normal(27, 4, n).round(1)
        frame[f"bmi_w{wave}"] = frame[f"bmi_w{wave}"].where(came)
    return frame


def visits(frame, name="day", times=DAYS):
    rows = (
        frame[["id", "futime", "died"]].assign(**{name: t, "bmi": frame[f"bmi_w{w}"]})
        for w, t in enumerate(times, 1)
    )
    return pd.concat(rows).dropna(subset="bmi").sort_values(["id", name])


def asked(frame, column="died", **changes):
    workspace = Workspace(load_table(frame.to_csv(index=False).encode()))
    study = workspace.draft()
    outcome = replace(as_time(workspace.people(study), study.mapping, Outcome(column)), **changes)
    return workspace, workspace.resolve(replace(study, outcome=outcome))


def cohort_of(frame, column="died", **changes):
    workspace, study = asked(frame, column, **changes)
    return workspace.cohort(Study.from_json(study.to_json()))


@pytest.mark.parametrize("shape", [visits, lambda f: visits(f, "visit", (1, 2, 3)), lambda f: f])
def test_those_at_risk_at_the_landmark_are_in_whether_or_not_they_came(shape):
    frame = people()
    landmark = 730
    cohort = cohort_of(shape(frame), landmark=landmark)
    at_risk = frame["futime"] > landmark
    assert cohort.y["time"].tolist() == (frame["futime"][at_risk] - landmark).tolist()
    assert [n for _, n in cohort.flow[-2:]] == [(~at_risk & (frame["died"] == k)).sum() for k in (1, 0)]
    assert np.isnan(cohort.X[:, -1]).any()
    assert all(column.startswith("bmi") for column in cohort.predictors)


@pytest.mark.parametrize("shape", [visits, lambda f: f])
@pytest.mark.parametrize("forests", [False, True])
def test_missed_visits_foretell_nothing(shape, forests):
    workspace, study = asked(shape(people(1, 2000)), landmark=730)
    plan = Plan(repeats=1, forests=forests, n_trees=5)
    evaluation = evaluate(workspace.cohort(study), study.settings, plan)
    for model in evaluation.scores:
        assert evaluation.score(model, "c_index").mean == pytest.approx(0.5, abs=0.04)


@pytest.mark.parametrize("ahead", [0, 1])
def test_a_status_or_a_time_on_each_row_gives_the_same_people(ahead):
    rows, moment = visits(people()), {"ahead": ahead}
    expected, is_last = cohort_of(rows, **moment), ~rows["id"].duplicated(keep="last")
    on_each_row = rows.assign(
        died=rows["died"] * is_last, futime=rows["futime"].where(is_last, rows["day"] + 1)
    )
    for frame in (on_each_row, rows.assign(died=rows["died"].replace(0, np.nan))):
        workspace = Workspace(load_table(frame.to_csv(index=False).encode()))
        study = workspace.draft()
        last = {v.name: v.measured[-1] for v in study.mapping.variables(workspace.people(study).table.frame)}
        outcome = Outcome(last["died"], "time", ahead=ahead, duration=last["futime"])
        found = workspace.cohort(replace(study, outcome=outcome))
        assert (found.y.tolist(), found.predictors) == (expected.y.tolist(), expected.predictors)


def test_intervals_are_not_taken_for_people():
    frame = visits(people()).rename(columns={"day": "tstart"})
    frame["tstart"] += np.arange(len(frame)) / 7
    assert Workspace(load_table(frame.to_csv(index=False).encode())).draft().long.time == "tstart"


def spread_out(n=1500):
    """Noise, and visits at any time for as long as a person is followed."""
    rng, frame = np.random.default_rng(0), people(n=n)[["id", "futime", "died"]]
    rows = frame.merge(pd.DataFrame({"visit": [1, 2, 3]}), how="cross")
    waits = pd.Series(rng.integers(100, 700, len(rows))).where(rows["visit"] > 1, 0)
    rows = rows.assign(days=waits.groupby(rows["id"]).cumsum(), bmi=rng.normal(27, 4, len(rows)).round(1))
    return rows[rows["days"] < rows["futime"]]


def side_by_side(rows):
    grid = rows.pivot(index=["id", "futime", "died"], columns="visit")
    return grid.set_axis([f"{name}_w{wave}" for name, wave in grid], axis=1).reset_index()


def with_dates(rows):
    dates = pd.Timestamp("2001-01-20") + pd.to_timedelta(rows["id"] * 7 % 400 + rows["days"], "D")
    return rows.drop(columns="days").assign(seen=dates)


@pytest.mark.parametrize("shape", [lambda rows: rows, side_by_side])
@pytest.mark.parametrize("landmark", [None, 730])
def test_visits_without_times_are_used_once_they_are_known_to_be_over(shape, landmark):
    workspace, study = asked(shape(spread_out().drop(columns="days")), landmark=landmark)
    cohort = workspace.cohort(study)  # every second visit is over by day 700
    assert (len(cohort.waves), cohort.outcome.landmark) == ((2, 730) if landmark else (1, 0))
    assert len(workspace.cohort(changed(study, "outcome", landmark=1400)).waves) == 3
    with pytest.raises(OpenQuestion, match="That is the landmark"):
        workspace.cohort(changed(study, "outcome", landmark=None, ahead=0))


TIMED = {
    "windows": lambda rows: rows.drop(columns="visit"),
    "numbered": lambda rows: rows,
    "dated": with_dates,
    "wide": side_by_side,
    "wide and dated": lambda rows: side_by_side(with_dates(rows)),
}


@pytest.mark.parametrize("shape", TIMED)
def test_only_visits_before_the_landmark_are_used(shape):
    rows = spread_out()
    workspace, study = asked(TIMED[shape](rows), landmark=730)
    if shape == "windows":  # the landmark cuts through the last
        study = workspace.drafter.with_layout(study, replace(study.long, windows=(0.0, 400.0, 1000.0)))
    cohort, early = workspace.cohort(study), rows[(rows["days"] <= 730) & (rows["futime"] > 730)]
    assert (len(cohort.y), cohort.outcome.since) == (early["id"].nunique(), "day 730")
    assert (cohort.timeline.moment_in_words, cohort.waves[-1] == "days 400–730") == (
        "day 730",
        shape == "windows",
    )
    bmi = pd.DataFrame(cohort.X[:, [feature.variable == "bmi" for feature in cohort.features]])
    assert bmi.ffill(axis=1).iloc[:, -1].tolist() == early.groupby("id")["bmi"].last().tolist()
    found = evaluate(cohort, study.settings, Plan(repeats=1)).score("lexico", "c_index")
    assert found.mean == pytest.approx(0.5, abs=0.04)


@pytest.mark.parametrize("shape", TIMED)
def test_one_late_visit_moves_nobody(shape):
    rows, other = spread_out(), spread_out()
    other.loc[other[other["visit"] == 3]["futime"].idxmax(), "days"] = 3500
    assert cohort_of(TIMED[shape](other)).y.tolist() == cohort_of(TIMED[shape](rows)).y.tolist()


def test_two_dates_and_calendar_years_give_the_same_people():
    frame = people()
    entry = pd.Timestamp("2001-01-20") + pd.to_timedelta(frame["id"] * 7 % 400, "D")
    dated = frame.assign(entry_date=entry, exit_date=entry + pd.to_timedelta(frame["futime"], "D"))
    assert cohort_of(dated.drop(columns="futime")).y.tolist() == cohort_of(frame).y.tolist()
    by_year = cohort_of(visits(frame.assign(futime=frame["futime"] / 365), "year", (1990, 1991, 1992)))
    np.testing.assert_allclose(by_year.y["time"] * 365, cohort_of(visits(frame)).y["time"])


def test_a_waves_label_gives_the_landmark_in_the_durations_unit():
    names = {"bmi_w1": "bmi_month0", "bmi_w2": "bmi_month12", "bmi_w3": "bmi_month24", "futime": "os_days"}
    assert cohort_of(people().rename(columns=names)).outcome.landmark == 730.5


def test_the_first_wave_with_a_yes():
    courses = ["nnny", "nny.", "nnyn", "nn.n", "nnn.", "nyyy", "nn..", "ynnn"] * 5
    cells = [[{"n": "no", "y": "yes"}.get(cell) for cell in course] for course in courses]
    frame = pd.DataFrame(cells, columns=[f"ill_w{wave}" for wave in range(1, 5)]).assign(
        age=np.arange(40) / 2
    )
    cohort = cohort_of(frame, "ill_w4", ahead=2)
    assert cohort.y[["event", "time"]][:5].tolist() == [(1, 2), (1, 1), (1, 1), (0, 2), (0, 1)]
    assert cohort.flow[-2:] == (("Had the event by wave 2", 10), ("Followed no further than wave 2", 5))
    assert cohort_of(frame, "ill_w4").timeline.moment < 3


@pytest.mark.parametrize(
    ("change", "choices", "cause"),
    [
        ({"futime": lambda f: f["futime"] - 100.5}, {}, "is negative for"),
        ({"died": 0}, {}, "Nobody has the event"),
        (
            {"died": lambda f: f["died"] * (f["futime"] < 700)},
            {"ahead": 0},
            "after day 730",
        ),
        ({"died": lambda f: f["died"].map({0: "red", 1: "blue"})}, {}, "Which of"),
        ({"futime": lambda f: f["futime"].where(f["died"] == 1)}, {}, "Only people with the event"),
        ({}, {"landmark": 9000}, "beyond the landmark"),
        ({}, {"duration": "died"}, "different columns"),
        ({}, {"horizon": 9000}, "shorter horizon"),
        ({}, {"positive": "7"}, "Nobody has the event “7”"),
    ],
)
def test_a_faulty_question_names_its_cause(change, choices, cause):
    with pytest.raises(InputError, match=cause):
        cohort_of(visits(people().assign(**change)), **choices)


@pytest.mark.parametrize("factor", [1 / 365, 24])
def test_a_duration_in_an_unnamed_other_unit_needs_a_landmark_in_that_unit(factor):
    frame = people()
    rows = visits(frame.assign(futime=frame["futime"] * factor))
    assert len(cohort_of(rows).waves) == 1
    cohort = cohort_of(rows, landmark=730.1 * factor)
    assert (len(cohort.waves), len(cohort.y)) == (3, (frame["futime"] > 730).sum())


def test_named_units_are_converted():
    frame = people()
    rows = visits(frame.assign(futime=frame["futime"] / 365.25)).rename(columns={"futime": "years_followed"})
    cohort = cohort_of(rows, landmark=1.5)
    assert (cohort.waves, cohort.outcome.since) == (("day 0", "day 365"), "year 1.5")


def test_events_without_a_time_are_counted_and_a_yes_or_no_is_led_to_the_time():
    frame = people()
    frame.loc[frame.index[frame["died"] == 1][:3], "futime"] = np.nan
    workspace, study = asked(frame)
    assert "no time: 3 people" in on_missing_times(workspace.cohort(study))
    assert "“futime”" in on_follow_up(
        workspace.people(study), workspace.resolve(replace(study, outcome=Outcome("died")))
    )


@pytest.mark.parametrize(
    ("column", "classes", "roles"),
    [
        ("status", "0 1", [0, 1]),
        ("status", "1 2", [0, 1]),
        ("status", "0 1 2", [0, 2, 1]),
        ("censored", "0 1", [1, 0]),
        ("died", "no yes", [0, 1]),
        ("exit", "alive died lost transplant", [0, 1, 0, 2]),
        ("loan", "default repaid", [1, 0]),
        ("CNSR", "0 1 2", [1, 0, 0]),
        ("alive", "no yes", [1, 0]),
        ("status", "Event Non-event", [1, 0]),
        ("status", "A D", [0, 1]),
        ("status", "C CL D", [0, 2, 1]),
        ("status", "Functioning Graft_lost", [0, 1]),
        ("status", "censored uncensored", [0, 1]),
        ("status", "Did_not_survive Survived", [1, 0]),
        ("status", "Alive Died_of_cancer Died,_not_of_cancer", [0, 1, 2]),
        ("status", "Died Discharged_alive Still_in_hospital", [1, 2, 0]),
    ],
)
def test_which_value_is_the_event(column, classes, roles):
    names = tuple(name.replace("_", " ") for name in classes.split())
    assert roles_of(names, np.arange(1, len(names) + 1), column, None).tolist() == roles


def test_the_scores_are_scikit_survivals():
    metrics = pytest.importorskip("sksurv.metrics")
    workspace, study = open_example("liver")
    frame = workspace.table.frame.replace({"transplant": "alive"})
    workspace = Workspace(replace(workspace.table, frame=frame))
    cohort, fitted = workspace.cohort(study), workspace.fitter.lexico(study)
    y, kind = np.array(cohort.y[["event", "time"]].tolist(), "?,f8"), cohort.outcome
    test = y[fitted.test]
    predicted = predictions([fitted.tree], cohort.X[fitted.test], cohort, fitted.train, False)[0]
    np.testing.assert_allclose(predicted, fitted.predicted(fitted.test), atol=1e-12)
    steps = kind.steps
    assert list(fitted.scores.values())[:3] == pytest.approx(
        [
            metrics.concordance_index_censored(test["f0"], test["f1"], predicted[:, 0])[0],
            metrics.concordance_index_ipcw(y, test, predicted[:, 0], kind.horizon)[0],
            metrics.cumulative_dynamic_auc(y, test, predicted[:, -1], kind.horizon)[1],
        ]
    )
    everyone = fitted.predicted(np.arange(len(y)))
    expected = metrics.integrated_brier_score(y, y, 1 - everyone[:, 1:], steps)
    assert kind.performance(cohort.y, everyone)["integrated_brier"] == pytest.approx(expected)


def test_the_trees_agree_at_threshold_zero_and_the_sweep_reads_off_each_depth():
    workspace, study = open_example("liver")
    cohort = workspace.cohort(study)
    assert "“transplant” as censoring" in cohort.question
    for seed in range(10):
        at_zero = changed(
            study, "settings", threshold_gain=0, seed=seed, max_depth=6, min_samples_leaf=seed + 1
        )
        assert {difference.cause for difference in workspace.compare(at_zero).differences} <= {"tie"}
    swept = sweep(cohort, study.settings, study.plan, thresholds=[0.04], depths=[1, 3, 5])
    expected = evaluate(cohort, study.settings, study.plan).scores["lexico"]["c_index"]
    np.testing.assert_allclose(swept.scores[:, 0, 1], expected)


def test_without_a_clock_the_first_window_holds_first_visits_alone():
    rows = spread_out().drop(columns="visit").assign(futime=lambda f: f["futime"] * 24)
    workspace, study = asked(rows)
    study = workspace.drafter.with_layout(study, replace(study.long, windows=(800.0, 1400.0)))
    assert workspace.cohort(study).X[:, 0].tolist() == rows.groupby("id")["bmi"].first().tolist()


def test_calendar_years_count_from_each_persons_entry_where_the_duration_does():
    frame = people().assign(futime=lambda f: f["futime"] / 365)
    rows = visits(frame, "year", (1990, 1991, 1992)).assign(year=lambda f: f["year"] + f["id"] % 6)
    cohort = cohort_of(rows, landmark=1.5)
    expected = frame.loc[frame["futime"] > 1.5, ["bmi_w1", "bmi_w2"]].count(axis=1)
    assert np.isfinite(cohort.X).sum(axis=1).tolist() == expected.tolist()
