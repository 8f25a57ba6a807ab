"""Learning how far to trust the splits of small nodes, from rows that the trees did not see.

A tree's prediction is its root's value plus a step for each split on the way. Where the target is
noisy the last steps fit noise, and are best shortened. Where it is not, the trees' mean falls short
of the truth, and they are best lengthened. Either way the forest stays a mean of trees.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from glasswood.forest.bags import Bags
from glasswood.forest.model import Forest
from glasswood.forest.screening import sample_rows
from glasswood.kernels.reweighing import reweigh
from glasswood.threads import each

Strengths: TypeAlias = tuple[float, ...]

SIZES = np.array([8, 32, 128, 512, 4096, np.inf])
"""The splits of nodes with up to so many draws share a strength. That of the last is always 1."""

N_BANDS = len(SIZES) - 1
JUDGES = 16
"""The first trees alone decide, so that a tree is the same in a forest of any size."""

FEWEST_ROWS, MOST_ROWS, MOST_CELLS = 100, 20_000, 200_000
STRONGEST = 1.3
DOUBT = 25
"""The pull towards a strength of 1, as that of a prior with a standard deviation of a fifth."""

WORTHWHILE = 0.003
"""The share of the squared error that must be saved."""


class Lessons(NamedTuple):
    """Rows that the trees were fitted on."""

    features: NDArray[Any]
    targets: NDArray[Any]
    weights: NDArray[np.float64] | None
    has_classes: bool


def grown_and_shrunk(
    grow: Callable[[Sequence[int]], Forest],
    trees: range,
    bags: Bags,
    lessons: Lessons,
    n_threads: int,
) -> Forest:
    """The trees with these numbers, with the strengths that the judges find."""
    if bags.pool_size < FEWEST_ROWS:
        return grow(trees)
    numbers = sorted({*range(JUDGES), *trees})
    forest = grow(numbers)
    judges = Forest.joined([forest.alone(at) for at in range(JUDGES)])
    if len(numbers) > len(trees):
        forest = Forest.joined([forest.alone(numbers.index(number)) for number in trees])
    return shrunk(forest, find_strengths(judges, bags, lessons, n_threads), lessons, n_threads)


def find_strengths(
    judges: Forest, bags: Bags, lessons: Lessons, n_threads: int
) -> Strengths | None:
    """Those that would give a forest of many such trees the least error; None to leave it be."""
    most = max(FEWEST_ROWS, min(MOST_ROWS, MOST_CELLS // judges.n_outputs))
    rows = np.asarray(sample_rows(bags, most, np.random.default_rng(bags.seed)), np.int64)
    voters = np.stack([bags.out_of_bag(tree, rows) for tree in range(judges.n_trees)])
    is_judged = voters.sum(axis=0) > 1
    rows, voters = rows[is_judged], voters[:, is_judged]
    if len(rows) < FEWEST_ROWS:
        return None
    truth, leaves = lessons.targets[rows, None], judges.leaves(lessons.features[rows], n_threads)
    truth = truth == np.arange(judges.n_outputs) if lessons.has_classes else truth
    scale = float(np.ptp(truth.astype(float))) or 1.0  # or squares could overflow

    def testimony(tree: int) -> NDArray[np.float64]:
        reached = leaves[voters[tree], tree] - judges.roots[tree]
        return steps_and_misses(judges, tree, reached, truth[voters[tree]]) / scale

    weights = np.ones(len(rows)) if lessons.weights is None else lessons.weights[rows]
    products = mean_products(each(testimony, range(judges.n_trees), n_threads), voters, weights)
    return least_squares(products, len(rows), is_convex=lessons.has_classes)


def steps_and_misses(
    forest: Forest, number: int, leaves: NDArray[np.int64], truth: NDArray[Any]
) -> NDArray[np.float64]:
    """What each band adds to these leaves, and then the truth less their values.

    The shape is (bands + 1, leaves, outputs).
    """
    tree = forest.tree(number)
    found, alone = [], tree._replace(values=np.empty_like(tree.values))
    for only in np.eye(len(SIZES))[:N_BANDS]:
        reweigh(alone, tree.values, SIZES, only, -np.inf, np.inf)
        found.append(alone.values[leaves] - tree.values[0])
    return np.stack([*found, truth - tree.values[leaves]])


def mean_products(
    testimonies: list[NDArray[np.float64]], voters: NDArray[np.bool_], weights: NDArray[np.float64]
) -> NDArray[np.float64]:
    """The products of the figures of an endless forest, as a mean over rows.

    Only pairs of different trees count. A tree's product with itself holds its own noise, which
    many trees would average out.
    """
    n_figures, _, n_outputs = testimonies[0].shape
    n_votes = voters.sum(axis=0)
    shares = np.sqrt(weights / weights.sum() / (n_votes * (n_votes - 1)))[:, None]
    totals, own = np.zeros((n_figures, len(weights), n_outputs)), np.zeros((n_figures, n_figures))
    for figures, votes in zip(testimonies, voters, strict=True):
        figures *= shares[votes]
        totals[:, votes] += figures
        own += np.einsum("iro,jro->ij", figures, figures)
    return np.einsum("iro,jro->ij", totals, totals) - own  # type: ignore[no-any-return]


def least_squares(
    products: NDArray[np.float64], n_rows: int, *, is_convex: bool
) -> Strengths | None:
    """Class shares stay between 0 and 1 only if no step outweighs those before it."""
    from scipy.optimize import lsq_linear  # slow to import, and a saved model has no need of it

    steps, agreements, error = products[:-1, :-1], products[:-1, -1], products[-1, -1]
    if not error > 0:
        return None
    sizes, axes = np.linalg.eigh(steps / error)
    roots = np.sqrt(sizes.clip(min=0) + DOUBT / n_rows)
    bounds = -1, 0 if is_convex else STRONGEST - 1
    changes = lsq_linear((axes * roots).T, agreements @ axes / error / roots, bounds, "bvls").x
    changes = np.minimum.accumulate(changes[::-1])[::-1] if is_convex else changes
    changes = changes.round(2)
    saved = 2 * changes @ agreements - changes @ steps @ changes
    return tuple((1 + changes).round(2).tolist()) if saved > WORTHWHILE * error else None


def shrunk(forest: Forest, strengths: Strengths | None, lessons: Lessons, n_threads: int) -> Forest:
    """Its values change in place, and none leaves the range of the targets."""
    if strengths is None:
        return forest
    targets = lessons.targets if lessons.weights is None else lessons.targets[lessons.weights > 0]
    low, high = (0.0, 1.0) if lessons.has_classes else (float(targets.min()), float(targets.max()))

    def shrink_tree(number: int) -> None:
        tree = forest.tree(number)
        reweigh(tree, tree.values.copy(), SIZES, np.array([*strengths, 1.0]), low, high)

    n_threads = n_threads if forest.trees.values.size > MOST_CELLS else 1
    each(shrink_tree, range(forest.n_trees), n_threads)
    return replace(forest, strengths=strengths)
