"""Renew the pictures in docs/images: python -m tools.make_screenshots"""

from pathlib import Path

from benchmarks.browser import Visitor, launch, serve

FOLDER = Path(__file__).parent.parent / "docs" / "images"
# The address, and the top and height of the part to keep.
PICTURES = {
    "trees": ("", 0, 760),
    "inspector": ("", 800, 790),
    "data": ("data?example=liver", 530, 540),
    "waves": ("waves", 0, 690),
    "outcome": ("outcome?example=wages", 60, 440),
    "evaluate": ("evaluate?example=wages", 0, 760),
}

if __name__ == "__main__":
    with serve() as server, launch() as browser:
        for name, (address, top, height) in PICTURES.items():
            visitor = Visitor(browser, f"{server.url}/{address}")
            visitor.page.set_viewport_size({"width": 1440, "height": 1700})
            visitor.settle()
            visitor.page.wait_for_timeout(2000)
            visitor.page.screenshot(
                path=FOLDER / f"{name}.png", clip={"x": 0, "y": top, "width": 1440, "height": height}
            )
