"""Rows whose target is known."""

from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from glasswood.data.clock import Ticks

if TYPE_CHECKING:
    from glasswood.data.streaming.portion import Portion

FEWEST_CLUSTERS = 10


class Rows(NamedTuple):
    frame: pl.DataFrame  # typed and joined, less the target
    targets: NDArray[Any]  # class numbers, or numbers on the model's scale
    ticks: Ticks | None
    groups: NDArray[np.int64] | None
    places: NDArray[np.int64] | None = None  # in the user's table, counted from 0
    portion: "Portion | None" = None  # of a streamed table, which these are a sample of

    @property
    def size(self) -> int:
        return len(self.targets)

    @property
    def total(self) -> int:
        """The number of rows that these stand for."""
        return self.portion.size if self.portion else self.size

    @property
    def is_witness(self) -> NDArray[np.bool_]:
        """Whether each is in a sample for what it shows. Such rows would bias any figure."""
        if self.portion is None or self.places is None:
            return np.zeros(self.size, np.bool_)
        return np.isin(self.places, self.portion.witnesses)

    @property
    def clusters(self) -> NDArray[np.int64]:
        """Numbers shared by rows whose errors go together: those of one group, or of one date."""
        if (shared := self.ticks if self.groups is None else self.groups) is not None:
            distinct, numbers = np.unique(shared, return_inverse=True)
            if len(distinct) >= FEWEST_CLUSTERS or shared is self.groups:
                return numbers
        return np.arange(self.size)

    def take(self, numbers: NDArray[np.int64]) -> Self:
        """Chosen rows stand for themselves alone."""
        arrays: list[Any] = [self.targets, self.ticks, self.groups, self.places]
        arrays = [None if values is None else values[numbers] for values in arrays]
        return type(self)(self.frame[numbers], *arrays)

    def where(self, is_wanted: NDArray[np.bool_]) -> Self:
        return self.take(np.flatnonzero(is_wanted))

    def without_witnesses(self) -> Self:
        return self.where(~self.is_witness) if self.portion else self
