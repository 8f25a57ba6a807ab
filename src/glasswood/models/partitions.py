"""Answers for the rows of a Dask DataFrame, which stay where its partitions are."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray


def per_partition(answer: Callable[[Any], NDArray[Any]], frame: Any, like: NDArray[Any]) -> Any:
    """A lazy Dask array. `like` is the answer for some rows, and gives its type and other axes."""
    import dask.array

    # One task holds the model, or the graph would have a copy for each partition.
    shared = dask.delayed(answer, pure=False, traverse=False)
    chunks = [
        dask.array.from_delayed(shared(partition), (np.nan, *like.shape[1:]), meta=like[:0])
        for partition in frame.to_delayed()
    ]
    return dask.array.concatenate(chunks, allow_unknown_chunksizes=True)
