"""Writing a table of results, to a file or to standard output."""

import sys
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import IO

import polars as pl

from glasswood.data.reading import conversion
from glasswood.data.reading.formats import is_text
from glasswood.errors import DataWarning, InputError, listing
from glasswood.files import whole_file
from glasswood.wording import counted, printable

FORMULA = r"^\s*[=+\-@\uff1d\uff0b\uff0d\uff20]|^[\t\r]"
HARMLESS = r"^ *[+\-](\d*[.,]?\d*|\d+\.?\d*[eE][+\-]?\d+) *$"
"""A signed number, or a sign alone."""


def write_text(frame: pl.DataFrame, file: IO[bytes], separator: str = ",") -> None:
    """No cell can become a spreadsheet's formula, nor steer a terminal."""
    texts = [pl.Series(frame.columns), *(it.cast(pl.String) for it in frame if is_text(it))]
    if n_formulas := sum(int(are_formulas(text).sum()) for text in texts):
        warnings.warn(
            f"Put ' before {counted(n_formulas, 'value')} that a spreadsheet would take for a "
            "formula. Parquet keeps them as they are.",
            DataWarning,
            stacklevel=2,
        )
    if unfit := [it.name for it in frame if it.dtype.is_nested() or it.dtype == pl.Binary]:
        raise InputError(f"CSV cannot hold the values of {listing(unfit)}. Write Parquet.")
    header, *columns = (defused(text, for_terminal=file.isatty()) for text in texts)
    for rows in pl.DataFrame(header.to_numpy()[None]), *frame.with_columns(columns).iter_slices():
        # Python writes, since Polars hides whether a disk is full or a reader has left.
        file.write(rows.write_csv(separator=separator, include_header=False).encode())
    file.flush()


def are_formulas(text: pl.Series) -> pl.Series:
    return (text.str.contains(FORMULA) & ~text.str.contains(HARMLESS)).fill_null(False)


def defused(text: pl.Series, *, for_terminal: bool) -> pl.Series:
    text = text.zip_with(~are_formulas(text), "'" + text)
    return text.map_elements(printable, pl.String) if for_terminal else text


WRITERS: dict[str, Callable[[pl.DataFrame, IO[bytes]], object]] = {
    ".csv": write_text,
    ".tsv": partial(write_text, separator="\t"),
    **conversion.WRITERS,
}


def writer_for(output: Path | None) -> Callable[[pl.DataFrame], None]:
    """By the file's suffix, or CSV on standard output. A wrong name is refused at once."""
    if output is None:
        return lambda frame: write_text(frame, sys.stdout.buffer)
    if (write := WRITERS.get(output.suffix.lower())) is None:
        raise InputError(f"The name of the output, {output}, must end in {listing(WRITERS, 'or')}.")

    def write_whole(frame: pl.DataFrame) -> None:
        with whole_file(output) as draft, draft.open("wb") as file:
            write(frame, file)

    return write_whole
