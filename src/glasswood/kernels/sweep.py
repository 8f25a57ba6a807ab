"""The exact search of a small node: every row is tried as the cut, against every row.

That is quadratic, but it needs no sort and has no branch to mispredict, and most nodes are small.
A random cut is tried in the same way, in a node of any size.
"""

from typing import NamedTuple

import numpy as np

from glasswood.kernels.jit import helper
from glasswood.kernels.lanes import Lanes, splat, where
from glasswood.kernels.ledger import Ledger, Rows
from glasswood.kernels.memory import load, store
from glasswood.kernels.ranks import MISSING, TOP_RANK, RankTable, Tile, read_ranks
from glasswood.kernels.tally import Tally

MAX_SWEEP = 128


class Sums(NamedTuple):
    """Of the rows to the left of a candidate."""

    count: Lanes
    weight: Lanes
    amount: Lanes  # of the present channel
    one: Lanes


@helper
def sweep_limit(n_channels: int, n_sorted: int) -> int:
    """The most rows for which a sweep beats a histogram, and the sorting of so many features."""
    return min(MAX_SWEEP, min(64, 24 + 8 * n_channels) + 6 * n_sorted)


@helper
def try_cuts(
    table: RankTable,
    ledger: Ledger,
    tally: Tally,
    tile: Tile,
    rows: Rows,
    n_channels: int,
    cuts: Lanes,
) -> int:
    """Fill the tally with one cut for each feature, and return its last candidate."""
    missing = left = whole = no_sums(tile)
    start = np.uint32(0)
    for channel in range(n_channels):
        missing, left, whole = anew(missing), anew(left), anew(whole)
        for position in range(start, ledger.channel_ends[channel]):
            ranks, units = read_ranks(table, tile, rows[position]), ledger.units[rows[position]]
            missing = with_row(missing, ranks <= MISSING, units)
            left = with_row(left, ranks <= cuts, units)
            whole = with_row(whole, ranks <= TOP_RANK, units)
        for candidate, sums in enumerate((missing, left, whole)):
            note(tally, candidate, channel, n_channels, sums)
        start = ledger.channel_ends[channel]
    for candidate, cut in enumerate((splat(MISSING), cuts, splat(TOP_RANK))):
        store(tally.cuts, candidate, cut)
    return 2


@helper
def sweep(
    table: RankTable, ledger: Ledger, tally: Tally, tile: Tile, rows: Rows, n_channels: int
) -> int:
    """Fill the tally, and return its last candidate."""
    for position in range(len(rows)):
        store(tally.cuts, position + 1, read_ranks(table, tile, rows[position]))
    last = len(rows) + 1
    store(tally.cuts, 0, splat(MISSING))
    store(tally.cuts, last, splat(TOP_RANK))

    # Two candidates at a time share the loads. An odd one out is paired with a harmless spare.
    for candidate in range(0, last + 1, 2):
        first_cut, second_cut = load(tally.cuts, candidate), load(tally.cuts, candidate + 1)
        first = second = no_sums(tile)
        start = np.uint32(0)
        for channel in range(n_channels):
            first, second = anew(first), anew(second)
            for position in range(start, ledger.channel_ends[channel]):
                ranks, units = load(tally.cuts, position + 1), ledger.units[rows[position]]
                first = with_row(first, ranks <= first_cut, units)
                second = with_row(second, ranks <= second_cut, units)
            note(tally, candidate, channel, n_channels, first)
            note(tally, candidate + 1, channel, n_channels, second)
            start = ledger.channel_ends[channel]
    return last


@helper
def no_sums(tile: Tile) -> Sums:
    # Given a literal 1, LLVM spends two instructions on each count.
    return Sums(splat(0), splat(0), splat(0), splat(min(tile.size, 1)))


@helper
def anew(sums: Sums) -> Sums:
    """For the next channel."""
    return Sums(sums.count, sums.weight, splat(0), sums.one)


@helper
def with_row(sums: Sums, is_left: Lanes, units: np.void) -> Sums:
    return Sums(
        where(is_left, sums.count + sums.one, sums.count),
        where(is_left, sums.weight + units["weight"], sums.weight),
        where(is_left, sums.amount + units["amount"], sums.amount),
        sums.one,
    )


@helper
def note(tally: Tally, candidate: int, channel: int, n_channels: int, sums: Sums) -> None:
    store(tally.amounts, candidate * n_channels + channel, sums.amount)
    store(tally.counts, candidate, sums.count)
    store(tally.weights, candidate, sums.weight)
