"""The way in: get a file's bytes, hand them to the format's reader, and let only `InputError` out."""

import hashlib
import os
import re
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import IO

import pandas as pd

from lexico_core.data.reading.formats import identify
from lexico_core.data.reading.limits import MAX_BYTES, check_size
from lexico_core.data.reading.table import Table
from lexico_core.errors import OUT_OF_MEMORY, InputError
from lexico_core.study import ReadOptions

Source = str | os.PathLike[str] | bytes | IO[bytes] | IO[str]

_AUTOMATIC = ReadOptions()


def read_table(
    path_or_file: Source,
    *,
    sheet: str | None = None,
    header_row: int | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """Read a CSV, Excel, SPSS, Stata, SAS, Parquet or ARFF file. Options left out are worked out.

    Parameters
    ----------
    path_or_file : path, bytes or open file
    sheet : str, default=None
    header_row : int, default=None
        Counted from 1.
    separator, decimal, encoding : str, default=None

    Returns
    -------
    pandas.DataFrame

    Examples
    --------
    >>> read_table(b"age;weight\\n61;70,5\\n58;82,0\\n")["weight"].tolist()
    [70.5, 82.0]
    """
    return load_table(path_or_file, ReadOptions(sheet, header_row, separator, decimal, encoding)).frame


def load_table(source: Source, options: ReadOptions = _AUTOMATIC, name: str | None = None) -> Table:
    """Read a path, bytes or an open file, and say how it was read. Raises `InputError` if it cannot be.

    Parameters
    ----------
    source : path, bytes or open file
    options : ReadOptions, default=all worked out
    name : str, default=None
        What messages call the file.

    Returns
    -------
    Table
        The `frame`, the `options` that were used, and `notes` on what was cleaned.

    Examples
    --------
    >>> load_table(b"age;weight\\n61;70,5\\n58;82,0\\n").options.decimal
    ','
    """
    return load_like(source, options, name, _AUTOMATIC)


def load_like(source: Source, options: ReadOptions, name: str | None, usual: ReadOptions) -> Table:
    """Where the content leaves the encoding or the decimal mark open, take those of a like file."""
    _check_options(options)
    options = replace(options, as_stored=options.as_stored or usual.as_stored)
    content = _content_of(source)
    if isinstance(content, str):
        content, options = content.encode(errors="replace"), replace(options, encoding="utf-8")
    check_size(len(content))
    file_format = identify(content)
    reader = import_module(f"{__package__}.{file_format.reader}")
    try:
        table: Table = reader.read(content, options, file_format.name, usual)
    except MemoryError as error:
        raise InputError(OUT_OF_MEMORY) from error
    again = Path(source).expanduser().resolve() if isinstance(source, str | os.PathLike) else content
    name = name or _name_of(source)
    return replace(
        table,
        name=name,
        digest=hashlib.sha256(content).hexdigest(),
        format=table.format or file_format.name,
        options=replace(table.options, as_stored=options.as_stored),
        read_like=partial(load_like, again, options, name),
    )


def _check_options(options: ReadOptions) -> None:
    if options.header_row is not None and not (
        isinstance(options.header_row, int) and options.header_row > 0
    ):
        raise InputError("The header row must be a whole number, counted from 1.")
    if options.decimal not in (None, ".", ","):
        raise InputError("The decimal mark must be a point or a comma.")
    if options.separator is not None and not re.fullmatch(r"[\t -!#-~]", options.separator):
        raise InputError("The separator must be one character, such as a comma, a semicolon or a tab.")


def _content_of(source: Source) -> bytes | str:
    if isinstance(source, bytes | bytearray | memoryview):
        return bytes(source)
    try:
        if isinstance(source, str | os.PathLike):
            path = Path(source).expanduser()
            if not path.is_file():
                raise InputError(f"There is no file at {source}. Give the path of a file on this computer.")
            check_size(path.stat().st_size)
            return path.read_bytes()
        if source.seekable():
            source.seek(0)  # an upload is read again whenever an option changes
        return source.read(MAX_BYTES + 1)
    except InputError:
        raise
    except (OSError, ValueError) as error:
        raise InputError(f"The file could not be opened ({error}). Check it and try again.") from error


def _name_of(source: Source) -> str:
    path = source if isinstance(source, str | os.PathLike) else getattr(source, "name", None)
    return Path(path).name if isinstance(path, str | os.PathLike) else "data"
