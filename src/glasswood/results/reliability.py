"""What a model promised, beside what came true."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from glasswood.results.result import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Coverage(Result):
    """The share `covered`, `below` and `above`: of all the `intervals`, then of each fifth."""

    promised: float
    label_columns = ("intervals",)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        from glasswood.plots.reliability import draw_coverage

        names, covered = self.table["intervals"].to_list(), self.table["covered"].to_list()
        errors = self.table["covered_se"].fill_null(0).to_list()
        return draw_coverage(ax, names, covered, errors, self.promised)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Reliability(Result):
    """For bins of raw and calibrated `chances`, the mean that was `said`, and what `happened`."""

    event: str
    label_columns = ("chances",)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        from glasswood.plots.reliability import draw_reliability

        curves = {
            str(name): bins.select("said", "happened", "rows").to_numpy()
            for (name,), bins in self.table.group_by("chances", maintain_order=True)
        }
        return draw_reliability(ax, curves, self.event)
