"""Cutting the text of a CSV file between rows, without reading it from the start.

A line break may lie within quotes. But a parser that starts there soon falls into step, so a cut is
made in the middle of a run of rows that are all as wide as the table.
"""

import io
from collections.abc import Callable, Iterator
from itertools import accumulate
from typing import IO

from glasswood.data.reading.layout import Layout, split
from glasswood.data.reading.options import option
from glasswood.errors import InputError

RUN = 32
LOOK_AHEAD, LONGEST_LOOK = 1 << 16, 1 << 26
"""In bytes. It doubles for as long as no run is found."""


def ranges_of(
    file: IO[bytes], layout: Layout, size: int, name: str
) -> Iterator[tuple[int, int | None]]:
    """Where each stretch of about `size` bytes starts and ends. Only the seams are read."""
    start, place, look = 0, layout.offset + size, LOOK_AHEAD
    while file.seek(place) and len(window := file.read(look)) == look:
        if (cut := find_cut(window, layout)) is None:
            look = farther(look, size, name)
            continue
        yield start, place + cut
        start, place = place + cut, place + cut + size
    yield start, None


def stretches_of(
    head: bytes, read: Callable[[int], bytes], layout: Layout, size: int, name: str
) -> Iterator[tuple[bytes, bool]]:
    """The same for a stream, whose `head` is already read: each stretch, and if it is the last."""
    held, place, look = head, layout.offset + size, LOOK_AHEAD
    while len(held := held + read(max(0, place + look - len(held)))) >= place + look:
        if (cut := find_cut(held[place : place + look], layout)) is None:
            look = farther(look, size, name)
            continue
        yield held[: place + cut], False
        held, place = held[place + cut :], size
    yield held, True


def farther(look: int, size: int, name: str) -> int:
    if look > max(size, LONGEST_LOOK):
        raise InputError(
            f"{name} has {look / 1e6:.0f} MB without {RUN} rows together that are as wide as its "
            f"header. Check its layout with {option('separator')} or {option('skip_rows')}."
        )
    return 2 * look


def find_cut(window: bytes, layout: Layout) -> int | None:
    """Just after a row that has values."""
    lines = io.BytesIO(window).readlines()[:-1]
    texts = (line.decode("latin-1").replace("\r", " ") for line in lines)
    ends: list[int] = []  # of the rows in the run, as numbers of lines
    was_full = False
    for n_above, row in split(texts, layout.separator):
        if was_full:
            ends.append(n_above)
        if len(ends) == RUN:
            return list(accumulate(map(len, lines)))[ends[RUN // 2] - 1]
        is_filled = bool("".join(row).strip())
        was_full = is_filled and layout.n_fields <= len(row) and not layout.overflows(row)
        if is_filled and not was_full:
            ends.clear()
    return None
