"""How a target moves along a column, and whether that looks like a trend that will go on."""

from typing import NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]

N_STRETCHES, FEWEST_VALUES = 12, 6
FADED = 0.2
MARGIN = 2
"""Standard errors."""


class Course(NamedTuple):
    steadiness: float = 0.0
    """R² of a line through the means of successive stretches of rows.

    A random walk, a season or a shift in level may have a slope, but they stray from it.
    """
    fades: bool = False  # towards the high end, as the rising part of a season does

    @classmethod
    def of(cls, order: Floats, places: Floats, targets: Floats) -> Self:
        """`places` are the values of `order`, less whatever was also taken from the targets."""
        if len(order) < N_STRETCHES or len(np.unique(order)) < FEWEST_VALUES:
            return cls()
        at, x, y = means_in_order(np.column_stack([order, places, targets]), order).T
        if not (np.ptp(x) and np.ptp(y)):
            return cls()
        x, y = (x - x.mean()) / np.ptp(order), (y - y.mean()) / np.ptp(y)
        slope = x @ y / (x @ x)
        strays = y - slope * x
        bend, error = final_slope((at - order.max()) / np.ptp(order), np.sign(slope) * strays)
        fades = bend + MARGIN * error < -FADED * abs(slope)
        return cls(float(1 - strays.var() / y.var()), bool(fades))


def final_slope(x: Floats, y: Floats) -> tuple[float, float]:
    """That of a cubic where x is 0, and its standard error."""
    powers = np.vander(x, 4, increasing=True)
    inverse = np.linalg.pinv(powers)
    scatter = np.linalg.norm(y - powers @ inverse @ y) / np.sqrt(len(x) - 4)
    return float(inverse[1] @ y), float(scatter * np.linalg.norm(inverse[1]))


def means_in_order(values: Floats, keys: Floats) -> Floats:
    """Over each stretch of the keys. Rows must stand in random order, which then settles ties."""
    stretches = np.array_split(np.argsort(keys, axis=0, kind="stable"), min(N_STRETCHES, len(keys)))
    return np.array([values[rows].mean(axis=0) for rows in stretches])
