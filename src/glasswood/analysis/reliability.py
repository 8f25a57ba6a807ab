"""Do the intervals and the chances come true as often as they say?"""

from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from glasswood.analysis.calibrating import source_of
from glasswood.analysis.case import Case
from glasswood.analysis.metrics import Measure, measures
from glasswood.forest.intervals import check_share
from glasswood.models.lacking import Lacking
from glasswood.models.learner import Fitted
from glasswood.models.model import Model
from glasswood.results.reliability import Coverage, Reliability
from glasswood.wording import as_typed, percent, rounded

FIFTHS = "narrowest fifth", "second fifth", "middle fifth", "fourth fifth", "widest fifth"
ROWS_IN_A_BIN, MOST_BINS = 50, 10
NOTICEABLE = 0.02


def coverage(case: Case, model: Model, promised: float) -> Coverage:
    promised = check_share("coverage", promised)
    held_out, clusters = case.validation, case.validation.rows.clusters
    low, high = model.bounds(held_out.features, promised).T
    actual = case.target.in_own_units(held_out.targets)
    is_covered = (low <= actual) & (actual <= high)

    def figures(name: str, rows: NDArray[np.int64]) -> dict[str, Any]:
        covered = Measure.mean(is_covered[rows])
        return {
            "intervals": name,
            "rows": len(rows),
            "covered": covered.value,
            "covered_se": covered.standard_error(clusters[rows]),
            "below": (actual < low)[rows].mean(),
            "above": (actual > high)[rows].mean(),
            "median_width": np.median((high - low)[rows]),
        }

    by_width = np.argsort(high - low, kind="stable")
    found = [figures("all", by_width)]
    if len(by_width) >= ROWS_IN_A_BIN:
        found += map(figures, FIFTHS, np.array_split(by_width, len(FIFTHS)))
    whole = found[0]
    notes = [f"The intervals were calibrated {how_calibrated(case)}."]
    if promised - whole["covered"] > max(NOTICEABLE, 2 * (whole["covered_se"] or 0)):
        notes.insert(0, "They fall short by more than chance explains, so take them as too narrow.")
    return Coverage(
        table=pl.DataFrame(found, schema_overrides={"covered_se": pl.Float64}),
        headline=f"On {case.held_out}, {100 * promised:.8g}% intervals hold the real "
        f"{case.target.name} {percent(whole['covered'])} of the time, and are typically "
        f"{rounded(whole['median_width'])} wide.",
        notes=tuple(notes),
        promised=promised,
    )


def reliability(case: Case, model: Model) -> Reliability:
    """Of two classes, the second's chance is judged; of more, that of the likeliest."""
    mend, held_out = model.chances.of, case.validation
    if len(model.classes or ()) < case.target.n_outputs:
        raise Lacking("rows of classes that the model knows. Leave the others out of X_valid")
    actual, shares = held_out.targets, case.predict(held_out.features)
    classes, tables, gaps, losses = model.classes or [], [], [], []
    for name, chances in ("raw", shares), ("calibrated", mend(shares)):
        named = np.ones_like(actual) if len(classes) == 2 else chances.argmax(axis=1)
        bins = binned(chances[np.arange(len(actual)), named], actual == named)
        tables.append(bins.select(pl.lit(name).alias("chances"), pl.all()))
        gaps.append(np.average((bins["said"] - bins["happened"]).abs(), weights=bins["rows"]))
        log_loss = measures(case.target, actual, chances)["log_loss"]
        assert log_loss is not None
        losses.append(rounded(log_loss.value))
    event = f"{case.target.name} = {as_typed(classes[1])}" if len(classes) == 2 else None
    event = event or "the likeliest class"
    return Reliability(
        table=pl.concat(tables),
        headline=f"On {case.held_out}, the chance given to {event} is off by "
        f"{100 * gaps[0]:.1f} points on average, and by {100 * gaps[1]:.1f} once calibrated.",
        notes=(
            f"The log loss is {losses[0]} raw, and {losses[1]} calibrated.",
            f"The chances were calibrated {how_calibrated(case)}.",
        ),
        event=event,
    )


def how_calibrated(case: Case) -> str:
    subject = case.subject
    return source_of(subject) if isinstance(subject, Fitted) else "before this Study was made"


def binned(said: NDArray[np.float64], happened: NDArray[np.bool_]) -> pl.DataFrame:
    """Of equal width, since equal counts would put all likely cases of a rare class in one bin."""
    n_bins = int(np.clip(len(said) // ROWS_IN_A_BIN, 2, MOST_BINS))
    bins = np.linspace(0, 1, n_bins + 1)[1:-1].searchsorted(said)
    return (
        pl.DataFrame({"bin": bins, "said": said, "happened": happened})
        .group_by("bin")
        .agg(pl.col("said", "happened").mean(), rows=pl.len())
        .sort("bin")
        .drop("bin")
    )
