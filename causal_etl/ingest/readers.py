"""Read fetched pages without holding up the fetching."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from contextlib import suppress

from causal_etl.ingest.limits import Unreadable
from causal_etl.ingest.pages import Page

Job = Callable[[], Page]

BATCH = 8
_LINGER = 0.1  # seconds that a batch waits to fill


class Readers:
    """Runs jobs on the spot or, once it has a `pool`, there. They go in batches, because each trip has its cost."""

    def __init__(self) -> None:
        self.pool: Executor | None = None
        self._batch: _Batch | None = None

    async def read(self, job: Job) -> Page:
        if not self.pool:
            return job()
        if not self._batch or self._batch.closed.is_set():
            self._batch = _Batch(self.pool)
        return await self._batch.read(job)


class _Batch:
    def __init__(self, pool: Executor) -> None:
        self.closed = asyncio.Event()
        self._jobs: list[Job] = []
        self._results = asyncio.create_task(self._run(pool))

    async def read(self, job: Job) -> Page:
        at = len(self._jobs)
        self._jobs.append(job)
        if len(self._jobs) == BATCH:
            self.closed.set()
        result = (await self._results)[at]
        if isinstance(result, Unreadable):
            raise result
        return result

    async def _run(self, pool: Executor) -> list[Page | Unreadable]:
        with suppress(TimeoutError):
            await asyncio.wait_for(self.closed.wait(), _LINGER)
        self.closed.set()
        return await asyncio.wrap_future(pool.submit(_run_all, self._jobs))


def _run_all(jobs: Sequence[Job]) -> list[Page | Unreadable]:
    results: list[Page | Unreadable] = []
    for job in jobs:
        try:
            results.append(job())
        except Unreadable as error:
            results.append(error)
    return results
