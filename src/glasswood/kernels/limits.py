"""What a cut must satisfy: leaf sizes, and on request leaf weights and monotonic constraints.

For the last, every node has bounds. A split on a constrained feature gives its children the two
halves of its own, so no leaf on its lower side can exceed any on its upper side. A leaf that
other features have led outside its bounds is moved to the nearer one.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from glasswood.kernels.jit import helper
from glasswood.kernels.lanes import Lanes, maximum, minimum, to_floats
from glasswood.kernels.ledger import Gauge
from glasswood.kernels.memory import gather
from glasswood.kernels.ranks import TOP_RANK, Tile


class Limits(NamedTuple):
    """One node's, in its units."""

    min_leaf: int
    are_strict: bool  # whether the rest apply
    min_weight: int
    low: float
    high: float
    signs: NDArray[np.int32]  # (features,): 1 or -1 if the mean must rise or fall; or empty


@helper
def in_units(
    limits: Limits, gauge: Gauge, min_weight: float, bounds: NDArray[np.float64]
) -> Limits:
    slack = 1 - 1e-12  # so that a side of exactly that weight passes
    least = int(min(np.ceil(slack * min_weight * gauge.units_per_weight), TOP_RANK))
    low, high = (bounds[0] - gauge.origin) / gauge.step, (bounds[1] - gauge.origin) / gauge.step
    return Limits(limits.min_leaf, True, least, low, high, limits.signs)


@helper
def allows(
    limits: Limits, tile: Tile, left: Lanes, right: Lanes, left_units: Lanes, right_units: Lanes
) -> Lanes:
    """`left` and `right` are the amounts of the last channel, whose mean is the one constrained."""
    allowed = minimum(left_units, right_units) >= limits.min_weight
    if len(limits.signs):
        left_mean = to_floats(left) / to_floats(left_units)
        right_mean = to_floats(right) / to_floats(right_units)
        signs = gather(limits.signs, 0, tile.features)
        is_monotonic = to_floats(signs) * (right_mean - left_mean) >= 0.0
        is_inside = minimum(left_mean, right_mean) >= limits.low
        is_inside = is_inside & (maximum(left_mean, right_mean) <= limits.high)
        allowed = allowed & ((signs == 0) | (is_monotonic & is_inside))
    return allowed


@helper
def share_bounds(
    bounds: NDArray[np.float64], node: int, left: int, sign: int, values: NDArray[np.float64]
) -> None:
    """Give two children their bounds. `values` must hold their means."""
    low, high = bounds[node, 0], bounds[node, 1]
    middle = min(max(values[left, -1] / 2 + values[left + 1, -1] / 2, low), high)
    lower, upper = (left, left + 1) if sign > 0 else (left + 1, left)
    bounds[lower, 0], bounds[lower, 1] = low, middle if sign else high
    bounds[upper, 0], bounds[upper, 1] = middle if sign else low, high


@helper
def keep_within(bounds: NDArray[np.float64], value: NDArray[np.float64]) -> None:
    """For a mean, or the shares of two classes."""
    value[-1] = min(max(value[-1], bounds[0]), bounds[1])
    if len(value) == 2:
        value[0] = 1 - value[1]
