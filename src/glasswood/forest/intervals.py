"""Quantiles and intervals around a prediction, by conformal calibration.

An error's *score* is its size in units of its row's reach. A quantile of a new row is its
prediction, plus its reach times that quantile of the scores of rows that were held out.
"""

from numbers import Real
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from glasswood.errors import InputError
from glasswood.forest.model import Forest
from glasswood.forest.reach import clues_in, fit_reach
from glasswood.forest.spread import Evidence, Votes

N_FOLDS = 5
N_LEVELS = 200
ROWS_AT_A_TIME = 20_000
MOST_STEPS = 30
"""A target with no more values than this, each often repeated, is taken to have no others."""

ROUNDING = 1e-13
"""Relative to a prediction. The mean of many equal numbers can be off by this much."""

LEAST_REACH = 0.01
"""Of a typical error, when scoring. A surprise in a row thought certain must stay finite."""

MOST_CERTAIN = 0.15
"""Rows known exactly, such as closed shops, count up to this share. Being always covered, more
of them would let every other row fall short."""


class Intervals(NamedTuple):
    reach: Forest  # see `reach`
    levels: NDArray[np.float64]  # ascending, strictly between 0 and 1
    scores: NDArray[np.float64]  # the quantile at each level
    floor: float  # what the target never goes beyond, or an infinity
    ceiling: float
    steps: NDArray[np.float64]  # ascending: the only values that the target takes; or empty

    @classmethod
    def fit(cls, evidence: Evidence, n_threads: int) -> Self:
        votes, targets, clusters = evidence
        clues, errors = clues_in(votes), targets - votes.mean[:, 0]
        errors[np.abs(errors) <= ROUNDING * np.abs(targets)] = 0
        scores = np.sort(held_out_scores(clues, errors, folds_of(len(errors), clusters), n_threads))
        # Every score near the ends is kept, and fewer in between.
        odds = np.linspace(-1, 1, N_LEVELS) * np.log(len(scores))
        ranks = np.unique(np.rint(expit(odds) * (len(scores) + 1)).astype(np.int64))
        reach = fit_reach(clues, errors, n_threads)
        return cls(reach, ranks / (len(scores) + 1), scores[ranks - 1], *support_of(targets))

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


def folds_of(n_rows: int, clusters: NDArray[Any] | None) -> NDArray[np.int64]:
    """Neighbouring clusters, such as days, share a fold."""
    if clusters is None or np.ptp(clusters) == 0:
        return np.random.default_rng(0).permutation(n_rows) % N_FOLDS
    distinct, numbers = np.unique(clusters, return_inverse=True)
    return numbers * N_FOLDS // len(distinct)


def held_out_scores(
    clues: NDArray[np.float64],
    errors: NDArray[np.float64],
    folds: NDArray[np.int64],
    n_threads: int,
) -> NDArray[np.float64]:
    """Each by a reach that was learnt without its row."""
    if not errors.any():
        return errors
    reach = np.empty((len(errors), 2))
    for fold in np.unique(folds):
        is_held = folds == fold
        learnt = fit_reach(clues[~is_held], errors[~is_held], n_threads)
        reach[is_held] = learnt.predict(clues[is_held], n_threads)
    least = LEAST_REACH * np.median(np.abs(errors[errors != 0]))
    scores = errors / np.where(errors > 0, reach[:, 1], reach[:, 0]).clip(min=least)
    is_certain = (errors == 0) & (reach.max(axis=1) <= least)
    n_counted = int(np.count_nonzero(~is_certain) * MOST_CERTAIN / (1 - MOST_CERTAIN))
    return np.concatenate([scores[~is_certain], scores[is_certain][:n_counted]])


def support_of(targets: NDArray[np.float64]) -> tuple[float, float, NDArray[np.float64]]:
    """The floor, the ceiling and the steps. An extreme that keeps recurring is a limit."""
    values, counts = np.unique(targets, return_counts=True)
    recurs = counts >= max(3, len(targets) / 200)
    floor = values[0] if recurs[0] else 0 if values[0] >= 0 else -np.inf
    ceiling = values[-1] if recurs[-1] else np.inf
    has_steps = len(values) <= min(MOST_STEPS, len(targets) / 10)
    return float(floor), float(ceiling), values if has_steps else np.empty(0)


def check_share(name: str, value: object) -> float:
    if not (isinstance(value, Real) and 1e-9 <= float(value) <= 1 - 1e-9):
        raise InputError(f"{name} must be above 0 and below 1, such as 0.9, not {value!r}.")
    return float(value)


def check_levels(quantiles: Any) -> NDArray[np.float64]:
    given = np.atleast_1d(np.asarray(quantiles, object))
    return np.array([check_share("Each of quantiles", level) for level in given], np.float64)
