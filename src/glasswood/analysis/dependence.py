"""How does the prediction move with one column, all else held as it is?"""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from glasswood.analysis.case import Case
from glasswood.data.encoding.columns import CategoryColumn, Column, DateColumn
from glasswood.data.encoding.derived import Derived
from glasswood.data.encoding.schema import Schema
from glasswood.data.target import Target
from glasswood.errors import InputError, check_count, listing
from glasswood.results.shapes import MOST_CURVES, Curves, Spacing
from glasswood.wording import as_typed, counted, percent, rounded

GRID_SAMPLE = 100_000
BEYOND_ANY_AXIS = 1e300
FEWEST_DATES = 5
TAIL = 0.01
"""The grid leaves out this share of the rows at each end, where the forest has little to go on."""


def dependence(case: Case, name: str, rows: int, points: int) -> Curves:
    """Give sampled training rows each value of a grid in turn, and average their predictions."""
    target = case.target
    if name == target.name:
        raise InputError(f"{name!r} is the target. Ask about one of the columns that predict it.")
    column, n_training = case.schema.column(name), len(case.training.targets)
    seen = case.training.frame[name].gather(case.sample(n_training, GRID_SAMPLE))
    grid, notes = make_grid(column, seen, check_count("points", points, least=2))
    chosen = case.sample(n_training, check_count("rows", rows))
    features = np.ascontiguousarray(case.training.features[chosen])

    following, held = followers(case.schema, name)
    needed = {wanted for step in following for wanted in step.inputs}
    columns = {wanted: case.training.frame[wanted].gather(chosen) for wanted in needed}

    def mean_at(position: int) -> NDArray[np.float64]:
        columns[name] = grid.new_from_index(position, len(chosen))
        for step in following:
            columns[step.name] = case.schema.recipe.derive(step.name, columns)
        for changed in name, *(step.name for step in following):
            span = case.schema.features_of[changed]
            features[:, span] = case.schema.encode_column(columns[changed])
        mean: NDArray[np.float64] = target.in_own_units(case.predict(features)).mean(axis=0)
        return mean

    means = np.array([mean_at(position) for position in range(len(grid))])
    output = liveliest_output(means)
    table = pl.DataFrame({"value": grid, "mean": means[:, output]})
    subject = axis_label = f"average predicted {subject_of(target, output)}"
    if target.classes is not None and len(target.classes) > 2:
        pairs = table.select("value").join(
            target.classes.alias("class").to_frame(), how="cross", maintain_order="left_right"
        )
        table, axis_label = pairs.with_columns(mean=means.ravel()), "average predicted chance"
        if len(target.classes) > MOST_CURVES:
            notes.append(f"The chart shows the {MOST_CURVES} classes that move most.")
    if following:
        notes.append(
            f"Derived from {name}, {listing(step.name for step in following)} changed too."
        )
    if held:
        notes.append(f"Though derived from {name}, {listing(held)} stayed fixed.")
    method = (
        f"{counted(len(chosen), 'training row')} were given each value in turn, with the other "
        "columns left as they are. This is the model's view, not an experiment."
    )
    return Curves(
        table=table,
        headline=headline(grid, means[:, output], subject, is_share=target.classes is not None),
        notes=(*notes, method),
        column=name,
        spacing=spacing_of(column, grid),
        axis_label=axis_label[0].upper() + axis_label[1:],
        is_share=target.classes is not None,
    )


def spacing_of(column: Column, grid: pl.Series) -> Spacing:
    if isinstance(column, CategoryColumn):
        return "in order" if column.is_ordered else "unordered"
    is_measured = grid.dtype.is_numeric() or grid.dtype in (pl.Date, pl.Datetime)
    return "to scale" if is_measured else "in order"


def followers(schema: Schema, name: str) -> tuple[list[Derived], list[str]]:
    """The columns derived from this one: those that can be derived afresh, and the others."""
    following, held, affected, at_hand = [], [], {name}, set(schema.names)
    for step in schema.recipe.derived.values():
        if affected.isdisjoint(step.inputs):
            continue
        affected.add(step.name)
        if at_hand >= {step.name, *step.inputs}:  # a Study does not keep dropped columns
            following.append(step)
        elif step.name in at_hand:
            held.append(step.name)
    return following, held


def make_grid(column: Column, seen: pl.Series, points: int) -> tuple[pl.Series, list[str]]:
    """Values that really occur, and a last one for missing if that does."""
    codes = column.encode(seen)[0].fill_nan(None)
    if isinstance(column, CategoryColumn):
        counts = codes.drop_nulls().cast(pl.Int64).alias("code").value_counts()
        commonest = counts.sort("count", "code", descending=[True, False])["code"].head(points)
        grid = column.values.gather(commonest.sort())
        left_out = f"These are the {points} commonest of {len(column.levels):,} values."
        notes = [left_out] if len(counts) > points else []
    else:
        present, notes = seen.filter(codes.abs() < BEYOND_ANY_AXIS).sort(), []
        if isinstance(column, DateColumn) and present.n_unique() > points:
            present, notes = in_step(column, present)
        grid = present.unique(maintain_order=True)
        if len(grid) > points:
            places = np.linspace(TAIL, 1 - TAIL, points) * (len(present) - 1)
            typical = present.gather(places.round().astype(np.int64)).unique(maintain_order=True)
            # In a column of nearly all zeros, the quantiles say nothing about the other values.
            spread = np.linspace(0, len(grid) - 1, points).round().astype(np.int64)
            grid = typical if len(typical) > 2 else grid.gather(spread)
    if grid.is_empty():
        raise InputError(f"Column {column.name!r} has no finite values. Ask about another.")
    return grid.extend_constant(None, int(codes.has_nulls())), notes


def in_step(column: DateColumn, dates: pl.Series) -> tuple[pl.Series, list[str]]:
    """Dates on one weekday and at one time, or a weekly rhythm would pass for a trend."""
    held: list[str] = []
    for part in "weekday", "time of day":
        if part in column.parts:
            values = column.encode(dates)[column.parts.index(part)]
            alike = dates.filter(values == values.mode().min())
            if alike.n_unique() >= FEWEST_DATES:
                dates, held = alike, [*held, part]
    note = f"The dates share one {' and one '.join(held)}, so that rhythm does not show."
    return dates, [note] if held else []


def liveliest_output(means: NDArray[np.float64]) -> int:
    """Of two classes, the second. Of more, the one whose chance moves most."""
    return means.shape[1] - 1 if means.shape[1] <= 2 else int(np.ptp(means, axis=0).argmax())


def subject_of(target: Target, output: int) -> str:
    if target.classes is None:
        return target.name
    return f"chance that {target.name} is {as_typed(target.classes[output])}"


def headline(grid: pl.Series, means: NDArray[np.float64], subject: str, *, is_share: bool) -> str:
    show = percent if is_share else rounded
    low, high = int(means.argmin()), int(means.argmax())
    if show(means[low]) == show(means[high]):
        return f"The {subject} stays near {show(means[low])} whatever {grid.name} is."

    def at(position: int) -> str:
        value = grid[position]
        if isinstance(value, float) and abs(value) < 1e6:
            return f"{value:.7g}"
        return "missing" if value is None else as_typed(value)

    return (
        f"The {subject} is lowest ({show(means[low])}) when {grid.name} is {at(low)}, "
        f"and highest ({show(means[high])}) when it is {at(high)}."
    )
