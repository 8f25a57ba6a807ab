"""Analyses that refit many times, on a sample and a few trees, so that a report stays quick."""

from dataclasses import replace
from typing import TypeVar

from glasswood.analysis.backtest import backtest
from glasswood.analysis.case import Case
from glasswood.analysis.simplify import simplify
from glasswood.data.rows import Rows
from glasswood.data.splitting.design import Design
from glasswood.models.learner import Learner
from glasswood.results.redundancy import Simplification
from glasswood.results.result import Result
from glasswood.wording import counted

TREES, WINDOWS = 16, 3
ROWS_BACK_TESTED, ROWS_SIMPLIFIED = 20_000, 3_000

Answer = TypeVar("Answer", bound=Result)


def quick_backtest(case: Case, design: Design) -> Result:
    rows = thinned(case, design.open_rows, ROWS_BACK_TESTED)
    result = backtest(case, replace(design, open_rows=rows), WINDOWS, None, quick_learner(case))
    return owning_up(result, case, rows, design.open_rows)


def quick_simplification(case: Case, design: Design) -> Simplification:
    training, validation, _ = design.holdout
    split = design.holdout._replace(
        training=thinned(case, training, ROWS_SIMPLIFIED),
        validation=thinned(case, validation, ROWS_SIMPLIFIED),
    )
    small = Case.of(quick_learner(case), split)
    _, result = simplify(small, design, (), 0.01)
    return owning_up(result, case, split.training, training)


def quick_learner(case: Case) -> Learner:
    forest = case.learner.forest
    quick = {"n_estimators": min(TREES, case.forest.n_trees), "max_samples": None}
    return replace(
        case.learner, forest=forest | quick | {"min_samples_leaf": case.fitted.leaf_size}
    )


def thinned(case: Case, rows: Rows, most: int) -> Rows:
    """History features are made from the other rows, so those must all stay."""
    return rows if case.learner.history else rows.take(case.sample(rows.size, most))


def owning_up(result: Answer, case: Case, used: Rows, whole: Rows) -> Answer:
    sample = f" and {used.size:,} of the {whole.size:,} rows" * (used.size < whole.size)
    note = (
        f"For speed, this uses forests of {counted(min(TREES, case.forest.n_trees), 'tree')}"
        f"{sample}, so its errors can be larger than the model's own."
    )
    return replace(result, notes=(note, *result.notes))
