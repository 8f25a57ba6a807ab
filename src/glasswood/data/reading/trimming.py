"""From the cells below a header to named columns, less what is not data."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from glasswood.data.reading.header import Header, distinct_names
from glasswood.data.reading.options import ReadOptions, option
from glasswood.data.reading.table import Table
from glasswood.errors import listing
from glasswood.tallies import counting
from glasswood.wording import counted

TOTAL = re.compile(r"((grand )?totals?|sum):?", re.IGNORECASE)
REMARK = re.compile(r"^#|^```|^\(\d+ rows?( affected)?\)$")
MOST_REMARKS = 10


def trim(cells: pl.DataFrame, header: Header, options: ReadOptions) -> Table:
    table = Table(cells, notes=list(header.notes), decisions=list(header.decisions))
    is_empty = are_empty_rows(cells)
    if is_empty is not None:
        table.frame = cells.filter(~is_empty)
        table.n_rows_lost = int(np.trim_zeros(~is_empty.to_numpy(), "b").size) - len(table.frame)
        table.decisions.append(counting("Skipped", int(is_empty.sum()), "empty row", "."))
    drop_footer(table, cells.tail(2 * MOST_REMARKS), options)
    drop_repeated_headers(table, header.names)
    name_columns(table, header.names)
    return table


def are_empty_rows(cells: pl.DataFrame) -> pl.Series | None:
    """A mask, unless no row is empty. One full column tells that, and numbers do so fastest."""
    is_empty = None
    for at in np.argsort([dtype == pl.String for dtype in cells.dtypes], kind="stable"):
        column = cells.to_series(int(at))
        is_blank = column.is_null()
        if column.dtype == pl.String:
            is_blank |= column.str.strip_chars() == ""
        is_empty = is_blank if is_empty is None else is_empty & is_blank
        if not is_empty.any():
            return None
    return is_empty


def count_remarks(last_rows: Sequence[Sequence[Any]]) -> int:
    """How many of the filled rows at the end are comments, or lines of prose after an empty row."""
    n_prose = n_remarks = 0
    for row in reversed(last_rows):
        if not (cells := filled_cells(row)):
            n_remarks = n_prose
        elif cells == filled_cells(row[:1]) and len(row) > 1 and re.search("[ :#`]", cells[0]):
            n_prose += 1
            n_remarks += n_remarks == n_prose - 1 and bool(REMARK.search(cells[0]))
        else:
            return n_remarks
    return 0


def filled_cells(row: Sequence[Any]) -> list[str]:
    return [text for cell in row if cell is not None and (text := str(cell).strip())]


def drop_footer(table: Table, tail: pl.DataFrame, options: ReadOptions) -> None:
    frame, n_rows = table.frame, options.skip_footer
    if n_rows is None:
        n_rows = count_remarks(tail.rows()) if tail.dtypes[0] == pl.String else 0
        if n_rows := n_rows + ends_in_totals(frame.head(len(frame) - n_rows)):
            table.notes.append(
                f"Left out {counted(n_rows, 'row')} of totals or remarks at the end, from "
                f"{filled_cells(frame.row(-n_rows))[0][:60]!r}. "
                f"To keep every row, set {option('skip_footer')} to 0."
            )
    table.frame = frame.head(max(0, len(frame) - n_rows)) if n_rows else frame


def ends_in_totals(frame: pl.DataFrame) -> bool:
    """Read as data, a spreadsheet's sums would be an outlier in every column."""
    if len(frame) < 3 or frame.width < 2:
        return False
    labels = next(column for column in frame if filled_cells([column[-1]]))
    return bool(TOTAL.fullmatch(str(labels[-1]).strip())) and labels[-1] not in labels[:-1]


def drop_repeated_headers(table: Table, names: Sequence[str]) -> None:
    """Files joined end to end bring their headers along."""
    frame = table.frame
    if len(names) < 2 or not any(names) or set(frame.dtypes) != {pl.String}:
        return
    is_header = pl.repeat(True, len(frame), eager=True)
    for column, name in zip(frame.iter_columns(), names, strict=False):
        is_header &= column.fill_null("").str.strip_chars() == name
        if not is_header.any():
            return
    table.frame = frame.filter(~is_header)
    table.notes.append(counting("Left out", int(is_header.sum()), "repeat", "of the header."))


def name_columns(table: Table, given: Sequence[str]) -> None:
    given = [*given, *[""] * (table.frame.width - len(given))]
    columns = table.frame.get_columns()
    kept = [at for at, name in enumerate(given) if name or has_values(columns[at])]
    if n_dropped := len(columns) - len(kept):
        table.decisions.append(f"Skipped {counted(n_dropped, 'empty column')} with no name.")
    names = distinct_names(given)
    if any(given) and (made := [names[at] for at in kept if names[at] != given[at]]):
        table.decisions.append(f"Blank or repeated names became {listing(made, most=6)}.")
    if n_dropped:
        table.frame = table.frame[:, kept]
    table.frame.columns = [names[at] for at in kept]


def has_values(column: pl.Series) -> bool:
    filled = column.drop_nulls()
    return len(filled) > 0 and (column.dtype != pl.String or (filled.str.strip_chars() != "").any())
