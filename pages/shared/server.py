"""Work for the whole server: load the libraries early, and forget visitors who have left.

Streamlit has no public way to drop an upload or a session. This module alone uses its internals,
which is why Streamlit's version is pinned.
"""

from __future__ import annotations

import asyncio
import ctypes
import gc
import sys
import threading
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from socket import AF_INET

import psutil
import streamlit as st
from streamlit import net_util
from streamlit.runtime import Runtime
from streamlit.runtime.app_session import AppSession
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx

from lexico_core.background import Job
from lexico_core.loading import import_quickly

_ROUND_SECONDS = 5
_SHUTDOWN_SECONDS = 3
_last_connected: dict[AppSession, float] = {}
_loading = threading.Lock()


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    # Streamlit would look up the machine's public address whenever another site's page knocks.
    net_util.get_external_ip = lambda: None  # type: ignore[assignment]
    _announce_classroom()
    threading.Thread(target=load_libraries, daemon=True).start()
    sweeping = asyncio.create_task(_forget_those_who_left())
    yield
    sweeping.cancel()
    await asyncio.to_thread(Job.end_all, _SHUTDOWN_SECONDS)


def note_visitor() -> None:
    context = get_script_run_ctx()
    if context and (visitor := Runtime.instance().get_app_session(context.session_id)):
        _last_connected[visitor] = time.monotonic()


def forget_upload(file_id: str) -> None:
    """Streamlit keeps every upload until its visitor leaves, and has no public way to drop one."""
    context = get_script_run_ctx()
    if context and isinstance(context.uploaded_file_mgr, MemoryUploadedFileManager):
        context.uploaded_file_mgr.remove_file(context.session_id, file_id)


def load_libraries() -> None:
    """Started while the browser is still loading. Two threads that imported at once could fail."""
    with _loading:
        import_quickly("lexico_core.workspace")


def _announce_classroom() -> None:
    """In place of Streamlit's welcome, which asks a web service for the machine's public address."""
    if st.get_option("logger.hideWelcomeMessage") and st.get_option("server.address") == "0.0.0.0":
        own = (
            a.address for adapter in psutil.net_if_addrs().values() for a in adapter if a.family == AF_INET
        )
        hosts = [host for host in own if not host.startswith(("127.", "169.254."))] or ["localhost"]
        addresses = " or ".join(f"http://{host}:{st.get_option('server.port')}" for host in hosts)
        print(f"Lexico Explorer is open to this network at {addresses}", flush=True)


async def _forget_those_who_left() -> None:
    """Left alone, Streamlit keeps an expired session's data until some other visitor leaves."""
    while True:
        await asyncio.sleep(_ROUND_SECONDS)
        runtime, now = Runtime.instance(), time.monotonic()
        # A session that has expired can no longer be closed, so this acts just before.
        patience = st.get_option("server.disconnectedSessionTTL") - 2 * _ROUND_SECONDS
        connected = [visitor for visitor in list(_last_connected) if runtime.is_active_session(visitor.id)]
        _last_connected.update(dict.fromkeys(connected, now))
        gone = [visitor for visitor, seen in list(_last_connected.items()) if now - seen > max(0, patience)]
        for visitor in gone:
            runtime.close_session(visitor.id)
            del _last_connected[visitor]
            visitor.session_state.clear()  # Streamlit's loop still holds the last session
        if gone:
            release_memory_soon()


def release_memory_soon() -> None:
    """A moment later, once the scripts that still hold the data have ended."""
    timer = threading.Timer(1, _release_memory)
    timer.daemon = True
    timer.start()


def _release_memory() -> None:
    gc.collect()
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
