"""Running kernels on several cores.

Kernels release the GIL, so plain threads suffice. Numba's own parallel loops can abort the process
when they are called concurrently or after a fork.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import cache
from typing import TypeVar

import joblib

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")

available_cores = cache(joblib.cpu_count)  # heeds container limits, but reads files to do so


def pieces(length: int, size: int) -> list[slice]:
    return [slice(at, at + size) for at in range(0, length, size)]


def in_order(
    function: Callable[[Job], Outcome], jobs: Iterable[Job], n_threads: int
) -> Iterator[Outcome]:
    """Yield function(job) for each job, running a few jobs ahead on other threads.

    The caller only ever waits, so Ctrl-C reaches it at once, even while a kernel compiles.
    """
    pool = ThreadPoolExecutor(n_threads, thread_name_prefix="glasswood")
    running: deque[Future[Outcome]] = deque()
    try:
        for job in jobs:
            running.append(pool.submit(function, job))
            if len(running) > 2 * n_threads:
                yield outcome_of(running.popleft())
        while running:
            yield outcome_of(running.popleft())
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def outcome_of(future: Future[Outcome]) -> Outcome:
    # An endless wait misses a signal that went to another thread, and on Windows any signal.
    while not wait([future], timeout=0.1).done:
        pass
    return future.result()


def each(function: Callable[[Job], Outcome], jobs: Sequence[Job], n_threads: int) -> list[Outcome]:
    """function(job) for each job. A single job is not worth starting a thread for."""
    if len(jobs) == 1 or n_threads == 1:
        return [function(job) for job in jobs]
    return list(in_order(function, jobs, n_threads))
