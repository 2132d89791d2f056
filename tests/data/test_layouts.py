"""A file of visits is known by its values, in any order and any language."""

import numpy as np
import pandas as pd
import pytest

from lexico_core.drafting.layouts import guess_layout
from lexico_core.errors import OpenQuestion
from tests.cohorts import each_person, long, wide
from tests.studies import uploaded

FOREIGN = {"pid": "hasta", "visit": "ziyaret", "sex": "cinsiyet", "school": "okul", "ill": "sonuç"}
ORDERS = {
    "by person": lambda frame: frame,
    "by visit": lambda frame: frame.sort_values(frame.columns[1], kind="stable"),
    "shuffled": lambda frame: frame.sample(frac=1, random_state=0),
    "reversed": lambda frame: frame.iloc[::-1, ::-1],
}


def irregular():
    rng, frame = np.random.default_rng(0), long(n_visits=6)
    waits = pd.Series(rng.gamma(4, 0.25, len(frame)).round(3) + 0.001)
    return frame.assign(visit=waits.groupby(frame["pid"]).cumsum())


def dated():
    frame = irregular()
    days = each_person(frame, np.random.default_rng(0).integers(0, 4000, 300)) + (frame["visit"] * 30).round()
    return frame.assign(visit=pd.Timestamp("2001-01-01") + pd.to_timedelta(days, "D"))


FILES = {
    "regular": long,
    "with dropout": lambda: long().sample(frac=0.6, random_state=0).sort_index(),
    "irregular": irregular,
    "text ids": lambda: long().assign(pid=lambda f: "P" + f["pid"].astype(str)),
    "row numbers": lambda: long().assign(rownames=np.arange(1200)),
    "named visits": lambda: long().assign(visit=lambda f: "Week " + (4 * f["visit"]).astype(str)),
}


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("names", [{}, FOREIGN])
@pytest.mark.parametrize("file", FILES)
def test_the_id_and_the_time_are_found(file, names, order):
    layout, is_sure = guess_layout(ORDERS[order](FILES[file]().rename(columns=names)))
    assert (layout.ids, layout.time, is_sure) == (
        (names.get("pid", "pid"),),
        names.get("visit", "visit"),
        True,
    )


@pytest.mark.parametrize("names", [{}, FOREIGN])
def test_dates_of_people_who_enter_at_any_time_are_never_taken_for_people(names):
    layout = uploaded(dated().rename(columns=names))[1]
    assert (layout.long or layout.mapping.maybe_long).time == names.get("visit", "visit")


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("site", ["site", "merkez"])
def test_an_id_that_starts_again_at_each_site_gets_the_site(site, order):
    frame = long().assign(**{site: lambda f: f["pid"] // 25}, pid=lambda f: f["pid"] % 25)
    assert set(guess_layout(ORDERS[order](frame)).layout.ids) == {site, "pid"}


def test_two_eyes_are_not_two_people():
    frame = pd.concat([long().assign(eye=eye, crp=lambda f, eye=eye: f["crp"] + eye) for eye in (1, 2)])
    assert guess_layout(frame).layout.ids == ("pid",)


@pytest.mark.parametrize("seed", range(20))
def test_people_are_not_taken_for_visits(seed):
    rng = np.random.default_rng(seed)
    n = rng.choice([40, 200, 2000])
    frame = (
        wide(n, seed=seed).round().assign(year=rng.integers(1990, 1995, n), town=rng.integers(0, n // 4, n))
    )
    frame = frame.assign(band=frame["age"] // 10, is_middle_aged=frame["age"].between(55, 65) * 1)
    assert guess_layout(frame.drop(columns=["pid"] * (seed % 2))) is None


def test_the_members_of_households_are_people():
    frame = wide().assign(
        hhid=np.arange(300) // 3, member=np.arange(300) % 3 + 1, birth_year=lambda f: 2000 - f["age"]
    )
    assert guess_layout(frame) is guess_layout(frame.drop(columns="pid")) is None


@pytest.mark.parametrize(
    "frame",
    [
        long(n_visits=2).rename(columns=FOREIGN),
        long().rename(columns=FOREIGN).assign(ilaç=lambda f: (f["ziyaret"] + f["hasta"]) % 4),
        long().rename(columns=FOREIGN).drop(columns="ziyaret"),
    ],
    ids=["two rows each", "a crossover", "no time"],
)
def test_where_the_values_leave_it_open_it_is_asked(frame):
    workspace, study = uploaded(frame.assign(age=np.random.default_rng(0).normal(size=len(frame))), "sonuç")
    with pytest.raises(OpenQuestion, match="Is each row another person") as asked:
        workspace.cohort(study)
    assert "--wide" in asked.value.flags
    assert "--id hasta --time" in asked.value.flags
    assert len(workspace.cohort(workspace.drafter.with_layout(study, None)).y) == len(frame)


@pytest.mark.parametrize("seed", range(4))
def test_dropout_does_not_hide_ids_that_start_again_at_each_site(seed):
    frame = long(120).assign(site=lambda f: f["pid"] // 15, id=lambda f: f["pid"] % 15).drop(columns="pid")
    assert set(guess_layout(frame.sample(frac=0.8, random_state=seed)).layout.ids) == {"site", "id"}


def test_a_trait_is_no_part_of_an_id_that_needs_none():
    frame = long().assign(age=lambda f: f["pid"] % 37 + 20).rename(columns={"pid": "mother"})
    assert guess_layout(frame).layout.ids == ("mother",)


def test_most_people_may_come_only_once():
    frame = long(1000, 2)
    assert guess_layout(frame[(frame["visit"] == 1) | (frame["pid"] % 6 == 0)]).is_sure


def test_a_key_of_the_rows_does_not_hide_the_visits():
    assert guess_layout(long().rename(columns=FOREIGN).assign(id=np.arange(1200))).layout.ids == ("hasta",)


def test_patients_numbered_within_sites_and_households_of_both_sexes_are_people():
    frame = wide(names=()).assign(time=np.random.default_rng(1).integers(1, 900, 300))
    assert guess_layout(frame.assign(site=np.arange(300) // 30, pid=np.arange(300) % 30)) is None
    homes = frame.drop(columns="pid").assign(serial=np.arange(300) // 3, pernum=np.arange(300) % 3 + 1)
    assert guess_layout(homes.assign(rooms=homes["serial"] % 7)) is None


@pytest.mark.parametrize("name", ["mother", "firm"])
def test_what_is_named_like_a_group_may_be_what_is_followed(name):
    guess = guess_layout(long().rename(columns={"pid": name, "visit": "aasta"}))
    assert (guess.layout.ids, guess.layout.time, guess.is_sure) == ((name,), "aasta", False)


def test_a_share_of_men_is_no_sex():
    assert guess_layout(long().assign(male=np.random.default_rng(0).random(1200))).is_sure
