import asyncio
from concurrent.futures import CancelledError

import pytest

from lexico_core import open_example
from lexico_core.analysis.stability import stability
from lexico_core.background import Job
from pages.shared import server


def endless_job():
    workspace, study = open_example("liver")
    cohort = workspace.cohort(study)
    return Job("key", lambda progress: stability(cohort, study.settings, 100_000, progress))


def test_a_cancelled_job_stops():
    job = endless_job()
    job.cancel()
    with pytest.raises(CancelledError):
        job.future.result(60)
    assert job.done < 1


def test_the_server_ends_its_jobs_before_it_stops(monkeypatch):
    monkeypatch.setattr(server, "load_libraries", lambda: None)
    monkeypatch.setattr(server, "_SHUTDOWN_SECONDS", 60)

    async def serve():
        async with server.lifespan(None):
            return endless_job()

    assert isinstance(asyncio.run(serve()).future.exception(0), CancelledError)
