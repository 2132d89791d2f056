"""Ordering the values of a time column."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lexico_core.data.waves import order_times


@pytest.mark.parametrize(
    "oldest_first",
    [
        "baseline|Week 2|week 10",
        "SC|BL|V04|V10",
        "pre|post|6 months",
        "screening|Day -7|Day 1|Month 6 follow-up",
        "Visit 1 (Baseline)|Visit 2 (Week 4)",
        "baseline_year_1_arm_1|6_month_follow_up_arm_1|1_year_follow_up_y_arm_1",
        "January|Feb|march",
        "Nov|Dec|Jan",
        "2019-12-31|2020-01-05 08:00:00|2020-01-05T09:30:00",
        "12/30/2019|1/2/2020|2/1/2020",
        "2019Q4|2020Q1",
        "spring 2019|fall 2019",
        "-1|1.5|9|10",
        "96|98|00",
        "baseline|3|12",
        "Q1|Q2",
        "I|II|IV|IX",
        "first|second|third",
        "6 months before|pre",
        "anything",
    ],
)
def test_times_come_out_oldest_first(oldest_first):
    labels = oldest_first.split("|")
    assert order_times(labels[::-1]) == order_times(sorted(labels)) == labels


@pytest.mark.parametrize(
    "labels",
    [
        "low|high",
        "week 4|unscheduled",
        "wave 1|1994",
        "12 months|1 year",
        "01/02/2020|02/01/2020",
        "13/01/2020|01/14/2020",
        "spring|fall",
        "pre|week 2|post",
        "site 1|site 2",
        "|week 1",
    ],
)
def test_uncertain_order_is_refused(labels):
    assert order_times(labels.split("|")) is None


PIECES = "week w 1 2 13 0 2020 - / . _ pre post jan Q ago st day fu II"
pieces = st.sampled_from(PIECES.split())


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(st.lists(pieces, max_size=5).map("".join) | st.text(max_size=5), max_size=3, unique=True))
def test_result_is_a_permutation_that_ignores_the_given_order(labels):
    ordered = order_times(labels)
    assert ordered is None or sorted(ordered) == sorted(labels)
    assert order_times(labels[::-1]) == ordered
