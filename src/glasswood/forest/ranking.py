"""Building the RankTable that trees grow on."""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from glasswood.kernels.hashing import Block, sift, write_ranks
from glasswood.kernels.levels import N_PLACES
from glasswood.kernels.ranks import NEAR_WORDS, WORD_BITS, RankTable
from glasswood.threads import each

BLOCK_CELLS = 2**19
"""Features are sorted in blocks of about this many cells, to bound the extra memory."""

RECENT_VALUES = 2048
SLOTS_PER_SPAN = 2**16
CELLS_PER_SPAN = 2**24
"""A fraction of a second's work, so that Ctrl-C need not wait."""


class Distinct(NamedTuple):
    values: NDArray[np.float64]  # ascending within each feature, end to end
    counts: NDArray[np.int64]
    has_gaps: NDArray[np.bool_]


PLACES = Distinct(np.arange(float(N_PLACES)), np.array([N_PLACES]), np.array([False]))


def rank_table(features: NDArray[Any], n_threads: int, n_categories: int = 0) -> RankTable:
    """With room after the features for the places of some categories, which each tree writes."""
    n_rows, n_features = features.shape
    whole = as_block(features)
    share = -(-n_features // n_threads)
    width = max(1, min(BLOCK_CELLS // n_rows, share))

    def find(start: int) -> Distinct:
        return distinct(whole._replace(first_column=start), min(width, n_features - start))

    found = each(find, range(0, n_features, width), n_threads)
    found += [PLACES] * n_categories
    table = empty_table(Distinct(*map(np.concatenate, zip(*found, strict=True))), n_rows)
    del found
    sizes = hash_sizes(np.diff(table.first_values)[:n_features], n_rows)

    widest = min(CELLS_PER_SPAN // n_rows, share)

    def write(span: slice) -> None:
        slots = np.zeros((span.stop - span.start, sizes[span].max()), np.uint32)
        write_ranks(whole._replace(first_column=span.start), slots, table)

    each(write, whole_word_spans(table.first_bits[:n_features], sizes, widest), n_threads)
    return table


def as_block(features: NDArray[Any]) -> Block:
    n_rows, n_columns = features.shape
    row_step, column_step = (1, n_rows) if features.flags.f_contiguous else (n_columns, 1)
    cells = features.ravel("A")
    if not (cells.dtype.isnative and cells.flags.aligned) or cells.dtype.char in "eg":
        cells = cells.astype(np.float64)  # Numba has neither half nor long floats
    cells.flags.writeable = False
    return Block(cells, n_rows, row_step, column_step, first_column=0)


def distinct(block: Block, n_columns: int) -> Distinct:
    recent = np.full((n_columns, min(RECENT_VALUES, block.n_rows)), np.nan)
    sifted, lengths = np.empty((n_columns, block.n_rows)), np.zeros(n_columns, np.uint64)
    sift(block, recent, sifted, lengths)
    columns = sifted[:, : lengths.max()]
    columns.sort()
    is_new = ~np.isnan(columns)
    is_new[:, 1:] &= columns[:, 1:] != columns[:, :-1]
    return Distinct(columns[is_new], np.count_nonzero(is_new, axis=1), np.isnan(columns[:, -1]))


def empty_table(found: Distinct, n_rows: int) -> RankTable:
    bases = np.where(found.has_gaps, 0, 1).astype(np.int32)
    bits = np.maximum(1, bit_length(found.counts - bases))
    first_bits = lay_out(bits)
    words_per_row = int(first_bits[-1]) // WORD_BITS + 1
    return RankTable(
        words=np.zeros(n_rows * words_per_row + NEAR_WORDS, np.int32),
        words_per_row=words_per_row,
        first_bits=first_bits,
        masks=((1 << bits) - 1).astype(np.int32),
        bases=bases,
        values=found.values,
        first_values=np.concatenate([[0], np.cumsum(found.counts)]),
    )


def bit_length(numbers: NDArray[np.int64]) -> NDArray[np.int64]:
    return np.frexp(numbers)[1].astype(np.int64)


def lay_out(bits: NDArray[np.int64]) -> NDArray[np.int32]:
    """Where each feature starts in a row, such that none straddles two words."""
    first_bits, position = [], 0
    for needed in bits.tolist():
        if position % WORD_BITS + needed > WORD_BITS:
            position += -position % WORD_BITS
        first_bits.append(position)
        position += needed
    return np.array(first_bits, np.int32)


def hash_sizes(counts: NDArray[np.int64], n_rows: int) -> NDArray[np.int64]:
    """Small tables can afford to be nearly empty, which spares them mispredicted collisions."""
    return 1 << bit_length(np.maximum(2 * counts, np.minimum(15 * counts, min(2**14, 2 * n_rows))))


def whole_word_spans(
    first_bits: NDArray[np.int32], sizes: NDArray[np.int64], widest: int
) -> list[slice]:
    """Stretches of features whose hash tables fit the cache, and which share no word.

    Threads can therefore write them at the same time.
    """
    words = (first_bits // WORD_BITS).tolist()
    starts, largest = [0], 0
    for feature, size in enumerate(sizes.tolist()):
        largest = max(largest, size)
        width = feature + 1 - starts[-1]
        is_full = width > widest or width * largest > SLOTS_PER_SPAN
        if is_full and feature and words[feature] != words[feature - 1]:
            starts.append(feature)
            largest = size
    return [slice(*ends) for ends in pairwise([*starts, len(words)])]
