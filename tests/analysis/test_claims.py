"""Each verdict says what was run, and each figure for a paper is right."""

import base64
import io
import re
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import r2_score, roc_auc_score
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from lexico_core import InputError, load_table, open_example, simulate_cohort
from lexico_core.analysis.description import table_one
from lexico_core.analysis.evaluation import evaluate
from lexico_core.analysis.history import history
from lexico_core.export.report import Evidence, report
from lexico_core.export.tables import score_table
from lexico_core.models.families import Training
from lexico_core.outcomes.events import positive_class
from lexico_core.study import Condition, Outcome, Paper, Plan, Settings
from lexico_core.validation import several_outcomes, validations
from tests.studies import changed, open_frame

FRAME = simulate_cohort(900).frame


def evaluated(frame=FRAME, target="heart_disease", plan=None, **settings):
    workspace, study = open_frame(frame, target, **settings)
    return evaluate(workspace.cohort(study), study.settings, plan or Plan())


def test_the_criterion_is_not_blamed_on_recency_and_equal_trees_get_no_p_value():
    found = evaluated(criterion="gain_ratio", threshold_gain=0)
    assert found.verdict.startswith("Recency changes nothing")
    assert "comes from the criterion" in found.findings[-1]
    assert {row[-1] for row in found.table[1:]} == {"–"}


def test_each_model_is_tuned_for_itself_and_the_report_draws_the_tuned_tree():
    workspace, study = open_frame(FRAME, "heart_disease", threshold_gain=0.0001)
    found = evaluate(workspace.cohort(study), study.settings, Plan(3, 1, tuned=True))
    assert [s.max_depth for s in found.chosen["sklearn"]] != [s.max_depth for s in found.chosen["lexico"]]
    assert len(found.chosen_table) == 4
    assert f"(threshold_gain {found.tuned.threshold_gain:g})" in report(
        study, workspace.compare(study), found
    )


@pytest.mark.parametrize("folds", [5, 20])
def test_r2_is_that_of_the_pooled_predictions(folds):
    found = evaluated(FRAME.head(70), "bmi_w4", Plan(folds, 1))
    assert found.score("lexico", "r2").mean == pytest.approx(
        r2_score(found.cohort.y, found.predictions["lexico"])
    )


def test_the_verdict_and_the_bar_give_one_share_and_forests_say_what_they_drop():
    found = evaluated(threshold_gain=0.02)
    assert f"; {found.usage['lexico'][-1]:.0%} of its wave splits" in found.verdict
    assert "single columns only" in evaluated(plan=Plan(2, 1, True, n_trees=2), splits="change").method


@pytest.mark.parametrize(
    ("true_wave", "margin", "finding"),
    [(1, 0.02, "costs more"), (4, 0.05, "costs less"), (4, 0.0001, "may cost")],
)
def test_the_old_waves_are_judged_against_a_margin(true_wave, margin, finding):
    frame = simulate_cohort(2000, true_wave=true_wave, correlation=0.6).frame
    assert any(
        f"old waves {finding}" in said
        for said in evaluated(frame, plan=Plan(margin=margin), max_depth=4).findings
    )


@pytest.mark.parametrize(
    ("classes", "positive"),
    [
        ("case control", 0),
        ("diabetic healthy", 0),
        ("no yes", 1),
        ("0 1", 1),
        ("A B", 0),
        ("1 2", 0),
        ("x y z", 1),
    ],
)
def test_the_event_is_positive_by_name_or_else_by_rarity(classes, positive):
    names = tuple(classes.split())
    sizes = np.array([9, 3, 5][: len(names)] if names[0] in "case diabetic x" else [3, 9])
    assert positive_class(names, sizes) == positive


def test_the_regression_and_the_decision_curve_match_independent_ones():
    found = evaluated(FRAME.filter(regex="^(age|chol|blood|heart)"))
    X, y = found.cohort.X, found.cohort.y
    model = make_pipeline(StandardScaler(), SimpleImputer(), LogisticRegression(C=0.1))
    expected = cross_val_score(
        model, X, y, scoring="roc_auc", cv=RepeatedStratifiedKFold(n_repeats=3, random_state=0)
    )
    np.testing.assert_allclose(found.scores["regression"]["auc"], expected, atol=0.001)
    acts = found.predictions["lexico"][:, 1] >= 0.2
    by_hand = (acts[y == 1].sum() - acts[y == 0].sum() / 4) / len(y)
    assert found.net_benefit("lexico", np.array([0.2]))[0] == pytest.approx(by_hand)


def test_a_models_own_interval_covers_its_true_score():
    workspace, study = open_frame(
        simulate_cohort(24_000, dropout=0).frame.filter(regex="^(age|blood|heart)"), "heart_disease"
    )
    everyone, settings, plan = workspace.cohort(study), Settings(max_depth=2), Plan()
    truths, intervals = [], []
    for start in range(0, 12_000, 200):
        (tree,) = Training(everyone, settings, plan, np.arange(start, start + 160)).ours[0]
        truths.append(roc_auc_score(everyone.y[12_000:], tree.predict(everyone.X[12_000:])[:, 1]))
        with parallel_config("sequential"):
            sample = everyone.subset(range(5), np.arange(start, start + 200))
            intervals.append(evaluate(sample, settings, plan).score("lexico", "auc"))
    assert np.mean([found.low <= np.mean(truths) <= found.high for found in intervals]) >= 0.88


def test_history_finds_the_wave_that_matters():
    workspace, study = open_frame(simulate_cohort(2500, true_wave=2, correlation=0.2).frame, "heart_disease")
    found = history(workspace.cohort(study), Settings(0), Plan(5, 1))
    scores = [score.mean for score in found.back_to.values()]
    assert np.argmax(np.diff(scores)) == 1
    assert max(found.by_wave, key=lambda wave: found.by_wave[wave].mean) == "wave 2"
    assert found.by_variable["blood_pressure"].low > 0


def test_table_one_is_pandas_by_group_and_hides_small_counts():
    frame = FRAME.assign(job=["pilot"] * 2 + ["cook", "clerk"] * 449)
    workspace, study = open_frame(frame, "heart_disease")
    cohort = workspace.cohort(study)
    rows = {row[0]: row[1:] for row in table_one(cohort)}
    people = frame.iloc[cohort.rows].groupby("heart_disease")
    assert rows["age: mean (SD)"] == [f"{ages.mean():.3g} ({ages.std():.3g})" for _, ages in people["age"]]
    assert [cell.split()[0] for cell in rows["job: cook"]] == [
        str((jobs == "cook").sum()) for _, jobs in people["job"]
    ]
    assert "pilot" not in str(table_one(cohort, 5))


def test_a_second_file_and_a_site_are_scored_as_by_hand():
    workspace, study = open_frame(FRAME, "heart_disease")
    other = simulate_cohort(500, seed=3, dropout=0).frame
    table = load_table(other.to_csv(index=False).encode())
    risks = score_table(workspace, study, table)["lexico probability of yes"]
    on_file, on_site = validations(
        workspace, replace(study, paper=Paper(site=Condition("age", ">=", "70"))), table
    )
    assert on_file.scores("lexico")["auc"] == pytest.approx(roc_auc_score(other["heart_disease"], risks))
    assert (FRAME["age"].iloc[on_site.people.rows] >= 70).all()
    assert re.fullmatch(r"0\.\d+ \(0\.\d+ to 0\.\d+\)", on_file.table()[1][1])


def test_one_wave_later_is_the_same_tree_on_shifted_columns_of_held_out_people():
    workspace, study = open_example("wages")
    study = replace(study, outcome=Outcome("union_1986", ahead=1), paper=Paper(next_wave=True))
    (found,) = validations(workspace, study)
    frame, test = workspace.people(study).table.frame, workspace.fitter.hold_out(study)[1]
    shifted = frame.rename(
        columns=lambda name: re.sub(r"19\d\d", lambda year: str(int(year[0]) - 1), name)
    ).iloc[test]
    risks = score_table(workspace, study, load_table(shifted.to_csv(index=False).encode()))[
        "lexico probability of yes"
    ]
    assert found.scores("lexico")["auc"] == pytest.approx(
        roc_auc_score(frame["union_1987"].iloc[test], risks)
    )
    with pytest.raises(InputError, match="before its last"):
        validations(workspace, changed(study, "outcome", column="union_1987"))


def test_one_site_gets_a_real_interval_and_the_own_file_is_no_validation():
    workspace, study = open_frame(FRAME.assign(site_id=np.arange(900) % 6), "heart_disease")
    (found,) = validations(workspace, replace(study, paper=Paper(site=Condition("site_id", "=", "2"))))
    score, low, high = map(float, re.findall(r"[\d.]+", found.table()[1][1]))
    assert (study.design.cluster, low < score < high) == ("site_id", True)
    with pytest.raises(InputError, match="own"):
        validations(workspace, study, workspace.table)


def test_one_outcome_does_not_predict_another_and_the_cutoff_gives_no_count_back():
    frame = FRAME.assign(twin=FRAME["heart_disease"], rare=np.arange(900) % 300 == 7)
    workspace, study = open_frame(frame, "heart_disease")
    assert float(several_outcomes(workspace, changed(study, "paper", other_outcomes=("twin",)))[2][2]) < 0.8
    workspace, study = open_frame(frame, "rare")
    assert "above a risk of" not in report(study, workspace.compare(study))


def test_several_outcomes_give_wins_and_ranks():
    workspace, study = open_frame(FRAME, "heart_disease")
    *rows, wins, ranks = several_outcomes(
        workspace, changed(study, "paper", other_outcomes=("bmi_w4", "smoker_w4"))
    )
    assert [row[1] for row in rows] == ["Score", "AUC", "R²", "AUC"]
    assert (sum(map(float, wins[2:])), sum(map(float, ranks[2:]))) == pytest.approx((3, 21), abs=0.03)


@pytest.mark.parametrize("key", ["wages", "liver"])
def test_the_report_takes_the_authors_words_and_each_part_downloads(key):
    workspace, study = open_example(key)
    study = changed(
        replace(study, paper=Paper("<b>Mine</b>", "One\nTwo")),
        "design",
        subgroup="schooling" if key == "wages" else "age",
    )
    asked = workspace.cohort(study), study.settings, Plan(3, 1)
    page = report(study, workspace.compare(study), evaluate(*asked), (), Evidence(history(*asked)))
    assert "<h1>&lt;b&gt;Mine&lt;/b&gt;</h1><p>One</p><p>Two</p>" in page
    assert all(words in page for words in ("by subgroup", "Table 1", "Flow of people", "TRIPOD+AI"))
    files = re.findall(r'href="data:(\w+)/[^,]+,([^"]+)"', page)
    assert len(files) == page.count("<table") + page.count("<svg")
    for kind, content in files:
        file = io.BytesIO(base64.b64decode(content))
        assert (
            len(pd.read_csv(file))
            if kind == "text"
            else ElementTree.parse(file).getroot().tag.endswith("}svg")
        )
