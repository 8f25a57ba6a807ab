"""A user's levers, objective and costs, and what each action would pay for each row."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice, product
from math import prod
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from glasswood.analysis.case import Case
from glasswood.analysis.codes import Floats, Numbers
from glasswood.analysis.decisions.choosing import Payoffs
from glasswood.analysis.decisions.formulas import Formula
from glasswood.analysis.decisions.moves import Action, Move
from glasswood.analysis.decisions.simulation import Simulation, differ
from glasswood.analysis.decisions.smoothing import Curve, curves_for, smoothed
from glasswood.analysis.decisions.support import Support
from glasswood.analysis.following import side_by_side
from glasswood.errors import InputError
from glasswood.models.probes import probe_of
from glasswood.progress import tracked

PREDICTION = "prediction"
MOST_ACTIONS, MOST_PAYOFFS = 2_000, 50_000_000
ROWS_PER_HALF, TREES_PER_HALF = 20_000, 40

MOST_CURVES = 2
"""Their knots multiply."""

RESIDUE = 1e-11
"""A gain of this share of a row's value is only rounding."""


class Forecast(NamedTuple):
    """One model's view of the rows."""

    simulation: Simulation
    curves: list[Curve]

    @classmethod
    def of(cls, simulation: Simulation, levers: Iterable[str]) -> Self:
        curves = (it for name in levers for it in curves_for(simulation, name))
        return cls(simulation, list(islice(curves, MOST_CURVES)))

    def outcomes(self, rows: Numbers, actions: Sequence[Action]) -> Floats:
        return smoothed(*self)(rows, actions)

    def from_half(self, half: int) -> Self:
        """That of a like model, fitted on one half of the training rows, days or groups."""
        case, gauge = self.simulation.case, self.simulation.gauge
        clusters = case.training.rows.clusters
        rows = np.flatnonzero(case.random().permutation(clusters.max() + 1)[clusters] % 2 == half)
        rows = rows[case.sample(len(rows), ROWS_PER_HALF)]
        model = case.refit(rows, seed=case.subject.seed + 1 + half, most_trees=TREES_PER_HALF)
        return self._replace(
            simulation=replace(self.simulation, gauge=gauge._replace(probe=probe_of(model)))
        )


class Terms(NamedTuple):
    objective: Formula
    sign: int  # -1 if the objective is to be lowered
    cost: Formula | None
    is_one_off: bool


def check_size(counts: Sequence[int], n_rows: int = 1) -> None:
    n_actions = prod(count + 1 for count in counts)
    if n_actions > MOST_ACTIONS:
        raise InputError(
            f"The levers make {n_actions:,} combinations, and {MOST_ACTIONS:,} is the most. "
            "Give fewer levers or values."
        )
    if n_actions * n_rows > MOST_PAYOFFS:
        raise InputError(
            f"That is {n_actions:,} actions for each of {n_rows:,} rows, and {MOST_PAYOFFS:,} in "
            "all is the most. Give fewer values, or choose fewer rows with where."
        )


def actions_of(levers: Mapping[str, list[Move]]) -> list[Action]:
    """Every combination, in which a lever may also stay as it is; the simplest first."""
    combinations = product(*([None, *moves] for moves in levers.values()))
    pairs = (zip(levers, moves, strict=True) for moves in combinations)
    return sorted(({name: move for name, move in it if move} for it in pairs), key=len)


@dataclass(frozen=True, eq=False)
class Business:
    levers: dict[str, list[Move]]
    actions: list[Action]
    forecasts: dict[str, Forecast]  # by the name that a formula knows; the Study's own first
    terms: Terms
    support: Support | None  # None if unobserved situations are allowed

    @property
    def simulation(self) -> Simulation:
        return self.forecasts[PREDICTION].simulation

    @property
    def case(self) -> Case:
        return self.simulation.case

    def from_half(self, half: int) -> Self:
        return replace(
            self, forecasts={name: it.from_half(half) for name, it in self.forecasts.items()}
        )

    def payoffs(self, rows: Numbers) -> Payoffs:
        """A row with no value as it is can only be left so."""
        values, costs = (np.empty((len(self.actions), len(rows))) for _ in range(2))
        blocks, start = self.simulation.blocks(rows, len(self.actions)), 0
        for block in tracked(blocks, len(blocks), "Trying actions"):
            span = slice(start, start := start + len(block))
            self._fill(block, values[:, span], costs[:, span])
        values -= costs
        present = values[0].copy()
        values -= present
        for gains in values:
            gains[np.abs(gains) <= RESIDUE * np.abs(present)] = 0
            gains[np.isnan(gains)] = -np.inf
        values[0] = 0
        return Payoffs(values.T, np.nan_to_num(costs, copy=False).T, present)

    def _fill(self, rows: Numbers, values: Floats, costs: Floats) -> None:
        simulation, own = self.simulation, self.simulation.subjects.columns
        objective, sign, cost, _ = self.terms
        reads = [*objective.reads, *(cost.reads if cost else ())]
        columns = {name: own[name].gather(rows) for name in reads if name in own}
        outcomes = {name: it.outcomes(rows, self.actions) for name, it in self.forecasts.items()}
        outcomes.setdefault(self.case.target.name, outcomes[PREDICTION])
        standing = {name: self._standing_cost(rows, name) for name in self.levers}
        for number, action in enumerate(self.actions):
            expected = {name: pl.Series(it[:, number]) for name, it in outcomes.items()}
            frame = side_by_side(columns | simulation.settings(rows, action) | expected)
            values[number] = sign * objective(frame)
            costs[number] = self._paid(rows, action, cost(frame)) if cost else 0
            for name in self.levers:
                move = action.get(name)
                costs[number] += (
                    self._paid(rows, {name: move}, move.cost) if move else standing[name]
                )
            if self.support and action:
                values[number, ~self.support.holds(rows, action)] = np.nan

    def _paid(self, rows: Numbers, action: Action, cost: Floats | float) -> Floats | float:
        return (
            np.where(self.simulation.moves(rows, action), cost, 0)
            if self.terms.is_one_off
            else cost
        )

    def _standing_cost(self, rows: Numbers, name: str) -> Floats:
        """What the rows pay for the value that they already have."""
        found, codes = np.zeros(len(rows)), self.simulation.codes
        for move in self.levers[name]:
            if move.is_fixed and move.cost and not self.terms.is_one_off:
                found[~differ(codes(rows, name), codes(rows, name, move))] = move.cost
        return found
