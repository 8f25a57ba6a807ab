"""Writing a table of results, to a file or to standard output."""

import sys
import warnings
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import IO

import polars as pl

from glasswood.data.reading.conversion import SINKS, Sink
from glasswood.data.reading.formats import is_text
from glasswood.data.streaming.crews import shelved
from glasswood.errors import DataWarning, InputError, listing
from glasswood.files import whole_file
from glasswood.scratch import Scratch
from glasswood.wording import counted, printable

ROWS_AT_A_TIME = 100_000
FORMULA = r"^\s*[=+\-@\uff1d\uff0b\uff0d\uff20]|^[\t\r]"
HARMLESS = r"^ *[+\-](\d*[.,]?\d*|\d+\.?\d*[eE][+\-]?\d+) *$"
"""A signed number, or a sign alone."""


def write_text(frames: Iterable[pl.DataFrame], file: IO[bytes], separator: str = ",") -> None:
    """No cell can become a spreadsheet's formula, nor steer a terminal."""
    n_formulas = 0
    for number, frame in enumerate(frames):
        if unfit := [it.name for it in frame if it.dtype.is_nested() or it.dtype == pl.Binary]:
            raise InputError(f"CSV cannot hold the values of {listing(unfit)}. Write Parquet.")
        names = pl.Series([] if number else frame.columns, dtype=pl.String)
        texts = [names, *(it.cast(pl.String) for it in frame if is_text(it))]
        n_formulas += sum(int(are_formulas(text).sum()) for text in texts)
        header, *columns = (defused(text, for_terminal=file.isatty()) for text in texts)
        above = [] if number else [pl.DataFrame(header.to_numpy()[None])]
        for rows in *above, *frame.with_columns(columns).iter_slices(ROWS_AT_A_TIME):
            # Python writes, since Polars hides whether a disk is full or a reader has left.
            file.write(rows.write_csv(separator=separator, include_header=False).encode())
    file.flush()
    if n_formulas:
        warnings.warn(
            f"Put ' before {counted(n_formulas, 'value')} that a spreadsheet would take for a "
            "formula. Parquet keeps them as they are.",
            DataWarning,
            stacklevel=2,
        )


def write_stored(sink: Sink, frames: Iterable[pl.DataFrame], file: IO[bytes]) -> None:
    """Polars cannot append to a file, but it can stream into one from several."""
    folder = Scratch()
    parts = [pl.scan_ipc(shelved(frame, folder).path, glob=False) for frame in frames]
    sink(pl.concat(parts, how="vertical_relaxed", parallel=False), file)


def are_formulas(text: pl.Series) -> pl.Series:
    return (text.str.contains(FORMULA) & ~text.str.contains(HARMLESS)).fill_null(False)


def defused(text: pl.Series, *, for_terminal: bool) -> pl.Series:
    text = text.zip_with(~are_formulas(text), "'" + text)
    return text.map_elements(printable, pl.String) if for_terminal else text


WRITERS: dict[str, Callable[[Iterable[pl.DataFrame], IO[bytes]], object]] = {
    ".csv": write_text,
    ".tsv": partial(write_text, separator="\t"),
    **{suffix: partial(write_stored, sink) for suffix, sink in SINKS.items()},
}


def writer_for(output: Path | None) -> Callable[[Iterable[pl.DataFrame]], None]:
    """By the file's suffix, or CSV on standard output. A wrong name is refused at once.

    The writer takes the table a piece at a time.
    """
    if output is None:
        return lambda frames: write_text(frames, sys.stdout.buffer)
    if (write := WRITERS.get(output.suffix.lower())) is None:
        raise InputError(f"The name of the output, {output}, must end in {listing(WRITERS, 'or')}.")

    def write_whole(frames: Iterable[pl.DataFrame]) -> None:
        with whole_file(output) as draft, draft.open("wb") as file:
            write(frames, file)

    return write_whole
