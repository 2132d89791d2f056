"""The Trees page: its controls, the tree view and the panels."""

import re

import pytest
from playwright.sync_api import expect

from benchmarks.browser import Visitor
from benchmarks.cohorts import sample
from lexico_core import simulate_cohort
from tests.browser.steps import as_file, questions, smallest_text


def test_upload_and_move_both_sliders(visit):
    visitor = visit("data")
    visitor.upload(as_file(simulate_cohort(1500, seed=3).frame))
    visitor.go("Trees")
    n_seen = simulate_cohort(1500, seed=3).frame["bmi_w4"].count()
    expect(visitor.node("r", "sklearn")).to_contain_text(f"{round(0.8 * n_seen):,}")
    ours, theirs = questions(visitor), questions(visitor, "sklearn")
    visitor.slider("threshold_gain").press("End")
    expect(visitor.node("r")).to_contain_text("wave 4")
    visitor.settle()
    assert (questions(visitor) != ours, questions(visitor, "sklearn")) == (True, theirs)
    visitor.slider("Depth").press("Home")
    expect(visitor.nodes()).to_have_count(3)
    expect(visitor.nodes("sklearn")).to_have_count(3)
    visitor.go("Data")
    visitor.go("Trees")
    expect(visitor.page.get_by_label("Typed value")).to_have_value("0.2")
    assert "mine.csv" not in visit("data").page.locator("body").inner_text()


def test_the_slider_works_while_scikit_learns_tree_is_growing(visit):
    visitor = visit("data")
    visitor.upload(as_file(sample(40_000, 104, "continuous").frame()))
    visitor.page.get_by_test_id("stTopNavLink").filter(has_text="Trees").filter(visible=True).first.click()
    expect(visitor.nodes("sklearn").first).to_be_visible()
    visitor.slider("Depth").press("End")
    expect(visitor.page.get_by_text("still growing")).to_be_visible()
    before = questions(visitor)
    visitor.slider("threshold_gain").press("End")
    expect(visitor.page.get_by_label("Typed value")).to_have_value("0.2")
    assert (questions(visitor) != before, visitor.nodes("sklearn").count()) == (True, 0)


def test_controls_that_load_late_keep_their_values(running):
    server, browser = running
    visitor, held = Visitor(browser, "about:blank"), []
    visitor.page.route(re.compile("/static/js/(Slider|ButtonGroup)"), lambda route: held.append(route))
    visitor.page.goto(f"{server.url}/?max_depth=30&min_samples_leaf=1")
    visitor.node("rn", "sklearn").wait_for()
    visitor.page.wait_for_timeout(6000)  # longer than the server repeats a control's value
    visitor.node("rn", "sklearn").click()
    expect(visitor.page.get_by_role("button", name="Close")).to_be_visible()
    assert held
    for route in held:
        route.continue_()
    visitor.slider("threshold_gain").wait_for()
    visitor.press("Close")
    expect(visitor.page.get_by_label("Typed value")).to_have_value("0.01")
    expect(visitor.page.locator("[data-explanation]").first).to_be_visible()
    visitor.page.context.close()


def test_the_automatic_band_and_another_rule_reach_the_page(visit):
    visitor = visit("?example=wages")
    visitor.page.get_by_text("Automatic", exact=True).click()
    expect(visitor.page.locator("[data-explanation]").first).to_contain_text("too close to call")
    expect(visitor.slider("threshold_gain")).to_be_disabled()
    visitor.press("More settings")
    visitor.pick("The second tree", "Time-penalised")
    visitor.page.keyboard.press("Escape")
    visitor.node("r", "penalised").click()
    expect(visitor.page.locator("[data-explanation]").first).to_contain_text("After the time penalty")
    assert "threshold_gain=auto" in visitor.page.url
    visitor.page.get_by_text("Automatic", exact=True).click()
    expect(visitor.page.get_by_label("Typed value")).to_have_value("0.03")


def test_zooming_keeps_the_selected_node_in_sight(visit):
    visitor = visit("?example=ageing&max_depth=6")
    pane = visitor.page.locator('[data-tree="lexico"]')
    for _ in range(5):
        pane.get_by_label("Zoom in").click()
    frame, node = pane.bounding_box(), pane.locator(".selected").bounding_box()
    assert frame["x"] < node["x"] + node["width"] / 2 < frame["x"] + frame["width"]
    assert frame["y"] < node["y"] + node["height"] / 2 < frame["y"] + frame["height"]


def test_click_collapse_and_zoom_survive_a_slider_move(visit):
    visitor = visit()
    visitor.node("ry", "sklearn").click()
    expect(visitor.node("ry")).to_have_class("counterpart")
    expect(visitor.page.locator("[data-explanation]").first).to_contain_text("scikit-learn")
    visitor.press("Close")
    visitor.node("rn").locator("[data-toggle]").click()
    expect(visitor.nodes()).to_have_count(9)
    pane = visitor.page.locator('[data-tree="lexico"]')
    fitted = pane.locator("svg").get_attribute("viewBox")
    pane.get_by_label("Zoom in").click()
    zoomed = pane.locator("svg").get_attribute("viewBox")
    visitor.type("Typed value", "0.002")
    assert pane.locator("svg").get_attribute("viewBox") == zoomed != fitted
    expect(visitor.nodes()).to_have_count(9)
    for key in ("0", "ArrowDown", "ArrowDown", "ArrowRight", "Space"):
        (pane.locator("svg") if key == "0" else visitor.page.keyboard).press(key)
    expect(visitor.nodes()).to_have_count(15)
    visitor.page.keyboard.press("Enter")
    expect(visitor.node("rn")).to_have_class("selected")


def test_a_large_tree_opens_folded_and_readable(visit):
    visitor = visit("?max_depth=30&min_samples_leaf=1")
    visitor.page.set_viewport_size({"width": 1280, "height": 720})
    n_nodes = len(questions(visitor))
    visitor.page.locator('[data-tree="lexico"] [data-toggle="open"]').first.click()
    expect(visitor.nodes()).to_have_count(n_nodes + 2)
    for opened in ("ryyy", "ryyn"):
        expect(visitor.node(opened)).to_be_in_viewport(ratio=0.3)
    visitor.press("Next difference")
    expect(visitor.page.locator("[data-explanation]").first).to_be_in_viewport()
    expect(visitor.page.locator('[data-tree="lexico"] .selected')).to_be_visible()
    assert smallest_text(visitor) == pytest.approx(11, abs=0.1)
    visitor.pick("Show", "As outlines")
    visitor.page.locator('[data-pick="lexico,ry"]').click()
    expect(visitor.page.locator('[data-pick="lexico,ry"]')).to_have_class("lit")


@pytest.mark.parametrize("size", [(1280, 720), (1366, 768), (1440, 900)])
def test_no_node_is_cut_off_beside_the_inspector(visit, size):
    visitor = visit("?max_depth=6&node=lexico,ryn")
    visitor.page.set_viewport_size(dict(zip(("width", "height"), size, strict=True)))
    visitor.settle()
    for tree in ("lexico", "sklearn"):
        pane = visitor.page.locator(f'[data-tree="{tree}"]').bounding_box()
        for box in (node.bounding_box() for node in visitor.nodes(tree).all()):
            assert pane["x"] - 2 <= box["x"] <= box["x"] + box["width"] <= pane["x"] + pane["width"] + 2
    assert smallest_text(visitor) >= 10.95


def test_an_edit_is_marked_undone_and_kept_in_the_address(visit):
    visitor = visit("?example=wages")
    before = questions(visitor)
    visitor.node("rn").click()
    visitor.press("Change this node")
    visitor.press("Make it a leaf")
    expect(visitor.node("rn")).to_contain_text("edit")
    expect(visitor.page.locator("[data-edits]")).to_contain_text("no longer independent")
    other = visit(visitor.page.url.split("/", 3)[3])
    assert questions(other) == questions(visitor) != before
    expect(other.node("rn")).to_have_class("selected")
    other.press("Undo edit")
    other.press("Close")
    assert questions(other) == before


def test_stepping_always_changes_the_tree(visit):
    visitor = visit("?threshold_gain=0")
    expect(visitor.page.locator("[data-summary]")).to_contain_text("first changes at a threshold of")
    seen = [questions(visitor)]
    for _ in range(2):
        visitor.press("Next change")
        assert questions(visitor) not in seen
        seen.append(questions(visitor))
    visitor.press("Previous change")
    assert questions(visitor) == seen[1]


def test_an_edited_value_moves_the_path(visit):
    visitor = visit()
    visitor.page.get_by_text("Follow one person").click()
    visitor.settle()
    for value, side in (("50", "ry"), ("250", "rn")):
        for box in visitor.page.locator('input[aria-label="Value"][type=number]').all():
            if float(box.input_value() or 99) > 20:  # the blood pressures
                box.fill(value)
                place = box.bounding_box()["x"]
                box.press("Enter")
                visitor.settle()
                expect(box).to_be_focused()
                assert box.bounding_box()["x"] == place
        expect(visitor.node(side)).to_have_class("lit")
    other = visit(visitor.page.url.split("/", 3)[3])
    expect(other.node("rn")).to_have_class("lit")
