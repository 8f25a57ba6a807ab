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

AGREEMENT = 1 / 3
"""A gain could be chance if one half of the data shows less than this share of the other's."""


class Promise(NamedTuple):
    choice: Numbers
    gain: float
    kept: float | None  # the share of tailoring's advantage that holds, if it could be checked
    could_be_chance: bool = False


def promise(business: Business, payoffs: Payoffs, plain: Numbers, budget: float) -> Promise:
    """The best choice for each row, if that really beats a `plain` one, and a gain to expect.

    Two models are fitted on halves of the training rows. Each chooses, and the other judges.
    """
    tailored, base = payoffs.best(budget), payoffs.gain(plain)
    advantage, rows = payoffs.gain(tailored) - base, business.case.sample(len(plain), MOST_ROWS)
    if not (halves := halves_of(business, rows)):
        return Promise(tailored, base + advantage, None)
    spare = (budget - payoffs.spend(payoffs.cheapest())) * len(rows) / len(plain)
    kept = share_that_holds(halves, plain[rows], spare) if advantage > 0 else 1
    if advantage > 0 and kept >= WORTH_TAILORING:
        return Promise(tailored, base + kept * advantage, kept)
    less, more = sorted(it.gain(plain[rows]) for it in halves)
    return Promise(plain, base, float(advantage <= 0), base > 0 and less < AGREEMENT * abs(more))


def share_that_holds(halves: list[Payoffs], plain: Numbers, spare: float) -> float:
    claimed = confirmed = 0.0
    for chooser, judge in permutations(halves):
        choice = chooser.best(chooser.spend(chooser.cheapest()) + spare)
        claimed += chooser.gain(choice) - chooser.gain(plain)
        confirmed += judge.gain(choice) - judge.gain(plain)
    return float(np.clip(confirmed / claimed, 0, 1)) if 0 < claimed < np.inf else 0


def halves_of(business: Business, rows: Numbers) -> list[Payoffs]:
    cases = [it.simulation.case for it in business.forecasts.values()]
    if all(it.has_training and it.training.rows.size >= FEWEST_TRAINING_ROWS for it in cases):
        with suppress(ValueError):  # someone else's model may refuse a level that its half lacks
            return [business.from_half(half).payoffs(rows) for half in range(2)]
    return []
