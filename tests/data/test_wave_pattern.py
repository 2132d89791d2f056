"""Grouping by a typed pattern."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lexico_core.data.waves import Grouping, group_by_pattern
from lexico_core.errors import InputError


def test_prefix_pattern_aligns_by_wave_and_leaves_static_columns():
    columns = ["ragender", "R10BMI", "r2bmi", "s2bmi", "r2adl5", "r2hours"]
    assert group_by_pattern("r{wave}{name}", columns) == Grouping(
        ("wave 2", "wave 10"),
        {"BMI": ["r2bmi", "R10BMI"], "adl5": ["r2adl5", None], "hours": ["r2hours", None]},
    )


@pytest.mark.parametrize(
    ("pattern", "columns", "waves", "attributes"),
    [
        ("{name}_T{wave}", "a_t2 a_total a_t1", "time 1|time 2", "a"),
        ("{name}_{wave}m", "a_12m a_6m", "6 months|12 months", "a"),
        ("{name}_{wave}", "a_b_visit_2 a_b_baseline", "baseline|visit 2", "a_b"),
        ("{name}{wave}", "cesd12 cesd2 day2 day12", "wave 2|wave 12", "cesd day"),
        ("{name}{wave}", "internet goout G1 G2", "wave 1|wave 2", "G"),
        ("r{wave}{name}", "rtotal r1a r2a r3b", "wave 1|wave 2|wave 3", "a b"),
        ("{name}{wave}", "inc02 inc98", "1998|2002", "inc"),
        ("{wave}{name}", "xwaveid blosat alosat", "wave a|wave b", "losat"),
        ("g{wave}", "G2 Gender G1", "wave 1|wave 2", "G"),
        ("{name}.*({wave})", "a.*(1) a.*(2) abc(3)", "wave 1|wave 2", "a"),
    ],
)
def test_pattern_finds_waves_and_attributes(pattern, columns, waves, attributes):
    grouping = group_by_pattern(pattern, columns.split())
    assert grouping.waves == tuple(waves.split("|"))
    assert list(grouping.groups) == attributes.split()
    assert grouping.reason == ""


def test_unknown_words_keep_the_order_of_the_file_and_say_so():
    grouping = group_by_pattern("{name}_{wave}", ["yield_sowing", "yield_harvest", "farm_id"])
    assert (grouping.waves, list(grouping.groups)) == (("sowing", "harvest"), ["yield"])
    assert "order of the file" in grouping.reason


def test_names_that_are_not_text_come_back_as_given():
    assert group_by_pattern("{wave}", [2019, "id", 2018]).groups == {"value": [2018, 2019]}


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("", "exactly once"),
        ("{name}_w", "exactly once"),
        ("{wave}{name}{wave}", "exactly once"),
        ("{name}_{time}", "curly brackets"),
        ("{name}_v{wave}", "No column fits"),
        ("{name}_w{wave}", "a_w01 and a_w1 at the same wave"),
    ],
)
def test_unusable_pattern_is_explained(pattern, message):
    with pytest.raises(InputError, match=message):
        group_by_pattern(pattern, ["a_w1", "a_w01"])


literals = st.sampled_from(["", "", "", "_", "w", ".", "(", "İ"])


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(
    st.tuples(literals, literals, literals),
    st.sampled_from([("{name}", "{wave}"), ("{wave}", "{name}"), ("{wave}", "")]),
    st.lists(st.text("aw_.12İ²-", max_size=5), max_size=8),
)
def test_any_pattern_gives_a_sound_grid_or_a_message(text, fields, columns):
    try:
        grouping = group_by_pattern(text[0] + fields[0] + text[1] + fields[1] + text[2], columns)
    except InputError:
        return
    cells = [column for row in grouping.groups.values() for column in row if column is not None]
    assert len(set(cells)) == len(cells) > 0
    assert set(cells) <= set(columns)
    assert len(set(grouping.waves)) == len(grouping.waves)
    assert all(name and len(row) == len(grouping.waves) for name, row in grouping.groups.items())
