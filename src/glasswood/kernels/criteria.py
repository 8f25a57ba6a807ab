"""What a split is trying to separate, and the gain of a cut.

To the search, a row adds a weight to its side of a cut and an amount to one of several channels.
A regression has one channel, and the amount is the row's weighted distance from the mean. Classes
have a channel each, and the amount is the weight. A criterion turns those sums into a gain.

With several targets, each row stands in the table once for each, and adds to that target's own
channels. The copies have the same features, so they never part.
"""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from glasswood.kernels.jit import helper, specialised, specialises
from glasswood.kernels.lanes import Lanes, maximum, minimum, reinterpret, to_floats, where

LN_2 = float(np.log(2))
SQRT_HALF_BITS = int(np.float32(np.sqrt(0.5)).view(np.int32))
FORBIDDEN = -1e30


class SquaredError(NamedTuple):
    targets: NDArray[np.float64]


class SquaredErrors(NamedTuple):
    targets: NDArray[np.float64]
    n_targets: int


class Poisson(NamedTuple):
    targets: NDArray[np.float64]
    n_targets: int


class Gini(NamedTuple):
    targets: NDArray[np.uint32]  # class numbers, counted on from one target to the next
    n_targets: int


class Entropy(NamedTuple):
    targets: NDArray[np.uint32]
    n_targets: int


Criterion: TypeAlias = SquaredError | SquaredErrors | Poisson | Gini | Entropy
Several: TypeAlias = SquaredErrors | Poisson | Gini | Entropy


@specialised
def target_count(criterion: Criterion) -> int:
    """A constant where the compiler can know it."""
    return 1


@specialises(target_count, SquaredErrors, Poisson, Gini, Entropy)
def stored_target_count(criterion: Several) -> int:
    return criterion.n_targets


@specialised
def label_of(criterion: Criterion, row: int) -> np.uint32:
    """Which of the tree's outputs a row speaks for: its class, or its target's number."""
    return np.uint32(criterion.targets[row])


@specialises(label_of, SquaredError, SquaredErrors, Poisson)
def target_of(criterion: Criterion, row: int) -> np.uint32:
    return np.uint32(np.uint32(row) % np.uint32(target_count(criterion)))


@specialised
def channel_gain(
    criterion: Criterion, left: Lanes, right: Lanes, left_weight: Lanes, right_weight: Lanes
) -> Lanes:
    """One channel's part in the gain of a cut, from its amounts on the two sides.

    Squared error and Gini both come to the squared difference between the sides' means. Unlike
    a difference of impurities, this form keeps its precision when a class is rare.
    """
    contrast = left * right_weight - right * left_weight
    return contrast * contrast


@specialised
def total_gain(
    criterion: Criterion, parts: Lanes, left_weight: Lanes, right_weight: Lanes
) -> Lanes:
    """The fall in weighted impurity, times the node's weight, from the sum of the parts."""
    return parts / (left_weight * right_weight)


@specialises(channel_gain, Entropy)
def channel_information(
    criterion: Entropy, left: Lanes, right: Lanes, left_weight: Lanes, right_weight: Lanes
) -> Lanes:
    return divergence(left, right, left_weight, right_weight)


@specialises(channel_gain, Poisson)
def channel_deviance(
    criterion: Poisson, left: Lanes, right: Lanes, left_weight: Lanes, right_weight: Lanes
) -> Lanes:
    """As in scikit-learn, no child may predict zero."""
    gain = divergence(left, right, left_weight, right_weight)
    return where(minimum(left, right) > 0.0, gain, FORBIDDEN)


@specialises(total_gain, Entropy, Poisson)
def total_divergence(
    criterion: Criterion, parts: Lanes, left_weight: Lanes, right_weight: Lanes
) -> Lanes:
    return where(parts > FORBIDDEN / 2, maximum(parts, 0.0) * (left_weight + right_weight), -1.0)


@helper
def divergence(left: Lanes, right: Lanes, left_weight: Lanes, right_weight: Lanes) -> Lanes:
    """How far two amounts are from being shared out by weight."""
    share = maximum(left + right, 1.0) / (left_weight + right_weight)
    return surprise(left, left_weight * share) + surprise(right, right_weight * share)


@helper
def surprise(found: Lanes, expected: Lanes) -> Lanes:
    # The linear terms add up to nothing, but they cancel the ratio's rounding error.
    ratio = found / expected
    return expected * (ratio * log(ratio) - (ratio - 1.0))


@helper
def log(number: Lanes) -> Lanes:
    """The natural logarithm, to float32 precision. It is finite at zero, so 0 log 0 is 0."""
    bits = reinterpret(number)
    exponent = (bits - SQRT_HALF_BITS) >> 23
    mantissa = reinterpret(bits - (exponent << 23))
    ratio = (mantissa - 1.0) / (mantissa + 1.0)
    square = ratio * ratio
    artanh = ratio * (1.0 + square * (1 / 3 + square * (1 / 5 + square * (1 / 7))))
    return to_floats(exponent) * LN_2 + 2.0 * artanh
