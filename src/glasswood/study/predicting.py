"""What does the model say about new rows?"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from glasswood.models.learner import FOREST
from glasswood.models.model import Model
from glasswood.study.core import Core


class Predicting(Core):
    def predict(self, X: Any, *, using: str = FOREST, **options: Any) -> NDArray[Any]:
        """Values in the target's own units, or classes, from the model that was validated.

        `using` may be "mean" or "group mean", for a baseline. `options` are as in `Model.predict`.
        """
        return self._case.fitted.model(using).predict(X, **options)

    def predict_proba(self, X: Any, *, using: str = FOREST, **options: Any) -> NDArray[np.float64]:
        """The chance of each class, as (rows, classes) in the order of `classes`."""
        return self._case.fitted.model(using).predict_proba(X, **options)

    @property
    def classes(self) -> list[Any] | None:
        return self._case.fitted.model(FOREST).classes

    def refit(self, using: str = FOREST) -> Model:
        """The model for real use: fitted again on the whole table, held-out rows included."""
        learner = self._case.learner
        return learner.fit(learner.data.rows).model(using)
