"""Each feature's part in a prediction: baseline + contributions = prediction."""

from dataclasses import replace
from functools import cache
from itertools import pairwise, product
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from glasswood.forest.model import Forest
from glasswood.kernels.lanes import DOUBLES_WIDTH
from glasswood.kernels.paths import credit_paths
from glasswood.kernels.shapley import Game, credit_shapley, make_descent
from glasswood.progress import tracked
from glasswood.threads import in_order, pieces

ROWS_PER_BLOCK = 48
NODES_PER_JOB = 60_000
TOLERANCE = 1e-11
"""The share of a row's contributions by which their sum may miss its prediction."""


class Contributions(NamedTuple):
    baseline: NDArray[np.float64]  # (outputs,)
    values: NDArray[np.float64]  # (rows, owners, outputs)

    def with_trend(
        self, forest: Forest, features: NDArray[np.float64], owners: NDArray[np.int64]
    ) -> Self:
        """A line acts alone, so by any method its feature gets all that it adds."""
        by_trees = self.baseline[0] + self.values[:, :, 0].sum(axis=1)
        for feature, credits in forest.trend_credits(features, by_trees):
            self.values[:, owners[feature], 0] += credits
        return self


def along_paths(
    forest: Forest, features: NDArray[np.float64], owners: NDArray[np.int64], n_threads: int
) -> Contributions:
    """`owners` numbers, for each feature, the column that gets its credit."""
    values = np.zeros((len(features), owners.max() + 1, forest.n_outputs))
    cell_owners = owners[forest.sources].astype(np.uint32)

    def credit(rows: slice) -> None:
        chunk = forest.chunk(features[rows])
        credit_paths(forest.trees, forest.roots, chunk, cell_owners, values[rows])
        values[rows] /= forest.n_trees

    jobs = pieces(len(features), forest.chunk_size(len(features), n_threads))
    list(tracked(in_order(credit, jobs, n_threads), len(jobs), "Following paths"))
    baseline = forest.trees.values[forest.roots].mean(axis=0)
    return Contributions(baseline, values).with_trend(forest, features, owners)


def shapley(
    forest: Forest, features: NDArray[np.float64], owners: NDArray[np.int64], n_threads: int
) -> Contributions:
    """Several outputs must be the shares of classes.

    A path of d features needs d / 2 points to be exact, yet 8 nearly always reach rounding error.
    The sum of a row's values is an integral too, whose answer is known, so it shows when not.
    """
    n_points, enough = DOUBLES_WIDTH, min(forest.depth, forest.n_features) / 2
    baseline, values = integrate(forest, features, owners, n_points, n_threads)
    wanted = replace(forest, trend=()).predict(features, n_threads) - baseline
    rows, rounding = np.arange(len(features)), forest.n_trees * np.spacing(np.abs(baseline))
    while n_points < enough:
        some = values[rows]
        allowed = TOLERANCE * np.abs(some).sum(axis=(1, 2))[:, None] + rounding
        rows = rows[(np.abs(some.sum(axis=1) - wanted[rows]) > allowed).any(axis=1)]
        if not len(rows):
            break
        n_points *= 2
        values[rows] = integrate(forest, features[rows], owners, n_points, n_threads).values
    return Contributions(baseline, values).with_trend(forest, features, owners)


def integrate(
    forest: Forest,
    features: NDArray[np.float64],
    owners: NDArray[np.int64],
    n_points: int,
    n_threads: int,
) -> Contributions:
    """Jobs divide the trees as well as the rows, so that one row keeps every thread busy."""
    are_shares, sources, depth = forest.n_outputs > 1, forest.sources, forest.depth
    outputs = range(are_shares, forest.n_outputs)  # the first class has what the others leave
    cells = sources.astype(np.uint32), owners[sources].astype(np.uint32)
    baseline = np.zeros(forest.n_outputs)
    values = np.zeros((len(features), owners.max() + 1, forest.n_outputs))

    def play(job: tuple[slice, Forest]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        rows, grove = job
        chunk, expected = grove.chunk(features[rows]), np.zeros_like(baseline)
        descent = make_descent(depth, chunk.n_rows, forest.n_features)
        credits = np.zeros(values[rows].shape[::-1])
        for output, rule in product(outputs, quadrature(n_points)):
            game = Game(output, are_shares, *cells, rule)
            expected[output] = credit_shapley(
                grove.trees, grove.roots, chunk, game, descent, credits[output]
            )
        return expected / forest.n_trees, credits.T / forest.n_trees

    jobs = list(product(pieces(len(features), ROWS_PER_BLOCK), groves(forest)))
    done = tracked(in_order(play, jobs, n_threads), len(jobs), "Computing SHAP values")
    for (rows, _), (expected, credits) in zip(jobs, done, strict=True):
        baseline += expected if rows.start == 0 else 0
        values[rows] += credits
    if are_shares:
        baseline[0], values[:, :, 0] = 1 - baseline.sum(), -values.sum(axis=2)
    return Contributions(baseline, values)


def groves(forest: Forest) -> list[Forest]:
    """Chosen by the forest alone, so that neither threads nor other rows change a row's bits."""
    firsts = np.unique((forest.roots - forest.roots[0]) // NODES_PER_JOB, return_index=True)[1]
    return [forest.part(slice(*ends)) for ends in pairwise([*firsts, forest.n_trees])]


@cache
def quadrature(n_points: int) -> NDArray[np.float64]:
    """Gauss and Legendre's points and weights from 0 to 1, as (rules, 2, lanes)."""
    points, weights = np.polynomial.legendre.leggauss(n_points)
    return np.stack([part.reshape(-1, DOUBLES_WIDTH) / 2 for part in (points + 1, weights)], axis=1)
