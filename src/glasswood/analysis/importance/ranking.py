"""Which columns matter?"""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from glasswood.analysis.case import Case
from glasswood.analysis.metrics import loss, loss_label
from glasswood.errors import InputError, check_count
from glasswood.results.ranking import MOST_BARS, Ranking
from glasswood.wording import counted, percent

LEADERS = 3
WORTH_NAMING = 0.05
"""A column is named in the headline only if it matters at least this much, next to the first."""


def importance(case: Case, rows: int, repeats: int, method: str) -> Ranking:
    """Shuffle each column among the validation rows, and see how much the error grows."""
    if method != "permutation":
        raise InputError(f"method must be 'permutation', not {method!r}.")
    check_count("repeats", repeats)
    chosen = case.sample(len(case.validation.targets), check_count("rows", rows, least=2))
    features = np.ascontiguousarray(case.validation.features[chosen])
    actual = case.validation.targets[chosen]
    intact = loss(actual, case.predict(features)).value
    random, is_used = case.random(), case.forest.used_features()
    shuffles = [random.permutation(len(chosen)) for _ in range(repeats)]

    def rises(span: slice) -> NDArray[np.float64]:
        if not is_used[span].any():
            return np.zeros(repeats)
        original, losses = features[:, span].copy(), []
        for shuffle in shuffles:
            features[:, span] = original[shuffle]  # a date's parts move together
            losses.append(loss(actual, case.predict(features)).value)
        features[:, span] = original
        return np.array([shuffled - intact for shuffled in losses])

    found = np.array([rises(span) for span in case.schema.features_of.values()])
    table = pl.DataFrame(
        {"column": case.schema.names, "importance": found.mean(axis=1), "std": found.std(axis=1)}
    ).sort("importance", descending=True, maintain_order=True)
    notes = [
        f"Each column was shuffled {counted(repeats, 'time')} among {len(chosen):,} validation "
        "rows. The whiskers (std) show the spread between shuffles.",
        "Columns that say the same thing share their importance, so each looks smaller than it is.",
    ]
    if len(table) > MOST_BARS:
        notes.append(f"The chart shows the first {MOST_BARS} of {len(table):,} columns.")
    if case.time in case.schema.names:
        notes.append(
            f"{case.time} is shuffled within the validation period only, so a long-run trend does "
            "not show here."
        )
    return Ranking(
        table=table,
        headline=headline(table, case.target.name, intact),
        notes=tuple(notes),
        axis_label=f"Rise in error ({loss_label(case.target)}) when the column is shuffled",
    )


def headline(table: pl.DataFrame, target: str, intact: float) -> str:
    rise = pl.col("importance")
    leaders = table.filter(rise > pl.col("std"), rise >= WORTH_NAMING * rise.max()).head(LEADERS)
    if leaders.is_empty():
        return f"No single column clearly helps to predict {target}."
    first, *others = leaders["column"]
    cost = (
        f": shuffling it raises the error by {percent(leaders['importance'][0] / intact)}"
        if intact
        else ""
    )
    runners_up = f", ahead of {' and '.join(others)}" if others else ""
    return f"{first} matters most for predicting {target}{runners_up}{cost}."
