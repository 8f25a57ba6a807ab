"""Do all rows respond alike? Their lines, gathered into a few typical shapes."""

from itertools import combinations, product

import numpy as np
import polars as pl
from sklearn.cluster import KMeans

from glasswood.analysis.case import Case
from glasswood.analysis.codes import Floats, Numbers, outcomes_of, spread_of
from glasswood.analysis.dependence.dials import Dial
from glasswood.analysis.dependence.marks import Mark, marks_of
from glasswood.analysis.dependence.sweeping import Swept
from glasswood.analysis.dependence.words import usual_rows, value_at
from glasswood.analysis.evidence import Evidence
from glasswood.analysis.phrases import units_of
from glasswood.plots.rulers import Ruler
from glasswood.results.breakdowns import Units
from glasswood.results.curves import Shapes
from glasswood.wording import percent

MOST_SHAPES = 4
SMALLEST = 0.05
"""Of the rows, in a shape."""

FALSE_ALARMS, MOST_TESTED = 0.05, 20

UNLIKE, MATERIAL = 0.5, 0.2
"""Two shapes differ by this share of the larger one, and by this share of the target's spread.

A forest's lines vary somewhat even where the truth is the same for every row.
"""


def shapes_of(case: Case, dial: Dial, swept: Swept, output: int) -> Shapes:
    target, ruler, lines = case.target, dial.ruler, swept.lines[..., output]
    lines = np.log1p(lines) if target.is_log else lines
    spread = spread_of(outcomes_of(case, swept.rows, output))
    members = cluster(lines[:, ruler.on_scale], spread, case.random())
    marks = marks_of(case, swept.rows, members, without=dial.settings)
    is_doubted = len(marks) > 1 and not are_borne_out(case, dial, marks, output)
    if is_doubted:
        members, marks = np.zeros_like(members), [None]
    changes, sizes = lines - lines[:, [ruler.reference]], np.bincount(members)
    curves = np.array([changes[members == shape].mean(axis=0) for shape in range(len(sizes))])
    shares, units = sizes / len(members), units_of(target, output)
    start = f"{ruler.name} = {value_at(ruler, ruler.reference)}"
    notes = [
        f"The lines of {usual_rows(case, len(members))} were clustered by shape, not by height.",
        *["precision is the share of the rows that meet a rule which have its shape."] * any(marks),
        *["The model's lines do vary, but the targets do not clearly bear that out."] * is_doubted,
    ]
    return Shapes(
        table=pl.DataFrame(
            {
                "shape": np.arange(1, len(sizes) + 1),
                "rows": sizes,
                "share": shares,
                "marked_by": pl.Series([it and it.words for it in marks], dtype=pl.String),
                "precision": pl.Series([it and it.precision for it in marks], dtype=pl.Float64),
            }
        ),
        headline=headline(units, ruler, curves, list(map(in_words, shares, marks))),
        notes=tuple(notes),
        ruler=ruler,
        members=members + 1,
        changes=target.in_own_units(changes),
        curves=target.in_own_units(curves),
        axis_label=f"Change in predicted {units.subject} from {start}",
        is_share=target.is_log or target.classes is not None,
    )


def are_borne_out(case: Case, dial: Dial, marks: list[Mark | None], output: int) -> bool:
    """Noise, or a correlated column, can give a model shapes that the truth does not have."""
    others = list(dict.fromkeys(name for mark in marks if mark for name in mark.columns))
    own = list(dial.settings)
    if len(own) > 1:  # of a one-hot set, the commonest
        ranked = dial.values.gather(np.argsort(-dial.ruler.shares))
        own = [name for name in ranked[:MOST_TESTED] if name in dial.settings]
    evidence = Evidence(case, own + others, FALSE_ALARMS / (len(own) * len(case.schema.names)))
    return any(evidence.bears_out(*pair, output) for pair in product(own, others))


def headline(units: Units, ruler: Ruler, curves: Floats, rows: list[str]) -> str:
    """Of the two shapes that end up furthest apart, at the value where they do."""
    quantity = f"predicted {units.subject}"
    if len(curves) == 1:
        return f"Rows do not clearly differ in how their {quantity} responds to {ruler.name}."
    far = int(np.argmax(np.ptp(curves, axis=0) * ruler.on_scale))
    changes = curves[:, far]
    first, second = (
        f"{'rises' if changes[at] >= 0 else 'falls'} by {units.size(changes[at])} for {rows[at]}"
        for at in sorted([changes.argmax(), changes.argmin()])
    )
    return (
        f"Rows respond to {ruler.name} in {len(curves)} ways: from "
        f"{value_at(ruler, ruler.reference)} to {value_at(ruler, far)}, the {quantity} {first}, "
        f"but {second}."
    )


def in_words(share: float, mark: Mark | None) -> str:
    return f"{percent(share)} of rows{f' (mostly where {mark.words})' if mark else ''}"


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
