"""The values that a column was given. Results keep this, so it does not import matplotlib."""

from typing import Literal, NamedTuple, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

Spacing: TypeAlias = Literal["to scale", "in order", "unordered"]


class Ruler(NamedTuple):
    values: pl.Series  # under the column's name; ascending, and null last for missing
    spacing: Spacing
    scale: slice  # all the values but placeholders and missing
    shares: NDArray[np.float64]  # of the rows, by their nearest value

    @property
    def name(self) -> str:
        return self.values.name

    @property
    def brief(self) -> pl.Series:
        """The values, without a time of day that is not needed to tell them apart."""
        is_brief = self.values.dtype == pl.Datetime and self.values.dt.date().is_unique().all()
        return self.values.dt.date() if is_brief else self.values

    @property
    def is_measured(self) -> bool:
        return self.spacing == "to scale"

    @property
    def on_scale(self) -> NDArray[np.bool_]:
        """Among levels, missing is just one more."""
        flags = np.full(len(self.values), not self.is_measured)
        flags[self.scale] = True
        return flags

    @property
    def reference(self) -> int:
        """The value that changes are measured from: the first, or the commonest level."""
        return int(self.shares.argmax() if self.spacing == "unordered" else self.scale.start)
