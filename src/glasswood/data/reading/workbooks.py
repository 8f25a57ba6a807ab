"""Reading one sheet of a workbook."""

from contextlib import suppress
from typing import Any

import fastexcel
import polars as pl

from glasswood.data.reading.header import Head, find_header
from glasswood.data.reading.options import ReadOptions, option
from glasswood.data.reading.table import Table
from glasswood.data.reading.trimming import trim
from glasswood.errors import InputError, listing

HEAD_ROWS = 200
DAY_ZERO = "1899-12-31 "  # the date that comes with a bare time of day


def read_workbook(content: bytes, name: str, options: ReadOptions) -> Table:
    try:
        book = fastexcel.read_excel(content)
        sheet, others = choose_sheet(book, name, options.sheet)
        cells = read_cells(book, sheet, options.decimal).slice(options.skip_rows or 0)
    except fastexcel.FastExcelError as error:
        reason = str(error).partition("\n")[0]
        raise InputError(
            f"Cannot read {name} as a workbook ({reason}). Save it again, with no password."
        ) from None
    filled = cells.with_row_index().filter(
        pl.any_horizontal(False, pl.col(pl.String).is_not_null())
    )
    if filled.is_empty():
        raise InputError(f"Sheet {sheet!r} of {name} is empty.")
    head = filled.head(HEAD_ROWS)
    header = find_header(Head(head.drop("index").fill_null("").rows()), options)
    start = [*head["index"], len(cells)][header.first_data_row]
    table = trim(cells.slice(start), header, options)
    table.marks = {"."}
    table.decisions.insert(0, f"Sheet {sheet!r} of a workbook.")
    if others:
        table.notes.append(
            f"Read sheet {sheet!r}, and not {listing(others, 'or')}. Choose with {option('sheet')}."
        )
    return table


def choose_sheet(
    book: fastexcel.ExcelReader, name: str, wanted: str | int | None
) -> tuple[str, list[str]]:
    """By default the first that looks like a table, with the others that were passed over."""
    names = book.sheet_names
    if wanted is None:
        sizes = sizes_of_sheets(book) if len(names) > 1 else {}
        first, *others = sorted(sizes, key=lambda sheet: sizes[sheet] < 2) or names[:1]
        return first, others
    numbered = {str(number): sheet for number, sheet in enumerate(names, start=1)}
    if (sheet := wanted if wanted in names else numbered.get(str(wanted))) is None:
        raise InputError(f"{name} has no sheet {wanted!r}. Its sheets are {listing(names)}.")
    return str(sheet), []


def sizes_of_sheets(book: fastexcel.ExcelReader) -> dict[str, int]:
    """The shorter side of each sheet that is neither empty nor hidden."""
    sizes = {}
    for name in book.sheet_names:
        with suppress(fastexcel.FastExcelError):  # a sheet may hold a chart alone
            sheet = book.load_sheet(name, header_row=None, dtypes="string")
            if sheet.height and sheet.visible == "visible":
                sizes[name] = min(sheet.height, sheet.width)
    return sizes


def read_cells(book: fastexcel.ExcelReader, sheet: str, decimal: str | None) -> pl.DataFrame:
    """Every cell as text, so that a sheet is typed by the same rules as a CSV file."""

    def cells_as(dtype: Any) -> pl.DataFrame:
        return pl.DataFrame(book.load_sheet(sheet, header_row=None, skip_rows=0, dtypes=dtype))

    columns = list(map(in_full, cells_as("string"), cells_as("float")))
    if decimal == ",":
        # Cells that hold real numbers, which alone can be booleans, must keep their meaning.
        columns = [
            text.zip_with(truths.is_null(), text.str.replace(".", ",", literal=True))
            for text, truths in zip(columns, cells_as("boolean"), strict=True)
        ]
    return pl.DataFrame(columns)


def in_full(text: pl.Series, numbers: pl.Series) -> pl.Series:
    """As text, fastexcel rounds numbers to nine decimals."""
    is_rounded = (text.cast(pl.Float64, strict=False) != numbers).fill_null(False)
    text = numbers.cast(pl.String).zip_with(is_rounded, text)
    return text.str.strip_chars().str.strip_prefix(DAY_ZERO).replace("", None)
