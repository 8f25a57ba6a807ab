"""Contributions to a prediction: one row's as a waterfall, and many rows' as a beeswarm."""

import math
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from glasswood.results.result import Result
from glasswood.wording import as_typed, counted, percent, rounded, shortened

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_STEPS = 12
LONGEST_VALUE = 28


class Units(NamedTuple):
    """How numbers on the scale where they add up are put to a reader."""

    subject: str  # such as "price", or "chance that churn is Yes"
    kind: Literal["amounts", "logs", "chances"]

    def real(self, levels: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.expm1(levels) if self.kind == "logs" else levels

    def level(self, level: float) -> str:
        if self.kind == "chances":
            return percent(abs(level))  # rounding can take a chance just below 0
        return rounded(math.expm1(level) if self.kind == "logs" else level)

    def size(self, change: float) -> str:
        if self.kind == "chances":
            return f"{100 * abs(change):.1f} points"
        return percent(abs(math.expm1(change))) if self.kind == "logs" else rounded(abs(change))

    def signed(self, change: float) -> str:
        return f"{'+' if change > 0 else '-'}{self.size(change)}" if change else "0"


def brief(value: object) -> str:
    """One of the user's values, short enough for a sentence or a label."""
    if isinstance(value, float) and (abs(value) < 1e6 or math.isnan(value)):
        return as_typed(None) if math.isnan(value) else f"{value:.6g}"
    if isinstance(value, datetime) and not (value.second or value.microsecond):
        return f"{value:%Y-%m-%d %H:%M}".removesuffix(" 00:00")
    return shortened(as_typed(value), LONGEST_VALUE)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Breakdown(Result):
    """Each `column`'s `contribution` on the way from one level to another, largest first."""

    units: Units
    ends: dict[str, float]  # the two levels, by name
    briefs: dict[str, list[str]]  # the table's columns of values, cut short
    label_columns = ("column", "value", "other")

    @property
    def shown(self) -> pl.DataFrame:
        changes = [self.units.signed(change) for change in self.table["contribution"]]
        columns = {"column": self.table["column"], **self.briefs, "contribution": changes}
        return pl.DataFrame(columns)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        from glasswood.plots.waterfall import draw_waterfall

        changes, units = self.table["contribution"].to_numpy(), self.units
        n_named = len(changes) if len(changes) <= MOST_STEPS else MOST_STEPS - 1
        n_named = min(n_named, int(np.count_nonzero(changes)))
        rows = zip(self.table["column"][:n_named], *self.briefs.values(), strict=False)
        names = [(name, step_between(values)) for name, *values in rows]
        steps = changes[:n_named].tolist()
        if n_rest := len(changes) - n_named:
            names.append((counted(n_rest, "other column" if n_named else "column"), ""))
            steps.append(changes[n_named:].sum())
        (first, start), (last, end) = self.ends.items()
        return draw_waterfall(
            ax,
            [(first, ""), *names, (last, "")],
            units.real(np.cumsum([start, *steps])),
            [units.level(start), *map(units.signed, steps), units.level(end)],
            f"Predicted {units.subject}",
            is_share=units.kind == "chances",
        )


def step_between(values: list[str]) -> str:
    return " → ".join(shortened(it, 40 // len(values)) for it in values)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Difference(Breakdown):
    """baseline + values.sum(axis=1) = prediction, in the target's own units.

    The baseline is the other row's prediction. The shapes are those of an Explanation of one row.
    """

    columns: list[str]
    values: NDArray[np.float64]
    baseline: NDArray[np.float64] | float
    prediction: NDArray[np.float64]


class Strand(NamedTuple):
    """One column of the rows that are drawn."""

    values: pl.Series
    codes: NDArray[np.float64]  # NaN for a gap
    is_ordered: bool
    contributions: NDArray[np.float64]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Swarm(Result):
    """Each `column`'s contributions: their mean `size`, `mean`, `lowest` and `highest`."""

    units: Units
    strands: list[Strand]
    label_columns = ("column",)

    @property
    def shown(self) -> pl.DataFrame:
        table, units = self.table, self.units
        signed = {name: list(map(units.signed, table[name])) for name in table.columns[2:]}
        sizes = list(map(units.size, table["size"]))
        return pl.DataFrame({"column": table["column"], "size": sizes, **signed})

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        from glasswood.plots.swarm import Dots, draw_swarm

        rows = []
        for strand in self.strands:
            shades, examples = shade_by_rank(strand) if strand.is_ordered else shade_ends(strand)
            key = {shades[row]: brief(strand.values[int(row)]) for row in examples}
            is_gap = np.isnan(strand.codes)
            rows.append(Dots(strand.values.name, strand.contributions, shades, is_gap, key))
        kind, subject = self.units.kind, self.units.subject
        axis_label = f"Contribution to the predicted {subject}{', in points' * (kind == 'chances')}"
        return draw_swarm(ax, rows, axis_label, kind)


def shade_by_rank(strand: Strand) -> tuple[NDArray[np.float64], list[np.intp]]:
    """From 0 to 1, and a row at each end. Ranks leave no outlier with the scale to itself."""
    codes = strand.codes
    present = np.sort(codes[~np.isnan(codes)])
    if not len(present):
        return codes, []
    ranks = np.searchsorted(present, codes) + np.searchsorted(present, codes, "right")
    lowest, highest = np.nanargmin(codes), np.nanargmax(codes)
    shades = (ranks - ranks[lowest]) / max(1, ranks[highest] - ranks[lowest])
    return np.where(np.isnan(codes), np.nan, shades), [lowest, highest]


def shade_ends(strand: Strand) -> tuple[NDArray[np.float64], list[np.intp]]:
    """0 and 1 for the levels that take off and add the most in all, and a row of each."""
    codes, shades = strand.codes, np.full(len(strand.codes), np.nan)
    if not len(rows := np.flatnonzero(~np.isnan(codes))):
        return shades, []
    _, firsts, levels = np.unique(codes[rows], return_index=True, return_inverse=True)
    changes = strand.contributions[rows]
    totals = np.bincount(levels, changes - changes.mean())
    examples = [rows[firsts[totals.argmin()]], rows[firsts[totals.argmax()]]]
    for shade, row in enumerate(examples):
        shades[codes == codes[row]] = shade
    return shades, examples
