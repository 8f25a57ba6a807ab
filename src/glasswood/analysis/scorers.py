"""Any scikit-learn scorer, applied to predictions that have already been made."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.metrics import get_scorer, get_scorer_names

from glasswood.analysis.judging import Judged
from glasswood.data.target import Target
from glasswood.errors import InputError, listing

N_BLOCKS = 20


@dataclass
class RecordedQuantity(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    predictions: NDArray[np.float64]

    def predict(self, X: Any) -> NDArray[np.float64]:
        return self.predictions


@dataclass
class RecordedClasses(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    shares: NDArray[np.float64]
    classes_: NDArray[Any]

    def predict(self, X: Any) -> NDArray[Any]:
        labels: NDArray[Any] = self.classes_[self.shares.argmax(axis=1)]
        return labels

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        return self.shares


class Scorer(NamedTuple):
    name: str
    function: Callable[..., float]
    sees_labels: bool  # or class numbers, from which "f1" knows the second to be positive

    def estimate(self, target: Target, judged: Judged) -> tuple[float, float | None]:
        """The score, and its standard error from leaving out blocks of rows in turn."""
        try:
            value = self._score(target, judged)
        except (ValueError, AttributeError, TypeError) as error:
            is_metric = self.sees_labels and isinstance(error, TypeError)
            raise InputError(
                f"The scorer {self.name!r} cannot score {target.name!r}: {str(error).rstrip('.')}."
                + " Wrap a function of y_true and y_pred in make_scorer." * is_metric
            ) from error
        blocks = np.unique(judged.clusters, return_inverse=True)[1] % N_BLOCKS
        if not blocks.any():
            return value, None
        try:
            rest = [self._score(target, judged.where(blocks != at)) for at in np.unique(blocks)]
        except ValueError:  # some block holds all of a class
            return value, None
        return value, float(np.std(rest) * np.sqrt(len(rest) - 1))

    def _score(self, target: Target, judged: Judged) -> float:
        model: Any
        if target.classes is None:
            model = RecordedQuantity(target.in_own_units(judged.predicted[:, 0]))
            actual = target.in_own_units(judged.actual)
        else:
            names = target.classes if self.sees_labels else pl.Series(range(target.n_outputs))
            model = RecordedClasses(judged.predicted, names.to_numpy())
            actual = model.classes_[judged.actual]
        return float(self.function(model, judged.frame, actual))


def as_scorers(scoring: Any) -> list[Scorer]:
    """From a name, a callable, a list of them, or a mapping from names of one's own."""
    if scoring is None:
        return []
    if not isinstance(scoring, Mapping):
        several = (
            scoring if isinstance(scoring, Iterable) and not isinstance(scoring, str) else [scoring]
        )
        scoring = {
            it if isinstance(it, str) else f"scorer_{number}": it
            for number, it in enumerate(several, start=1)
        }
    return [Scorer(str(name), find(it), callable(it)) for name, it in scoring.items()]


def find(scorer: Any) -> Callable[..., float]:
    if not callable(scorer) and scorer not in get_scorer_names():
        near = get_close_matches(str(scorer), get_scorer_names())
        advice = f"Did you mean {listing(near, 'or')}?" if near else "See sklearn.metrics."
        raise InputError(f"scikit-learn has no scorer {scorer!r}. {advice}")
    found: Callable[..., float] = get_scorer(scorer)
    return found
