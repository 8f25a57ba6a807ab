"""The Schema as a scikit-learn transformer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from glasswood.data.encoding.options import EncodeOptions
from glasswood.data.encoding.schema import Schema
from glasswood.data.reading.frames import is_frame
from glasswood.data.reading.loading import load
from glasswood.data.reading.options import ReadOptions
from glasswood.errors import InputError, listing
from glasswood.estimators.inputs import as_frame, like_first_array, names_of, positional


@dataclass(repr=False, eq=False, kw_only=True)
class Encoder(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Turns raw columns into a matrix of floats, for any model. docs/encoding.md has the options.

    A frame's columns are matched by name. An array's are called x0, x1 and so on.
    """

    drop: str | Sequence[str] | None = None
    categories: str | Sequence[str] | None = None
    order: Mapping[str, Sequence[Any]] | None = None
    one_hot: int = 0
    fill_median: bool = False
    fill: Mapping[str, Any] | None = None
    placeholders: Any = None
    derive: Mapping[str, str] | None = None
    day_first: bool | None = None

    def fit(self, X: Any, y: Any = None) -> Self:
        for name in {"schema_", "feature_names_in_"} & set(vars(self)):
            delattr(self, name)
        settings = dict(self.get_params())
        reading = ReadOptions(day_first=settings.pop("day_first"))
        options = EncodeOptions(**settings)
        table = X if is_frame(X) else as_frame(X)
        names = names_of(table)
        options.check_names(names)
        loaded = load(table, reading, options.unread)
        loaded.warn()
        self.schema_ = Schema.fit(loaded.frame, loaded.formats, options.without(options.unread))
        self.n_features_in_ = len(names)
        if is_frame(X):
            self.feature_names_in_ = np.array(names, object)
        return self

    def transform(self, X: Any) -> NDArray[np.float64]:
        check_is_fitted(self)
        if not (is_frame(X) and hasattr(self, "feature_names_in_")):
            X = like_first_array(X, self._names, "Encoder")
        return self.schema_.encode(X, ReadOptions(day_first=self.day_first))

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        check_is_fitted(self)
        if input_features is None:
            return np.array(self.schema_.feature_names, object)
        given = list(input_features)
        if hasattr(self, "feature_names_in_") and list(map(str, given)) != self._names:
            raise InputError(
                f"input_features is not equal to feature_names_in_: {listing(self._names)}."
            )
        if len(given) != self.n_features_in_:
            raise InputError(
                f"input_features should have length equal to the {self.n_features_in_} columns."
            )
        # An earlier step of a Pipeline knows the names of the array that it hands on.
        names, renamed = self.schema_.feature_names, dict(zip(self._names, given, strict=True))
        for old, span in self.schema_.features_of.items():
            names[span] = [
                f"{renamed.get(old, old)}{name.removeprefix(old)}" for name in names[span]
            ]
        return np.array(names, object)

    @property
    def _names(self) -> list[str]:
        return list(getattr(self, "feature_names_in_", positional(self.n_features_in_)))

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "schema_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags
