"""The winner's curse: a row's best-looking action is partly just its luckiest prediction."""

from contextlib import suppress
from itertools import permutations
from typing import NamedTuple

import numpy as np

from glasswood.analysis.codes import Numbers
from glasswood.analysis.decisions.business import Business
from glasswood.analysis.decisions.choosing import Payoffs

MOST_ROWS, FEWEST_TRAINING_ROWS = 2_000, 100

WORTH_TAILORING = 0.15
"""If less than this share of its advantage is real, a plan is likely to do harm."""


class Promise(NamedTuple):
    choice: Numbers
    gain: float
    kept: float | None  # the share of tailoring's advantage that holds, if it could be checked


def promise(business: Business, payoffs: Payoffs, plain: Numbers, budget: float) -> Promise:
    """The best choice for each row, if that really beats a `plain` one, and a gain to expect.

    Two models are fitted on halves of the training rows. Each chooses, and the other judges.
    """
    tailored, base = payoffs.best(budget), payoffs.gain(plain)
    if (advantage := payoffs.gain(tailored) - base) <= 0:
        return Promise(plain, base, 1)
    rows = business.case.sample(len(plain), MOST_ROWS)
    if not (halves := halves_of(business, rows)):
        return Promise(tailored, base + advantage, None)
    spare = (budget - payoffs.spend(floor := payoffs.cheapest())) * len(rows) / len(floor)
    claimed = confirmed = 0.0
    for chooser, judge in permutations(halves):
        choice = chooser.best(chooser.spend(chooser.cheapest()) + spare)
        claimed += chooser.gain(choice) - chooser.gain(plain[rows])
        confirmed += judge.gain(choice) - judge.gain(plain[rows])
    kept = float(np.clip(confirmed / claimed, 0, 1)) if 0 < claimed < np.inf else 0
    if kept < WORTH_TAILORING:
        return Promise(plain, base, 0)
    return Promise(tailored, base + kept * advantage, kept)


def halves_of(business: Business, rows: Numbers) -> list[Payoffs]:
    cases = [it.simulation.case for it in business.forecasts.values()]
    if all(it.has_training and it.training.rows.size >= FEWEST_TRAINING_ROWS for it in cases):
        with suppress(ValueError):  # someone else's model may refuse a level that its half lacks
            return [business.from_half(half).payoffs(rows) for half in range(2)]
    return []
