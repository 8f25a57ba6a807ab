"""The four views of principal components."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import polars as pl
from numpy.typing import NDArray

from glasswood.results.outcomes import Outcomes, sample_points
from glasswood.results.ranking import MOST_BARS
from glasswood.results.result import Result
from glasswood.wording import percent

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_SHOWN = 8
SLIGHT = 0.1
FEWEST_ON_CURVE = 20


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Scree(Result):
    n_components: int  # that were chosen
    elbow: int
    label_columns = ("meaning",)

    @property
    def shown(self) -> pl.DataFrame:
        return in_percent(self.table.head(max(self.n_components, 5)), "share", "cumulative")

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        from glasswood.plots.components import draw_scree

        length = max(FEWEST_ON_CURVE, 2 * self.elbow, int(1.3 * self.n_components))
        return draw_scree(ax, self.table["share"].to_numpy(), length, self.n_components, self.elbow)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Loadings(Result):
    """Each `column`, and `level` of text, with its weight in `PC1`, `PC2` and so on."""

    names: list[str]
    shares: NDArray[np.float64]
    image: tuple[int, ...] | None
    label_columns = ("column",)

    @property
    def shown(self) -> pl.DataFrame:
        names, weights = self._heaviest()
        columns = {
            f"PC{at + 1}": [f"{it:z.3f}" for it in part] for at, part in enumerate(weights.T)
        }
        return pl.DataFrame({"column": names, **columns})

    def _heaviest(self) -> tuple[list[str], NDArray[np.float64]]:
        """The columns that weigh most in the first few components, grouped by where they do."""
        weights = self._weights[:, :MOST_SHOWN]
        sizes = np.abs(weights)
        ranks = (-sizes).argsort(axis=0, kind="stable").argsort(axis=0).min(axis=1)
        rows = np.argsort(ranks, kind="stable")[: self.terminal_rows]
        if len(rows) > MOST_BARS:
            rows = rows[sizes[rows].max(axis=1) >= SLIGHT * sizes.max()]
        rows = rows[np.lexsort((-sizes[rows].max(axis=1), sizes[rows].argmax(axis=1)))]
        return [self.names[row] for row in rows.tolist()], weights[rows]

    @property
    def _weights(self) -> NDArray[np.float64]:
        return self.table[:, -len(self.shares) :].to_numpy()

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        from glasswood.plots.components import draw_loadings, draw_patterns

        titles = [f"PC{at + 1}\n{percent(share)}" for at, share in enumerate(self.shares)]
        if self.image:
            return draw_patterns(ax, self._weights.T.reshape(-1, *self.image), titles)
        names, weights = self._heaviest()
        return draw_loadings(ax, names, titles[: weights.shape[1]], weights, len(self.names))


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Projection(Result):
    """Each row's `PC1`, `PC2` and so on, and its `target` if there is one."""

    axes: dict[str, float]  # the two components that are drawn, and their shares
    outcomes: Outcomes | None
    label_columns = ("target",)

    @property
    def shown(self) -> pl.DataFrame:
        """The first rows."""
        return self.table.head(MOST_SHOWN).select(*self.axes, *["target"] * bool(self.outcomes))

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        from glasswood.plots.components import draw_projection

        outcomes, every_row = self.outcomes, np.arange(len(self.table))
        rows = outcomes.drawn(every_row) if outcomes else sample_points(every_row)
        names = [f"{name} ({percent(share)} of the variance)" for name, share in self.axes.items()]
        points = self.table.select(*self.axes).to_numpy()[rows]
        colouring = (outcomes.colours(), outcomes.values.gather(rows)) if outcomes else None
        return draw_projection(ax, points, names, colouring, len(every_row))


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Reconstruction(Result):
    """The rebuilt rows, under the columns' own names."""

    kept: pl.DataFrame  # each `column`, and the share of its variance that is `kept`
    pictures: dict[str, NDArray[np.float64]]  # a few rows at each stage, if they are images
    label_columns = ("column",)

    @property
    def shown(self) -> pl.DataFrame:
        return in_percent(self._worst.rename({"kept": "variance kept"}), "variance kept")

    @property
    def _worst(self) -> pl.DataFrame:
        return self.kept.sort("kept", maintain_order=True).head(MOST_BARS)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        from glasswood.plots.bars import draw_bars
        from glasswood.plots.components import draw_pictures

        if self.pictures:
            return draw_pictures(ax, self.pictures)
        names, shares = (part.to_list() for part in self._worst)
        title = "Share of variance kept"
        if len(self.kept) > len(names):
            title += f": the {len(names)} worst of {len(self.kept):,} columns"
        return draw_bars(ax, names, shares, title, is_share=True)


def in_percent(table: pl.DataFrame, *names: str) -> pl.DataFrame:
    return table.with_columns(pl.Series(name, map(percent, table[name])) for name in names)
