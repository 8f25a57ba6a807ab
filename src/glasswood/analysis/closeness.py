"""How close do held-out predictions come, and how well do they tell classes apart?"""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from glasswood.analysis.judging import Judged
from glasswood.data.target import Target
from glasswood.results.closeness import MOST_CURVES, Discrimination, Fit
from glasswood.wording import as_typed, percent, rounded

MOST_BINS, FEWEST_IN_BIN = 20, 15
QUANTILES = 0.1, 0.25, 0.75, 0.9
MOST_POINTS = 40
RARE = 0.2
"""A class is rare with less than this part of an even share: a tenth of the rows, if one of two."""


def fit(target: Target, judged: Judged, where: str) -> Fit | None:
    if target.classes is not None:
        return None
    actual, predicted = judged.actual, judged.predicted[:, 0]
    bins = equal_bins(predicted)
    figures = np.array(
        [
            [predicted[rows].mean(), actual[rows].mean(), *np.quantile(actual[rows], QUANTILES)]
            for rows in bins
        ]
    )
    names = ["predicted", "actual", *map(percent, QUANTILES)]
    table = pl.DataFrame(target.in_own_units(figures), names, orient="row")
    misses = np.abs(target.in_own_units(predicted) - target.in_own_units(actual))
    half, most = map(rounded, np.quantile(misses, [0.5, 0.9]))
    note = (
        "Rows are grouped by their prediction. Dots above the dashed line are groups that were "
        "predicted too low, and the bands show how far their actual values spread."
    )
    return Fit(
        table=table.with_columns(rows=pl.Series(map(len, bins))),
        headline=f"{where}, half the predictions are within {half} of the actual {target.name}, "
        f"and nine in ten are within {most}.",
        notes=(note + " Averages are taken on the log scale." * target.is_log,),
        target=target.name,
        is_log=target.is_log,
    )


def equal_bins(values: NDArray[np.float64]) -> list[NDArray[np.int64]]:
    """Row numbers, by rising value. Equal values stay together, and no bin is small."""
    order = np.argsort(values)
    ranked, count = values[order], min(MOST_BINS, len(values) // FEWEST_IN_BIN)
    even = ranked[np.arange(1, count) * len(values) // max(1, count) - 1]
    cuts = [0]
    for cut in ranked.searchsorted(even, "right"):
        if cuts[-1] + FEWEST_IN_BIN <= cut <= len(values) - FEWEST_IN_BIN:
            cuts.append(cut)
    return np.split(order, cuts[1:])


def discrimination(target: Target, judged: Judged, where: str) -> Discrimination | None:
    if (classes := target.classes) is None or len(present := np.unique(judged.actual)) < 2:
        return None
    shares = np.bincount(judged.actual)[present] / len(judged.actual)
    is_rare = bool(shares.min() < RARE / len(present))
    if len(classes) == 2:
        present = present[[shares.argmin() if is_rare else 1]]
    curves = [curve(judged.actual == it, judged.predicted[:, it]) for it in present]
    names = classes.gather(present).alias("class")
    areas = pl.DataFrame(map(areas_under, curves)).insert_column(0, names)
    areas = areas.sort("average_precision" if is_rare else "auc", maintain_order=True)
    points = [
        thinned(points).select(pl.lit(names[at : at + 1]).first(), pl.all())
        for at, points in enumerate(curves)
    ]
    notes = ["A curve shows what happens as rows are flagged from the highest chance down."]
    if len(areas) > MOST_CURVES:
        notes.append(f"The {MOST_CURVES} hardest of {len(areas):,} classes are drawn.")
    hardest = areas.row(0, named=True)
    name = f"{target.name} is {as_typed(hardest['class'])}"
    name += " (the hardest class)" * (len(areas) > 1)
    finding = (
        f"a row where {name} gets a higher chance of it than another row "
        f"{percent(hardest['auc'])} of the time, against 50% by guessing"
    )
    if is_rare:
        half = curves[names.to_list().index(hardest["class"])].filter(pl.col("recall") >= 0.5)
        finding = (
            f"when enough rows are flagged to find {percent(half['recall'][0])} of those "
            f"where {name}, {percent(half['precision'][0])} of the flags are right, against "
            f"{percent(hardest['share'])} by guessing"
        )
    return Discrimination(
        table=pl.concat(points),
        headline=f"{where}, {finding}.",
        notes=tuple(notes),
        areas=areas,
        is_rare=is_rare,
    )


def curve(is_member: NDArray[np.bool_], chances: NDArray[np.float64]) -> pl.DataFrame:
    """A point for each distinct chance, from the highest."""
    levels, codes, counts = np.unique(-chances, return_inverse=True, return_counts=True)
    flagged, found = counts.cumsum(), np.bincount(codes, is_member).cumsum()
    wrong = flagged - found
    return pl.DataFrame(
        {
            "chance": -levels,
            "recall": found / found[-1],
            "false_alarms": wrong / wrong[-1],
            "precision": found / flagged,
        }
    )


def areas_under(points: pl.DataFrame) -> dict[str, float]:
    _, recall, alarms, precision = points.to_numpy().T
    return {
        "share": precision[-1],
        "auc": float(np.trapezoid(np.r_[0, recall], np.r_[0, alarms])),
        "average_precision": np.diff(recall, prepend=0) @ precision,
    }


def thinned(points: pl.DataFrame) -> pl.DataFrame:
    """Points at even steps along the curve, with both its ends."""
    travelled = (points["recall"] + points["false_alarms"]).to_numpy()
    return points[np.unique(travelled.searchsorted(np.linspace(0, 2, MOST_POINTS)))]
