"""Two faults that Polars passes over in silence, found by counting bytes.

It pads a short row with nulls, and it parses the code 00123 as the number 123. But full rows have a
known number of separators outside quotes, and each leading zero must turn up in a column of text.
"""

import numpy as np
import polars as pl
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]

BLOCK_BYTES = 1 << 17  # small enough to stay in the cache through several passes
QUOTE, ZERO = ord('"'), ord("0")
IS_DATE_MARK = np.isin(np.arange(256), list(b"-./:"))


def has_short_rows(body: Bytes, cells: pl.DataFrame, separator: str) -> bool:
    if not cells.to_series(-1).has_nulls():
        return False
    n_separators, is_quoted = 0, False
    for start in range(0, len(body), BLOCK_BYTES):
        block = body[start : start + BLOCK_BYTES]
        is_separator = block == ord(separator)
        n_separators += int(np.count_nonzero(is_separator))
        if len(quotes := np.flatnonzero(block == QUOTE)) or is_quoted:
            edges = np.concatenate([[0], quotes, [len(block)]])[1 - is_quoted :]
            before = np.searchsorted(np.flatnonzero(is_separator), edges)
            n_separators -= np.diff(before)[::2].sum()
            is_quoted ^= len(quotes) % 2 == 1
    return bool(n_separators != len(cells) * (cells.width - 1))


def count_leading_zeros(body: Bytes, separator: str) -> int:
    """How often a 0 and another digit follow a separator, a quote or white space."""
    total = 0
    for start in range(0, len(body), BLOCK_BYTES):
        block = body[start : start + BLOCK_BYTES + 2]
        before = block[:-2]
        found = (before == ord(separator)) | (before <= QUOTE)
        found &= block[1:-1] == ZERO
        found &= block[2:] - ZERO < 10
        if found.any():
            after = body.take(start + 3 + np.flatnonzero(found), mode="clip")
            total += int(np.count_nonzero(~IS_DATE_MARK[after]))
    return total


def hides_codes(n_leading_zeros: int, cells: pl.DataFrame, separator: str) -> bool:
    pattern = rf'(?:^|[\x00-"\x{ord(separator):02x}])0[0-9](?:[^-./:]|$)'
    texts = [column for column in cells if column.dtype == pl.String] if n_leading_zeros else []
    for column in sorted(texts, key=lambda column: -count(column.head(1000), pattern)):
        if n_leading_zeros > 0:
            n_leading_zeros -= count(column, pattern)
    return n_leading_zeros > 0


def count(text: pl.Series, pattern: str) -> int:
    return int(text.str.count_matches(pattern).sum())
