"""A column is a predictor only once the file or the user has placed it in time."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from lexico_core import InputError, Study, Workspace, load_table
from lexico_core.analysis.evaluation import evaluate
from lexico_core.data import editing
from lexico_core.errors import OpenQuestion
from lexico_core.export.report import report
from lexico_core.study import Condition, Outcome, Plan
from tests.cohorts import each_person, long, wide
from tests.studies import changed, uploaded

LATER_FACTS = """los dstat MI_FCHD zq x7 group treatment transplant score age_at_stroke age2 site_of_relapse
    change_from_baseline days_since_baseline bp_previous_visit falls_past_year sex_after_surgery
    death_before_discharge pre_eclampsia postop history_after_mi Aufenthalt 住院天数 ill_since_w1
    time_randomization_death enrollment_duration nursing_home_entry w1_mortality seit_w1_sturz""".split()


def edited(workspace, study, edit, *arguments):
    return workspace.with_mapping(study, edit(study.mapping, *arguments))


def with_a_leak(shape, name, seed=0):
    """Age says a little, and the later fact a lot."""
    rng, frame = (
        np.random.default_rng([1, seed]),
        long(400, seed=seed) if shape == "long" else wide(400, seed=seed),
    )
    frame = frame.filter(regex="^[^_]*$") if shape == "no waves" else frame
    age, ill = rng.integers(50, 85, 400), rng.integers(0, 2, 400)
    facts = {"age": age + 3 * ill, "ill": ill, name: (3 * ill + rng.normal(size=400)).round(1)}
    facts |= {other: rng.normal(size=400).round(1) for other in ("height", "pulse")}
    return frame.assign(**{column: each_person(frame, values) for column, values in facts.items()})


@pytest.mark.parametrize("shape", ["wide", "long", "no waves"])
@pytest.mark.parametrize("name", LATER_FACTS)
def test_a_later_fact_under_any_name_never_reaches_a_tree_unasked(shape, name):
    workspace, study = uploaded(with_a_leak(shape, name, len(name)), "ill")
    predictors, (first, *others) = workspace.cohort(study).predictors, workspace.waiting(study)
    assert name not in predictors
    assert {"age", "sex"} <= set(predictors)
    assert (first.column, first.is_strong, first.is_for_the_rest) == (name, True, False)
    assert {"height", "pulse"} <= {waiting.column for waiting in others}


def test_the_rise_is_what_placing_the_column_gives_and_owes_nothing_to_the_held_out():
    frame = with_a_leak("wide", "los")
    workspace, study = uploaded(frame, "ill")
    strongest = workspace.waiting(study)[0]
    for asked, score in (
        (study, strongest.without),
        (edited(workspace, study, editing.with_kept, ["los"]), strongest.score),
    ):
        found = evaluate(workspace.cohort(asked), asked.settings, Plan()).score("zero", "auc").mean
        assert score == pytest.approx(found, abs=0.06)
    frame.loc[workspace.fitter.hold_out(study)[1], "los"] = 0.5
    assert uploaded(frame)[0].waiting(study)[0] == strongest


@pytest.mark.parametrize("seed", range(5))
def test_noise_is_not_asked_about_by_name(seed):
    noise = np.random.default_rng(seed).normal(size=(1000, 20)).round(2)
    frame = wide(1000, seed=seed).join(
        pd.DataFrame(noise, columns=[f"z{a}q" for a in "bcdfghjklmnprstvwxyz"])
    )
    workspace, study = uploaded(frame, "ill")
    assert sum(waiting.is_strong for waiting in workspace.waiting(study)) <= 1


def test_every_one_of_many_leaks_is_kept_from_the_rest():
    frame, rng = with_a_leak("wide", "los"), np.random.default_rng(1)
    leaks = {f"z{letter}q": frame["ill"] * 2 + rng.normal(size=400) for letter in "bcdfghjklmnprstvwxyz"}
    workspace, study = uploaded(frame.assign(**leaks), "ill")
    assert {w.column for w in workspace.waiting(study) if w.is_for_the_rest} == {"height", "pulse"}


def test_if_nothing_is_placed_the_question_comes_first():
    workspace, study = uploaded(with_a_leak("no waves", "los").drop(columns=["age", "sex"]), "ill")
    with pytest.raises(OpenQuestion, match="known by the start"):
        workspace.compare(study)
    assert (workspace.waiting(study)[0].column, workspace.waiting(study)[0].without) == ("los", 0.5)


def test_a_column_at_a_wave_is_used_from_then_on():
    workspace, study = uploaded(with_a_leak("wide", "los"), "ill")
    study = edited(workspace, study, editing.with_known_at, ["los"], "wave 3")
    study = Study.from_json(edited(workspace, study, editing.with_known_at, ["pulse"], None).to_json())
    is_used = ["los" in workspace.cohort(changed(study, "outcome", ahead=n)).predictors for n in range(4)]
    assert (is_used, workspace.timeline(study).waiting) == ([True, True, False, False], ["height"])
    with pytest.raises(InputError, match="no wave"):
        editing.with_known_at(study.mapping, ["los"], "wave 9")


def test_a_condition_or_a_subgroup_places_its_column_unless_there_is_a_hint():
    workspace, study = uploaded(with_a_leak("wide", "died"), "ill")
    named = changed(study, "design", only=(Condition("Height", ">", "0"),), subgroup="pulse")
    assert {"height", "pulse"} <= set(workspace.cohort(named).predictors)
    assert "height" in workspace.timeline(replace(workspace.resolve(named), design=study.design)).waiting
    with pytest.raises(OpenQuestion, match="cannot choose people") as asked:
        workspace.cohort(changed(study, "design", only=(Condition("died", ">", "0"),)))
    assert asked.value.flags == "--keep died"


@pytest.mark.parametrize("name", ["age_entry", "ageentry", "Age at baseline"])
def test_a_bare_age_beside_an_age_at_entry_may_be_the_age_at_exit(name):
    workspace, study = uploaded(wide().assign(**{name: lambda f: f["age"] // 2}), "ill")
    assert workspace.timeline(study).waiting == ["age"]


@pytest.mark.parametrize("write", [pyreadstat.write_sav, pyreadstat.write_dta])
def test_a_label_places_its_column_and_can_gainsay_its_name(write, tmp_path):
    labels = {
        "zq": "Grip strength at wave 3",
        "zr": "W4: number of falls",
        "zs": "Height, wave 1",
        "zt": "Stroke during follow-up",
        "zw": "Waist (wave 2)",
        "zv": "Birth year",
    }
    frame = wide().join(pd.DataFrame(np.random.default_rng(0).normal(size=(300, 6)), columns=list(labels)))
    write(frame, tmp_path / "file", column_labels=labels | {"age": "Age at death"})
    workspace = Workspace(load_table(tmp_path / "file"))
    study = replace(workspace.draft(), outcome=Outcome("bmi_w3"))
    assert set(workspace.cohort(study).predictors) & {*labels, "age"} == {"zs", "zv", "zw"}


def test_what_only_first_visits_have_is_from_the_start_unless_its_name_says_otherwise():
    frame = with_a_leak("long", "died")
    frame.loc[frame["visit"] > 1, ["height", "died"]] = np.nan
    workspace, study = uploaded(frame, "ill")
    assert workspace.timeline(study).waiting == ["died", "pulse", "school"]


def test_an_attribute_that_looks_ahead_waits_until_the_user_vouches_for_it():
    frame = long().assign(own=lambda f: f["bmi"] - f.groupby("pid")["bmi"].transform("mean"))
    workspace, study = uploaded(frame, "bmi")
    assert sorted(set(workspace.hints(study))) == ["own_1", "own_2", "own_3"]
    vouched = edited(workspace, study, editing.with_kept, ["own_1", "own_4"])
    assert {"own_1", "own_4"} & set(workspace.cohort(vouched).predictors) == {"own_1"}


def test_turning_a_suggestion_down_places_nothing():
    workspace, study = uploaded(wide(names=("G",), mark="{}"), "ill")
    assert set(workspace.hints(study)) == {"G1", "G2", "G3", "G4"}
    study = edited(workspace, study, editing.without_suggestion, workspace.drafter.suggestions(study)[0])
    assert (workspace.hints(study), workspace.cohort(study).predictors) == ({}, ["age", "sex"])


def test_the_report_names_every_static_predictor_and_who_placed_it():
    extra = {f"z{a}{b}q": np.arange(300) % 7 for a in "bcdfghjklmnprst" for b in "bcdfghjklmnprst"}
    workspace, study = uploaded(wide().assign(**extra, los=np.arange(300) % 5), "ill")
    study = edited(workspace, study, editing.with_kept, extra)
    page = report(study, workspace.compare(study))
    methods = page.partition("<h2>Methods")[2]
    assert all(name in methods.partition("by the author:")[2].partition(".")[0] for name in extra)
    assert "by the file: age and sex." in methods
    assert "so left out: 1 column" in methods
    assert page.count(" more<") == page.count(" more</summary>") > 0
