"""The search of a large node: rows are summed into bins, and the bins' edges are the candidates.

Bins cover the node's own range of ranks, so the cuts get finer as the tree gets deeper. Bin 0
takes the missing rows, bin 1 those below the range and the last bin those above it. The range
may therefore come from a sample, or be narrowed at will, and every row is still counted.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from glasswood.kernels.channels import channel_of
from glasswood.kernels.criteria import Criterion
from glasswood.kernels.jit import helper
from glasswood.kernels.lanes import (
    WIDTH,
    Lanes,
    highest,
    lane_numbers,
    maximum,
    minimum,
    reinterpret,
    splat,
    to_floats,
    where,
)
from glasswood.kernels.ledger import Ledger, Rows
from glasswood.kernels.memory import RECORD_SIZE, add_record, load, load_records, prefetch, store
from glasswood.kernels.ranks import (
    MISSING,
    NEAR_WORDS,
    TOP_RANK,
    RankTable,
    Tile,
    is_cached,
    prefetch_row,
    read_ranks,
)
from glasswood.kernels.tally import Tally

COARSEST, FINEST = 6, 8
"""The range is cut into at most 2**6 to 2**8 bins, as many as the node's size can pay for."""

MAX_BINS: int = 2**FINEST + 3
ROWS_PER_BIN = 4
EXACT_RANGE_ROWS, LONGEST_STEP = 256, 16
BATCH = 32
BIN_SIZE: int = WIDTH * RECORD_SIZE


class Bins(NamedTuple):
    low: Lanes  # the first rank of bin 2
    shift: Lanes  # a bin spans 2**shift ranks
    size: int  # how many bins there are


class Histogram(NamedTuple):
    records: NDArray[np.int32]  # flat (tiles, channels, bins, WIDTH, RECORD_SIZE)
    places: NDArray[np.uint32]  # (BATCH, WIDTH): the records that each row of a batch adds to


@helper
def present_range(table: RankTable, tile: Tile, rows: Rows, step: int) -> tuple[Lanes, Lanes]:
    """The least and greatest rank that is not missing, among one row in every `step`."""
    low, high = splat(TOP_RANK), splat(1)
    for first in range(0, len(rows), step):
        # Uneven steps, so that a feature that cycles, as hours do, cannot keep time with them.
        position = first + ((((first * 40503) & 65535) * step) >> 16)
        ranks = read_ranks(table, tile, rows[min(position, len(rows) - 1)])
        low, high = where(ranks > MISSING, minimum(low, ranks), low), maximum(high, ranks)
    return minimum(low, high), high


@helper
def no_bins() -> Bins:
    return Bins(splat(0), splat(0), 0)


@helper
def bins_over(low: Lanes, high: Lanes, resolution: int) -> Bins:
    excess = (high - low) >> resolution
    bit_length = (reinterpret(to_floats(excess)) >> 23) - 126  # the float's exponent
    shift = maximum(bit_length, 0)
    return Bins(low, shift, highest((high - low) >> shift) + 4)


@helper
def bins_for(table: RankTable, tile: Tile, rows: Rows, n_channels: int) -> Bins:
    step = min(1 + len(rows) // EXACT_RANGE_ROWS, LONGEST_STEP)
    low, high = present_range(table, tile, rows, step)
    if step > 1:  # a sample can miss rare values; with few values, none need be missed
        has_few = tile.masks < 2**COARSEST
        low, high = where(has_few, 1, low), where(has_few, tile.masks + tile.bases, high)
    resolution = COARSEST
    while resolution < FINEST and (2 * ROWS_PER_BIN * n_channels) << resolution <= len(rows):
        resolution += 1
    return bins_over(low, high, resolution)


@helper
def clear(histogram: Histogram, start: int, bins: Bins, n_channels: int) -> None:
    for position in range(start, start + bins.size * n_channels * BIN_SIZE, WIDTH):
        store(histogram.records, position, splat(0))


@helper
def add_rows(
    table: RankTable,
    criterion: Criterion,
    ledger: Ledger,
    histogram: Histogram,
    start: int,
    bins: Bins,
    tile: Tile,
    rows: Rows,
    n_channels: int,
    sign: int,
) -> None:
    """Add rows to the records from `start`, or with a sign of -1 take them out."""
    origin = bins.low - (splat(2) << bins.shift)
    lane_places = lane_numbers() * RECORD_SIZE + start
    for first in range(0, len(rows), BATCH):
        # Reading a whole batch before adding it lets the cache misses overlap.
        batch = rows[first : first + BATCH]
        if not is_cached(table) and table.words_per_row <= NEAR_WORDS:
            for row in rows[first + BATCH : first + 2 * BATCH]:
                prefetch_row(table, row)
                prefetch(ledger.units, row)
        for position in range(len(batch)):
            ranks = read_ranks(table, tile, batch[position])
            numbers = minimum(maximum((ranks - origin) >> bins.shift, 1), bins.size - 1)
            places = where(ranks > MISSING, numbers, 0) * BIN_SIZE + lane_places
            places += channel_of(criterion, ledger, batch[position]) * bins.size * BIN_SIZE
            store(histogram.places, position, places)
        for position in range(len(batch)):
            units = ledger.units[batch[position]]
            weight, amount = sign * units["weight"], sign * units["amount"]
            for index in range(tile.size):
                add_record(
                    histogram.records, histogram.places[position, index], weight, amount, sign
                )


@helper
def accumulate(histogram: Histogram, start: int, bins: Bins, n_channels: int, tally: Tally) -> int:
    """Fill the tally with running sums over the bins, and return its last candidate."""
    count = weight = splat(0)
    for number in range(bins.size):
        for channel in range(n_channels):
            position = number * n_channels + channel
            first = start + (channel * bins.size + number) * BIN_SIZE
            weights, amounts, counts = load_records(histogram.records, first)
            count += counts
            weight += weights
            if number > 0:
                amounts += load(tally.amounts, position - n_channels)
            store(tally.amounts, position, amounts)
        store(tally.counts, number, count)
        store(tally.weights, number, weight)
        store(tally.cuts, number, bins.low - 1 + (splat(number - 1) << bins.shift))
    last = bins.size - 1
    store(tally.cuts, 0, splat(MISSING))
    store(tally.cuts, last, splat(TOP_RANK))
    return last


@helper
def bin_of_row(tally: Tally, last: int, position: int) -> tuple[Lanes, Lanes]:
    """The ranks of the bin that holds the node's `position`-th row in each feature's order."""
    low, high = splat(1), splat(TOP_RANK)
    for number in range(1, last):
        cut, is_before = load(tally.cuts, number), load(tally.counts, number) < position
        low, high = where(is_before, cut + 1, low), where(is_before, high, minimum(high, cut))
    return low, high


@helper
def bins_beside(tally: Tally, last: int, cut: int) -> tuple[Lanes, Lanes]:
    """The ranks of the bins on either side of a cut."""
    low, high = splat(1), splat(TOP_RANK)
    for number in range(1, last):
        edge = load(tally.cuts, number)
        low, high = where(edge < cut, edge + 1, low), where(edge > cut, minimum(high, edge), high)
    return low, high
