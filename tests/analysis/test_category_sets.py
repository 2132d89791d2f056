"""Splits on sets of unordered categories."""

import itertools
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from lexico_core import Study, load_table
from lexico_core.analysis.evaluation import evaluate
from lexico_core.analysis.person import Person
from lexico_core.cohort.coding import Coding
from lexico_core.cohort.ranking import ranks_of
from lexico_core.export.tables import score_table
from lexico_core.study import VERSION, Condition, Outcome, Plan
from lexico_core.validation import validations
from tests import brute_force
from tests.cohorts import regions
from tests.studies import changed, open_frame

QUICK = Plan(folds=4, repeats=1)


def scores(workspace, study, plan=QUICK):
    evaluation = evaluate(workspace.cohort(study), workspace.fitter.settings(study), plan)
    return {
        key: evaluation.score(key, evaluation.cohort.outcome.main_measure).mean for key in evaluation.scores
    }


def named(fitted):
    return set(re.split(", | or ", fitted.question(0).phrase().removeprefix("region is ")))


def test_both_trees_find_nine_of_twenty_categories_in_one_split():
    frame, high = regions()
    workspace, study = open_frame(frame, "ill", max_depth=1)
    for fitted in workspace.compare(study).trees.values():
        assert fitted.scores["auc"] == 1
        assert named(fitted) in (set(high), set(frame["region"]) - set(high))
    assert min(scores(workspace, study).values()) > 0.99
    assert scores(workspace, changed(study, "settings", category_sets=False))["lexico"] < 0.6


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("is_number", [False, True])
def test_the_first_split_is_the_best_of_all_sets(seed, is_number):
    rng = np.random.default_rng(seed)
    places = rng.integers(7, size=1500)
    risk = 2 * rng.normal(size=7)[places] + rng.normal(size=1500)
    frame = pd.DataFrame({"job": np.array(list("abcdefg"))[places], "y": risk if is_number else risk > 0})
    workspace, study = open_frame(frame, "y", max_depth=1, test_share=0.0)
    fitted, criterion = workspace.fitter.lexico(study), "squared_error" if is_number else "entropy"
    sets = (chosen for n in (1, 2, 3) for chosen in itertools.combinations(range(7), n))
    X = np.column_stack([np.isin(places, chosen) for chosen in sets]).astype(float)
    cuts = brute_force.best_cuts(X, fitted.cohort.y, np.ones(1500), criterion)
    assert fitted.gain(0) == pytest.approx(max(cut.gain for cut in cuts))


def test_three_classes_and_a_time_to_an_event_get_sets_too():
    frame, high = regions()
    kinds = frame["region"].map(lambda name: "abc"[ord(name[-1]) % 3])
    workspace, study = open_frame(frame.assign(ill=kinds), "ill", max_depth=2)
    assert workspace.fitter.lexico(study).scores["accuracy"] == 1
    days = np.random.default_rng(0).exponential(np.where(frame["region"].isin(high), 100, 500)).round() + 1
    workspace, study = open_frame(frame.assign(ill=days < 600, days=days.clip(max=600)), "ill", max_depth=1)
    fitted = workspace.fitter.lexico(replace(study, outcome=Outcome("ill", "time", duration="days")))
    assert named(fitted) in (set(high), set(frame["region"]) - set(high))


@pytest.mark.parametrize("n_levels", [6, 30, 150])
def test_noise_scores_chance_and_crowds_out_nothing(n_levels):
    rng = np.random.default_rng(n_levels)
    age, town = rng.normal(size=2000).round(2), [f"t{n}" for n in rng.integers(n_levels, size=2000)]
    noise = open_frame(pd.DataFrame({"age": age, "town": town, "ill": rng.random(2000) < 0.3}), "ill")
    assert all(abs(auc - 0.5) < 0.05 for auc in scores(*noise).values())
    frame = pd.DataFrame({"age": age, "town": town, "ill": age + 3 * rng.normal(size=2000) > 1})
    workspace, study = open_frame(frame, "ill")
    without = scores(workspace, changed(study, "mapping", ignored=(("town", "no"),)))
    assert all(fitted.question(0).topic == "age" for fitted in workspace.compare(study).trees.values())
    assert all(auc > without[key] - 0.015 for key, auc in scores(workspace, study).items())


def test_a_skewed_or_rare_outcome_makes_no_category_stand_out():
    n_ranked = 0
    for rng in map(np.random.default_rng, range(20)):
        coding, places = Coding("ordered", tuple(map(str, range(150)))), rng.integers(150, size=2000) * 1.0
        for y in (np.exp(2 * rng.normal(size=2000)), 1.0 * (rng.random(2000) < 0.02)):
            n_ranked += any(ranks_of(coding, places, y[:, None], np.ones(2000)))
    assert n_ranked <= 1


def test_one_persons_outcome_does_not_move_the_unseen_categories():
    frame, said = regions(noise=0.1)[0], set()
    for ill in ("yes", "no"):
        frame.loc[0, ["region", "ill"]] = "Tiny Isle", ill
        workspace, study = open_frame(frame, "ill", max_depth=1, test_share=0.0)
        said.add(workspace.fitter.lexico(study).question(0).yes)
    assert len(said) == 1


@pytest.mark.parametrize("n_levels", [8, 20])
def test_a_rule_has_one_set_for_a_column_and_picks_the_leafs_people(n_levels):
    rng = np.random.default_rng(0)
    places = rng.integers(n_levels, size=3000)
    job = pd.Series([f"j{place}" for place in places]).mask(rng.random(3000) < 0.1)
    frame = pd.DataFrame({"job": job, "pay": rng.normal(size=n_levels)[places] + rng.normal(size=3000)})
    workspace, study = open_frame(frame, "pay", max_depth=4)
    fitted = workspace.fitter.lexico(study)
    for leaf in np.flatnonzero(~fitted.tree.is_split):
        holds = np.ones(3000, dtype=bool)
        for rule in fitted.rule(leaf):
            listed = job.isin(re.findall(r"j\d+", rule)) != ("is not" in rule)
            holds &= np.where(job.isna(), "is missing" in rule, listed)
        np.testing.assert_array_equal(holds, fitted.leaves == leaf)
        assert n_levels == 8 or len(fitted.rule(leaf)) == 1


def test_one_category_that_stands_out_among_150_is_found():
    rng = np.random.default_rng(0)
    town = rng.integers(150, size=6000)
    frame = pd.DataFrame({"town": [f"t{n}" for n in town], "ill": rng.random(6000) < 0.2 + 0.7 * (town == 7)})
    workspace, study = open_frame(frame, "ill", max_depth=1)
    assert workspace.fitter.lexico(study).question(0).phrase() == "town is t7"


def test_the_order_is_learned_from_the_training_people_alone():
    workspace, study = open_frame(regions(noise=0.2)[0], "ill")
    cohort, (train, test) = workspace.cohort(study), workspace.fitter.hold_out(study)
    y = cohort.y.copy()
    y[test] = 1 - y[test]
    other = replace(cohort.unranked, y=y)
    np.testing.assert_array_equal(other.ranked_on(train).X, cohort.X)
    assert not np.array_equal(other.ranked_on(test).X, cohort.X)


def test_new_people_an_edited_person_and_another_site_use_the_same_order():
    frame, high = regions()
    workspace, study = open_frame(frame, "ill", max_depth=1)
    new = frame.head(60).assign(region=["elsewhere", *frame["region"][1:60]])
    scored = score_table(workspace, study, load_table(new.to_csv(index=False).encode()))
    assert scored["lexico prediction"][1:].tolist() == new["ill"][1:].tolist()
    assert "never saw" in scored["remark"][0]
    fitted = workspace.fitter.lexico(study)
    ((_, coding, place),) = Person(fitted.cohort, 0).values([fitted], 9).values()
    assert coding.words(place) == frame["region"][0]
    for place, name in enumerate(coding.levels):
        leaf = Person(fitted.cohort, 0).edited("region", place).leaf(fitted.tree)
        assert fitted.prediction(leaf) == ("yes" if name in high else "no")
    (site,) = validations(workspace, changed(study, "paper", site=Condition("age", ">", "70")))
    assert site.scores("lexico")["auc"] == site.scores("sklearn")["auc"] == 1


@pytest.mark.parametrize(
    ("name", "is_code"),
    [
        *((name, True) for name in ("region", "occ_code", "CountryOfBirth", "Mother's occupation", "icd cd")),
        *((name, False) for name in ("days_in_hospital", "state_anxiety", "school", "code_length")),
    ],
)
def test_whole_numbers_named_like_a_code_are_categories(name, is_code):
    frame = regions()[0]
    frame[name] = frame.pop("region").map(lambda region: ord(region[-1]) - 64)
    workspace, study = open_frame(frame, "ill", max_depth=1)
    assert (workspace.fitter.lexico(study).scores["auc"] == 1) == is_code


@pytest.mark.parametrize("version", [1, 2])
def test_an_older_study_keeps_one_category_against_the_rest(version):
    study = open_frame(regions()[0], "ill")[1]
    older = study.to_json().replace(f'"version": {VERSION}', f'"version": {version}')
    assert Study.from_json(study.to_json()).settings.category_sets
    assert not Study.from_json(older).settings.category_sets
