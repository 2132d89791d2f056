"""Run exported code on a CSV file, loaded as each program's users would load it."""

import csv
import shutil
import sqlite3
import subprocess
from contextlib import closing

import duckdb
import pandas as pd
import psycopg
import pytest
from psycopg import sql

STOPS = (ValueError, sqlite3.Error, duckdb.Error, psycopg.Error, subprocess.CalledProcessError)


def as_text(path, separator):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return pd.DataFrame(csv.DictReader(file, delimiter=separator))


def as_pandas(path, separator):
    return pd.read_csv(path, sep=separator, float_precision="round_trip")


def python(load):
    def run(code, path, separator, request):
        namespace = {}
        exec(compile(code.encode(), "tree.py", "exec"), namespace)
        return [namespace["predict"](row) for _, row in load(path, separator).iterrows()]

    return "python", run


def sqlite(load):
    def run(code, path, separator, request):
        with closing(sqlite3.connect(":memory:")) as database:
            load(path, separator).to_sql("people", database, index=False)
            return [row[-1] for row in database.execute(code)]

    return "sql", run


def run_duckdb(code, path, separator, request):
    with duckdb.connect() as database:
        database.read_csv(path, sep=separator, header=True, quotechar='"', escapechar='"').create("people")
        return [row[-1] for row in database.execute(code).fetchall()]


def postgresql(load):
    def run(code, path, separator, request):
        database, frame = request.getfixturevalue("postgresql"), load(path, separator)
        frame.insert(0, "place", range(len(frame)))  # a table has no order of its own
        types = {"f": "float8", "i": "bigint", "b": "boolean"}
        columns = (
            sql.SQL("{} {}").format(sql.Identifier(name), sql.SQL(types.get(frame[name].dtype.kind, "text")))
            for name in frame
        )
        database.execute("DROP TABLE IF EXISTS people")
        database.execute(sql.SQL("CREATE TABLE people ({})").format(sql.SQL(", ").join(columns)))
        with database.cursor().copy("COPY people FROM STDIN") as copy:
            for row in frame.astype(object).where(frame.notna(), None).itertuples(index=False):
                copy.write_row(row)
        return [row[-1] for row in sorted(database.execute(code), key=lambda row: row[0])]

    return "sql", run


def run_r(code, path, separator, request):
    if not shutil.which("Rscript"):
        pytest.skip("R is not installed")
    path.write_bytes(path.read_bytes().removeprefix(b"\xef\xbb\xbf"))
    people = f'read.csv("{path.name}", sep = "{separator}", check.names = FALSE, encoding = "UTF-8")'
    driver = f"""stopifnot(identical(predict, stats::predict), length(predict(lm(dist ~ speed, cars))) == 50)
cat(format(predict({people}), digits = 15), sep = "\\n")"""
    (path.parent / "tree.R").write_text(f"{code}\n{driver}\n", "utf-8")
    printed = subprocess.check_output(["Rscript", "tree.R"], cwd=path.parent, encoding="utf-8")
    return [line.strip() for line in printed.splitlines()]


CONSUMERS = {
    "python, text": python(as_text),
    "python, pandas": python(as_pandas),
    "R": ("r", run_r),
    "SQLite, text": sqlite(as_text),
    "SQLite, typed": sqlite(as_pandas),
    "DuckDB": ("sql", run_duckdb),
    "PostgreSQL, text": postgresql(as_text),
    "PostgreSQL, typed": postgresql(as_pandas),
}
