"""The grids of Waves and Columns."""

import re

from playwright.sync_api import expect

from lexico_core import simulate_cohort
from tests.browser.steps import as_file, saved_study
from tests.cohorts import wide


def click_cell(visitor, x, row, **options):
    """The grid is a canvas, and the controls above it may still be loading and moving it."""
    visitor.page.wait_for_load_state("networkidle")
    expect(visitor.page.get_by_test_id("stSkeleton")).to_have_count(0)
    visitor.page.locator(".dvn-scroller").click(position={"x": x, "y": 52 + 35 * row}, **options)


def test_a_column_is_switched_off_in_its_table(visit):
    visitor = visit("columns")
    click_cell(visitor, 8, 1)
    visitor.settle()
    visitor.page.keyboard.press("Space")
    visitor.settle()
    assert "cholesterol" in dict(saved_study(visitor).mapping.ignored)


def test_ticking_a_column_keeps_the_table_where_it_was(visit):
    visitor = visit("data")
    frame = wide()
    visitor.upload(
        as_file(frame.assign(**{f"item {a}{b}": frame["age"] % 7 for a in "xyz" for b in "efgjklnopu"}))
    )
    visitor.go("Columns")
    click_cell(visitor, 200, 1)
    table = visitor.page.locator(".dvn-scroller")
    table.evaluate("table => table.scrollTop = 350")
    for row in (2, 3):
        click_cell(visitor, 8, row)
        visitor.settle()
        visitor.page.keyboard.press("Space")
        visitor.settle()
        assert table.evaluate("table => table.scrollTop") == 350
    assert list(dict(saved_study(visitor).mapping.ignored)) == ["pid", "item xo", "item xp"]


def test_a_double_click_removes_one_wave_and_a_quick_rename_takes_the_typed_text(visit):
    visitor = visit("waves")
    order = visitor.page.get_by_text("Oldest to newest")
    visitor.press("Rename or remove a wave")
    visitor.pick("Wave", "wave 2")
    visitor.page.get_by_role("button", name="Remove", exact=True).dblclick(delay=120)
    visitor.settle()
    expect(order).to_have_text("Oldest to newest: wave 1 → wave 3 → wave 4")
    visitor.pick("Wave", "wave 4")
    visitor.page.get_by_label("New name").press_sequentially("today")
    visitor.page.get_by_role("button", name="Rename", exact=True).click()
    expect(order).to_have_text("Oldest to newest: wave 1 → wave 3 → today")
    visitor.page.keyboard.press("Escape")
    for _ in range(2):
        visitor.press("Undo")
    expect(order).to_have_text("Oldest to newest: wave 1 → wave 2 → wave 3 → wave 4")


def test_the_grid_is_the_editor(visit):
    visitor = visit("data")
    frame = simulate_cohort(60).frame
    visitor.upload(as_file(frame[["bmi_w1", "bmi_w2", "glucose_w1", "glucose_w2", "age", "heart_disease"]]))
    visitor.go("Waves")
    newest = 1300
    click_cell(visitor, newest, 0)
    visitor.settle()
    visitor.page.keyboard.press("Delete")
    expect(visitor.page.get_by_text(re.compile("Outside the grid.*: bmi_w2"))).to_be_visible()
    click_cell(visitor, newest, 0, click_count=2)
    visitor.page.get_by_role("option", name="age", exact=True).click()
    visitor.settle()
    visitor.press("Reverse the order")
    mapping = saved_study(visitor).mapping
    assert (mapping.waves, mapping.attributes[0].columns) == (("wave 2", "wave 1"), ("age", "bmi_w1"))


def test_with_nothing_placed_the_question_comes_first_and_a_run_takes_three_clicks(visit):
    visitor, frame = visit("data"), wide(names=()).drop(columns=["age", "sex"])
    names = ["pulse", "<b>height</b>", "waist", "los"]
    visitor.upload(
        as_file(
            frame.assign(**{name: frame["pid"] % n for n, name in enumerate(names, 7)}).rename(
                columns={"ill": "outcome"}
            )
        )
    )
    visitor.go("Trees")
    expect(visitor.page.get_by_role("heading", name="Was this known by then?")).to_be_visible()
    for name in ("waist", "pulse"):
        visitor.page.get_by_role("checkbox", name=f"Tick {name}").click()
        visitor.settle()
    visitor.press("the ticked columns: At the start")
    expect(visitor.page.get_by_role("button", name="<b>height</b>: At the start")).to_have_attribute(
        "aria-pressed", "true"
    )
    visitor.go("Trees")
    expect(visitor.page.get_by_text("1 column is waiting to be placed")).to_be_visible()
    assert [placement.column for placement in saved_study(visitor).mapping.placements] == names[:3]


def test_a_click_on_the_timeline_sets_the_moment_and_a_column_goes_to_a_wave(visit):
    visitor = visit("outcome")
    visitor.page.locator('[data-timeline] [data-pick="1"]').click()
    expect(visitor.page.locator("[data-question]")).to_contain_text("from wave 1 to wave 2")
    visitor.go("Known when")
    visitor.page.locator('[data-column="education"] summary').click()
    visitor.press("education: By wave 3")
    visitor.go("Outcome")
    expect(visitor.page.locator("[data-question]")).to_contain_text("2 static columns")
