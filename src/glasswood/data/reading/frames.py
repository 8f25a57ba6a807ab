"""Other libraries' frames, as Polars frames."""

from typing import Any

import polars as pl

from glasswood.errors import InputError, listing

CONVERSION_ERRORS = (
    ArithmeticError,
    ImportError,
    NotImplementedError,
    TypeError,
    ValueError,
    pl.exceptions.PolarsError,
)


def is_frame(data: Any) -> bool:
    return hasattr(data, "columns")


def as_polars(data: Any) -> pl.DataFrame:
    if isinstance(data, pl.DataFrame):
        return data
    if isinstance(data, pl.LazyFrame):
        return data.collect()
    if hasattr(data, "iloc") and is_frame(data):
        return from_pandas(data)
    try:
        return pl.DataFrame(data)
    except CONVERSION_ERRORS as error:
        raise InputError(
            f"Expected a path or a pandas, Polars or Arrow table, not {type(data).__name__}."
        ) from error


def from_pandas(frame: Any) -> pl.DataFrame:
    names = pl.Series([str(name) for name in frame.columns], dtype=pl.String)
    if repeated := names.filter(names.is_duplicated()).unique(maintain_order=True).to_list():
        raise InputError(f"More than one column is named {listing(repeated)}. Rename the others.")
    columns = {}
    for name, (_, column) in zip(names, frame.items(), strict=True):
        try:
            columns[name] = from_pandas_column(column)
        except CONVERSION_ERRORS as error:
            raise InputError(
                f"Column {name!r} holds {column.dtype} values that are not plain numbers, text or "
                "dates. Convert it or drop it."
            ) from error
    return pl.DataFrame(columns)


def from_pandas_column(column: Any) -> pl.Series:
    if column.dtype.name == "category":
        levels = [str(level) for level in column.cat.categories]
        dtype = pl.Enum(levels) if column.cat.ordered else pl.Categorical()
        codes = pl.Series(column.cat.codes.to_numpy(), dtype=pl.Int64).replace(-1, None)
        return pl.Series(levels, dtype=dtype).gather(codes)
    if column.dtype.name.startswith("period"):
        column = column.dt.to_timestamp()
    try:
        return pl.Series("", column, nan_to_null=True)
    except CONVERSION_ERRORS:
        # Polars needs PyArrow for most pandas types, and takes no mixed types or odd time zones.
        if getattr(column.dtype, "tz", None):
            column = column.dt.tz_convert("UTC")
        return pl.Series(column.astype(object).where(column.notna(), None).tolist(), strict=False)
