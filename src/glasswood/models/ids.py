"""Columns that are carried from a table to its predictions."""

import io
from typing import Any

import polars as pl

from glasswood.data.reading.folders import files_of
from glasswood.data.reading.options import ReadOptions
from glasswood.data.reading.sources import can_be_reopened, fetch, is_file
from glasswood.data.reading.stacking import open_table
from glasswood.errors import unknown_column
from glasswood.spelling import Speller


def read_ids(source: Any, names: list[str], options: ReadOptions) -> tuple[list[pl.Series], Any]:
    """These columns as they are written, so that 007 stays 007; and the source, to read again."""
    if not names:
        return [], source
    again = source
    if is_file(source) and not (can_be_reopened(source) or files_of(source)):
        content = fetch(source)
        source, again = io.BytesIO(content), io.BytesIO(content)
    columns = open_table(source, options, as_text=names).frame.to_dict()
    for name in (names := Speller(columns)(names)):
        if name not in columns:
            raise unknown_column(name, columns)
    return [columns[name] for name in dict.fromkeys(names)], again


def beside(ids: list[pl.Series], found: list[pl.Series]) -> pl.DataFrame:
    """Where two columns share a name, the later one gains a prime."""
    columns: dict[str, pl.Series] = {}
    for column in *ids, *found:
        name = column.name
        while name in columns:
            name += "'"
        columns[name] = column
    return pl.DataFrame(columns)
