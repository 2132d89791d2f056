"""Each format's own ways of storing a value give the value that its user sees."""

import datetime
import io
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
import xlwt
from pandas.testing import assert_frame_equal

from lexico_core import InputError, load_table, read_table
from lexico_core.data.reading import ReadOptions, limits, packages
from tests.cohorts import long, result
from tests.studies import open_frame

SEEN = pd.DataFrame(
    {
        "chol": [5.25, np.nan, 1.234],
        "smoker": ["None", "Daily", np.nan],
        "seen": ["2020-01-15", np.nan, "1959-03-01"],
    }
)


def saved(book):
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def sheet_of(*rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book.active


def with_members(content, members):
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as new:
        for name, data in ({name: old.read(name) for name in old.namelist()} | members).items():
            new.writestr(name, data)
    return file.getvalue()


def test_sas7bdat():
    """The file was written by R's haven from the values in SEEN."""
    assert_frame_equal(read_table(Path(__file__).with_name("study.sas7bdat")), SEEN)


def test_xls_with_a_merged_id():
    book = xlwt.Workbook()
    sheet, as_date = book.add_sheet("data"), xlwt.easyxf(num_format_str="dd/mm/yy")
    for row, cells in enumerate([list(SEEN), [5.25, "None"], [None, "Daily"], [1.234]]):
        for column, cell in enumerate(cells):
            sheet.write(row, column, cell)
    sheet.write(1, 2, datetime.date(2020, 1, 15), as_date)
    sheet.write(3, 2, 21610)  # a date that has lost its format
    sheet.write(0, 3, "id")
    sheet.write_merge(1, 3, 3, 3, 7)
    assert_frame_equal(read_table(saved(book)), SEEN.assign(id=7))


@pytest.mark.parametrize("version", [5, 8])
def test_a_transport_file_with_two_data_sets(version, tmp_path):
    parts = {"SMALL": pd.DataFrame({"A": [1.0]}), "LARGE": pd.DataFrame({"B": np.arange(50.0), "C": 2.5})}
    for name, frame in parts.items():
        pyreadstat.write_xport(frame, tmp_path / name, table_name=name, file_format_version=version)
    content = (tmp_path / "SMALL").read_bytes() + (tmp_path / "LARGE").read_bytes()[240:]
    assert load_table(content).sheets == ("SMALL", "LARGE")
    assert_frame_equal(read_table(content), parts["LARGE"])
    assert_frame_equal(read_table(content, sheet="SMALL"), parts["SMALL"])


SPSS_DAY = (datetime.date(2020, 4, 1) - datetime.date(1582, 10, 14)).days * 86_400
SAS_DAY = (datetime.date(2020, 4, 1) - datetime.date(1960, 1, 1)).days


@pytest.mark.parametrize(
    ("write", "display", "stored"),
    [
        *(
            (pyreadstat.write_sav, name, SPSS_DAY)
            for name in ("DATE11", "MOYR8", "QYR8", "WKYR10", "DATETIME20")
        ),
        *((pyreadstat.write_dta, name, SAS_DAY) for name in ("%td", "%tdDD/NN/CCYY", "%-tdMon_CCYY")),
        (pyreadstat.write_dta, "%tcCCYY.NN.DD_HH:MM", SAS_DAY * 86_400_000),
        (pyreadstat.write_dta, "%tm", 60 * 12 + 3),
        (pyreadstat.write_dta, "%tq", 60 * 4 + 1),
        *(
            (pyreadstat.write_xport, name, SAS_DAY)
            for name in ("DATE9.", "MONYY7.", "E8601DA10.", "WORDDATE18.")
        ),
        (pyreadstat.write_xport, "DTDATE9.", SAS_DAY * 86_400),
    ],
)
def test_dates_in_any_display_format_and_a_code_among_them(write, display, stored, tmp_path):
    write(
        pd.DataFrame({"D": [float(stored), 9e15], "N": 1.0}), tmp_path / "f", variable_format={"D": display}
    )
    table = load_table(tmp_path / "f")
    assert table.frame["D"].fillna("gap").tolist() == ["2020-04-01", "gap"]
    assert "no dates" in table.notes[0]


@pytest.mark.parametrize("display", ["TIME8", "DTIME11"])
def test_durations_do_not_wrap(display, tmp_path):
    pyreadstat.write_sav(
        pd.DataFrame({"stay": [7200.0, 93_600]}), tmp_path / "f", variable_format={"stay": display}
    )
    assert read_table(tmp_path / "f")["stay"].tolist() == [2 * 3600, 26 * 3600]


def test_a_labelled_code_na_is_an_answer(tmp_path):
    labels = {"region": {"NA": "North America"}}
    pyreadstat.write_sav(
        pd.DataFrame({"region": ["NA", "EU", ""]}), tmp_path / "f", variable_value_labels=labels
    )
    assert read_table(tmp_path / "f")["region"].isna().tolist() == [False, False, True]


def test_merged_ids_percentages_and_formulas():
    sheet = sheet_of(
        ["id", "fat", "all", "sum"], [1, 0.05, 0.07, "=B2+1"], [None, "7%", 1.2, 3], [2, 9, 0.5, "=B4+1"]
    )
    sheet.merge_cells("A2:A3")
    for address, display in {"B2": "0%", "C2": "0.0%", "C3": "0.00%", "C4": "0%", "B4": '0"%"'}.items():
        sheet[address].number_format = display
    table = load_table(saved(sheet.parent))
    assert table.frame.iloc[:, :3].to_dict("list") == {"id": [1, 1, 2], "fat": [5, 7, 9], "all": [7, 120, 50]}
    assert "2 formulas have no stored value in “sum”" in table.notes[0]
    assert load_table(saved(sheet.parent), ReadOptions(as_stored=True)).frame["all"][0] == 0.07


def test_opendocument_merges_and_percentages():
    cell = '<table:table-cell office:value-type="{}" office:{}value="{}" {}/>'.format
    rows = [
        cell("string", "string-", "id", "") + cell("string", "string-", "fat", ""),
        cell("float", "", 7, 'table:number-rows-spanned="2"') + cell("percentage", "", 0.05, ""),
        "<table:covered-table-cell/>" + cell("percentage", "", 1.5, ""),
    ]
    body = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    members = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest:manifest/>",
        "content.xml": f'<table:table table:name="data">{body}</table:table>',
    }
    content = with_members(b"PK\x05\x06" + bytes(18), members)
    assert read_table(content).to_dict("list") == {"id": [7, 7], "fat": [5, 150]}


def test_one_long_text_in_many_cells_counts_against_the_limit(monkeypatch):
    for module in (limits, packages):
        monkeypatch.setattr(module, "MAX_UNPACKED_BYTES", 2**20)
    rows = "".join(f'<row r="{n}"><c r="A{n}" t="s"><v>0</v></c></row>' for n in range(1, 101))
    members = {
        "xl/sharedStrings.xml": f"<sst><si><t>{'x' * 32_000}</t></si></sst>",
        "xl/worksheets/sheet1.xml": f"<worksheet><sheetData>{rows}</sheetData></worksheet>",
    }
    with pytest.raises(InputError, match="unpacks to 3 MB"):
        read_table(with_members(saved(openpyxl.Workbook()), members))


@pytest.mark.parametrize("address", ["B5000", "Z900000", "XFD300", "AZ1048576"])
def test_a_stray_far_off_cell_is_no_damage(address):
    sheet = sheet_of(["a", "b"], [1, 2], [3, 4])
    sheet[address] = "x"
    table = load_table(saved(sheet.parent))
    assert table.frame.to_dict("list") == {"a": [1, 3], "b": [2, 4]}
    assert "1 stray cell" in table.notes[0]


def test_arff_with_weights_comments_and_tabs():
    content = """@relation my study % about
@attribute x numeric % in mg
@attribute 'a % b' {'50% yes',\tno} % two
@data
1,'50% yes',{2} % heavy
2\tno
3 no {0.5}
{0 4, 1 no}, {3}
"""
    table = load_table(content.encode())
    assert table.frame.to_dict("list") == {"x": [1, 2, 3, 4], "a % b": ["50% yes", "no", "no", "no"]}
    assert table.notes == ("The instance weights of 3 rows are not used.",)


@pytest.mark.parametrize("ids", [pd.RangeIndex(11, 15), pd.Index([7, 3, 9, 1])])
def test_parquet_categories_are_cleaned_and_an_index_is_kept(ids):
    frame = pd.DataFrame({"smoker": pd.Categorical(["yes ", "yes", "NA", "no\u200b"])}, ids.rename("pid"))
    read = read_table(frame.to_parquet())
    assert read["pid"].tolist() == ids.tolist()
    assert read["smoker"].astype(object).fillna("gap").tolist() == ["yes", "yes", "gap", "no"]


def test_dates_as_serial_numbers_give_the_same_trees():
    frame = long(100).rename(columns={"visit": "visit_date"})
    days = 43_000 + frame["pid"] % 100 * 11 + (frame["visit_date"] - 1) * 365
    serials = frame.assign(visit_date=days, birth_date=20_000 + frame["pid"] * 7)
    written = serials.assign(
        **{
            name: pd.to_datetime(serials[name], unit="D", origin="1899-12-30")
            for name in ("visit_date", "birth_date")
        }
    )
    assert result(*open_frame(serials, "ill")) == result(*open_frame(written, "ill"))


@pytest.mark.parametrize("kind", ["xlsx", "xls", "sav", "dta", "xport", "sas7bdat", "parquet"])
def test_damage_gives_a_table_or_a_message(kind, tmp_path):
    path, rng = tmp_path / "file", np.random.default_rng(0)
    if kind == "xls":
        book = xlwt.Workbook()
        book.add_sheet("data").write(0, 0, "a")
        path.write_bytes(saved(book))
    elif kind == "sas7bdat":
        path = Path(__file__).with_name("study.sas7bdat")
    elif kind in ("xlsx", "parquet"):
        path.write_bytes(
            SEEN.to_parquet() if kind == "parquet" else saved(sheet_of(["a", "b"], [1, 2]).parent)
        )
    else:
        getattr(pyreadstat, f"write_{kind}")(SEEN, path)
    whole, refusals = np.frombuffer(path.read_bytes(), np.uint8), []
    for _ in range(60):
        content = whole.copy()
        content[rng.integers(8, len(content), 4)] = rng.integers(0, 256, 4)
        try:
            load_table(content.tobytes())
        except InputError as error:
            refusals.append(str(error))
    assert refusals and all(refusal.endswith(".") for refusal in refusals)
