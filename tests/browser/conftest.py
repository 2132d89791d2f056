"""A server and a browser for each file of tests."""

import pytest
from playwright.sync_api import expect

from benchmarks.browser import Visitor, find_browser, launch, serve

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def running():
    if not find_browser():
        pytest.skip("No Chromium or Chrome was found; set LEXICO_BROWSER")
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
