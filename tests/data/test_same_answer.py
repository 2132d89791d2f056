"""One answer that is spread over a column for each category must not predict itself."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from lexico_core.drafting.outcome_choice import outcome_for

from lexico_core import Study
from lexico_core.cli import main
from tests.studies import changed, open_frame

JOBS = ["farm", "office", "trade", "other"]


def with_jobs(spelling=(0, 1), waves=("_w1", "_w2"), n=600):
    """Jobs are drawn afresh at each wave, so nothing can honestly predict one."""
    rng, columns = np.random.default_rng(0), {}
    for wave in waves:
        job = rng.choice(JOBS, n, p=[0.3, 0.4, 0.25, 0.05])
        for name in JOBS:
            columns[name + wave] = np.array(spelling)[(job == name) * 1]
            columns[f"likes {name}{wave}"] = np.array(spelling)[rng.binomial(1, 0.01 + 0.3 * (name < "p"), n)]
    return pd.DataFrame(columns)


@pytest.mark.parametrize("spelling", [(0, 1), (2, 1), ("No", "Yes"), (False, True)])
@pytest.mark.parametrize("waves", [("_w1", "_w2"), ("",)])
def test_the_other_categories_are_left_out_and_the_score_is_chance(spelling, waves):
    workspace, study = open_frame(with_jobs(spelling, waves), "farm" + waves[-1])
    cohort, others = workspace.cohort(study), {name + waves[-1] for name in JOBS[1:]}
    assert {timing.column for timing in cohort.timeline.held} == others
    assert len(cohort.predictors) == 8 * len(waves) - 4
    assert workspace.compare(study).lexico.scores["auc"] == pytest.approx(0.5, abs=0.12)
    assert workspace.compare(changed(study, "outcome", same_answer=())).lexico.scores["auc"] == 1
    assert Study.from_json(study.to_json()) == study


def test_people_without_an_answer_do_not_hide_it():
    frame = with_jobs().astype(float)
    frame.loc[::4, [f"{name}_w2" for name in JOBS]] = np.nan
    assert len(open_frame(frame, "farm_w2")[1].outcome.same_answer) == 3


@pytest.mark.parametrize("flaw", ["a slip", "gaps in one", "some ticked nothing", "no reference category"])
def test_an_imperfect_set_is_still_found(flaw):
    frame = with_jobs(waves=("",)).astype(float).rename(columns={name: f"job_{name}" for name in JOBS})
    jobs = [f"job_{name}" for name in JOBS]
    if flaw == "a slip":
        frame.loc[7, jobs] = 1
    elif flaw == "gaps in one":
        frame.loc[::10, "job_office"] = np.nan
    elif flaw == "some ticked nothing":
        frame.loc[::8, jobs] = 0
    else:
        frame = frame.drop(columns=jobs.pop(1))
    assert open_frame(frame, "job_farm")[1].outcome.same_answer == tuple(jobs[1:])


@pytest.mark.parametrize("seed", range(10))
def test_independent_flags_with_one_stem_are_no_set(seed):
    rng = np.random.default_rng(seed)
    flags = rng.random((300, 20)) < np.r_[0.3, rng.uniform(0.003, 0.4, 19)]
    frame = pd.DataFrame(flags * 1, columns=[f"has {letter * 3}" for letter in "abcdefghijklmnopqrst"])
    assert open_frame(frame.assign(age=rng.normal(size=300)), "has aaa")[1].outcome.same_answer == ()


def test_groups_in_which_the_outcome_never_occurs_stay_predictors():
    rng = np.random.default_rng(0)
    age = rng.integers(0, 4, 600)
    frame = pd.DataFrame({name: (age == i) * 1 for i, name in enumerate(["child", "young", "middle", "old"])})
    frame["dementia"] = (age == 3) * rng.binomial(1, 0.5, 600)
    assert open_frame(frame, "dementia")[1].outcome.same_answer == ()


def test_a_prevalent_disease_is_no_category_of_the_incident_one():
    state = np.random.default_rng(0).integers(0, 4, 600)
    frame = pd.DataFrame({"age": state, "prev_chd": (state == 0) * 1, "inc_chd": (state == 1) * 1})
    assert open_frame(frame, "inc_chd")[1].outcome.same_answer == ()


def test_another_outcome_gets_the_columns_back():
    workspace, study = open_frame(with_jobs(), "farm_w2")
    other = open_frame(with_jobs(), "likes farm_w2")[1].outcome
    assert "office_w2" in workspace.cohort(replace(study, outcome=other)).predictors


def test_the_command_line_says_so_and_keep_undoes_it(tmp_path, capsys):
    with_jobs().to_csv(tmp_path / "jobs.csv", index=False)
    assert main(["compare", str(tmp_path / "jobs.csv"), "--target", "farm", "--keep", "Office"]) == 0
    assert "trade_w2 and other_w2 (it belongs to the same answer" in capsys.readouterr().err


def with_a_copy(kind):
    rng = np.random.default_rng(0)
    ill, grade, wage = rng.integers(0, 2, 400), rng.integers(0, 4, 400), rng.lognormal(2, 0.5, 400)
    outcome, copy = {
        "opposite": (ill, 1 - ill),
        "words": (ill, np.array(["well", "unwell"])[ill]),
        "a slip": (ill, np.where(np.arange(400) == 5, 1 - ill, ill)),
        "other codes": (grade, np.array(list("cadb"))[grade]),
        "logarithm": (wage.round(2), np.log(wage).round(3)),
        "rounded units": (wage.round(0), (wage * 3.7 + 2).round(0)),
        "gaps": (wage, np.where(ill, np.nan, -wage)),
    }[kind]
    return pd.DataFrame({"height": rng.normal(size=400), "twin": copy, "answer": outcome})


@pytest.mark.parametrize(
    "kind", ["opposite", "words", "a slip", "other codes", "logarithm", "rounded units", "gaps"]
)
def test_the_outcome_in_other_codes_or_units_is_no_predictor(kind):
    workspace, study = open_frame(with_a_copy(kind), "answer")
    assert list(workspace.cohort(study).predictors) == ["height"]


def test_a_strong_predictor_and_an_earlier_wave_are_no_copies():
    rng = np.random.default_rng(0)
    score, ill = rng.normal(size=400), rng.integers(0, 2, 400)
    frame = pd.DataFrame({"score": score, "retest": score + rng.normal(0, 0.1, 400), "high": (score > 0) * 1})
    frame = frame.assign(ill_w1=ill, ill_w2=ill, test=np.where(rng.random(400) < 0.05, 1 - ill, ill))
    frame = frame.assign(bmi_w1=rng.normal(size=400), bmi_w2=rng.normal(size=400), flag=ill)
    for column in ("score", "high", "ill_w2", "flag"):
        assert open_frame(frame, column)[1].outcome.same_answer == ()


@pytest.mark.parametrize("seed", range(10))
def test_the_dummies_of_a_strong_cause_are_no_categories_of_a_rare_outcome(seed):
    rng = np.random.default_rng(seed)
    habit = rng.choice(3, 1500, p=[0.5, 0.3, 0.2])
    frame = pd.DataFrame({f"smoke_{name}": (habit == i) * 1 for i, name in enumerate(["never", "ex", "now"])})
    frame["tumour"] = rng.binomial(1, np.array([0.002, 0.03, 0.08])[habit])
    assert open_frame(frame, "tumour")[1].outcome.same_answer == ()


@pytest.mark.parametrize("codes", [(0, 1), (2, 1), ("No", "Yes")])
def test_a_composite_outcome_and_its_parts_do_not_predict_each_other(codes):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame((rng.random((900, 4)) < 0.1) * 1, columns=["mi", "stroke", "unlisted", "asthma"])
    frame["mace"] = frame[["mi", "stroke", "unlisted"]].max(axis=1)
    frame = frame.drop(columns="unlisted").assign(male=frame["mace"] | (rng.random(900) < 0.05))
    frame.loc[frame["mi"].idxmax(), "mace"] = 0  # a slip
    frame = frame.map(codes.__getitem__)
    assert open_frame(frame, "mace")[1].outcome.same_answer == ("mi", "stroke")
    assert open_frame(frame, "mi")[1].outcome.same_answer == ("mace",)
    assert open_frame(frame, "asthma")[1].outcome.same_answer == ()


def test_a_precondition_is_no_composite():
    rng = np.random.default_rng(0)
    diabetes = rng.binomial(1, 0.3, 900)
    frame = pd.DataFrame({name: diabetes * rng.binomial(1, 0.4, 900) for name in ("eyes", "feet", "insulin")})
    assert open_frame(frame.assign(diabetes=diabetes), "eyes")[1].outcome.same_answer == ()


@pytest.mark.parametrize("score", ["sum", "mean", "weighted", "slips"])
def test_a_total_and_its_items_do_not_predict_each_other(score):
    rng = np.random.default_rng(0)
    items = ["sleep", "mood", "worry", "energy", "guilt", "focus"]
    frame = pd.DataFrame(rng.integers(0, 4, (500, 7)), columns=[*items, "children"])
    frame["score"] = {
        "sum": frame[items].sum(axis=1),
        "mean": frame[items].mean(axis=1).round(3),
        "weighted": frame[items] @ [1, 1, 2, 6, -1, 1],
        "slips": frame[items].sum(axis=1) + 3 * (frame.index % 100 == 0),
    }[score]
    assert open_frame(frame, "score")[1].outcome.same_answer == tuple(items)
    if score == "sum":
        assert open_frame(frame, "mood")[1].outcome.same_answer == ("score",)
    assert open_frame(frame, "children")[1].outcome.same_answer == ()


@pytest.mark.parametrize("otherwise", [np.nan, 0])
def test_a_question_for_workers_only_is_a_predictor_from_earlier_waves_alone(otherwise):
    rng, columns = np.random.default_rng(0), {}
    for wave in (1, 2, 3):
        columns[f"work_w{wave}"] = works = rng.integers(0, 2, 900)
        columns[f"hours_w{wave}"] = np.where(works, rng.integers(5, 60, 900), otherwise)
        columns[f"bmi_w{wave}"] = rng.normal(25, 3, 900)
    workspace, study = open_frame(pd.DataFrame(columns), "work_w3")
    assert set(columns) - set(workspace.cohort(study).predictors) == {"work_w3", "hours_w3"}
    assert workspace.compare(study).lexico.scores["auc"] == pytest.approx(0.5, abs=0.1)


def noise(seed):
    """Flags, items, amounts and gaps that have nothing to do with each other, beside a follow-up."""
    rng = np.random.default_rng(seed)
    n = rng.choice([40, 150, 900])
    draws = [
        lambda: rng.binomial(1, rng.uniform(0.02, 0.9), n),
        lambda: 1 + rng.binomial(1, rng.uniform(0.05, 0.9), n),
        lambda: rng.integers(0, rng.integers(3, 12), n),
        lambda: rng.poisson(rng.uniform(0.2, 3), n),
        lambda: rng.normal(50, 10, n).round(1),
    ]
    columns = {
        f"{first}{second}q": np.where(
            rng.random(n) < rng.choice([0, 0, 0.1, 0.7]), np.nan, rng.choice(draws)()
        )
        for first in "bcfgh"
        for second in "aeiou"
    }
    return pd.DataFrame(columns).assign(died=rng.integers(0, 2, n), futime=rng.integers(1, 4000, n))


@pytest.mark.parametrize("seed", range(12))
def test_no_column_of_noise_is_tied_to_an_outcome(seed):
    workspace, study = open_frame(frame := noise(seed), "died")
    assert {timing.column for timing in study.mapping.timings} == {"died", "futime"}
    for column in frame:
        outcome = outcome_for(workspace.people(study), study.mapping, column)
        assert (outcome.same_answer, outcome.prevalent) == ((), None)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("odd", [np.inf, -np.inf, 1e300])
def test_an_extreme_value_does_not_stop_the_search(odd):
    frame = with_a_copy("rounded units").assign(**{name: np.arange(400) % 3 for name in ("xa", "xb", "xc")})
    frame.loc[3, ["twin", "answer"]] = odd
    assert open_frame(frame, "answer")[1].outcome.same_answer == ("twin",)
    assert open_frame(frame, "xa")[1].outcome.same_answer == ("xb", "xc")
