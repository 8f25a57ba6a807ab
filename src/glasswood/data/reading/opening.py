"""Telling what a source is, by its content, and handing it to the right reader."""

import re
from collections.abc import Callable, Collection
from typing import Any

import polars as pl

from glasswood.data.reading.frames import as_polars
from glasswood.data.reading.options import ReadOptions
from glasswood.data.reading.sources import (
    ZIP_MARK,
    Content,
    fetch,
    is_file,
    name_of,
    starts_with,
    unpack,
)
from glasswood.data.reading.table import ROW_LABEL, Table
from glasswood.errors import InputError

WORKBOOK_MARKS = (ZIP_MARK, b"\xd0\xcf\x11\xe0")
STORED = {b"PAR1": "Parquet", b"ARROW1": "Feather", b"\xff\xff\xff\xff": "an Arrow stream"}
READERS: dict[str, Callable[[bytes], pl.DataFrame]] = {
    "Parquet": pl.read_parquet,
    "Feather": pl.read_ipc,
    "an Arrow stream": pl.read_ipc_stream,
}
SAVED_INDEX = re.compile(r"__(index_level_\d+|null_dask_index)__")


def open_whole(source: Any, options: ReadOptions, as_text: Collection[str]) -> Table:
    if not is_file(source):
        return Table(all_named(as_polars(source)))
    return open_content(fetch(source), name_of(source), options, as_text)


def open_content(
    content: Content, name: str, options: ReadOptions, as_text: Collection[str]
) -> Table:
    content = unpack(content, name, options.sheet)
    if kind := as_stored(content):
        try:
            frame = READERS[kind](bytes(content))
        except (OSError, pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
            reason = str(error).partition("\n")[0]
            raise InputError(f"Cannot read {name} as {kind} ({reason}). Export it again.") from None
        return Table(all_named(frame), decisions=[f"Stored as {kind}."])
    # These bring libraries that a frame, such as one to predict from, never needs.
    if content[:4] in WORKBOOK_MARKS:
        from glasswood.data.reading.workbooks import read_workbook

        return read_workbook(bytes(content), name, options)
    from glasswood.data.reading.delimited import read_delimited

    return read_delimited(content, name, options, as_text)


def as_stored(content: Content) -> str | None:
    """The format, if it is one that keeps its columns' types. Text may start as they do."""
    kinds = [kind for mark, kind in STORED.items() if starts_with(content, mark)]
    return kinds[0] if kinds and content.find(b"\0") >= 0 else None


def all_named(frame: pl.DataFrame) -> pl.DataFrame:
    """Polars reads a saved index as a column with no name, and would later make one up.

    The row numbers that pandas and Dask store in Parquet go, as those of a frame in memory do.
    """
    indexes = filter(SAVED_INDEX.fullmatch, frame.columns)
    if numberings := [name for name in indexes if frame[name].dtype.is_integer()]:
        frame = frame.drop(numberings)
    return frame.rename({"": ROW_LABEL}) if "" in frame.columns else frame
