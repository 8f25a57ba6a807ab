"""A Dask cluster as a crew. Frames stay on the workers, which remake any that are lost."""

import pickle
import time
import warnings
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from operator import getitem
from typing import Any, Self

import distributed
from distributed.comm import CommClosedError

from glasswood.data.streaming.crews import Answer, Job, Kept, Task
from glasswood.errors import InputError
from glasswood.progress import tracked

CONNECTING, AWAITING_WORKERS = 5, 60
"""Seconds."""

JOBS_AHEAD = 4
"""For each worker. More would only heap answers up in the workers' memory."""


@dataclass(frozen=True)
class Cluster:
    client: Any

    @classmethod
    def of(cls, given: Any) -> Self:
        """From a client, or whatever makes one: a scheduler's address, or a cluster."""
        cluster = cls(given if isinstance(given, distributed.Client) else connected(given))
        with cluster._explaining():
            cluster._await_workers()
            found = cluster.client.run(version, "glasswood", on_error="return")
        if others := [worker for worker, it in found.items() if it != version("glasswood")]:
            raise InputError(
                f"The worker at {others[0]} lacks Glasswood {version('glasswood')}. Install that "
                "version, with the extra dask, on every worker."
            )
        return cluster

    @property
    def n_workers(self) -> int:
        with self._explaining():
            return max(1, int(sum(self.client.nthreads().values())))

    def run(
        self, task: Task[Answer], jobs: Iterable[Job], doing: str, n_kept: int = 0, takes: int = 0
    ) -> Iterator[tuple[list[Kept], Answer]]:
        if isinstance(jobs, Sequence):
            return tracked(self._in_order(task, self._computing(jobs), n_kept), len(jobs), doing)
        return self._in_order(task, jobs, n_kept)

    def _computing(self, jobs: Sequence[Job]) -> Iterator[Job]:
        """Partitions of a Dask DataFrame are asked for together, since they may share work."""
        delayed = [it for job in jobs for it in job.inputs if hasattr(it, "dask")]
        futures = deque(self.client.compute(delayed))
        for inputs, about in jobs:
            yield Job([futures.popleft() if hasattr(it, "dask") else it for it in inputs], about)

    def _in_order(
        self, task: Task[Answer], jobs: Iterable[Job], n_kept: int
    ) -> Iterator[tuple[list[Kept], Answer]]:
        running: deque[list[Any]] = deque()
        most = JOBS_AHEAD * self.n_workers
        with self._explaining():
            # Data that was scattered would die with its worker. A task can be run again.
            shared = self._submit(partial(pickle.loads, pickle.dumps(task)))
            for job in jobs:
                running.append(self._start(shared, job, n_kept))
                if len(running) > most:
                    yield self._outcome(*running.popleft())
            while running:
                yield self._outcome(*running.popleft())

    def _start(self, task: Any, job: Job, n_kept: int) -> list[Any]:
        """Futures of the answer, and of each frame that is kept."""
        if all(isinstance(it, distributed.Future) for it in job.inputs):
            whole = self._submit(partial(perform, job.about), task, job.inputs)
        else:  # out of Dask's sight, which would look for tasks in them
            whole = self._submit(partial(perform, job.about, inputs=job.inputs), task)
        return list(self.client.map(getitem, [whole] * (1 + n_kept), range(1 + n_kept)))

    def _submit(self, function: Any, *arguments: Any) -> Any:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return self.client.submit(function, *arguments, pure=False)

    def _outcome(self, answer: Any, *kept: Kept) -> tuple[list[Kept], Any]:
        while True:
            try:
                return list(kept), answer.result(timeout=CONNECTING)
            except TimeoutError:
                if answer.status == "error":  # the task's own, as from a slow store
                    raise
            self._await_workers()

    def _await_workers(self) -> None:
        deadline = time.monotonic() + AWAITING_WORKERS
        while not self.client.nthreads():
            if time.monotonic() > deadline:
                raise InputError(
                    f"The Dask scheduler has had no worker for {AWAITING_WORKERS} seconds. "
                    f"Start some, as with: dask worker {self.client.scheduler.address}"
                )
            time.sleep(0.1)

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            if self.client.status != "running":
                raise CancelledError
            yield
        except distributed.KilledWorker as error:
            raise InputError(
                "Several Dask workers died on the same task, most likely for lack of memory. Give "
                "each more of it or fewer threads, or lower --max-samples."
            ) from error
        except (CancelledError, CommClosedError, ConnectionError) as error:
            raise InputError(
                "The connection to the Dask scheduler is lost or closed. Connect, and start again."
            ) from error


def connected(address: Any) -> Any:
    try:
        return distributed.Client(address, timeout=CONNECTING, set_as_default=False)
    except OSError:
        fault = f"No Dask scheduler answers at {address}. Start one with: dask scheduler"
    except (TypeError, ValueError):
        fault = f"{address!r} is no Dask client, nor an address such as tcp://host:8786."
    raise InputError(fault)


def perform(about: Any, task: Task[Answer], inputs: list[Any]) -> list[Any]:
    """Frames are kept as bytes, whose size Dask knows, so that it can spill them to disk."""
    # Large bytes come from another worker as a view, which Polars does not take.
    inputs = [bytes(it) if isinstance(it, memoryview | bytearray) else it for it in inputs]
    frames, answer = task(inputs, about)
    return [answer, *(frame.write_ipc(None).getvalue() for frame in frames)]
