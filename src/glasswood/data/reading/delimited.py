"""Reading the cells of a CSV file whose layout is known.

Polars parses the columns that the head shows to be plain numbers. Whatever then turns out otherwise
is read again as text, so a surprise deep in a large file is treated as it would be in a small one.
"""

import csv
import io
import math
import re
from collections import deque
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import numpy as np
import polars as pl

from glasswood.data.reading.audit import count_leading_zeros, count_separators, hides_codes
from glasswood.data.reading.decoding import as_utf8, decode
from glasswood.data.reading.layout import Layout, find_layout, split
from glasswood.data.reading.options import NAMED_SEPARATORS, ReadOptions, option
from glasswood.data.reading.sources import Content, for_polars, starts_with
from glasswood.data.reading.spellings import BLANKS
from glasswood.data.reading.table import Table
from glasswood.data.reading.trimming import MOST_REMARKS, are_empty_rows, count_remarks, trim
from glasswood.errors import InputError, LineError
from glasswood.wording import counted

MOST_ATTEMPTS = 3
FAILURES = (pl.exceptions.PolarsError, pl.exceptions.PanicException)
NOT_A_NUMBER = re.compile(
    r"(?s)parse `(?P<value>.*)` as dtype `[if]64` at column '(?P<column>\d+)'"
)
TAKEN_FOR_ZLIB = b"x^"  # as in a column named x^2, from which Polars would make an empty table
OTHER_FORMATS = {
    rb'\s*(\[\s*)?\{\s*"': "JSON",
    rb"\s*<(\?xml|!doctype|html|table)": "HTML or XML",
    rb"%PDF-": "PDF",
    rb"SQLite format 3": "an SQLite database",
}


def read_delimited(
    content: Content,
    name: str,
    options: ReadOptions,
    as_text: Collection[str],
    names: list[str] | None = None,
) -> Table:
    """`names` are those of a header that lies above this content."""
    for mark, kind in OTHER_FORMATS.items():
        if names is None and re.match(mark, content, re.IGNORECASE):
            raise InputError(f"{name} is {kind}. Save it as CSV, Parquet, Feather or a workbook.")
    text, encoding = as_utf8(content, name, options.encoding)
    layout = find_layout(text, name, options, as_text, names)
    cells = read_regular(text, layout)
    if cells is None:
        cells = read_irregular(
            decode(text, name).removeprefix("\ufeff"), name, layout, options.skip_footer
        )
    table = trim(cells, layout.header, options)
    table.separator = layout.separator
    table.marks = {"."} if pl.Float64 in cells.dtypes else set()
    called = next((word for word, mark in NAMED_SEPARATORS.items() if mark == layout.separator), "")
    table.decisions.insert(
        0, f"{(called or layout.separator).capitalize()}-separated {encoding} text."
    )
    return table


def read_regular(text: Content, layout: Layout) -> pl.DataFrame | None:
    """The cells, if every line is a full row of well-formed CSV."""
    body = np.frombuffer(text, np.uint8)[layout.offset :]
    if len(body) == 0 or trips_polars(text, layout):
        return None
    with ThreadPoolExecutor(1) as beside:
        has_integers = pl.Int64 in layout.dtypes
        zeros = beside.submit(count_leading_zeros, body, layout.separator) if has_integers else None
        early = (
            beside.submit(count_separators, body, layout.separator) if layout.ends_in_gaps else None
        )
        cells = parse_what_is_plain(text, layout)
    if cells is None:
        return None
    if cells.to_series(-1).has_nulls():  # as it would if a row were short
        n_separators = early.result() if early else count_separators(body, layout.separator)
        if n_separators != len(cells) * (cells.width - 1):
            return None
    as_text = layout._replace(dtypes=[pl.String] * cells.width)
    if are_empty_rows(cells) is not None and set(cells.dtypes) != {pl.String}:
        return parse(text, as_text)  # only the text can tell an empty row from one of NA
    if zeros and pl.Int64 in cells.dtypes and hides_codes(zeros.result(), cells, layout.separator):
        whole = [at for at, dtype in enumerate(cells.dtypes) if dtype == pl.Int64]
        cells = cells.with_columns(parse(text, as_text, whole).get_columns())
    # A sum is the quickest way to find a NaN.
    spoilt = [column for column in cells if column.dtype == pl.Float64 and math.isnan(column.sum())]
    return cells.with_columns(column.fill_nan(None) for column in spoilt) if spoilt else cells


def trips_polars(text: Content, layout: Layout) -> bool:
    ends_within_quotes = text[text.rfind(b"\n") + 1 :].count(b'"') % 2 == 1
    return layout.has_padded_quotes or ends_within_quotes or starts_with(text, TAKEN_FOR_ZLIB)


def parse_what_is_plain(text: Content, layout: Layout) -> pl.DataFrame | None:
    """Each failure teaches a spelling of missing, or a column to take as text. At last all are."""
    for _ in range(MOST_ATTEMPTS):
        try:
            return parse(text, layout)
        except FAILURES as error:
            if not (failed := NOT_A_NUMBER.search(str(error))):
                return None
        if layout.gap is None and failed["value"].lower() in BLANKS:
            layout = layout._replace(gap=failed["value"])
        else:
            dtypes = list(layout.dtypes)
            dtypes[int(failed["column"])] = pl.String
            layout = layout._replace(dtypes=dtypes)
    try:
        return parse(text, layout._replace(dtypes=[pl.String] * len(layout.dtypes)))
    except FAILURES:
        return None


def parse(text: Content, layout: Layout, columns: list[int] | None = None) -> pl.DataFrame:
    schema = {str(at): dtype for at, dtype in enumerate(layout.dtypes)}
    gaps = {at: layout.gap for at, dtype in schema.items() if layout.gap and dtype != pl.String}
    cells = pl.read_csv(
        for_polars(text),
        has_header=False,
        separator=layout.separator,
        skip_lines=layout.n_lines_above,
        schema=schema,
        null_values=gaps or None,
        columns=columns,
        glob=False,
    )
    tail = text[-1000:]
    n_empty_lines = tail[len(tail.rstrip(b"\r\n")) :].count(b"\n") - 1
    return cells.head(-n_empty_lines) if n_empty_lines > 0 else cells


def read_irregular(text: str, name: str, layout: Layout, skip_footer: int | None) -> pl.DataFrame:
    """Mend what is harmless, such as empty lines and the quote in 12" pipe, and refuse the rest."""
    width, mended = len(layout.dtypes), io.StringIO()
    writer = csv.writer(mended, delimiter=layout.separator, lineterminator="\n")
    writer.writerow(range(width))  # so that no cell is at the very start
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
        raise fault or LineError(
            name,
            line,
            "opens a quote and does not close it where the value ends. "
            'Put quotes around the whole value and double its own: "12"" pipe".',
        ) from None
    n_footer_rows = count_remarks(last_rows) if skip_footer is None else skip_footer
    if fault and n_rows_from_fault > n_footer_rows:
        raise fault
    as_text = layout._replace(n_lines_above=1, dtypes=[pl.String] * width)
    return parse(mended.getvalue().encode(), as_text)


def is_misfit(row: list[str], layout: Layout) -> bool:
    return bool("".join(row).strip()) if len(row) < layout.n_fields else layout.overflows(row)


def misfit(name: str, line: int, n_fields: int, layout: Layout) -> LineError:
    names = layout.header.names
    remedy = (
        f"Complete the line or remove it. For remarks at the end, use {option('skip_footer')}."
        if n_fields < layout.n_fields
        else f"Put quotes around values that hold {layout.separator!r}, or correct the layout "
        f"with {option('separator')} or {option('skip_rows')}."
    )
    first = "header" if any(names) else "first row"
    fault = f"has {counted(n_fields, 'field')}, but the {first} has {len(names)}. {remedy}"
    return LineError(name, line, fault)
