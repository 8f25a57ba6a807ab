"""How sure a fitted forest is."""

from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import is_classifier, is_regressor
from sklearn.utils import check_consistent_length, column_or_1d
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from glasswood.errors import InputError, listing
from glasswood.forest.bags import Bags
from glasswood.forest.calibration import FEWEST_ROWS, Calibration, calibration_from
from glasswood.forest.intervals import check_levels, check_share
from glasswood.forest.model import Forest
from glasswood.forest.spread import Evidence, Sample, Votes, leaves_rows_out, some_rows


class Uncertain:
    """A fit only copies a sample of rows. The calibration takes their place when first needed."""

    forest_: Forest
    bags_: Bags
    classes_: NDArray[Any]
    _calibration_: Sample | Calibration | None = None

    if TYPE_CHECKING:

        @property
        def _n_threads(self) -> int: ...

        def _features(self, X: Any) -> NDArray[Any]: ...

        def _fit_targets(self, y: Any) -> NDArray[Any]: ...

    def predict_std(self, X: Any) -> NDArray[np.float64]:
        """The standard deviation between trees, as (rows,), or for classes (rows, classes)."""
        if is_classifier(self):
            self._refuse_several_targets("predict_std")
        features = self._features(X)
        spread = Votes.of(self.forest_, features, self._n_threads).spread
        return spread[:, 0] if is_regressor(self) and spread.shape[1] == 1 else spread

    @available_if(is_regressor)  # type: ignore[untyped-decorator]
    def predict_interval(self, X: Any, coverage: float = 0.9) -> NDArray[np.float64]:
        """Bounds that hold the real value with this chance, as (rows, 2)."""
        coverage = check_share("coverage", coverage)
        intervals, features = self._calibration_for("predict_interval"), self._features(X)
        return np.asarray(intervals.around(self.forest_, features, coverage, self._n_threads))

    @available_if(is_regressor)  # type: ignore[untyped-decorator]
    def predict_quantiles(self, X: Any, quantiles: Any) -> NDArray[np.float64]:
        """Values that the real one stays below with these chances, as (rows, quantiles)."""
        levels = check_levels(quantiles)
        intervals, features = self._calibration_for("predict_quantiles"), self._features(X)
        return np.asarray(intervals.quantiles(self.forest_, features, levels, self._n_threads))

    @available_if(is_classifier)  # type: ignore[untyped-decorator]
    def predict_calibrated_proba(self, X: Any) -> NDArray[np.float64]:
        """As `predict_proba`, but mended so that chances come true as often as they say."""
        chances, features = self._calibration_for("predict_calibrated_proba"), self._features(X)
        return np.asarray(chances.of(self.forest_.predict(features, self._n_threads)))

    def calibrate(self, X: Any, y: Any) -> Self:
        """Calibrate on rows that the fit did not see, in place of the out-of-bag rows."""
        self._refuse_several_targets("calibrate")
        features, targets = self._features(X), self._as_targets(y)
        check_consistent_length(features, targets)
        if len(targets) < FEWEST_ROWS:
            raise InputError(f"calibrate needs at least {FEWEST_ROWS} rows, not {len(targets)}.")
        rows = some_rows(len(targets), self.forest_)
        votes = Votes.of(self.forest_, features[rows], self._n_threads)
        self._learn_from(Evidence(votes, targets[rows]))
        return self

    @property
    def calibration_(self) -> Calibration | None:
        """What intervals or calibrated chances are made from; None if no row was held out."""
        check_is_fitted(self)
        if isinstance(kept := self._calibration_, Sample):
            return self._learn_from(kept.out_of_bag(self.forest_, self.bags_, self._n_threads))
        return kept

    @calibration_.setter
    def calibration_(self, calibration: Calibration | None) -> None:
        self._calibration_ = calibration

    def __getstate__(self) -> Any:
        if isinstance(self._calibration_, Sample):
            self.calibration_ = self.calibration_  # so that no training row is pickled
        return super().__getstate__()

    def _remember(self, features: NDArray[Any], targets: NDArray[Any]) -> None:
        """Called at the end of a fit, when `forest_` and `bags_` are set."""
        self._calibration_ = None
        if targets.ndim == 1 and leaves_rows_out(self.bags_):
            self._calibration_ = Sample.of(self.forest_, self.bags_, features, targets)

    def _learn_from(self, evidence: Evidence) -> Calibration | None:
        found = calibration_from(evidence, self._n_threads, has_classes=is_classifier(self))
        self._calibration_ = found
        return found

    def _calibration_for(self, method: str) -> Any:
        self._refuse_several_targets(method)
        if self.calibration_ is None:
            raise InputError(
                f"{method} learns from rows that the trees did not see, and this model has too "
                "few or none. Call calibrate(X, y) with held-out rows, or fit a forest with "
                "bootstrap=True."
            )
        return self.calibration_

    def _refuse_several_targets(self, method: str) -> None:
        check_is_fitted(self)
        if getattr(self, "n_outputs_", 1) > 1:
            raise InputError(f"{method} does not support several targets. Fit a model for each.")

    def _as_targets(self, y: Any) -> NDArray[Any]:
        values: NDArray[Any] = column_or_1d(y)
        if is_regressor(self):
            return self._fit_targets(values)
        numbers = {label: number for number, label in enumerate(self.classes_.tolist())}
        labels = values.tolist()
        if unknown := [label for label in dict.fromkeys(labels) if label not in numbers]:
            raise InputError(
                f"y has {listing(unknown, most=4)}, which the fit did not. Leave those rows out."
            )
        return np.fromiter(map(numbers.__getitem__, labels), np.int64, len(labels))
