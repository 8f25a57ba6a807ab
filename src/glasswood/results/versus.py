"""One model's predictions against another's."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from glasswood.data.target import Target
from glasswood.errors import InputError, listing
from glasswood.results.result import Result
from glasswood.wording import as_typed, percent, rounded

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Versus(Result):
    """For each held-out row, the `actual` value and the `first` and `second` model's prediction."""

    axis_labels: tuple[str, str]
    is_share: bool
    label_columns = ("actual",)
    terminal_rows = 10

    @property
    def shown(self) -> pl.DataFrame:
        """The rows on which they differ most."""
        return self.table.sort(-(pl.col("first") - pl.col("second")).abs()).head(self.terminal_rows)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        from glasswood.plots.pairs import draw_against

        first, second = self.table["first"].to_numpy(), self.table["second"].to_numpy()
        return draw_against(ax, first, second, self.axis_labels, is_share=self.is_share)


class Predictions(NamedTuple):
    target: Target
    actual: NDArray[Any]
    by_model: dict[str, NDArray[np.float64]]  # (rows, outputs); the best model first

    def versus(self, first: str | None, second: str | None, of: Any) -> Versus:
        target, spare = self.target, (it for it in self.by_model if it not in (first, second))
        names = [next(spare) if name is None else name for name in (first, second)]
        if unknown := [name for name in names if name not in self.by_model]:
            raise InputError(f"There is no model {unknown[0]!r}, only {listing(self.by_model)}.")
        outputs, what = self._outputs(of)
        rows = np.arange(len(self.actual))
        ones, others = (target.in_own_units(self.by_model[name][rows, outputs]) for name in names)
        gap, classes = float(np.abs(ones - others).mean()), target.classes
        if classes is None:
            actual, finding = target.in_own_units(self.actual), f"{rounded(gap)} on average"
        else:
            picks = [self.by_model[name].argmax(axis=1) for name in names]
            actual, finding = (
                classes.gather(self.actual).to_numpy(),
                f"{rounded(100 * gap)} points on average",
            )
            finding += (
                f", and pick the same class for {percent(np.mean(picks[0] == picks[1]))} of rows"
            )
        return Versus(
            table=pl.DataFrame({"actual": actual, "first": ones, "second": others}),
            headline=f"{listing(names)} differ on {what} by {finding}.",
            notes=(f"Shown are the rows where they differ most, of {len(rows):,} in .table.",),
            axis_labels=(f"{names[0]}: {what}", f"{names[1]}: {what}"),
            is_share=classes is not None,
        )

    def _outputs(self, of: Any) -> tuple[int | NDArray[Any], str]:
        """Which output of each row is compared, and what that is in words."""
        if self.target.classes is None:
            if of is not None:
                raise InputError(f"{self.target.name!r} is a quantity, not classes. Leave out of=.")
            return 0, self.target.name
        classes = self.target.classes.to_list()
        if of is None and len(classes) > 2:
            return self.actual, "the chance of the true class"
        if of is not None and of not in classes:
            raise InputError(
                f"of must be one of the classes, {listing(classes, 'or')}, not {of!r}."
            )
        output = 1 if of is None else classes.index(of)
        return output, f"the chance of {as_typed(classes[output])}"
