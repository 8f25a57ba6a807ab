"""Tables in memory, as Polars frames."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from decimal import Decimal
from typing import Any

import numpy as np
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
    return isinstance(data, pl.LazyFrame) or hasattr(data, "columns")  # a LazyFrame would warn


def is_dask(data: Any) -> bool:
    return hasattr(data, "to_delayed") and hasattr(data, "columns")


@contextmanager
def collecting() -> Iterator[None]:
    try:
        yield
    except (OSError, pl.exceptions.PolarsError) as error:
        reason = str(error).partition("\n")[0]
        raise InputError(f"Polars cannot collect the table: {reason}") from error


def as_polars(data: Any) -> pl.DataFrame:
    if isinstance(data, pl.DataFrame):
        return data
    if isinstance(data, pl.LazyFrame):
        with collecting():
            return data.collect()
    if hasattr(data, "dask"):  # a DataFrame, or a partition of one
        return as_polars(data.compute())
    if hasattr(data, "iloc") and is_frame(data):
        return from_pandas(data)
    if hasattr(data, "iloc"):
        return from_pandas(data.to_frame())
    try:
        if isinstance(data, np.ndarray | list | tuple):
            return from_rows(data)
        if isinstance(data, Mapping):
            return pl.DataFrame({str(name): from_values(values) for name, values in data.items()})
        if hasattr(data, "__arrow_c_stream__"):
            return pl.DataFrame(data)
    except CONVERSION_ERRORS as error:
        reason = str(error).partition("\n")[0]
        raise InputError(f"This {type(data).__name__} is not a table: {reason}") from error
    raise InputError(
        f"Expected a path, a pandas, Polars or Arrow table, an array, a list of rows or a dict of "
        f"columns, not {type(data).__name__}."
    )


def from_rows(rows: Any) -> pl.DataFrame:
    """Dicts and named tuples name their columns. Other rows get column_1, column_2 and so on."""
    if isinstance(rows, np.ndarray):
        if rows.dtype.names:
            return as_polars({name: rows[name] for name in rows.dtype.names})
        if rows.ndim not in (1, 2):
            raise ValueError(f"it has {rows.ndim} dimensions, not rows and columns.")
        columns = list(np.atleast_2d(rows.T))
    elif rows and all(isinstance(row, Mapping) for row in rows):
        names = dict.fromkeys(name for row in rows for name in row)
        return as_polars({name: [row.get(name) for row in rows] for name in names})
    elif rows and isinstance(rows[0], list | tuple | np.ndarray):
        if len(lengths := set(map(len, rows))) > 1:
            raise ValueError(f"its rows have {listing(sorted(lengths))} values.")
        columns = list(zip(*rows, strict=True))
    else:
        columns = [rows]
    numbered = numbered_names(len(columns))
    labels = getattr(rows[0], "_fields", numbered) if len(rows) else numbered
    return as_polars(dict(zip(labels, columns, strict=True)))


def numbered_names(count: int) -> list[str]:
    return [f"column_{number}" for number in range(1, count + 1)]


def from_values(values: Any) -> pl.Series:
    if isinstance(values, pl.Series):
        return values
    if hasattr(values, "iloc"):
        return from_pandas_column(values)
    if isinstance(values, np.ndarray) and values.dtype != object:
        if values.dtype.kind in "mM" and np.datetime_data(values.dtype)[0] in ("s", "m", "h"):
            values = values.astype(f"{values.dtype.kind}8[us]")  # Polars has no such units
        return pl.Series(values)
    if isinstance(values, str):
        raise TypeError(f"{values!r} is one value, not a column.")
    return from_objects(values)


def from_objects(values: Any) -> pl.Series:
    """Left to itself, Polars goes by the first value, and turns what differs into nulls."""
    plain = [value.item() if isinstance(value, np.generic) else value for value in values]
    plain = [None if is_gap(value) else value for value in plain]
    types = set(map(type, plain)) - {type(None)}
    if len(types) <= 1:
        return pl.Series(plain, strict=False)
    if types <= {bool, int, float, Decimal}:
        return pl.Series([None if value is None else float(value) for value in plain])
    return pl.Series([None if value is None else spelling(value) for value in plain])


def spelling(value: Any) -> str:
    """One gap makes pandas hold 12 as 12.0, which must still be the same level."""
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def is_gap(value: Any) -> bool:
    is_nan = isinstance(value, float) and math.isnan(value)
    return is_nan or type(value).__name__ in ("NAType", "NaTType")


def from_pandas(frame: Any) -> pl.DataFrame:
    names = [str(name) for name in frame.columns.tolist()]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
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
    name = column.dtype.name
    if name in ("str", "string") and getattr(column.dtype, "storage", None) == "pyarrow":
        return pl.Series("", column.array.__arrow_array__())  # in a third of the time
    if name == "category":
        levels = list(map(spelling, column.cat.categories))
        dtype = pl.Enum(levels) if column.cat.ordered else pl.Categorical()
        codes = pl.Series(column.cat.codes.to_numpy(), dtype=pl.Int64).replace(-1, None)
        return pl.Series(levels, dtype=dtype).gather(codes)
    if name.startswith("period"):
        column = column.dt.to_timestamp()
    if column.dtype == object and column.infer_objects().dtype == object:
        return from_objects(column)
    try:
        return pl.Series("", column, nan_to_null=True)
    except CONVERSION_ERRORS:
        # Polars needs PyArrow for most pandas types, and takes no mixed types or odd time zones.
        if getattr(column.dtype, "tz", None):
            column = column.dt.tz_convert("UTC")
        return from_objects(column.astype(object))
