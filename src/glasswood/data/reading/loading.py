"""Getting a typed Polars frame from a file, or from another library's frame."""

import warnings
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from glasswood.data.reading.conforming import conform, spelled_out
from glasswood.data.reading.formats import Format, Typed, is_text
from glasswood.data.reading.inference import as_labels, infer_all
from glasswood.data.reading.options import ReadOptions
from glasswood.data.reading.pieces import Piece
from glasswood.data.reading.sources import is_path, name_of
from glasswood.data.reading.spellings import GAPS
from glasswood.data.reading.stacking import open_table
from glasswood.data.reading.table import Table
from glasswood.errors import DataWarning, InputError, unknown_column
from glasswood.spelling import Speller
from glasswood.tallies import counting

__all__ = ["Loaded", "is_path", "load", "load_like", "read", "read_value", "survey", "untyped"]

ROWS_LOST = "among the others."
IS_UNTIDY = pl.first().is_in(GAPS) | (pl.first().str.strip_chars() != pl.first())


class Loaded(NamedTuple):
    frame: pl.DataFrame
    notes: list[str]  # whatever was done to the data that the user could not foresee
    formats: dict[str, Format]

    def warn(self) -> None:
        for note in self.notes:
            warnings.warn(note, DataWarning, stacklevel=3)


class Survey(NamedTuple):
    """A loaded table, with the routine decisions that were taken about it and about each column."""

    loaded: Loaded
    decisions: list[str]
    columns: dict[str, Typed]


def read(
    source: Any,
    *,
    separator: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    header: bool | None = None,
    skip_rows: int | None = None,
    skip_footer: int | None = None,
    sheet: str | int | None = None,
    missing: str | float | Iterable[str | float] = (),
    types: Mapping[str, str] | None = None,
    day_first: bool | None = None,
) -> pl.DataFrame:
    """Read a file or take a table in memory, and type each column from all of its values.

    Each option overrides a guess; `gw.inspect` shows what the guesses are.

    separator: The character between fields, or "tab".
    encoding: Needed only beyond UTF-8, UTF-16 and Windows-1252.
    decimal: "." or ",", for numbers such as 1.234 that the file does not settle.
    header: Whether the first row of the table names the columns.
    skip_rows: How many lines stand above the table.
    skip_footer: How many rows at the end are not data.
    sheet: A workbook's sheet, by name or counted from 1; or a file in a zip archive.
    missing: Further values that mean missing, such as -999.
    types: Column names, each with "number", "boolean", "date", "time" or "text".
    day_first: Whether 01/02/2024 is in February, where its column does not settle that.
    """
    options = {name: value for name, value in locals().items() if name != "source"}
    loaded = load(source, ReadOptions(**options))
    loaded.warn()
    return loaded.frame


def load(
    source: Any, options: ReadOptions, skip: Collection[str] = (), labels: str | None = None
) -> Loaded:
    """Columns in `skip` are left out. The column `labels` holds classes, such as 3 and 4+."""
    return survey(source, options, skip, labels).loaded


def survey(
    source: Any, options: ReadOptions, skip: Collection[str] = (), labels: str | None = None
) -> Survey:
    table = source if isinstance(source, Table) else untyped(source, options)
    columns, spelt = table.frame.to_dict(), Speller(table.frame.columns)
    skip, options = set(spelt(skip)), replace(options, types=spelt(options.types))
    for name in sorted({*skip, *options.types} - set(columns)):
        raise unknown_column(name, columns)
    typed = infer_all(
        [usable(columns[name]) for name in columns if name not in skip], table, options
    )
    if labels in typed and labels not in options.types:
        typed[labels] = as_labels(columns[labels], typed[labels], options)
    formats = {name: column.format for name, column in typed.items()}
    return Survey(gather(table, typed, formats), table.decisions, typed)


def untyped(source: Any, options: ReadOptions) -> Table:
    """For a look at the names. `load` can go on from it."""
    table = open_table(source, options, as_text=options.types)
    if table.frame.is_empty():
        raise InputError(
            f"{source.name if isinstance(source, Piece) else name_of(source)} has no rows of data."
        )
    return table


def load_like(source: Any, formats: Mapping[str, Format], options: ReadOptions) -> Loaded:
    """Those of a later table's columns that have a format, read as they were the first time."""
    as_text = {name for name, found in formats.items() if not is_plain(found)}
    table = source if isinstance(source, Table) else open_table(source, options, as_text)
    given = table.frame.to_dict()
    columns = {name: given[name] for name in formats if name in given}
    is_tidy = are_tidy([columns[name] for name in columns if formats[name].kind == "text"], formats)
    typed = {}
    for name, column in columns.items():
        wanted = with_options(formats[name], options, table)
        if wanted.kind == "text" and is_tidy and is_text(column) and not wanted.missing:
            typed[name] = Typed(column, wanted)
        else:
            typed[name] = conform(column, wanted, table, options.decimal)
    if table.n_rows_lost:  # predictions are matched to rows by position
        table.notes.append(counting("Left out", table.n_rows_lost, "empty row", ROWS_LOST))
    return gather(table, typed, dict(formats))


def read_value(value: Any, like: Format) -> Any:
    """One value that the user typed for a column; None if it cannot be one of that column's."""
    if isinstance(value, np.datetime64 | np.timedelta64):
        value = value.astype(f"{value.dtype.kind}8[us]")
    column = pl.Series("value", [value.item() if isinstance(value, np.generic) else value])
    if like.kind == "truths" and column.dtype.is_numeric():
        column = spelled_out(column)
    # Whatever the file's decimal mark, 2.125 is typed as in the rest of a command or a program.
    like = like._replace(missing=(), decimal="." if "." in str(value) else like.decimal)
    return conform(column, like, Table(column.to_frame()), None).values[0]


def is_plain(found: Format) -> bool:
    return found.kind == "numbers" and found.decimal != ","


def with_options(found: Format, options: ReadOptions, table: Table) -> Format:
    is_told = table.is_partial and options.day_first is not None  # a piece cannot overturn it
    if found.kind == "dates" and (found.day_first is None or is_told):
        found = found._replace(day_first=options.day_first)
    return found._replace(missing=found.missing + options.missing) if options.missing else found


def are_tidy(columns: list[pl.Series], formats: Mapping[str, Format]) -> bool:
    """Whether no text needs stripping or respelling. One look at all columns keeps this cheap."""
    texts = [column.cast(pl.String) for column in columns if is_text(column)]
    if not texts:
        return True
    by_pair: dict[tuple[str, str] | None, list[pl.Series]] = {}
    for column in texts:
        by_pair.setdefault(formats[column.name].truths, []).append(column)
    for pair, alike in by_pair.items():
        spellings = pl.concat(alike).unique()
        if pair and not set(spellings.to_list()) <= {*pair, None}:
            return False
        if not pair and spellings.to_frame().select_seq(IS_UNTIDY.any()).item():
            return False
    return True


def gather(table: Table, typed: dict[str, Typed], formats: dict[str, Format]) -> Loaded:
    notes = [*table.notes, *(note for column in typed.values() for note in column.notes)]
    return Loaded(pl.DataFrame({name: it.values for name, it in typed.items()}), notes, formats)


def usable(column: pl.Series) -> pl.Series:
    if column.name.startswith("^") and column.name.endswith("$"):
        raise InputError(f"Polars takes the name {column.name!r} for a pattern. Rename the column.")
    return column
