"""Work done once, while the browser is still loading."""

import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module


@asynccontextmanager
async def warm_up(app: object) -> AsyncIterator[None]:
    threading.Thread(target=import_module, args=["lexico_core.workspace"], daemon=True).start()
    yield
