"""The error that a forest's trees minimise, row by row."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def squared_errors(actual: NDArray[Any], predicted: NDArray[np.float64]) -> NDArray[np.float64]:
    """For each row, on the model's scale. For classes, their mean is the Brier score."""
    misses = predicted - actual[:, None] if predicted.shape[1] == 1 else predicted.copy()
    if predicted.shape[1] > 1:
        misses[np.arange(len(actual)), actual] -= 1
    squares: NDArray[np.float64] = np.square(misses).sum(axis=1)
    return squares
