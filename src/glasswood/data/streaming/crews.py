"""Who works on the blocks of a large table, and keeps them: this machine, or a cluster."""

import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from dataclasses import dataclass
from pathlib import Path
from tempfile import gettempdir
from typing import Any, NamedTuple, Protocol, TypeAlias, TypeVar

import polars as pl

from glasswood.data.streaming.budget import Budget
from glasswood.errors import InputError
from glasswood.progress import tracked
from glasswood.scratch import Scratch
from glasswood.threads import in_order

Answer = TypeVar("Answer")
Kept: TypeAlias = Any
"""A frame that a crew keeps. A task is given it in a form that `pl.read_ipc` takes."""

Task: TypeAlias = Callable[[list[Any], Any], tuple[Sequence[pl.DataFrame], Answer]]
"""From a job's `inputs` and `about`, to frames that are to be kept, and a small answer."""

PIECE_COPIES = 8
"""A task on one piece takes about this many times the piece's own bytes."""


class Job(NamedTuple):
    inputs: list[Kept]
    about: Any = None


class Crew(Protocol):
    @property
    def n_workers(self) -> int:
        """Of tasks that can run at once, away from this process; 0 if there is no cluster."""

    def run(
        self, task: Task[Answer], jobs: Iterable[Job], doing: str, n_kept: int = 0, takes: int = 0
    ) -> Iterator[tuple[list[Kept], Answer]]:
        """In order. A task keeps `n_kept` frames, and `takes` this many bytes, if that is much."""


class Shelved(NamedTuple):
    path: Path
    folder: Scratch  # which lasts for as long as its files are wanted


@dataclass(frozen=True)
class Local:
    """Threads and temporary files. The system keeps as many of those in memory as it can spare."""

    budget: Budget
    n_threads: int
    n_workers = 0

    def run(
        self, task: Task[Answer], jobs: Iterable[Job], doing: str, n_kept: int = 0, takes: int = 0
    ) -> Iterator[tuple[list[Kept], Answer]]:
        folder = Scratch() if n_kept else None

        def perform(job: Job) -> tuple[list[Kept], Answer]:
            inputs = [it.path if isinstance(it, Shelved) else it for it in job.inputs]
            frames, answer = task(inputs, job.about)
            return [shelved(frame, folder) for frame in frames] if folder else [], answer

        n_affordable = self.budget.for_tasks // (takes or PIECE_COPIES * self.budget.piece_bytes)
        done = in_order(perform, jobs, max(1, min(self.n_threads, n_affordable)))
        return tracked(done, len(jobs), doing) if isinstance(jobs, Sized) else done


def shelved(frame: pl.DataFrame, folder: Scratch) -> Shelved:
    path = Path(folder.name, uuid.uuid4().hex)
    try:
        frame.write_ipc(path)
    except (OSError, pl.exceptions.ComputeError) as error:
        raise InputError(
            f"Cannot write temporary files in {gettempdir()} ({error}). A large table needs about "
            "as much room there as it takes as CSV. Make room, or set TMPDIR to another folder."
        ) from None
    return Shelved(path, folder)
