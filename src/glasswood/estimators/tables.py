"""Estimators that take raw frames as well as arrays."""

import warnings
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted, validate_data

from glasswood.data.encoding.options import EncodeOptions
from glasswood.data.encoding.records import RecordEncoder, is_record
from glasswood.data.encoding.schema import Schema
from glasswood.data.reading.frames import is_dask, is_frame
from glasswood.data.reading.loading import load
from glasswood.data.reading.options import ReadOptions
from glasswood.errors import DataWarning, InputError
from glasswood.estimators.inputs import (
    as_frame,
    chosen_columns,
    dense,
    framed_if_named,
    like_first_array,
)


class TakesTables(BaseEstimator):  # type: ignore[misc]
    """Keeps `schema_`: how a frame is encoded, or None after a fit on a plain array."""

    INPUT_MEMBERS = "schema_", "n_features_in_", "feature_names_in_"
    CACHES: tuple[str, ...] = ("_records_",)

    categorical_features: Any

    @property
    def _idle(self) -> tuple[int, ...]:
        """Features that the model does not read."""
        return ()

    def _forget(self, keep: tuple[str, ...] = ()) -> None:
        """Drop what a fit has learnt."""
        for name in [name for name in vars(self) if name.endswith("_") and name not in keep]:
            delattr(self, name)

    def _fit_features(self, X: Any) -> NDArray[Any]:
        X = framed_if_named(X)
        if is_dask(X):
            note = "An estimator gathers a Dask DataFrame. To fit on the workers, use gw.Study."
            warnings.warn(note, DataWarning, stacklevel=3)
        if not is_frame(X) and self.categorical_features is None:
            self.schema_: Schema | None = None
            return self._checked_array(X, reset=True)
        loaded = load(X if is_frame(X) else as_frame(dense(X)), ReadOptions())
        loaded.warn()
        names = loaded.frame.columns
        declared = chosen_columns("categorical_features", self.categorical_features, names)
        self.schema_ = Schema.fit(loaded.frame, loaded.formats, EncodeOptions(categories=declared))
        self.n_features_in_ = len(names)
        if is_frame(X):
            self.feature_names_in_ = np.array(names, object)
        return self.schema_.features(loaded.frame)

    def _features(self, X: Any) -> NDArray[Any]:
        if self._is_ready(X):
            return np.asarray(X)
        if is_record(X) and hasattr(self, "feature_names_in_"):
            return self._records_.encode(X)
        check_is_fitted(self)
        X = framed_if_named(X)
        if self.schema_ is None or not (is_frame(X) or self.schema_.changes_values):
            return self._checked_array(X, reset=False)
        if not hasattr(self, "feature_names_in_"):
            X = like_first_array(dense(X), self.schema_.names, type(self).__name__)
        elif not is_frame(X):
            raise InputError("The model was fitted on categories or dates, so X must be a frame.")
        return self.schema_.encode(X, idle=self._idle)

    def _is_ready(self, X: Any) -> bool:
        """Whether X can skip scikit-learn's checks, which take longer than predicting a row."""
        return (
            type(X) is np.ndarray
            and vars(self).get("schema_", True) is None
            and X.shape[1:] == (self.n_features_in_,)
            and X.dtype.kind in "biuf"
            and len(X) > 0
        )

    @cached_property
    def _records_(self) -> RecordEncoder:
        assert self.schema_ is not None
        return RecordEncoder(self.schema_, self._idle)

    def __getstate__(self) -> dict[str, Any]:
        return {name: it for name, it in super().__getstate__().items() if name not in self.CACHES}

    def _checked_array(self, X: Any, *, reset: bool) -> NDArray[Any]:
        checked: NDArray[Any] = validate_data(self, dense(X), reset=reset, ensure_all_finite=False)
        if checked.dtype.kind not in "biuf":
            raise InputError(f"X holds {checked.dtype}, not numbers. Pass such columns in a frame.")
        return checked
