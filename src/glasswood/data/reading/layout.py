"""Working out how a CSV file is laid out, from its head alone."""

import codecs
import csv
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from glasswood.data.reading.header import Head, Header, Row, distinct_names, find_header, flatten
from glasswood.data.reading.numbers import CODE, weigh_marks
from glasswood.data.reading.options import ReadOptions
from glasswood.data.reading.sources import Content, starts_with
from glasswood.data.reading.spellings import BLANKS
from glasswood.errors import InputError
from glasswood.spelling import Speller

SEPARATORS = "\t;|,"  # a tie goes to the earlier, which is the less likely to be in a value
HEAD_BYTES, HEAD_LINES = 1 << 15, 8
LONGEST_CELL = 2**31 - 1


class Layout(NamedTuple):
    separator: str
    header: Header
    n_lines_above: int  # the lines before the first row of data
    offset: int  # the bytes before it
    n_fields: int  # the fewest that a row may have
    dtypes: list[type[pl.DataType]]  # String, unless the head shows nothing but plain numbers
    gap: str | None  # how those columns spell a missing value, if not as an empty cell
    ends_in_gaps: bool  # whether the last column is sometimes empty
    has_padded_quotes: bool  # as in `1, "a, b"`, which Polars does not understand

    def overflows(self, row: list[str]) -> bool:
        return bool("".join(row[len(self.dtypes) :]).strip())


def find_layout(
    text: Content,
    name: str,
    options: ReadOptions,
    as_text: Collection[str],
    above: list[str] | None = None,
) -> Layout:
    """The columns in `as_text` are not to be parsed as numbers, whatever they look like.

    `above` are the names in a header that came before this text.
    """
    n_skipped = options.skip_rows or 0
    lines = head_of(text, n_skipped)
    separator = options.separator or find_separator(lines)
    found = filled_rows(lines, separator)
    if not found:
        raise InputError(f"{name} is empty{' below the skipped rows' if n_skipped else ''}.")
    rows = list(found.values())
    header = find_header(Head(rows), options) if above is None else Header(0, 0, above, [], [])
    body = rows[header.first_data_row :]
    width = max(len(header.names), trailing_width(body, header.names))
    dtypes, gap = plain_types([row[:width] for row in body], width, separator, options.decimal)
    if gap is None and text.find(f"{separator}NA{separator}".encode(), 0, 32 * HEAD_BYTES) >= 0:
        gap = "NA"  # R's spelling is common enough to look ahead for, which saves an attempt
    names = distinct_names(header.names)
    as_text = set(Speller(names)(as_text))
    for at, column in enumerate(names):
        if column in as_text:
            dtypes[at] = pl.String
    named = [number for number, column in enumerate(header.names, start=1) if column]
    n_lines_above = n_skipped + [*found, len(lines)][header.first_data_row]
    return Layout(
        separator,
        header,
        n_lines_above,
        start_of(text) + sum(map(len, islice(lines_of(text), n_lines_above))),
        max(named, default=len(header.names)),
        dtypes,
        gap,
        any(not row[-1] for row in body),
        separator != " " and any(f'{separator} "' in line for line in lines),
    )


def start_of(text: Content) -> int:
    return len(codecs.BOM_UTF8) * starts_with(text, codecs.BOM_UTF8)


def lines_of(text: Content) -> Iterator[bytes]:
    start = start_of(text)
    while start < len(text):
        end = text.find(b"\n", start) + 1 or len(text)
        yield text[start:end]
        start = end


def head_of(text: Content, n_skipped: int) -> list[str]:
    """Enough lines to judge by. They end outside quotes, and after some that are not empty."""
    lines: list[str] = []
    n_bytes = n_filled = n_quotes = 0
    for line in islice(lines_of(text), n_skipped, None):
        lines.append(line.decode(errors="replace"))
        n_bytes += len(line)
        n_filled += bool(line.strip(b" \r\n" + SEPARATORS.encode()))
        n_quotes += line.count(b'"')
        is_between_rows = n_quotes % 2 == 0 or n_bytes > 32 * HEAD_BYTES
        if n_bytes >= HEAD_BYTES and n_filled >= HEAD_LINES and is_between_rows:
            break
    return lines


def split(
    lines: Iterable[str], separator: str, *, strict: bool = False
) -> Iterator[tuple[int, list[str]]]:
    """Each row, after the number of lines above it. A fault gives that number as a csv.Error."""
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    n_above, limit = 0, csv.field_size_limit(LONGEST_CELL)
    try:
        for row in rows:
            yield n_above, row
            n_above = rows.line_num
    except csv.Error:
        raise csv.Error(n_above) from None
    finally:
        csv.field_size_limit(limit)


def filled_rows(lines: list[str], separator: str) -> dict[int, Row]:
    rows: dict[int, Row] = {}
    with suppress(csv.Error):  # reading the cells will say what is wrong, and where
        for n_above, row in split(lines, separator):
            if any(cells := list(map(str.strip, row))):
                rows[n_above] = cells
    return rows


def find_separator(lines: list[str]) -> str:
    """The mark that cuts the most rows into the same number of fields."""
    present = [mark for mark in SEPARATORS if any(mark in line for line in lines)]
    if present == [","]:
        return ","
    scores = {mark: agreement(list(filled_rows(lines, mark).values())) for mark in present}
    if any(scores.values()):
        return max(scores, key=scores.__getitem__)
    rows = [line.split() for line in lines if line.strip()]
    is_aligned = len(rows) > 1 and agreement(rows) == len(rows)
    has_numbers = is_aligned and sum(bool(re.fullmatch(r"[-+.\deE]+", x)) for x in rows[-1]) > 1
    return " " if has_numbers else ","


def agreement(rows: list[Row] | list[list[str]]) -> int:
    lengths = Counter(len(row) for row in rows if len(row) > 1)
    n_alike = max(lengths.values(), default=0)
    return n_alike if n_alike and (2 * n_alike > len(rows) or len(rows[0]) > 1) else 0


def trailing_width(body: list[Row], names: list[str]) -> int:
    """The length of rows that end in separators which the header lacks."""
    return len(body[0]) if body and not any(body[0][len(names) :]) else 0


def plain_types(
    body: list[Row], width: int, separator: str, decimal: str | None
) -> tuple[list[type[pl.DataType]], str | None]:
    """What Polars can parse by itself, going by these rows, and their commonest blank."""
    cells = flatten(body, width)
    is_blank = cells.str.to_lowercase().is_in(BLANKS)

    def throughout(mask: pl.Series) -> NDArray[np.bool_]:
        return np.asarray((mask | is_blank).to_numpy().reshape(-1, width).all(axis=0))

    is_real = cells.cast(pl.Float64, strict=False).is_not_null()
    is_whole = throughout(cells.cast(pl.Int64, strict=False).is_not_null())
    is_plain = throughout(is_real & ~cells.str.contains(CODE)) & ~throughout(is_blank)
    if (decimal or likely_decimal(cells, is_real, separator)) != ".":
        is_plain &= is_whole
    gaps = cells.filter(pl.Series(np.tile(is_plain, len(body))) & is_blank & (cells != ""))
    dtypes = [
        (pl.Int64 if whole else pl.Float64) if plain else pl.String
        for plain, whole in zip(is_plain, is_whole, strict=True)
    ]
    return list(dtypes), gaps.mode().sort()[0] if len(gaps) else None


def likely_decimal(cells: pl.Series, is_real: pl.Series, separator: str) -> str:
    """Where this is not the point, 1.234 needs more thought than Polars would give it."""
    with_points = cells.filter(is_real & cells.str.contains(".", literal=True))
    marks, _ = weigh_marks(pl.concat([with_points.head(100), cells.filter(~is_real).unique()]))
    return "." if "." in marks or (not marks and separator != ";") else ","
