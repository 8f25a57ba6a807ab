"""Reading the cells of a CSV file whose layout is known.

Polars parses the columns that the head shows to be plain numbers. Whatever then turns out otherwise
is read again as text, so a surprise deep in a large file is treated as it would be in a small one.
"""

import csv
import io
import math
import re
from collections import deque
from collections.abc import Collection, Sequence
from itertools import islice

import numpy as np
import polars as pl

from glasswood.data.reading.audit import count_leading_zeros, has_short_rows, hides_codes
from glasswood.data.reading.decoding import as_utf8, decode
from glasswood.data.reading.layout import Layout, find_layout, split
from glasswood.data.reading.options import NAMED_SEPARATORS, ReadOptions, option
from glasswood.data.reading.table import Table
from glasswood.data.reading.trimming import MOST_REMARKS, are_empty_rows, count_remarks, trim
from glasswood.errors import InputError
from glasswood.wording import counted

MOST_RETRIES = 2
OTHER_FORMATS = {
    rb'\s*(\[\s*)?\{\s*"': "JSON",
    rb"\s*<(\?xml|!doctype|html|table)": "HTML or XML",
    rb"%PDF-": "PDF",
    rb"SQLite format 3": "an SQLite database",
}


def read_delimited(
    content: bytes, name: str, options: ReadOptions, as_text: Collection[str]
) -> Table:
    for mark, kind in OTHER_FORMATS.items():
        if re.match(mark, content, re.IGNORECASE):
            raise InputError(f"{name} is {kind}. Save it as CSV, Parquet, Feather or a workbook.")
    text, encoding = as_utf8(content, name, options.encoding)
    layout = find_layout(text, name, options, as_text)
    cells = None if layout.has_padded_quotes else read_regular(text, layout)
    if cells is None:
        cells = read_irregular(decode(text, name), name, layout, options.skip_footer)
    table = trim(cells, layout.header, options)
    table.separator = layout.separator
    table.marks = {"."} if pl.Float64 in cells.dtypes else set()
    called = next((word for word, mark in NAMED_SEPARATORS.items() if mark == layout.separator), "")
    table.decisions.insert(
        0, f"{(called or layout.separator).capitalize()}-separated {encoding} text."
    )
    return table


def read_regular(text: bytes, layout: Layout) -> pl.DataFrame | None:
    """The cells, if every line is a full row of well-formed CSV."""
    lines = io.BytesIO(text)
    start = sum(map(len, islice(lines, layout.n_lines_above)))
    if start == len(text) or (cells := parse_what_is_plain(text, layout)) is None:
        return None
    tail = text[-1000:]
    n_empty_lines = max(0, tail[len(tail.rstrip(b"\r\n")) :].count(b"\n") - 1)
    cells = cells.head(len(cells) - n_empty_lines)
    content = np.frombuffer(text, np.uint8)
    if has_short_rows(content[start:], cells, layout.separator):
        return None
    if set(cells.dtypes) != {pl.String} and are_empty_rows(cells) is not None:
        # Only the text can tell an empty row from one of NA.
        return parse(text, layout, [pl.String] * cells.width).head(len(cells))
    if pl.Int64 in cells.dtypes:
        n_zeros = count_leading_zeros(content[max(0, start - 1) :], layout.separator)
        if hides_codes(n_zeros, cells, layout.separator):
            whole = [at for at, dtype in enumerate(cells.dtypes) if dtype == pl.Int64]
            again = parse(text, layout, [pl.String] * cells.width, whole).head(len(cells))
            cells = cells.with_columns(again.get_columns())
    # A sum is the quickest way to find a NaN.
    spoilt = [column for column in cells if column.dtype == pl.Float64 and math.isnan(column.sum())]
    return cells.with_columns(column.fill_nan(None) for column in spoilt) if spoilt else cells


def parse_what_is_plain(text: bytes, layout: Layout) -> pl.DataFrame | None:
    """A column that fails is taken as text in the next attempt; after a few, all columns are."""
    dtypes, n_retries = list(layout.dtypes), 0
    while True:
        try:
            return parse(text, layout, dtypes)
        except pl.exceptions.PolarsError as error:
            failed = re.search(r"as dtype `[if]64` at column '(\d+)'", str(error))
            if not failed or set(dtypes) == {pl.String}:
                return None
            dtypes[int(failed[1])] = pl.String
            if (n_retries := n_retries + 1) > MOST_RETRIES:
                dtypes = [pl.String] * len(dtypes)


def parse(
    text: bytes,
    layout: Layout,
    dtypes: Sequence[type[pl.DataType]],
    columns: list[int] | None = None,
) -> pl.DataFrame:
    schema = {str(at): dtype for at, dtype in enumerate(dtypes)}
    return pl.read_csv(
        text,
        has_header=False,
        separator=layout.separator,
        skip_lines=layout.n_lines_above,
        schema=schema,
        null_values={at: layout.gap for at, dtype in schema.items() if dtype != pl.String} or None,
        columns=columns,
    )


def read_irregular(text: str, name: str, layout: Layout, skip_footer: int | None) -> pl.DataFrame:
    """Mend what is harmless, such as empty lines and the quote in 12" pipe, and refuse the rest."""
    width, mended = len(layout.dtypes), io.StringIO()
    writer = csv.writer(mended, delimiter=layout.separator, lineterminator="\n")
    lines = islice(io.StringIO(text, newline=None), layout.n_lines_above, None)
    last_rows: deque[list[str]] = deque(maxlen=2 * MOST_REMARKS)
    fault, n_rows_from_fault = None, 0
    try:
        for n_above, row in split(lines, layout.separator, strict=True):
            if len(row) != width and not fault and is_misfit(row, layout):
                fault = misfit(name, layout.n_lines_above + n_above + 1, len(row), layout)
            n_rows_from_fault += bool(fault and "".join(row).strip())
            if n_rows_from_fault > max(skip_footer or 0, MOST_REMARKS):
                break
            last_rows.append(row[:width] + [""] * (width - len(row)))
            writer.writerow(last_rows[-1])
    except csv.Error as error:
        line = layout.n_lines_above + error.args[0] + 1
        raise fault or InputError(
            f"{name}: line {line:,} opens a quote and does not close it where the value ends. "
            'Put quotes around the whole value and double its own: "12"" pipe".'
        ) from None
    n_footer_rows = count_remarks(last_rows) if skip_footer is None else skip_footer
    if fault and n_rows_from_fault > n_footer_rows:
        raise fault
    return parse(mended.getvalue().encode(), layout._replace(n_lines_above=0), [pl.String] * width)


def is_misfit(row: list[str], layout: Layout) -> bool:
    cells = row if len(row) < layout.n_fields else row[len(layout.dtypes) :]
    return bool("".join(cells).strip())


def misfit(name: str, line: int, n_fields: int, layout: Layout) -> InputError:
    names = layout.header.names
    remedy = (
        f"Complete the line or remove it. For remarks at the end, use {option('skip_footer')}."
        if n_fields < layout.n_fields
        else f"Put quotes around values that hold {layout.separator!r}, or correct the layout "
        f"with {option('separator')} or {option('skip_rows')}."
    )
    return InputError(
        f"{name}: line {line:,} has {counted(n_fields, 'field')}, but the "
        f"{'header' if any(names) else 'first row'} has {len(names)}. {remedy}"
    )
