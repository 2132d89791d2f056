"""Tell a file's format from its first bytes, since names are often missing or wrong."""

import io
import re
import zipfile
import zlib
from dataclasses import dataclass

from lexico_core.data.reading.limits import check_unpacked_size, damaged
from lexico_core.errors import InputError

EXTENSIONS = (
    *("csv", "tsv", "tab", "txt", "dat"),
    *("xlsx", "xlsm", "xlsb", "xls", "ods"),
    *("sav", "zsav", "dta", "sas7bdat", "xpt", "parquet", "arff"),
)

# For a broken directory, a broken or short member, an unknown method, and a bad name or offset.
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError)


@dataclass(frozen=True)
class Format:
    name: str
    reader: str  # a module of this package, imported on first use


_EXCEL = Format("Excel", "spreadsheet")
_SIGNATURES = {
    rb"\xd0\xcf\x11\xe0": _EXCEL,
    rb"\$FL[23]": Format("SPSS", "statistical"),
    rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01": Format("Stata", "statistical"),
    rb"\x00{12}\xc2\xea\x81\x60": Format("SAS", "statistical"),
    rb"HEADER RECORD\*{7}LIB": Format("SAS transport", "statistical"),
    rb"PAR1[\x00-\x1f]": Format("Parquet", "parquet"),
    rb"(?i)(?:\xef\xbb\xbf)?(?:\s|%[^\r\n]*+)*+@relation\s": Format("ARFF", "weka"),
}
_ZIP_MEMBERS = {
    "xl/workbook.xml": _EXCEL,
    "xl/workbook.bin": _EXCEL,
    "content.xml": Format("OpenDocument", "spreadsheet"),
}
_NOT_TABLES = {
    rb"%PDF": "a PDF document",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": "a picture",
    rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd": "an archive or R data",
    rb"\x80[\x02-\x05]": "a Python pickle",
    rb"SQLite format": "a database",
    rb"\{\\rtf": "a text document",
    rb"(?i)(?:\xef\xbb\xbf)?\s*<(?:[!?]|html|table)": "a web page or XML",
    rb'(?:\xef\xbb\xbf)?\s*(?:\[\s*[\[{]|\{\s*")': "JSON",
}
_HEAD_BYTES = 2**18  # room for the comments that open an ARFF file


def identify(content: bytes) -> Format:
    head = content[:_HEAD_BYTES]
    if head.startswith(b"PK\x03\x04"):
        return _identify_archive(content)
    for signature, file_format in _SIGNATURES.items():
        if re.match(signature, head):
            return file_format
    for signature, kind in _NOT_TABLES.items():
        if re.match(signature, head):
            raise InputError(f"The file is {kind}, which cannot be read. Get the table as CSV or Excel.")
    return Format("CSV", "delimited")


def _identify_archive(content: bytes) -> Format:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            members, names = archive.infolist(), archive.namelist()
    except ZIP_ERRORS as error:
        raise damaged("Excel, OpenDocument or ZIP", error) from error
    if any(member.flag_bits & 1 for member in members):
        raise InputError("The file is protected by a password. Save a copy without one.")
    check_unpacked_size(sum(member.file_size for member in members))
    for member, file_format in _ZIP_MEMBERS.items():
        if member in names:
            return file_format
    raise InputError(
        "The file is a ZIP archive or a document, not a table. Unpack it, or save the table as CSV or Excel."
    )
