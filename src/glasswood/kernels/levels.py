"""Putting the levels of categories in order, afresh for each tree and from its own rows alone.

A level's *place* grows with the mean outcome of its rows, so one cut on places parts any levels
that do well from any that do badly. A *slot* is a level's number among those of all categories.

In a small level, a row's own outcome would show through its place, and the tree would learn to
read it there. So such a level's rows are dealt into folds, and each fold is placed by the others.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from glasswood.kernels.batch import Batch, count_draws
from glasswood.kernels.jit import helper, kernel
from glasswood.kernels.ledger import Rows
from glasswood.kernels.ranks import RankTable
from glasswood.kernels.workspace import Workspace

N_PLACES = 255
N_FOLDS = 5

FOLD = np.dtype([("weight", np.float64), ("total", np.float64)], align=True)


class Levels(NamedTuple):
    slots: NDArray[np.uint32]  # (rows, categories)
    first_slots: NDArray[np.int64]  # (categories + 1,)
    outcomes: NDArray[np.float64]  # (rows, dimensions): centred on zero
    doubts: NDArray[np.float64]  # (categories,): imagined rows of outcome zero in every level
    large_sizes: NDArray[np.float64]  # (categories,): from which a level is not dealt into folds


class Placing(NamedTuple):
    """One tree's scratch memory, which starts at zero, and its result."""

    sizes: NDArray[np.uint32]  # (slots,)
    folds: NDArray[np.void]  # (slots, N_FOLDS) of FOLD
    fold_places: NDArray[np.uint8]  # (slots, N_FOLDS)
    places: NDArray[np.uint8]  # (slots,): for the rows to be predicted


def make_placing(n_slots: int) -> Placing:
    return Placing(
        np.zeros(n_slots, np.uint32),
        np.zeros((n_slots, N_FOLDS), FOLD),
        np.zeros((n_slots, N_FOLDS), np.uint8),
        np.zeros(n_slots, np.uint8),
    )


@kernel
def place_levels(
    table: RankTable,
    levels: Levels,
    directions: NDArray[np.float64],
    batch: Batch,
    work: Workspace,
    placing: Placing,
) -> None:
    """Place the levels for a batch of one tree, and write its rows' places as the last features.

    `directions`, (categories, dimensions), turns an outcome into the number that is averaged.
    """
    rows = work.spare_rows[: count_draws(batch.draws[0], batch.weights, work)]
    mean_weight = deal(levels, directions, rows, work.ledger.weights, placing) / len(rows)
    for category in range(len(levels.doubts)):
        for slot in range(levels.first_slots[category], levels.first_slots[category + 1]):
            is_large = placing.sizes[slot] >= levels.large_sizes[category]
            place_level(placing, slot, levels.doubts[category] * mean_weight, is_large)
    write_places(table, levels, rows, placing)


@helper
def deal(
    levels: Levels,
    directions: NDArray[np.float64],
    rows: Rows,
    weights: NDArray[np.float64],
    placing: Placing,
) -> float:
    """Add each row to the next fold of each of its levels. Returns the rows' weight."""
    total = 0.0
    for row in rows:
        total += weights[row]
        for category in range(len(directions)):
            score = 0.0
            for dimension in range(directions.shape[1]):
                score += levels.outcomes[row, dimension] * directions[category, dimension]
            slot = levels.slots[row, category]
            fold = placing.folds[slot, next_fold(placing, slot)]
            fold["weight"] += weights[row]
            fold["total"] += weights[row] * score
    return total


@helper
def next_fold(placing: Placing, slot: int) -> np.uint64:
    turn = np.uint64(placing.sizes[slot])
    placing.sizes[slot] += 1
    return turn % np.uint64(N_FOLDS)


@helper
def place_level(placing: Placing, slot: int, doubt: float, is_large: bool) -> None:
    weight = total = 0.0
    for fold in placing.folds[slot]:
        weight, total = weight + fold["weight"], total + fold["total"]
    placing.places[slot] = place_of(total, weight + doubt)
    for number in range(N_FOLDS):
        fold = placing.folds[slot, number]
        placing.fold_places[slot, number] = (
            placing.places[slot]
            if is_large
            else place_of(total - fold["total"], weight - fold["weight"] + doubt)
        )
    placing.sizes[slot] = 0  # so that the rows can be dealt again, to the same folds


@helper
def place_of(total: float, weight: float) -> int:
    """A mean of about unit size, squeezed into a byte so that no outlier crowds out the rest."""
    squeezed = total / (weight + abs(total)) if weight > 0 else 0.0
    return int(np.rint((1 + squeezed) * (N_PLACES // 2)))


@helper
def write_places(table: RankTable, levels: Levels, rows: Rows, placing: Placing) -> None:
    n_categories = len(levels.doubts)
    first_bits = table.first_bits[len(table.first_bits) - n_categories :]
    for row in rows:
        words = table.words[np.int64(row) * table.words_per_row :]
        for category in range(n_categories):
            slot = levels.slots[row, category]
            place = placing.fold_places[slot, next_fold(placing, slot)]
            word, shift = np.uint64(first_bits[category] >> 5), first_bits[category] & 31
            words[word] = (words[word] & ~(0xFF << shift)) | (np.int64(place) << shift)
