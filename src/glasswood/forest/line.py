"""A straight line that is added to a forest, and so goes on where the trees are flat."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


class Line(NamedTuple):
    feature: int
    slope: float
    centre: float  # where it adds nothing, as it does for a missing or infinite value
    low: float  # beyond these two it is flat
    high: float
    stops_at_zero: bool = False  # as the whole prediction does, if the target was never negative

    def at(self, values: NDArray[Any]) -> NDArray[np.float64]:
        known = np.where(np.isfinite(values), values, self.centre)
        return np.asarray(self.slope * (known.clip(self.low, self.high) - self.centre))

    def of(self, features: NDArray[Any]) -> NDArray[np.float64]:
        return self.at(features[:, self.feature])
