"""Principal components as a scikit-learn transformer, on raw frames too."""

import warnings
from dataclasses import KW_ONLY, dataclass
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn import decomposition
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_array, check_is_fitted

from glasswood.data.encoding.inverse import is_plain_number
from glasswood.data.encoding.measures import MOST_LEVELS, Measures, first_features, number_columns
from glasswood.errors import DataWarning, InputError
from glasswood.estimators.inputs import positional
from glasswood.estimators.tables import TakesTables

SHARED = (
    "components_",
    "explained_variance_",
    "explained_variance_ratio_",
    "singular_values_",
    "n_components_",
    "noise_variance_",
)


@dataclass(repr=False, eq=False)
class PCA(ClassNamePrefixFeaturesOutMixin, TransformerMixin, TakesTables):  # type: ignore[misc]
    """scikit-learn's PCA, after gaps, text, dates and units are dealt with.

    Args:
        n_components: A count, a share of the variance to reach, or None for all.
        standardise: Whether to scale each column to unit variance. "auto" does so unless the
            columns seem to share a unit, as pixels do.
        one_hot: Text of at most this many levels gets a flag for each. Other text is left out.
        categorical_features: Columns of codes, which are treated as text is.
    """

    n_components: float | None = None
    _: KW_ONLY
    standardise: bool | str = "auto"
    one_hot: int = MOST_LEVELS
    categorical_features: Any = None
    whiten: bool = False
    svd_solver: str = "auto"
    random_state: int | np.random.RandomState | None = 0

    def fit(self, X: Any, y: Any = None) -> Self:
        self._fit(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> NDArray[np.float64]:
        return self._scores(self._fit(X))

    def transform(self, X: Any) -> NDArray[np.float64]:
        features = self._features(X)
        return self._scores(self.measures_.apply(first_features(self.schema_, features)))

    def inverse_transform(self, X: Any) -> Any:
        """Rows in their own units: an array if all columns held numbers, or else a Polars frame."""
        check_is_fitted(self)
        scores, measures = check_array(X), self.measures_
        if scores.shape[1] != self.n_components_:
            raise InputError(f"X has {scores.shape[1]} components, not {self.n_components_}.")
        unscaled = measures.unscaled(scores * self._spreads @ self.components_)
        are_numbers = all(map(is_plain_number, measures.columns))
        return unscaled if are_numbers else measures.to_frame(unscaled)

    def _fit(self, X: Any) -> NDArray[np.float64]:
        self._forget()
        features, schema = self._fit_features(X), self.schema_
        columns = schema.columns if schema else number_columns(positional(features.shape[1]))
        values = first_features(schema, features)
        self.measures_ = Measures.fit(columns, values, self.standardise, self.one_hot)
        for note in self.measures_.left_out:
            warnings.warn(note, DataWarning, stacklevel=3)
        matrix = self.measures_.apply(values)
        if self.n_components is not None:
            check_amount(self.n_components, min(matrix.shape))
        fitted = decomposition.PCA(
            self.n_components, svd_solver=self.svd_solver, random_state=self.random_state
        ).fit(matrix)
        self.mean_ = self.measures_.means
        for name in SHARED:
            setattr(self, name, getattr(fitted, name))
        return matrix

    def _scores(self, matrix: NDArray[np.float64]) -> NDArray[np.float64]:
        scores: NDArray[np.float64] = matrix @ self.components_.T / self._spreads
        return scores

    @property
    def _spreads(self) -> NDArray[np.float64]:
        """What scores are divided by. Whitening must not blow up a component of rounding error."""
        spreads = np.sqrt(self.explained_variance_)
        return np.where(self.whiten & (spreads > 1e-7 * spreads[0]), spreads, 1.0)

    @property
    def _n_features_out(self) -> int:
        return len(self.components_)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "components_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags


def check_amount(given: Any, most: int) -> None:
    is_count = isinstance(given, Integral) and not isinstance(given, bool)
    if not (1 <= given <= most if is_count else isinstance(given, float) and 0 < given < 1):
        raise InputError(
            f"n_components must be a count from 1 to {most:,}, or a share of the variance between "
            f"0 and 1, not {given!r}."
        )
