"""The random choices inside a tree, from one 64-bit state that the tree's seed starts."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from glasswood.kernels.jit import helper
from glasswood.kernels.lanes import Lanes, lane, lane_numbers, splat, where
from glasswood.kernels.ranks import RankTable, Tile, value_at

State: TypeAlias = NDArray[np.uint64]  # (1,)

# Knuth's linear congruential generator for MMIX. Only its high bits, the good ones, are used.
MULTIPLIER = np.uint64(6364136223846793005)
INCREMENT = np.uint64(1442695040888963407)


@helper
def random_below(state: State, limit: int) -> int:
    state[0] = state[0] * MULTIPLIER + INCREMENT
    return int((np.int64(state[0] >> np.uint64(32)) * limit) >> 32)


@helper
def draw_features(
    state: State, features: NDArray[np.int32], start: int, end: int, count: int, blanks: int
) -> int:
    """Draw `count` times from features[start:end] and some blanks, without replacement.

    The features drawn move to the front of that stretch, in random order; returns where they end.
    Blanks stand for features known to be constant, which use up draws as in scikit-learn.
    """
    for _ in range(count):
        pick = random_below(state, blanks + end - start)
        is_blank = pick < blanks
        other = start + max(pick - blanks, 0)
        features[start], features[other] = features[other], features[start]
        blanks -= is_blank
        start += 1 - is_blank
    return start


@helper
def draw_cuts(state: State, table: RankTable, tile: Tile, low: Lanes, high: Lanes) -> Lanes:
    """For each feature, the last rank under a value drawn evenly between those of two ranks."""
    cuts = splat(0)
    for index in range(tile.size):
        feature = lane(tile.features, index)
        below, above = int(np.int64(lane(low, index))), int(np.int64(lane(high, index)))
        if below < above:
            share = (random_below(state, 2**30) + 0.5) / 2**30
            least, greatest = value_at(table, feature, below), value_at(table, feature, above)
            drawn = least * (1 - share) + greatest * share
            size = above - below
            while size > 1:  # with no branch on the values, so that the features' searches overlap
                half = size >> 1
                below += half * (value_at(table, feature, below + half) <= drawn)
                size -= half
        cuts = where(lane_numbers() == index, below, cuts)
    return cuts
