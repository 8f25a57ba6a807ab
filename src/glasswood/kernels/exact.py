"""The exact search of a large node, on a feature with more ranks than a histogram has bins.

The rows are sorted, and every change of rank is a candidate. Here the lanes of the Tally hold
sixteen successive candidates of the one feature, so that they too are scored at once.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from glasswood.kernels.channels import channel_of
from glasswood.kernels.criteria import Criterion
from glasswood.kernels.jit import helper
from glasswood.kernels.lanes import WIDTH, lane_numbers, splat
from glasswood.kernels.ledger import Ledger, Rows
from glasswood.kernels.limits import Limits
from glasswood.kernels.memory import store
from glasswood.kernels.ranks import MISSING, TOP_RANK, RankTable, Tile, rank_at
from glasswood.kernels.tally import Split, Tally, improve

MOST_DIGIT_BITS = 11
CANDIDATES_AT_ONCE = 64 * WIDTH
HALF = np.uint64(32)


class Sorter(NamedTuple):
    keys: NDArray[np.uint64]  # (2, bag + 1): a rank in the high half, and its row in the low
    starts: NDArray[np.uint32]  # (2**MOST_DIGIT_BITS,)
    so_far: NDArray[np.int32]  # (channels,): the amounts of the rows passed
    totals: NDArray[np.int32]  # (channels,)


@helper
def sort_rows(table: RankTable, feature: int, rows: Rows, sorter: Sorter) -> int:
    """A radix sort, on just the bits in which the ranks differ. Returns which keys hold it."""
    keys, least, greatest = sorter.keys[0], np.uint64(TOP_RANK), np.uint64(0)
    for position in range(np.uint64(len(rows))):
        rank = np.uint64(rank_at(table, feature, rows[position]))
        least, greatest = min(least, rank), max(greatest, rank)
        keys[position] = (rank << HALF) | np.uint64(rows[position])
    n_bits = bit_length(int(np.int64(greatest - least)))
    n_passes = -(-n_bits // min(MOST_DIGIT_BITS, bit_length(len(rows)) + 1))
    digit_bits = -(-n_bits // n_passes)
    starts, mask = sorter.starts[: 1 << digit_bits], np.uint64((1 << digit_bits) - 1)
    for turn in range(n_passes):
        source, target = sorter.keys[turn % 2, : len(rows)], sorter.keys[1 - turn % 2]
        shift, origin = HALF + np.uint64(turn * digit_bits), least << HALF
        for digit in range(len(starts)):
            starts[digit] = 0
        for key in source:
            starts[((key - origin) >> shift) & mask] += 1
        start = np.uint32(0)
        for digit in range(len(starts)):
            start, starts[digit] = np.uint32(start + starts[digit]), start
        for key in source:
            own_digit = ((key - origin) >> shift) & mask
            target[starts[own_digit]] = key
            starts[own_digit] += 1
    sorter.keys[n_passes % 2, len(rows)] = np.uint64(TOP_RANK) << HALF  # the last rank ends too
    return n_passes % 2


@helper
def bit_length(number: int) -> int:
    length = 1
    while number >> length:
        length += 1
    return length


@helper
def search_sorted(
    best: Split,
    criterion: Criterion,
    ledger: Ledger,
    tally: Tally,
    limits: Limits,
    sorter: Sorter,
    keys: NDArray[np.uint64],
    feature: int,
    n_channels: int,
    total_weight: int,
) -> Split:
    """The better of `best` and the best cut. `keys` are sorted, and `sorter.totals` are set."""
    size, so_far = len(keys) - 1, sorter.so_far
    tile = Tile(WIDTH, splat(feature), splat(0), splat(0), splat(0), splat(0))
    for channel in range(n_channels):
        so_far[channel] = 0
    count = weight = 0
    while keys[count] >> HALF == MISSING:
        weight += pass_row(criterion, ledger, keys[count], so_far)
        count += 1
    fill_lanes(tally, 0, MISSING, count, weight, so_far, n_channels)

    while count < size:
        slot = np.uint64(WIDTH)
        while count < size and slot < WIDTH + CANDIDATES_AT_ONCE:
            key = keys[np.uint64(count)]
            weight += pass_row(criterion, ledger, key, so_far)
            count += 1
            candidate, lane = slot // np.uint64(WIDTH), slot % np.uint64(WIDTH)
            tally.cuts[candidate, lane] = key >> HALF
            tally.counts[candidate, lane], tally.weights[candidate, lane] = count, weight
            for channel in range(np.uint64(n_channels)):
                tally.amounts[candidate * np.uint64(n_channels) + channel, lane] = so_far[channel]
            slot += np.uint64(keys[np.uint64(count)] >> HALF != key >> HALF)  # or written over
        last = -(-int(np.int64(slot)) // WIDTH)
        for spare in range(np.int64(slot), last * WIDTH):
            tally.counts[last - 1, spare % WIDTH] = 0  # too few for any leaf
        fill_lanes(tally, last, TOP_RANK, size, total_weight, sorter.totals, n_channels)
        best = improve(best, criterion, tally, tile, lane_numbers() >= 0, last, n_channels, limits)
    return best


@helper
def pass_row(
    criterion: Criterion, ledger: Ledger, key: np.uint64, so_far: NDArray[np.int32]
) -> int:
    """Add a row's amount, and return its weight."""
    row = int(np.uint32(key))
    so_far[np.uint64(channel_of(criterion, ledger, row))] += ledger.units[row]["amount"]
    return int(np.int64(ledger.units[row]["weight"]))


@helper
def fill_lanes(
    tally: Tally,
    candidate: int,
    cut: int,
    count: int,
    weight: int,
    amounts: NDArray[np.int32],
    n_channels: int,
) -> None:
    store(tally.cuts, candidate, splat(cut))
    store(tally.counts, candidate, splat(count))
    store(tally.weights, candidate, splat(weight))
    for channel in range(n_channels):
        store(tally.amounts, candidate * n_channels + channel, splat(amounts[channel]))
