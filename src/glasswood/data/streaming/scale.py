"""What the user can say about the size of a job, and about who does it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from importlib.util import find_spec
from typing import Any, NamedTuple

import polars as pl

from glasswood.data.reading.frames import is_dask
from glasswood.data.reading.pieces import Piece
from glasswood.data.streaming.budget import Budget
from glasswood.data.streaming.crews import Answer, Crew, Job, Kept, Local
from glasswood.errors import InputError


class Scale(NamedTuple):
    budget: Budget
    crew: Crew


@dataclass(frozen=True, kw_only=True)
class ScaleOptions:
    """Keywords of `gw.Study`, which describes them."""

    memory: Any = None
    client: Any = None

    def scale_for(self, source: Any, n_threads: int) -> Scale:
        budget = Budget.of(self.memory)
        client = default_client() if self.client is None and is_dask(source) else self.client
        if client is None:
            return Scale(budget, Local(budget, n_threads))
        if not find_spec("distributed"):
            raise InputError('A cluster needs Dask. Install the extra: pip install ".[dask]"')
        from glasswood.data.streaming.cluster import Cluster

        return Scale(budget, Cluster.of(client))


def on_pieces(
    crew: Crew,
    task: Callable[[Piece, int], tuple[Sequence[pl.DataFrame], Answer]],
    pieces: Iterable[Piece],
    doing: str,
    n_kept: int = 0,
) -> Iterator[tuple[list[Kept], Answer]]:
    """`task` takes a piece and its number. The piece's source may be something to compute first."""
    jobs = (Job([it.source], (replace(it, source=None), at)) for at, it in enumerate(pieces))
    listed = list(jobs) if isinstance(pieces, list) else jobs
    return crew.run(partial(on_piece, task), listed, doing, n_kept)


def on_piece(
    task: Callable[[Piece, int], Answer], sources: list[Any], about: tuple[Piece, int]
) -> Answer:
    return task(replace(about[0], source=sources[0]), about[1])


def default_client() -> Any:
    with suppress(ImportError, ValueError):
        from distributed import default_client

        return default_client()
    return None
