"""The best actions, and what to say about them."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from glasswood.analysis.codes import Numbers
from glasswood.analysis.decisions.business import (
    PREDICTION,
    Business,
)
from glasswood.analysis.decisions.choosing import chosen
from glasswood.analysis.decisions.luck import promise
from glasswood.analysis.decisions.moves import in_words
from glasswood.analysis.decisions.naming import why_unobserved
from glasswood.analysis.decisions.support import Support
from glasswood.analysis.phrases import series
from glasswood.errors import InputError, listing
from glasswood.results.decisions import Actions
from glasswood.results.deferred import Deferred
from glasswood.wording import counted, percent, rounded

ALLOW = "To allow that, pass unobserved=True (--unobserved)."


class Plan(Deferred):
    """`gain` is the total to expect, after costs, and `spend` is what the plan costs.

    `policy` is the best single action for every row alike, and `policy_gain` is its total.
    """

    label_columns = Actions.label_columns

    def __init__(self, business: Business, budget: float, quantity: str) -> None:
        self._business, self._budget, self._quantity = business, budget, quantity
        self._all = np.arange(len(business.simulation.subjects))
        self._payoffs = payoffs = business.payoffs(self._all)
        if np.isnan(payoffs.present).all():
            raise InputError(
                "The objective or the cost is missing for every row. Check its columns."
            )
        if (least := payoffs.spend(plain := payoffs.cheapest())) > budget:
            raise InputError(
                f"The cheapest plan costs {rounded(least)}, which is over the budget. Rows pay for "
                "the values that they already have, unless one_off=True (--one-off)."
            )
        self.policy: dict[str, Any] | None = None
        self.policy_gain: float | None = None
        for number, words, _, gain, *_ in self._policies.filter("affordable").head(1).iter_rows():
            self.policy = {name: move.given for name, move in business.actions[number].items()}
            self.policy_gain, self._policy_words, plain = gain, words, payoffs.for_all(number)
        found = promise(business, payoffs, plain, budget)
        self._choice, self.gain, self._kept, self._could_be_chance = found
        self.spend = payoffs.spend(self._choice)

    @property
    def policies(self) -> pl.DataFrame:
        """Each `action` if it is taken for all the `rows` that it is open to, best first."""
        return self._policies.drop("number")

    @cached_property
    def _policies(self) -> pl.DataFrame:
        payoffs, lines = self._payoffs, []
        for number, action in enumerate(self._business.actions):
            choice = payoffs.for_all(number)
            figures = int((choice == number).sum()), payoffs.gain(choice), payoffs.spend(choice)
            lines.append((number, in_words(action), *figures))
        table = pl.DataFrame(lines, ["number", "action", "rows", "gain", "cost"], orient="row")
        table = table.with_columns(affordable=pl.col("cost") <= self._budget)
        return table.sort("gain", descending=True, maintain_order=True)

    @cached_property
    def rows(self) -> pl.DataFrame:
        """Each `row`'s `action` and its levers' values, by falling `gain`."""
        business, payoffs, parts = self._business, self._payoffs, []
        simulation, forecast = business.simulation, business.forecasts[PREDICTION]
        for number in np.unique(self._taken).tolist():
            action = business.actions[number]
            for rows in simulation.blocks(np.flatnonzero(self._taken == number), 2):
                before, after = forecast.outcomes(rows, [{}, action]).T
                figures = {
                    "action": [in_words(action)],
                    "gain": payoffs.gains[rows, number],
                    "cost": payoffs.costs[rows, number],
                    "before": before,
                    "after": after,
                }
                parts.append(simulation.with_levers(figures, rows, business.levers, action))
        return pl.concat(parts, how="vertical_relaxed").sort(
            "gain", "row", descending=[True, False]
        )

    @cached_property
    def _taken(self) -> Numbers:
        """The choice, with 0 for a row that already is as its action would make it."""
        taken, business = self._choice.copy(), self._business
        for number in np.unique(taken).tolist():
            rows = np.flatnonzero(self._choice == number)
            taken[rows[~business.simulation.moves(rows, business.actions[number])]] = 0
        return taken

    def _present(self) -> Actions:
        payoffs, actions, taken = self._payoffs, self._business.actions, self._taken
        gains = chosen(payoffs.gains, taken)
        sums = {"rows": None, "gain": gains, "cost": chosen(payoffs.costs, taken)}
        table = pl.DataFrame(
            {"action": list(map(in_words, actions))}
            | {name: np.bincount(taken, it, len(actions)) for name, it in sums.items()}
        )
        return Actions(
            table=table.filter(pl.col("rows") > 0).sort(
                "gain", descending=True, maintain_order=True
            ),
            headline=self._headline(),
            notes=(*self._notes(), *self._business.simulation.notes(self._business.levers)),
            gains=gains[taken > 0],
            promised=self.gain,
            policy=(self._policy_words, self.policy_gain or 0) if self.policy else None,
        )

    def _headline(self) -> str:
        business, payoffs = self._business, self._payoffs
        rows, n_changed = business.simulation.subjects.words, np.count_nonzero(self._taken)
        if not n_changed:
            return f"No change to {series(business.levers, 'or')} clearly pays for {rows}."
        way = "raise" if (self.gain >= 0) == (business.terms.sign > 0) else "lower"
        present = business.terms.sign * np.nansum(payoffs.present)
        share = f" ({percent(abs(self.gain) / present)})" if present > 0 else ""
        said = f"Changing {n_changed:,} of {rows} should {way} {self._quantity} "
        said += f"by {rounded(abs(self.gain))} in total{share}"
        if paid := payoffs.spend(np.zeros_like(self._choice)):
            said += f", after costs, which go from {rounded(paid)} to {rounded(self.spend)}"
        elif self.spend:
            said += f", after costs of {rounded(self.spend)}"
        return f"{said}, but that could be chance." if self._could_be_chance else f"{said}."

    def _notes(self) -> Iterator[str]:
        business = self._business
        if self.policy:
            gain = rounded(self.policy_gain or 0)
            yield f"The best single policy is {self._policy_words}, which gains {gain}."
        else:
            within = " within the budget" * (self._budget < np.inf)
            yield f"No single policy for all rows gains anything{within}."
        yield from self._on_luck()
        if smooth := [it.name for it in business.forecasts[PREDICTION].curves]:
            yield f"Predictions were smoothed along {listing(smooth)}, which fits held-out rows."
        if n_unknown := int(np.isnan(self._payoffs.present).sum()):
            yield f"Left alone {counted(n_unknown, 'row')} whose objective or cost is missing."
        if business.support:
            yield from self._on_unobserved(business.support)

    def _on_luck(self) -> Iterator[str]:
        if self._kept is None:
            yield (
                "The gain may be too high, since each row gets its luckiest prediction. Checking "
                "that takes models that can be fitted again, on halves of 100 or more rows."
            )
        elif self._kept == 0:
            yield "Choosing row by row looks better, but is not done: it failed on other data."
        elif (predicted := self._payoffs.gain(self._choice)) > self.gain:
            yield (
                f"The rows' gains add up to {rounded(predicted)}, but each is a row's luckiest. "
                "The headline keeps what held when half of the data chose, and half judged."
            )

    def _on_unobserved(self, support: Support) -> Iterator[str]:
        """Of the actions that were ruled out altogether, and of the one that was most often."""
        actions, is_known = self._business.actions, ~np.isnan(self._payoffs.present)
        n_open = (self._payoffs.gains > -np.inf).sum(axis=0)
        if never := [in_words(actions[it]) for it in np.flatnonzero(n_open == 0)]:
            yield f"Ruled out {series(never, most=5)}, for being like nothing observed. {ALLOW}"
        action = actions[np.where(n_open > 0, n_open, np.inf).argmin()]
        moved = np.flatnonzero(support.simulation.moves(self._all, action) & is_known)
        if len(moved) and (is_strange := ~support.holds(moved, action)).any():
            yield (
                f"Ruled out {in_words(action)} for {counted(int(is_strange.sum()), 'row')} that "
                "would resemble nothing observed. "
                f"{why_unobserved(support, action, moved, is_strange)} {ALLOW}"
            )
