"""Columns with one natural order: numbers, booleans, durations and times of day."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from glasswood.data.encoding.kinds import Kind, plain

EXACT_IN_A_FLOAT = 2**53
NANOSECONDS = {"D": 86_400 * 10**9, "ms": 10**6, "us": 10**3, "ns": 1}
SECOND, HOUR = 10**9, 3_600 * 10**9


@dataclass(frozen=True)
class Ranks:
    """Stands in for values so large and so close that floats would merge some of them."""

    marks: tuple[int, ...]  # the distinct training values, ascending; times in nanoseconds

    @classmethod
    def if_merged(cls, distinct: pl.Series, floats: NDArray[np.float64]) -> Self | None:
        """`distinct` ascends, and `floats` is what it would otherwise be encoded as."""
        return None if np.diff(floats).all() else cls(plain(exact(distinct)))

    def encode(self, values: pl.Series) -> NDArray[np.float64]:
        """A value between two marks falls midway between their ranks."""
        if values.dtype.is_float():
            values = values.cast(pl.Float64).clip(-1e38, 1e38)  # to fit in 128 bits
        wanted = exact(values)
        below, up_to = (self._marks.search_sorted(wanted, side) for side in ("left", "right"))
        ranks = (below.to_numpy() - 1.0 + up_to.to_numpy()) / 2
        return np.where(wanted.is_null().to_numpy(), np.nan, ranks)

    @cached_property
    def _marks(self) -> pl.Series:
        return pl.Series(self.marks, dtype=pl.Int128)


@dataclass(frozen=True)
class NumberColumn:
    name: str
    kind: Kind
    ranks: Ranks | None = None

    @classmethod
    def fit(cls, values: pl.Series, kind: Kind) -> Self:
        is_large = kind.name == "integers" and largest(values) >= EXACT_IN_A_FLOAT
        if not (is_large or kind.name == "durations"):
            return cls(values.name, kind)
        distinct = values.drop_nulls().unique().sort()
        return cls(values.name, kind, Ranks.if_merged(distinct, as_floats(distinct).to_numpy()))

    @property
    def feature_names(self) -> list[str]:
        return [self.name]

    def encode(self, values: pl.Series) -> list[pl.Series]:
        if self.kind.name == "numbers" and isinstance(values.dtype, pl.Float64):
            return [values]  # spares thousands of columns the calls below
        values = self.kind.check(values)
        return [pl.Series(self.ranks.encode(values)) if self.ranks else as_floats(values)]


def as_floats(values: pl.Series) -> pl.Series:
    """Durations in seconds, and times of day in hours."""
    dtype = values.dtype
    if isinstance(dtype, pl.Duration | pl.Time):
        nanoseconds = exact(values).cast(pl.Float64).to_numpy()
        return pl.Series(nanoseconds / (HOUR if dtype == pl.Time else SECOND))
    return values.cast(pl.Float64)


def exact(values: pl.Series) -> pl.Series:
    """Whole numbers as they are, and times in nanoseconds."""
    if not values.dtype.is_temporal():
        return values.cast(pl.Int128, strict=False)
    unit = "D" if values.dtype == pl.Date else getattr(values.dtype, "time_unit", "ns")
    return values.to_physical().cast(pl.Int128) * pl.Series([NANOSECONDS[unit]], dtype=pl.Int128)


def largest(values: pl.Series) -> float:
    return max(abs(float(end)) for end in (values.min(), values.max()))  # type: ignore[arg-type]
