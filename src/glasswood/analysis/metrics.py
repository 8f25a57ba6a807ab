"""Measures of error, each with its standard error."""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from glasswood.data.target import Target
from glasswood.forest.loss import squared_errors

LEAST_CHANCE = np.finfo(np.float64).eps
"""As in scikit-learn, so that one confident miss does not make the log loss infinite."""

LABELS = {"log_loss": "log loss", "accuracy": "accuracy", "r2": "R²", "brier": "Brier score"}


class Measure(NamedTuple):
    value: float
    pulls: NDArray[np.float64]  # to first order, the value's error is the mean of one for each row

    @classmethod
    def mean(cls, terms: NDArray[Any]) -> Self:
        value = float(terms.mean())
        return cls(value, terms - value)

    def root(self) -> Self:
        value = self.value**0.5
        return type(self)(value, self.pulls / (2 * value or 1))

    def less(self, other: "Measure") -> Self:
        """The difference between two measures on the same rows."""
        return type(self)(self.value - other.value, self.pulls - other.pulls)

    def standard_error(self, clusters: NDArray[np.int64]) -> float | None:
        """Rows of one cluster, such as a day, err together, and so count as one observation."""
        n_clusters = np.count_nonzero(np.bincount(clusters))
        if n_clusters < 2:
            return None
        sums = np.bincount(clusters, self.pulls / len(clusters))
        return float(np.hypot.reduce(sums) * np.sqrt(n_clusters / (n_clusters - 1)))


def loss_name(target: Target) -> str:
    return "brier" if target.classes is not None else "rmsle" if target.is_log else "rmse"


def loss_label(target: Target) -> str:
    return label_of(loss_name(target))


def label_of(metric: str) -> str:
    return LABELS.get(metric, metric.upper())


def loss(actual: NDArray[Any], predicted: NDArray[np.float64]) -> Measure:
    """What models are compared by: RMSE on the model's scale, or for classes the Brier score."""
    mean = Measure.mean(squared_errors(actual, predicted))
    return mean.root() if predicted.shape[1] == 1 else mean


def measures(
    target: Target, actual: NDArray[Any], predicted: NDArray[np.float64]
) -> dict[str, Measure | None]:
    """None for a measure that these rows do not define."""
    if target.classes is not None:
        chances = predicted[np.arange(len(actual)), actual].clip(LEAST_CHANCE, 1 - LEAST_CHANCE)
        return {
            "accuracy": Measure.mean(predicted.argmax(axis=1) == actual),
            "log_loss": Measure.mean(-np.log(chances)),
            "auc": area_under_curves(actual, predicted),
            "brier": loss(actual, predicted),
        }
    real, guessed = target.in_own_units(actual), target.in_own_units(predicted)
    has_logs = target.is_log or min(real.min(), guessed.min()) >= 0
    return {
        "rmse": loss(real, guessed),
        "rmsle": loss(np.log1p(real), np.log1p(guessed)) if has_logs else None,
        "mae": Measure.mean(np.abs(guessed[:, 0] - real)),
        "r2": r_squared(actual, predicted),
    }


def r_squared(actual: NDArray[Any], predicted: NDArray[np.float64]) -> Measure | None:
    left = Measure.mean(squared_errors(actual, predicted))
    whole = Measure.mean(np.square(actual - actual.mean()))
    if whole.value == 0 or np.ptp(actual) == 0:
        return None
    share = left.value / whole.value
    return Measure(1 - share, (share * whole.pulls - left.pulls) / whole.value)


def area_under_curves(actual: NDArray[Any], shares: NDArray[np.float64]) -> Measure | None:
    """Of each class that occurs against the rest, averaged."""
    present = np.unique(actual)
    if len(present) < 2:
        return None
    present = present[1:] if shares.shape[1] == 2 else present
    value, pulls = 0.0, np.zeros(len(actual))
    for label in present:
        area = area_under_curve(actual == label, shares[:, label])
        value, pulls = value + area.value, pulls + area.pulls
    return Measure(value / len(present), pulls / len(present))


def area_under_curve(is_positive: NDArray[np.bool_], chances: NDArray[np.float64]) -> Measure:
    """With DeLong's terms: how each row fares against all those of the other side."""
    positives, negatives = chances[is_positive], chances[~is_positive]
    wins = np.empty(len(chances))
    wins[is_positive] = share_below(positives, negatives)
    wins[~is_positive] = 1 - share_below(negatives, positives)
    area, rate = float(wins[is_positive].mean()), is_positive.mean()
    return Measure(area, (wins - area) / np.where(is_positive, rate, 1 - rate))


def share_below(values: NDArray[np.float64], others: NDArray[np.float64]) -> NDArray[np.float64]:
    """Ties count as half."""
    others = np.sort(others)
    below, up_to = others.searchsorted(values, "left"), others.searchsorted(values, "right")
    return (below + up_to) / (2 * len(others))
