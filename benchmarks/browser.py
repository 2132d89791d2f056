"""Start the app on this machine and drive it in a real browser. The browser tests use this too."""

from __future__ import annotations

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, Locator, Page, sync_playwright

_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
_PLACES = (
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "C:/Program Files/Google/Chrome/Application/chrome.exe",
)
LEXICO = (sys.executable, "-c", "from lexico_core.cli import main; main()")


def find_browser() -> str | None:
    return next(
        filter(None, map(shutil.which, (os.environ.get("LEXICO_BROWSER", ""), *_NAMES, *_PLACES))), None
    )


@dataclass(frozen=True)
class Server:
    url: str
    process: subprocess.Popen[bytes]


@contextmanager
def serve(command: Sequence[str] = LEXICO, folder: Path | None = None) -> Iterator[Server]:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    flags = ["--server.port", str(port), "--server.headless", "true"]
    process = subprocess.Popen([*command, *flags], cwd=folder, stdout=subprocess.DEVNULL)
    try:
        deadline = time.monotonic() + 60
        while not _answers(port):
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError("The app did not start.")
            time.sleep(0.02)
        yield Server(f"http://localhost:{port}", process)
    finally:
        process.kill()
        process.wait()


def _answers(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def launch() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_browser())


class Visitor:
    """One browser tab."""

    QUIET_SECONDS = 0.5

    def __init__(self, browser: Browser, url: str) -> None:
        self.page: Page = browser.new_context(viewport={"width": 1440, "height": 900}).new_page()
        self.page.set_default_timeout(60_000)
        self.requests: list[str] = []
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.goto(url)

    def settle(self) -> None:
        """Wait until the app has been idle for a moment."""
        self.page.wait_for_function(
            """quiet => {
                const idle = '[data-test-script-state="notRunning"] [data-testid="stElementContainer"]';
                const busy = !document.querySelector(idle);
                if (busy || !window.idleSince) window.idleSince = performance.now();
                if (busy || performance.now() - window.idleSince < quiet) return false;
                window.idleSince = 0;
                return true;
            }""",
            arg=self.QUIET_SECONDS * 1000,
        )

    def go(self, name: str) -> None:
        self.page.get_by_test_id("stTopNavLink").filter(has_text=name).filter(visible=True).first.click()
        self.settle()

    def press(self, name: str) -> None:
        self.page.get_by_role("button", name=name).filter(visible=True).first.click()
        self.settle()

    def pick(self, label: str, option: str) -> None:
        box = self.page.get_by_role("combobox", name=label, exact=True)
        box.click()
        if not self.page.get_by_role(
            "option", name=option, exact=True
        ).count():  # a long list draws only some
            box.fill(option)
        self.page.get_by_role("option", name=option, exact=True).click()
        self.settle()

    def type(self, label: str, words: str) -> None:
        box = self.page.locator(f'input[aria-label="{label}"]').first
        box.fill(words)
        box.press("Enter")
        self.settle()

    def upload(self, file: Any, which: int = 0) -> None:
        box = self.page.locator("input[type=file]").nth(which).element_handle()
        box.set_input_files(file)
        self.page.wait_for_function("box => !box.isConnected", arg=box)
        self.settle()

    def slider(self, label: str) -> Locator:
        return self.page.get_by_role("slider", name=label).first

    def nodes(self, tree: str = "lexico") -> Locator:
        return self.page.locator(f'[data-tree="{tree}"] [data-node]')

    def node(self, address: str, tree: str = "lexico") -> Locator:
        return self.page.locator(f'[data-tree="{tree}"] [data-address="{address}"]')
