"""A tile's candidate cuts with the sums to their left, and the choice among them.

Every way of searching ends in a Tally, so gains, leaf sizes and missing values are handled here
alone. Candidate 0 holds the missing rows, which the others include; the last holds every row.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from glasswood.kernels.criteria import Criterion, channel_gain, total_gain
from glasswood.kernels.jit import helper
from glasswood.kernels.lanes import (
    Lanes,
    count_true,
    first_true,
    highest,
    lane,
    maximum,
    splat,
    to_floats,
    where,
)
from glasswood.kernels.limits import Limits, allows
from glasswood.kernels.memory import load, store
from glasswood.kernels.ranks import Tile


class Tally(NamedTuple):
    cuts: NDArray[np.int32]  # (candidates, WIDTH): ranks up to this one go left
    counts: NDArray[np.int32]  # (candidates, WIDTH)
    allowed: NDArray[np.int32]  # the same, with 0 for a cut that strict limits forbid
    weights: NDArray[np.int32]  # (candidates, WIDTH)
    amounts: NDArray[np.int32]  # (candidates * channels, WIDTH)


class Split(NamedTuple):
    gain: float
    feature: int
    cut: int
    missing_goes_right: bool
    left_size: int
    weight: int  # the node's, in the units that the gain was measured in


@helper
def no_split() -> Split:
    return Split(-1.0, -1, 0, False, 0, 0)


@helper
def varying_lanes(tally: Tally, last: int) -> Lanes:
    """The lanes in which some candidate parts the rows."""
    size = load(tally.counts, last)
    largest_part = splat(0)
    for candidate in range(last):
        count = load(tally.counts, candidate)
        largest_part = where(count < size, maximum(largest_part, count), largest_part)
    return largest_part > 0


@helper
def improve(
    best: Split,
    criterion: Criterion,
    tally: Tally,
    tile: Tile,
    eligible: Lanes,
    last: int,
    n_channels: int,
    limits: Limits,
) -> Split:
    """The better of `best` and the best cut on an eligible lane. Ties go to the earlier one."""
    missing, size = load(tally.counts, 0), load(tally.counts, last)
    has_gaps = count_true(eligible & (missing > 0) & (missing < size)) > 0
    for missing_goes_right in range(2 if has_gaps else 1):
        gains, candidates = best_in_each_lane(
            criterion, tally, tile, last, n_channels, limits, missing_goes_right
        )
        gains = where(eligible, gains, -1.0)
        gain = highest(gains)
        if gain > best.gain:
            winner = first_true(gains == gain)
            candidate, n_missing = lane(candidates, winner), tally.counts[0, winner]
            left_size = tally.counts[candidate, winner] - n_missing * missing_goes_right
            # With none to learn from, missing values will follow the larger child.
            right_is_larger = 2 * left_size <= tally.counts[last, winner]
            best = Split(
                float(np.float64(gain)),
                int(np.int64(lane(tile.features, winner))),
                int(np.int64(tally.cuts[candidate, winner])),
                missing_goes_right == 1 if n_missing else right_is_larger,
                left_size,
                int(np.int64(tally.weights[last, winner])),
            )
    return best


@helper
def best_in_each_lane(
    criterion: Criterion,
    tally: Tally,
    tile: Tile,
    last: int,
    n_channels: int,
    limits: Limits,
    missing_goes_right: int,
) -> tuple[Lanes, Lanes]:
    """Each lane's best gain, or -1 if no cut is within the limits, and its candidate."""
    moved = splat(-missing_goes_right)  # all ones, to take the missing rows out of the left side
    moved_count, moved_weight = load(tally.counts, 0) & moved, load(tally.weights, 0) & moved
    # A threshold needs some present value on its left, so missing rows stand alone on the right.
    fewest = maximum(moved_count + limits.min_leaf, load(tally.counts, 0) + 1)
    most = load(tally.counts, last) + moved_count - limits.min_leaf
    weight = load(tally.weights, last)

    counts = tally.counts
    if limits.are_strict:
        strike_out(tally, tile, last, n_channels, limits, moved)
        counts = tally.allowed

    gains, candidates = splat(-1.0), splat(0)
    for candidate in range(1, last + missing_goes_right):
        left_units = load(tally.weights, candidate) - moved_weight
        left_weight, right_weight = to_floats(left_units), to_floats(weight - left_units)
        parts = splat(0.0)
        for channel in range(n_channels):
            left = load(tally.amounts, candidate * n_channels + channel)
            left = left - (load(tally.amounts, channel) & moved)
            right = load(tally.amounts, last * n_channels + channel) - left
            parts += channel_gain(
                criterion, to_floats(left), to_floats(right), left_weight, right_weight
            )
        gain = total_gain(criterion, parts, left_weight, right_weight)
        count = load(counts, candidate)
        better = (count >= fewest) & (count <= most) & (gain > gains)
        gains, candidates = where(better, gain, gains), where(better, candidate, candidates)
    return gains, candidates


@helper
def strike_out(
    tally: Tally, tile: Tile, last: int, n_channels: int, limits: Limits, moved: Lanes
) -> None:
    """A pass of its own, so that the usual search pays nothing for it."""
    channel = n_channels - 1
    for candidate in range(1, last + 1):
        units = load(tally.weights, candidate) - (load(tally.weights, 0) & moved)
        left = load(tally.amounts, candidate * n_channels + channel)
        left = left - (load(tally.amounts, channel) & moved)
        right = load(tally.amounts, last * n_channels + channel) - left
        is_allowed = allows(limits, tile, left, right, units, load(tally.weights, last) - units)
        store(tally.allowed, candidate, where(is_allowed, load(tally.counts, candidate), 0))
