"""A click on a download gives the file, with everything that was typed before it."""

from io import StringIO

import pandas as pd
from playwright.sync_api import expect

from lexico_core import Study, simulate_cohort
from tests.browser.steps import as_file, downloaded


def test_what_was_typed_is_in_the_file_and_is_kept(visit):
    visitor = visit("data")
    visitor.upload(as_file(simulate_cohort(300).frame))
    visitor.go("Export")
    visitor.press("Title and notes")
    visitor.page.get_by_label("Notes", exact=True).fill("Second draft")
    visitor.page.get_by_role("heading", name="Export").click()
    visitor.page.wait_for_function("sessionStorage.lexico.includes('Second draft')")
    assert Study.from_json(downloaded(visitor, "Study file")).paper.notes == "Second draft"
    visitor.press("Change")
    visitor.type("Smallest count to show", "900")
    expect(visitor.page.get_by_text("hide counts below 900")).to_be_visible()
    rules = pd.read_csv(StringIO(downloaded(visitor, "Rule table")))
    assert set(rules["training: people"]) == {"hidden"}


def test_the_report_waits_for_a_quick_evaluation(visit):
    visitor = visit("data")
    visitor.upload(as_file(simulate_cohort(20_000).frame))
    visitor.go("Export")
    expect(visitor.page.get_by_role("progressbar")).to_have_count(0)
    report = downloaded(visitor, "Report")
    assert "<h2>Evaluation</h2>" in report and "No cross-validation was run" not in report
