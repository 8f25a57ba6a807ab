"""A date as the parts that a forest can split on."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from glasswood.data.encoding.kinds import Kind, on_clock
from glasswood.data.encoding.quantities import NANOSECONDS, Ranks

Days: TypeAlias = NDArray[np.int64]
"""Since 1 January 1970, which was a Thursday."""


def period(days: Days, unit: str) -> NDArray[np.int64]:
    """The number of each day's month ("M") or year ("Y"), counted from 1970."""
    return days.view("M8[D]").astype(f"M8[{unit}]").view(np.int64)


def day_of(days: Days, unit: str) -> NDArray[np.int64]:
    return days - period(days, unit).view(f"M8[{unit}]").astype("M8[D]").view(np.int64) + 1


def weekday(days: Days) -> NDArray[np.int64]:
    return (days + 3) % 7 + 1


def opens(days: Days, n_months: int) -> NDArray[np.bool_]:
    """Whether a month, a quarter or a year starts on each day."""
    is_new: NDArray[np.bool_] = period(days, "M") // n_months != period(days - 1, "M") // n_months
    return is_new


CALENDAR: dict[str, Callable[[Days], NDArray[Any]]] = {
    "year": lambda days: period(days, "Y") + 1970,
    "month": lambda days: period(days, "M") % 12 + 1,
    # An ISO week belongs to the year of its Thursday.
    "week": lambda days: (day_of(days - weekday(days) + 4, "Y") + 6) // 7,
    "day": lambda days: day_of(days, "M"),
    "weekday": weekday,
    "day of year": lambda days: day_of(days, "Y"),
    "month start": lambda days: opens(days, 1),
    "month end": lambda days: opens(days + 1, 1),
    "quarter start": lambda days: opens(days, 3),
    "quarter end": lambda days: opens(days + 1, 3),
    "year start": lambda days: opens(days, 12),
    "year end": lambda days: opens(days + 1, 12),
}
PARTS = ("elapsed", *CALENDAR, "time of day")


@dataclass(frozen=True)
class DateColumn:
    """Elapsed time is in days, and the time of day in hours on the training column's clock."""

    name: str
    kind: Kind
    parts: tuple[str, ...] = PARTS  # "elapsed" is always the first
    ranks: Ranks | None = None  # in place of the elapsed time

    @classmethod
    def fit(cls, values: pl.Series, kind: Kind) -> Self:
        distinct = values.drop_nulls().unique().sort()
        elapsed, *others = (part.to_numpy() for part in cls(values.name, kind).encode(distinct))
        varying = [name for name, part in zip(PARTS[1:], others, strict=True) if np.ptp(part)]
        return cls(values.name, kind, ("elapsed", *varying), Ranks.if_merged(distinct, elapsed))

    @property
    def feature_names(self) -> list[str]:
        return [f"{self.name} ({part})" for part in self.parts]

    def encode(self, values: pl.Series) -> list[pl.Series]:
        moments = on_clock(self.kind.check(values), self.kind.zone)
        if self.kind.name == "dates":
            moments = moments.cast(pl.Date)
        days, fractions = days_and_fractions(moments)
        parts = {"elapsed": self.ranks.encode(moments) if self.ranks else days + fractions}
        if self.kind.zone:
            days, fractions = days_and_fractions(moments.dt.replace_time_zone(None))
        parts["time of day"] = 24 * fractions
        parts |= calendar(days, [part for part in self.parts if part in CALENDAR])
        if moments.has_nulls():
            is_missing = moments.is_null().to_numpy()
            for part in parts.values():
                part[is_missing] = np.nan
        return [pl.Series(parts[name]) for name in self.parts]


def days_and_fractions(moments: pl.Series) -> tuple[Days, NDArray[np.float64]]:
    """The same whatever the unit of time. Gaps count as the start of 1970."""
    ticks = moments.to_physical().cast(pl.Int64)
    ticks = ticks.fill_null(0) if ticks.has_nulls() else ticks
    per_day = NANOSECONDS["D"] // NANOSECONDS[getattr(moments.dtype, "time_unit", "D")]
    days = ticks.to_numpy() // per_day
    return days, (ticks.to_numpy() - days * per_day) / per_day


def calendar(days: Days, parts: list[str]) -> dict[str, NDArray[np.float64]]:
    """Where there are more rows than days in their span, each day is worked out once."""
    rows: NDArray[np.int64] | slice = slice(None)
    if len(days) and np.ptp(days) + 1 < len(days):
        days, rows = np.arange(days.min(), days.max() + 1), days - days.min()
    return {part: CALENDAR[part](days).astype(np.float64)[rows] for part in parts}
