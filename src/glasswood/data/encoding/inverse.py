"""From a column's first feature back to values of the column's own kind."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from glasswood.data.encoding.columns import CategoryColumn, Column, EmptyColumn
from glasswood.data.encoding.kinds import Kind, narrowed
from glasswood.data.encoding.quantities import HOUR, NANOSECONDS, SECOND

DAY = NANOSECONDS["D"]
UNITS = {"dates": DAY, "moments": DAY, "durations": SECOND, "times of day": HOUR}
"""Of the feature, in nanoseconds."""


def decode(column: Column, feature: NDArray[np.float64]) -> pl.Series:
    """The nearest level, date or time. Plain numbers stay as they are, fractions and all."""
    if isinstance(column, CategoryColumn):
        return column.values.gather(nearest(feature, len(column.levels)))
    if isinstance(column, EmptyColumn) or is_plain_number(column):
        return pl.Series(column.name, feature, nan_to_null=True)
    kind = column.kind
    if column.ranks:
        marks = pl.Series(column.name, column.ranks.marks, pl.Int128)
        exact = marks.gather(nearest(feature, len(marks)))
        return (
            (exact // tick(kind)).cast(pl.Int64).cast(kind.dtype)
            if kind.name in UNITS
            else narrowed(exact)
        )
    ticks = pl.Series(column.name, feature * (UNITS[kind.name] / tick(kind)), nan_to_null=True)
    if kind.name == "times of day":
        ticks = ticks.clip(0, DAY - SECOND)
    return ticks.round().cast(pl.Int64, strict=False).cast(kind.dtype)


def is_plain_number(column: Column) -> bool:
    """Whether the feature is the value itself."""
    if isinstance(column, CategoryColumn | EmptyColumn):
        return False
    return column.kind.family == "numbers" and not column.ranks


def nearest(feature: NDArray[np.float64], count: int) -> pl.Series:
    return pl.Series(feature.round().clip(0, count - 1), nan_to_null=True).cast(pl.Int64)


def tick(kind: Kind) -> int:
    """The nanoseconds that Polars counts as one."""
    return {"dates": DAY, "times of day": 1}.get(kind.name, NANOSECONDS[kind.unit])
