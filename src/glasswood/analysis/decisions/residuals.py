"""What the model's errors on rows that it never saw say about its totals and its effects."""

from typing import Any, NamedTuple

import numpy as np
from scipy.special import stdtrit

from glasswood.analysis.case import Case, remembered
from glasswood.analysis.codes import Floats, Numbers
from glasswood.analysis.importance.rises import standard_errors
from glasswood.data.encoding.columns import DateColumn
from glasswood.estimators.trees import DecisionTreeRegressor
from glasswood.models.keys import RHYTHMS
from glasswood.models.model import ThreadedForest

MOST_ROWS, MOST_CELLS = 30_000, 4_000_000
FEWEST_ROWS, LEAF_SHARE, MOST_LEAVES = 20, 0.02, 16
COVERAGE = 0.95

SIGNIFICANT = 15
"""A chi-squared that the best of a tree's many cuts seldom reaches by chance."""

FEATHER = 1e-4
"""The weight of a row that is to count towards no leaf's size."""


class Unseen(NamedTuple):
    features: Floats
    targets: Floats  # class numbers, or numbers on the model's scale
    predicted: Floats  # (rows, outputs)
    clusters: Numbers


def room_for(case: Case, most: int = MOST_ROWS) -> int:
    """How many rows a small model of ours may be fitted on."""
    return min(most, MOST_CELLS // int(case.validation.features.shape[1]) + 1)


def single_days(case: Case) -> list[int]:
    """The features that would tell a day from one a week before, which is a like row."""
    found: list[int] = []
    for column in case.schema.columns:
        start = case.schema.features_of[column.name].start
        if isinstance(column, DateColumn):
            parts = enumerate(column.parts, start)
            found += [at for at, part in parts if part not in (*RHYTHMS, "year")]
        elif column.name == case.time:
            found.append(start)
    return found


@remembered
def validation_rows(case: Case) -> Unseen:
    rows, _, features, _ = case.validation
    some = case.some_of(rows, room_for(case))
    rows, features = rows.take(some), features[some]
    return Unseen(features, rows.targets, case.predict(features), rows.clusters)


@remembered
def unseen_rows(case: Case) -> Unseen:
    """Out of bag, unless that gives fewer rows than validation does."""
    if not case.has_training:
        return validation_rows(case)
    rows, _, features, _ = case.training
    some = case.some_of(rows, room_for(case))
    predicted = case.predict_out_of_bag(some)
    is_known = ~np.isnan(predicted[:, 0])
    if 2 * is_known.sum() <= min(len(some), 2 * case.validation.rows.size):
        return validation_rows(case)
    rows = rows.take(some := some[is_known])
    return Unseen(features[some], rows.targets, predicted[is_known], rows.clusters)


@remembered
def smearing(case: Case) -> ThreadedForest | None:
    """Predicts the factor that turns a prediction from logarithms, a typical value, into a mean.

    It is the ratio of real to predicted totals, so structural zeros have no say. A tree lets it
    differ between rows whose noise clearly does.
    """
    if not case.target.is_log:
        return None
    features, targets, predicted, _ = unseen_rows(case)
    real, typical = np.expm1(targets), np.expm1(predicted[:, 0])
    typical = typical.clip(min=1e-6 * (np.abs(typical).mean() or 1))
    misses = real - typical * real.sum() / typical.sum()
    chance = float(misses @ misses) / typical.sum() ** 2
    settings = {"min_samples_leaf": 5 * FEWEST_ROWS, "min_impurity_decrease": SIGNIFICANT * chance}
    return small_tree(case, features, real / typical, typical, LEAF_SHARE, **settings)


def correction(
    case: Case, unseen: Unseen, errors: Floats, before: Floats, after: Floats
) -> tuple[float, float] | None:
    """Bounds on what the model misses of the mean change, when rows go from `before` to `after`.

    That is its mean error on unseen rows like `after`, less that on rows like `before`. A tree
    finds each unseen row's part in this: its leaf's net arrivals, for each unseen row there.
    """
    if (n_unseen := len(errors)) < 2 * FEWEST_ROWS:
        return None
    features, days = np.vstack([unseen.features, before, after]), single_days(case)
    if np.array_equal(before[:, days], after[:, days], equal_nan=True):
        features[:, days] = 0
    sizes, amount = [n_unseen, len(before), len(after)], n_unseen / len(before) / FEATHER
    arrivals, weights = np.repeat([[0, -amount, amount], [1, FEATHER, FEATHER]], sizes, axis=1)
    tree = small_tree(case, features, arrivals, weights, max(LEAF_SHARE, FEWEST_ROWS / n_unseen))
    pulls = tree.predict(unseen.features) * errors[:, None]
    error = standard_errors(pulls - pulls.mean(), unseen.clusters).max()
    reach = error * stdtrit(max(1, unseen.clusters.max()), (1 + COVERAGE) / 2)
    return pulls.mean() - reach, pulls.mean() + reach


def small_tree(
    case: Case, features: Floats, targets: Floats, weights: Floats, share: float, **settings: Any
) -> ThreadedForest:
    """Each leaf has at least this `share` of the weight."""
    settings |= {"max_leaf_nodes": MOST_LEAVES, "min_weight_fraction_leaf": share}
    tree = DecisionTreeRegressor(random_state=0, **settings)
    tree.fit_encoded(features, targets, weights, case.schema.categories)
    return ThreadedForest(tree.forest_, 1)
