"""Choosing one action for each row, within a budget: a multiple-choice knapsack."""

from typing import NamedTuple

import numpy as np

from glasswood.analysis.codes import Floats, Numbers
from glasswood.analysis.decisions.residuals import MOST_CELLS
from glasswood.threads import pieces


class Payoffs(NamedTuple):
    """As (rows, actions). The first action leaves a row as it is. A choice numbers one for each."""

    gains: Floats  # after costs, over the first action's; -inf where an action is ruled out
    costs: Floats
    present: Floats  # (rows,): what each is worth as it is, after costs; NaN if unknown

    def gain(self, choice: Numbers) -> float:
        return float(chosen(self.gains, choice).sum())

    def spend(self, choice: Numbers) -> float:
        return float(f"{chosen(self.costs, choice).sum():.13g}")  # so that 3 x 0.1 is within 0.3

    def for_all(self, action: int) -> Numbers:
        """Rows for which it is ruled out are left as they are."""
        return np.where(self.gains[:, action] > -np.inf, action, 0)

    def cheapest(self) -> Numbers:
        least = self.costs.min(axis=1, where=self.gains > -np.inf, initial=np.inf, keepdims=True)
        return np.asarray(np.where(self.costs == least, self.gains, -np.inf).argmax(axis=1))

    def best(self, budget: float) -> Numbers:
        """The best buys first, which leaves less than one row's gain unclaimed."""
        if self.spend(choice := self.gains.argmax(axis=1)) <= budget:
            return np.asarray(choice)
        fronts = [front(self.gains[it], self.costs[it]) for it in self._blocks]
        width = max(it.shape[1] for it in fronts)
        actions = np.vstack(
            [np.pad(it, ((0, 0), (0, width - it.shape[1])), "edge") for it in fronts]
        )
        gains, costs = (np.take_along_axis(it, actions, 1) for it in (self.gains, self.costs))
        bought = self._replace(gains=gains, costs=costs)._bought(budget)
        return actions[np.arange(len(actions)), bought]

    @property
    def _blocks(self) -> list[slice]:
        return pieces(len(self.gains), MOST_CELLS // self.gains.shape[1] + 1)

    def _bought(self, budget: float) -> Numbers:
        choice = self.cheapest()
        while (spare := (budget - self.spend(choice)) * (1 + 1e-14)) > 0:
            steps = [it for block in self._blocks for it in self._upgrades(block, choice, spare)]
            rows, actions, prices, returns = map(np.concatenate, zip(*steps, strict=True))
            order = np.argsort(-returns, kind="stable")
            bought = order[: prices[order].cumsum().searchsorted(spare, "right")][::-1]
            if not len(bought):
                break
            last = bought[np.unique(rows[bought], return_index=True)[1]]
            choice[rows[last]] = actions[last]
        return choice

    def _upgrades(
        self, block: slice, choice: Numbers, spare: float
    ) -> list[tuple[Numbers, Numbers, Floats, Floats]]:
        """Each row's steps to dearer actions, by falling return on what they cost."""
        rows, steps = np.arange(*block.indices(len(choice))), []
        at, ceiling = choice[rows], np.full(len(rows), np.inf)
        most = self.costs[rows, at] + spare
        while len(rows):
            gains, costs = self.gains[rows], self.costs[rows]
            prices = costs - chosen(costs, at)[:, None]
            is_open = (prices > 0) & (costs <= most[:, None])
            extra = gains - chosen(gains, at)[:, None]
            returns = np.divide(extra, prices, out=np.zeros_like(extra), where=is_open)
            at = returns.argmax(axis=1)
            ceiling = np.minimum(ceiling, chosen(returns, at))  # whatever rounding says
            pays = ceiling > 0
            price = chosen(prices, at)[pays]
            rows, at, most, ceiling = rows[pays], at[pays], most[pays], ceiling[pays]
            steps.append((rows, at, price, ceiling))
        return steps


def front(gains: Floats, costs: Floats) -> Numbers:
    """For each row, few actions that include all those that no cheaper one beats."""
    order = np.ascontiguousarray(costs).argsort(axis=1, kind="stable")
    records = np.maximum.accumulate(np.take_along_axis(gains, order, 1), axis=1)
    is_beaten = np.zeros(order.shape, np.bool_)
    is_beaten[:, 1:] = records[:, 1:] == records[:, :-1]
    kept = is_beaten.argsort(axis=1, kind="stable")[:, : (~is_beaten).sum(axis=1).max()]
    return np.take_along_axis(order, kept, 1)


def chosen(figures: Floats, choice: Numbers) -> Floats:
    return figures[np.arange(len(choice)), choice]
