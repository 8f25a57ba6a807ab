"""Do all rows respond alike? Their lines, gathered into a few typical shapes."""

from itertools import combinations

import numpy as np
import polars as pl
from sklearn.cluster import KMeans

from glasswood.analysis.case import Case
from glasswood.analysis.dependence.dials import Dial
from glasswood.analysis.dependence.grids import Floats, Numbers
from glasswood.analysis.dependence.marks import marks_of
from glasswood.analysis.dependence.observed import outcomes_of, spread_of
from glasswood.analysis.dependence.sweeping import Swept
from glasswood.analysis.dependence.words import amount, being, quantity_of, value_at
from glasswood.analysis.phrases import series
from glasswood.results.curves import Shapes
from glasswood.wording import counted, percent

MOST_SHAPES = 4
SMALLEST = 0.05
"""Of the rows, in a shape."""

UNLIKE, MATERIAL = 0.5, 0.2
"""Two shapes differ by this share of the larger one, and by this share of the target's spread.

A forest's lines vary somewhat even where the truth is the same for every row.
"""


def shapes_of(case: Case, dial: Dial, swept: Swept, output: int) -> Shapes:
    target, ruler, lines = case.target, dial.ruler, swept.lines[..., output]
    lines = np.log1p(lines) if target.is_log else lines
    spread = spread_of(outcomes_of(case, swept.rows, output))
    members = cluster(lines[:, ruler.on_scale], spread, case.random())
    changes, sizes = lines - lines[:, [ruler.reference]], np.bincount(members)
    curves = np.array([changes[members == shape].mean(axis=0) for shape in range(len(sizes))])
    marks = marks_of(case, swept.rows, members, without=dial.settings)
    main = np.flatnonzero(ruler.on_scale)
    far = int(main[np.ptp(curves[:, main], axis=0).argmax()]) if len(sizes) > 1 else int(main[-1])
    table = pl.DataFrame(
        {
            "shape": np.arange(1, len(sizes) + 1),
            "rows": sizes,
            "share": sizes / len(members),
            "marked_by": pl.Series([mark and mark.words for mark in marks], dtype=pl.String),
            "precision": pl.Series([mark and mark.precision for mark in marks], dtype=pl.Float64),
        }
    )
    quantity = f"predicted {quantity_of(target, output)}"
    headline = f"The {quantity} responds to {ruler.name} in much the same way for all rows."
    if len(sizes) > 1:
        courses = [
            f"{'rises' if change >= 0 else 'falls'} by {amount(target, change)} for "
            f"{percent(share)} of rows{f' (mostly where {mark.words})' if mark else ''}"
            for change, share, mark in zip(curves[:, far], table["share"], marks, strict=True)
        ]
        headline = (
            f"Rows respond to {ruler.name} in {len(sizes)} ways: from "
            f"{value_at(ruler, ruler.reference)} to {value_at(ruler, far)}, the {quantity} "
            f"{series(courses)}."
        )
    return Shapes(
        table=table,
        headline=headline,
        notes=(
            f"The lines of {counted(len(members), 'row')}{case.scope} were clustered by their "
            "shape, whatever their height.",
            *["precision is the share of the rows that meet a rule which have its shape."]
            * any(marks),
        ),
        ruler=ruler,
        members=members + 1,
        changes=target.in_own_units(changes),
        curves=target.in_own_units(curves),
        axis_label=f"Change in {quantity} from when {being(ruler, ruler.reference)}",
        is_share=target.is_log or target.classes is not None,
    )


def cluster(lines: Floats, spread: float, random: np.random.Generator) -> Numbers:
    """As many shapes as all really differ, numbered from the commonest."""
    members = np.zeros(len(lines), np.int64)
    if not spread:
        return members
    shapes = (lines - lines.mean(axis=1, keepdims=True)) / spread
    if size(np.ptp(shapes, axis=0)) < MATERIAL:
        return members
    shapes, seed = shapes.round(6), random.integers(2**31)
    for count in range(2, min(MOST_SHAPES, len(np.unique(shapes, axis=0))) + 1):
        found = KMeans(count, n_init=3, random_state=seed).fit(shapes)
        sizes = np.bincount(found.labels_)
        are_unlike = (differ(*pair) for pair in combinations(found.cluster_centers_, 2))
        if sizes.min() >= max(3, SMALLEST * len(lines)) and all(are_unlike):
            members = np.argsort(-sizes, kind="stable").argsort()[found.labels_]
    return members


def differ(first: Floats, second: Floats) -> bool:
    return size(first - second) > max(UNLIKE * max(size(first), size(second)), MATERIAL)


def size(shape: Floats) -> float:
    return float(np.sqrt(np.mean(shape**2)))
