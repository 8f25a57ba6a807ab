"""What a column holds and how it is written, so that a later table can be read the same way."""

from typing import NamedTuple

import polars as pl

from glasswood.data.reading.options import Kind

TEXT_TYPES = pl.String, pl.Categorical, pl.Enum


class Format(NamedTuple):
    """Plain data, which a model keeps."""

    kind: Kind
    day_first: bool | None = None
    decimal: str | None = None
    unit: str | None = None  # such as kg, after each number
    missing: tuple[str, ...] = ()  # beyond the usual spellings
    truths: tuple[str, str] | None = None  # the levels of a text column such as No and Yes
    is_verbatim: bool = False  # text that was declared, so that ? and N/A are levels


class Typed(NamedTuple):
    values: pl.Series
    format: Format
    notes: tuple[str, ...] = ()  # about values that did not fit
    decisions: tuple[str, ...] = ()


def format_of(values: pl.Series, day_first: bool | None = None) -> Format:
    if values.dtype.is_numeric():
        return Format("numbers")
    if values.dtype in (pl.Date, pl.Datetime):
        return Format("dates", day_first)
    if is_text(values):
        return Format("text")
    kinds: dict[object, Kind] = {pl.Boolean: "truths", pl.Time: "times"}
    return Format(kinds.get(values.dtype.base_type(), "other"))


def is_text(values: pl.Series) -> bool:
    return isinstance(values.dtype, TEXT_TYPES)
