"""What every analysis is given: the data, and a model that turns rows into predictions."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glasswood.data.prepared import Prepared
from glasswood.forest.bags import Bags
from glasswood.forest.model import Forest


@dataclass(frozen=True, eq=False)
class Case:
    data: Prepared
    forest: Forest
    bags: Bags
    seed: int
    n_threads: int

    def predict(self, features: NDArray[np.float64]) -> NDArray[np.float64]:
        """(rows, outputs), on the model's scale."""
        return self.forest.predict(features, self.n_threads)

    def predict_out_of_bag(self, rows: NDArray[np.int64]) -> NDArray[np.float64]:
        """For these training rows; NaN for a row that every tree saw."""
        features = self.data.training.features[rows]
        return self.forest.predict_out_of_bag(features, rows, self.bags, self.n_threads)

    def random(self) -> np.random.Generator:
        """A fresh stream, so that an answer does not depend on what was asked before it."""
        return np.random.default_rng(self.seed)

    def sample(self, n_rows: int, most: int) -> NDArray[np.int64]:
        """At most `most` row numbers, ascending, at a cost that does not grow with `n_rows`."""
        if n_rows <= most:
            return np.arange(n_rows)
        return np.sort(self.random().choice(n_rows, most, replace=False))


def root_mean_square_error(actual: NDArray[Any], predicted: NDArray[np.float64]) -> float:
    return float(np.sqrt(np.mean((predicted[:, 0] - actual) ** 2)))


def brier_score(actual: NDArray[Any], shares: NDArray[np.float64]) -> float:
    """The squared error of the class probabilities, summed over classes: 0 at best, 2 at worst."""
    of_actual = shares[np.arange(len(actual)), actual]
    return float(np.mean((shares**2).sum(axis=1) - 2 * of_actual + 1))
