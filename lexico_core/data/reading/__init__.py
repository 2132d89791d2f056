"""Turn the file that a study gave its researchers into a clean table."""

from lexico_core.data.reading.formats import EXTENSIONS
from lexico_core.data.reading.limits import MAX_BYTES, MAX_COLUMNS
from lexico_core.data.reading.load import load_table, read_table
from lexico_core.data.reading.table import Table
from lexico_core.study import ReadOptions

__all__ = ["EXTENSIONS", "MAX_BYTES", "MAX_COLUMNS", "ReadOptions", "Table", "load_table", "read_table"]
