"""An adopted model as features in, outputs out."""

import warnings
from collections.abc import Callable, Container
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glasswood.errors import InputError
from glasswood.estimators.members import outputs_of
from glasswood.models.adopting.targets import SEVERAL_TARGETS
from glasswood.models.model import Predictor, ThreadedForest


@dataclass(frozen=True, eq=False)
class Foreign:
    """A model that is asked through its own methods."""

    model: Any
    as_input: Callable[[NDArray[np.float64]], Any]
    idle: Container[int] = ()

    def predict(self, features: NDArray[np.float64]) -> NDArray[np.float64]:
        labels = getattr(self.model, "classes_", None)
        labels = None if labels is None else np.asarray(labels)
        outputs = self._ask(lambda X: outputs_of(self.model, X, labels), features)
        if labels is None and outputs.shape[1] > 1:
            raise InputError(SEVERAL_TARGETS.format(f"the model predicts {outputs.shape[1]}"))
        if n_lost := np.count_nonzero(~np.isfinite(outputs).all(axis=1)):
            raise InputError(
                f"The model predicted NaN or infinity for {n_lost:,} of {len(outputs):,} rows. "
                "Have it fill in missing values, or leave such rows out."
            )
        return outputs

    def decide(self, features: NDArray[np.float64]) -> NDArray[Any]:
        """A classifier's own answer, which a tuned threshold can make other than the likeliest."""
        return self._ask(self.model.predict, features).reshape(len(features))

    def _ask(self, method: Callable[[Any], Any], features: NDArray[np.float64]) -> NDArray[Any]:
        with warnings.catch_warnings():
            # A frame is how a user names the columns of a model that was fitted on an array.
            warnings.filterwarnings("ignore", "X (has|does not have valid) feature names")
            try:
                return np.asarray(method(self.as_input(features)))
            except (ValueError, TypeError, LookupError) as error:
                reason = str(error).partition("\n")[0].rstrip(".")
                raise InputError(
                    f"The model cannot predict these rows ({type(error).__name__}: {reason}). "
                    "Give X just as its own predict takes it."
                ) from error


@dataclass(frozen=True, eq=False)
class Widened:
    inner: Predictor
    places: NDArray[np.int64]
    n_outputs: int
    idle: Container[int] = ()

    def predict(self, features: NDArray[np.float64]) -> NDArray[np.float64]:
        outputs = np.zeros((len(features), self.n_outputs))
        outputs[:, self.places] = self.inner.predict(features)
        return outputs


def widened(predictor: Predictor, places: NDArray[np.int64], n_outputs: int) -> Predictor:
    """With its outputs at these places among `n_outputs`, and zeros for the other classes."""
    if np.array_equal(places, np.arange(n_outputs)):
        return predictor
    if isinstance(predictor, ThreadedForest) and len(places) < n_outputs:
        return predictor._replace(forest=predictor.forest.widened(places, n_outputs))
    return Widened(predictor, places, n_outputs)


@dataclass(frozen=True, eq=False)
class Blinded:
    """A model that was fitted with some features held constant, and so is always given those."""

    inner: Predictor
    idle: tuple[int, ...]
    constants: NDArray[np.float64]

    def predict(self, features: NDArray[np.float64]) -> NDArray[np.float64]:
        features = features.copy(order="K")
        features[:, self.idle] = self.constants
        return self.inner.predict(features)
