"""Columns from which the target, or a suspect, can be worked out."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from glasswood.analysis.runs import Numbers
from glasswood.analysis.trust.leaks.sample import Sample
from glasswood.analysis.trust.leaks.statistics import (
    FEWEST_ROWS,
    KEPT,
    Flags,
    Floats,
    correlations,
    fit_most,
    spread,
)
from glasswood.wording import TIMES

EXACT = 0.005
"""A miss that counts as none, as a share of the goal's spread. It allows for rounding."""

BEYOND_CHANCE = 0.45
"""The share of rows in which a pair must give the goal."""

MOST_PAIRED, PAIRED_ROWS = 40, 200
MOST_TERMS, SUMMED_ROWS = 100, 600
OPERATIONS = {"+": np.add, "-": np.subtract, TIMES: np.multiply, "/": np.divide}


class Formula(NamedTuple):
    columns: list[int]
    words: str
    share: float  # of the rows, for which it holds


def formula_for(sample: Sample, goal: Floats, pool: Flags) -> Formula | None:
    (rows,) = np.nonzero(np.isfinite(goal))
    (columns,) = np.nonzero(pool & (sample.is_number | sample.is_date))
    if len(columns) < 2 or len(rows) < FEWEST_ROWS or not spread(goal):
        return None
    columns = columns[np.argsort(-np.abs(correlations(sample.values[columns], goal)))]
    summed, rows = columns[: min(MOST_TERMS, len(rows) // 4)], rows[:SUMMED_ROWS]
    return (
        weighted_sum(sample, goal, summed, rows, of_logs=False)
        or pair(sample, goal, columns[:MOST_PAIRED], rows[:PAIRED_ROWS])
        or weighted_sum(sample, goal, summed, rows, of_logs=True)
    )


def pair(sample: Sample, goal: Floats, columns: Numbers, rows: Numbers) -> Formula | None:
    """It need only hold in about half of the rows, as for clock times written as 1705."""
    tolerance, table = EXACT * spread(goal), sample.values[np.ix_(columns, rows)]
    # A column that is the goal already, or 0, would pair with any other.
    table = np.where(np.abs(table - goal[rows]) <= tolerance, np.nan, table)
    for sign, operation in OPERATIONS.items():
        results = operation(table[:, None], table[None])
        real, by_chance = (
            (np.abs(results - it) <= tolerance).mean(axis=2)
            for it in (goal[rows], goal[rows[::-1]])
        )
        np.fill_diagonal(real, 0)
        first, second = columns[list(divmod((real - by_chance).argmax(), len(columns)))]
        if (real - by_chance).max() >= BEYOND_CHANCE:
            misses = operation(sample.values[first], sample.values[second]) - goal
            words = f"{sample.names[first]} {sign} {sample.names[second]}"
            return Formula([first, second], words, float(np.mean(np.abs(misses) <= tolerance)))
    return None


def weighted_sum(
    sample: Sample, goal: Floats, columns: Numbers, rows: Numbers, *, of_logs: bool
) -> Formula | None:
    """A sum with weights that a person would choose. Of logarithms, it is a product."""
    table, goal = sample.values[np.ix_(columns, rows)], goal[rows]
    if of_logs:
        table, goal = np.log(table), np.log(goal)
    if not np.isfinite(goal).all():
        return None
    table, tolerance = np.where(np.isfinite(table), table, 0), EXACT * spread(goal)
    weights, left = fit_most(table, goal)
    is_term = np.abs(weights) * table.std(axis=1) > tolerance
    if np.mean(np.abs(left) <= tolerance) < KEPT or is_term.sum() < 2:
        return None
    weights, left = fit_most(table := table[is_term], goal)
    allowed = max(2 * np.quantile(np.abs(left), KEPT), 1e-4 * tolerance)
    round_ones = np.array([float(f"{weight:.2g}") for weight in weights])
    for plain in round_ones, np.sign(weights) * np.abs(weights).mean():
        misses = goal - plain @ table
        misses = np.abs(misses - np.median(misses))
        if np.quantile(misses, KEPT) <= min(allowed, tolerance):
            names = [sample.names[at] for at in columns[is_term]]
            words = spelt(names, plain, of_logs=of_logs)
            return Formula(list(columns[is_term]), words, float(np.mean(misses <= tolerance)))
    return None


def spelt(names: Sequence[str], weights: Floats, *, of_logs: bool) -> str:
    up, down, start = (TIMES, "/", "1") if of_logs else ("+", "-", "0")
    words = start
    for name, weight in sorted(zip(names, weights, strict=True), key=lambda term: term[1] < 0):
        size = f"{abs(weight):.3g}"
        term = name if size == "1" else f"{name}^{size}" if of_logs else f"{size} {TIMES} {name}"
        words += f" {up if weight > 0 else down} {term}"
    return words.removeprefix(f"{start} {up} ")
