"""The error that a forest's trees minimise, row by row."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def squared_errors(actual: NDArray[Any], predicted: NDArray[np.float64]) -> NDArray[np.float64]:
    """For each row, on the model's scale. For classes, their mean is the Brier score."""
    columns = actual.reshape(len(actual), -1)
    if predicted.shape == columns.shape:
        misses = predicted - columns
    else:
        misses = predicted.copy()
        misses[np.arange(len(actual))[:, None], columns] -= 1
    squares: NDArray[np.float64] = np.square(misses).sum(axis=1)
    return squares
