"""What is said twice?"""

import numpy as np
import polars as pl

from glasswood.analysis import predictability as predicting
from glasswood.analysis.case import Case
from glasswood.analysis.likeness import Likeness, rows_for
from glasswood.analysis.phrases import series
from glasswood.analysis.predictability import Predictability, predictability
from glasswood.errors import check_count
from glasswood.forest.intervals import check_share
from glasswood.results.redundancy import Redundancy
from glasswood.wording import counted

MOST_EXAMINED = 80
"""Columns that are drawn and predicted. Each takes a line of the chart, and a forest."""

FOLLOWS = 0.9
"""The headline names a column if the others explain this share of it."""

MOST_NAMED = 6


def redundancy(
    case: Case, threshold: float, rows: int | None, *, predicts: bool = True
) -> Redundancy:
    threshold = check_share("threshold", threshold)
    rows = None if rows is None else check_count("rows", rows, least=predicting.FEWEST_ROWS)
    compared, learnt = (
        case.pick(case.usual, rows or most, predicting.FEWEST_ROWS)
        for most in (rows_for(case.schema), predicting.ROWS)
    )
    likeness, names = Likeness.of(case, compared), case.schema.names
    closeness = likeness.closest[1]
    groups = sorted(likeness.groups(threshold), key=lambda it: (-len(it), -closeness[it].min()))
    grouped = [at for group in groups for at in group]
    order = list(dict.fromkeys([*grouped, *np.argsort(-closeness, kind="stable").tolist()]))
    examined = np.array(order[:MOST_EXAMINED])
    found = predictability(case, learnt, likeness, examined.tolist()) if predicts else []

    named = [tuple(names[at] for at in group) for group in groups]
    table = listed(names, order, named, likeness, found)
    return Redundancy(
        table=table,
        headline=headline(table, named, case.scope),
        notes=tuple(notes(case, threshold, len(compared), len(learnt))),
        groups=named,
        threshold=threshold,
        columns=[names[at] for at in examined],
        likeness=likeness.among(examined),
        linkage=likeness.linked(examined),
    )


def listed(
    names: list[str],
    order: list[int],
    groups: list[tuple[str, ...]],
    likeness: Likeness,
    found: list[Predictability],
) -> pl.DataFrame:
    """The groups first, then the columns that the others predict best."""
    partners, closeness = likeness.closest
    numbers = {name: number for number, group in enumerate(groups, start=1) for name in group}
    found = found + [Predictability(None)] * (len(order) - len(found))
    table = [
        pl.Series("column", [names[at] for at in order]),
        pl.Series("group", [numbers.get(names[at]) for at in order], pl.Int64),
        pl.Series(
            "closest", [names[partners[at]] if closeness[at] else None for at in order], pl.String
        ),
        pl.Series("likeness", closeness[order]),
        pl.Series("predictability", [it.share for it in found], pl.Float64),
        pl.Series("predicted_by", [list(it.sources) for it in found], pl.List(pl.String)),
    ]
    return pl.DataFrame(table).sort(
        "group", "predictability", descending=[False, True], nulls_last=True, maintain_order=True
    )


def headline(table: pl.DataFrame, groups: list[tuple[str, ...]], scope: str) -> str:
    among = f" in the rows{scope}" if scope else ""
    if groups:
        more = f", and so do the columns within {counted(len(groups) - 1, 'more group')}"
        first = series(groups[0], most=MOST_NAMED)
        return f"{first} say nearly the same thing{among}{more if groups[1:] else ''}."
    if len(table) == 1:
        return f"{table['column'][0]} is the only column, so nothing is said twice."
    best, finding = table.row(0, named=True), f"No two columns say the same thing{among}"
    if (best["predictability"] or 0) < FOLLOWS:
        return f"{finding}."
    return f"{finding}, but {best['column']} follows closely from {series(best['predicted_by'])}."


def notes(case: Case, threshold: float, n_compared: int, n_learnt: int) -> list[str]:
    kind, n_columns = case.usual_kind, len(case.schema.columns)
    said = [
        f"Likeness runs from 0 to 1, and was measured on {n_compared:,} {kind} rows{case.scope}: "
        "the size of the rank correlation, or with a category, how well each column tells the "
        f"other. What chance could explain counts as 0. Within a group, all reach {threshold:g}.",
        "Predictability (R²) is the share of a column's variation that a small forest explains "
        f"from the others, out of bag on {n_learnt:,} rows.",
        f"{case.target.name} plays no part here, and what little sets two columns apart may still "
        "matter for it. simplify() tests that.",
    ]
    if n_columns > MOST_EXAMINED:
        said.append(
            f"All {n_columns:,} columns were compared, but only {MOST_EXAMINED} are drawn and "
            "predicted: the largest groups, then the columns with the closest partners."
        )
    return said
