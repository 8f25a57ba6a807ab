"""The kinds of column, and the features that each becomes."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import polars as pl

from glasswood.data.reading.formats import is_text
from glasswood.data.reading.inference import parse_numbers
from glasswood.data.reading.levels import find_levels, level_key
from glasswood.errors import InputError, listing

DATE_PARTS: dict[str, Callable[[pl.Series], pl.Series]] = {
    "elapsed": lambda moments: moments.dt.epoch("us"),
    "year": lambda moments: moments.dt.year(),
    "month": lambda moments: moments.dt.month(),
    "day": lambda moments: moments.dt.day(),
    "weekday": lambda moments: moments.dt.weekday(),
    "day of year": lambda moments: moments.dt.ordinal_day(),
    "time of day": lambda moments: moments.dt.time().cast(pl.Int64),
}


@dataclass(frozen=True)
class NumberColumn:
    """Numbers, booleans, durations and times of day: anything with one natural order."""

    name: str
    kind: str  # "numbers", "durations" or "times of day", which have no unit in common
    n_features = 1

    def encode(self, values: pl.Series) -> list[pl.Series]:
        if values.null_count() == len(values):
            return [pl.repeat(None, len(values), dtype=pl.Float64, eager=True)]
        if kind_of_number(values.dtype) != self.kind:
            raise InputError(
                f"Column {self.name!r} held {self.kind}, but now {values.dtype}. Convert it."
            )
        if values.dtype == pl.Duration:
            return [values.dt.total_microseconds(fractional=True)]
        return [(values.to_physical() if values.dtype == pl.Time else values).cast(pl.Float64)]


@dataclass(frozen=True)
class CategoryColumn:
    """Text, numbered in the order of `levels`. A level first seen later counts as missing."""

    name: str
    levels: tuple[str, ...]
    n_features = 1

    def encode(self, values: pl.Series) -> list[pl.Series]:
        if values.dtype.is_numeric():
            return [self._encode_numbers(values.cast(pl.Float64))]
        text = values.cast(pl.String)
        spellings = text.unique().drop_nulls()
        codes = [self._codes.get(level_key(spelling)) for spelling in spellings.to_list()]
        found = pl.Series(codes, dtype=pl.Float64)
        return [text.replace_strict(spellings, found, default=None, return_dtype=pl.Float64)]

    @cached_property
    def _codes(self) -> dict[str, float]:
        return {level_key(level): float(code) for code, level in enumerate(self.levels)}

    def _encode_numbers(self, values: pl.Series) -> pl.Series:
        """A batch in which the levels 01 and 2.50 occur, but no word, arrives as 1.0 and 2.5."""
        keys = (
            parse_numbers(pl.Series(list(self._codes), dtype=pl.String))
            .cast(pl.Float64)
            .fill_nan(None)
        )
        codes = pl.int_range(len(keys), eager=True)
        is_wanted = keys.is_in(values.implode()).fill_null(False)
        keys, codes = keys.filter(is_wanted), codes.filter(is_wanted)
        if twins := [self.levels[code] for code in codes.filter(keys.is_duplicated())]:
            raise InputError(
                f"Column {self.name!r} now holds numbers, so its levels {listing(twins)} cannot "
                "be told apart. Pass it as text."
            )
        return values.replace_strict(keys, codes, default=None, return_dtype=pl.Float64)


@dataclass(frozen=True)
class DateColumn:
    name: str
    parts: tuple[str, ...]
    time_zone: str | None

    @property
    def n_features(self) -> int:
        return len(self.parts)

    def encode(self, values: pl.Series) -> list[pl.Series]:
        if values.null_count() == len(values):
            values = pl.repeat(None, len(values), dtype=pl.Date, eager=True)
        if not isinstance(values.dtype, pl.Date | pl.Datetime):
            raise InputError(
                f"Column {self.name!r} held dates, but now {values.dtype}. Convert it."
            )
        moments = wall_clock(values, self.time_zone)
        return [DATE_PARTS[part](moments).cast(pl.Float64) for part in self.parts]


Column: TypeAlias = NumberColumn | CategoryColumn | DateColumn


def fit_column(values: pl.Series) -> Column:
    dtype = values.dtype
    if isinstance(dtype, pl.Date | pl.Datetime):
        time_zone = getattr(dtype, "time_zone", None)
        moments = wall_clock(values, time_zone).drop_nulls().unique()
        parts = [name for name, part in DATE_PARTS.items() if part(moments).n_unique() > 1]
        return DateColumn(values.name, tuple(parts or ["elapsed"]), time_zone)
    if is_text(values):
        return CategoryColumn(values.name, tuple(find_levels(values)))
    if kind := kind_of_number(dtype):
        return NumberColumn(values.name, kind)
    raise InputError(
        f"Column {values.name!r} holds {dtype}, not numbers, text or dates. Convert it or drop it."
    )


def kind_of_number(dtype: pl.DataType) -> str | None:
    if dtype.is_numeric() or dtype in (pl.Boolean, pl.Null):
        return "numbers"
    return "durations" if dtype == pl.Duration else "times of day" if dtype == pl.Time else None


def wall_clock(values: pl.Series, time_zone: str | None) -> pl.Series:
    if getattr(values.dtype, "time_zone", None):
        values = values.dt.convert_time_zone(time_zone or "UTC").dt.replace_time_zone(None)
    return values.cast(pl.Datetime("us"))
