"""Two faults that Polars passes over in silence, found by counting bytes.

It pads a short row with nulls, and it parses the code 00123 as the number 123. But full rows have a
known number of separators outside quotes, and each leading zero must turn up in a column of text.
"""

import numpy as np
import polars as pl
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]

BLOCK_BYTES = 1 << 18  # small enough to stay in the cache for several passes
QUOTE, COMMA, ZERO, COLON = b'",0:'
DATE_MARKS = b"-./:"


def count_separators(body: Bytes, separator: str) -> int:
    blocks = (body[start : start + BLOCK_BYTES] for start in range(0, len(body), BLOCK_BYTES))
    n_separators, is_quoted = 0, False
    for block in blocks:
        is_separator, is_quote = block == ord(separator), block == QUOTE
        if is_quoted or is_quote.any():
            inside = within_quotes(is_quote, is_quoted)
            is_separator &= ~inside
            is_quoted = bool(inside[-1])
        n_separators += int(np.count_nonzero(is_separator))
    return n_separators


def within_quotes(is_quote: NDArray[np.bool_], starts_within: bool) -> NDArray[np.bool_]:
    """The running parity of the quotes, worked out for eight bytes at a time."""
    bits = np.packbits(is_quote, bitorder="little")
    bits[0] ^= starts_within
    for shift in 1, 2, 4:
        bits ^= bits << shift
    bits[1:] ^= 255 * np.bitwise_xor.accumulate(bits[:-1] >> 7)
    return np.unpackbits(bits, count=len(is_quote), bitorder="little").view(np.bool_)


def count_leading_zeros(body: Bytes, separator: str) -> int:
    """How often a 0 and another digit start a word, other than a date or a time."""
    is_date_mark = np.isin(np.arange(256), list(DATE_MARKS.replace(separator.encode(), b"")))
    total = int(body[0] == ZERO and body[1:2].tobytes().isdigit())
    for start in range(0, len(body), BLOCK_BYTES):
        block = body[start : start + BLOCK_BYTES + 2]
        found = block[:-2] <= COMMA  # as are white space and quotes
        if ord(separator) > COMMA:
            found |= block[:-2] == ord(separator)
        found &= block[1:-1] == ZERO
        found &= block[2:] >= ZERO
        if separator != ":" and found.any():
            found[:-1] &= block[3:] != COLON  # far cheaper than looking at each time of day
        if found.any():
            zeros = start + 1 + np.flatnonzero(found)
            is_code = (body[zeros + 1] < ZERO + 10) & ~is_date_mark[
                body.take(zeros + 2, mode="clip")
            ]
            total += int(np.count_nonzero(is_code))
    return total


def hides_codes(n_leading_zeros: int, cells: pl.DataFrame, separator: str) -> bool:
    pattern = rf"(?:^|[\x00-,\x{ord(separator):02x}])0[0-9](?:[^{DATE_MARKS.decode()}]|$)"
    texts = [column for column in cells if column.dtype == pl.String] if n_leading_zeros else []
    for column in sorted(texts, key=lambda column: -count(column.head(1000), pattern)):
        if n_leading_zeros > 0:
            n_leading_zeros -= count(column, pattern)
    return n_leading_zeros > 0


def count(text: pl.Series, pattern: str) -> int:
    return int(text.str.count_matches(pattern).sum())
