import datetime
import io
import zipfile
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest
from pandas.testing import assert_frame_equal

from lexico_core.data.reading import ReadOptions, limits, load_table, read_table
from lexico_core.errors import InputError

STUDY = pd.DataFrame({"chol": [5.25, np.nan, 1.234], "smoker": ["None", "Daily", np.nan]})
ROWS = [["chol", "smoker"], [5.25, "None"], [None, "Daily"], [1.234, None]]
ARFF = """% A study
@RELATION study
@ATTRIBUTE\t'chol w1'\tINTEGER
@attribute smoker{never,None,daily}
@attribute seen date 'yyyy-MM-dd'
@data
5.5,daily,2020-01-15
?,None,?
"""


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def parquet(columns, **settings):
    file = io.BytesIO()
    pq.write_table(pa.table(columns), file, **settings)
    return file.getvalue()


def archive(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as packed:
        for name, text in members.items():
            packed.writestr(name, text)
    return file.getvalue()


@pytest.fixture
def written(tmp_path):
    def write(writer, frame, **settings):
        writer(frame, tmp_path / "study", **settings)
        return (tmp_path / "study").read_bytes()

    return write


@pytest.mark.parametrize(
    ("name", "writer"),
    [
        ("Excel", lambda frame, path: path.write_bytes(workbook(data=ROWS))),
        ("SPSS", pyreadstat.write_sav),
        ("Stata", pyreadstat.write_dta),
        ("Stata", lambda frame, path: frame.to_stata(path, write_index=False, version=114)),
        ("SAS transport", pyreadstat.write_xport),
        ("Parquet", pd.DataFrame.to_parquet),
    ],
)
def test_formats_are_known_by_content_and_refused_when_cut_short(written, name, writer):
    content = written(writer, STUDY)
    table = load_table(content)
    assert table.format == name
    assert_frame_equal(table.frame, STUDY)
    with pytest.raises(InputError, match="cut short"):
        load_table(content[:-13])


def test_opendocument():
    rows = "".join(
        f"<table:table-row>{cells}</table:table-row>"
        for cells in (
            "".join(
                f'<table:table-cell office:value-type="string" office:string-value="{x}"/>' for x in "ab"
            ),
            "".join(f'<table:table-cell office:value-type="float" office:value="{x}"/>' for x in (1, 2.5)),
        )
    )
    content = archive(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest:manifest/>",
            "content.xml": f'<table:table table:name="data">{rows}</table:table>',
        }
    )
    assert read_table(content).to_dict("list") == {"a": [1], "b": [2.5]}


def test_the_sheet_with_the_data_is_the_default():
    content = workbook(
        codebook=[["name", "meaning"], *[[f"q{n}", "text"] for n in range(6)]], data=ROWS, spare=[]
    )
    table = load_table(content)
    assert (table.sheets, table.options.sheet) == (("codebook", "data", "spare"), "data")
    assert list(read_table(content, sheet="codebook")) == ["name", "meaning"]
    with pytest.raises(InputError, match="“spare” is empty"):
        read_table(content, sheet="spare")
    with pytest.raises(InputError, match="Choose from “codebook”, “data” and “spare”"):
        read_table(content, sheet="results")


def test_rows_are_numbered_as_in_the_sheet():
    table = load_table(workbook(data=[[], ["Heart study"], [], *[[None, *row] for row in ROWS]]))
    assert table.options == ReadOptions(sheet="data", header_row=4, decimal=".")
    assert table.first_rows[3] == ("", "chol", "smoker")
    assert_frame_equal(table.frame, STUDY)


def test_stored_numbers_are_not_reread_with_the_decimal_comma_of_typed_ones():
    rows = [["stored", "typed", "seen", "id"], [1.234, "2,5", datetime.datetime(2020, 1, 15), "007"]]
    assert read_table(workbook(data=rows)).iloc[0].tolist() == [1.234, 2.5, "2020-01-15", "007"]


def test_a_far_off_cell_is_refused_before_the_sheet_is_allocated():
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    file = io.BytesIO()
    book.save(file)
    with pytest.raises(InputError, match="1,048,576 rows and 16,384 columns"):
        read_table(file)


def test_archives_that_are_no_workbook_or_unpack_too_far(monkeypatch):
    with pytest.raises(InputError, match="ZIP archive"):
        read_table(archive({"study.csv": "a,b\n1,2\n"}))
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 2**20)
    with pytest.raises(InputError, match="unpacks to 2 MB"):
        read_table(archive({"xl/workbook.xml": " " * 2**21}))


def test_spss_labels_and_missing_codes(written):
    labels = {3: "often", 1: "never", 2: "often", 9: "refused"}
    content = written(
        pyreadstat.write_sav,
        pd.DataFrame({"w1": [3.0, 1, 9], "w2": [1.0, 4, -8], "sex": ["m", "f", "x"]}),
        variable_value_labels={"w1": labels, "w2": labels, "sex": {"f": "woman", "m": "man", "x": "unknown"}},
        missing_ranges={"w1": [9], "w2": [9, {"lo": -9, "hi": -1}], "sex": ["x"]},
    )
    table = load_table(content)
    answers = {1.0: "never", 2.0: "often (2)", 3.0: "often (3)"}
    assert table.value_labels == {"w1": answers, "w2": answers, "sex": {"f": "woman", "m": "man"}}
    expected = {
        "w1": pd.Categorical(["often (3)", "never", None], list(answers.values())),
        "w2": [1, 4, np.nan],
        "sex": pd.Categorical(["man", "woman", None], ["woman", "man"]),
    }
    assert_frame_equal(table.frame, pd.DataFrame(expected))


def test_stata_lettered_missing_values(written):
    content = written(
        pyreadstat.write_dta,
        pd.DataFrame({"union": [1, "a", 0]}),
        variable_value_labels={"union": {0: "no", 1: "yes", "a": "refused"}},
        missing_user_values={"union": ["a"]},
    )
    table = load_table(content)
    assert table.value_labels == {"union": {0.0: "no", 1.0: "yes"}}
    assert table.frame["union"].cat.codes.tolist() == [1, -1, 0]


def test_parquet_types():
    frame = pd.DataFrame(
        {
            "level": pd.Categorical(["high", "low"], ["low", "mid", "high"], ordered=True),
            "count": pd.array([3, None], dtype="Int8"),
            "id": pd.array([2**60 + 1, None], dtype="Int64"),
            "price": [Decimal("1.50"), Decimal("2.25")],
            "alive": [True, False],
            "seen": pd.to_datetime(["2020-01-15", None]),
            "visits": [[1], [2, 3]],
        }
    )
    table = load_table(parquet(frame))
    expected = {
        "level": frame["level"],
        "count": [3, np.nan],
        "id": [str(2**60 + 1), np.nan],
        "price": [1.5, 2.25],
        "alive": ["true", "false"],
        "seen": ["2020-01-15", np.nan],
    }
    assert_frame_equal(table.frame, pd.DataFrame(expected))
    assert "Skipped columns that hold lists or raw bytes: “visits”." in table.notes


def test_small_parquet_files_that_would_fill_the_memory(monkeypatch):
    repeated = pa.DictionaryArray.from_arrays(np.zeros(50_000, np.int32), ["x" * 50_000])
    with pytest.raises(InputError, match="unpacks to 2,384 MB"):
        read_table(parquet({"text": repeated}, store_schema=False))
    monkeypatch.setattr(limits, "MAX_CELLS", 1000)
    with pytest.raises(InputError, match="1,001 rows"):
        read_table(parquet({"zero": np.zeros(1001)}))


def test_arff():
    expected = {
        "chol w1": [5.5, np.nan],
        "smoker": pd.Categorical(["daily", "None"], ["never", "None", "daily"]),
        "seen": ["2020-01-15", np.nan],
    }
    assert_frame_equal(read_table(ARFF.encode()), pd.DataFrame(expected))
    with pytest.raises(InputError, match="Line 9 is cut short"):
        read_table((ARFF + "4.5,nev").encode())


def test_single_precision_numbers_keep_their_digits(written):
    content = written(
        pd.DataFrame.to_stata, pd.DataFrame({"chol": np.float32([5.1, 0.2])}), write_index=False
    )
    assert read_table(content)["chol"].tolist() == [5.1, 0.2]
