"""Import the large libraries with as little ceremony as possible."""

import gc
import os
import sys
from importlib import import_module


def import_quickly(name: str) -> None:
    """Modules are never garbage, so no collection need look at them, now or at exit."""
    if name in sys.modules:
        return
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # nothing here needs them, and they spin at start
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # its own pool holds on to freed memory
    gc.disable()
    try:
        import_module(name)
        gc.freeze()
    finally:
        gc.enable()
