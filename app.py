"""Lexico Explorer. Start it with `lexico` or `streamlit run app.py`."""

from pathlib import Path

import streamlit as st

from pages.shared.server import lifespan, load_libraries

PAGES = {
    "data": ("Data", "upload_file"),
    "waves": ("Waves", "grid_on"),
    "columns": ("Columns", "view_column"),
    "outcome": ("Outcome", "target"),
    "known": ("Known when", "schedule"),
    "overview": ("Overview", "bar_chart"),
    "trees": ("Trees", "account_tree"),
    "evaluate": ("Evaluate", "balance"),
    "export": ("Export", "download"),
    "learn": ("Learn", "school"),
}


def main() -> None:
    folder = Path(__file__).parent / "pages"
    # Without an icon of our own, the browser fetches each page's Material icon from Google.
    st.set_page_config("Lexico Explorer", (folder / "shared" / "icon.svg").read_text("utf-8"), "wide")
    pages = [
        st.Page(folder / f"{name}.py", title=title, icon=f":material/{icon}:", default=name == "trees")
        for name, (title, icon) in PAGES.items()
    ]
    page = st.navigation(pages, position="top")
    load_libraries()  # after the navigation is drawn, because it takes a second
    from pages.shared.frame import page_frame

    with page_frame(page.url_path):
        page.run()


app = st.App(main, lifespan=lifespan)
