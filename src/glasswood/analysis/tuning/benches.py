"""Telling from a few trees what error a whole forest would have."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from glasswood.analysis.metrics import Measure
from glasswood.analysis.tuning.space import Settings
from glasswood.data.rows import Rows
from glasswood.models.learner import Fitted

TREES_AT_ONCE = 8


@dataclass(frozen=True)
class Misses:
    """For each row, sums over the trees that did not learn from it."""

    sums: NDArray[np.float64]  # (rows, outputs)
    squares: NDArray[np.float64]
    counts: NDArray[np.int64]

    @classmethod
    def joined(cls, parts: Sequence["Misses"]) -> Self:
        return cls(*map(np.concatenate, zip(*(vars(it).values() for it in parts), strict=True)))

    def __add__(self, other: "Misses") -> "Misses":
        return Misses(
            self.sums + other.sums, self.squares + other.squares, self.counts + other.counts
        )

    @property
    def is_known(self) -> NDArray[np.bool_]:
        return self.counts >= 2

    def loss(self, n_trees: float, rows: NDArray[np.bool_]) -> Measure:
        """What a forest of this many trees can expect on these rows.

        Its squared miss is the mean product of two of its trees' misses. One pair in `n_trees` is
        a tree with itself, and the rest are different trees. Two trees estimate both without bias.
        """
        squares, counts = self.squares[rows], self.counts[rows]
        alone = squares / counts
        together = (np.square(self.sums[rows]).sum(axis=1) - squares) / (counts * (counts - 1))
        mean = Measure.mean(together + (alone - together) / n_trees)
        mean = mean._replace(value=max(mean.value, 0.0))
        return mean.root() if self.sums.shape[1] == 1 else mean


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
        forest, n_threads = grown.forest.forest, grown.forest.n_threads
        n_rows, n_outputs = len(self.targets), forest.n_outputs
        truth = (
            self.targets[:, None] == np.arange(n_outputs)
            if n_outputs > 1
            else self.targets[:, None]
        )
        total = Misses(np.zeros((n_rows, n_outputs)), np.zeros(n_rows), np.zeros(n_rows, np.int64))
        for first in range(0, n_trees, TREES_AT_ONCE):
            some = forest.part(slice(first, first + TREES_AT_ONCE))
            votes = np.ones((n_rows, some.n_trees), np.bool_)
            if self.places is not None:
                trees = range(first, first + some.n_trees)
                votes = np.column_stack([grown.bags.out_of_bag(it, self.places) for it in trees])
            misses = some.predict_each_tree(self.features, n_threads) - truth[:, None]
            misses *= votes[:, :, None]
            squares = np.einsum("rto,rto->r", misses, misses)
            total += Misses(np.einsum("rto->ro", misses), squares, votes.sum(axis=1))
        return total


def with_settings(fitted: Fitted, settings: Settings, n_trees: int, batch: int) -> Fitted:
    given = fitted.learner.forest
    forest = given | settings._asdict() | {"n_estimators": n_trees, "oob_score": False}
    forest["random_state"] = given["random_state"] + batch
    if isinstance(settings.max_samples, Integral) and not given.get("bootstrap", True):
        forest["max_samples"] = min(int(settings.max_samples), fitted.training.rows.size)
    return replace(fitted, learner=replace(fitted.learner, forest=forest))
