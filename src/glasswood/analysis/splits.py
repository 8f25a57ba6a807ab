"""Which rows taught the model, and which judge it?"""

from typing import Any

import numpy as np
import polars as pl

from glasswood.data.clock import Clock
from glasswood.data.rows import Rows
from glasswood.data.splitting.design import Design
from glasswood.data.target import Target
from glasswood.results.windows import Splits, Trace
from glasswood.wording import as_typed, counted

MOST_POINTS = 200
WEEK = 7


def splits(design: Design, target: Target) -> Splits:
    clock, (training, validation, description) = design.splitter.clock, design.holdout
    sets = {"training": training, "validation": validation}
    notes = []
    if design.test:
        sets["sealed test"] = design.test.validation
        notes.append("The test rows stay sealed, and their target is not shown, until unseal().")
    seen = [training, validation] if design.is_users else [design.open_rows]
    if n_unused := sum(rows.total for rows in seen) - training.total - validation.total:
        why = "To keep periods and groups apart" if clock else "As held-out groups are only sampled"
        notes.append(f"{why}, {counted(n_unused, 'row')} went to neither side.")
    rows = [
        {"set": name, **(bounds(clock, part) if clock else {}), "rows": part.total}
        for name, part in sets.items()
    ]
    return Splits(
        table=pl.DataFrame(rows),
        headline=(
            f"The forest learned from {counted(training.total, 'row')}, and is judged on "
            f"{description}."
        ),
        notes=tuple(notes),
        trace=over_time(target, clock, seen) if clock else None,
    )


def bounds(clock: Clock, rows: Rows) -> dict[str, Any]:
    assert rows.ticks is not None
    first, last = clock.times(np.array([rows.ticks.min(), rows.ticks.max()]))
    return {"from": first, "to": last}


def over_time(target: Target, clock: Clock, parts: list[Rows]) -> Trace:
    """The target's mean in each period, or in runs of them where there are too many to draw."""
    parts = [rows.without_witnesses() for rows in parts]
    ticks = np.concatenate([rows.ticks for rows in parts if rows.ticks is not None])
    outcomes = np.concatenate([rows.targets for rows in parts])
    label = f"Average {target.name}"
    if target.classes is None:
        outcomes = target.in_own_units(outcomes)
    else:
        shown = 1 if len(target.classes) == 2 else int(np.bincount(outcomes).argmax())
        outcomes, label = (
            outcomes == shown,
            f"Share with {target.name} {as_typed(target.classes[shown])}",
        )
    runs = np.unique(ticks, return_inverse=True)[1]
    if runs.max() >= MOST_POINTS:
        width = np.ptp(ticks) / MOST_POINTS
        if clock.by_day:  # whole weeks, or a weekly rhythm would beat against them
            width = WEEK * np.ceil(width / WEEK)
            label += ", by week" if width == WEEK else ""
        runs = np.unique((ticks - ticks.max() - width / 1e6) // width, return_inverse=True)[1]
    sizes = np.bincount(runs)
    middles = np.bincount(runs, ticks) / sizes
    return Trace(
        clock.times(middles.round() if clock.kind.name != "numbers" else middles),
        np.bincount(runs, outcomes) / sizes,
        label,
        is_share=target.classes is not None,
    )
