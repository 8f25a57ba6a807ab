"""What is the best thing to do for each row, and for all of them alike?"""

from collections.abc import Mapping, Sized
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from glasswood.analysis.case import Case
from glasswood.analysis.decisions.business import (
    PREDICTION,
    Business,
    Forecast,
    Terms,
    actions_of,
    check_size,
)
from glasswood.analysis.decisions.formulas import Formula
from glasswood.analysis.decisions.moves import Move, as_number, move_for, moves_for
from glasswood.analysis.decisions.plan import Plan
from glasswood.analysis.decisions.simulation import Gauge, Simulation
from glasswood.analysis.decisions.subjects import Subjects
from glasswood.analysis.decisions.support import Support
from glasswood.data.dataset import about
from glasswood.data.encoding.options import is_several
from glasswood.errors import InputError


class Aim(NamedTuple):
    """Arguments of `Study.optimize`, which describes them."""

    objective: Any
    minimize: bool
    cost: Any
    one_off: bool
    budget: Any
    unobserved: bool

    def limit(self, levers: Mapping[str, list[Move]]) -> float:
        if self.budget is None:
            return np.inf
        if self.cost is None and not any(move.cost for moves in levers.values() for move in moves):
            raise InputError("There is a budget, but nothing costs anything. Give the costs too.")
        return as_number(self.budget, "budget")

    def terms(self, names: list[str]) -> Terms:
        """The formulas may read these names."""
        is_fee = isinstance(self.cost, Real)  # which every row would otherwise pay alike
        objective = PREDICTION if self.objective is None else self.objective
        cost = pl.lit(self.cost) if is_fee else self.cost
        return Terms(
            Formula.of("objective", objective, names),
            -1 if self.minimize else 1,
            None if cost is None else Formula.of("cost", cost, names),
            self.one_off or is_fee,
        )


def optimize(
    case: Case, given: Any, aim: Aim, X: Any, label: Any, others: Mapping[str, tuple[Case, Any]]
) -> Plan:
    levers = read_levers(case, given)
    budget, subjects = aim.limit(levers), Subjects.of(case, X)
    check_size(list(map(len, levers.values())), len(subjects))
    terms = aim.terms([*dict.fromkeys([PREDICTION, case.target.name, *others, *subjects.columns])])
    simulation = Simulation(case, subjects, Gauge.of(case, label))
    forecasts = {PREDICTION: Forecast.of(simulation, levers)}
    for name, other in others.items():
        forecasts[name] = Forecast.of(alongside(subjects, levers, name, *other), levers)
    support = None if aim.unobserved else Support(simulation, levers)
    business = Business(levers, actions_of(levers), forecasts, terms, support)
    total = simulation.gauge.called("the number where")
    return Plan(business, budget, total if aim.objective is None else "the objective")


def read_levers(case: Case, given: Any) -> dict[str, list[Move]]:
    if not isinstance(given, Mapping) or not given:
        raise InputError('levers must give each column its values, as in {"price": [9, 10, 12]}.')
    check_size([len(it) for it in given.values() if is_several(it) and isinstance(it, Sized)])
    return {str(name): moves_for(case, str(name), allowed) for name, allowed in given.items()}


def alongside(
    subjects: Subjects, levers: Mapping[str, list[Move]], name: str, case: Case, label: Any
) -> Simulation:
    """Another model's simulation of the same rows."""
    if name == PREDICTION:
        raise InputError(f"{name!r} is this Study's own. Give the other model another name.")
    with about(f"{name} model's"):
        for lever in levers.keys() & case.schema.features_of.keys():
            for move in levers[lever]:
                move_for(case, lever, move.given)  # refuses a level that it does not know
        table = pl.DataFrame(subjects.columns | subjects.given.to_dict())
        return Simulation(case, Subjects.read(case, table), Gauge.of(case, label))
