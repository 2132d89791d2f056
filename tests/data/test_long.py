from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from lexico_core import InputError
from lexico_core.data.layouts import suggest_layout
from lexico_core.data.long import reshape
from lexico_core.data.reading import Table
from lexico_core.study import LongLayout, Mapping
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
    people = reshape(Table(frame), replace(layout, repeats=repeats), Mapping(missing_codes=("-9",)))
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


def test_an_id_that_repeats_between_sites_gets_the_site():
    frame = visits()
    frame.insert(0, "site", frame["id"] // 10)
    frame["id"] %= 10
    assert suggest_layout(frame).ids == ("site", "id")


def test_a_wide_file_with_a_household_id_is_not_taken_for_long():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"hhid": np.arange(300) // 2, "pid": np.arange(300), "birth_year": rng.integers(1930, 1990, 300)}
    )
    frame["bmi_w1"], frame["bmi_w2"] = rng.normal(size=(2, 300))
    assert suggest_layout(frame) is None
    assert suggest_layout(frame[["hhid", "birth_year", "bmi_w1"]]) is None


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
    assert len(study.long.windows) == 4
    assert "how long a person was followed" in dict(study.mapping.ignored)["futime"]
    assert followed[workspace.cohort(study).rows].min() > study.long.windows[-2] - 20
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
    assert set(dict(open_frame(frame, "status")[1].mapping.ignored)) == {"id", "register"}


def test_follow_up_is_known_by_its_name_in_a_wide_file():
    leaking = ["futime", "Days to death", "os_months", "SurvivalTime", "length_of_follow_up"]
    harmless = ["time_to_walk", "years_of_school", "events", "cost_days", "survived_infancy"]
    values = np.random.default_rng(0).normal(size=(40, 10))
    frame = pd.DataFrame(values, columns=leaking + harmless).assign(status=[0, 1] * 20)
    assert list(dict(open_frame(frame, "status")[1].mapping.ignored)) == leaking
