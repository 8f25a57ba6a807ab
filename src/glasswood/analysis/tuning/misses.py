"""Telling from a few trees what error a whole forest would have.

A forest's squared miss is the mean product of two of its trees' misses. One pair in `n_trees` is a
tree with itself, and the rest are different trees. Any two trees estimate both without bias.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from glasswood.analysis.metrics import Measure


class Misses(NamedTuple):
    """For each row, sums over the trees that did not learn from it."""

    sums: NDArray[np.float64]  # (rows, outputs)
    squares: NDArray[np.float64]
    counts: NDArray[np.int64]
    sways: NDArray[np.float64]  # one for each set of rows that was joined

    @classmethod
    def of(cls, misses: NDArray[np.float64], votes: NDArray[np.bool_]) -> Self:
        """From (rows, trees, outputs), which is 0 wherever (rows, trees) has no vote."""
        sums, squares = np.einsum("rto->ro", misses), np.einsum("rto,rto->rt", misses, misses)
        with_others = np.einsum("rto,ro->rt", misses, sums) - squares
        return cls(sums, squares.sum(axis=1), votes.sum(axis=1), sway(with_others, votes))

    @classmethod
    def joined(cls, parts: Sequence["Misses"]) -> Self:
        """Of different rows."""
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def plus(self, other: "Misses") -> Self:
        """Of more trees."""
        sums, squares, counts = map(np.add, self[:3], other[:3])
        return type(self)(sums, squares, counts, np.hypot(self.sways, other.sways))

    @property
    def is_known(self) -> NDArray[np.bool_]:
        return self.counts >= 2

    def loss(self, n_trees: float, rows: NDArray[np.bool_]) -> Measure:
        """What a forest of this many trees can expect on these rows."""
        squares, counts = self.squares[rows], self.counts[rows]
        alone = squares / counts
        together = (np.square(self.sums[rows]).sum(axis=1) - squares) / (counts * (counts - 1))
        mean = Measure.mean(together + (alone - together) / n_trees)
        mean = mean._replace(value=max(mean.value, 0.0))
        return mean.root() if self.sums.shape[1] == 1 else mean

    def luck(self, n_grown: int, loss: float) -> float:
        """The part of that loss's standard error that comes of a tree erring on many rows alike."""
        error = float(np.hypot.reduce(self.sways) / n_grown / self.is_known.sum())
        return error / (2 * loss or 1) if self.sums.shape[1] == 1 else error


def sway(with_others: NDArray[np.float64], votes: NDArray[np.bool_]) -> NDArray[np.float64]:
    """A jackknife of the total loss over trees, less what the rows' own scatter shows already.

    It is multiplied by the number of trees, so that the sways of batches add as their squares do.
    """
    counts = votes.sum(axis=1, keepdims=True)
    products = with_others / (counts - 1).clip(min=1)
    together = products.sum(axis=1, keepdims=True) / counts.clip(min=1)
    pulls = votes * (products - together) * 2 / (counts - 2).clip(min=1)
    pulls /= (unit := np.abs(pulls).max() or 1)  # or their squares could overflow
    shared = np.square(pulls.sum(axis=0)).sum() - np.square(pulls).sum()
    return np.array([max(shared, 0) ** 0.5 * unit * votes.shape[1]])
