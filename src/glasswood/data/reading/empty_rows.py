"""Where a CSV file has rows without any value, which reading it leaves out."""

import io
import re
from collections.abc import Iterator
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from glasswood.data.reading.decoding import as_utf8, decode
from glasswood.data.reading.layout import Layout, find_layout, split
from glasswood.data.reading.opening import WORKBOOK_MARKS, as_stored
from glasswood.data.reading.options import ReadOptions
from glasswood.data.reading.pieces import Lines, Piece
from glasswood.data.reading.sources import Content, fetch, is_path, unpack


def find_empty_rows(piece: Piece, options: ReadOptions) -> NDArray[np.bool_]:
    """A flag for each row below the header; or no flags, if no row is empty.

    `,,` is a row. A blank line is one only in a file of one column, where a gap looks just so.
    """
    content: Content = b""
    name, names = piece.name, None
    if isinstance(piece, Lines):
        content, names, options = piece.content(), piece.names, piece.within(options)
    elif isinstance(piece.source, bytes) or is_path(piece.source):
        packed = piece.source if isinstance(piece.source, bytes) else fetch(piece.source)
        content = unpack(packed, name, options.sheet)
    if not content or as_stored(content) or content[:4] in WORKBOOK_MARKS:
        return np.zeros(0, np.bool_)
    text, _ = as_utf8(content, name, options.encoding)
    layout = find_layout(text, name, options, (), names)
    empty = rb'[%b" \t\r]*(\n|(?<!\n)\Z)' % re.escape(layout.separator.encode())
    if not (re.match(empty, text) or re.search(b"\n" + empty, text)):
        return np.zeros(0, np.bool_)
    rows = rows_below_header(decode(text, name), layout, options.skip_rows or 0)
    if len(layout.dtypes) > 1:
        rows = (row for row in rows if (len(row) > 1 or any(row)) and row != layout.header.names)
    return np.fromiter((not any(row) for row in rows), np.bool_)


def rows_below_header(text: str, layout: Layout, n_skipped: int) -> Iterator[list[str]]:
    """The layout knows only where the first row with a value stands."""
    leading: list[list[str]] = []
    lines = islice(io.StringIO(text.removeprefix("\ufeff"), newline=None), n_skipped, None)
    for n_above, row in split(lines, layout.separator):
        cells = [cell.strip() for cell in row]
        if n_skipped + n_above >= layout.n_lines_above:
            yield from (*leading, cells)
        if any(cells):
            leading.clear()
        elif n_skipped + n_above < layout.n_lines_above:
            leading.append(cells)
