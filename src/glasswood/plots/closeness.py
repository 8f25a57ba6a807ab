"""Actual against predicted values, and ROC and precision-recall curves."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.ticker import FixedLocator, Locator, LogLocator, MaxNLocator

from glasswood.plots.curves import explain
from glasswood.plots.style import ACCENT, INK, MUTED, PALETTE, RULE, canvas, label, tick_format

BANDS = ("10%", "90%", 0.18, "middle 80%"), ("25%", "75%", 0.3, "middle 50%")


def draw_fit(ax: Axes | None, bins: pl.DataFrame, target: str, *, is_log: bool) -> Axes:
    predicted = bins["predicted"]
    with canvas(ax, height=3.9) as ax:
        width = 0 if len(bins) > 1 else 6  # a single bin's band is only its outline
        for lower, upper, alpha, name in BANDS:
            band = bins[lower], bins[upper]
            ax.fill_between(predicted, *band, color=ACCENT, alpha=alpha, lw=width, label=name)
        ends = np.quantile(predicted, [0, 1])
        ax.plot(predicted, bins["actual"], "o", color=ACCENT, ms=4.5, label="average")
        ax.plot(ends, ends, "--", color=INK, lw=1, label="perfect")
        if is_log:  # on a logarithm that admits zero
            ax.set_xscale("function", functions=(np.arcsinh, np.sinh))
            ax.set_yscale("function", functions=(np.arcsinh, np.sinh))
        for axis in ax.xaxis, ax.yaxis:
            low, high = map(float, axis.get_data_interval())
            axis.set_major_locator(round_ticks(low, high, is_log=is_log))
            axis.set_major_formatter(tick_format(is_share=False))
        explain(ax, list(zip(*ax.get_legend_handles_labels(), strict=True)))
        ax.set_xlabel(label(f"Predicted {target}" + " (log scales)" * is_log, 60), color=INK)
        ax.set_ylabel(label(f"Actual {target}", 40), color=INK)
        ax.grid(color=RULE)
    return ax


def round_ticks(low: float, high: float, *, is_log: bool) -> Locator:
    are_long, low = max(-low, high) >= 1e6, max(low, 1)
    if not is_log or high < 8 * low:
        return MaxNLocator(4 if are_long else 7, steps=[1, 2, 5, 10])
    ticks = LogLocator(
        subs=(1,) if high > (30 if are_long else 300) * low else (1, 2, 5)
    ).tick_values(low, high)
    return FixedLocator([tick for tick in ticks if tick >= 1])


def draw_discrimination(
    ax: Axes | None, curves: Sequence[tuple[str, str, pl.DataFrame]], *, is_rare: bool
) -> Axes:
    """Each curve has its class's name, the area under it, and its points."""
    found = "Share of the class that is found"
    with canvas(ax, height=3.9) as ax:
        for (name, area, points), colour in zip(curves, PALETTE, strict=False):
            recall, alarms = np.r_[0, points["recall"]], np.r_[0, points["false_alarms"]]
            precision = np.r_[points["precision"][0], points["precision"]]
            text = label(f"{name} ({'average precision' if is_rare else 'AUC'} {area})", 44)
            path = (recall, precision) if is_rare else (alarms, recall)
            ax.plot(*path, color=colour, label=text, ds="steps-pre" if is_rare else "default")
        if not is_rare or len(curves) == 1:
            guess = [precision[-1]] * 2 if is_rare else [0, 1]
            ax.plot([0, 1], guess, "--", color=MUTED, lw=1, label="guessing")
        ax.set(xlim=(-0.01, 1.01), ylim=(-0.01, 1.02))
        for axis in ax.xaxis, ax.yaxis:
            axis.set_major_formatter(tick_format(is_share=True))
        lines = ax.get_lines()  # given outright, or a name that starts with _ would be left out
        names = [str(line.get_label()) for line in lines]
        ax.legend(lines, names, frameon=False, loc="best" if is_rare else "lower right")
        ax.set_xlabel(found if is_rare else "Share of other rows flagged by mistake", color=INK)
        ax.set_ylabel("Share of flags that are right" if is_rare else found, color=INK)
        ax.grid(color=RULE)
    return ax
