"""A new file gets the study's own predictions, or a refusal that names the cause."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier

from lexico_core import InputError, Workspace, load_table
from lexico_core.analysis.evaluation import evaluate
from lexico_core.data.reading import ReadOptions
from lexico_core.export.tables import score_table
from tests.cohorts import each_person, long, wide
from tests.studies import changed, open_frame, with_all


def scored(opened, frame):
    return score_table(*opened, load_table(frame.to_csv(index=False).encode()))


@pytest.fixture(scope="module")
def frame():
    people = wide(600).rename(columns={"pid": "Nummer"})
    people["smoker"], people["job"] = np.arange(600) % 2, ["cook", "clerk", "nurse"] * 200
    risk = (people["bmi_w4"] - 27) / 3 + 2 * people["smoker"] + 2 * (people["job"] == "cook")
    return people.assign(ill=(risk + np.random.default_rng(1).normal(size=600) > 1.7) * 1)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"bmi_w4": np.nan}, "nobody in this file has a value there. Is wave 4 missing"),
        ({"bmi_w4": [25] + [np.nan] * 599}, "next to nobody"),
        ({"smoker": ["no", "yes"] * 300}, "“smoker” holds “no” and “yes”, where the study had “0” and “1”"),
        ({"smoker": [1, 2] * 300}, "“smoker” holds “2”"),
        ({"job": [1, 2, 3] * 200}, "“job” holds “1”"),
        ({"bmi_w4": lambda f: f["bmi_w4"] * 100}, "Check its unit"),
        ({"bmi_w4": "high"}, "where the study had numbers"),
    ],
)
def test_a_file_that_does_not_fit_the_study_is_refused(frame, change, cause):
    with pytest.raises(InputError, match=cause):
        scored(open_frame(frame, "ill"), frame.assign(**change))


def test_codes_limits_and_a_rare_new_category_are_read_and_people_keep_their_id(frame):
    opened, odd, plain = open_frame(frame, "ill"), frame.astype({"bmi_w4": object}), frame.copy()
    odd.loc[:3, "bmi_w4"], plain.loc[:3, "bmi_w4"] = [-9, -9, "refused", ">40"], [np.nan, np.nan, np.nan, 41]
    odd.loc[1, "job"] = "pilot"
    result = scored(opened, odd)
    pd.testing.assert_frame_equal(result.drop(1), scored(opened, plain).drop(1))
    assert list(result["Nummer"]) == list(frame["Nummer"])
    assert "job has a category that the study never saw" in result["remark"][1]


def test_a_person_without_precedent_gets_a_remark_even_alone(frame):
    frame = frame.assign(job=frame["job"].map({"cook": 1, "clerk": 2, "nurse": 3}))
    opened = open_frame(frame, "ill")
    assert set(scored(opened, frame)["remark"]) == {""}
    for change, remark in (
        ({"bmi_w4": 2700}, "check its unit"),
        ({"bmi_w4": 0.27}, "check its unit"),
        ({"job": 0}, "job has a value that the study never saw"),
    ):
        assert remark in scored(opened, frame.head(1).assign(**change))["remark"][0]
    assert "bmi_w4 is missing" in scored(opened, frame.head(2).assign(bmi_w4=[None, 25]))["remark"][0]


def test_a_long_file_that_lacks_a_wave_is_refused_and_nobody_vanishes():
    frame = long()
    frame["ill"] = each_person(frame, frame["bmi"][frame["visit"] == 4] > 27) * 1
    opened = open_frame(frame, "ill")
    with pytest.raises(InputError, match="Is visit 4 missing"):
        scored(opened, frame[frame["visit"] < 4])
    frame["visit"] = frame["visit"].mask(frame["pid"] == 1001)
    result = scored(opened, frame.drop(index=7)).set_index("pid")
    assert (len(result), result["lexico prediction"].isna().sum()) == (300, 1)
    assert (result["remark"][1001], result["remark"][1002][:19]) == (
        "no row with a usable time",
        "not seen at visit 4",
    )


def test_a_new_file_is_read_with_the_studys_encoding_and_decimal_mark():
    frame = pd.DataFrame({"dose": np.linspace(1.001, 2.999, 200).round(3), "town": ["Αθήνα", "Πάτρα"] * 100})
    frame["ill"] = (frame["dose"] > 1.5) & (frame["town"] == "Αθήνα")
    text = frame.to_csv(index=False, sep="\t", decimal=",", float_format="%.3f")
    workspace = Workspace(load_table(text.encode("cp1253"), ReadOptions(decimal=",", encoding="cp1253")))
    study = with_all(workspace, "ill")
    for content in (text.encode("cp1253"), text.encode()):
        result = score_table(workspace, study, load_table(content, ReadOptions(decimal=",")))
        assert list(result["lexico prediction"]) == list(frame["ill"].astype(str))
    quoted = frame.to_csv(
        index=False, decimal=",", float_format="%.3f"
    ).encode()  # alone, these are thousands
    assert list(score_table(workspace, study, load_table(quoted))["lexico prediction"]) == list(
        frame["ill"].astype(str)
    )


def test_a_study_of_forests_predicts_by_forests(frame):
    workspace, study = open_frame(frame, "ill")
    study = replace(study, plan=replace(study.plan, forests=True, n_trees=20))
    cohort, train = workspace.cohort(study), workspace.fitter.hold_out(study)[0]
    forest = RandomForestClassifier(20, criterion="entropy", min_samples_leaf=10, random_state=0)
    expected = forest.fit(cohort.X[train], cohort.y[train]).predict_proba(cohort.X)[:, 1]
    result = scored((workspace, study), frame)
    np.testing.assert_allclose(result["sklearn probability of 1"], expected)
    assert result["lexico probability of 1"].nunique() > 100


@pytest.mark.parametrize("forests", [False, True])
def test_balanced_classes_change_the_decision_but_risks_stay_risks(forests):
    frame = wide(4000)
    frame["ill"] = (np.random.default_rng(1).logistic(size=4000) + (frame["bmi_w4"] - 27) / 3 > 2.9) * 1
    workspace, study = open_frame(frame, "ill", class_weight="balanced")
    study = changed(study, "plan", forests=forests, n_trees=30, repeats=1)
    result, prevalence = scored((workspace, study), frame), frame["ill"].mean()
    evaluation = evaluate(workspace.cohort(study), study.settings, study.plan)
    for key in ("lexico", "sklearn"):
        assert result[f"{key} probability of 1"].mean() == pytest.approx(prevalence, rel=0.15)
        assert evaluation.predictions[key][:, 1].mean() == pytest.approx(prevalence, rel=0.15)
        assert evaluation.score(key, "brier").mean < prevalence * (1 - prevalence)
        assert evaluation.score(key, "sensitivity").mean > 0.5
    assert workspace.fitter.lexico(study).scores["brier"] < prevalence * (1 - prevalence)


def test_a_billion_leaves_are_no_burden(frame):
    workspace, study = open_frame(frame, "ill", max_leaf_nodes=10**9)
    assert workspace.compare(study).sklearn.tree.n_leaves == 8
