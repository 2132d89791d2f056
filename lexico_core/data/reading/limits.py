"""How much a file may hold. Readers check before they unpack or allocate."""

from lexico_core.errors import InputError
from lexico_core.text import shortened

EMPTY_FILE = "The file is empty. Export it again."
MAX_BYTES = 500 * 2**20
MAX_UNPACKED_BYTES = 2**30
MAX_COLUMNS = 25_000
MAX_CELLS = 120_000_000  # just under 1 GB of numbers

_FIX = "Save a copy with only the rows and columns that you need."


def damaged(kind: str, error: Exception | str) -> InputError:
    """For an error by which a format's library says that it cannot make sense of the bytes."""
    detail = shortened(" ".join(str(error).split()).rstrip("."), 120)
    return InputError(f"This {kind} file could not be read ({detail}). If it was cut short, get it again.")


def check_size(size: int) -> None:
    if size == 0:
        raise InputError(EMPTY_FILE)
    if size > MAX_BYTES:
        raise InputError(f"The file is larger than the limit of {MAX_BYTES >> 20} MB. {_FIX}")


def check_unpacked_size(size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise InputError(
            f"The file unpacks to {size >> 20:,} MB, and the limit is {MAX_UNPACKED_BYTES >> 20:,} MB. {_FIX}"
        )


def check_shape(rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(f"The file has {columns:,} columns, and the limit is {MAX_COLUMNS:,}. {_FIX}")
    if rows * columns > MAX_CELLS:
        raise InputError(
            f"The file spans {rows:,} rows and {columns:,} columns, "
            f"and the limit is {MAX_CELLS:,} cells. {_FIX}"
        )
