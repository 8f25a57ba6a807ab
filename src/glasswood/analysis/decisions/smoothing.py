"""A smooth curve through a forest's steps along one lever.

Demand that is flat within a step makes the step's highest price look the best, which it is not.
A curve also needs predictions at only a few knots, however many values are tried.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import polars as pl

from glasswood.analysis.codes import Floats, Numbers
from glasswood.analysis.decisions.moves import Action, Move
from glasswood.analysis.decisions.simulation import Response, Simulation
from glasswood.analysis.decisions.subjects import Subjects
from glasswood.analysis.decisions.support import Seen
from glasswood.data.encoding.inverse import is_plain_number

KNOTS = 6, 12
BANDWIDTH = 1.1
"""In steps from knot to knot."""

LIFT = 0.02
"""The share of the largest outcome that is added before taking logarithms, since some are 0."""

MOST_JUDGES = 2_000


@dataclass(frozen=True, eq=False)
class Curve:
    name: str
    knots: Floats
    ends: tuple[float, float]  # of the lever's values
    limits: tuple[float, float]  # of the outcomes
    is_geometric: bool  # drawn through logarithms, as suits demand that dies away

    def weights(self, codes: Floats) -> Floats:
        """(codes, knots), of a straight line through the nearer knots."""
        codes, knots = codes.clip(*self.ends), self.knots
        places = np.interp(codes, knots, np.arange(len(knots)))
        near = np.exp(-0.5 * ((np.arange(len(knots)) - places[:, None]) / BANDWIDTH) ** 2)
        near /= near.sum(axis=1, keepdims=True)
        centres = near @ knots
        offsets = knots - centres[:, None]
        slopes = (codes - centres) / np.einsum("ck,ck,ck->c", near, offsets, offsets)
        return np.asarray(near * (1 + offsets * slopes[:, None]))

    def at(self, codes: Floats, outcomes: Floats) -> Floats:
        """From each row's outcomes at the knots. NaN for a missing value."""
        weights, lift = self.weights(codes), LIFT * self.limits[1]
        outcomes = np.log(outcomes.clip(min=0) + lift) if self.is_geometric else outcomes
        found: Floats = np.einsum("...k,...k->...", outcomes, weights)
        return (np.exp(found) - lift if self.is_geometric else found).clip(*self.limits)

    def outcomes(
        self, simulation: Simulation, rough: Response, rows: Numbers, actions: Sequence[Action]
    ) -> Floats:
        name, knots = self.name, [Move.to(pl.Series(self.name, [it])) for it in self.knots]
        rests = [tuple(pair for pair in action.items() if pair[0] != name) for action in actions]
        numbers = {rest: at for at, rest in enumerate(dict.fromkeys(rests))}
        needed = [{**dict(rest), name: knot} for rest in numbers for knot in knots]

        def through_knots(rows: Numbers) -> Floats:
            tried = rough(rows, needed).reshape(len(rows), len(numbers), len(knots))
            found = np.empty((len(actions), len(rows)))
            for smooth, action, rest in zip(found, actions, rests, strict=True):
                codes = simulation.codes(rows, name, action.get(name))
                smooth[:] = self.at(codes, tried[:, numbers[rest]])
                if (is_gap := np.isnan(smooth)).any():
                    smooth[is_gap] = rough(rows[is_gap], [action])[:, 0]
            return found.T

        return np.vstack([through_knots(it) for it in simulation.blocks(rows, len(needed))])


def smoothed(simulation: Simulation, curves: Sequence[Curve]) -> Response:
    response: Response = simulation.outcomes
    for curve in curves:
        response = partial(curve.outcomes, simulation, response)
    return response


def curves_for(simulation: Simulation, name: str) -> list[Curve]:
    """The smoothest that predicts held-out rows as well as the steps do; so none across a cliff."""
    case, gauge = simulation.case, simulation.gauge
    if name not in case.schema.features_of or not is_plain_number(case.schema.column(name)):
        return []
    ordered = Seen.of(case, name).ordered
    if len(np.unique(ordered)) <= max(KNOTS):
        return []
    judges = replace(simulation, subjects=Subjects.among(case, case.validation))
    rows = case.sample(len(judges.subjects), MOST_JUDGES)
    real, seen = gauge.real(case.validation.targets[rows]), gauge.real(case.usual.targets)
    steps = (real - judges.outcomes(rows, [{}])[:, 0]) ** 2
    for count in KNOTS:
        knots = np.unique(np.quantile(ordered, (np.arange(count) + 0.5) / count, method="nearest"))
        if len(knots) < min(KNOTS):
            continue
        curves = [
            Curve(name, knots, (ordered[0], ordered[-1]), (seen.min(), seen.max()), is_geometric)
            for is_geometric in (False, True)[: 1 + (seen.min() >= 0 < seen.max())]
        ]
        losses = [(real - smoothed(judges, [it])(rows, [{}])[:, 0]) ** 2 - steps for it in curves]
        best = int(np.argmin(np.mean(losses, axis=1)))
        if losses[best].mean() < losses[best].std() / np.sqrt(len(rows)):
            return [curves[best]]
    return []
