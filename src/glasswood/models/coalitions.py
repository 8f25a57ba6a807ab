"""Shapley values for any model, from its predictions alone.

The players are columns. A coalition of them is worth the mean prediction when they hold a row's
values and the others hold those of each background row in turn.
"""

from collections.abc import Callable
from math import comb
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from glasswood.forest.contributions import Contributions
from glasswood.progress import tracked
from glasswood.threads import pieces

Floats: TypeAlias = NDArray[np.float64]
Numbers: TypeAlias = NDArray[np.int64]

CELLS_PER_CALL = 4_000_000
"""Altered copies of the rows are stacked up to this size, since a model's calls can be costly."""

MOST_ENUMERATED = 2**15
"""Predictions for each row that is explained."""

CELLS_PER_ROW = 20_000_000
FEWEST_TRIALS, MOST_TRIALS = 5, 100


def affordable_trials(owners: Numbers) -> int:
    """How many background rows, or orders of the columns, to try. A wide table gets fewer."""
    cells = 2 * (int(owners.max()) + 1) * len(owners)
    return min(max(CELLS_PER_ROW // cells, FEWEST_TRIALS), MOST_TRIALS)


def is_enumerated(owners: Numbers, n_background: int) -> bool:
    return n_background << (int(owners.max()) + 1) <= MOST_ENUMERATED


class Enumeration(NamedTuple):
    """Every coalition, numbered so that each player is a bit. A trial is a background row."""

    owners: Numbers
    n_trials: int

    @property
    def n_coalitions(self) -> int:
        return 2 << int(self.owners.max())

    def members(self, trials: Numbers, coalitions: Numbers) -> NDArray[np.bool_]:
        """(len(coalitions), features)"""
        return ((coalitions[:, None] >> self.owners) & 1).astype(np.bool_)

    def credits(self, worths: Floats) -> Floats:
        """From (rows, trials, coalitions, outputs) to (rows, players, outputs)."""
        count, everyone = int(self.owners.max()) + 1, np.arange(self.n_coalitions)
        weights = np.array([1 / (count * comb(count - 1, size)) for size in range(count)])
        means, found = worths.mean(axis=1), []
        for bit in 1 << np.arange(count):
            others = everyone[everyone & bit == 0]
            gains = means[:, others | bit] - means[:, others]
            found.append(weights[np.bitwise_count(others)] @ gains)
        return np.stack(found, axis=1)


class Queues(NamedTuple):
    """In a trial the players join one by one, so their gains add up to the whole difference.

    Each order is also tried backwards, which is exact unless three or more columns act together.
    """

    owners: Numbers
    turns: Numbers  # (trials, players)

    @classmethod
    def drawn(cls, owners: Numbers, n_background: int) -> "Queues":
        n_orders = n_background * max(1, affordable_trials(owners) // n_background)
        in_line = np.tile(np.arange(owners.max() + 1), (n_orders, 1))
        turns = np.random.default_rng(0).permuted(in_line, axis=1)  # the same for every row
        return cls(owners, np.concatenate([turns, owners.max() - turns]))

    @property
    def n_trials(self) -> int:
        return len(self.turns)

    @property
    def n_coalitions(self) -> int:
        return int(self.turns.shape[1]) + 1

    def members(self, trials: Numbers, coalitions: Numbers) -> NDArray[np.bool_]:
        return self.turns[:, self.owners][trials] < coalitions[:, None]

    def credits(self, worths: Floats) -> Floats:
        gains = np.take_along_axis(np.diff(worths, axis=2), self.turns[None, :, :, None], axis=2)
        found: Floats = gains.mean(axis=1)
        return found


def against_background(
    predict: Callable[[Floats], Floats], features: Floats, owners: Numbers, background: Floats
) -> Contributions:
    """`owners` numbers, for each feature, the player that it moves with."""
    plan: Enumeration | Queues = Enumeration(owners, len(background))
    if not is_enumerated(owners, len(background)):
        plan = Queues.drawn(owners, len(background))
    baseline = predict(background).mean(axis=0)
    per_call = max(1, CELLS_PER_CALL // max(len(owners), len(baseline)))

    def worths(rows: Floats) -> Floats:
        shape = len(rows), plan.n_trials, plan.n_coalitions
        places, found = np.arange(np.prod(shape)), []
        for some in pieces(len(places), per_call):
            row, trial, coalition = np.unravel_index(places[some], shape)
            others = background[trial % len(background)]
            found.append(predict(np.where(plan.members(trial, coalition), rows[row], others)))
        return np.concatenate(found).reshape(*shape, -1)

    values = np.empty((len(features), owners.max() + 1, len(baseline)))
    jobs = pieces(len(features), max(1, per_call // (plan.n_trials * plan.n_coalitions)))
    for rows in tracked(jobs, len(jobs), "Computing SHAP values"):
        values[rows] = plan.credits(worths(features[rows]))
    return Contributions(baseline, values)
