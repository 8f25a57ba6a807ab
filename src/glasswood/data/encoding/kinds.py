"""What a column's values are, whichever of Polars' many types holds them."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, Self, TypeAlias

import polars as pl

from glasswood.data.reading.formats import is_text
from glasswood.errors import InputError

KindName: TypeAlias = Literal[
    "integers", "numbers", "truths", "text", "dates", "moments", "durations", "times of day"
]

NAMES: dict[type[pl.DataType], KindName] = {
    pl.Boolean: "truths",
    pl.Date: "dates",
    pl.Datetime: "moments",
    pl.Duration: "durations",
    pl.Time: "times of day",
    pl.Null: "numbers",
}
FAMILIES = {"integers": "numbers", "truths": "numbers", "moments": "dates"}


class Kind(NamedTuple):
    name: KindName
    unit: Literal["us", "ns"] = "us"
    zone: str | None = None

    @classmethod
    def of(cls, values: pl.Series) -> Self:
        dtype = values.dtype
        if dtype.is_numeric():
            is_whole = dtype.is_integer() or (isinstance(dtype, pl.Decimal) and dtype.scale == 0)
            return cls("integers" if is_whole else "numbers")
        if name := NAMES.get(type(dtype)):
            is_fine = getattr(dtype, "time_unit", None) == "ns"
            return cls(name, "ns" if is_fine else "us", getattr(dtype, "time_zone", None))
        if is_text(values):
            return cls("text")
        raise InputError(
            f"Column {values.name!r} holds {dtype}, not numbers, text or dates. "
            "Convert it or drop it."
        )

    @property
    def family(self) -> str:
        """Kinds of one family can stand for each other in a later table."""
        return FAMILIES.get(self.name, self.name)

    @property
    def dtype(self) -> pl.DataType:
        """A type that holds any value of this kind."""
        match self.name:
            case "integers":
                return pl.Int128()
            case "numbers":
                return pl.Float64()
            case "text":
                return pl.String()
            case "moments":
                return pl.Datetime(self.unit, self.zone)
            case "durations":
                return pl.Duration(self.unit)
        return {"truths": pl.Boolean(), "dates": pl.Date()}.get(self.name, pl.Time())

    def series(self, name: str, plain: Sequence[Any]) -> pl.Series:
        """Values that a model kept as plain numbers or text, in their own type again."""
        if self.dtype.is_temporal():
            return pl.Series(name, plain, pl.Int64).cast(self.dtype)
        return pl.Series(name, plain, self.dtype)

    def check(self, values: pl.Series) -> pl.Series:
        """A later table's column, if it is of this family. One with no values may have any type."""
        if is_empty(values):
            return self.series(values.name, []).clear(len(values))
        if Kind.of(values).family != self.family:
            raise InputError(
                f"Column {values.name!r} held {self.family}, but now {values.dtype}. Convert it."
            )
        return values

    def convert(self, values: pl.Series) -> pl.Series:
        """The column in this kind's type, with null for NaN. Fractions are never cut off."""
        values = self.check(values)
        if self.family == "dates":
            return on_clock(values, self.zone).cast(self.dtype)
        if self.family != "numbers":
            return values.cast(self.dtype)
        if Kind.of(values).name == "numbers":
            values = values.cast(pl.Float64).fill_nan(None)
        converted = values.cast(self.dtype, strict=False)
        return converted if self.name == "numbers" or not lost(values, converted).any() else values


def plain(values: pl.Series) -> tuple[Any, ...]:
    """The inverse of `Kind.series`."""
    return tuple(values.to_physical().to_list())


def lost(values: pl.Series, converted: pl.Series) -> pl.Series:
    """Where a change of type did not keep the value."""
    return converted.cast(values.dtype, strict=False).ne_missing(values)


def narrowed(values: pl.Series) -> pl.Series:
    """Few libraries take 128-bit integers, so they are handed on only where 64 bits will not do."""
    if values.dtype != pl.Int128:
        return values
    narrow = values.cast(pl.Int64, strict=False)
    return narrow if narrow.null_count() == values.null_count() else values


def is_empty(values: pl.Series) -> bool:
    return values.null_count() == len(values)


def on_clock(values: pl.Series, zone: str | None) -> pl.Series:
    """Times as they are in `zone`. Those without a zone are taken to be local to it."""
    own_zone = getattr(values.dtype, "time_zone", None)
    if own_zone == zone:
        return values
    if own_zone:
        values = values.dt.convert_time_zone(zone or "UTC")
        return values if zone else values.dt.replace_time_zone(None)
    local = values.cast(pl.Datetime("us")) if values.dtype == pl.Date else values
    # An hour that the clocks skipped is read as if they had not gone forward yet.
    found, later = (
        times.dt.replace_time_zone(zone, ambiguous="earliest", non_existent="null")
        for times in (local, local.dt.offset_by("1h"))
    )
    return found.zip_with(found.is_not_null(), later)
