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


def optimize(
    case: Case, levers: Any, aim: Aim, X: Any, label: Any, others: Mapping[str, tuple[Case, Any]]
) -> Plan:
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
