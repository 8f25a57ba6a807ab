"""Why a model errs as it does."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import polars as pl

from glasswood.results.result import Result
from glasswood.results.scores import errors_beside

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Diagnosis(Result):
    """For each `set` of `rows`, the model's `error` and that of always `guessing` the same."""

    causes: tuple[str, ...]  # their codes, the chief one first; none if nothing is wrong
    axis_label: str
    label_columns = ("set",)

    @property
    def shown(self) -> pl.DataFrame:
        return errors_beside(self.table)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        from glasswood.plots.bars import draw_bars

        training, *others = self.table.fill_null(0).iter_rows(named=True)
        bars = [("training", training["error"], training["error_se"], False)]
        for it in others:
            bars.append((it["set"], it["error"], it["error_se"], True))
            bars.append((f"{it['set']}, by guessing", it["guessing"], it["guessing_se"], False))
        names, values, errors, stressed = zip(*bars, strict=True)
        return draw_bars(ax, names, values, self.axis_label, errors=errors, stressed=stressed)
