"""Bagging and pasting of any estimator, on arrays or raw frames. docs/bagging.md describes them."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, NoReturn, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn import ensemble
from sklearn.base import ClassifierMixin, MetaEstimatorMixin, RegressorMixin
from sklearn.metrics import accuracy_score, r2_score
from sklearn.utils import get_tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted, validate_data

from glasswood.errors import InputError
from glasswood.estimators.adapter import Adapter
from glasswood.estimators.members import outputs_of
from glasswood.estimators.parameters import check_flag, resolve_weights
from glasswood.estimators.tables import TakesTables
from glasswood.estimators.trees import DecisionTreeClassifier, DecisionTreeRegressor


def from_scikit_learn(name: str) -> property:
    return property(lambda self: getattr(self.bagging_, name))


@dataclass(repr=False, eq=False)
class BaseBagging(MetaEstimatorMixin, TakesTables, ABC):  # type: ignore[misc]
    """Encodes the table for scikit-learn's own bagging, which is kept as `bagging_`."""

    family: ClassVar[Any]
    default_member: ClassVar[Any]

    estimator: Any = None
    n_estimators: int = 10
    _: KW_ONLY
    max_samples: float | None = None
    max_features: float = 1.0
    bootstrap: bool = True
    bootstrap_features: bool = False
    categorical_features: Any = None
    oob_score: bool | Callable[..., float] = False
    warm_start: bool = False
    n_jobs: int | None = None
    random_state: int | np.random.RandomState | None = None
    verbose: int = 0

    estimator_ = from_scikit_learn("estimator_")
    estimators_ = from_scikit_learn("estimators_")
    estimators_features_ = from_scikit_learn("estimators_features_")
    estimators_samples_ = from_scikit_learn("estimators_samples_")

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit each member on its own draw of the rows of an array, or of a frame of raw columns."""
        wants_score = callable(self.oob_score) or check_flag("oob_score", self.oob_score)
        if wants_score and self.warm_start:
            raise InputError("oob_score cannot be used with warm_start. Turn one of them off.")
        if self.warm_start and hasattr(self, "bagging_"):
            bagging, features = self.bagging_, self.encode(X)
        else:
            self._forget()
            bagging, features = self.family(), self._fit_encoding(X)
        weights = resolve_weights(sample_weight, features.shape[0])
        settings = self.get_params(deep=False) | {"estimator": self._member, "oob_score": False}
        del settings["categorical_features"]
        if self.max_samples is None:  # rows of weight zero are as if absent
            n_rows = features.shape[0] if weights is None else np.count_nonzero(weights)
            settings["max_samples"] = int(n_rows)
        self.bagging_: Any = bagging.set_params(**settings).fit(features, y, sample_weight=weights)
        if wants_score:
            self._score_out_of_bag(features, np.asarray(y), weights)
        return self

    def encode(self, X: Any) -> Any:
        """The matrix that the members read, whose columns `estimators_features_` numbers."""
        check_is_fitted(self)
        if self.adapter_ is None:
            return validate_data(self, X, accept_sparse="csr", ensure_all_finite=False, reset=False)
        return self.adapter_.apply(self._features(X))

    def predict(self, X: Any) -> NDArray[Any]:
        return self._ask("predict", X)

    def predict_std(self, X: Any) -> NDArray[np.float64]:
        """The standard deviation between members: of each row's value, or each class's chance."""
        features = self.encode(X)
        mean: Any = 0.0
        squares: Any = 0.0
        for count, (member, columns) in enumerate(self._members(), start=1):
            step = outputs_of(member, features[:, columns], self._labels) - mean
            mean, squares = mean + step / count, squares + step**2 * (1 - 1 / count)
        return self._shaped(np.sqrt(squares / len(self.estimators_)))

    def save(self, path: Any) -> NoReturn:
        raise InputError(
            "A model file holds data only, but a bag's members can be any Python objects. Save "
            "this with pickle or joblib, or bag trees with a RandomForest, which can be saved."
        )

    @property
    def _member(self) -> Any:
        return self.default_member() if self.estimator is None else self.estimator

    def _ask(self, method: str, X: Any) -> NDArray[Any]:
        features = self.encode(X)
        answer: NDArray[Any] = getattr(self.bagging_, method)(features)
        return answer

    def _members(self) -> Iterator[tuple[Any, NDArray[np.int64]]]:
        return zip(self.estimators_, self.estimators_features_, strict=True)

    def _fit_encoding(self, X: Any) -> Any:
        if issparse(X):
            if self.categorical_features is not None:
                raise InputError("categorical_features needs an array or a frame, not a sparse X.")
            self.adapter_: Adapter | None = None
            return validate_data(self, X, accept_sparse="csr", ensure_all_finite=False)
        features = self._fit_features(X)
        categories = self.schema_.categories if self.schema_ else {}
        self.adapter_ = Adapter.fit(features, categories, self._member)
        return self.adapter_.apply(features)

    def _score_out_of_bag(self, features: Any, y: NDArray[Any], weights: Any) -> None:
        n_outputs = y.size // len(y) if self._labels is None else len(self._labels)
        totals, n_votes = np.zeros((len(y), n_outputs)), np.zeros((len(y), 1))
        for (member, columns), seen in zip(self._members(), self.estimators_samples_, strict=True):
            if len(rows := np.flatnonzero(np.bincount(seen, minlength=len(y)) == 0)):
                totals[rows] += outputs_of(member, features[rows][:, columns], self._labels)
                n_votes[rows] += 1
        counts = np.ones(len(y), np.bool_) if weights is None else weights > 0
        is_scored = counts & (n_votes[:, 0] > 0)
        if not (is_scored.any() or self.bootstrap):
            del self.bagging_
            raise InputError(
                "Out of bag estimation needs rows that a member did not see. "
                "Set bootstrap=True, or max_samples below the number of rows."
            )
        if n_unscored := np.count_nonzero(n_votes == 0):
            warnings.warn(
                f"{n_unscored:,} rows were in every member's bag. Their out-of-bag predictions are "
                "NaN, and oob_score_ leaves them out. More members would cover them.",
                stacklevel=3,
            )
        predicted, metric = self._keep_out_of_bag(totals / np.where(n_votes, n_votes, np.nan))
        metric = self.oob_score if callable(self.oob_score) else metric
        actual = y.reshape(predicted.shape)[is_scored]
        self.oob_score_ = metric(actual, predicted[is_scored]) if len(actual) else np.nan

    @property
    def _labels(self) -> NDArray[np.int64] | None:
        """What the members know the classes as."""
        return np.arange(self.n_classes_) if hasattr(self, "n_classes_") else None

    def _shaped(self, outputs: NDArray[np.float64]) -> NDArray[np.float64]:
        return outputs[:, 0] if self._labels is None and outputs.shape[1] == 1 else outputs

    @abstractmethod
    def _keep_out_of_bag(self, outputs: NDArray[Any]) -> tuple[NDArray[Any], Callable[..., float]]:
        """Store the outputs. Return them as `predict` would, and their default metric."""

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "bagging_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.sparse = get_tags(self._member).input_tags.sparse
        return tags


class BaggingRegressor(RegressorMixin, BaseBagging):  # type: ignore[misc]
    """The mean of several copies of a regressor, each fitted on its own draw of the rows."""

    family, default_member = ensemble.BaggingRegressor, DecisionTreeRegressor

    def _keep_out_of_bag(self, outputs: NDArray[Any]) -> tuple[NDArray[Any], Callable[..., float]]:
        self.oob_prediction_ = self._shaped(outputs)
        return self.oob_prediction_, r2_score


class BaggingClassifier(ClassifierMixin, BaseBagging):  # type: ignore[misc]
    """The mean chances, or the votes, of copies of a classifier, each fitted on its own rows."""

    family, default_member = ensemble.BaggingClassifier, DecisionTreeClassifier

    classes_ = from_scikit_learn("classes_")
    n_classes_ = from_scikit_learn("n_classes_")

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        return self._ask("predict_proba", X)

    def predict_log_proba(self, X: Any) -> NDArray[np.float64]:
        return self._ask("predict_log_proba", X)

    @available_if(lambda self: hasattr(self._member, "decision_function"))  # type: ignore[untyped-decorator]
    def decision_function(self, X: Any) -> NDArray[np.float64]:
        return self._ask("decision_function", X)

    def _keep_out_of_bag(self, outputs: NDArray[Any]) -> tuple[NDArray[Any], Callable[..., float]]:
        self.oob_decision_function_ = outputs
        return self.classes_[outputs.argmax(axis=1)], accuracy_score
