"""Dividing a source of any size into pieces."""

import io
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

import polars as pl

from glasswood.data.reading.folders import files_of
from glasswood.data.reading.frames import collecting, is_dask
from glasswood.data.reading.opening import WORKBOOK_MARKS, as_stored
from glasswood.data.reading.options import ReadOptions
from glasswood.data.reading.pieces import Lines, Piece, Range
from glasswood.data.reading.sources import (
    MOST_UNPACKED_BYTES,
    can_be_reopened,
    check_size,
    is_file,
    is_packed,
    is_path,
    name_of,
    reading_from,
    unpacking,
)

CELL_BYTES, ROWS_MEASURED = 8, 1_000
SCANS: dict[str, Callable[..., pl.LazyFrame]] = {"Parquet": pl.scan_parquet, "Feather": pl.scan_ipc}
MARK_BYTES, HEAD_BYTES = 1 << 12, 1 << 22
MOST_GROWTH = 200
"""Times its own size, that an archive may unpack to. Tables are packed about fivefold."""


def pieces_of(source: Any, options: ReadOptions, size: int) -> list[Piece] | Iterator[Piece]:
    """Each of about `size` bytes, in order. A frame in memory is one piece.

    They come as a list, unless they hold their own rows and so must be taken one at a time.
    """
    found = each_piece(source, options, size)
    if len(first := list(islice(found, 2))) < 2:
        return first
    listed, pieces = [], (replace(it, is_partial=True) for it in chain(first, found))
    for piece in pieces:
        listed.append(piece)
        if isinstance(piece.source, bytes | pl.DataFrame):
            return chain(listed, pieces)
    return listed


def each_piece(source: Any, options: ReadOptions, size: int) -> Iterator[Piece]:
    if files := files_of(source):
        for file in files:
            yield from (replace(it, labels=file.labels) for it in divided(file.path, options, size))
    elif is_file(source):
        yield from divided(source, options, size)
    elif is_dask(source):
        yield from (Piece(partition, name_of(source)) for partition in source.to_delayed())
    elif isinstance(source, pl.LazyFrame):
        with collecting():
            batches = source.collect_batches(chunk_size=rows_in(size, source), lazy=True)
            yield Piece(next(batches, source), name_of(source))
            yield from (Piece(batch, name_of(source)) for batch in batches)
    else:
        yield Piece(source, name_of(source))


def rows_in(size: int, table: pl.LazyFrame, text_bytes: int = 0) -> int:
    return max(1, size // (CELL_BYTES * max(1, len(table.collect_schema())) + text_bytes))


def text_in_a_row(table: pl.LazyFrame) -> int:
    """In bytes, going by the first rows."""
    texts = table.select(pl.col(pl.String)).head(ROWS_MEASURED).collect()
    return int(texts.estimated_size()) // ROWS_MEASURED


def divided(source: Any, options: ReadOptions, size: int) -> Iterator[Piece]:
    name = name_of(source)
    with ExitStack() as opened, reading_from(name):
        if not can_be_reopened(source):
            stream = as_stream(source, opened)
            yield from streamed(stream.read(size), stream, name, options, size)
            return
        path = Path(source).expanduser().absolute()
        file = opened.enter_context(path.open("rb"))
        mark = file.read(MARK_BYTES)
        file.seek(0)
        if scan := SCANS.get(as_stored(mark) or ""):
            yield from sliced(scan(path, glob=False), Piece(source, name), size)
        elif is_packed(mark):
            with unpacking(file, name, options.sheet) as stream:
                head = stream.read(size)
                is_divisible = len(head) == size and is_text(head)
                pieces = streamed(head, stream, name, options, size) if is_divisible else None
                most = max(MOST_UNPACKED_BYTES, MOST_GROWTH * path.stat().st_size)
                for number, piece in enumerate(pieces or [Piece(source, name)]):
                    check_size(number * size, name, most)
                    yield piece
        elif path.stat().st_size > size and is_text(mark):
            yield from streamed(file.read(min(size, HEAD_BYTES)), file, name, options, size, path)
        else:
            yield Piece(source, name)


def as_stream(source: Any, opened: ExitStack) -> IO[bytes]:
    if not is_path(source):
        return io.BytesIO(source.read().encode()) if isinstance(source, io.TextIOBase) else source
    if str(source) == "-":
        return sys.stdin.buffer
    return opened.enter_context(Path(source).expanduser().open("rb"))


def is_text(head: bytes) -> bool:
    return not (as_stored(head) or head.startswith(WORKBOOK_MARKS) or is_packed(head))


def sliced(table: pl.LazyFrame, whole: Piece, size: int) -> list[Piece]:
    try:
        n_rows = table.select(pl.len()).collect().item()
        step = rows_in(size, table, text_in_a_row(table) if n_rows > 10 * ROWS_MEASURED else 0)
    except (OSError, pl.exceptions.PolarsError, pl.exceptions.PanicException):
        return [whole]  # which will say what is wrong with it
    starts = range(0, n_rows, step)
    return [Piece(table.slice(at, step), whole.name) for at in starts] if n_rows > step else [whole]


def streamed(
    head: bytes,
    rest: IO[bytes],
    name: str,
    options: ReadOptions,
    size: int,
    path: Path | None = None,
) -> Iterator[Piece]:
    """With a `path`, the pieces need only say where they lie in it."""
    if (len(head) < size and not path) or not is_text(head):
        yield Piece(head + rest.read(), name)
        return
    # These bring libraries that a small table's one piece may never need.
    from glasswood.data.reading.cutting import ranges_of, stretches_of
    from glasswood.data.reading.decoding import Recoder, as_utf8
    from glasswood.data.reading.layout import find_layout

    recoder = Recoder.if_needed(head, rest, name, options.encoding)
    head = recoder.head if recoder else head
    is_recoded = bool(recoder and recoder.is_wide)
    whole_lines = head[: head.rfind(b"\n") + 1] or head
    text, _ = as_utf8(whole_lines, name, "utf-8" if is_recoded else options.encoding)
    layout = find_layout(text, name, options, ())
    separator, names = layout.separator, layout.header.names
    if path and not recoder:
        for start, end in ranges_of(rest, layout, size, name):
            yield Lines(Range(path, start, end), name, separator, names if start else None, not end)
        return
    n_above = 0
    for lines, is_last in stretches_of(head, (recoder or rest).read, layout, size, name):
        yield Lines(
            lines, name, separator, names if n_above else None, is_last, n_above, is_recoded
        )
        n_above += lines.count(b"\n")
