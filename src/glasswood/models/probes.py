"""Predictions for altered rows, which every explanation is built from.

`Probe` is the definition, and serves any model. `ForestProbe` gives the same numbers sooner.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from glasswood.forest.altering import NO_CHANGE, Block, Grid, shuffled, swept
from glasswood.forest.contributions import Contributions, along_paths, shapley
from glasswood.forest.model import Forest
from glasswood.models.coalitions import CELLS_PER_CALL, against_background
from glasswood.models.model import Predictor, ThreadedForest
from glasswood.threads import in_order, pieces


@dataclass(frozen=True, eq=False)
class Probe:
    predictor: Predictor

    def swept(
        self, features: NDArray[np.float64], first: Grid, second: Grid = NO_CHANGE
    ) -> NDArray[np.float64]:
        """Give every row each pair of points of two grids, which share no feature.

        Returns (rows, points of the first, points of the second, outputs).
        """

        def alter(copy: NDArray[np.float64], point: int, other: int) -> None:
            copy[:, first.features] = first.points[point]
            copy[:, second.features] = second.points[other]

        return self._predict_altered(features, alter, len(first.points), len(second.points))

    def shuffled(
        self, blocks: Sequence[Block], groups: Sequence[NDArray[np.int64]]
    ) -> Iterator[NDArray[np.float64]]:
        """Give every row each group of features from its donors. No feature is in two groups.

        Yields (rows, groups, repeats, outputs) for each block.
        """
        return (self._shuffled(block, groups) for block in blocks)

    def shapley(
        self,
        features: NDArray[np.float64],
        owners: NDArray[np.int64],
        background: NDArray[np.float64],
    ) -> Contributions:
        """SHAP values. An absent column takes its value from each `background` row in turn.

        `owners` numbers, for each feature, the column that gets its credit.
        """
        return against_background(self.predictor.predict, features, owners, background)

    def _shuffled(self, block: Block, groups: Sequence[NDArray[np.int64]]) -> NDArray[np.float64]:
        features, donors, voters = block
        assert voters is None

        def alter(copy: NDArray[np.float64], group: int, repeat: int) -> None:
            copy[:, groups[group]] = features[np.ix_(donors[repeat], groups[group])]

        return self._predict_altered(features, alter, len(groups), len(donors))

    def _predict_altered(
        self, features: NDArray[np.float64], alter: Callable[..., None], *shape: int
    ) -> NDArray[np.float64]:
        changes, found = list(np.ndindex(shape)), []
        for batch in pieces(len(changes), max(1, CELLS_PER_CALL // features.size)):
            copies = np.repeat(features[None], len(changes[batch]), axis=0)
            for copy, change in zip(copies, changes[batch], strict=True):
                alter(copy, *change)
            found.append(self.predictor.predict(copies.reshape(-1, features.shape[1])))
        return np.moveaxis(np.concatenate(found).reshape(*shape, len(features), -1), 2, 0)


@dataclass(frozen=True, eq=False)
class ForestProbe(Probe):
    predictor: ThreadedForest

    @property
    def forest(self) -> Forest:
        return self.predictor.forest

    @property
    def n_threads(self) -> int:
        return self.predictor.n_threads

    def swept(
        self, features: NDArray[np.float64], first: Grid, second: Grid = NO_CHANGE
    ) -> NDArray[np.float64]:
        return swept(self.forest, features, first, second, self.n_threads)

    def shuffled(
        self, blocks: Sequence[Block], groups: Sequence[NDArray[np.int64]]
    ) -> Iterator[NDArray[np.float64]]:
        return in_order(lambda block: shuffled(self.forest, block, groups), blocks, self.n_threads)

    def along_paths(
        self, features: NDArray[np.float64], owners: NDArray[np.int64]
    ) -> Contributions:
        """Each split on a row's way credits its feature's owner with the change in value."""
        return along_paths(self.forest, features, owners, self.n_threads)

    def shapley(
        self,
        features: NDArray[np.float64],
        owners: NDArray[np.int64],
        background: NDArray[np.float64] | None = None,
    ) -> Contributions:
        """Exact SHAP values. An absent feature sends a row both ways, as the training rows went.

        So trees have no use for a background.
        """
        return shapley(self.forest, features, owners, self.n_threads)


def probe_of(predictor: Predictor) -> Probe:
    return ForestProbe(predictor) if isinstance(predictor, ThreadedForest) else Probe(predictor)
