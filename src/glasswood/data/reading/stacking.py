"""One table from a source, be that a piece, a file, or many files."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

import polars as pl

from glasswood.data.reading.conforming import spelled_out
from glasswood.data.reading.folders import files_of
from glasswood.data.reading.opening import open_whole
from glasswood.data.reading.options import ReadOptions
from glasswood.data.reading.pieces import Piece
from glasswood.data.reading.table import Table
from glasswood.errors import InputError, listing
from glasswood.tallies import merged
from glasswood.wording import counted


def open_table(source: Any, options: ReadOptions, as_text: Collection[str]) -> Table:
    """The columns in `as_text` keep a text file's own spelling, even of plain numbers."""
    if isinstance(source, Piece):
        return source.open(options, as_text)
    if not (files := files_of(source)):
        return open_whole(source, options, as_text)
    pieces = [Piece(path, str(path), labels=labels) for path, labels in files]
    tables = [piece.open(options, as_text) for piece in pieces]
    if mixed := mixed_columns(table.frame.schema for table in tables):
        tables = [piece.open(options, {*as_text, *mixed}) for piece in pieces]
    check_columns(
        [(it.name, table.frame.columns) for it, table in zip(pieces, tables, strict=True)]
    )
    table = stacked(tables)
    table.decisions.insert(0, f"{counted(len(files), 'file')}, end to end.")
    return table


def mixed_columns(schemas: Iterable[pl.Schema]) -> set[str]:
    """Those that are text in some parts and numbers in others, which have lost their spelling."""
    texts, numbers = set(), set()
    for schema in schemas:
        texts |= {name for name, dtype in schema.items() if dtype == pl.String}
        numbers |= {name for name, dtype in schema.items() if dtype.is_numeric()}
    return texts & numbers


def check_columns(pieces: Sequence[tuple[str, Sequence[str]]]) -> None:
    """From each piece's file and columns. Every file must have the same, in any order."""
    by_file: dict[str, dict[str, None]] = {}
    for file, columns in pieces:
        by_file.setdefault(file, {}).update(dict.fromkeys(columns))
    (first, expected), *others = by_file.items()
    for file, found in others:
        for one, other, names in (first, file, expected), (file, first, found):
            if absent := [name for name in names if name not in by_file[other]]:
                raise InputError(
                    f"{other} lacks {listing(absent, most=4)}, which {one} has. The parts of a "
                    "table need the same columns. Choose them by a pattern, such as 'sales-*.csv'."
                )


def stacked(tables: Sequence[Table]) -> Table:
    filled = [table.frame for table in tables if len(table.frame)] or [tables[0].frame]
    return Table(
        end_to_end(filled),
        tables[0].separator,
        {mark for table in tables for mark in table.marks},
        merged(note for table in tables for note in table.notes),
        merged(decision for table in tables for decision in table.decisions),
        sum(table.n_rows_lost for table in tables),
    )


def family_of(dtype: pl.DataType) -> object:
    """The same for types that differ only in width."""
    if dtype.is_numeric():
        return "number"
    if dtype in (pl.Date, pl.Datetime):
        return "moment", getattr(dtype, "time_zone", None)
    return dtype.base_type() if dtype.is_nested() or dtype == pl.Duration else dtype


def end_to_end(frames: Sequence[pl.DataFrame]) -> pl.DataFrame:
    """A column whose types differ, other than in width, becomes text."""
    kinds: dict[str, set[object]] = {}
    for frame in frames:
        for column in frame:
            if column.count():
                kinds.setdefault(column.name, set()).add(family_of(column.dtype))

    def alike(column: pl.Series) -> pl.Series:
        if column.name in kinds and not column.count():
            return pl.Series(column.name, dtype=pl.Null).clear(len(column))
        return spelled_out(column) if len(kinds.get(column.name, ())) > 1 else column

    return pl.concat([pl.DataFrame(map(alike, frame)) for frame in frames], how="diagonal_relaxed")
