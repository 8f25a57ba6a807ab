"""Running kernels on several cores.

Kernels release the GIL, so plain threads suffice. Numba's own parallel loops can abort the process
when they are called concurrently or after a fork.
"""

import os
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache
from typing import TypeVar

import joblib

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")

available_cores = cache(joblib.cpu_count)  # heeds container limits, but reads files to do so

IDLE: defaultdict[int, list[ThreadPoolExecutor]] = defaultdict(list)
"""By their sizes. Starting a thread takes as long as predicting a thousand rows."""

if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=IDLE.clear)  # whose threads stay with the parent


def pieces(length: int, size: int) -> list[slice]:
    return [slice(at, at + size) for at in range(0, length, size)]


@contextmanager
def borrowed(n_threads: int) -> Iterator[ThreadPoolExecutor]:
    """A pool that nobody else is using, so that jobs may themselves share out work."""
    try:
        pool = IDLE[n_threads].pop()
    except IndexError:
        pool = ThreadPoolExecutor(n_threads, thread_name_prefix="glasswood")
    try:
        yield pool
    except BaseException:
        pool.shutdown(wait=False, cancel_futures=True)
        raise
    IDLE[n_threads].append(pool)


def in_order(
    function: Callable[[Job], Outcome], jobs: Iterable[Job], n_threads: int
) -> Iterator[Outcome]:
    """Yield function(job) for each job, running a few jobs ahead on other threads.

    The caller only ever waits, so Ctrl-C reaches it at once, even while a kernel compiles.
    """
    running: deque[Future[Outcome]] = deque()
    with borrowed(n_threads) as pool:
        for job in jobs:
            running.append(pool.submit(function, job))
            if len(running) > 2 * n_threads:
                yield outcome_of(running.popleft())
        while running:
            yield outcome_of(running.popleft())


def outcome_of(future: Future[Outcome]) -> Outcome:
    # An endless wait misses a signal that went to another thread, and on Windows any signal.
    while not future.done():
        with suppress(TimeoutError):
            future.exception(timeout=0.1)
    return future.result()


def each(function: Callable[[Job], Outcome], jobs: Sequence[Job], n_threads: int) -> list[Outcome]:
    """function(job) for each job. These must be brief, since the caller takes its share of them."""
    if len(jobs) <= 1 or n_threads == 1:
        return [function(job) for job in jobs]
    waiting, outcomes = deque(enumerate(jobs)), dict[int, Outcome]()

    def work() -> None:
        try:
            while taken := next_of(waiting):
                outcomes[taken[0]] = function(taken[1])
        finally:
            waiting.clear()

    with borrowed(n_threads - 1) as pool:
        helpers = [pool.submit(work) for _ in range(min(n_threads, len(jobs)) - 1)]
        work()
        for helper in helpers:
            if not helper.cancel():
                outcome_of(helper)
    return [outcomes[number] for number in range(len(jobs))]


def next_of(waiting: deque[Job]) -> Job | None:
    with suppress(IndexError):
        return waiting.popleft()
    return None
