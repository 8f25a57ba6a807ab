"""Growing a candidate's trees on some rows, and checking them on others."""

from dataclasses import replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from glasswood.analysis.tuning.misses import Misses
from glasswood.analysis.tuning.space import Settings
from glasswood.data.rows import Rows
from glasswood.models.learner import Fitted


class Bench(NamedTuple):
    """Rows to learn from and rows to check on, encoded once for all candidates."""

    fitted: Fitted
    features: NDArray[np.float64]
    targets: NDArray[Any]
    clusters: NDArray[np.int64]
    places: NDArray[np.int64] | None  # among the training rows, if they are checked out of bag

    @classmethod
    def out_of_bag(cls, fitted: Fitted, chosen: NDArray[np.int64]) -> Self:
        part = fitted.training
        return cls(
            fitted, part.features[chosen], part.targets[chosen], part.rows.clusters[chosen], chosen
        )

    @classmethod
    def held_out(cls, fitted: Fitted, rows: Rows) -> Self:
        return cls(
            fitted, fitted.featuriser.encode(rows.frame).features, rows.targets, rows.clusters, None
        )

    def misses(self, settings: Settings, n_trees: int, batch: int) -> Misses:
        """Of a new forest. Candidates share a batch's seed, so that luck treats them alike."""
        grown = with_settings(self.fitted, settings, n_trees, batch)
        forest, truth = grown.forest.forest, self.targets[:, None, None]
        misses = forest.predict_each_tree(self.features, grown.forest.n_threads)
        misses -= truth == np.arange(forest.n_outputs) if forest.n_outputs > 1 else truth
        if self.places is None:
            return Misses.of(misses, np.ones(misses.shape[:2], np.bool_))
        votes = np.column_stack([grown.bags.out_of_bag(it, self.places) for it in range(n_trees)])
        misses *= votes[:, :, None]
        return Misses.of(misses, votes)


def with_settings(fitted: Fitted, settings: Settings, n_trees: int, batch: int) -> Fitted:
    given = fitted.learner.forest
    forest = given | settings._asdict() | {"n_estimators": n_trees, "oob_score": False}
    forest["random_state"] = given["random_state"] + batch
    return replace(fitted, learner=replace(fitted.learner, forest=forest))
