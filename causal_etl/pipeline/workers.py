"""Spread work over the cores, in order and in bounded memory."""

import gc
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from itertools import chain, islice
from multiprocessing.connection import wait
from typing import TypeVar

from causal_etl.errors import CausalEtlError

T = TypeVar("T")
R = TypeVar("R")

Progress = Callable[[str, int, int | None], None]
"""Told what is being done, how much of it is done, and the total if that is known."""


def no_progress(task: str, done: int, total: int | None) -> None:
    pass


def batches(items: Iterable[T], weight: Callable[[T], int], limit: int) -> Iterator[list[T]]:
    """Consecutive items, cut whenever their weights reach the limit."""
    batch: list[T] = []
    total = 0
    for item in items:
        batch.append(item)
        total += weight(item)
        if total >= limit:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch


def parallel_map(function: Callable[[T], R], items: Iterable[T], workers: int | None = None) -> Iterator[R]:
    """Like `map`, on `workers` processes (default: every core). A single item is not worth starting one."""
    workers = workers or cores()
    items = iter(items)
    head = list(islice(items, 2))
    if workers == 1 or len(head) < 2:
        yield from map(function, chain(head, items))
        return
    pool = process_pool(workers)
    running: deque[Future[R]] = deque()
    try:
        for item in chain(head, items):
            running.append(pool.submit(function, item))
            if len(running) > 3 * workers:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    except BrokenProcessPool as error:
        raise CausalEtlError("A worker process was killed, perhaps for lack of memory. Run it again.") from error
    finally:
        pool.shutdown(cancel_futures=True)


def process_pool(workers: int) -> ProcessPoolExecutor:
    """Spawned workers, which inherit no connection, lock or signal handler."""
    return ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _follow_parent)


def tune_process() -> None:
    """For a process of our own, before it loads numpy."""
    # The work is spread over processes. BLAS threads on top would only contend, and would make sums vary.
    for variable in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"):
        os.environ.setdefault(variable, "1")
    # A window is millions of objects with no cycles, which the collector's usual sweeps would walk again and again.
    gc.set_threshold(200_000, 20, 50)


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _follow_parent() -> None:
    """End at once on Ctrl-C, and when the parent dies, however it dies."""
    tune_process()
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    parent = multiprocessing.parent_process()
    assert parent is not None

    def watch() -> None:
        wait([parent.sentinel])
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
