"""The app in a real browser."""

import re

import psutil
import pytest
from playwright.sync_api import expect

from benchmarks.browser import Visitor, find_browser, launch, serve
from benchmarks.cohorts import sample
from lexico_core import Study, simulate_cohort
from pages.lessons import LESSONS
from pages.shared.components import DRAW_IF_NEWEST
from tests.cohorts import wide
from tests.studies import AWKWARD_NAMES, awkward_frame

pytestmark = pytest.mark.skipif(
    not find_browser(), reason="No Chromium or Chrome was found; set LEXICO_BROWSER"
)
expect.set_options(timeout=60_000)
PAGES = ["Waves", "Columns", "Outcome", "Overview", "Evaluate", "Export", "Learn", "Trees"]


@pytest.fixture(scope="module")
def running():
    with serve() as server, launch() as browser:
        yield server, browser


@pytest.fixture
def visit(running):
    server, browser = running
    visitors = []

    def open_tab(path=""):
        visitors.append(Visitor(browser, f"{server.url}/{path}"))
        visitors[-1].settle()
        return visitors[-1]

    yield open_tab
    for visitor in visitors:
        assert visitor.page.locator(".lexico-note.fault").count() == 0
        assert [url for url in visitor.requests if not url.startswith((server.url, "blob:", "data:"))] == []
        visitor.page.context.close()


def as_file(frame):
    return {"name": "mine.csv", "mimeType": "text/csv", "buffer": frame.to_csv(index=False).encode()}


def questions(visitor, tree="lexico"):
    visitor.nodes(tree).first.wait_for()
    return visitor.nodes(tree).evaluate_all("nodes => nodes.map(node => node.ariaLabel)")


def click_cell(visitor, x, row, **options):
    """The grid is a canvas, and the controls above it may still be loading and moving it."""
    visitor.page.wait_for_load_state("networkidle")
    expect(visitor.page.get_by_test_id("stSkeleton")).to_have_count(0)
    visitor.page.locator(".dvn-scroller").click(position={"x": x, "y": 52 + 35 * row}, **options)


def saved_study(visitor):
    visitor.go("Export")
    with visitor.page.expect_download() as download:
        visitor.press("Study file")
    return Study.from_json(download.value.path().read_bytes())


def test_a_deep_link_on_a_fresh_server_keeps_the_navigation(visit):
    visitor = visit("learn?lesson=growing&example=wages&max_depth=2")
    expect(visitor.page.get_by_text("A tree repeats one step")).to_be_visible()
    visitor.go("Trees")
    expect(visitor.page.get_by_text("union at 1987").first).to_be_visible()
    expect(visitor.nodes("sklearn")).to_have_count(7)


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


def smallest_text(visitor):
    return visitor.page.locator(".lexico svg text").evaluate_all(
        """texts => Math.min(...texts.map(text => {
            const { a, b } = text.getScreenCTM();
            return Math.hypot(a, b) * text.getAttribute('font-size');
        }))"""
    )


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


def test_every_lesson_is_readable_and_fits_a_projector(visit):
    visitor = visit("learn")
    visitor.page.set_viewport_size({"width": 1280, "height": 720})
    for lesson in LESSONS.values():
        visitor.page.get_by_text(f"· {lesson.title}").click()
        visitor.settle()
        last = visitor.page.get_by_test_id("stElementContainer").filter(visible=True).last.bounding_box()
        assert last["y"] + last["height"] <= 720, lesson.title
        assert smallest_text(visitor) >= 10.95, lesson.title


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


def test_a_lessons_link_restores_its_view_and_a_mistyped_one_says_so(visit):
    visitor = visit("learn?lesson=when")
    visitor.slider("The wave that truly").press("Home")
    expect(visitor.page.get_by_text("Recency hurts")).to_be_visible()
    visitor.settle()
    expect(visit(visitor.page.url.split("/", 3)[3]).page.get_by_text("Recency hurts")).to_be_visible()
    expect(visit("?max_dept=2").page.get_by_role("alert")).to_contain_text("max_dept")


def test_a_reload_keeps_the_work_for_that_tab_alone(visit):
    visitor, file = visit("data"), as_file(simulate_cohort(300, seed=3).frame)
    visitor.upload(file)
    visitor.go("Trees")
    visitor.type("Typed value", "0.07")
    visitor.page.reload()
    expect(visitor.page.get_by_label("Typed value")).to_have_value("0.07")
    expect(visitor.page.get_by_text("mine.csv")).to_be_visible()
    assert "?" not in visitor.page.url
    assert "mine.csv" not in visit().page.locator("body").inner_text()
    visitor.settle()
    visitor.page.evaluate(
        "sessionStorage.lexico = JSON.stringify({...JSON.parse(sessionStorage.lexico), token: 'gone'})"
    )
    visitor.page.reload()
    expect(visitor.page.get_by_text("Upload mine.csv again")).to_be_visible()
    visitor.go("Data")
    visitor.upload(file)
    visitor.go("Trees")
    expect(visitor.page.get_by_label("Typed value")).to_have_value("0.07")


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


def test_content_that_arrives_late_does_not_replace_newer_content(running):
    shown = (
        running[1]
        .new_page()
        .evaluate(
            """async script => {
            const { default: update } = await import(`data:text/javascript,${encodeURIComponent(script)}`);
            const parentElement = [];
            for (const madeAt of [2, 1, 3]) update({ parentElement, data: { madeAt, content: madeAt } });
            return parentElement;
        }""",
            "function draw(parent, content) { parent.push(content); }" + DRAW_IF_NEWEST,
        )
    )
    assert shown == [2, 3]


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


def test_awkward_names_appear_as_typed_on_every_page(visit):
    visitor = visit("data")
    visitor.upload(as_file(awkward_frame()))
    for name in PAGES:
        visitor.go(name)
        assert (
            visitor.page.locator('img, u, a[href*="localhost:9"], b:text-is("bold"), i:text-is("a")').count()
            == 0
        ), name
    visitor.slider("Depth").press("End")
    visitor.settle()
    assert all(name in "".join(questions(visitor)) for name in [*AWKWARD_NAMES, "<u>ill</u>"])
    visitor.page.get_by_text("Follow one person").click()
    expect(
        visitor.page.locator(".lexico-note").filter(has_text=f"{AWKWARD_NAMES[0]} at wave").first
    ).to_be_visible()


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


def test_a_click_on_the_trade_off_takes_its_settings_to_the_trees(visit):
    visitor = visit("evaluate?example=wages")
    expect(visitor.page.locator("[data-verdict]")).to_contain_text("no detectable difference")
    visitor.page.get_by_role("tab", name="Trade-off").click()
    visitor.page.locator('g[data-pick="0.05,1"]').click()
    expect(visitor.nodes()).to_have_count(3)
    expect(visitor.page.get_by_label("Typed value")).to_have_value("0.05")
    visitor.go("Evaluate")
    visitor.page.get_by_role("tab", name="Comparison").click()
    expect(visitor.page.get_by_text("further cross-validation inside each fold")).to_be_visible()


def test_long_work_survives_a_page_switch_and_can_be_cancelled(visit):
    visitor = visit("evaluate")
    visitor.page.get_by_text("Forests", exact=True).click()
    visitor.settle()
    visitor.press("More settings")
    visitor.type("Repeats", "20")
    visitor.page.keyboard.press("Escape")
    visitor.page.get_by_role("button", name="Cross-validate").click()
    expect(visitor.page.get_by_text("Working:")).to_be_visible()
    visitor.go("Data")
    visitor.page.get_by_test_id("stTopNavLink").filter(has_text="Evaluate").filter(visible=True).first.click()
    visitor.page.get_by_role("button", name="Cancel").click()
    expect(visitor.page.get_by_role("button", name="Cross-validate")).to_be_visible()


def test_the_app_listens_on_this_machine_only(running):
    connections = psutil.Process(running[0].process.pid).net_connections()
    addresses = {connection.laddr.ip for connection in connections if connection.status == "LISTEN"}
    assert addresses
    assert addresses <= {"127.0.0.1", "::1"}
