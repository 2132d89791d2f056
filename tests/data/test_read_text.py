import csv
import hashlib
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from lexico_core.data.reading import MAX_BYTES, MAX_COLUMNS, ReadOptions, load_table, read_table
from lexico_core.data.reading.records import read_records
from lexico_core.errors import InputError

HEADER = "id,town,chol_w1,income,smoker\n"
BODY = "1,Besançon,5.25,12500,None\n2,Köln,,1250.5,Daily\n3,São Paulo,-4.75,980,Never\n"
CLEAN = HEADER + BODY
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
EXPECTED = pd.DataFrame(
    {
        "id": [1, 2, 3],
        "town": ["Besançon", "Köln", "São Paulo"],
        "chol_w1": [5.25, np.nan, -4.75],
        "income": [12500, 1250.5, 980],
        "smoker": ["None", "Daily", "Never"],
    }
)
SAME_TABLE = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "declared separator": "sep=;\n" + CLEAN.replace(",", ";"),
    "decimal commas": EUROPEAN,
    "thousands points": EUROPEAN.replace("12500", "12.500").replace("1250,5", "1.250,5"),
    "thousands spaces": EUROPEAN.replace("12500", "12\u202f500"),
    "thousands commas": CLEAN.replace("12500", '"12,500"'),
    "currency": CLEAN.replace("12500", "$12500"),
    "typographic minus": CLEAN.replace("-4.75", "−4.75"),
    "accounting minus": CLEAN.replace("-4.75", "(4.75)"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "no last line end": CLEAN.rstrip(),
    "stray spaces": CLEAN.replace(",", " , "),
    "space before quotes": CLEAN.replace(",Köln", ', "Köln"'),
    "separate accents": CLEAN.replace("ö", "o\u0308"),
    "title": "Heart study\n\n" + CLEAN,
    "title over two lines": '"Heart\nstudy",,,,\n' + CLEAN,
    "export details": "Exported,2024-05-01\nRows,3\n" + CLEAN,
    "placeholders": ",X1,X2,X3,Y\n" + CLEAN,
    "group names": "Person,,Measures,,Habits\n" + CLEAN,
    "units": HEADER + ",,mmol/l,EUR,\n" + BODY,
    "dashes for units": HEADER + ",,-,-,\n" + BODY,
    "empty rows": CLEAN.replace("\n2", "\n\n  \n,,,,\n2") + ",,,,\n\n",
    "empty columns": "".join(f",{line},\n" for line in CLEAN.splitlines()),
    "separator after data rows only": HEADER + BODY.replace("\n", ",\n"),
    "repeated header": CLEAN.replace("\n3", f"\n{HEADER}3"),
    "total and footnote": CLEAN + "Total,,0.5,14730.5,\n\nSource: the registry, 2024\n",
}


def column(*cells, **options):
    text = "row\tx\n" + "".join(f"{row}\t{cell}\n" for row, cell in enumerate(cells))
    return read_table(text.encode(), **options)["x"]


@pytest.mark.parametrize("text", SAME_TABLE.values(), ids=SAME_TABLE)
def test_untidy_files_give_the_clean_table_and_options_that_repeat_it(text):
    table = load_table(text.encode())
    assert_frame_equal(table.frame, EXPECTED)
    assert_frame_equal(load_table(text.encode(), table.options).frame, EXPECTED)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16", "utf-16-le", "utf-16-be"])
def test_encodings(encoding):
    assert_frame_equal(read_table(CLEAN.encode(encoding)), EXPECTED)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_symbols_do_not_mislead_the_choice_of_encoding(encoding):
    assert read_table("id,unit\n1,°C\n2,°C\n3,£\n".encode(encoding))["unit"].tolist() == ["°C", "°C", "£"]


@pytest.mark.parametrize("repeats", [1, 200])
@pytest.mark.parametrize(
    ("encoding", "answers"),
    [
        ("cp1250", ["Łódź", "Kraków", "Gdańsk"]),
        ("cp1250", ["muž", "žena"]),
        ("cp1251", ["да", "нет"]),
        ("cp932", ["男性", "女性"]),
        ("cp1252", ["très", "élevé"]),
        ("cp1252", ["niño", "año"]),
        ("cp1252", ["Århus", "Søborg"]),
    ],
)
def test_code_pages_are_recognised_and_shown_by_their_words(encoding, answers, repeats):
    frame = pd.DataFrame({"answer": answers * repeats}).reset_index()
    table = load_table(frame.to_csv(index=False).encode(encoding))
    assert_frame_equal(table.frame, frame)
    assert (table.options.encoding, table.accented_words) == (encoding, tuple(answers))


@settings(derandomize=True, deadline=None, max_examples=300, database=None)
@given(st.lists(st.lists(st.text(',"\n a1', max_size=3), max_size=4), max_size=6), st.integers(1, 4))
def test_records_equal_those_of_pythons_csv_module(rows, usual_width):
    written = io.StringIO()
    csv.writer(written).writerows([*rows, ["end"]])
    expected = [row if any(row) else [] for row in csv.reader(io.StringIO(written.getvalue()))]
    assert read_records(written.getvalue().encode(), ",", usual_width).rows() == expected


def test_other_code_pages_can_be_chosen():
    assert read_table("id,город\n1,Казань\n".encode("cp1251"), encoding="cp1251")["город"][0] == "Казань"


def test_paths_bytes_and_open_files(tmp_path):
    path = tmp_path / "study.xls"  # the content decides, not the name
    path.write_bytes(CLEAN.encode())
    used = io.BytesIO(CLEAN.encode())
    used.read()
    with path.open("rb") as binary, path.open(encoding="utf-8") as text:
        tables = [load_table(source) for source in (path, str(path), binary, text, used, io.StringIO(CLEAN))]
    assert [table.name for table in tables] == ["study.xls"] * 4 + ["data"] * 2
    for table in tables:
        assert_frame_equal(table.frame, EXPECTED)
        assert table.digest == hashlib.sha256(CLEAN.encode()).hexdigest()


def test_the_table_says_how_it_was_read():
    table = load_table(("Heart study\n\n" + EUROPEAN).encode("cp1252"), name="heart.csv")
    assert (table.name, table.format) == ("heart.csv", "CSV")
    assert table.options == ReadOptions(header_row=3, separator=";", decimal=",", encoding="cp1252")
    assert table.first_rows[:3] == (("Heart study",), (), tuple(EXPECTED))
    assert "The column names are in row 3; skipped 1 row above them." in table.notes
    assert "The decimal mark is a comma in “chol_w1” and “income”." in table.notes
    assert load_table(CLEAN.encode()).notes == ()


def test_a_chosen_header_row_and_separator_win():
    assert read_table(b"1:2\n3:4\n", header_row=1, separator=":").to_dict("list") == {"1": [3], "2": [4]}


def test_group_names_tell_repeated_columns_apart():
    frame = read_table(b",Wave 1,,Wave 2,\nid,chol,bp,chol,bp\n1,5,120,6,130\n")
    assert list(frame) == ["id", "chol Wave 1", "bp Wave 1", "chol Wave 2", "bp Wave 2"]


def test_years_can_be_column_names():
    assert list(read_table(b"name,2010,2011\na,1,2\nb,3,4\n")) == ["name", "2010", "2011"]


def test_row_names_written_by_r():
    frame = read_table(b'"x" "y"\n"1" 2 3\n"2" 4 5\n')
    assert frame.to_dict("list") == {"Column 1": [1, 2], "x": [2, 4], "y": [3, 5]}


@pytest.mark.parametrize(
    "text",
    [
        "id,a,b\nP1,refused,refused\nP2,1,2\nP3,3,4\nP4,5,6\n",
        "id,a,b\nP1,1,2\nP2,3,4\nP3,5,6\nP4,,\n",
        "id,a,b\nTotal,1,2\nPart,3,4\nPart,5,6\nTotal,7,8\n",
        "V1,V2,V3\nP1,1,2\nP2,refused,unsure\nP3,5,6\nP4,7,8\n",
        'id,a,b\n1,1,x\n2,2,x\n3,3,x\n4,4,"two\nlines"\n',
    ],
)
def test_people_are_not_mistaken_for_units_or_footers(text):
    assert len(read_table(text.encode())) == 4


@pytest.mark.parametrize(
    "gap", ["", " ", "NA", "N/A", "NaN", "null", ".", "#N/A", "#DIV/0!", "?", "-", "inf"]
)
def test_gaps_among_numbers(gap):
    np.testing.assert_array_equal(column("1.5", gap, "-9"), [1.5, np.nan, -9])


def test_none_and_signs_are_answers():
    assert column("None", "-", "+", "NA").fillna("gap").tolist() == ["None", "-", "+", "gap"]


@pytest.mark.parametrize(
    "cells",
    [
        ("007", "7", "8"),
        ("01", "1", "2"),
        ("9007199254740993", "9007199254740992"),
        ("123456789012345678901", "123456789012345678902"),
        (*map(str, range(20)), "007"),
        (*map(str, range(20)), "9007199254740993"),
        ("10³", "103"),
    ],
)
def test_ids_and_codes_are_not_merged(cells):
    assert column(*cells).tolist() == list(cells)


def test_padded_months_are_numbers():
    assert column("01", "02", "12").tolist() == [1, 2, 12]


def test_a_late_decimal_is_not_lost():
    assert column(*range(40), "0.5").tolist() == [*range(40), 0.5]


def test_a_word_among_numbers_is_kept_and_pointed_out():
    table = load_table(b"id,crp\n1,7\n2,<5\n3,9\n")
    assert table.frame["crp"].tolist() == ["7", "<5", "9"]
    assert table.notes == ("Text among the numbers: “crp” has “<5”.",)


def test_a_named_column_without_values_stays():
    assert read_table(b"id,chol_w2\n1,\n2,\n")["chol_w2"].isna().tolist() == [True, True]


def test_decimal_or_thousands_is_settled_by_other_columns_or_by_the_user():
    assert read_table(b"a;b\n1.234;0,5\n")["a"][0] == 1234
    assert read_table(b"a;b\n1.234;0.5\n")["a"][0] == 1.234
    assert column("1,234", decimal=",")[0] == 1.234
    assert column("1,234", decimal=".")[0] == 1234


def test_lists_of_answers_among_decimal_points_stay_text():
    assert read_table(b'bmi,ticked\n21.5,"1,2"\n')["ticked"][0] == "1,2"


def test_long_files_keep_every_value():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(6000, 3)), columns=list("abc"))
    assert_frame_equal(read_table(frame.to_csv(index=False).encode()), frame, check_exact=True)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b" \n\n", "empty"),
        (b"a,b\n", "no rows"),
        (b"a,b, a\n1,2,3\n", "duplicate column names: “a”"),
        (b"a,b,c\n1,2,3\n4,5", "Row 3 has 2 cells.*cut short"),
        (b"a,b\n1,2,5\n2,4,5\n", "Row 2 has 3 cells"),
        (b'a,b\n1,"x\n2,y\n', "Row 2 opens a quotation mark"),
        (b"1,2.5\n3,4.5\n", "numbers where the column names should be"),
        (b"a;b\n1.234;2\n", "“1.234” in column “a”.*decimal mark"),
        (b"Dear colleague\nthe data will follow\n", "not a table"),
        (b"%PDF-1.7", "PDF"),
        (b'[{"a": 1, "b": 2}]', "JSON"),
        (b"<!DOCTYPE html><p>a,b</p>", "web page"),
        (b"\x80\x04\x95", "pickle"),
        (np.random.default_rng(0).bytes(2000), "not a table"),
        (b"x," * MAX_COLUMNS + b"x\n", "25,001 columns"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_the_cause(content, cause):
    with pytest.raises(InputError, match=cause):
        read_table(content)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"header_row": 0}, "counted from 1"),
        ({"header_row": 9}, "Row 9 is empty or past the end"),
        ({"separator": ";;"}, "one character"),
        ({"decimal": "x"}, "point or a comma"),
        ({"encoding": "runes"}, "cannot be read as runes"),
    ],
)
def test_impossible_options(options, cause):
    with pytest.raises(InputError, match=cause):
        read_table(CLEAN.encode(), **options)


def test_missing_and_oversized_files(tmp_path):
    path = tmp_path / "study.csv"
    with pytest.raises(InputError, match="no file at"):
        read_table(path)
    with path.open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    with pytest.raises(InputError, match="limit of 500 MB"):
        read_table(path)


@settings(derandomize=True, deadline=None, max_examples=300, database=None)
@given(
    st.lists(st.sampled_from([*',,;\t\n\n\r" -.(%', "a", "b", "1", "2,5", "NA", "Total", "é"]), max_size=30)
)
def test_any_text_gives_a_table_or_a_specific_message(pieces):
    try:
        frame = read_table(io.StringIO("".join(pieces)))
    except InputError as error:
        assert error.__cause__ is None
    else:
        assert len(frame) and frame.columns.is_unique
