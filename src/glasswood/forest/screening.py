"""Deciding, before a fit, what some features are worth."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glasswood.forest.bags import Bags
from glasswood.forest.categories import Plan, outcomes_of, weigh
from glasswood.forest.fit import fit_forest
from glasswood.forest.impurity import CriterionName
from glasswood.forest.loss import squared_errors
from glasswood.forest.orders import Orders, level_numbers
from glasswood.forest.targets import count_classes
from glasswood.kernels.levels import Levels
from glasswood.kernels.workspace import Rules

CONVINCING = 3.0
"""Standard errors."""

MANY_LEVELS = 50
"""With more levels than this, a column offers so many cuts that it must earn its keep."""

LARGE_LEVEL, ROWS_PER_DOUBT = 20, 5
"""A level is kept whole, not dealt into folds, once its effect well outweighs any one row's."""

DECISIVE = 0.8
"""The share of the squared error that one cut removes."""

STUMP_ROWS = 2_000
TRIAL_TREES, TRIAL_ROWS, TRIAL_LEAF = 8, 50_000, 5


def plan_categories(
    features: NDArray[Any],
    targets: NDArray[Any],
    criterion: CriterionName,
    categories: Mapping[int, int],
    bags: Bags,
    n_threads: int,
) -> Plan | None:
    """`categories` gives the number of levels of each feature that numbers levels from 0.

    One whose levels differ in outcome is split by sets of levels, as well as by their numbers.
    One of many levels that do not differ is left out, unless a trial shows that it helps.
    """
    # On two levels and missing values, a plain cut can already make every set.
    categories = {feature: count for feature, count in categories.items() if count > 2}
    if not categories:
        return None
    pool = slice(None) if bags.pool is None else bags.pool
    outcomes = outcomes_of(targets, count_classes(targets, criterion), bags.seed)
    outcomes -= outcomes[pool].mean(axis=0)
    outcomes /= np.abs(outcomes[pool]).max() or 1
    seen = outcomes[pool]
    noise = np.square(np.einsum("ri,rj->ij", seen, seen) / len(seen)).sum()

    telling, suspects = {}, []
    for feature, count in categories.items():
        levels = level_numbers(features[pool, feature], count)
        if (evidence := weigh(levels, seen, noise)).strength > CONVINCING:
            telling[feature] = evidence
        elif np.count_nonzero(np.bincount(levels)) > MANY_LEVELS:
            suspects.append(feature)
    idle = find_idle(suspects, features, targets, criterion, bags, n_threads) if suspects else []

    everything = np.arange(features.shape[1])
    orders = Orders.of({feature: categories[feature] for feature in telling})
    doubts = np.array([evidence.doubt for evidence in telling.values()], np.float64)
    return Plan(
        everything if len(idle) == len(everything) else np.delete(everything, idle),
        orders,
        Levels(
            orders.slots(features),
            orders.first_slots,
            outcomes,
            doubts,
            np.maximum(LARGE_LEVEL, ROWS_PER_DOUBT * doubts),
        ),
        np.array([evidence.spread for evidence in telling.values()]),
    )


def find_idle(
    suspects: list[int],
    features: NDArray[Any],
    targets: NDArray[Any],
    criterion: CriterionName,
    bags: Bags,
    n_threads: int,
) -> list[int]:
    """The suspects that can be shuffled at no cost to a small forest's out-of-bag error.

    A column can matter though its levels have equal means: through an interaction, or because
    levels that sort together behave alike.
    """
    random = np.random.default_rng(bags.seed)
    rows = sample_rows(bags, TRIAL_ROWS, random)
    n_rows = len(rows)
    features, targets = np.ascontiguousarray(features[rows]), targets[rows]
    trial_bags = Bags(n_rows, n_rows, replace=True, seed=bags.seed)
    rules = Rules(-(-features.shape[1] // 2), TRIAL_LEAF, 2, n_rows, random_cuts=False)
    forest = fit_forest(
        features, targets, criterion, rules, trial_bags, range(TRIAL_TREES), n_threads
    )

    def losses() -> NDArray[np.float64]:
        predicted = forest.predict_out_of_bag(features, np.arange(n_rows), trial_bags, n_threads)
        return squared_errors(targets, predicted)

    intact, idle = losses(), []
    for feature in suspects:
        original = features[:, feature].copy()
        features[:, feature] = random.permutation(original)
        rises = np.nan_to_num(losses() - intact)
        rises /= np.abs(rises).max() or 1  # or their squares could overflow
        features[:, feature] = original
        if rises.mean() <= CONVINCING * rises.std() / np.sqrt(n_rows):
            idle.append(feature)
    return idle


def has_decisive_cut(
    features: NDArray[Any], targets: NDArray[Any], criterion: CriterionName, bags: Bags
) -> bool:
    """Whether one cut, such as "the shop is open", settles nearly everything.

    A tree that is not offered it makes do with look-alikes, such as the dates of past holidays,
    and these go badly wrong on new rows.
    """
    rows = sample_rows(bags, STUMP_ROWS, np.random.default_rng(bags.seed))
    features, targets = features[rows], targets[rows]
    if np.ptp(targets) == 0:
        return False
    rules = Rules(features.shape[1], 1, 2, max_depth=1, random_cuts=False)
    every_row = Bags(len(rows), len(rows), replace=False, seed=0)
    stump = fit_forest(features, targets, criterion, rules, every_row, range(1), n_threads=1)
    left = squared_errors(targets, stump.predict(features, 1)).sum()
    whole = squared_errors(targets, stump.trees.values[:1].repeat(len(rows), axis=0)).sum()
    return bool(left < (1 - DECISIVE) * whole)


def sample_rows(bags: Bags, most: int, random: np.random.Generator) -> NDArray[np.integer]:
    positions = random.choice(bags.pool_size, min(most, bags.pool_size), replace=False)
    return bags.table_rows(np.sort(positions))
