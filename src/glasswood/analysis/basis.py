"""A table's principal components, and how to put them in words."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray
from sklearn.decomposition import PCA

from glasswood.analysis.images import ZONES, Shape, zone_means
from glasswood.analysis.phrases import series
from glasswood.data.encoding.columns import CategoryColumn, DateColumn
from glasswood.data.encoding.measures import Measures
from glasswood.errors import InputError, listing
from glasswood.estimators.components import check_amount
from glasswood.wording import as_typed, counted

MOST_COMPONENTS = 5_000
ROUNDING_ERROR = 1e-13
"""As a share of the variance."""

LEADING = 0.5
"""A sentence names the columns whose loadings reach this share of the largest."""


@dataclass(frozen=True, eq=False)
class Basis:
    measures: Measures
    matrix: NDArray[np.float64]  # (rows, measures)
    loadings: NDArray[np.float64]  # (components, measures), each of length one
    shares: NDArray[np.float64]  # (components,): of the variance

    @classmethod
    def fit(cls, measures: Measures, values: NDArray[Any]) -> Self:
        if min(len(values), len(measures.sources)) > MOST_COMPONENTS:
            raise InputError(
                f"The table has over {MOST_COMPONENTS:,} rows and columns both, and so too many "
                "components to find them all. Use fewer rows, or gw.PCA(n_components=...)."
            )
        matrix = measures.apply(values)
        solver = "covariance_eigh" if len(matrix) > 2 * matrix.shape[1] else "full"
        fitted = PCA(svd_solver=solver).fit(matrix)
        shares = fitted.explained_variance_ratio_
        is_real = shares > ROUNDING_ERROR
        return cls(measures, matrix, fitted.components_[is_real], shares[is_real])

    @property
    def elbow(self) -> int:
        """The count before the share that lies furthest below a line from the first to the last."""
        shares = self.shares
        if len(shares) < min(self.matrix.shape[1], len(self.matrix) - 1):
            shares = np.append(shares, 0)  # the curve goes on, along the floor
        return max(1, int((np.linspace(shares[0], shares[-1], len(shares)) - shares).argmax()))

    def count(self, amount: Any) -> int:
        """From a count, or a share of the variance to reach."""
        check_amount(amount, min(self.matrix.shape))
        if isinstance(amount, float):
            amount = np.searchsorted(self.shares.cumsum(), amount) + 1
        return min(int(amount), len(self.shares))

    def rebuilt(self, count: int, rows: NDArray[np.int64] | slice) -> NDArray[np.float64]:
        return self.matrix[rows] @ self.loadings[:count].T @ self.loadings[:count]

    @cached_property
    def labels(self) -> pl.DataFrame:
        """The `column` of each measure, and the `level` that it flags."""
        columns = [self.measures.columns[source] for source in self.measures.sources]
        levels = [
            as_typed(column.values[level])
            if isinstance(column, CategoryColumn) and level >= 0
            else None
            for column, level in zip(columns, self.measures.levels.tolist(), strict=True)
        ]
        names = [column.name for column in columns]
        return pl.DataFrame({"column": names, "level": pl.Series(levels, dtype=pl.String)})

    @cached_property
    def names(self) -> list[str]:
        return [
            name if level is None else f"{name} = {level}" for name, level in self.labels.rows()
        ]

    def contrast(self, component: int, image: Shape | None) -> str:
        """What a component sets against what: columns, or parts of the picture."""
        names, loadings = self.names, self.loadings[component]
        if image and min(image[:2]) >= 3:
            names, loadings = ZONES, zone_means(loadings.reshape(image))
        sizes = np.abs(loadings)
        leading = np.flatnonzero(sizes >= LEADING * sizes.max())
        leading = leading[np.argsort(-sizes[leading].round(9), kind="stable")]
        high, low = (
            series([names[at] for at in leading[side].tolist()], most=4)
            for side in (loadings[leading] > 0, loadings[leading] < 0)
        )
        if high and low:
            return f"contrasts {high} with {low}"
        return f"falls with {low}" if low else f"rises with {high or 'no one part'}"


def notes_on(measures: Measures, values: NDArray[Any], *, is_guessed: bool) -> list[str]:
    """What was done to the columns."""
    used, firsts = np.unique(measures.sources, return_index=True)
    varies, is_text = measures.scales[firsts] > 0, measures.levels[firsts] >= 0
    columns = [measures.columns[at] for at in used]
    names = np.array([column.name for column in columns], object)
    n_gaps = np.isnan(values).sum(axis=0)[used] * (varies & ~is_text)
    remarks = {
        "never varying, so of no weight": ~varies,
        "a flag for each level, weighing as one column in all": varies & is_text,
        "taken as time elapsed": varies & [isinstance(it, DateColumn) for it in columns],
        f"{counted(int(n_gaps.sum()), 'gap')} filled with the mean": n_gaps > 0,
        "infinities taken as the nearest finite value": np.isinf(values).any(axis=0)[used],
    }
    return [
        scaling_note(is_standardised=measures.is_standardised, is_guessed=is_guessed),
        *measures.left_out,
        *(
            f"{listing(names[is_so].tolist(), most=5)}: {remark}."
            for remark, is_so in remarks.items()
            if is_so.any()
        ),
    ]


def scaling_note(*, is_standardised: bool, is_guessed: bool) -> str:
    if is_standardised:
        advice = " If they share a unit, pass standardise=False." if is_guessed else ""
        return f"Columns were standardised, so that each counts alike.{advice}"
    if not is_guessed:
        return "Columns were centred, and not standardised."
    return (
        "Columns were centred, and not standardised: they are many and of like range, and so seem "
        "to share a unit. If they do not, pass standardise=True."
    )
