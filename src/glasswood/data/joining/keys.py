"""When a value in the main table and a value in a side table are the same key."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import polars as pl
import polars.selectors as cs

from glasswood.data.encoding.quantities import NANOSECONDS
from glasswood.data.reading.formats import format_of

Kind = Literal["text", "whole", "real", "day", "moment"]

EXACT_IN_FLOAT32, EXACT_IN_FLOAT64 = 2**24, 2**53


class Key(NamedTuple):
    """A column of each table, and what both are turned into to be compared."""

    main: str
    side: str
    kind: Kind
    zone: str | None = None  # in which days begin, and times without a zone are taken
    as_of: bool = False  # at most one of a join's keys, and then the last

    @property
    def text(self) -> str:
        return self.main if self.main == self.side else f"{self.main}={self.side}"

    @property
    def is_date(self) -> bool:
        return self.kind in ("day", "moment")


def key_between(main: pl.Series, side: pl.Series, *, as_of: bool = False) -> Key | None:
    """None if the two hold kinds of value that cannot match."""
    key = Key(main.name, side.name, "text", as_of=as_of)
    kinds = {format_of(main).kind, format_of(side).kind}
    if kinds == {"dates"}:
        return date_key(key, main, side)
    if kinds in ({"text"}, {"times"}):
        return None if as_of else key
    if not kinds <= {"numbers", "truths", "text"}:
        return None
    whole, real = key._replace(kind="whole"), key._replace(kind="real")
    if as_of:
        are_integers = main.dtype.is_integer() and side.dtype.is_integer()
        is_large = are_integers and (side.abs() >= EXACT_IN_FLOAT64).any()
        return whole if is_large else real
    return real if (comparable(side, real) % 1 > 0).any() else whole


def date_key(key: Key, main: pl.Series, side: pl.Series) -> Key | None:
    zones = [zone for values in (main, side) if (zone := zone_of(values.dtype))]
    key = key._replace(zone=zones[0] if zones else None)
    if are_days(main) or are_days(side):
        # As of a time, a day is its midnight: no row may see what became known later on that day.
        return key._replace(kind="moment" if key.as_of else "day")
    # A clock time without a zone could be any of the other table's moments.
    return None if len(zones) == 1 else key._replace(kind="moment")


def zone_of(dtype: pl.DataType) -> str | None:
    return dtype.time_zone if isinstance(dtype, pl.Datetime) else None


def are_days(dates: pl.Series) -> bool:
    """pandas keeps dates as midnights."""
    return not zone_of(dates.dtype) and (dates == dates.dt.truncate("1d")).all()


def slots(keys: Sequence[Key]) -> list[str]:
    """The names under which keys are compared, which no user's column is likely to have."""
    return [f"(glasswood key {number})" for number in range(len(keys))]


def slotted(keys: Sequence[Key], names: Sequence[str], schema: pl.Schema) -> list[pl.Expr]:
    """One table's key columns, ready to be compared."""
    return [
        canonical(name, schema[name], key).alias(slot)
        for key, name, slot in zip(keys, names, slots(keys), strict=True)
    ]


def comparable(values: pl.Series, key: Key) -> pl.Series:
    return values.to_frame().select(canonical(values.name, values.dtype, key)).to_series()


def canonical(name: str, dtype: pl.DataType, key: Key) -> pl.Expr:
    """Null for what can match nothing. It goes by type alone, so no row affects another."""
    values = cs.by_name(name).as_expr()
    if key.is_date:
        return as_date(values, dtype, key)
    if dtype == pl.Boolean:
        values, dtype = values.cast(pl.Int8), pl.Int8()
    if key.kind == "whole":
        return as_whole(values, dtype)
    if key.kind == "real":
        # By way of text, the Float32 0.1 is the Float64 0.1.
        is_direct = dtype == pl.Float64 or dtype.is_integer()
        values = values if is_direct else as_text(values)
        return values.cast(pl.Float64, strict=False).fill_nan(None)
    if dtype.is_float():
        return pl.coalesce(as_text(as_whole(values, dtype)), as_text(values.fill_nan(None)))
    return as_text(values).str.to_lowercase().replace("", None)


def as_text(values: pl.Expr) -> pl.Expr:
    return values.cast(pl.String).str.strip_chars()


def as_whole(values: pl.Expr, dtype: pl.DataType) -> pl.Expr:
    if dtype.is_float():
        # A larger float has lost digits, and could find another id's row.
        limit = EXACT_IN_FLOAT32 if dtype == pl.Float32 else EXACT_IN_FLOAT64
        values = pl.when((values == values.floor()) & (values.abs() < limit)).then(values)
    elif not dtype.is_integer():
        values = as_text(values).str.replace(r"\.0*$", "")
    return values.cast(pl.Int128, strict=False)


def as_date(values: pl.Expr, dtype: pl.DataType, key: Key) -> pl.Expr:
    """Days, or nanoseconds in a type wide enough for the year 9999."""
    unit = dtype.time_unit if isinstance(dtype, pl.Datetime) else "us"
    if not isinstance(dtype, pl.Datetime):
        values = values.cast(pl.Datetime(unit), strict=False)
    if zone_of(dtype):
        zone = key.zone
        values = values.dt.convert_time_zone(zone) if zone else values.dt.replace_time_zone(None)
    elif key.zone and key.kind == "moment":
        # Where the clocks skip midnight, the day begins an hour later.
        values = pl.coalesce(
            times.dt.replace_time_zone(key.zone, ambiguous="earliest", non_existent="null")
            for times in (values, values.dt.offset_by("1h"))
        )
    if key.kind == "day":
        return values.dt.date().cast(pl.Int32)
    return values.dt.epoch(unit).cast(pl.Int128) * NANOSECONDS[unit]


def can_serve(values: pl.Series, key: Key) -> bool:
    """Whether a later table's column holds the kind of value that the key compares."""
    if values.null_count() == len(values):
        return not values.dtype.is_nested()
    kind = format_of(values).kind
    return (kind == "dates") == key.is_date and kind != "other"


def agree(one: pl.Series, other: pl.Series) -> bool:
    """Whether two columns say the same in every row, however they are typed."""
    key = key_between(one, other)
    if key is None or (key.kind == "day" and are_days(one) != are_days(other)):
        return False
    left, right = comparable(one, key), comparable(other, key)
    return ((left == right) | (is_gap(one) & is_gap(other))).fill_null(False).all()


def is_gap(values: pl.Series) -> pl.Series:
    return (values.fill_nan(None) if values.dtype.is_float() else values).is_null()
