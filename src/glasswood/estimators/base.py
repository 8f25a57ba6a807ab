"""Fitting, which a single tree shares with every forest."""

import sys
import warnings
import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import is_classifier
from sklearn.utils.validation import check_consistent_length

from glasswood.errors import InputError, check_count
from glasswood.estimators import parameters
from glasswood.estimators.inspectable import Inspectable
from glasswood.estimators.shipping import Shippable
from glasswood.estimators.uncertainty import Uncertain
from glasswood.forest.bags import Bags
from glasswood.forest.fit import fit_forest
from glasswood.forest.model import Forest
from glasswood.forest.screening import has_decisive_cut, plan_categories
from glasswood.forest.shrinkage import Lessons, grown_and_shrunk, shrunk
from glasswood.forest.spread import leaves_rows_out
from glasswood.forest.targets import count_targets
from glasswood.wording import counted

FINGERPRINT_ROWS = 100


class BaseTrees(Uncertain, Shippable, Inspectable, ABC):
    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Grow on an array, a sparse matrix, or a pandas, Polars or Arrow frame of raw columns.

        With `groups`, a label for each row, each tree draws whole groups. A fit that fails or is
        interrupted leaves the estimator unfitted, or on a warm start as it was.
        """
        if y is None:
            raise InputError("This estimator requires y to be passed, but the target y is None.")
        before = {name: value for name, value in vars(self).items() if name.endswith("_")}
        is_warm = self._settings["warm_start"] and "forest_" in before
        features = self._features(X) if is_warm else None
        try:
            self._forget(keep=self.INPUT_MEMBERS if is_warm else ())
            features = self._fit_features(X) if features is None else features
            categories = self.schema_.categories if self.schema_ else {}
            self.fit_encoded(
                features, y, sample_weight, categories, groups, before if is_warm else {}
            )
        except BaseException:
            self._forget()
            self.__dict__.update(before if is_warm else {})
            raise
        return self

    def fit_encoded(
        self,
        features: NDArray[Any],
        y: Any,
        sample_weight: Any,
        categories: Mapping[int, int],
        groups: Any = None,
        before: Mapping[str, Any] | None = None,
        trees: range | None = None,
    ) -> Self:
        """The second half of `fit`, for a caller that keeps its own Schema and reads `forest_`.

        `before` holds the fitted members to add trees to. `trees` are the numbers of those to grow,
        where others grow elsewhere.
        """
        settings, criterion = self._settings, self._criterion
        targets = self._fit_targets(y)
        check_consistent_length(features, targets)
        self.n_outputs_ = count_targets(targets)
        earlier = self._continued(before) if before else None
        old_bags: Bags | None = before.get("bags_") if before else None
        bags = self._make_bags(targets, sample_weight, groups, old_bags.seed if old_bags else None)
        bags.fingerprint = fingerprint(features)
        if earlier:
            bags.follow(old_bags, earlier.n_trees)

        plan = plan_categories(features, targets, criterion, categories, bags, self._n_threads)
        rules = parameters.resolve_rules(
            settings, bags.pool_size, len(plan.kept) if plan else features.shape[1], self.n_outputs_
        )._replace(
            signs=self._signs(settings["monotonic_cst"], features.shape[1]),
            root_sees_all=settings["max_features"] in parameters.OWN_RULES
            and has_decisive_cut(features, targets, criterion, bags),
        )
        trees = trees or range(
            earlier.n_trees if earlier else 0, check_count("n_estimators", settings["n_estimators"])
        )
        grow = partial(fit_forest, features, targets, criterion, rules, bags, plan=plan)
        weights = parameters.resolve_weights(sample_weight, len(targets))
        lessons = Lessons(features, targets, weights, is_classifier(self))
        self.forest_ = self._grown(grow, trees, bags, lessons, earlier)
        self.bags_ = bags
        if settings["verbose"]:
            print(f"Grew {counted(len(trees), 'tree')}.", file=sys.stderr)
        self._remember(features, targets)
        if settings["oob_score"]:
            self._score_out_of_bag(features, targets)
        return self

    @property
    def shrinkage_(self) -> tuple[float, ...] | None:
        """What splits count for in nodes of up to 8, 32, 128, 512 and 4,096 draws; or None."""
        return self.forest_.strengths

    def _grown(
        self,
        fit: Callable[..., Forest],
        trees: range,
        bags: Bags,
        lessons: Lessons,
        earlier: Forest | None,
    ) -> Forest:
        settings, n_threads = self._settings, self._n_threads
        grow = partial(fit, n_threads=n_threads, pruning=parameters.resolve_pruning(settings))
        may_shrink = parameters.resolve_shrinkage(settings) and lessons.targets.ndim == 1
        if earlier:
            more = [shrunk(grow(trees), earlier.strengths, lessons, n_threads)] if trees else []
            return Forest.joined([earlier, *more])
        if may_shrink and leaves_rows_out(bags):
            return grown_and_shrunk(grow, trees, bags, lessons, n_threads)
        return grow(trees)

    def _continued(self, before: Mapping[str, Any]) -> Forest:
        """The forest of a warm start, if trees can be added to it."""
        forest: Forest = before["forest_"]
        n_trees = check_count("n_estimators", self._settings["n_estimators"])
        if n_trees < forest.n_trees:
            raise InputError(
                f"n_estimators={n_trees} must be larger or equal to "
                f"len(estimators_)={forest.n_trees} when warm_start==True."
            )
        if n_trees == forest.n_trees:
            warnings.warn(
                "Warm-start fitting without increasing n_estimators does not fit new trees.",
                stacklevel=4,
            )
        old, new = (np.hstack(it.get("classes_", [0])) for it in (before, vars(self)))
        if before["n_outputs_"] != self.n_outputs_ or not np.array_equal(old, new):
            raise InputError("A warm start needs the same targets and classes as the first fit.")
        return forest

    def _make_bags(
        self, targets: NDArray[Any], sample_weight: Any, groups: Any, seed: int | None
    ) -> Bags:
        settings, n_rows = self._settings, len(targets)
        replace = parameters.check_flag("bootstrap", settings["bootstrap"])
        weights = parameters.resolve_weights(sample_weight, n_rows)
        weights, balanced = self._weigh_classes(targets, weights, by_bag=replace)
        if weights is not None and not (weights.min() >= 0 and 0 < weights.max() < np.inf):
            raise InputError("class_weight must be finite and not negative, and above 0 for a row.")
        is_pooled = slice(None) if weights is None else weights > 0
        if groups is None:
            n_units = n_rows if weights is None else int(np.count_nonzero(weights))
        else:
            groups = parameters.resolve_groups(groups, n_rows)
            n_units = len(np.unique(groups[is_pooled]))
        n_draws = parameters.resolve_draws(settings["max_samples"], n_units, replace=replace)
        scorer = settings["oob_score"]
        if (callable(scorer) or parameters.check_flag("oob_score", scorer)) and (
            not replace and n_draws == n_units
        ):
            raise InputError(
                "Out of bag estimation only available if bootstrap=True, or if max_samples is "
                "below the number of rows."
            )
        seed = parameters.resolve_seed(settings["random_state"]) if seed is None else seed
        return Bags(
            n_rows,
            n_draws,
            replace=replace,
            seed=seed,
            weights=weights,
            groups=groups,
            balanced=balanced,
        )

    def _signs(self, constraints: Any, n_features: int) -> NDArray[np.int32]:
        """Monotonic constraints, from columns to features."""
        if constraints is None:
            return np.empty(0, np.int32)
        if self.n_outputs_ > 1:
            raise InputError("Monotonicity constraints are not supported with multiple outputs.")
        if getattr(self, "n_classes_", 2) > 2:
            raise InputError(
                "Monotonicity constraints are not supported with multiclass classification."
            )
        return parameters.resolve_signs(constraints, getattr(self, "schema_", None), n_features)

    def _score_out_of_bag(self, features: NDArray[Any], targets: NDArray[Any]) -> None:
        rows = np.arange(len(features))
        predictions = self.forest_.predict_out_of_bag(features, rows, self.bags_, self._n_threads)
        is_scored = ~np.isnan(predictions[:, 0])
        if not is_scored.all():
            warnings.warn(
                f"Some inputs do not have OOB scores: {np.count_nonzero(~is_scored):,} rows were "
                "in every tree's bag. Their predictions are NaN, and oob_score_ leaves them out. "
                "More trees would cover them.",
                stacklevel=4,
            )
        if self.bags_.pool is not None:
            is_scored &= np.isin(rows, self.bags_.pool)
        actual, predicted, metric = self._keep_out_of_bag(targets, predictions)
        metric = scorer if callable(scorer := self._settings["oob_score"]) else metric
        self.oob_score_ = (
            metric(actual[is_scored], predicted[is_scored]) if is_scored.any() else np.nan
        )

    def _weigh_classes(
        self, targets: NDArray[Any], weights: NDArray[np.float64] | None, *, by_bag: bool
    ) -> tuple[NDArray[np.float64] | None, NDArray[np.int64] | None]:
        """The rows' weights with their classes', or else the classes for each bag to balance."""
        return weights, None

    @abstractmethod
    def _fit_targets(self, y: Any) -> NDArray[Any]:
        """Check y, and return it as the grower takes it."""

    @abstractmethod
    def _keep_out_of_bag(
        self, targets: NDArray[Any], predictions: NDArray[np.float64]
    ) -> tuple[NDArray[Any], NDArray[Any], Callable[..., float]]:
        """Store the predictions. Return actual and predicted values, and their default metric."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = tags.target_tags.multi_output = True
        return tags


def fingerprint(features: NDArray[Any]) -> int:
    """Enough to tell a table from another, or from itself shuffled."""
    step = len(features) // FINGERPRINT_ROWS + 1
    return zlib.crc32(features[::step].astype(np.float64).tobytes())
