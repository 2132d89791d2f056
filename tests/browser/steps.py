"""What tests of several pages do in the browser."""

from lexico_core import Study


def as_file(frame):
    return {"name": "mine.csv", "mimeType": "text/csv", "buffer": frame.to_csv(index=False).encode()}


def questions(visitor, tree="lexico"):
    visitor.nodes(tree).first.wait_for()
    return visitor.nodes(tree).evaluate_all("nodes => nodes.map(node => node.ariaLabel)")


def downloaded(visitor, button):
    with visitor.page.expect_download() as download:
        visitor.press(button)
    return download.value.path().read_text("utf-8")


def saved_study(visitor):
    visitor.go("Export")
    return Study.from_json(downloaded(visitor, "Study file"))


def smallest_text(visitor):
    return visitor.page.locator(".lexico svg text").evaluate_all(
        """texts => Math.min(...texts.map(text => {
            const { a, b } = text.getScreenCTM();
            return Math.hypot(a, b) * text.getAttribute('font-size');
        }))"""
    )
