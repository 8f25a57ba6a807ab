"""Splitting a CSV file into columns of text."""

import csv
import gzip
import io
import re
import zlib
from pathlib import Path

import polars as pl

from glasswood.errors import InputError
from glasswood.wording import counted

SEPARATORS = ",;\t|"
GZIP_MARK, ZIP_MARK = b"\x1f\x8b", b"PK\x03\x04"
TOTAL = re.compile(r"((grand )?totals?|sum):?", re.IGNORECASE)
STRAY_QUOTE = 'a value holds a stray quote. Put quotes around it and double its own: "12"" pipe".'
HEADER_ADVICE = "The first line must name every column: remove any title above it."


def read_delimited(content: bytes, path: Path) -> pl.DataFrame:
    text = decode(content, path).lstrip("\n")  # decoding has made every line end a \n
    if not text or text.isspace():
        raise InputError(f"{path} is empty.")
    first_line = text.partition("\n")[0]
    separator = max(SEPARATORS, key="".join(first_line.split('"')[::2]).count)
    try:
        cells = pl.read_csv(
            text.encode(), has_header=False, separator=separator, infer_schema=False
        )
    except pl.exceptions.PolarsError:
        raise InputError(f"{path}: {first_fault(text, separator) or STRAY_QUOTE}") from None
    # Polars pads a short row with nulls, which would hide a cut-off file or a lost separator.
    if cells[:, -1].has_nulls() and (fault := first_fault(text, separator)):
        raise InputError(f"{path}: {fault}")
    cells = cells.select(pl.all().str.strip_chars().replace("", None))
    cells = cells.filter(pl.any_horizontal(pl.all().is_not_null()))
    if cells.is_empty():
        raise InputError(f"{path} is empty.")
    refuse_totals(cells, path)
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


def refuse_totals(cells: pl.DataFrame, path: Path) -> None:
    """Read as data, a spreadsheet's sums would be an outlier in every column."""
    column = next(column for column in cells if column[-1] is not None)
    if len(cells) > 2 and TOTAL.fullmatch(column[-1]) and column[-1] not in column[:-1]:
        raise InputError(f"{path}: the last row, {column[-1]!r}, is not data. Remove it.")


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


def first_fault(text: str, separator: str) -> str | None:
    """What is wrong with the first malformed line. Polars does not say which line that is."""
    rows = csv.reader(io.StringIO(text), delimiter=separator, strict=True)
    line, width = 1, None
    try:
        for fields in rows:
            width = width or len(fields)
            if len(fields) > width or (len(fields) < width and "".join(fields).strip()):
                remedy = (
                    f"Put quotes around values that hold {separator!r}. {HEADER_ADVICE}"
                    if len(fields) > width
                    else "Complete the line, or remove it."
                )
                found = counted(len(fields), "field")
                return f"line {line:,} has {found}, but the header has {width}. {remedy}"
            line = rows.line_num + 1
    except csv.Error as error:
        if "field limit" not in str(error):  # a long cell is no fault, though it ends the search
            return f"line {line:,} opens a quote and does not close it where the value ends."
    return None
