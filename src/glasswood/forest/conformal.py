"""Learning a reach and its scores from errors.

An error's *score* is its size in units of its row's reach. No row's score comes from a reach that
was learnt from that row, so the scores of new rows are like these.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from glasswood.forest.model import Forest
from glasswood.forest.reach import TAIL, fit_reach, sharpened

N_FOLDS = 5
POWERS = 1.05, 1.1, 1.15, 1.2

LEAST_REACH = 0.01
"""Of a typical error. A surprise in a row that was thought certain must have a finite score."""

MOST_CERTAIN = 0.15
"""Rows known exactly, such as closed shops, count up to this share. Being always covered, more
of them would let every other row fall short."""


def reach_and_scores(
    clues: NDArray[np.float64],
    errors: NDArray[np.float64],
    clusters: NDArray[Any] | None,
    n_threads: int,
) -> tuple[Forest, NDArray[np.float64]]:
    """Which way a cluster erred, a month or a customer, says nothing of the next one."""
    is_even = clusters is not None
    reach = fit_reach(clues, errors, n_threads, is_even=is_even)
    if not errors.any():
        return reach, errors
    unit, folds = float(np.median(np.abs(errors[errors != 0]))), folds_of(len(errors), clusters)
    held_out = np.empty((len(POWERS), len(errors), 2))
    for is_held in (folds == fold for fold in np.unique(folds)):
        learnt = fit_reach(clues[~is_held], errors[~is_held], n_threads, is_even=is_even)
        for reaches, power in zip(held_out, POWERS, strict=True):
            reaches[is_held] = sharpened(learnt, power, unit).predict(clues[is_held], n_threads)
    held_out = held_out.clip(min=LEAST_REACH * unit)
    best = int(np.argmin([interval_loss(errors, reaches) for reaches in held_out]))

    is_certain = (errors == 0) & (held_out[best].max(axis=1) == LEAST_REACH * unit)
    scores = scores_of(errors, held_out[best])[~is_certain]
    if is_even:
        scores = with_mirrored_bias(scores, folds[~is_certain])
    n_certain = round(len(scores) / (1 - min(is_certain.mean(), MOST_CERTAIN))) - len(scores)
    return sharpened(reach, POWERS[best], unit), np.concatenate([scores, np.zeros(n_certain)])


def folds_of(n_rows: int, clusters: NDArray[Any] | None) -> NDArray[np.int64]:
    """Neighbouring clusters, such as days, share a fold."""
    if clusters is None or np.ptp(clusters) == 0:
        return np.random.default_rng(0).permutation(n_rows) % N_FOLDS
    distinct, numbers = np.unique(clusters, return_inverse=True)
    return numbers * N_FOLDS // len(distinct)


def scores_of(errors: NDArray[np.float64], reaches: NDArray[np.float64]) -> NDArray[np.float64]:
    return errors / np.where(errors > 0, reaches[:, 1], reaches[:, 0])


def interval_loss(errors: NDArray[np.float64], reaches: NDArray[np.float64]) -> float:
    """Winkler's: the width, plus a fine for each miss. True quantiles make it least."""
    low, high = (reaches * np.quantile(scores_of(errors, reaches), [TAIL, 1 - TAIL])).T
    return float((high - low + np.abs(errors - errors.clip(low, high)) / TAIL).mean())


def with_mirrored_bias(
    scores: NDArray[np.float64], folds: NDArray[np.int64]
) -> NDArray[np.float64]:
    """Each score, and what it would be had its fold been off the other way. Skew is kept."""
    tamed = scores.clip(*np.quantile(scores, [0.01, 0.99]))
    biases = np.bincount(folds, tamed)[folds] / np.bincount(folds)[folds]
    return np.concatenate([scores, scores - 2 * biases])
