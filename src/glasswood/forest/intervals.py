"""Quantiles and intervals around a prediction.

A quantile of a new row is its prediction, plus its reach times that quantile of the scores of
rows that were held out. See `reach` and `conformal`.
"""

from numbers import Real
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from glasswood.errors import InputError
from glasswood.forest.conformal import reach_and_scores
from glasswood.forest.model import Forest
from glasswood.forest.reach import clues_in
from glasswood.forest.spread import Evidence, Votes

N_LEVELS = 201
ROWS_AT_A_TIME = 20_000
MOST_STEPS = 30
"""A target with no more values than this, most of them repeated, is taken to have no others."""

MOST_EXCESS = 0.25
"""Of the squared error. The estimate is rough where it is this large."""

ROUNDING = 1e-13
"""Relative to a prediction. The mean of many equal numbers can be off by this much."""


class Intervals(NamedTuple):
    reach: Forest  # see `reach`
    levels: NDArray[np.float64]  # ascending, strictly between 0 and 1
    scores: NDArray[np.float64]  # the quantile at each level
    floor: float  # what the target never goes beyond, or an infinity
    ceiling: float
    steps: NDArray[np.float64]  # ascending: the only values that the target takes; or empty

    @classmethod
    def fit(cls, evidence: Evidence, n_threads: int) -> Self:
        votes, targets, clusters, excess = evidence
        errors = targets - votes.mean[:, 0]
        errors[np.abs(errors) <= ROUNDING * np.abs(targets)] = 0
        reach, scores = reach_and_scores(clues_in(votes), errors, clusters, n_threads)
        share = min(excess / (np.square(errors).mean() or 1), MOST_EXCESS)
        # Many levels near the ends, and fewer in between. Weibull's method is the conformal one.
        levels = expit(np.linspace(-1, 1, N_LEVELS) * np.log(len(errors)))
        scores = np.quantile(scores, levels, method="weibull") * np.sqrt(1 - share)
        return cls(reach, levels, scores, *support_of(targets))

    def quantiles(
        self, forest: Forest, features: NDArray[Any], levels: NDArray[np.float64], n_threads: int
    ) -> NDArray[np.float64]:
        """As (rows, levels)."""
        found, scores = np.empty((len(features), len(levels))), self._scores_at(levels)
        for at in range(0, len(features), ROWS_AT_A_TIME):
            rows = slice(at, at + ROWS_AT_A_TIME)
            votes = Votes.of(forest, features[rows], n_threads)
            reach = self.reach.predict(clues_in(votes), n_threads)
            found[rows] = self._possible(votes.mean + reach[:, (scores > 0).astype(int)] * scores)
        return found

    def around(
        self, forest: Forest, features: NDArray[Any], coverage: float, n_threads: int
    ) -> NDArray[np.float64]:
        """The central interval, stretched if need be to hold the prediction, as (rows, 2)."""
        tail = (1 - coverage) / 2
        low, high = self.quantiles(forest, features, np.array([tail, 1 - tail]), n_threads).T
        middle = forest.predict(features, n_threads)[:, 0]
        slack = ROUNDING * np.abs(middle)
        return np.stack([np.minimum(low, middle - slack), np.maximum(high, middle + slack)], axis=1)

    def unbounded(self) -> Self:
        """For a target that is going where it has not been. Only 0 remains a limit."""
        floor = 0.0 if self.floor >= 0 else -np.inf
        return self._replace(floor=floor, ceiling=np.inf, steps=np.empty(0))

    def _scores_at(self, levels: NDArray[np.float64]) -> NDArray[np.float64]:
        """Beyond the last score that was seen, a tail is taken to be exponential."""
        further_down = (np.log(levels) / np.log(self.levels[0]) - 1).clip(min=0)
        further_up = (np.log1p(-levels) / np.log1p(-self.levels[-1]) - 1).clip(min=0)
        beyond = abs(self.scores[-1]) * further_up - abs(self.scores[0]) * further_down
        return np.asarray(np.interp(levels, self.levels, self.scores) + beyond)

    def _possible(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        if len(self.steps):
            return self.steps[np.searchsorted((self.steps[:-1] + self.steps[1:]) / 2, values)]
        return values.clip(self.floor, self.ceiling)


def support_of(targets: NDArray[np.float64]) -> tuple[float, float, NDArray[np.float64]]:
    """The floor, the ceiling and the steps. An extreme that keeps recurring is a limit."""
    values, counts = np.unique(targets, return_counts=True)
    recurs = counts >= max(3, len(targets) / 200)
    floor = values[0] if recurs[0] else 0 if values[0] >= 0 else -np.inf
    ceiling = values[-1] if recurs[-1] else np.inf
    has_steps = len(values) <= MOST_STEPS and np.median(counts) >= 5
    return float(floor), float(ceiling), values if has_steps else np.empty(0)


def check_share(name: str, value: object) -> float:
    if not (isinstance(value, Real) and 1e-9 <= float(value) <= 1 - 1e-9):
        raise InputError(f"{name} must be above 0 and below 1, such as 0.9, not {value!r}.")
    return float(value)


def check_levels(quantiles: Any) -> NDArray[np.float64]:
    given = np.atleast_1d(np.asarray(quantiles, object))
    return np.array([check_share("Each of quantiles", level) for level in given], np.float64)
