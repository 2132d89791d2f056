from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from lexico_core import InputError, Workspace
from lexico_core.cohort.long import reshape
from lexico_core.data.reading import Table
from lexico_core.drafting.layouts import guess_layout
from lexico_core.drafting.windows import suggest_windows
from lexico_core.study import ColumnMapping, LongLayout
from tests.cohorts import cohort_of
from tests.studies import changed, open_frame

LAYOUT = LongLayout(("id",), "time")


def visits(n_people=40, times=(0, 6, 12), seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.MultiIndex.from_product([range(n_people), times], names=["id", "time"]).to_frame(index=False)
    frame["sex"] = np.where(frame["id"] % 2, "f", "m")
    frame["score"] = rng.integers(0, 90, len(frame))
    return frame


@pytest.mark.parametrize("seed", range(5))
def test_reshaping_equals_a_pivot_in_any_row_order(seed):
    frame = visits(seed=seed).sample(frac=0.8, random_state=seed)
    people = reshape(Table(frame), LAYOUT)
    wide = people.table.frame.set_index("id").sort_index()
    expected = frame.pivot(index="id", columns="time", values="score")
    assert people.waves == ("time 0", "time 6", "time 12")
    assert [(a.name, a.columns) for a in people.attributes] == [("score", ("score_0", "score_6", "score_12"))]
    np.testing.assert_array_equal(wide[["score_0", "score_6", "score_12"]], expected)
    assert list(wide["sex"]) == list(np.where(wide.index % 2, "f", "m"))


@pytest.mark.parametrize(
    "times",
    [
        ["baseline", "Week 2", "week 10"],
        ["2019-12-30", "2020-01-02", "2020-11-01"],
        ["30/12/2019", "02/01/2020", "01/11/2020"],
        ["12/30/2019", "1/2/2020", "11/1/2020"],
        ["pre", "post", "follow-up"],
        ["winter camp", "spring camp", "autumn camp"],
    ],
)
def test_times_are_put_in_order_however_they_are_spelled(times):
    frame = visits()
    expected = reshape(Table(frame), LAYOUT).table.frame
    frame["time"] = frame["time"].map(dict(zip((0, 6, 12), times, strict=True)))
    np.testing.assert_array_equal(reshape(Table(frame), LAYOUT).table.frame, expected)


def test_two_digit_years_cross_the_century():
    frame = visits(times=(98, 0, 2)).rename(columns={"time": "year"})
    assert reshape(Table(frame), LongLayout(("id",), "year")).waves == ("1998", "2000", "2002")


def test_ambiguous_dates_are_refused():
    with pytest.raises(InputError, match="day first or month first"):
        reshape(Table(visits(times=("01/02/2020", "02/01/2020"))), LAYOUT)


@pytest.mark.parametrize(("repeats", "kept"), [("first", 1), ("last", 4), ("mean", 2.5)])
def test_rows_in_one_window_need_a_choice_which_skips_missing_codes(repeats, kept):
    frame = pd.DataFrame({"id": 7, "time": [30, 10, 40, 91, 999], "x": [4, 1, -9, 8, 5]})
    layout = replace(LAYOUT, windows=(90.0, 200.0))
    with pytest.raises(InputError, match="2 rows have the same person and wave"):
        reshape(Table(frame), layout)
    people = reshape(Table(frame), replace(layout, repeats=repeats), ColumnMapping(missing_codes=("-9",)))
    assert people.table.frame.iloc[0].to_dict() == {"id": 7, "x_90": kept, "x_200": 8}
    assert people.waves == ("time 10–90", "time 90–200")
    assert "not used: 1 row" in people.notes[0]


def test_a_value_taken_only_at_the_last_visit_is_not_static():
    frame = visits()
    frame["late"] = frame["score"].where(frame["time"] == 12)
    frame["early"] = frame["score"].where(frame["time"] == 0)
    people = reshape(Table(frame), LAYOUT)
    assert people.attributes[-1].columns == (None, None, "late_12")
    assert "early" in people.table.frame


def test_irregular_visits_get_windows_and_cannot_leak_survival():
    rng = np.random.default_rng(0)
    followed = rng.integers(100, 3000, 120)
    rows = [
        (
            person,
            max(0, day + rng.integers(-20, 20) * (day > 0)),
            end,
            rng.normal(),
            "dead" if end < 1500 else "alive",
        )
        for person, end in enumerate(followed)
        for day in range(0, end, 180)
    ]
    workspace, study = open_frame(
        pd.DataFrame(rows, columns=["id", "day", "futime", "lab", "status"]), "status"
    )
    assert study.long.windows == tuple(range(90, 991, 180))
    assert list(workspace.hints(study)) == ["futime"]
    cohort = workspace.cohort(study)
    assert set(cohort.rows) == set(np.flatnonzero(followed > 180 * (len(cohort.waves) - 1)))
    assert len(workspace.cohort(changed(study, "outcome", followed_only=False)).y) == 120


def test_survival_from_a_register_is_ignored_though_visits_stopped_earlier():
    rng = np.random.default_rng(0)
    known_until = rng.integers(400, 4000, 200)
    last_visit = known_until * rng.uniform(0.1, 1, 200)
    assert pd.Series(known_until).corr(pd.Series(last_visit), "spearman") < 0.75
    rows = [
        (person, day, known_until[person], 5000 + person * 37 % 101, rng.normal(), person % 2)
        for person in range(200)
        for day in range(0, int(last_visit[person]), 180)
    ]
    frame = pd.DataFrame(rows, columns=["id", "day", "register", "income", "lab", "status"])
    assert cohort_of(frame, "status").timeline.waiting == ["register"]


@pytest.mark.parametrize(
    ("way", "flag", "word", "stage", "lab"),
    [
        ("mean", 0, "no", 2, 2.5),
        ("any", 1, "yes", 2, 1.5),
        ("lowest", 0, "no", 2, 1.5),
        ("highest", 1, "yes", 3, 3.5),
    ],
)
def test_a_class_is_never_averaged(way, flag, word, stage, lab):
    frame = visits(times=(0, 5, 6)).assign(
        flag=[0, 1, 0] * 40, word=["no", "yes", "no"] * 40, stage=[1, 3, 2] * 40, lab=[9.5, 3.5, 1.5] * 40
    )
    workspace = Workspace(Table(frame))
    study = workspace.draft_as(replace(LAYOUT, windows=(0.0, 6.0), repeats=way))
    row = workspace.people(study).table.frame.iloc[0]
    assert row[["flag_6", "word_6", "stage_6", "lab_6"]].tolist() == [flag, word, stage, lab]


@pytest.mark.parametrize("planned", [(0, 30, 90, 180), (0, 6, 12), (0, 365, 730, 1095, 1460)])
def test_proposed_windows_hold_one_planned_visit_each(planned):
    frame = visits(200, planned)
    noise = np.random.default_rng(0).normal(0, planned[1] / 8, len(frame))
    actual = frame.assign(time=(frame["time"] + noise * (frame["time"] > 0)).round()).sample(
        frac=0.9, random_state=0
    )
    ends = suggest_windows(actual, ("id",), "time")
    assert (
        np.searchsorted(ends, actual["time"]) == np.searchsorted(planned, frame["time"][actual.index])
    ).mean() > 0.99


def test_regular_visits_get_no_windows_however_many_or_sparse():
    assert suggest_windows(visits(times=range(48)), ("id",), "time") == ()
    assert suggest_windows(visits(200, range(15)).sample(frac=0.3, random_state=0), ("id",), "time") == ()


@pytest.mark.parametrize("labelled", [False, True])
def test_a_redcap_export_is_read_by_record_and_event(labelled):
    plain = visits(60).assign(ill=lambda frame: frame["score"] % 2)
    events = (
        plain["time"].map({0: "baseline", 6: "month_6", 12: "month_12"})
        + "_arm_"
        + (plain["id"] % 2 + 1).astype(str)
    )
    base = plain.assign(time=events, form=None, instance=np.nan)
    log = base[["id", "time"]].sample(200, replace=True, random_state=0).assign(form="drugs", dose=20)
    log["instance"] = log.groupby(["id", "time"]).cumcount() + 1
    names = ["record_id", "redcap_event_name", "redcap_repeat_instrument", "redcap_repeat_instance"]
    names = ["Record ID", "Event Name", "Repeat Instrument", "Repeat Instance"] if labelled else names
    frame = pd.concat([base, log]).sort_values("id", kind="stable")
    workspace, study = open_frame(
        frame.rename(columns=dict(zip(["id", "time", "form", "instance"], names, strict=True))),
        "ill_month_12",
    )
    assert study.mapping.waves == ("baseline", "month_6", "month_12")
    np.testing.assert_array_equal(workspace.cohort(study).X, cohort_of(plain, "ill_12").X)
    assert "200 rows of the repeating form “drugs”, with “dose”" in workspace.people(study).notes[0]


@pytest.mark.parametrize("share", [0.03, 0.3, 1.0])
def test_repeated_visits_do_not_make_a_long_file_wide(share):
    frame = visits()
    again = frame.sample(frac=share, random_state=0).assign(score=95)
    assert guess_layout(pd.concat([frame, again])) == (replace(LAYOUT, repeats="mean"), True)
