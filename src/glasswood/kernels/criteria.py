"""What a split is trying to separate: everything in the grower that depends on the target.

To the search, a row adds a weight to its side of a cut and an amount to one of several channels.
A regression has one channel, and the amount is the row's weighted distance from the mean. Classes
have a channel each, and the amount is the weight. A criterion turns those sums into a gain.

Weights and amounts are integers, in units chosen so that a node's totals fill 30 bits. Sums are
then exact in any order, and one side of a cut can be had by subtracting the other.
"""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from glasswood.kernels.jit import helper, specialised, specialises
from glasswood.kernels.lanes import Lanes, maximum, reinterpret, to_floats

TOTAL_UNITS = 2.0**30
LN_2 = float(np.log(2))
SQRT_HALF_BITS = int(np.float32(np.sqrt(0.5)).view(np.int32))
SMALLEST_FLOAT = float(np.finfo(np.float64).smallest_subnormal)

Rows: TypeAlias = NDArray[np.uint32]
"""Row numbers. They are unsigned to spare each look-up Numba's test for a negative index."""


class SquaredError(NamedTuple):
    targets: NDArray[np.float64]


class Gini(NamedTuple):
    targets: NDArray[np.uint32]  # class numbers


class Entropy(NamedTuple):
    targets: NDArray[np.uint32]  # class numbers


Criterion: TypeAlias = SquaredError | Gini | Entropy


UNITS = np.dtype([("weight", np.int32), ("amount", np.int32)], align=True)


class Ledger(NamedTuple):
    """What each row contributes to the tree being grown."""

    weights: NDArray[np.float64]  # (rows,)
    units: NDArray[np.void]  # (rows,) of UNITS, as last measured
    channel_of_class: NDArray[np.int32]  # (classes,): channels are the classes in the node
    channel_ends: NDArray[np.uint32]  # (classes,): where each channel's rows end


@helper
def is_pure(criterion: Criterion, rows: Rows) -> bool:
    last = criterion.targets[rows[len(rows) - 1]]
    for row in rows:  # noqa: SIM110 - Numba compiles no generator expressions
        if criterion.targets[row] != last:
            return False
    return True


@helper
def mean_offset(criterion: SquaredError, ledger: Ledger, rows: Rows) -> tuple[float, float]:
    """The rows' weight, and their mean less the first target: exact if all targets are equal."""
    first = criterion.targets[rows[0]]
    weight = total = 0.0
    for row in rows:
        weight += ledger.weights[row]
        total += ledger.weights[row] * (criterion.targets[row] - first)
    return weight, total / weight


@helper
def to_units(weight: float, total: float) -> int:
    # A whole factor keeps whole weights exact, and no row may weigh nothing.
    factor = np.floor(TOTAL_UNITS / total)
    return max(1, int(weight * factor + 0.5))


@specialised
def measure(criterion: Criterion, ledger: Ledger, rows: Rows) -> None:
    """Choose the units for these rows, and record each row's weight and amount in them."""
    total = 0.0
    for row in rows:
        total += ledger.weights[row]
    for row in rows:
        ledger.units[row]["weight"] = ledger.units[row]["amount"] = to_units(
            ledger.weights[row], total
        )


@specialises(measure, SquaredError)
def measure_numbers(criterion: SquaredError, ledger: Ledger, rows: Rows) -> None:
    first = criterion.targets[rows[0]]
    total, offset = mean_offset(criterion, ledger, rows)
    spread = SMALLEST_FLOAT
    for row in rows:
        spread += ledger.weights[row] * abs(criterion.targets[row] - first - offset)
    for row in rows:
        amount = ledger.weights[row] * (criterion.targets[row] - first - offset)
        ledger.units[row]["weight"] = to_units(ledger.weights[row], total)
        ledger.units[row]["amount"] = np.rint(amount / spread * TOTAL_UNITS)


@specialised
def assign_channels(criterion: Criterion, ledger: Ledger, rows: Rows) -> int:
    """Give a channel to each class that these rows hold, and return how many there are."""
    n_channels = end = 0
    while end < len(rows):
        label = criterion.targets[rows[end]]
        for leap in 64, 8, 1:
            while end + leap < len(rows) and criterion.targets[rows[end + leap]] == label:
                end += leap
        end += 1
        ledger.channel_of_class[label], ledger.channel_ends[n_channels] = n_channels, end
        n_channels += 1
    return n_channels


@specialises(assign_channels, SquaredError)
def assign_one_channel(criterion: SquaredError, ledger: Ledger, rows: Rows) -> int:
    ledger.channel_ends[0] = len(rows)
    return 1


@specialised
def arrange(criterion: Criterion, ledger: Ledger, rows: Rows, arranged: Rows) -> None:
    """Copy the rows in the order that the criterion needs: by class, and stably."""
    starts = ledger.channel_ends  # not yet in use
    for label in range(len(starts)):
        starts[label] = 0
    for row in rows:
        starts[criterion.targets[row]] += 1
    position = 0
    for label in range(len(starts)):
        position, starts[label] = position + starts[label], position
    for row in rows:
        arranged[starts[criterion.targets[row]]] = row
        starts[criterion.targets[row]] += 1


@specialises(arrange, SquaredError)
def keep_order(criterion: SquaredError, ledger: Ledger, rows: Rows, arranged: Rows) -> None:
    for position in range(len(rows)):
        arranged[position] = rows[position]


@specialised
def channel_of(criterion: Criterion, ledger: Ledger, row: int) -> int:
    return int(ledger.channel_of_class[criterion.targets[row]])


@specialises(channel_of, SquaredError)
def only_channel(criterion: SquaredError, ledger: Ledger, row: int) -> int:
    return 0


@specialised
def write_leaf(
    criterion: Criterion, ledger: Ledger, rows: Rows, value: NDArray[np.float64]
) -> float:
    """Write the rows' class shares, or their mean, and return their weight."""
    weight = 0.0
    for label in range(len(value)):
        value[label] = 0.0
    for row in rows:
        weight += ledger.weights[row]
        value[criterion.targets[row]] += ledger.weights[row]
    for label in range(len(value)):
        value[label] /= weight
    return weight


@specialises(write_leaf, SquaredError)
def write_mean(
    criterion: SquaredError, ledger: Ledger, rows: Rows, value: NDArray[np.float64]
) -> float:
    weight, offset = mean_offset(criterion, ledger, rows)
    value[0] = criterion.targets[rows[0]] + offset
    return weight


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
    share = maximum(left + right, 1.0) / (left_weight + right_weight)
    return left * log(left / (left_weight * share)) + right * log(right / (right_weight * share))


@specialises(total_gain, Entropy)
def total_information(
    criterion: Entropy, parts: Lanes, left_weight: Lanes, right_weight: Lanes
) -> Lanes:
    return maximum(parts, 0.0) * (left_weight + right_weight)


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


@specialised
def channel_count(criterion: Criterion, stored: int) -> int:
    """A stored number of channels, as a constant where the compiler can know it."""
    return stored


@specialises(channel_count, SquaredError)
def one_channel(criterion: SquaredError, stored: int) -> int:
    return 1
