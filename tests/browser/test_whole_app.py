"""What holds across pages: links, reloads, long work and users' text."""

import psutil
from playwright.sync_api import expect

from lexico_core import simulate_cohort
from pages.lessons import LESSONS
from pages.shared.components import DRAW_IF_NEWEST
from tests.browser.steps import as_file, questions, smallest_text
from tests.studies import AWKWARD_NAMES, awkward_frame

PAGES = ["Waves", "Columns", "Outcome", "Overview", "Evaluate", "Export", "Learn", "Trees"]


def test_a_deep_link_on_a_fresh_server_keeps_the_navigation(visit):
    visitor = visit("learn?lesson=growing&example=wages&max_depth=2")
    expect(visitor.page.get_by_text("A tree repeats one step")).to_be_visible()
    visitor.go("Trees")
    expect(visitor.page.get_by_text("union at 1987").first).to_be_visible()
    expect(visitor.nodes("sklearn")).to_have_count(7)


def test_every_lesson_is_readable_and_fits_a_projector(visit):
    visitor = visit("learn")
    visitor.page.set_viewport_size({"width": 1280, "height": 720})
    for lesson in LESSONS.values():
        visitor.page.get_by_text(f"· {lesson.title}").click()
        visitor.settle()
        last = visitor.page.get_by_test_id("stElementContainer").filter(visible=True).last.bounding_box()
        assert last["y"] + last["height"] <= 720, lesson.title
        assert smallest_text(visitor) >= 10.95, lesson.title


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
    expect(visitor.page.get_by_text("is only a guess so far")).to_be_visible()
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
    expect(visitor.page.get_by_text("is only a guess so far")).to_be_visible()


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
