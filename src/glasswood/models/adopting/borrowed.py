"""Predicting for a user's rows with an adopted model."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from glasswood.data.encoding.schema import Encoded
from glasswood.errors import InputError
from glasswood.models.adopting.predictors import Foreign
from glasswood.models.adopting.readers import Reader
from glasswood.models.lacking import TREES, Lacking
from glasswood.models.model import Model, ThreadedForest


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Borrowed(Model):
    """Gives another model the methods of ours, as far as it can answer them."""

    reader: Reader
    _records = None

    def encode(self, X: Any, options: Mapping[str, Any]) -> Encoded:
        return self.reader.encode(X, self._reading(options))

    def predict(self, X: Any, **options: Any) -> NDArray[Any]:
        if isinstance(self.predictor, Foreign) and self.classes is not None:
            return self.predictor.decide(self._features(X, options))
        return super().predict(X, **options)

    @property
    def _forest(self) -> ThreadedForest:
        if not isinstance(self.predictor, ThreadedForest):
            raise Lacking(TREES)
        return self.predictor

    def _uncalibrated(self) -> InputError:
        return Lacking(
            "a model that has learnt its own errors. Glasswood's random forests do so as they are "
            "fitted, and its other trees by calibrate(X, y)"
        )
