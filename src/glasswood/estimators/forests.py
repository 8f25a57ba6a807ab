"""Random forests with scikit-learn's parameters, which docs/estimators.md describes."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.metrics import accuracy_score, r2_score
from sklearn.utils import assert_all_finite, column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from glasswood.errors import InputError
from glasswood.estimators.base import BaseForest
from glasswood.forest.grower import CriterionName

MAX_TARGET = 1e150
"""Beyond this, squared errors overflow."""

MAX_CLASSES = 10_000


@dataclass(repr=False, eq=False, kw_only=True)
class RandomForestRegressor(RegressorMixin, BaseForest):  # type: ignore[misc]
    """A random forest that predicts a number. It takes missing values, and uses every core."""

    criteria: ClassVar[dict[str, CriterionName]] = {"squared_error": "squared_error"}

    criterion: str = "squared_error"
    max_features: float | str | None = 1.0

    def predict(self, X: Any) -> NDArray[np.float64]:
        return self._mean_of_trees(X)[:, 0]

    def predict_trees(self, X: Any) -> NDArray[np.float64]:
        """Each tree's own prediction, as (rows, trees)."""
        return self._each_tree(X)[:, :, 0]

    def _fit_targets(self, y: Any) -> NDArray[Any]:
        targets: NDArray[np.float64] = column_or_1d(y, dtype=np.float64, warn=True)
        assert_all_finite(targets, input_name="y")
        if np.abs(targets).max(initial=0) > MAX_TARGET:
            raise InputError(f"The target has values beyond ±{MAX_TARGET:g}. Use larger units.")
        return targets

    def _keep_out_of_bag(
        self, targets: NDArray[Any], predictions: NDArray[np.float64]
    ) -> tuple[NDArray[Any], NDArray[Any], Callable[..., float]]:
        self.oob_prediction_ = predictions[:, 0]
        return targets, self.oob_prediction_, r2_score


@dataclass(repr=False, eq=False, kw_only=True)
class RandomForestClassifier(ClassifierMixin, BaseForest):  # type: ignore[misc]
    """A random forest that predicts a class. It takes missing values, and uses every core."""

    criteria: ClassVar[dict[str, CriterionName]] = {
        "gini": "gini",
        "entropy": "entropy",
        "log_loss": "entropy",
    }

    criterion: str = "gini"
    max_features: float | str | None = "sqrt"

    def predict(self, X: Any) -> NDArray[Any]:
        return self._likeliest(self.predict_proba(X))

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """The trees' mean class shares, as (rows, classes) in the order of `classes_`."""
        return self._mean_of_trees(X)

    def predict_trees(self, X: Any) -> NDArray[np.float64]:
        """Each tree's own class shares, as (rows, trees, classes)."""
        return self._each_tree(X)

    def _likeliest(self, shares: NDArray[np.float64]) -> NDArray[Any]:
        labels: NDArray[Any] = self.classes_[shares.argmax(axis=1)]
        return labels

    def _fit_targets(self, y: Any) -> NDArray[Any]:
        labels = column_or_1d(y, warn=True)
        try:
            assert_all_finite(labels, input_name="y")
            self.classes_, numbers = np.unique(labels, return_inverse=True)
        except TypeError:
            raise InputError(
                "y has gaps, or mixes types. Give every row one class label."
            ) from None
        if labels.dtype.kind not in "biuU":  # these always pass, and the check sorts them again
            check_classification_targets(labels)
        self.n_classes_ = len(self.classes_)
        if self.n_classes_ > MAX_CLASSES:
            raise InputError(
                f"y has {self.n_classes_:,} classes; the limit is {MAX_CLASSES:,}. "
                "If it is a quantity, use RandomForestRegressor."
            )
        return numbers

    def _keep_out_of_bag(
        self, targets: NDArray[Any], predictions: NDArray[np.float64]
    ) -> tuple[NDArray[Any], NDArray[Any], Callable[..., float]]:
        self.oob_decision_function_ = predictions
        return self.classes_[targets], self._likeliest(predictions), accuracy_score
