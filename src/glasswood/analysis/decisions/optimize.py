"""What is the best thing to do for each row, and for all of them alike?"""

from collections.abc import Iterator, Mapping, Sized
from functools import cached_property
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from glasswood.analysis.case import Case
from glasswood.analysis.codes import Numbers
from glasswood.analysis.decisions.business import (
    PREDICTION,
    Business,
    Forecast,
    actions_of,
    check_size,
)
from glasswood.analysis.decisions.choosing import chosen
from glasswood.analysis.decisions.formulas import Formula
from glasswood.analysis.decisions.luck import promise
from glasswood.analysis.decisions.moves import Move, as_number, in_words, move_for, moves_for
from glasswood.analysis.decisions.naming import why_unobserved
from glasswood.analysis.decisions.simulation import Gauge, Simulation
from glasswood.analysis.decisions.subjects import Subjects
from glasswood.analysis.decisions.support import Support
from glasswood.analysis.phrases import series
from glasswood.data.dataset import about
from glasswood.data.encoding.options import is_several
from glasswood.errors import InputError, listing
from glasswood.results.decisions import Actions
from glasswood.results.deferred import Deferred
from glasswood.wording import counted, percent, rounded


class Aim(NamedTuple):
    """Arguments of `Study.optimize`, which describes them."""

    objective: Any
    minimize: bool
    cost: Any
    one_off: bool
    budget: Any
    unobserved: bool


def optimize(
    case: Case, levers: Any, aim: Aim, X: Any, label: Any, others: Mapping[str, tuple[Case, Any]]
) -> "Plan":
    if not isinstance(levers, Mapping) or not levers:
        raise InputError('levers must give each column its values, as in {"price": [9, 10, 12]}.')
    counts = [len(it) if is_several(it) and isinstance(it, Sized) else 1 for it in levers.values()]
    check_size(counts)
    moves = {str(name): moves_for(case, str(name), allowed) for name, allowed in levers.items()}
    budget = np.inf if aim.budget is None else as_number(aim.budget, "budget")
    if (
        budget < np.inf
        and aim.cost is None
        and not any(it.cost for own in moves.values() for it in own)
    ):
        raise InputError("There is a budget, but nothing costs anything. Give the costs too.")
    subjects = Subjects.of(case, X)
    check_size(list(map(len, moves.values())), len(subjects))
    if PREDICTION in others:
        raise InputError(f"{PREDICTION!r} is this Study's own. Give the other model another name.")
    names = list(dict.fromkeys([PREDICTION, case.target.name, *others, *subjects.columns]))
    objective = Formula.of(
        "objective", PREDICTION if aim.objective is None else aim.objective, names
    )
    is_fee = isinstance(aim.cost, Real)  # which every row would otherwise pay alike
    cost = (
        None
        if aim.cost is None
        else Formula.of("cost", pl.lit(aim.cost) if is_fee else aim.cost, names)
    )
    simulation = Simulation(case, subjects, Gauge.of(case, label))
    simulations = {PREDICTION: simulation} | {
        name: alongside(subjects, moves, name, *it) for name, it in others.items()
    }
    business = Business(
        moves,
        actions_of(moves),
        {name: Forecast.of(it, moves) for name, it in simulations.items()},
        objective,
        -1 if aim.minimize else 1,
        cost,
        aim.one_off or is_fee,
        None if aim.unobserved else Support(simulation, moves),
    )
    return Plan(business, budget, simulation.gauge.words if aim.objective is None else None)


def alongside(
    subjects: Subjects, levers: Mapping[str, list[Move]], name: str, case: Case, label: Any
) -> Simulation:
    """Another model's simulation of the same rows."""
    with about(f"{name} model's"):
        for lever in levers.keys() & case.schema.features_of.keys():
            for move in levers[lever]:
                move_for(case, lever, move.given)  # refuses a level that it does not know
        table = pl.DataFrame(subjects.columns | subjects.given.to_dict())
        return Simulation(case, Subjects.read(case, table), Gauge.of(case, label))


class Plan(Deferred):
    """`gain` is the total to expect, after costs, and `spend` is what the plan costs.

    `policy` is the best single action for every row alike, and `policy_gain` is its total.
    """

    label_columns = Actions.label_columns

    def __init__(self, business: Business, budget: float, quantity: str | None) -> None:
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
        policies = self.policies.filter("affordable")
        best = policies["number"][0] if len(policies) else None
        self._policy = None if best is None else business.actions[best]
        self.policy = (
            None if self._policy is None else {name: it.given for name, it in self._policy.items()}
        )
        self.policy_gain = None if best is None else float(policies["gain"][0])
        plain = plain if best is None else payoffs.for_all(best)
        self._choice, self.gain, self._kept = promise(business, payoffs, plain, budget)
        self.spend = payoffs.spend(self._choice)

    @cached_property
    def policies(self) -> pl.DataFrame:
        """Each `action` if it is taken for all the `rows` that it is open to, best first."""
        payoffs, lines = self._payoffs, []
        for number, action in enumerate(self._business.actions):
            choice = payoffs.for_all(number)
            n_rows, spend = np.count_nonzero(choice == number), payoffs.spend(choice)
            lines.append(
                (
                    number,
                    in_words(action),
                    n_rows,
                    payoffs.gain(choice),
                    spend,
                    spend <= self._budget,
                )
            )
        table = pl.DataFrame(
            lines, ["number", "action", "rows", "gain", "cost", "affordable"], orient="row"
        )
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
            policy=(in_words(self._policy), self.policy_gain or 0) if self._policy else None,
        )

    def _headline(self) -> str:
        business, payoffs = self._business, self._payoffs
        rows, n_changed = business.simulation.subjects.words, np.count_nonzero(self._taken)
        if not n_changed:
            return f"No change to {series(business.levers, 'or')} clearly pays for {rows}."
        way = "raise" if (self.gain >= 0) == (business.sign > 0) else "lower"
        present = business.sign * np.nansum(payoffs.present)
        share = f" ({percent(abs(self.gain) / present)})" if present > 0 else ""
        said = f"Changing {n_changed:,} of {rows} should {way} {self._quantity or 'the objective'} "
        said += f"by {rounded(abs(self.gain))} in total{share}"
        return f"{said}, after costs of {rounded(self.spend)}." if self.spend else f"{said}."

    def _notes(self) -> Iterator[str]:
        business, payoffs, noun = self._business, self._payoffs, self._business.case.noun
        if self._policy:
            yield f"The best single policy is {in_words(self._policy)}, which gains {rounded(self.policy_gain or 0)}."
        else:
            yield f"No single policy for all rows gains anything{' within the budget' * (self._budget < np.inf)}."
        if self._kept is None:
            yield (
                "The gain may be too high, since each row gets its luckiest prediction. Checking "
                f"that takes a {noun} that can be fitted again on halves of 100 or more training rows."
            )
        elif self._kept == 0:
            yield "Choosing row by row looks better, but that did not hold on other rows, so it is not done."
        elif (modelled := payoffs.gain(self._choice)) > self.gain:
            yield (
                f"The rows' gains add up to {rounded(modelled)}, but each got its luckiest prediction. "
                f"The headline keeps only as much as held when one half of the data chose and the other judged."
            )
        if smooth := [it.name for it in business.forecasts[PREDICTION].curves]:
            yield f"The {noun}'s steps along {listing(smooth)} were smoothed, which predicts as well."
        if n_unknown := int(np.isnan(payoffs.present).sum()):
            yield f"{counted(n_unknown, 'row')} with no value for the objective or cost stayed as they are."
        if business.support:
            yield from self._on_unobserved(business.support)

    def _on_unobserved(self, support: Support) -> Iterator[str]:
        """Of the actions that were ruled out altogether, and the one that was most often."""
        actions, is_known = self._business.actions, ~np.isnan(self._payoffs.present)
        n_open = (self._payoffs.gains > -np.inf).sum(axis=0)
        remedy = "To allow that, pass unobserved=True (--unobserved)."
        if never := [in_words(actions[it]) for it in np.flatnonzero(n_open == 0)]:
            yield f"Ruled out {series(never, most=5)}, for being like nothing observed. {remedy}"
        action = actions[np.where(n_open > 0, n_open, np.inf).argmin()]
        moved = np.flatnonzero(support.simulation.moves(self._all, action) & is_known)
        if len(moved) and (is_strange := ~support.holds(moved, action)).any():
            yield (
                f"Ruled out {in_words(action)} for {counted(int(is_strange.sum()), 'row')} that would "
                f"resemble nothing observed. {why_unobserved(support, action, moved, is_strange)} {remedy}"
            )
