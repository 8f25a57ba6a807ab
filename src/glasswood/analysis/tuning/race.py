"""Spending a budget: a few trees for many settings, and then more for the leaders."""

import math
from dataclasses import dataclass, field
from numbers import Real
from time import monotonic
from typing import Self

import numpy as np

from glasswood.analysis.judging import Gap
from glasswood.analysis.tuning.benches import Bench
from glasswood.analysis.tuning.misses import Misses
from glasswood.analysis.tuning.space import Settings, Space
from glasswood.errors import InputError, check_count

SECONDS, CANDIDATES = 30, 40
FEWEST_TREES, MOST_FIRST_TREES, MOST_TREES = 8, 48, 200
MOST_AT_ONCE = 96
"""Every tree of a batch has its predictions in memory."""

FIRST_VOTES = 100_000
"""Rows times trees. With fewer rows to check on, a first look takes more trees."""

EXPLORING = 0.5
"""The share of the time that goes on first looks."""

SLOWER = 3
"""How many times as long as the slowest so far a new candidate might take."""

KEEP_ONE_IN = 3
SPARE_ROUNDS = 0.75
"""Time is set aside for this much of a round, in case the last runs slow."""


@dataclass(frozen=True)
class Budget:
    seconds: float
    candidates: int
    start: float

    @classmethod
    def of(cls, seconds: float | None, candidates: int | None) -> Self:
        if seconds is None:
            seconds = SECONDS if candidates is None else math.inf
        if isinstance(seconds, bool) or not (isinstance(seconds, Real) and float(seconds) > 0):
            raise InputError(f"seconds must be a number above 0, not {seconds!r}.")
        most = CANDIDATES if candidates is None else check_count("candidates", candidates, least=2)
        return cls(float(seconds), most, monotonic())

    @property
    def spent(self) -> float:
        return monotonic() - self.start

    @property
    def left(self) -> float:
        return self.seconds - self.spent


@dataclass(eq=False)
class Candidate:
    settings: Settings
    misses: Misses
    n_trees: int
    pace: float  # seconds a tree, in the latest batch
    lag: float = 0.0  # its error less that of the present settings


@dataclass(eq=False)
class Race:
    benches: list[Bench]
    space: Space
    budget: Budget
    n_trees: int  # of the forest whose error is wanted
    has_periods: bool
    tried: list[Candidate] = field(default_factory=list)  # the present settings first

    def run(self) -> Candidate:
        """The best candidate."""
        self._explore()
        present, *leaders = self.tried
        n_rounds = max(1, math.ceil(math.log(len(leaders), KEEP_ONE_IN))) if leaders else 0
        for done in range(n_rounds):
            leaders = sorted(leaders, key=lambda it: it.lag)[: -(-len(leaders) // KEEP_ONE_IN)]
            seconds = self.budget.left / (n_rounds - done + SPARE_ROUNDS)
            self._add_trees([present, *leaders], seconds, batch=done + 1)
        return min([present, *leaders], key=lambda it: it.lag)

    def gap(self, candidate: Candidate) -> Gap:
        """To the present settings, on the rows for which both have enough trees."""
        pair = candidate, self.tried[0]
        rows = pair[0].misses.is_known & pair[1].misses.is_known
        if not rows.any():
            raise InputError("Too few rows are out of bag to tune on. Pass by='cross-validation'.")
        ours, theirs = (it.misses.loss(self.n_trees, rows) for it in pair)
        sizes = [len(bench.targets) for bench in self.benches]
        splits = np.repeat(np.arange(len(sizes)), sizes)[rows]
        clusters = np.concatenate([bench.clusters for bench in self.benches])[rows]
        gap = Gap.of(ours.less(theirs), clusters * len(sizes) + splits, splits * self.has_periods)
        if not gap.error:
            return gap
        lucks = (it.misses.luck(it.n_trees, theirs.value) for it in pair)
        return gap._replace(error=math.hypot(gap.error, *lucks))

    def _explore(self) -> None:
        """Always try next a neighbour of the best candidate that has one left."""
        budget, settings = self.budget, self.space.present
        n_trees = first_trees(sum(len(bench.targets) for bench in self.benches))
        while True:
            misses, pace = self._grow(settings, n_trees, batch=0)
            self.tried.append(newest := Candidate(settings, misses, n_trees, pace))
            newest.lag = self.gap(newest).value
            known, ranked = (
                {it.settings for it in self.tried},
                sorted(self.tried, key=lambda it: it.lag),
            )
            untried = [
                new
                for it in ranked
                for new in self.space.neighbours(it.settings)
                if new not in known
            ]
            if (
                not untried
                or len(self.tried) == budget.candidates
                or budget.spent > EXPLORING * budget.seconds
                or budget.left < SLOWER * n_trees * max(it.pace for it in self.tried)
            ):
                return
            settings = untried[0]

    def _add_trees(self, candidates: list[Candidate], seconds: float, batch: int) -> None:
        """As many for each, within the time."""
        n_grown = candidates[0].n_trees
        affordable = seconds / (sum(it.pace for it in candidates) or 1e-9)
        n_more = int(
            min((KEEP_ONE_IN - 1) * n_grown, MOST_TREES - n_grown, MOST_AT_ONCE, affordable)
        )
        if n_more < FEWEST_TREES:  # the cost of starting a forest would outweigh the estimate
            return
        for candidate in candidates:
            misses, candidate.pace = self._grow(candidate.settings, n_more, batch)
            candidate.misses = candidate.misses.plus(misses)
            candidate.n_trees += n_more
            candidate.lag = self.gap(candidate).value

    def _grow(self, settings: Settings, n_trees: int, batch: int) -> tuple[Misses, float]:
        start = self.budget.spent
        misses = Misses.joined([bench.misses(settings, n_trees, batch) for bench in self.benches])
        return misses, (self.budget.spent - start) / n_trees


def first_trees(n_rows: int) -> int:
    return min(max(FIRST_VOTES // n_rows, FEWEST_TREES), MOST_FIRST_TREES)
