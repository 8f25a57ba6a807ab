"""Polars columns in the file, as plain arrays and text, so that no other parser meets its bytes."""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import numpy as np
import polars as pl

from glasswood.store.codecs import (
    COUNT,
    TEXT,
    array,
    converted,
    many,
    optional,
    record,
    stored_array,
    word,
)
from glasswood.store.container import require

TYPES: dict[str, Any] = {
    "int8": pl.Int8,
    "int16": pl.Int16,
    "int32": pl.Int32,
    "int64": pl.Int64,
    "int128": pl.Int128,
    "uint8": pl.UInt8,
    "uint16": pl.UInt16,
    "uint32": pl.UInt32,
    "uint64": pl.UInt64,
    "uint128": pl.UInt128,
    "float16": pl.Float16,
    "float32": pl.Float32,
    "float64": pl.Float64,
    "decimal": pl.Decimal,
    "boolean": pl.Boolean,
    "text": pl.String,
    "categorical": pl.Categorical,
    "enum": pl.Enum,
    "date": pl.Date,
    "datetime": pl.Datetime,
    "duration": pl.Duration,
    "time": pl.Time,
    "null": pl.Null,
}
TYPE_NAMES = {dtype: name for name, dtype in TYPES.items()}
WITH_DETAILS: dict[str, Callable[[SimpleNamespace], pl.DataType]] = {
    "decimal": lambda found: pl.Decimal(38, found.scale),
    "enum": lambda found: pl.Enum(found.texts),
    "datetime": lambda found: pl.Datetime(found.unit, found.zone),
    "duration": lambda found: pl.Duration(found.unit),
}


def stored_series(values: pl.Series) -> SimpleNamespace:
    dtype = values.dtype
    require(dtype.base_type() in TYPE_NAMES, f"the column {values.name!r} holds {dtype}")
    numbers, texts = as_numbers(values), None
    if numbers is None:
        text = values.cast(pl.String)
        texts = (
            dtype.categories if isinstance(dtype, pl.Enum) else text.drop_nulls().unique().sort()
        )
        numbers = text.cast(pl.Enum(texts)).to_physical()
    return SimpleNamespace(
        name=values.name,
        type=TYPE_NAMES[dtype.base_type()],
        unit=getattr(dtype, "time_unit", None),
        zone=getattr(dtype, "time_zone", None),
        scale=getattr(dtype, "scale", None),
        texts=texts,
        numbers=numbers.fill_null(0).to_numpy(),
        gaps=values.is_null().arg_true().to_numpy(),
    )


def as_numbers(values: pl.Series) -> pl.Series | None:
    """None for text, and for numbers that 64 bits cannot hold."""
    if values.dtype.is_float():
        return values.cast(pl.Float64)
    if values.dtype == pl.UInt64:
        return values
    if isinstance(values.dtype, pl.String | pl.Categorical | pl.Enum | pl.Decimal):
        return None
    numbers = values.to_physical().cast(pl.Int64, strict=False)
    return numbers if numbers.null_count() == values.null_count() else None


def restored_series(found: SimpleNamespace) -> pl.Series:
    dtype = WITH_DETAILS[found.type](found) if found.type in WITH_DETAILS else TYPES[found.type]
    values = pl.Series(found.numbers.copy()).scatter(found.gaps, None)
    if found.texts is not None:
        values = pl.Series(found.texts, dtype=pl.String).gather(values)
    elif dtype.is_temporal():
        values = values.cast(pl.Int64)
    return values.cast(dtype).alias(found.name)


STORED_SERIES = record(
    "Series",
    name=TEXT,
    type=word(*TYPES),
    unit=optional(word("ms", "us", "ns")),
    zone=optional(TEXT),
    scale=optional(COUNT),
    texts=optional(many(TEXT)),
    numbers=stored_array(),
    gaps=array(np.uint32),
)
SERIES = converted(STORED_SERIES, stored_series, restored_series)
FRAME = converted(many(SERIES, list), pl.DataFrame.get_columns, pl.DataFrame)
