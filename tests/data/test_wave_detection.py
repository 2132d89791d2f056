"""What `detect_waves` returns: labels, names, gaps, suggestions, and what holds for any header."""

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lexico_core.data.waves import detect_waves, order_times
from lexico_core.data.waves.detect import MOST_SUGGESTIONS


def test_columns_align_by_wave_and_attributes_follow_the_file():
    detection = detect_waves(["id", "grip_w10", "bmi_w2", "BMI.W1", "grip_w1", "bmi w10", "sex_w1"])
    assert detection.waves == ("wave 1", "wave 2", "wave 10")
    assert list(detection.groups.items()) == [
        ("grip", ["grip_w1", None, "grip_w10"]),
        ("BMI", ["BMI.W1", "bmi_w2", "bmi w10"]),
    ]
    assert detection.suggestions == ()


@pytest.mark.parametrize(
    ("written", "labels"),
    [
        ("bl 6wk 1yr", "baseline|6 weeks|1 year"),
        ("SC V04", "screening|visit 4"),
        ("1st_sem 2nd_sem", "1st sem|2nd sem"),
        ("1994 1996", "1994|1996"),
        ("w0 w4 w12", "week 0|week 4|week 12"),
        ("d3 w2 m6", "day 3|week 2|month 6"),
        ("0.5 1 1.5", "time 0.5|time 1|time 1.5"),
        ("pre post1 post2 fu", "pre|post 1|post 2|follow-up"),
        ("bl eot fu1", "baseline|end of treatment|follow-up 1"),
        ("2019Q4 2020Q1", "2019 Q4|2020 Q1"),
        ("2019H2 2020H1", "2019 H2|2020 H1"),
        ("dec2019 jan2020", "December 2019|January 2020"),
        ("2010-11 2011-12 2012-13", "2010-11|2011-12|2012-13"),
        ("31.12.2019 01.02.2020", "2019-12-31|2020-02-01"),
        ("lag2 lag1", "lag 2|lag 1"),
        ("6mo_ago 3mo_ago now", "6 months ago|3 months ago|current"),
        ("wave_a wave_b", "wave a|wave b"),
        ("C1D8 C2D1", "cycle 1 day 8|cycle 2 day 1"),
    ],
)
def test_labels_are_plain_and_can_be_ordered_again(written, labels):
    columns, labels = [f"sbp_{wave}" for wave in written.split()], labels.split("|")
    detection = detect_waves(columns)
    assert detection.groups == {"sbp": columns}
    assert list(detection.waves) == order_times(labels[::-1]) == labels


@pytest.mark.parametrize(
    ("template", "attribute"),
    [
        ("Health (Wave {})", "Health"),
        ("Weight (kg) at week {}", "Weight (kg)"),
        ("Units at week {} (passed)", "Units (passed)"),
        ("r{}bmi", "bmi"),
        ("phq9_visit_{}_arm_1", "phq9"),
        ("('bmi', 'w{}')", "bmi"),
        ("sleepWave{}Hours", "sleep_Hours"),
    ],
)
def test_attribute_is_the_name_without_its_time(template, attribute):
    assert list(detect_waves(template.format(wave) for wave in (1, 2)).groups) == [attribute]


def test_names_that_are_not_text_come_back_as_given():
    assert detect_waves(pd.Index(["country", 2019, 2018, None])).groups == {"value": [2018, 2019]}


def test_attributes_that_differ_only_in_case_stay_apart():
    assert detect_waves(["p_w1", "P_w1", "p_w2", "P_w2"]).groups == {
        "p": ["p_w1", "p_w2"],
        "P": ["P_w1", "P_w2"],
    }


def test_odd_first_number_lines_up_in_one_suggestion():
    status = [f"PAY_{month}" for month in (0, 2, 3, 4, 5, 6)]
    bills, payments = ([f"{stem}{month}" for month in range(1, 7)] for stem in ("BILL_AMT", "PAY_AMT"))
    detection = detect_waves(["ID", *status, *bills, *payments])
    assert detection.groups == {}
    (suggestion,) = detection.suggestions
    assert suggestion.groups == {"PAY": status, "BILL_AMT": bills, "PAY_AMT": payments}
    assert "direction" in suggestion.reason


def test_suggestion_borrows_the_confident_labels():
    detection = detect_waves(["sbp_visit1", "sbp_visit2", "sbp_visit3", "mood2", "mood3"])
    assert [(s.waves, s.groups) for s in detection.suggestions] == [
        (("visit 2", "visit 3"), {"mood": ["mood2", "mood3"]})
    ]


def test_second_scale_is_only_suggested():
    detection = detect_waves(["bmi_w1", "bmi_w2", "bmi_w3", "cost_30d", "cost_90d"])
    assert detection.waves == ("wave 1", "wave 2", "wave 3")
    assert detection.suggestions[0].waves == ("30 days", "90 days")


def test_dates_that_could_be_read_two_ways_are_only_suggested():
    detection = detect_waves(["sbp_01/02/2020", "sbp_02/01/2020"])
    assert detection.groups == {}
    assert "day or the month" in detection.suggestions[0].reason


def test_indicators_and_items_are_not_even_suggested():
    columns = [f"{stem}{n}" for stem in ("occ", "d8", "phq9_", "race___") for n in range(1, 10)]
    detection = detect_waves(columns)
    assert (detection.groups, detection.suggestions) == ({}, ())


def test_column_with_two_readings_fills_one_cell():
    (suggestion, *_) = detect_waves(["ldl_2", "ldl_3", "ldl_fu2_bl"]).suggestions
    assert suggestion.groups == {"ldl": ["ldl_fu2_bl", "ldl_2", "ldl_3"]}


def test_suggestions_stay_few():
    columns = [f"{'z' * length}_{item}" for length in range(2, 40) for item in range(1, length + 1)]
    assert len(detect_waves(columns).suggestions) == MOST_SUGGESTIONS


WORDS = "bmi sbp q r a b w t V wave pre post bl fu m week jan fall lag ago st first II c l é"
NUMBERS = "0 1 2 3 02 12 98 2019 2020 202001 ² ٣"
names = st.lists(st.sampled_from([*WORDS.split(), *NUMBERS.split(), *"___..- (/)"]), max_size=5).map("".join)
headers = st.builds(
    lambda frames, waves, others: [head + wave + tail for head, tail in frames for wave in waves] + others,
    st.lists(st.tuples(names, st.just("") | names), max_size=3),
    st.lists(names, max_size=3)
    | st.sampled_from(["1 2 3", "_w1 _w2", "_bl _6m _fu", "2019 2020"]).map(str.split),
    st.lists(names | st.text(max_size=8), max_size=4),
)


@settings(derandomize=True, max_examples=400, deadline=None, database=None)
@given(headers, st.randoms(use_true_random=False))
def test_any_header_gives_a_sound_grid_whatever_its_order(columns, random):
    detection = detect_waves(columns)
    confident = {column for row in detection.groups.values() for column in row} - {None}
    for grid in (detection, *detection.suggestions):
        cells = [column for row in grid.groups.values() for column in row if column is not None]
        assert len(set(cells)) == len(cells)
        assert set(cells) <= set(columns)
        assert len(set(grid.waves)) == len(grid.waves)
        assert all(any(wave) for wave in zip(*grid.groups.values(), strict=True))
        for attribute, row in grid.groups.items():
            assert attribute.strip()
            assert len(row) == len(grid.waves) >= row.count(None) + 2
        assert grid is detection or (grid.reason and confident.isdisjoint(cells))
    assert detect_waves(random.sample(columns, len(columns))) == detection
