"""The exact search of a small node: every row is tried as the cut, against every row.

That is quadratic, but it needs no sort and has no branch to mispredict, and most nodes are small.
"""

import numpy as np

from glasswood.kernels.jit import helper
from glasswood.kernels.lanes import splat, where
from glasswood.kernels.ledger import Ledger, Rows
from glasswood.kernels.memory import load, store
from glasswood.kernels.ranks import MISSING, TOP_RANK, RankTable, Tile, read_ranks
from glasswood.kernels.tally import Tally

MAX_SWEEP = 128


@helper
def sweep_limit(n_channels: int, n_sorted: int) -> int:
    """The most rows for which a sweep beats a histogram, and the sorting of so many features."""
    return min(MAX_SWEEP, min(64, 24 + 8 * n_channels) + 6 * n_sorted)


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

    one = min(tile.size, 1)  # given a literal 1, LLVM spends two instructions on each count
    # Two candidates at a time share the loads. An odd one out is paired with a harmless spare.
    for first in range(0, last + 1, 2):
        second = first + 1
        first_cut, second_cut = load(tally.cuts, first), load(tally.cuts, second)
        first_count = second_count = first_weight = second_weight = splat(0)
        start = np.uint32(0)
        for channel in range(n_channels):
            first_amount = second_amount = splat(0)
            end = ledger.channel_ends[channel]
            for position in range(start, end):
                ranks, units = load(tally.cuts, position + 1), ledger.units[rows[position]]
                left = ranks <= first_cut
                first_count = where(left, first_count + one, first_count)
                first_weight = where(left, first_weight + units["weight"], first_weight)
                first_amount = where(left, first_amount + units["amount"], first_amount)
                left = ranks <= second_cut
                second_count = where(left, second_count + one, second_count)
                second_weight = where(left, second_weight + units["weight"], second_weight)
                second_amount = where(left, second_amount + units["amount"], second_amount)
            store(tally.amounts, first * n_channels + channel, first_amount)
            store(tally.amounts, second * n_channels + channel, second_amount)
            start = end
        store(tally.counts, first, first_count)
        store(tally.counts, second, second_count)
        store(tally.weights, first, first_weight)
        store(tally.weights, second, second_weight)
    return last
