"""How far a forest's trees agree, and how that has squared with the truth."""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from glasswood.forest.bags import Bags
from glasswood.forest.model import Forest
from glasswood.threads import each

VOTES_AT_A_TIME = 2_000_000
FEWEST_TO_KEEP, MOST_TO_KEEP, CELLS_TO_KEEP = 2_000, 20_000, 4_000_000


class Votes(NamedTuple):
    """Some rows, and what the trees say of them."""

    features: NDArray[Any]
    mean: NDArray[np.float64]  # (rows, outputs)
    spread: NDArray[np.float64]  # (rows, outputs): the standard deviation between trees

    @classmethod
    def of(
        cls,
        forest: Forest,
        features: NDArray[Any],
        n_threads: int,
        voters: NDArray[np.bool_] | None = None,
    ) -> Self:
        """`voters` are (rows, trees), with at least one tree for each row."""
        mean, spread = np.empty((2, len(features), forest.n_outputs))
        size = max(1, VOTES_AT_A_TIME // (forest.n_trees * forest.n_outputs))
        for rows in (slice(at, at + size) for at in range(0, len(features), size)):
            votes = forest.predict_each_tree(features[rows], n_threads)
            counts = True if voters is None else voters[rows, :, None]
            first = votes[:, 0].copy()
            votes -= first[:, None]  # so that trees which agree have a spread of exactly 0
            mean[rows] = first + votes.mean(axis=1, where=counts)
            spread[rows] = votes.std(axis=1, where=counts)
        return cls(features, forest.floored(mean), spread)


class Evidence(NamedTuple):
    """Votes of trees that never saw the rows, beside the rows' real targets."""

    votes: Votes
    targets: NDArray[Any]
    clusters: NDArray[Any] | None = None  # groups or times, whose rows err together
    excess: float = 0.0  # squared error that is only due to so few trees having voted


class Sample(NamedTuple):
    """A copy of some training rows, which is all that calibrating out of bag needs."""

    rows: NDArray[np.int64]
    features: NDArray[Any]
    targets: NDArray[Any]
    groups: NDArray[np.int64] | None

    @classmethod
    def of(cls, forest: Forest, bags: Bags, features: NDArray[Any], targets: NDArray[Any]) -> Self:
        positions = some_rows(bags.pool_size, forest)
        rows = np.asarray(bags.table_rows(positions), np.int64)
        groups = None if bags.groups is None else bags.groups[positions]
        return cls(rows, features[rows], targets[rows], groups)

    def out_of_bag(self, forest: Forest, bags: Bags, n_threads: int) -> Evidence:
        ballots = each(lambda it: bags.out_of_bag(it, self.rows), range(forest.n_trees), n_threads)
        voters = np.stack(ballots, axis=1)
        has_vote = voters.any(axis=1)
        votes = Votes.of(forest, self.features[has_vote], n_threads, voters[has_vote])
        n_votes = voters[has_vote].sum(axis=1)
        wobble = np.square(votes.spread[:, 0]) / (n_votes - 1).clip(min=1)  # of their mean
        excess = (wobble * (1 - n_votes / forest.n_trees)).sum() / max(len(n_votes), 1)
        groups = None if self.groups is None else self.groups[has_vote]
        return Evidence(votes, self.targets[has_vote], groups, float(excess))


def some_rows(n_rows: int, forest: Forest) -> NDArray[np.int64]:
    """Enough row numbers to calibrate on, ascending."""
    affordable = CELLS_TO_KEEP // (forest.n_features + forest.n_outputs)
    most = min(max(affordable, FEWEST_TO_KEEP), MOST_TO_KEEP)
    if n_rows <= most:
        return np.arange(n_rows)
    return np.sort(np.random.default_rng(0).choice(n_rows, most, replace=False, shuffle=False))


def leaves_rows_out(bags: Bags) -> bool:
    n_units = bags.pool_size if bags.groups is None else int(bags.groups.max()) + 1
    return bags.replace or bags.n_draws < n_units
