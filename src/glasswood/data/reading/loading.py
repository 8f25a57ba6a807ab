"""Getting a typed Polars frame from a file, or from another library's frame."""

import os
import warnings
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from glasswood.data.reading.delimited import read_delimited
from glasswood.data.reading.formats import Format, conform, format_of
from glasswood.data.reading.frames import as_polars
from glasswood.data.reading.inference import Inferred, infer
from glasswood.data.reading.options import ReadOptions
from glasswood.errors import DataWarning, InputError, unknown_column

PARQUET_MARK = b"PAR1"


class Loaded(NamedTuple):
    frame: pl.DataFrame
    notes: list[str]  # whatever was done to the data that the user could not foresee
    formats: dict[str, Format]

    def warn(self) -> None:
        for note in self.notes:
            warnings.warn(note, DataWarning, stacklevel=3)


def read(source: Any, *, day_first: bool | None = None) -> pl.DataFrame:
    """Read a CSV or Parquet file, or take a frame, and type each column from all of its values.

    `day_first` settles dates such as 01/02/2024 where the column itself does not.
    """
    loaded = load(source, ReadOptions(day_first=day_first))
    loaded.warn()
    return loaded.frame


def load(
    source: Any, options: ReadOptions, skip: Collection[str] = (), labels: str | None = None
) -> Loaded:
    """Columns in `skip` are left out. The column `labels` stays text unless every value fits."""
    frame = as_table(source)
    if frame.is_empty():
        raise InputError(f"{source if is_path(source) else 'The table'} has no rows of data.")
    columns = frame.to_dict()
    for name in sorted(skip):
        if columns.pop(name, None) is None:
            raise unknown_column(name, frame.columns)
    inferred = {name: infer(usable(column), options.day_first) for name, column in columns.items()}
    if labels in inferred and inferred[labels].note:
        inferred[labels] = Inferred(columns[labels])
    return Loaded(
        pl.DataFrame({name: column.values for name, column in inferred.items()}),
        [column.note for column in inferred.values() if column.note],
        {name: format_of(column.values, column.day_first) for name, column in inferred.items()},
    )


def load_like(source: Any, formats: Mapping[str, Format], options: ReadOptions) -> Loaded:
    """Those of a later table's columns that have a format, read as they were the first time."""
    columns = as_table(source).to_dict()
    found = {name: conform(columns[name], formats[name]) for name in formats if name in columns}
    return Loaded(
        pl.DataFrame({name: column.values for name, column in found.items()}),
        [column.note for column in found.values() if column.note],
        dict(formats),
    )


def usable(column: pl.Series) -> pl.Series:
    if column.name.startswith("^") and column.name.endswith("$"):
        raise InputError(f"Polars takes the name {column.name!r} for a pattern. Rename the column.")
    return column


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
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        reason = str(error).partition("\n")[0]
        raise InputError(f"Cannot read {path} as Parquet ({reason}). Export it again.") from None
