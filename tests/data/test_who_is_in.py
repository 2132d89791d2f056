"""Who is in a study depends on nothing later, and nobody is in it twice."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import cross_val_score
from sklearn.tree import DecisionTreeClassifier

from lexico_core import InputError
from lexico_core.data import editing
from lexico_core.present.notes import why_ignored
from lexico_core.reasons import BY_CHOICE
from lexico_core.study import Outcome
from tests.cohorts import cohort_of, each_person, long, result, wide
from tests.studies import changed, open_frame

N = 3000


def attendance(pattern, rng):
    """Who came to each of four waves, and who died. Only absence tells of death."""
    leaves = np.where(rng.random(N) < 0.5, rng.integers(1, 7, N), 99)
    came = np.arange(4) < leaves[:, None]
    if pattern != "dropout":
        came &= rng.random((N, 4)) > 0.3
    if pattern == "late entry":
        came &= np.arange(4) >= rng.integers(0, 3, N)[:, None]
    return came, (leaves < 99) * 1


def as_wide(came, died, gap=np.nan, mark="_w{}", names=("bmi", "crp")):
    frame = wide(N, mark=mark, names=names).assign(ill=died)
    for wave in range(4):
        for name in names:
            column = name + mark.format(wave + 1)
            frame[column] = frame[column].astype(object).where(came[:, wave], gap)
    return frame


def as_long(came, died):
    return long(N).assign(ill=np.repeat(died, 4))[came.ravel()]


def with_bookkeeping(came, died):
    frame = as_wide(came, died)
    for wave in range(4):
        frame[f"years_w{wave + 1}"] = frame["age"] + 2 * wave
        frame[f"here_w{wave + 1}"] = came[:, wave] * 1
    return frame


SHAPES = {
    "wide": as_wide,
    "codes": lambda came, died: as_wide(came, died, -9),
    "words": lambda came, died: as_wide(came, died, "deceased"),
    "accepted": lambda came, died: as_wide(came, died, mark="{}", names=("G",)),
    "columns filled in for the absent": with_bookkeeping,
    "long": as_long,
    "long with empty rows": lambda came, died: long(N).assign(
        ill=np.repeat(died, 4),
        bmi=lambda f: f["bmi"].where(came.ravel()),
        crp=lambda f: f["crp"].where(came.ravel(), -9),
    ),
    "windows": lambda came, died: (
        as_long(came, died)
        .assign(visit=lambda f: (f["visit"] - 1) * 365 + np.random.default_rng(0).integers(0, 60, len(f)))
        .rename(columns={"visit": "day"})
    ),
}


def auc(cohort):
    tree = DecisionTreeClassifier(max_depth=3, min_samples_leaf=20, random_state=0)
    return cross_val_score(tree, cohort.X, cohort.y, scoring="roc_auc").mean()


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("pattern", ["dropout", "skipped visits", "late entry"])
@pytest.mark.parametrize("ahead", [0, 1])
def test_noise_scores_chance_under_every_pattern_of_dropout(shape, pattern, ahead):
    came, died = attendance(pattern, np.random.default_rng(0))
    workspace, study = open_frame(SHAPES[shape](came, died))
    for suggestion in workspace.drafter.suggestions(study):
        study = workspace.with_mapping(
            study, editing.with_grouping(study.mapping, suggestion, study.mapping.known)
        )
    cohort = workspace.cohort(replace(study, outcome=Outcome("ill", ahead=ahead)))
    last = cohort.timeline.moment
    assert len(cohort.y) == came[:, last].sum()
    assert auc(cohort) == pytest.approx(0.5, abs=0.05)


def test_without_the_guard_the_gaps_would_tell():
    came, died = attendance("dropout", np.random.default_rng(0))
    assert auc(cohort_of(as_wide(came, died), "ill", followed_only=False)) > 0.7


def test_an_outcome_that_empties_its_own_wave_is_predicted_from_the_one_before():
    rng, frame = np.random.default_rng(1), wide(N).drop(columns="ill")
    leaves = rng.integers(2, 10, N)
    for wave in range(1, 5):
        frame.loc[leaves <= wave, [f"bmi_w{wave}", f"crp_w{wave}"]] = np.nan
        frame[f"gone_w{wave}"] = (leaves <= wave) * 1
    cohort = cohort_of(frame, "gone_w4")
    assert (len(cohort.waves), len(cohort.y)) == (3, (leaves > 3).sum())
    assert auc(cohort) == pytest.approx(0.5, abs=0.05)
    with pytest.raises(InputError, match="Predict from an earlier wave"):
        cohort_of(frame, "gone_w4", ahead=0)


def test_gaps_in_one_measure_leave_nobody_out():
    frame = wide()
    frame.loc[:90, "bmi_w4"] = np.nan
    assert len(cohort_of(frame, "ill").y) == 300


def test_when_few_reach_the_last_wave_an_earlier_moment_is_proposed():
    frame = long(n_visits=6)
    frame = frame[frame["visit"] <= each_person(frame, [6] * 6 + [5] * 20 + [4] * 200 + [2] * 74)]
    cohort = cohort_of(frame, "ill")
    assert (cohort.waves[-1], len(cohort.y)) == ("visit 4", 226)
    with pytest.raises(InputError, match=r"Everyone who came to visit 6 has the same value.*earlier wave"):
        cohort_of(frame, "ill", ahead=0)


def test_codes_apply_before_reshaping():
    rng, frame = np.random.default_rng(0), long()
    clean = open_frame(frame, "ill")
    frame["ill"] = frame["ill"].mask((rng.random(len(frame)) < 0.2) & (frame["visit"] > 1), -9)
    strays = frame.sample(20, random_state=0).assign(visit=-9)
    workspace, study = open_frame(pd.concat([frame, strays]), "ill")
    assert study.mapping.waves == ("visit 1", "visit 2", "visit 3", "visit 4")
    assert result(workspace, study) == result(*clean)


def test_a_code_declared_later_reshapes_again():
    frame = long()
    frame["ill"] = frame["ill"].mask((np.arange(len(frame)) % 7 == 0) & (frame["visit"] > 1), 55)
    workspace, study = open_frame(frame, "ill_4")
    study = replace(study, mapping=editing.with_ignored(study.mapping, ["crp"], BY_CHOICE))
    study = workspace.with_mapping(study, replace(study.mapping, missing_codes=("55",)))
    assert study.outcome.column == "ill"
    assert workspace.cohort(study).predictors == ["bmi_1", "bmi_2", "bmi_3", "bmi_4", "school", "sex"]


@pytest.mark.parametrize("name", ["pid", "ID", "Patient No", "Kennung", None])
@pytest.mark.parametrize("numbered", [False, True])
def test_copies_of_a_person_are_dropped_and_counted(name, numbered):
    frame = wide().rename(columns={"pid": name}) if name else wide().drop(columns="pid")
    copied = pd.concat([frame, frame.iloc[::2], frame.iloc[:5]])
    if numbered:
        copied.insert(0, "rownames", np.arange(len(copied)))
    workspace, study = open_frame(copied, "ill")
    assert workspace.cohort(study).flow[:2] == (("In the data", 455), ("Copy of a person", 155))
    assert result(workspace, study) == result(*open_frame(frame, "ill"))


def test_people_who_answer_alike_are_not_copies():
    frame = pd.DataFrame(np.random.default_rng(0).integers(0, 3, (500, 6)), columns=list("uvwxyz"))
    assert frame.duplicated().any()
    assert len(cohort_of(frame, "z").y) == 500


@pytest.mark.parametrize("name", ["pid", "id", "Patientennummer", "zz"])
def test_rows_of_one_person_that_disagree_are_refused(name):
    frame = wide().rename(columns={"pid": name})
    workspace, study = open_frame(
        pd.concat([frame, frame.iloc[:9], frame.iloc[[41]].assign(crp_w2=1.5)]), "ill"
    )
    with pytest.raises(InputError, match=f"{name} 1042 disagree in “crp_w2”"):
        workspace.cohort(study)
    assert len(workspace.cohort(changed(study, "mapping", ids=())).y) == 310


@pytest.mark.parametrize(
    ("name", "size", "kind"),
    [("hhid", 2, "households"), ("family_id", 3, "households"), ("SiteID", 10, "sites")],
)
@pytest.mark.parametrize("person", ["none", "unique", "within"])
def test_a_groups_number_is_no_persons_id(name, size, kind, person):
    frame = wide().assign(**{name: np.arange(300) // size + 100}, interview_month=np.arange(300) % 12 + 1)
    if person == "none":
        frame = frame.drop(columns=["pid", "interview_month"])
    elif person == "within":
        frame = frame.assign(pid=np.arange(300) % size + 1).drop(columns="interview_month")
    workspace, study = open_frame(frame, "ill")
    assert (study.long, len(workspace.cohort(study).y)) == (None, 300)
    assert kind in why_ignored(study.mapping)[name]
