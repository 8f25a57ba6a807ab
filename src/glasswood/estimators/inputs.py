"""Columns by name, for estimators that are also given arrays."""

import math
from collections.abc import Mapping
from numbers import Integral
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn.utils.validation import check_array

from glasswood.data.encoding.options import several
from glasswood.data.reading.frames import as_polars, from_values
from glasswood.errors import InputError

MOST_SPARSE_CELLS = 2 * 10**9


def positional(n_columns: int) -> list[str]:
    return [f"x{position}" for position in range(n_columns)]


def names_of(frame: Any) -> list[str]:
    if isinstance(frame, pl.LazyFrame):
        return frame.collect_schema().names()
    return [str(name) for name in getattr(frame, "column_names", frame.columns)]


def dense(X: Any) -> Any:
    """Ranks take a few bits a cell, so sparse rows gain less from staying sparse than they cost."""
    if not issparse(X):
        return X
    if math.prod(X.shape) > MOST_SPARSE_CELLS:
        raise InputError(
            f"The sparse X has shape {X.shape}; the limit is {MOST_SPARSE_CELLS:,} cells, zeros "
            "included. Pass fewer rows at a time, or reduce the columns, as TruncatedSVD does."
        )
    return X.toarray()


def framed_if_named(X: Any) -> Any:
    """A dict of columns or a list of dicts, as a frame. Anything else stays as it is."""
    first = X[0] if isinstance(X, list | tuple) and X else X
    return as_polars(X) if isinstance(first, Mapping) and not issparse(first) else X


def as_frame(X: Any) -> pl.DataFrame:
    # As objects, or numbers beside text would turn to text.
    rows = np.array(X, object) if isinstance(X, list | tuple) else X
    array = check_array(rows, dtype=None, ensure_all_finite=False)
    return pl.DataFrame(dict(zip(positional(array.shape[1]), map(as_series, array.T), strict=True)))


def like_first_array(X: Any, names: list[str], estimator: str) -> pl.DataFrame:
    """A later array's columns, matched by position."""
    frame = as_frame(X)
    if frame.width != len(names):
        raise InputError(
            f"X has {frame.width} features, but {estimator} is expecting {len(names)} features as "
            "input."
        )
    frame.columns = names
    return frame


def as_series(values: NDArray[Any]) -> pl.Series:
    return from_values(values.astype(values.dtype.newbyteorder("=")))


def chosen_columns(option: str, given: Any, names: list[str]) -> list[str]:
    """From names, positions or a mask."""
    chosen = several(given)
    if len(chosen) == len(names) and all(isinstance(it, bool | np.bool_) for it in chosen):
        return [name for name, is_chosen in zip(names, chosen, strict=True) if is_chosen]
    for it in chosen:
        is_position = isinstance(it, Integral) and not isinstance(it, bool)
        if not (isinstance(it, str) or (is_position and -len(names) <= it < len(names))):
            raise InputError(
                f"{option} must hold names, positions below {len(names):,} or a flag for each "
                f"column, not {it!r}."
            )
    found = [it if isinstance(it, str) else names[it] for it in chosen]
    if len(set(found)) < len(found):
        raise InputError(f"{option} names a column twice. A mask must hold True and False.")
    return found
