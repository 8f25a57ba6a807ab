"""Principal components once found: their loadings, and the rows seen or rebuilt through them."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from glasswood.analysis.basis import Basis
from glasswood.analysis.images import Shape
from glasswood.errors import InputError, check_count
from glasswood.results.components import Loadings, Projection, Reconstruction, Scree
from glasswood.results.outcomes import Outcomes
from glasswood.wording import counted, percent

N_PICTURES = 8
MOST_TOLD = 8


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Components(Scree):
    """Each `component` with its `share` of variance, the `cumulative` share and its `meaning`."""

    basis: Basis
    outcomes: Outcomes | None
    image: Shape | None

    def loadings(self) -> Loadings:
        """The weight of each column in each chosen component."""
        basis, loadings = self.basis, self.basis.loadings[: self.n_components]
        labels = basis.labels if basis.labels["level"].count() else basis.labels.drop("level")
        first, *others = map(self._sentence, range(min(len(loadings), MOST_TOLD)))
        return Loadings(
            table=labels.hstack(by_component(loadings.T)),
            headline=first,
            notes=tuple(others),
            names=basis.names,
            shares=basis.shares[: len(loadings)],
            image=self.image,
        )

    def projection(self, x: int = 1, y: int = 2) -> Projection:
        """Each row's scores, drawn on these two components and coloured by the target."""
        basis, pair = self.basis, [check_count("x", x) - 1, check_count("y", y) - 1]
        if max(pair) >= len(basis.shares) or x == y:
            raise InputError(
                f"x and y must be two different components, not {x} and {y}. The table has "
                f"{counted(len(basis.shares), 'component')}."
            )
        table = by_component(basis.matrix @ basis.loadings[: max(self.n_components, x, y)].T)
        return Projection(
            table=table.with_columns(target=self.outcomes.values) if self.outcomes else table,
            headline=f"PC{x} and PC{y} show {percent(basis.shares[pair].sum())} of the variance.",
            notes=tuple(map(self._sentence, pair)),
            axes={f"PC{at + 1}": float(basis.shares[at]) for at in pair},
            outcomes=self.outcomes,
        )

    def reconstruction(self, n_components: float | None = None) -> Reconstruction:
        """The rows rebuilt from the first few components, in the columns' own units."""
        basis, measures = self.basis, self.basis.measures
        count = self.n_components if n_components is None else basis.count(n_components)
        kept = basis.shares[:count] @ np.square(basis.loadings[:count])
        whole = np.einsum("rm,rm->m", basis.matrix, basis.matrix)
        by_column = (
            basis.labels.with_columns(kept=kept, whole=whole / whole.sum())
            .group_by("column", maintain_order=True)
            .agg(pl.col("kept", "whole").sum())
            .filter(pl.col("whole") > 0)
        )
        return Reconstruction(
            table=measures.to_frame(measures.unscaled(basis.rebuilt(count, slice(None)))),
            headline=f"Rebuilt from {counted(count, 'component')}, the rows keep "
            f"{percent(min(1, kept.sum()))} of their variance.",
            notes=tuple(measures.left_out),
            kept=by_column.select("column", kept=(pl.col("kept") / pl.col("whole")).clip(0, 1)),
            pictures=self._pictures(count) if self.image else {},
        )

    def _sentence(self, component: int) -> str:
        return f"PC{component + 1} {self.basis.contrast(component, self.image)}."

    def _pictures(self, count: int) -> dict[str, NDArray[np.float64]]:
        """A few rows as they are, and on the way to `count` components."""
        assert self.image is not None
        basis, n_rows = self.basis, len(self.basis.matrix)
        rows = np.random.default_rng(0).choice(n_rows, min(n_rows, N_PICTURES), replace=False)
        stages = {"Original": basis.matrix[rows]}
        for some in count, max(1, count // 3), max(1, count // 10):
            share = percent(min(1, basis.shares[:some].sum()))
            stages[f"{counted(some, 'component')}\n{share}"] = basis.rebuilt(some, rows)
        return {
            name: basis.measures.unscaled(matrix).reshape(-1, *self.image)
            for name, matrix in stages.items()
        }


def by_component(matrix: NDArray[np.float64]) -> pl.DataFrame:
    return pl.DataFrame({f"PC{at + 1}": column for at, column in enumerate(matrix.T)})
