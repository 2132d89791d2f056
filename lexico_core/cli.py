"""The `lexico` command."""

from __future__ import annotations

import codecs
import io
import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

from .errors import OUT_OF_MEMORY, InputError, OpenQuestion

USAGE = """usage: lexico [--classroom] [STREAMLIT FLAGS]    start the app
       lexico compare FILE --target COL ...      compare the trees without it (see lexico compare --help)

--classroom serves the app to the local network, without a password or encryption."""
# On Windows, a * by itself would be expanded to the folder's file names.
_CLASSROOM = ["--server.address", "0.0.0.0", "--server.allowedHosts=*", "--logger.hideWelcomeMessage=true"]


def app_command(arguments: list[str]) -> list[str]:
    """The command that starts Streamlit. Its safe defaults are in the configuration beside app.py."""
    package = find_spec("lexico_app")
    folders: list[str | Path] = [
        *(package.submodule_search_locations or [] if package else []),
        Path(__file__).parent.parent,
    ]
    app = next(path for folder in folders if (path := Path(folder) / "app.py").exists())
    flags = [
        flag for argument in arguments for flag in (_CLASSROOM if argument == "--classroom" else [argument])
    ]
    return [sys.executable, "-m", "streamlit", "run", str(app), *flags]


def main(arguments: list[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    for stream in (sys.stdout, sys.stderr):  # a file or a pipe on Windows gets a code page with few letters
        if isinstance(stream, io.TextIOWrapper) and codecs.lookup(stream.encoding).name != "utf-8":
            stream.reconfigure(encoding="utf-8", errors=stream.errors)
    try:
        if arguments[:1] == ["compare"]:
            from .command.compare import run

            run(arguments[1:])
        elif arguments[:1] in (["-h"], ["--help"]):
            print(USAGE)
        elif arguments and not arguments[0].startswith("-"):
            raise InputError(f"There is no command “{arguments[0]}”. See lexico --help.")
        elif os.name == "nt":  # Windows cannot replace a process
            return subprocess.call(app_command(arguments))
        else:
            os.execv(sys.executable, app_command(arguments))
    except BrokenPipeError:  # the reader, such as head, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (InputError, OSError) as error:
        answer = [f"Add {error.flags}"] if isinstance(error, OpenQuestion) else []
        print("lexico:", " ".join(str(error).split()), *answer, file=sys.stderr)
        return 2
    except MemoryError:
        print("lexico:", OUT_OF_MEMORY, file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0
