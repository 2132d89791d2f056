"""SPSS, Stata and SAS files, with their missing codes and value labels."""

import io
import re
from collections import Counter
from typing import Any

import pandas as pd
import pyarrow as pa
import pyreadstat

from lexico_core.data.reading.dates import converted, scale_of
from lexico_core.data.reading.frames import Column, build_frame, tidy_categories
from lexico_core.data.reading.limits import check_shape, damaged
from lexico_core.data.reading.table import Storage, Table, ValueLabels
from lexico_core.data.reading.text import GAPS
from lexico_core.errors import InputError
from lexico_core.study import ReadOptions
from lexico_core.text import quote, quoted

_READERS: dict[str, Any] = {
    "SPSS": pyreadstat.read_sav,
    "Stata": pyreadstat.read_dta,
    "SAS": pyreadstat.read_sas7bdat,
    "SAS transport": pyreadstat.read_xport,
}
_TRANSPORT_RECORD_BYTES = 80
_TRANSPORT_MEMBER = re.compile(rb"HEADER RECORD\*{7}MEMB(?:ER|V8)  HEADER RECORD")


def read(content: bytes, options: ReadOptions, format_name: str, usual: ReadOptions) -> Table:
    if _has_lost_its_end(content, format_name):
        raise damaged(format_name, "its end is missing")
    notes: list[str] = []
    members = _members(content) if format_name == "SAS transport" else {}
    chosen = None
    if len(members) > 1:
        chosen = options.sheet or max(members, key=lambda name: len(members[name]))
        if chosen not in members:
            raise InputError(f"There is no data set {quote(chosen)}. Choose from {quoted(list(members))}.")
        notes += (
            []
            if options.sheet
            else [f"Of {len(members)} data sets, {quote(chosen)} was read, being the largest."]
        )
        content = members[chosen]
    header, values = _parsed(content, options, format_name)

    value_labels: ValueLabels = {}
    columns, durations, undated = [], [], []
    for name, cells in values.items():
        stored_as = header.readstat_variable_types[name]
        column = pa.array(cells, from_pandas=True)
        if stored_as == "float" and pa.types.is_floating(column.type):
            column = column.cast(pa.float32())
        is_text = stored_as == "string"
        labels = _labels(
            header.variable_value_labels.get(name, {}), header.missing_ranges.get(name, []), is_text
        )
        scale = scale_of(format_name, header.original_variable_types.get(name))
        if scale and not is_text and not options.as_stored:
            column, n_lost = converted(column, scale)
            durations += [] if scale.origin else [name]
            undated += [name] if n_lost else []
        elif labels:
            value_labels[name], column = labels, _labelled(column, labels, is_text)
        columns.append(column)
    for names, note in (
        (list(header.missing_ranges), "The file's own missing codes were read as missing in {}."),
        (durations, "Durations and times of day are in seconds in {}."),
        (undated, "Numbers that are no dates were read as missing in {}."),
    ):
        notes += [note.format(quoted(names))] if names else []
    frame = build_frame([name or "" for name in values], columns, notes)
    return Table(
        frame,
        options=ReadOptions(sheet=chosen, encoding=options.encoding),
        sheets=tuple(members) if chosen else (),
        notes=tuple(notes),
        value_labels=value_labels,
        storage=dict.fromkeys(value_labels, Storage(holds_codes=True)),
        column_labels={name: label for name, label in zip(frame, header.column_labels, strict=True) if label},
    )


def _parsed(content: bytes, options: ReadOptions, format_name: str) -> tuple[Any, dict[str, Any]]:
    def parse(**settings: bool) -> Any:
        reader = _READERS[format_name]
        return reader(io.BytesIO(content), encoding=options.encoding, output_format="dict", **settings)

    try:
        # Missing codes are listed only on request, and the same request would leave them in the data.
        _, header = parse(metadataonly=True, **({"user_missing": True} if format_name == "SPSS" else {}))
        check_shape(header.number_rows or 0, header.number_columns)
        return header, parse(disable_datetime_conversion=not options.as_stored)[0]
    except UnicodeError as error:
        raise InputError(
            f"The text in this {format_name} file cannot be decoded. Choose its encoding, such as cp1252."
        ) from error
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, IndexError) as error:
        # ReadStat has one kind of error for both causes. A wrong count of rows gives an IndexError.
        raise InputError(
            f"This {format_name} file could not be read ({error}). If it is not damaged or cut short, "
            "choose the encoding of its text, such as cp1252."
        ) from error


def _members(content: bytes) -> dict[str, bytes]:
    """Each data set of a transport file as a file of its own. ReadStat takes a second one for more rows."""
    starts = [
        m.start() for m in _TRANSPORT_MEMBER.finditer(content) if m.start() % _TRANSPORT_RECORD_BYTES == 0
    ]
    if len(starts) < 2:
        return {}
    members: dict[str, bytes] = {}
    for start, end in zip(starts, [*starts[1:], len(content)], strict=True):
        member = content[start:end]
        name = member[168 : 200 if b"MEMBV8" in member[:80] else 176].decode("latin-1").strip()
        members[f"{name} ({len(members) + 1})" if name in members else name] = content[: starts[0]] + member
    return members


def _labelled(column: pa.Array, labels: dict[float | str, str], is_text: bool) -> Column:
    observed = set(column.unique().drop_null().to_pylist()) - {""}
    if observed and observed <= labels.keys():
        codes = pd.Index(list(labels)).get_indexer(column.to_pandas())
        return pd.Categorical.from_codes(codes, pd.Index(list(labels.values())))
    if is_text and not (labels.keys() - {""}).isdisjoint(GAPS):  # NA may be North America
        return tidy_categories(pd.Categorical(column.to_pandas()), labels.keys() - {""})
    return column


def _has_lost_its_end(content: bytes, format_name: str) -> bool:
    """Losses that ReadStat passes over: a transport file's last rows, and a Stata file's value labels."""
    if format_name == "SAS transport":
        return len(content) % _TRANSPORT_RECORD_BYTES != 0
    return content.startswith(b"<stata_dta>") and content.rfind(b"</stata_dta>") < 0


def _labels(declared: dict[Any, str], missing: list[dict[str, Any]], is_text: bool) -> dict[float | str, str]:
    """Distinct labels in code order, without those of missing codes (in Stata, letters among numbers)."""
    labels = {
        code if is_text else float(code): label.strip()
        for code, label in declared.items()
        if isinstance(code, str) == is_text
        and label.strip()
        and not any(span["lo"] <= code <= span["hi"] for span in missing)
    }
    uses = Counter(labels.values())
    return {
        code: label if uses[label] == 1 else f"{label} ({str(code).removesuffix('.0')})"
        for code, label in sorted(labels.items())
    }
