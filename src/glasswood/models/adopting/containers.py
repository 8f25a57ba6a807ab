"""The few things that are done to a user's own table or column, whichever library holds it."""

import math
from collections.abc import Collection, Sequence
from importlib import import_module
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import issparse

from glasswood.data.encoding.records import as_one_row, is_record
from glasswood.data.reading.frames import as_polars, is_frame
from glasswood.data.reading.loading import load
from glasswood.data.reading.options import ReadOptions
from glasswood.data.reading.sources import is_file
from glasswood.errors import InputError, listing
from glasswood.estimators.inputs import dense, framed_if_named, names_of, positional
from glasswood.wording import counted

MOST_SPARSE_CELLS = 250_000_000
"""Analyses work on dense features, which at this size take 2 GB."""


def is_pandas(it: Any) -> bool:
    return hasattr(it, "iloc")


def is_flat(table: Any) -> bool:
    return len(table.shape) == 1


def as_table(X: Any, reading: ReadOptions) -> Any:
    """A pandas or Polars frame or series, an Arrow table, an array or a sparse matrix."""
    if is_file(X):
        return load(X, reading).frame
    if is_record(X) and not issparse(X):
        return as_one_row(X, set(map(str, X)))
    if not hasattr(X := framed_if_named(X), "shape"):
        X = as_array(X) if isinstance(X, list | tuple) else as_polars(X)
    if len(X.shape) not in (1, 2) or 0 in X.shape:
        raise InputError(f"X must have rows and columns, not the shape {X.shape}.")
    if issparse(X) and math.prod(X.shape) > MOST_SPARSE_CELLS:
        raise InputError(
            f"The sparse X has the shape {X.shape}; a Study takes {MOST_SPARSE_CELLS:,} cells, "
            "zeros included. Pass a sample of its rows."
        )
    return X


def check_columns(table: Any, names: Collection[str], *, by_name: bool) -> None:
    if not (by_name and is_frame(table)):
        check_width(table, len(names))
    elif absent := sorted(set(names) - set(names_of(table))):
        raise InputError(f"The table lacks {listing(absent)}, which the model was fitted on.")


def check_width(table: Any, wanted: int) -> None:
    if (width := math.prod(table.shape[1:])) != wanted:
        raise InputError(
            f"X has {counted(width, 'column')}, but the model takes {wanted:,}. Give those that it "
            "was fitted on, in the same order."
        )


def as_it_stands(table: Any) -> Any:
    """Columns that the user adds or replaces later do not show in it. No value is copied."""
    if is_pandas(table):
        return table.copy(deep=False)
    return table.clone() if isinstance(table, pl.DataFrame) else table


def as_array(rows: Sequence[Any]) -> NDArray[Any]:
    objects = np.array(rows, object)  # or numbers beside text would turn to text
    types = set(map(type, objects.flat))
    are_numbers = all(issubclass(it, int | float | np.number) for it in types)
    return np.array(rows) if are_numbers else objects


def as_row(flat: Any) -> Any:
    """What `frame.iloc[0]` or `array[0]` gives, as a table again."""
    return flat.to_frame().T.infer_objects() if is_pandas(flat) else np.asarray(flat)[None]


def columns_of(table: Any) -> dict[str, Any]:
    if is_flat(table):
        name = getattr(table, "name", None)
        return {"x0" if name in (None, "") else str(name): table}
    if not is_frame(table):
        return dict(zip(positional(table.shape[1]), np.asarray(dense(table)).T, strict=True))
    if not is_pandas(table):
        return as_polars(table).to_dict()
    columns = {str(label): column for label, column in table.items()}
    if len(columns) < table.shape[1]:
        repeated = table.columns[table.columns.map(str).duplicated()].unique()
        raise InputError(f"More than one column is named {listing(repeated)}. Rename the others.")
    return columns


def select(frame: Any, names: list[str]) -> Any:
    """These columns of a frame, in this order."""
    if is_pandas(frame):
        places = {str(label): place for place, label in enumerate(frame.columns)}
        return frame.iloc[:, [places[name] for name in names]]
    if isinstance(frame, pl.DataFrame):  # whose own `select` takes some names for patterns
        return pl.DataFrame(map(frame.get_column, names))
    return frame.select(names)


def take(rows: Any, numbers: NDArray[np.int64]) -> Any:
    """Of a table or a column."""
    if issparse(rows):
        return rows.tocsr()[numbers].asformat(rows.format)
    if is_pandas(rows):
        return rows.take(numbers).reset_index(drop=True)
    is_array = isinstance(rows, np.ndarray | pl.DataFrame | pl.Series)
    return rows[numbers] if is_array else rows.take(numbers)


def without_rows(rows: Any) -> Any:
    return take(rows, np.arange(0))


def table_like(like: Any, columns: list[Any]) -> Any:
    if is_flat(like):
        return columns[0]
    if is_pandas(like):
        return type(like)(dict(enumerate(columns))).set_axis(like.columns, axis=1)
    if is_frame(like):
        frame = pl.DataFrame(columns)
        return frame if isinstance(like, pl.DataFrame) else frame.to_arrow()
    array = np.column_stack(columns)
    return type(like)(array) if issparse(like) else array


def numbers_like(like: Any, numbers: NDArray[np.float64], *, keeps_nan: bool) -> Any:
    """In the column's own type, unless that could not hold them, as integers cannot hold 0.5."""
    if isinstance(like, pl.Series):
        floats = pl.Series(like.name, numbers, nan_to_null=not keeps_nan)
        cast = floats.cast(like.dtype, strict=False)
        return cast if like.dtype.is_float() or cast.cast(pl.Float64).equals(floats) else floats
    dtype = like.dtype
    if dtype.kind != "f":
        is_nullable = hasattr(dtype, "numpy_dtype")
        known = numbers[~np.isnan(numbers)] if is_nullable else numbers
        with np.errstate(invalid="ignore"):
            held = known.astype(dtype.numpy_dtype if is_nullable else dtype.type)
        dtype = dtype if (held == known).all() else np.float64
    return (type(like)(numbers, name=like.name) if is_pandas(like) else numbers).astype(dtype)


def objects_like(like: Any, values: list[Any]) -> Any:
    """Likewise. A type that lists its levels is given any new ones."""
    dtype = like.dtype
    if isinstance(like, pl.Series):
        if isinstance(dtype, pl.Enum):
            levels = dict.fromkeys([*dtype.categories, *values])
            dtype = pl.Enum([level for level in levels if level is not None])
        return pl.Series(like.name, values, strict=False).cast(dtype)
    objects = np.fromiter(values, object, len(values))
    if not is_pandas(like):
        return objects.astype(str if dtype.kind == "U" else dtype)
    pandas = import_module("pandas")
    column = pandas.Series(objects, dtype=object, name=like.name)
    if dtype.name == "category":
        new = column.dropna()[lambda it: ~it.isin(dtype.categories)].unique()
        dtype = like.cat.add_categories(list(new)).dtype if len(new) else dtype
    return column.astype(dtype)
