"""What the regressor and the classifier share."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.validation import check_consistent_length

from glasswood.errors import InputError, check_count
from glasswood.estimators import parameters
from glasswood.estimators.shipping import Shippable
from glasswood.estimators.tables import TakesTables
from glasswood.estimators.uncertainty import Uncertain
from glasswood.forest.bags import Bags
from glasswood.forest.fit import fit_forest
from glasswood.forest.grower import CriterionName
from glasswood.forest.screening import has_decisive_cut, plan_categories


@dataclass(repr=False, eq=False)
class BaseForest(Uncertain, Shippable, TakesTables, ABC):
    criteria: ClassVar[dict[str, CriterionName]]

    n_estimators: int = 100
    _: KW_ONLY
    criterion: str
    splitter: str = "best"
    max_depth: int | None = None
    min_samples_split: float = 2
    min_samples_leaf: float = 1
    max_features: float | str | None
    bootstrap: bool = True
    max_samples: float | None = None
    categorical_features: Any = None
    oob_score: bool | Callable[..., float] = False
    n_jobs: int | None = None
    random_state: int | np.random.RandomState | None = None

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Grow the forest on an array, or on a pandas, Polars or Arrow frame of raw columns.

        A fit that fails or is interrupted leaves the estimator unfitted.
        """
        for name in [name for name in vars(self) if name.endswith("_")]:
            delattr(self, name)
        if y is None:
            raise InputError("This estimator requires y to be passed, but the target y is None.")
        features = self._fit_features(X)
        categories = self.schema_.categories if self.schema_ else {}
        return self.fit_encoded(features, y, sample_weight, categories)

    def fit_encoded(
        self, features: NDArray[Any], y: Any, sample_weight: Any, categories: Mapping[int, int]
    ) -> Self:
        """The second half of `fit`, for a caller that keeps its own Schema and reads `forest_`."""
        n_trees = check_count("n_estimators", self.n_estimators)
        criterion = self.criteria[
            parameters.check_choice("criterion", self.criterion, self.criteria)
        ]
        n_threads, targets = self._n_threads, self._fit_targets(y)
        check_consistent_length(features, targets)
        bags = self._make_bags(len(features), sample_weight)
        plan = plan_categories(features, targets, criterion, categories, bags, n_threads)
        n_features = len(plan.kept) if plan else features.shape[1]
        rules = parameters.resolve_rules(self.get_params(), bags.pool_size, n_features)
        if self.max_features == "auto" and has_decisive_cut(features, targets, criterion, bags):
            rules = rules._replace(root_sees_all=True)
        self.forest_ = fit_forest(
            features, targets, criterion, rules, bags, n_trees, n_threads, plan
        )
        self.bags_ = bags
        self._remember(features, targets)
        if self.oob_score:
            self._score_out_of_bag(features, targets, n_threads)
        return self

    def apply(self, X: Any) -> NDArray[np.int64]:
        """The number of the leaf that each row reaches in each tree, as (rows, trees)."""
        features = self._features(X)
        return self.forest_.leaves(features, self._n_threads) - self.forest_.roots

    @property
    def _n_threads(self) -> int:
        return parameters.resolve_threads(self.n_jobs)

    @property
    def _idle(self) -> tuple[int, ...]:
        return self.forest_.idle

    def _mean_of_trees(self, X: Any) -> NDArray[np.float64]:
        features = self._features(X)
        return self.forest_.predict(features, self._n_threads)

    def _each_tree(self, X: Any) -> NDArray[np.float64]:
        features = self._features(X)
        return self.forest_.predict_each_tree(features, self._n_threads)

    def _make_bags(self, n_rows: int, sample_weight: Any) -> Bags:
        weights = parameters.resolve_weights(sample_weight, n_rows)
        pool_size = n_rows if weights is None else int(np.count_nonzero(weights))
        replace = parameters.check_flag("bootstrap", self.bootstrap)
        n_draws = parameters.resolve_draws(self.max_samples, pool_size, replace=replace)
        wants_score = callable(self.oob_score) or parameters.check_flag("oob_score", self.oob_score)
        if wants_score and not replace and n_draws == pool_size:
            raise InputError(
                "Out of bag estimation needs rows that a tree did not see. "
                "Set bootstrap=True, or max_samples below the number of rows."
            )
        seed = parameters.resolve_seed(self.random_state)
        return Bags(n_rows, n_draws, replace=replace, seed=seed, weights=weights)

    def _score_out_of_bag(
        self, features: NDArray[Any], targets: NDArray[Any], n_threads: int
    ) -> None:
        rows = np.arange(len(features))
        predictions = self.forest_.predict_out_of_bag(features, rows, self.bags_, n_threads)
        is_scored = ~np.isnan(predictions[:, 0])
        if not is_scored.all():
            warnings.warn(
                f"{np.count_nonzero(~is_scored):,} rows were in every tree's bag. Their out-of-bag "
                "predictions are NaN, and oob_score_ leaves them out. More trees would cover them.",
                stacklevel=4,
            )
        if self.bags_.pool is not None:
            is_scored &= np.isin(rows, self.bags_.pool)
        actual, predicted, metric = self._keep_out_of_bag(targets, predictions)
        metric = self.oob_score if callable(self.oob_score) else metric
        self.oob_score_ = (
            metric(actual[is_scored], predicted[is_scored]) if is_scored.any() else np.nan
        )

    @abstractmethod
    def _fit_targets(self, y: Any) -> NDArray[Any]:
        """Check y, and return it as the grower takes it."""

    @abstractmethod
    def _keep_out_of_bag(
        self, targets: NDArray[Any], predictions: NDArray[np.float64]
    ) -> tuple[NDArray[Any], NDArray[Any], Callable[..., float]]:
        """Store the predictions. Return actual and predicted values, and their default metric."""

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "forest_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
