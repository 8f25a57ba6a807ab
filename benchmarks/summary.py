"""The tables and the chart of the results that `run.py` prints.

python benchmarks/summary.py results.csv chart.png
"""

import sys

import numpy as np
import polars as pl
from cases import GROUPS
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter
from run import OURS

ERROR_ALLOWED = 1.05
"""A peer whose error is further above Glasswood's is not of like accuracy, and does not count."""

SHORT = {"scikit-learn-intelex": "intelex"}
LARGE = "flights", "kdd04", "covertype", "fashion_mnist", "10 million rows"


def compared(trials: pl.DataFrame) -> dict:
    """For one case. Where no peer is of like accuracy, all count."""
    ours = trials.row(by_predicate=pl.col("library") == OURS, named=True)
    peers = trials.filter(pl.col("library") != OURS, pl.col("fit").is_not_null())
    alike = peers.filter(pl.col("error") <= ERROR_ALLOWED * ours["error"])
    for job in "fit", "predict":
        best = (alike if len(alike) else peers).sort(job).row(0, named=True)
        ours[f"{job} peer"] = SHORT.get(best["library"], best["library"])
        ours[f"{job} ratio"] = best[job] / ours[job]
    theirs = peers.filter(library="scikit-learn")
    ours["least error"] = peers["error"].min()
    ours["their error"], ours["their memory"] = theirs["error"].first(), theirs["memory"].first()
    return ours


def as_line(row: dict) -> str:
    def against(error: float | None) -> str:
        return "" if error is None else f"{row['error'] / error - 1:+.1%}"

    def timing(job: str) -> str:
        digits = 0 if row[job] > 0.01 else 2
        return f"{1e3 * row[job]:,.{digits}f} | {row[f'{job} ratio']:.1f}x {row[f'{job} peer']}"

    errors = against(row["their error"]), against(row["least error"])
    return f"| {row['case']} | {' | '.join([timing('fit'), timing('predict'), *errors])} |"


def print_tables(rows: dict[str, dict]) -> None:
    for names in GROUPS.values():
        timings = "Fit, ms | Speed-up | Predict, ms | Speed-up"
        print(f"| Case | {timings} | Error against scikit-learn | Against the best peer |")
        print("|---|---:|---|---:|---|---:|---:|")
        print(*(as_line(rows[name]) for name in names), sep="\n")
        fit, predict = np.exp(
            np.log([[rows[it]["fit ratio"], rows[it]["predict ratio"]] for it in names]).mean(
                axis=0
            )
        )
        print(f"| **Geometric mean** | | **{fit:.1f}x** | | **{predict:.1f}x** | | |\n")
    print("| Case | Glasswood, MiB | scikit-learn, MiB | Share |\n|---|---:|---:|---:|")
    for row in (rows[name] for name in LARGE if rows[name]["their memory"]):
        ours, theirs = row["memory"], row["their memory"]
        print(f"| {row['case']} | {ours:,.0f} | {theirs:,.0f} | {ours / theirs:.0%} |")


def draw(rows: dict[str, dict], path: str) -> None:
    figure = Figure(figsize=(8, 9), layout="constrained")
    panels = figure.subplots(
        len(GROUPS), 2, sharex=True, sharey="row", height_ratios=list(map(len, GROUPS.values()))
    )
    for (group, names), pair in zip(GROUPS.items(), panels, strict=True):
        for job, ax in zip(("fit", "predict"), pair, strict=True):
            ratios = np.array([rows[name][f"{job} ratio"] for name in names])
            colours = np.where(ratios < 1, "#c2410c", "#2563a8")
            ax.barh(list(names), ratios - 1, left=1, color=colours, height=0.7)
            ax.axvline(1, color="#444444", linewidth=0.8)
            ax.set_xscale("log")
            ax.set_xticks([0.5, 1, 2, 4, 8], ["0.5x", "1x", "2x", "4x", "8x"])
            ax.xaxis.set_minor_formatter(NullFormatter())
            ax.set_ylim(len(names) - 0.4, -0.6)
            ax.set_title(f"{group}: {job}", loc="left", fontsize=10)
            ax.grid(axis="x", color="#dddddd")
            ax.set_axisbelow(True)
            ax.spines[["top", "right"]].set_visible(False)
            ax.tick_params(labelsize=9)
    figure.supxlabel(
        "Glasswood's speed, as a multiple of that of the fastest peer of like accuracy", fontsize=10
    )
    figure.savefig(path, dpi=110)


def main(results: str, chart: str) -> None:
    cases = pl.read_csv(results, infer_schema_length=None).partition_by("case")
    rows = {trials["case"][0]: compared(trials) for trials in cases}
    print_tables(rows)
    draw(rows, chart)


if __name__ == "__main__":
    main(*sys.argv[1:])
