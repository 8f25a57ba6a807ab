"""What each row contributes to the tree being grown.

Weights and amounts are integers, in units chosen so that a node's totals fill 30 bits. Sums are
then exact in any order, and one side of a cut can be had by subtracting the other.

A node's rows are in order of their labels, so each target's copies are one of equal stretches.
"""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from glasswood.kernels.criteria import (
    Criterion,
    Poisson,
    SquaredError,
    SquaredErrors,
    label_of,
    target_count,
)
from glasswood.kernels.jit import helper, specialised, specialises

TOTAL_UNITS = 2.0**30
SMALLEST_FLOAT = float(np.finfo(np.float64).smallest_subnormal)
UNITS = np.dtype([("weight", np.int32), ("amount", np.int32)], align=True)

Rows: TypeAlias = NDArray[np.uint32]
"""Row numbers. They are unsigned to spare each look-up Numba's test for a negative index."""


class Ledger(NamedTuple):
    weights: NDArray[np.float64]  # (rows,)
    units: NDArray[np.void]  # (rows,) of UNITS, as last measured
    offsets: NDArray[np.float64]  # (outputs,): each target's mean, less its first value
    channel_of_label: NDArray[np.int32]  # (outputs,): channels are the labels in the node
    channel_ends: NDArray[np.uint32]  # (outputs,): where each channel's rows end


class Gauge(NamedTuple):
    """How to read the units: a mean is origin + step * amount / weight."""

    units_per_weight: float
    origin: float
    step: float


@helper
def is_pure(criterion: Criterion, rows: Rows) -> bool:
    size = len(rows) // target_count(criterion)
    for target in range(target_count(criterion)):
        last = criterion.targets[rows[(target + 1) * size - 1]]
        for row in rows[target * size : (target + 1) * size]:
            if criterion.targets[row] != last:
                return False
    return True


@helper
def weight_of(ledger: Ledger, rows: Rows) -> float:
    total = 0.0
    for row in rows:
        total += ledger.weights[row]
    return total


@helper
def mean_offset(criterion: Criterion, ledger: Ledger, rows: Rows) -> tuple[float, float]:
    """The rows' weight, and their mean less the first target: exact if all targets are equal."""
    first = criterion.targets[rows[0]]
    weight = total = 0.0
    for row in rows:
        weight += ledger.weights[row]
        total += ledger.weights[row] * (criterion.targets[row] - first)
    return weight, total / weight


@helper
def measure(criterion: Criterion, ledger: Ledger, rows: Rows) -> Gauge:
    """Choose the units for these rows, and record each row's weight and amount in them."""
    # A whole factor keeps whole weights exact, and no row may weigh nothing.
    factor = np.floor(TOTAL_UNITS / weight_of(ledger, rows))
    for row in rows:
        units = ledger.units[row]
        units["weight"] = units["amount"] = max(1, int(ledger.weights[row] * factor + 0.5))
    return measure_amounts(criterion, ledger, rows, factor)


@specialised
def measure_amounts(criterion: Criterion, ledger: Ledger, rows: Rows, factor: float) -> Gauge:
    return Gauge(factor, 0.0, 1.0)


@specialises(measure_amounts, SquaredError, SquaredErrors)
def measure_distances(criterion: Criterion, ledger: Ledger, rows: Rows, factor: float) -> Gauge:
    size, spread = len(rows) // target_count(criterion), SMALLEST_FLOAT
    for target in range(target_count(criterion)):
        own = rows[target * size : (target + 1) * size]
        first, offset = criterion.targets[own[0]], mean_offset(criterion, ledger, own)[1]
        ledger.offsets[target] = offset
        for row in own:
            spread += ledger.weights[row] * abs(criterion.targets[row] - first - offset)
    for target in range(target_count(criterion)):
        own = rows[target * size : (target + 1) * size]
        first, offset = criterion.targets[own[0]], ledger.offsets[target]
        for row in own:
            amount = ledger.weights[row] * (criterion.targets[row] - first - offset)
            ledger.units[row]["amount"] = np.rint(amount / spread * TOTAL_UNITS)
    mean = criterion.targets[rows[0]] + ledger.offsets[0]
    return Gauge(factor, mean, spread * factor / TOTAL_UNITS)


@specialises(measure_amounts, Poisson)
def measure_counts(criterion: Poisson, ledger: Ledger, rows: Rows, factor: float) -> Gauge:
    total = SMALLEST_FLOAT
    for row in rows:
        total += ledger.weights[row] * criterion.targets[row]
    for row in rows:  # upwards, so that only zero is zero
        amount = ledger.weights[row] * criterion.targets[row]
        ledger.units[row]["amount"] = np.ceil(amount / total * TOTAL_UNITS)
    return Gauge(factor, 0.0, total * factor / TOTAL_UNITS)


@specialised
def write_leaf(
    criterion: Criterion, ledger: Ledger, rows: Rows, value: NDArray[np.float64]
) -> float:
    """Write the rows' class shares, or their means, and return their weight."""
    weight = 0.0
    for label in range(len(value)):
        value[label] = 0.0
    for row in rows:
        weight += ledger.weights[row]
        value[label_of(criterion, row)] += ledger.weights[row]
    weight /= target_count(criterion)
    for label in range(len(value)):
        value[label] /= weight
    return weight


@specialises(write_leaf, SquaredError, SquaredErrors, Poisson)
def write_means(
    criterion: Criterion, ledger: Ledger, rows: Rows, value: NDArray[np.float64]
) -> float:
    size, weight = len(rows) // target_count(criterion), 0.0
    for target in range(target_count(criterion)):
        own = rows[target * size : (target + 1) * size]
        weight, offset = mean_offset(criterion, ledger, own)
        value[target] = criterion.targets[own[0]] + offset
    return weight
