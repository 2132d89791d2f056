"""The last step of every reader: typed Arrow columns become a frame of numbers, text and categories."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api.types import is_string_dtype

from lexico_core.data.reading.numerals import fits_float, is_number
from lexico_core.data.reading.text import tidy, without_gaps
from lexico_core.errors import InputError
from lexico_core.text import listed, quote, quoted

Column: TypeAlias = pa.Array | pa.ChunkedArray | pd.Categorical
_Remarks = defaultdict[str, list[str]]  # one note a kind of finding, however many columns share it

_MOST_ANSWERS = 200  # spellings are compared among categories, not in free text


def tidy_names(names: Sequence[str]) -> list[str]:
    return [" ".join(name.split()) for name in tidy(pa.array(names, pa.string())).to_pylist()]


def tidy_categories(column: pd.Categorical, answers: Collection[object] = ()) -> pd.Categorical:
    """Clean the categories as text is cleaned. `answers` are no gaps, whatever they look like."""
    if not is_string_dtype(column.categories):
        return column
    written = tidy(pa.array(column.categories.tolist(), pa.string()))
    pairs = zip(written.to_pylist(), without_gaps(written).to_pylist(), strict=True)
    places, categories = pd.factorize(
        pd.Index([text if text in answers else kept for text, kept in pairs], dtype="str")
    )
    return pd.Categorical.from_codes(np.r_[places, -1][column.codes], categories, column.ordered)


def build_frame(names: Sequence[str], columns: Sequence[Column], notes: list[str]) -> pd.DataFrame:
    if not columns or not len(columns[0]):
        raise InputError("The file has no rows of data. Check that the export finished.")
    names = _unique_names(tidy_names(names), notes)
    remarks: _Remarks = defaultdict(list)
    converted = {name: _convert(name, column, remarks) for name, column in zip(names, columns, strict=True)}
    notes += [f"{remark}: {listed(examples)}." for remark, examples in remarks.items()]
    return pd.DataFrame(converted)


def _unique_names(names: list[str], notes: list[str]) -> list[str]:
    filled = [name or f"Column {position}" for position, name in enumerate(names, 1)]
    if repeated := [name for name, count in Counter(filled).items() if count > 1]:
        raise InputError(
            f"The header has duplicate column names: {quoted(repeated)}. "
            "Give each column its own name, or choose another header row."
        )
    if invented := [new for old, new in zip(names, filled, strict=True) if not old]:
        notes.append(f"Columns without a name were named by position: {quoted(invented)}.")
    return filled


def _convert(name: str, column: Column, remarks: _Remarks) -> object:
    if isinstance(column, pd.Categorical):
        return column
    kind = column.type
    if pa.types.is_integer(kind) and not column.null_count and kind != pa.uint64():
        return column.to_numpy().astype(np.int64, copy=False)
    if pa.types.is_float32(kind):  # widened through its digits, so that 5.1 does not become 5.0999999
        return _convert(name, column.cast(pa.string()).cast(pa.float64()), remarks)
    if pa.types.is_decimal(kind):
        return _convert(name, _from_decimal(column), remarks)
    if (
        pa.types.is_floating(kind)
        or pa.types.is_null(kind)
        or (pa.types.is_integer(kind) and fits_float(column))
    ):
        values = column.cast(pa.float64()).to_numpy(zero_copy_only=False)
        if np.isinf(values).any():
            remarks["Infinite values were read as missing"].append(quote(name))
            return np.where(np.isinf(values), np.nan, values)
        return values
    if pa.types.is_timestamp(kind) or pa.types.is_duration(kind) or isinstance(kind, pa.BaseExtensionType):
        return column.to_pandas().astype("str").array  # pandas leaves out the time when it is always midnight
    cells = column.cast(pa.large_string())
    distinct = pc.unique(cells)
    answers = without_gaps(tidy(distinct))
    _remark_on_text(name, pc.unique(answers).drop_null().slice(0, _MOST_ANSWERS).to_pylist(), remarks)
    return pd.array(answers.take(pc.index_in(cells, distinct)), dtype="str")


def _from_decimal(column: pa.Array) -> pa.Array:
    """Databases export ids as long decimals without a fraction, which a float would merge."""
    digits = column.cast(pa.string())
    is_id = column.type.scale == 0 and (pc.max(pc.binary_length(digits)).as_py() or 0) > 15
    return digits if is_id else digits.cast(pa.float64())


def _remark_on_text(name: str, answers: list[str], remarks: _Remarks) -> None:
    words = [answer for answer in answers if not is_number(answer)]
    if words and len(words) * 2 < len(answers):
        remarks["Text among the numbers"].append(f"{quote(name)} has {quote(words[0])}")
    elif answers and not words:
        remarks["Kept as text, being ids, codes or numbers in another notation"].append(quote(name))
    elif len(set(map(_loosely, words))) < len({word.casefold() for word in words}):
        remarks["Answers that differ only in width or a full stop were kept apart"].append(quote(name))


def _loosely(word: str) -> str:
    return unicodedata.normalize("NFKC", word).casefold().rstrip(".")
