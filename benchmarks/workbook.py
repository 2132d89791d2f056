"""Read a large Excel workbook: python -m benchmarks.workbook [ROWS]"""

import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from openpyxl import Workbook
from openpyxl.utils import get_column_letter

from .cohorts import sample

_READ = """
import sys, time
from benchmarks.timing import megabytes
from lexico_core import load_table
from python_calamine import CalamineWorkbook
start = time.perf_counter()
{}
print(f"{{time.perf_counter() - start:.1f}} s, {{megabytes():.0f}} MB")
"""


def write(path: Path, n_rows: int) -> None:
    """The rows go straight into the XML, because openpyxl would take minutes."""
    frame = sample(n_rows, 49, "survey").frame()
    frame.iloc[:, 8:20] /= 7
    book, sheet = Workbook(), "xl/worksheets/sheet1.xml"
    book.worksheets[0].append(list(frame))
    book.save(path)
    with zipfile.ZipFile(path) as empty:
        parts = {name: empty.read(name) for name in empty.namelist()}
    cells = (
        f'<c r="{get_column_letter(i)}{{0}}"><v>{{{i}:.6g}}</v></c>' for i in range(1, frame.shape[1] + 1)
    )
    row = '<row r="{0}">' + "".join(cells) + "</row>"
    rows = "".join(row.format(number, *values) for number, values in enumerate(frame.to_numpy().tolist(), 2))
    parts[sheet] = parts[sheet].replace(b"</sheetData>", rows.encode() + b"</sheetData>")
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as full:
        for name, content in parts.items():
            full.writestr(name, content)


def main() -> None:
    readers = {
        "Lexico": "load_table(sys.argv[1])",
        "Calamine's parsing alone": "book = CalamineWorkbook.from_path(sys.argv[1])\n"
        "book.get_sheet_by_index(0, load_merged_cells=False)",
        "pandas with Calamine": "import pandas; pandas.read_excel(sys.argv[1], engine='calamine')",
    }
    with tempfile.TemporaryDirectory() as folder:
        write(path := Path(folder) / "large.xlsx", int(sys.argv[1]) if sys.argv[1:] else 200_000)
        for name, line in readers.items():
            print(
                name,
                subprocess.check_output([sys.executable, "-c", _READ.format(line), path], text=True),
                end="",
            )


if __name__ == "__main__":
    main()
