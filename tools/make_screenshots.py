"""Renew the pictures in docs/images by following the guide: python -m tools.make_screenshots"""

from pathlib import Path

from benchmarks.browser import Visitor, launch, serve
from lexico_core import read_table

ROOT = Path(__file__).parent.parent
EXAMPLES = ROOT / "lexico_core" / "data" / "examples"
WIDTH = 1366


def keep(visitor: Visitor, name: str, top: int, height: int) -> None:
    visitor.page.mouse.move(0, 0)
    visitor.page.wait_for_timeout(1500)
    visitor.page.screenshot(
        path=ROOT / "docs" / "images" / f"{name}.png",
        clip={"x": 0, "y": top, "width": WIDTH, "height": height},
    )


def follow_the_guide(visitor: Visitor) -> None:
    visitor.page.set_viewport_size({"width": WIDTH, "height": 1400})
    visitor.settle()
    keep(visitor, "example", 0, 780)
    visitor.go("Data")
    visitor.upload(EXAMPLES / "wages.csv")
    keep(visitor, "data", 0, 920)
    visitor.go("Waves")
    keep(visitor, "waves", 60, 560)
    visitor.go("Columns")
    keep(visitor, "columns", 60, 660)
    visitor.go("Outcome")
    visitor.pick("Predict", "union")
    keep(visitor, "outcome", 60, 480)
    visitor.go("Trees")
    visitor.type("Typed value", "0.03")
    keep(visitor, "trees", 60, 720)
    visitor.press("Next difference")
    keep(visitor, "inspector", 285, 450)
    visitor.page.get_by_text("Automatic", exact=True).click()
    visitor.settle()
    keep(visitor, "automatic", 285, 450)
    visitor.page.get_by_text("Automatic", exact=True).click()
    visitor.go("Evaluate")
    visitor.page.locator("[data-verdict]").wait_for()
    keep(visitor, "evaluate", 60, 660)


def show_waiting_columns(visitor: Visitor) -> None:
    """The liver patients at their first visit, with a row each."""
    visits = read_table(EXAMPLES / "liver.csv")
    columns = [
        "patient",
        "age",
        "sex",
        "ascites",
        "bilirubin",
        "albumin",
        "platelets",
        "days followed",
        "status",
    ]
    content = visits.loc[visits["day"] == 0, columns].to_csv(index=False).encode()
    visitor.go("Data")
    visitor.upload({"name": "first visits.csv", "mimeType": "text/csv", "buffer": content})
    visitor.go("Outcome")
    visitor.go("Known when")
    keep(visitor, "known", 110, 660)


if __name__ == "__main__":
    with serve() as server, launch() as browser:
        tab = Visitor(browser, server.url)
        follow_the_guide(tab)
        show_waiting_columns(tab)
