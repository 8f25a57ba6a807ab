"""What does the model say about new rows?"""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glasswood.analysis import reliability
from glasswood.analysis.calibrating import calibrate
from glasswood.analysis.case import Case
from glasswood.analysis.trust.drift.familiarity import watches_of
from glasswood.models.learner import FOREST
from glasswood.models.model import Model
from glasswood.results.result import Result
from glasswood.study.core import Core


class Predicting(Core):
    def predict(self, X: Any, *, using: str = FOREST, **options: Any) -> NDArray[Any]:
        """Values in the target's own units, or classes, from the model that was validated.

        `using` may be "mean" or "group mean", for a baseline. `options` are as in `Model`.
        """
        return self._case.subject.model(using).predict(X, **options)

    def predict_proba(
        self, X: Any, *, using: str = FOREST, calibrated: bool = False, **options: Any
    ) -> NDArray[np.float64]:
        """The chance of each class, as (rows, classes) in the order of `classes`.

        `calibrated` chances are mended to come true as often as they say.
        """
        needs_calibration = calibrated and using == FOREST
        model = self._calibrated if needs_calibration else self._case.subject.model(using)
        return model.predict_proba(X, calibrated=calibrated, **options)

    def predict_std(self, X: Any, **options: Any) -> NDArray[np.float64]:
        """The standard deviation between trees, as (rows,), or for classes (rows, classes)."""
        return self._case.subject.model(FOREST).predict_std(X, **options)

    def predict_interval(
        self, X: Any, coverage: float = 0.9, **options: Any
    ) -> NDArray[np.float64]:
        """Bounds that hold the real value with this chance, as (rows, 2)."""
        return self._calibrated.predict_interval(X, coverage, **options)

    def predict_quantiles(self, X: Any, quantiles: Any, **options: Any) -> NDArray[np.float64]:
        """Values that the real one stays below with these chances, as (rows, quantiles)."""
        return self._calibrated.predict_quantiles(X, quantiles, **options)

    def coverage(self, coverage: float = 0.9) -> Result:
        """How often the intervals hold the validation rows' real values, overall and by width."""
        return reliability.coverage(self._case, self._calibrated, coverage)

    def calibration(self) -> Result:
        """How often class chances come true on the validation rows, raw and calibrated."""
        return reliability.reliability(self._case, self._calibrated)

    @property
    def classes(self) -> list[Any] | None:
        """The target's classes, or None for a quantity."""
        return self._case.subject.model(FOREST).classes

    def refit(self, using: str = FOREST) -> Model:
        """The model for real use: fitted again on the whole table, held-out rows included."""
        learner = self._case.learner
        fitted = learner.fit(learner.data.rows)
        if using != FOREST:
            return fitted.model(using)
        calibration = calibrate(fitted, self._design, validated=self._case)
        watches = watches_of(Case(fitted, fitted.training, held_out="no rows"))
        return replace(fitted.model(FOREST), calibration=calibration, watches=watches)

    @property
    def _calibrated(self) -> Model:
        return self._case.calibrated
