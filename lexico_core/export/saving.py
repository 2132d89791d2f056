"""Write an output without harming an input, or the file that was there before."""

from __future__ import annotations

import os
import shutil
import uuid
from collections.abc import Iterable
from pathlib import Path

from ..errors import InputError


def check_output(path: str | Path, inputs: Iterable[str | Path]) -> None:
    """Refuse a place that cannot be written, or that is an input under any name or link."""
    target = Path(path).expanduser().resolve()
    if target.is_dir():
        raise InputError(f"{path} is a folder. Give the name of a file.")
    if not target.parent.is_dir() and not Path(path).exists():
        raise InputError(f"There is no folder {Path(path).parent} for {target.name}.")
    for source in (Path(source).expanduser() for source in inputs):
        if target == source.resolve() or (target.exists() and source.exists() and target.samefile(source)):
            raise InputError(f"Writing {path} would overwrite the input {source.name}. Give it another name.")


def write_whole(path: str | Path, content: str) -> None:
    """The new file takes the old one's place only once it is complete."""
    target = Path(path).expanduser()
    if target.exists() and not target.is_file():  # a pipe or a terminal has nothing to lose
        target.write_text(content, "utf-8")
        return
    target = target.resolve()
    draft = target.with_name(f".{uuid.uuid4().hex}.part")
    try:
        with draft.open("x", encoding="utf-8") as file:
            if target.exists():
                shutil.copymode(target, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise InputError(f"{path} could not be written ({error.strerror}), and is as it was.") from error
    finally:
        draft.unlink(missing_ok=True)
