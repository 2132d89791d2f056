"""SPSS, Stata and SAS files, with their missing codes and value labels."""

import io
from collections import Counter
from typing import Any

import pandas as pd
import pyarrow as pa
import pyreadstat

from lexico_core.data.reading.frames import build_frame
from lexico_core.data.reading.limits import check_shape
from lexico_core.data.reading.table import ReadOptions, Table, ValueLabels
from lexico_core.errors import InputError
from lexico_core.text import quoted

_READERS: dict[str, Any] = {
    "SPSS": pyreadstat.read_sav,
    "Stata": pyreadstat.read_dta,
    "SAS": pyreadstat.read_sas7bdat,
    "SAS transport": pyreadstat.read_xport,
}
_TRANSPORT_RECORD_BYTES = 80


def read(content: bytes, options: ReadOptions, format_name: str) -> Table:
    def parse(**settings: bool) -> Any:
        reader = _READERS[format_name]
        return reader(io.BytesIO(content), encoding=options.encoding, output_format="dict", **settings)

    if _has_lost_its_end(content, format_name):
        raise EOFError
    try:
        # Missing codes are listed only on request, and the same request would leave them in the data.
        _, header = parse(metadataonly=True, **({"user_missing": True} if format_name == "SPSS" else {}))
        check_shape(header.number_rows or 0, header.number_columns)
        values, _ = parse()
    except (pyreadstat.ReadstatError, UnicodeError) as error:
        if isinstance(error, UnicodeError) or "encoding" in str(error) or "character set" in str(error):
            raise InputError(
                f"The text in this {format_name} file cannot be decoded. Choose its encoding, such as cp1252."
            ) from error
        raise

    notes: list[str] = []
    value_labels: ValueLabels = {}
    columns = []
    for name, cells in values.items():
        stored_as = header.readstat_variable_types[name]
        column = pa.array(cells, from_pandas=True)
        if stored_as == "float" and pa.types.is_floating(column.type):
            column = column.cast(pa.float32())
        is_text = stored_as == "string"
        labels = _labels(
            header.variable_value_labels.get(name, {}), header.missing_ranges.get(name, []), is_text
        )
        if labels:
            value_labels[name] = labels
            observed = set(column.unique().drop_null().to_pylist()) - {""}
            if observed and observed <= labels.keys():
                codes = pd.Index(list(labels)).get_indexer(column.to_pandas())
                column = pd.Categorical.from_codes(codes, pd.Index(list(labels.values())))
        columns.append(column)
    if header.missing_ranges:
        notes.append(
            f"The file's own missing codes were read as missing in {quoted(list(header.missing_ranges))}."
        )
    frame = build_frame(list(values), columns, notes)
    return Table(
        frame,
        options=ReadOptions(encoding=options.encoding),
        notes=tuple(notes),
        value_labels=value_labels,
        column_labels={name: label for name, label in zip(frame, header.column_labels, strict=True) if label},
    )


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
