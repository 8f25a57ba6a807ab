"""Rows whose target is known."""

from typing import Any, NamedTuple, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from glasswood.data.clock import Ticks

FEWEST_CLUSTERS = 10


class Rows(NamedTuple):
    frame: pl.DataFrame  # typed and joined, less the target
    targets: NDArray[Any]  # class numbers, or numbers on the model's scale
    ticks: Ticks | None
    groups: NDArray[np.int64] | None
    places: NDArray[np.int64] | None = None  # in the user's table, counted from 0

    @property
    def size(self) -> int:
        return len(self.targets)

    @property
    def clusters(self) -> NDArray[np.int64]:
        """Numbers shared by rows whose errors go together: those of one group, or of one date."""
        if (shared := self.ticks if self.groups is None else self.groups) is not None:
            distinct, numbers = np.unique(shared, return_inverse=True)
            if len(distinct) >= FEWEST_CLUSTERS or shared is self.groups:
                return numbers
        return np.arange(self.size)

    def take(self, numbers: NDArray[np.int64]) -> Self:
        arrays: list[Any] = [None if values is None else values[numbers] for values in self[1:]]
        return type(self)(self.frame[numbers], *arrays)

    def where(self, is_wanted: NDArray[np.bool_]) -> Self:
        return self.take(np.flatnonzero(is_wanted))
