"""Some rows of a table, which can be read without the others, and by another process."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from glasswood.data.reading.opening import open_content, open_whole
from glasswood.data.reading.options import ReadOptions
from glasswood.data.reading.sources import reading_from
from glasswood.data.reading.table import Table
from glasswood.errors import LineError

BLOCK_BYTES = 1 << 24


class Range(NamedTuple):
    """Of the bytes of a file."""

    path: Path
    start: int
    end: int | None

    def read(self) -> bytes:
        with reading_from(self.path), self.path.open("rb") as file:
            file.seek(self.start)
            return file.read(None if self.end is None else self.end - self.start)

    def count_lines_above(self) -> int:
        starts = range(0, self.start, BLOCK_BYTES)
        blocks = (Range(self.path, at, min(at + BLOCK_BYTES, self.start)) for at in starts)
        return sum(block.read().count(b"\n") for block in blocks)


@dataclass(frozen=True)
class Piece:
    """As such, a whole small file, or a frame."""

    source: Any
    name: str  # of its file
    labels: Mapping[str, str | None] = field(default_factory=dict, kw_only=True)
    is_partial: bool = field(default=False, kw_only=True)

    def open(self, options: ReadOptions, as_text: Collection[str]) -> Table:
        table = self._open(options, as_text)
        table.is_partial = self.is_partial
        absent = [name for name in self.labels if name not in table.frame.columns]
        if absent and table.frame.width:
            labels = (pl.lit(self.labels[name], pl.String).alias(name) for name in absent)
            table.frame = table.frame.with_columns(labels)
        return table

    def _open(self, options: ReadOptions, as_text: Collection[str]) -> Table:
        if isinstance(self.source, bytes):
            return open_content(self.source, self.name, options, as_text)
        return open_whole(self.source, options, as_text)


@dataclass(frozen=True)
class Lines(Piece):
    """Whole rows of a CSV file, as a Range or as bytes."""

    separator: str
    names: list[str] | None  # from the file's header; None if that is among these lines
    is_last: bool
    n_lines_above: int = 0  # unless the source is a Range, which can count them
    is_recoded: bool = False  # as UTF-8

    def content(self) -> bytes:
        return self.source.read() if isinstance(self.source, Range) else bytes(self.source)

    def within(self, options: ReadOptions) -> ReadOptions:
        """Only the first piece has a title, and only the last a footer."""
        return replace(
            options,
            separator=self.separator,
            encoding="utf-8" if self.is_recoded else options.encoding,
            skip_rows=options.skip_rows if self.names is None else 0,
            skip_footer=options.skip_footer if self.is_last else 0,
        )

    def _open(self, options: ReadOptions, as_text: Collection[str]) -> Table:
        from glasswood.data.reading.delimited import read_delimited

        content, options = self.content(), self.within(options)
        try:
            return read_delimited(content, self.name, options, as_text, self.names)
        except LineError as error:
            is_range = isinstance(self.source, Range)
            n_above = self.source.count_lines_above() if is_range else self.n_lines_above
            raise error.below(n_above) from None
