"""What it is to be a regressor or a classifier, of one target or several."""

from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.metrics import accuracy_score, r2_score
from sklearn.utils import assert_all_finite, column_or_1d
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.multiclass import check_classification_targets

from glasswood.errors import InputError
from glasswood.estimators.base import BaseTrees
from glasswood.estimators.parameters import check_choice
from glasswood.forest.bags import balancing
from glasswood.forest.impurity import CriterionName

MAX_TARGET = 1e150
"""Beyond this, squared errors overflow."""

MAX_CLASSES = 10_000
MAX_TARGETS = 10_000


class Regressor(RegressorMixin, BaseTrees):  # type: ignore[misc]
    criteria: ClassVar[dict[str, CriterionName]] = {
        "squared_error": "squared_error",
        "friedman_mse": "squared_error",
        "poisson": "poisson",
    }

    def predict(self, X: Any) -> NDArray[np.float64]:
        return self._squeezed(self._mean_of_trees(X))

    def predict_trees(self, X: Any) -> NDArray[np.float64]:
        """Each tree's own prediction, as (rows, trees), or (rows, trees, targets)."""
        return self._squeezed(self._each_tree(X))

    def _squeezed(self, outputs: NDArray[np.float64]) -> NDArray[np.float64]:
        return outputs[..., 0] if outputs.shape[-1] == 1 else outputs

    def _fit_targets(self, y: Any) -> NDArray[Any]:
        columns = as_columns(y, warn=self._is_forest)
        try:
            targets = np.asarray(columns, np.float64)
        except (TypeError, ValueError) as error:
            raise InputError(
                f"y must hold numbers ({error}). For labels, use a classifier."
            ) from None
        assert_all_finite(targets, input_name="y")
        if np.abs(targets).max(initial=0) > MAX_TARGET:
            raise InputError(f"The target has values beyond ±{MAX_TARGET:g}. Use larger units.")
        if self.criterion == "poisson" and (targets < 0).any():
            raise InputError(
                "Some value(s) of y are negative which is not allowed for Poisson regression."
            )
        if self.criterion == "poisson" and not targets.any(axis=0).all():
            raise InputError(
                "Sum of y is not strictly positive which is necessary for Poisson regression."
            )
        return targets

    def _keep_out_of_bag(
        self, targets: NDArray[Any], predictions: NDArray[np.float64]
    ) -> tuple[NDArray[Any], NDArray[Any], Callable[..., float]]:
        self.oob_prediction_ = self._squeezed(predictions)
        return targets, self.oob_prediction_, r2_score


class Classifier(ClassifierMixin, BaseTrees):  # type: ignore[misc]
    """With several targets, `classes_` and the chances are lists, with an entry for each."""

    criteria: ClassVar[dict[str, CriterionName]] = {
        "gini": "gini",
        "entropy": "entropy",
        "log_loss": "entropy",
    }
    class_weight: Any

    def predict(self, X: Any) -> NDArray[Any]:
        return self._likeliest(self._mean_of_trees(X))

    def predict_proba(self, X: Any) -> Any:
        """The trees' mean class shares, as (rows, classes) in the order of `classes_`."""
        return self._unlisted(self._by_target(self._mean_of_trees(X)))

    def predict_log_proba(self, X: Any) -> Any:
        with np.errstate(divide="ignore"):
            return self._unlisted(self._by_target(np.log(self._mean_of_trees(X))))

    def predict_trees(self, X: Any) -> Any:
        """Each tree's own class shares, as (rows, trees, classes)."""
        return self._unlisted(self._by_target(self._each_tree(X)))

    @property
    def _classes(self) -> list[NDArray[Any]]:
        return self.classes_ if isinstance(self.classes_, list) else [self.classes_]

    def _by_target(self, shares: NDArray[np.float64]) -> list[NDArray[np.float64]]:
        if len(self._classes) == 1:
            return [shares]
        return np.split(shares, np.cumsum(self.n_classes_)[:-1], axis=-1)

    def _unlisted(self, for_each_target: list[Any]) -> Any:
        return for_each_target[0] if len(for_each_target) == 1 else for_each_target

    def _likeliest(self, shares: NDArray[np.float64]) -> NDArray[Any]:
        pairs = zip(self._classes, self._by_target(shares), strict=True)
        labels = [classes[own.argmax(axis=1)] for classes, own in pairs]
        return np.asarray(labels[0]) if len(labels) == 1 else np.column_stack(labels)

    def _labels(self, targets: NDArray[np.int64]) -> NDArray[Any]:
        labels: NDArray[Any] = np.concatenate(self._classes)[targets]
        return labels

    def _fit_targets(self, y: Any) -> NDArray[Any]:
        labels = as_columns(y, warn=self._is_forest)
        try:
            assert_all_finite(labels, input_name="y")
            found = [np.unique(own, return_inverse=True) for own in np.atleast_2d(labels.T)]
            if labels.dtype.kind not in "biuU":  # these always pass, and the check sorts again
                check_classification_targets(labels)
        except TypeError:
            raise InputError(
                "y has gaps, or mixes types. Give every row one class label."
            ) from None
        counts = [len(classes) for classes, _ in found]
        if sum(counts) > MAX_CLASSES:
            raise InputError(
                f"y has {sum(counts):,} classes; the limit is {MAX_CLASSES:,}. "
                "If it is a quantity, use a regressor."
            )
        self.classes_: Any = self._unlisted([classes for classes, _ in found])
        self.n_classes_ = self._unlisted(counts)
        numbers = np.column_stack([own for _, own in found]) + np.cumsum([0, *counts[:-1]])
        return np.reshape(numbers, labels.shape)

    def _weigh_classes(
        self, targets: NDArray[Any], weights: NDArray[np.float64] | None, *, by_bag: bool
    ) -> tuple[NDArray[np.float64] | None, NDArray[np.int64] | None]:
        if self.class_weight is None:
            return weights, None
        columns = targets.reshape(len(targets), -1)
        each = np.ones(len(targets)) if weights is None else weights
        if not isinstance(self.class_weight, str):
            return each * compute_sample_weight(self.class_weight, self._labels(targets)), None
        check_choice("class_weight", self.class_weight, ("balanced", "balanced_subsample"))
        if self.class_weight == "balanced_subsample" and by_bag:
            return weights, columns
        amounts = each if self._is_forest else np.ones(len(each))  # as in scikit-learn
        return each * balancing(columns, amounts), None

    def _keep_out_of_bag(
        self, targets: NDArray[Any], predictions: NDArray[np.float64]
    ) -> tuple[NDArray[Any], NDArray[Any], Callable[..., float]]:
        if targets.ndim > 1 and set(self.n_classes_) != {2}:
            raise InputError(
                "The type of target cannot be used to compute OOB estimates: several targets "
                "must have two classes each. Set oob_score=False."
            )
        by_target = self._by_target(predictions)
        self.oob_decision_function_ = predictions if targets.ndim == 1 else np.dstack(by_target)
        if targets.ndim > 1:  # scikit-learn's metrics take several targets only as 0 and 1
            return targets % 2, self.oob_decision_function_.argmax(axis=1), accuracy_score
        return self._labels(targets), self._likeliest(predictions), accuracy_score

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags


def as_columns(y: Any, *, warn: bool) -> NDArray[Any]:
    """(rows,) for one target, and (rows, targets) for several."""
    if issparse(y):
        raise InputError("sparse multilabel-indicator for y is not supported. Pass y.toarray().")
    if isinstance(y, str):
        raise InputError(f"y takes a value for each row, such as table[{y!r}].")
    values = np.asarray(y)
    if values.dtype.kind in "mM" and np.isnat(values).any():  # as a number, NaT is -9e18
        raise InputError("y has missing dates or durations. Leave those rows out.")
    if values.dtype.kind == "c":
        raise InputError("Complex data not supported. Pass real numbers as y.")
    if values.ndim != 2 or values.shape[1] < 2:
        single: NDArray[Any] = column_or_1d(y, warn=warn)
        return single
    if values.shape[1] > MAX_TARGETS:
        raise InputError(f"y has {values.shape[1]:,} targets; the limit is {MAX_TARGETS:,}.")
    return values
