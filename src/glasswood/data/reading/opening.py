"""Telling what a source is, by its content, and handing it to the right reader."""

from collections.abc import Callable, Collection
from typing import Any

import polars as pl

from glasswood.data.reading.frames import as_polars
from glasswood.data.reading.options import ReadOptions
from glasswood.data.reading.sources import ZIP_MARK, fetch, is_file, name_of, starts_with, unpack
from glasswood.data.reading.table import ROW_LABEL, Table
from glasswood.errors import InputError

WORKBOOK_MARKS = (ZIP_MARK, b"\xd0\xcf\x11\xe0")
TYPED_FILES: dict[bytes, tuple[str, Callable[[bytes], pl.DataFrame]]] = {
    b"PAR1": ("Parquet", pl.read_parquet),
    b"ARROW1": ("Feather", pl.read_ipc),
    b"\xff\xff\xff\xff": ("an Arrow stream", pl.read_ipc_stream),
}


def open_table(source: Any, options: ReadOptions, as_text: Collection[str]) -> Table:
    """The columns in `as_text` keep a text file's own spelling, even of plain numbers."""
    if not is_file(source):
        return Table(all_named(as_polars(source)))
    name = name_of(source)
    content = unpack(fetch(source), name, options.sheet)
    for mark, (kind, read) in TYPED_FILES.items():
        if starts_with(content, mark) and content.find(b"\0") >= 0:
            try:
                return Table(all_named(read(bytes(content))), decisions=[f"Stored as {kind}."])
            except (OSError, pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
                reason = str(error).partition("\n")[0]
                raise InputError(
                    f"Cannot read {name} as {kind} ({reason}). Export it again."
                ) from None
    # These bring libraries that a frame, such as one to predict from, never needs.
    if content[:4] in WORKBOOK_MARKS:
        from glasswood.data.reading.workbooks import read_workbook

        return read_workbook(bytes(content), name, options)
    from glasswood.data.reading.delimited import read_delimited

    return read_delimited(content, name, options, as_text)


def all_named(frame: pl.DataFrame) -> pl.DataFrame:
    """Polars reads a saved index as a column with no name, and would later make one up."""
    return frame.rename({"": ROW_LABEL}) if "" in frame.columns else frame
