"""Getting a typed Polars frame from a file, or from another library's frame."""

import os
import warnings
from collections.abc import Collection
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from glasswood.data.delimited import read_delimited
from glasswood.data.inference import infer
from glasswood.errors import InputError, listing, unknown_column

PARQUET_MARK = b"PAR1"


class Loaded(NamedTuple):
    frame: pl.DataFrame
    notes: list[str]  # whatever was done to the data that the user could not foresee
    day_orders: dict[str, bool | None]  # for each column, whether its dates start with the day

    def warn(self) -> None:
        for note in self.notes:
            warnings.warn(note, stacklevel=3)


def read(source: Any, *, day_first: bool | None = None) -> pl.DataFrame:
    """Read a CSV or Parquet file, or take a frame, and type each column from all of its values.

    `day_first` settles dates such as 01/02/2024 where the column itself does not.
    """
    loaded = load(source, day_first)
    loaded.warn()
    return loaded.frame


def load(source: Any, day_first: bool | None, skip: Collection[str] = ()) -> Loaded:
    frame = as_table(source)
    if frame.is_empty():
        raise InputError(f"{source if is_path(source) else 'The table'} has no rows of data.")
    for name in sorted(skip):
        if name not in frame.columns:
            raise unknown_column(name, frame.columns)
    inferred = [infer(column, day_first) for column in frame if column.name not in skip]
    return Loaded(
        pl.DataFrame([column.values for column in inferred]),
        [column.note for column in inferred if column.note],
        {column.values.name: column.day_first for column in inferred},
    )


def is_path(source: Any) -> bool:
    return isinstance(source, str | os.PathLike)


def as_table(source: Any) -> pl.DataFrame:
    """A file or a frame, with its text not yet interpreted."""
    return read_file(Path(source).expanduser()) if is_path(source) else as_polars(source)


def read_file(path: Path) -> pl.DataFrame:
    try:
        content = path.read_bytes()
    except FileNotFoundError:
        raise InputError(f"There is no file {path}. Check the name and the folder.") from None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if not (content.startswith(PARQUET_MARK) and b"\0" in content):
        return read_delimited(content, path)
    try:
        return pl.read_parquet(content)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException):
        raise InputError(f"{path} is a damaged Parquet file. Export it again.") from None


def is_frame(data: Any) -> bool:
    return hasattr(data, "columns")


def as_polars(data: Any) -> pl.DataFrame:
    if isinstance(data, pl.DataFrame):
        return data
    if isinstance(data, pl.LazyFrame):
        return data.collect()
    if hasattr(data, "iloc") and is_frame(data):
        names = [str(name) for name in data.columns]
        check_distinct(names)
        return pl.DataFrame(
            [
                from_pandas(name, column)
                for name, (_, column) in zip(names, data.items(), strict=True)
            ]
        )
    try:
        return pl.DataFrame(data)
    except (TypeError, ValueError, pl.exceptions.PolarsError) as error:
        raise InputError(
            f"Expected a path or a pandas, Polars or Arrow table, not {type(data).__name__}."
        ) from error


def from_pandas(name: str, column: Any) -> pl.Series:
    try:
        return pl.Series(name, column, nan_to_null=True)
    except (ImportError, TypeError, ValueError):
        # Polars needs PyArrow for most pandas types, and neither takes a mix of text and numbers.
        values = column.astype(object).where(column.notna(), None).tolist()
        return pl.Series(name, values, strict=False)


def check_distinct(names: list[str]) -> None:
    column = pl.Series(names, dtype=pl.String)
    if repeated := column.filter(column.is_duplicated()).unique(maintain_order=True).to_list():
        raise InputError(f"More than one column is named {listing(repeated)}. Rename the others.")
