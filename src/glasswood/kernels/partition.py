"""Carrying out a split: moving the rows, and turning the cut into a threshold."""

import numpy as np

from glasswood.kernels.jit import helper
from glasswood.kernels.ledger import Rows
from glasswood.kernels.memory import prefetch
from glasswood.kernels.ranks import MISSING, RankTable, is_cached, value_at
from glasswood.kernels.tally import Split

LOOK_AHEAD = np.uint64(32)


@helper
def partition(table: RankTable, split: Split, rows: Rows, spare: Rows) -> float:
    """Put the left rows first, keeping each side in order, and return the threshold."""
    first_bit = table.first_bits[split.feature]
    words, stride = table.words[first_bit >> 5 :], np.uint64(table.words_per_row)
    shift, mask = np.uint64(first_bit & 31), np.uint64(table.masks[split.feature])
    # Counted without sign from just above the cut, the ranks on the left wrap round to the top.
    origin = np.uint64(split.cut + 1 - table.bases[split.feature])
    least_left = np.uint64(MISSING + split.missing_goes_right - split.cut - 1)
    nearest_above, nearest_below = np.uint64(-1), np.uint64(0)

    n_right, last = np.uint64(0), np.uint64(len(rows) - 1)
    for position in range(np.uint64(len(rows))):
        row = rows[position]
        if not is_cached(table):
            prefetch(words, rows[min(position + LOOK_AHEAD, last)] * stride)
        distance = ((np.uint64(np.uint32(words[row * stride])) >> shift) & mask) - origin
        nearest_above, nearest_below = min(nearest_above, distance), max(nearest_below, distance)
        rows[position - n_right] = spare[n_right] = row  # a branch would be a coin toss
        n_right += np.uint64(distance < least_left)
    right = rows[len(rows) - np.int64(n_right) :]
    for position in range(len(right)):
        right[position] = spare[position]

    if np.int64(nearest_above) < 0:
        return np.inf  # only missing rows go right
    low = value_at(table, split.feature, split.cut + 1 + int(np.int64(nearest_below)))
    high = value_at(table, split.feature, split.cut + 1 + int(np.int64(nearest_above)))
    middle = low / 2 + high / 2
    return middle if low <= middle < high else low  # neighbouring floats have none between them
