"""Rows that share one value of the target for a reason of their own: a cap, or a closed shop."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from glasswood.analysis.case import Case
from glasswood.analysis.codes import Floats, codes_of
from glasswood.analysis.metrics import r_squared
from glasswood.analysis.phrases import series
from glasswood.analysis.trust.advice import placeholder_option
from glasswood.analysis.trust.finding import Finding
from glasswood.analysis.trust.oddities import costs
from glasswood.analysis.trust.oddities.placeholders import in_the_target
from glasswood.analysis.trust.oddities.survey import Counts, share_of_rows, survey, target_counts
from glasswood.data.encoding.columns import DateColumn
from glasswood.forest.screening import MANY_LEVELS
from glasswood.wording import as_typed

FEWEST_ROWS, LEAST_SHARE = 10, 0.005
FEWEST_VALUES = 20
"""A target with fewer is a scale of grades or a small count, where heaps are natural."""

NEIGHBOURS, TOWERING = 10, 4
"""A cap has this many times the rows of any of the values just below it."""

PURE, BY_CHANCE = 0.99, 1e-6
LEAST_EXPLAINED = 0.25
APART = 5
"""Zeros are a kind of their own if the other rows' median is this many quartile ranges away."""


class Cause(NamedTuple):
    share: float  # of the rows, whose zeros it explains
    column: str
    values: str


def capped_target(case: Case) -> Iterator[Finding]:
    if case.target.classes is not None:
        return
    name, counts = case.target.name, target_counts(case)
    cap, size = float(counts.distinct[-1]), counts.sizes[-1]
    if not is_heap(counts, cap) or cap in (0, *in_the_target(case)):
        return
    if size > TOWERING * counts.sizes[-1 - NEIGHBOURS : -1].max():
        score, cost = costs.on_the_rest(case, costs.judged_values(case) == cap)
        yield Finding(
            "capped-target",
            (name,),
            f"{name} looks capped: {share_of_rows(case, size / len(counts.codes))} have exactly "
            f"its highest value, {as_typed(cap)}. Predictions near it will be too low.{score}",
            'Get the real values, or read high predictions as "at least". To leave the capped '
            f"rows out, pass {placeholder_option(cap, [name])}.",
            cost,
        )


def zeros(case: Case) -> Iterator[Finding]:
    if case.target.classes is not None or not is_heap(counts := target_counts(case), 0):
        return
    name, is_zero = case.target.name, counts.codes == 0
    leave_out = f"To leave out every row where it is 0, pass {placeholder_option(0, [name])}."
    low, middle, high = np.quantile(case.usual.targets[~is_zero], [0.25, 0.5, 0.75])
    if cause := max(causes(case), default=None, key=lambda it: it.share):
        score, cost = without_zeros(case)
        easy = share_of_rows(case, cause.share)
        sentence = f"{name} is 0 when {cause.column} is {cause.values}, so {easy} need no model."
        step = f"Judge the {case.noun} by the other rows. {leave_out}"
        yield Finding("structural-zeros", (cause.column, name), sentence + score, step, cost)
    elif abs(middle) > APART * (high - low):
        score, cost = costs.refitted_without(case, 0)
        sentence = (
            f"{name} is 0 in {share_of_rows(case, float(is_zero.mean()))}, far from its usual "
            "values, and no flag or category says when."
        )
        step = f"Find out whether 0 means unknown, or another kind of row. {leave_out}"
        yield Finding("unexplained-zeros", (name,), sentence + score, step, cost)


def is_heap(counts: Counts, value: float) -> bool:
    size = counts.sizes[counts.distinct == value].sum()
    return len(counts.distinct) >= FEWEST_VALUES and size >= max(
        FEWEST_ROWS, LEAST_SHARE * len(counts.codes)
    )


def causes(case: Case) -> Iterator[Cause]:
    """The columns with values on which the target is as good as always 0, the simplest first."""
    rows = survey(case).rows
    is_zero = case.usual.targets[rows] == 0
    for name, codes in groupings(case):
        _, firsts, slots = np.unique(codes, return_index=True, return_inverse=True)
        sizes, hits = np.bincount(slots), np.bincount(slots, is_zero)
        is_certain = (hits >= PURE * sizes) & (is_zero.mean() ** sizes < BY_CHANCE)
        if (n_explained := hits[is_certain].sum()) > LEAST_EXPLAINED * is_zero.sum():
            values = case.usual.frame[name].gather(rows[firsts[is_certain]])
            if isinstance(case.schema.column(name), DateColumn):
                values = values.dt.strftime("a %A")
            yield Cause(n_explained / len(rows), name, series(map(as_typed, values), "or", most=4))


def groupings(case: Case) -> Iterator[tuple[str, Floats]]:
    """Columns of few values, and the weekdays of dates."""
    rows, columns = survey(case)
    for name, counts in sorted(columns.items(), key=lambda it: len(it[1].distinct)):
        if len(counts.distinct) <= MANY_LEVELS:
            yield name, counts.codes
    for column in case.schema.columns:
        if isinstance(column, DateColumn) and "weekday" in column.parts:
            yield column.name, codes_of(case, column.name, rows, column.parts.index("weekday"))


def without_zeros(case: Case) -> tuple[str, float | None]:
    """R² is what such rows flatter most, since they widen the spread that it is measured by."""
    is_zero, whole = costs.judged_values(case) == 0, costs.as_it_stands(case)
    sentence, cost = costs.on_the_rest(case, is_zero)
    if cost is not None:
        rest, everything = (r_squared(*it[1:3]) for it in (whole.where(~is_zero), whole))
        if rest and everything:
            sentence += f" R² is {rest.value:z.3f}, against {everything.value:z.3f}."
    return sentence, cost
