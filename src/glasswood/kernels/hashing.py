"""Turning values into ranks by hashing, which costs the same whatever the number of values."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from glasswood.kernels.jit import helper, kernel
from glasswood.kernels.memory import prefetch
from glasswood.kernels.ranks import MISSING, RankTable

GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)
ONE, HALF = np.uint64(1), np.uint64(32)
CACHED_SLOTS = 2**16
LOOK_AHEAD = 8
ROWS_AT_ONCE = 64


class Block(NamedTuple):
    """Neighbouring columns of a matrix in either memory order, so that one kernel serves both."""

    cells: NDArray[Any]  # flat and read-only
    n_rows: int
    row_step: int
    column_step: int
    first_column: int


@helper
def cell(block: Block, row: int, column: int) -> float:
    place = row * block.row_step + (block.first_column + column) * block.column_step
    return float(np.float64(block.cells[np.uint64(place)])) + 0.0  # turns -0.0 into 0.0


@helper
def prefetch_cells(block: Block, row: int, n_columns: int) -> None:
    if block.column_step == 1 and row < block.n_rows:
        first = row * block.row_step + block.first_column
        for column in range(0, n_columns + 7, 8):
            prefetch(block.cells, first + min(column, n_columns - 1))


@helper
def slot_of(value: float, size: int) -> np.uint64:
    bits = np.float64(value).view(np.uint64)
    mixed = ((bits ^ (bits >> HALF)) * GOLDEN_RATIO) >> HALF
    return (mixed * np.uint64(size)) >> HALF


@kernel
def sift(
    block: Block,
    recent: NDArray[np.float64],
    sifted: NDArray[np.float64],
    counts: NDArray[np.uint64],
) -> None:
    """Copy each column into a row of `sifted`, less most repeats, to shorten the sort to come.

    `recent`, all NaN, is a small cache of values per column. `counts`, all zero, gets the lengths.
    """
    n_columns, size = recent.shape
    for row in range(block.n_rows):
        prefetch_cells(block, row + LOOK_AHEAD, n_columns)
        for column in range(n_columns):
            value = cell(block, row, column)
            slot = slot_of(value, size)
            sifted[column, counts[column]] = value
            counts[column] += np.uint64(recent[column, slot] != value)
            recent[column, slot] = value
    longest = 0
    for column in range(n_columns):
        longest = max(longest, int(np.int64(counts[column])))
    for column in range(n_columns):
        for position in range(np.int64(counts[column]), longest):
            sifted[column, position] = sifted[column, 0]


@kernel
def write_ranks(block: Block, slots: NDArray[np.uint32], table: RankTable) -> None:
    """Write the block's ranks into the zeroed `table.words`.

    `slots`, all zero, is a hash table per column from value to rank. Its size is a power of two.
    """
    n_columns, size = slots.shape
    starts = table.first_values[block.first_column :]
    for column in range(n_columns):
        index_values(table.values[starts[column] : starts[column + 1]], slots[column])

    # A few rows at a time keep their cache lines, while a feature's facts stay in registers.
    for first_row in range(0, block.n_rows, ROWS_AT_ONCE):
        end_row = min(first_row + ROWS_AT_ONCE, block.n_rows)
        for column in range(n_columns):
            feature = block.first_column + column
            first_bit, base = table.first_bits[feature], table.bases[feature]
            values, ranks = table.values[starts[column] :], slots[column]
            if size > CACHED_SLOTS:
                for row in range(first_row, end_row):
                    prefetch(values, ranks[slot_of(cell(block, row, column), size)])
            for row in range(first_row, end_row):
                value = cell(block, row, column)
                if not np.isnan(value):
                    word = np.uint64(row * table.words_per_row + (first_bit >> 5))
                    table.words[word] |= (rank_of(value, values, ranks) - base) << (first_bit & 31)


@helper
def next_slot(slot: np.uint64, size: int) -> np.uint64:
    return (slot + ONE) & np.uint64(size - 1)


@helper
def index_values(values: NDArray[np.float64], slots: NDArray[np.uint32]) -> None:
    for position in range(len(values)):
        prefetch(
            slots, slot_of(values[min(position + 2 * LOOK_AHEAD, len(values) - 1)], len(slots))
        )
        slot = slot_of(values[position], len(slots))
        while slots[slot] != MISSING:
            slot = next_slot(slot, len(slots))
        slots[slot] = position + 1


@helper
def rank_of(value: float, values: NDArray[np.float64], slots: NDArray[np.uint32]) -> int:
    slot = slot_of(value, len(slots))
    while values[slots[slot] - ONE] != value:
        slot = next_slot(slot, len(slots))
    return int(np.int64(slots[slot]))
