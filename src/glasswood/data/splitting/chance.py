"""Holding out rows, or whole groups of them, at random."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def hold_out(strata: NDArray[Any], share: float, random: np.random.Generator) -> NDArray[np.bool_]:
    """That share of each stratum. A stratum's first member always stays to train on."""
    order = shuffled_by_stratum(strata, random)
    is_first = np.concatenate([[True], np.diff(strata[order]) != 0])
    share = max(share, 1.001 / len(strata))  # at least one turn
    turns = np.diff(np.floor(np.arange(len(strata) + 1) * share)) > 0
    # A turn that falls on a first member passes to the next, so that no stratum is passed over.
    passed_on = np.concatenate([[False], (turns & is_first)[:-1]])
    is_held_out = np.zeros(len(strata), np.bool_)
    is_held_out[order[(turns | passed_on) & ~is_first]] = True
    return is_held_out


def deal_folds(
    strata: NDArray[Any], n_folds: int, random: np.random.Generator
) -> NDArray[np.int64]:
    """Each member's fold, with every stratum spread evenly."""
    folds = np.empty(len(strata), np.int64)
    folds[shuffled_by_stratum(strata, random)] = np.arange(len(strata)) % n_folds
    return folds


def shuffled_by_stratum(strata: NDArray[Any], random: np.random.Generator) -> NDArray[np.int64]:
    shuffled = random.permutation(len(strata))
    return shuffled[np.argsort(strata[shuffled], kind="stable")]
