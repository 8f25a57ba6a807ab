"""Contributions in words and tables, for one row or for many."""

from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from glasswood.analysis.explaining.asked import CELLS_PER_BLOCK, Asked
from glasswood.analysis.phrases import series, units_of
from glasswood.data.encoding.columns import CategoryColumn
from glasswood.data.encoding.expansion import Expansion
from glasswood.data.encoding.schema import Schema
from glasswood.data.target import Target
from glasswood.errors import InputError, listing
from glasswood.results.breakdowns import MOST_STEPS, Breakdown, Strand, Swarm, Units, brief
from glasswood.results.outcomes import sample_points
from glasswood.threads import pieces
from glasswood.wording import as_typed

MOST_DOTS = 500
LEADERS = 3
WORTH_NAMING = 0.15
"""A headline names a column only if it contributes at least this much, next to the first."""

CAUTION = "This is how the model reasons, not proof of what causes what."


class Account(NamedTuple):
    """The contributions to one output of a model."""

    target: Target
    output: int
    columns: list[str]
    baseline: float
    values: NDArray[np.float64]  # (rows, columns)

    @property
    def units(self) -> Units:
        return units_of(self.target, self.output)

    @property
    def notes(self) -> list[str]:
        name, classes = self.target.name, self.target.classes
        if self.target.is_log:
            return [f"Percentages multiply, and apply to 1 + {name}. The table holds their logs."]
        return [] if classes is None or len(classes) == 2 else ["For another class, give label=."]


def class_number(target: Target, label: Any) -> int | None:
    if label is None:
        return None
    if target.classes is None:
        raise InputError(f"{target.name!r} is a quantity, not classes. Leave out label.")
    classes = target.classes.to_list()
    for number, known in enumerate(classes):
        if as_typed(known) == as_typed(label) or (np.isscalar(label) and known == label):
            return number
    raise InputError(f"label must be {listing(classes, 'or')}, not {label!r}.")


def single(account: Account, asked: Asked, prediction: float) -> Breakdown:
    units, changes = account.units, account.values[0]
    table, briefs = itemised(account.columns, changes, value=held(asked, account.columns).row(0))
    if account.target.is_log:
        table = table.with_columns(factor=np.exp(table["contribution"].to_numpy()))
    opening = (
        f"The predicted {units.subject} is {units.level(prediction)}, against a baseline of "
        f"{units.level(account.baseline)}"
    )
    return Breakdown(
        table=table,
        headline=f"{opening}{reasons(table, briefs['value'], units)}.",
        notes=(*account.notes, CAUTION),
        units=units,
        ends={"Baseline": account.baseline, "Prediction": prediction},
        briefs=briefs,
    )


def itemised(
    columns: list[str], changes: NDArray[np.float64], **rows: tuple[Any, ...]
) -> tuple[pl.DataFrame, dict[str, list[str]]]:
    """A table with these rows' values as text, largest change first; and the values in brief."""
    order = np.argsort(-np.abs(changes), kind="stable")
    values = {name: [row[at] for at in order] for name, row in rows.items()}
    texts = {
        name: [None if it is None or it != it else as_typed(it) for it in own]
        for name, own in values.items()
    }
    texts = {"column": [columns[at] for at in order], **texts}
    table = pl.DataFrame(texts, dict.fromkeys(texts, pl.String))
    briefs = {name: list(map(brief, own)) for name, own in values.items()}
    return table.with_columns(contribution=changes[order]), briefs


def reasons(table: pl.DataFrame, values: list[str], units: Units) -> str:
    """Ends a sentence."""
    changes = table["contribution"]
    clauses = [
        f"{name} ({value.replace(as_typed(None), 'missing')}) "
        f"{'raises' if change > 0 else 'lowers'} it by {units.size(change)}"
        for name, value, change in zip(leaders(table, changes), values, changes, strict=False)
    ]
    return f": {series(clauses)}" if clauses else ""


def leaders(table: pl.DataFrame, changes: pl.Series) -> list[str]:
    """The changes are in order of size."""
    sizes = np.abs(changes[:LEADERS].to_numpy())
    return table["column"][: int((sizes > WORTH_NAMING * sizes.max(initial=0)).sum())].to_list()


def crowd(account: Account, asked: Asked) -> Swarm:
    values, units = account.values, account.units
    blocks = pieces(len(values), max(1, CELLS_PER_BLOCK // values.shape[1]))
    sizes = np.sum([np.abs(values[block]).sum(axis=0) for block in blocks], axis=0) / len(values)
    figures = {"mean": values.mean(0), "lowest": values.min(0), "highest": values.max(0)}
    order = np.argsort(-sizes, kind="stable")
    table = pl.DataFrame({"column": account.columns, "size": sizes, **figures})[order]

    drawn = sample_points(np.arange(len(values)))[:MOST_DOTS]
    cells = held(asked.take(drawn), account.columns).get_columns()
    strands = [strand(asked.schema, cells[at], values[drawn, at]) for at in order[:MOST_STEPS]]
    notes = ["A column's size is the mean of its contributions, up or down.", *account.notes]
    if len(drawn) < len(values) or len(strands) < len(order):
        notes.append(f"The chart shows {len(strands)} columns for {len(drawn)} of the rows.")
    headline = f"No column moves the predicted {units.subject} in {asked.words}."
    if named := leaders(table, table["size"]):
        headline = (
            f"In {asked.words}, {named[0]} moves the predicted {units.subject} most, by "
            f"{units.size(sizes.max())} on average{', ahead of ' * (len(named) > 1)}"
            f"{series(named[1:])}."
        )
    return Swarm(
        table=table, headline=headline, notes=(*notes, CAUTION), units=units, strands=strands
    )


def strand(schema: Schema, values: pl.Series, contributions: NDArray[np.float64]) -> Strand:
    column = schema.column(values.name) if values.name in schema.features_of else None
    if isinstance(column, CategoryColumn):
        return Strand(values, column.codes(values), column.is_ordered, contributions)
    return Strand(values, values.to_physical().cast(pl.Float64).to_numpy(), True, contributions)


def held(asked: Asked, names: list[str]) -> pl.DataFrame:
    """The rows' values under these names, which are the columns' or else the features'."""
    schema, frame = asked.schema, asked.frame
    if names == schema.names:
        return frame
    parts = [
        pl.Series(name, feature, nan_to_null=True)
        for name, feature in zip(names, asked.features().T, strict=True)
    ]
    for name, span in schema.features_of.items():
        if not schema.expansions.get(name, Expansion()).n_indicators:  # a value, not its code
            parts[span.start] = frame[name].alias(names[span.start])
    return pl.DataFrame(parts)
