"""What a column held at first, so that a later table can be read the same way."""

from typing import Literal, NamedTuple

import polars as pl

from glasswood.data.reading.inference import (
    Inferred,
    convert,
    convert_dates,
    parse_numbers,
    parse_truths,
)


class Format(NamedTuple):
    """Plain data, which a model keeps."""

    kind: Literal["numbers", "truths", "dates", "text", "other"]
    day_first: bool | None = None


def format_of(values: pl.Series, day_first: bool | None = None) -> Format:
    if values.dtype.is_numeric():
        return Format("numbers")
    if values.dtype == pl.Boolean:
        return Format("truths")
    if values.dtype in (pl.Date, pl.Datetime):
        return Format("dates", day_first)
    return Format("text" if is_text(values) else "other")


def conform(values: pl.Series, wanted: Format) -> Inferred:
    if not is_text(values) or wanted.kind in ("text", "other"):
        return Inferred(values)
    text = values.cast(pl.String).str.strip_chars()
    if wanted.kind == "dates":
        return convert_dates(text, wanted.day_first, is_settled=wanted.day_first is not None)
    return convert(text, parse_numbers_or_truths, "numbers")


def is_text(values: pl.Series) -> bool:
    return values.dtype in (pl.String, pl.Categorical, pl.Enum)


def parse_numbers_or_truths(text: pl.Series) -> pl.Series:
    return parse_numbers(text).cast(pl.Float64).fill_null(parse_truths(text).cast(pl.Float64))
