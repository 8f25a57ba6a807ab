"""The time column as plain numbers, and lengths of time on it."""

import math
import re
from datetime import timedelta
from numbers import Real
from typing import Any, Literal, NamedTuple, Self, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from glasswood.data.encoding.kinds import Kind, on_clock
from glasswood.errors import InputError
from glasswood.wording import as_typed, counted

Ticks: TypeAlias = NDArray[np.float64]
"""Days or microseconds since 1970, or the time column's own numbers."""

DAY = 86_400e6
ENOUGH_DAYS = 5
"""Over fewer days than this, whole days are too coarse a unit to hold out."""

DAYS_IN = {"minute": 1 / 1440, "hour": 1 / 24, "day": 1, "week": 7}
MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
SHORT_UNITS = {"min": "minute", "mo": "month"} | {
    unit[0]: unit for unit in ("hour", "day", "week", "quarter", "year")
}
LENGTH = re.compile(r"\s*(\d{1,9}(?:\.\d+)?)\s*([a-z]*?)s?\s*", re.IGNORECASE)
MOST_MONTHS = 12_000
DAYS_IN_A_MONTH = 30


class Span(NamedTuple):
    size: float
    unit: Literal["ticks", "months", "periods"] = "ticks"  # a period is a tick that has rows


class Clock(NamedTuple):
    name: str
    kind: Kind
    by_day: bool

    @classmethod
    def fit(cls, times: pl.Series, *, needs_hours: bool) -> Self:
        kind = Kind.of(times)
        if kind.name not in ("integers", "numbers", "dates", "moments"):
            raise InputError(
                f"The time column {times.name!r} holds values such as {times.drop_nulls()[0]!r}, "
                "which are neither dates nor numbers. Write dates as 2024-01-31."
            )
        by_day = kind.name == "dates" or (
            kind.name == "moments" and not needs_hours and times.dt.date().n_unique() >= ENOUGH_DAYS
        )
        return cls(times.name, kind, by_day)

    @property
    def has_dates(self) -> bool:
        return self.kind.family == "dates"

    @property
    def ticks_per_day(self) -> float:
        return 1 if self.by_day else DAY

    def ticks(self, times: pl.Series) -> Ticks:
        """NaN for a gap."""
        times = self.kind.check(times)
        if self.has_dates:
            times = on_clock(times, self.kind.zone)
            times = times.dt.date().to_physical() if self.by_day else times.dt.epoch("us")
        return times.cast(pl.Float64).to_numpy()

    def times(self, ticks: Ticks) -> pl.Series:
        values = pl.Series(self.name, ticks, pl.Float64)
        if not self.has_dates:
            return values.cast(pl.Int64) if self.kind.name == "integers" else values
        return values.cast(pl.Int64).cast(pl.Date if self.by_day else self._moment)

    def say(self, tick: float) -> str:
        return as_typed(self.times(np.array([tick]))[0])

    def say_length(self, ticks: float) -> str:
        if not self.has_dates:
            return f"{ticks:,.6g} units of {self.name}"
        days = ticks / self.ticks_per_day
        for unit, size in reversed(DAYS_IN.items()):
            if days >= size and math.isclose(days / size, round(days / size)):
                return counted(round(days / size), unit)
        return f"{24 * days:,.3g} hours"

    def span(self, option: str, given: Any) -> Span:
        """A length as users give it: 42, "6w", "3 months" or a timedelta."""
        size, unit = parse_length(option, given)
        if not self.has_dates and unit:
            raise InputError(
                f"{self.name!r} holds numbers, so {option} must be a plain number. "
                + if_dates(self.name)
            )
        if not self.has_dates:
            return Span(size)
        unit = unit or "day"
        if unit in DAYS_IN:
            return Span(round(size * DAYS_IN[unit] * DAY) / DAY * self.ticks_per_day)
        n_months = min(round(size * MONTHS_IN[unit], 9), MOST_MONTHS)
        if n_months % 1:
            return Span(math.ceil(n_months * DAYS_IN_A_MONTH) * self.ticks_per_day)
        return Span(n_months, "months")

    def before(self, ends: Ticks, span: Span, periods: Ticks) -> Ticks:
        """For stretches of this length that stop at `ends`, the tick just before each starts."""
        if span.unit == "ticks":
            return ends - span.size
        if span.unit == "periods":
            places = np.searchsorted(periods, ends, side="right") - int(span.size)
            return np.take(np.append(-np.inf, periods), places.clip(0))
        # From the next tick, so that the month before 30 April ends on 31 March.
        return self.ticks(self.times(ends + 1).dt.offset_by(f"-{int(span.size)}mo")) - 1

    def length(self, span: Span, periods: Ticks) -> float:
        """In ticks, of the span that ends with the last period."""
        return float(periods[-1] - self.before(periods[-1:], span, periods)[0])

    @property
    def _moment(self) -> pl.Datetime:
        return pl.Datetime("us", self.kind.zone)


def if_dates(name: str) -> str:
    return (
        f"If they are dates, such as 20240131 or 45322, add --type {name}=date (types= in Python)."
    )


def parse_length(option: str, given: Any) -> tuple[float, str | None]:
    """A size and its unit, if it has one."""
    size, unit = math.nan, None
    if isinstance(given, np.timedelta64):
        given = given.astype("m8[us]").item()
    if isinstance(given, timedelta):
        size, unit = given / timedelta(1), "day"
    elif isinstance(given, Real) and not isinstance(given, bool):
        size = float(given)
    elif isinstance(given, str) and (found := LENGTH.fullmatch(given)):
        size, word = float(found[1]), found[2].lower()
        unit = SHORT_UNITS.get(word, word) if word else None
    if not 0 < size < math.inf or unit not in (None, *DAYS_IN, *MONTHS_IN):
        raise InputError(
            f"{option} must be a length of time, such as 16d, 6w, 3mo or 12h, not {given!r}."
        )
    return size, unit


def splits_days(option: str, given: Any) -> bool:
    """Whether a length is no whole number of days."""
    size, unit = parse_length(option, given)
    return round(size * DAYS_IN.get(unit or "day", 0), 9) % 1 != 0
