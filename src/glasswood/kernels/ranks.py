"""The training table as the grower reads it: each value replaced by its rank.

Rank 0 is missing, and rank r is the r-th smallest distinct value of the feature, so nothing is
merged or rounded. A row packs its ranks into 32-bit words, each in as few bits as it needs. Most
rows then fit one cache line, and any sixteen features come out of it in three instructions.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from glasswood.kernels.jit import helper
from glasswood.kernels.lanes import WIDTH, Lanes, lane_numbers, where
from glasswood.kernels.memory import gather, gather_near, load, prefetch

MISSING = 0
TOP_RANK = 2**31 - 1
WORD_BITS = 32
NEAR_WORDS = 32


class RankTable(NamedTuple):
    words: NDArray[
        np.int32
    ]  # (rows * words_per_row + NEAR_WORDS,): a load may run past the last row
    words_per_row: int
    first_bits: NDArray[np.int32]  # (features,): where a feature starts within its row
    masks: NDArray[np.int32]  # (features,): as many ones as the feature has bits
    bases: NDArray[np.int32]  # (features,): the least rank, which is stored as zero
    values: NDArray[np.float64]  # each feature's distinct values, ascending, end to end
    first_values: NDArray[np.int64]  # (features + 1,): where a feature starts in `values`


class Tile(NamedTuple):
    """Up to sixteen features that are searched together, one to a lane."""

    size: int
    features: Lanes
    words: Lanes
    shifts: Lanes
    masks: Lanes  # zero in unused lanes, which so read as constant
    bases: Lanes


@helper
def make_tile(table: RankTable, features: NDArray[np.int32], start: int, end: int) -> Tile:
    """The first sixteen of features[start:end]."""
    size = min(WIDTH, end - start)
    chosen = load(features, start)
    first_bits = gather(table.first_bits, 0, chosen)
    masks = where(lane_numbers() < size, gather(table.masks, 0, chosen), 0)
    return Tile(
        size, chosen, first_bits >> 5, first_bits & 31, masks, gather(table.bases, 0, chosen)
    )


@helper
def read_ranks(table: RankTable, tile: Tile, row: int) -> Lanes:
    start = np.int64(row) * table.words_per_row
    if table.words_per_row <= 8:
        words = gather_near(table.words, start, tile.words, 8)
    elif table.words_per_row <= NEAR_WORDS:
        words = gather_near(table.words, start, tile.words, NEAR_WORDS)
    else:
        words = gather(table.words, start, tile.words)
    return ((words >> tile.shifts) & tile.masks) + tile.bases


@helper
def rank_at(table: RankTable, feature: int, row: int) -> int:
    first_bit = table.first_bits[feature]
    word = table.words[np.uint64(np.int64(row) * table.words_per_row + (first_bit >> 5))]
    return int(((word >> (first_bit & 31)) & table.masks[feature]) + table.bases[feature])


@helper
def is_cached(table: RankTable) -> bool:
    """Whether the table is so small that fetching ahead is wasted effort."""
    return len(table.words) <= 2**18


@helper
def prefetch_row(table: RankTable, row: int) -> None:
    start = np.int64(row) * table.words_per_row
    prefetch(table.words, start)
    if table.words_per_row > 8:
        prefetch(table.words, start + WIDTH)
        prefetch(table.words, start + table.words_per_row - 1)


@helper
def value_at(table: RankTable, feature: int, rank: int) -> float:
    value: float = table.values[table.first_values[feature] + rank - 1]
    return value
