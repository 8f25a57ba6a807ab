"""Splitting a CSV file into columns of text."""

import csv
import gzip
import io
import zlib
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from glasswood.errors import InputError

SEPARATORS = ",;\t|"
GZIP_MARK, ZIP_MARK = b"\x1f\x8b", b"PK\x03\x04"
HEADER_ADVICE = "The first line must name every column: remove any title above it."


def read_delimited(content: bytes, path: Path) -> pl.DataFrame:
    text = decode(content, path).lstrip("\r\n")
    if not text or text.isspace():
        raise InputError(f"{path} is empty.")
    first_line = text.partition("\n")[0].partition("\r")[0]
    separator = max(SEPARATORS, key="".join(first_line.split('"')[::2]).count)
    try:
        cells = pl.read_csv(
            text.encode(), has_header=False, separator=separator, infer_schema=False
        )
    except pl.exceptions.PolarsError:
        raise InputError(f"{path}: {first_fault(text, separator)}") from None
    cells = cells.select(pl.all().str.strip_chars().replace("", None))
    cells = cells.filter(pl.any_horizontal(pl.all().is_not_null()))
    if cells.is_empty():
        raise InputError(f"{path} is empty.")
    return with_header(cells, path)


def decode(content: bytes, path: Path) -> str:
    if content.startswith(ZIP_MARK):
        raise InputError(f"{path} is a workbook or a zip archive. Save or unpack it as CSV.")
    try:
        unpacked = gzip.decompress(content) if content.startswith(GZIP_MARK) else content
        return io.TextIOWrapper(io.BytesIO(unpacked), encoding="utf-8-sig").read()
    except (OSError, EOFError, zlib.error):
        raise InputError(f"{path} is a damaged gzip file. Fetch or pack it again.") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{path}: line {line:,} is not in the UTF-8 encoding. Save the file as 'CSV UTF-8'."
        ) from None


def with_header(cells: pl.DataFrame, path: Path) -> pl.DataFrame:
    named: dict[str, pl.Series] = {}
    for number, column in enumerate(cells.iter_columns(), start=1):
        if column.null_count() == len(column):
            continue
        # pandas and R leave the column of row labels unnamed.
        name = column[0] or ("(row label)" if number == 1 else None)
        if name is None:
            raise InputError(f"{path}: column {number} has values but no name. {HEADER_ADVICE}")
        if name in named:
            raise InputError(f"{path}: more than one column is named {name!r}. {HEADER_ADVICE}")
        named[name] = column[1:]
    return pl.DataFrame(named)


def first_fault(text: str, separator: str) -> str:
    """Polars says that a file is malformed, but not on which line."""
    rows = numbered_rows(text, separator)
    try:
        _, header = next(rows)
        for line, fields in rows:
            if len(fields) > len(header):
                return (
                    f"line {line:,} has {len(fields)} fields, but the header has {len(header)}. "
                    f"Put quotes around values that hold {separator!r}. {HEADER_ADVICE}"
                )
    except InputError as error:
        return str(error)
    return 'a value holds a stray quote. Put quotes around it and double its own: "12"" pipe".'


def numbered_rows(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader, line = csv.reader(io.StringIO(text), delimiter=separator, strict=True), 1
    try:
        for fields in reader:
            yield line, fields
            line = reader.line_num + 1
    except csv.Error:
        raise InputError(f"line {line:,} opens a quote and does not close it.") from None
