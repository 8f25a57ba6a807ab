"""Predicting for a user's rows with an adopted model."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glasswood.data.encoding.schema import Encoded
from glasswood.data.reading.options import ReadOptions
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

    def encode(self, X: Any, reading: ReadOptions | None = None) -> Encoded:
        return self.reader.encode(X, reading or self.intake.options)

    def _decided(self, features: NDArray[np.float64]) -> NDArray[Any]:
        if isinstance(self.predictor, Foreign) and self.classes is not None:
            return self.predictor.decide(features)
        return super()._decided(features)

    def _pieces(self, X: Any, reading: ReadOptions) -> Iterable[Any]:
        return [X]  # as the model's own library would have it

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
