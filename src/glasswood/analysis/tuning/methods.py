"""Which of the training rows a candidate learns from, and which it is checked on."""

import math
from dataclasses import replace
from typing import Literal, TypeAlias, get_args

import numpy as np

from glasswood.analysis.case import Case
from glasswood.analysis.tuning.benches import Bench
from glasswood.analysis.tuning.race import FEWEST_TREES, Budget
from glasswood.analysis.tuning.space import Space
from glasswood.data.rows import Rows
from glasswood.data.splitting.design import Design
from glasswood.errors import InputError, check_count
from glasswood.estimators.parameters import check_choice

Method: TypeAlias = Literal["out-of-bag", "cross-validation", "back-test"]
OUT_OF_BAG, FOLDS, BACK_TEST = get_args(Method)

N_SPLITS = {OUT_OF_BAG: 1, FOLDS: 5, BACK_TEST: 3}
MOST_CHECKED, MOST_CHECKED_CELLS = 50_000, 200_000
PROBE_ROWS, PROBE_CELLS = 10_000, 500_000
FEWEST_ROWS = 1_000
FEWEST_LOOKS = 12
"""The table is thinned until the time would allow this many first looks."""


def honest_method(case: Case) -> str:
    """Out-of-bag rows share their periods with the bag, and their groups if rows are counted."""
    if case.time:
        return str(BACK_TEST)
    forest = case.learner.forest
    sees_all = not forest.get("bootstrap", True) and forest.get("max_samples") is None
    return str(FOLDS if case.learner.data.group or sees_all else OUT_OF_BAG)


def check_method(case: Case, by: str | None, windows: int | None) -> tuple[str, int]:
    """The method, and its number of splits."""
    method = honest_method(case) if by is None else check_choice("by", by, N_SPLITS)
    if method == BACK_TEST and not case.time:
        raise InputError("A back-test needs a time column. Make the Study with time=.")
    if windows is None:
        return method, N_SPLITS[method]
    if method == OUT_OF_BAG and by is not None:
        raise InputError("Out-of-bag error takes no windows. Leave out by= or windows=.")
    method = FOLDS if method == OUT_OF_BAG else method
    return method, check_count("windows", windows, least=1 if method == BACK_TEST else 2)


def affordable_rows(case: Case, budget: Budget, n_splits: int) -> Rows:
    """The training rows, or a sample of them, since a fit cannot be stopped once it has begun."""
    rows, n_features = case.training.rows, case.training.features.shape[1]
    n_probed = max(FEWEST_ROWS, min(PROBE_ROWS, PROBE_CELLS // n_features))
    if budget.seconds == math.inf or rows.size <= n_probed:
        return rows
    probed = thinned(case, rows, n_probed)
    if np.ptp(probed.targets) == 0:
        return rows
    bench = Bench.out_of_bag(case.learner.fit(probed), np.arange(1))
    present = Space.around(case.fitted, rows.size, needs_unseen_rows=False).present
    start = budget.spent
    bench.misses(present, FEWEST_TREES, batch=0)
    seconds_a_row = (budget.spent - start) * n_splits / n_probed or 1e-12
    return thinned(case, rows, max(n_probed, int(budget.left / FEWEST_LOOKS / seconds_a_row)))


def thinned(case: Case, rows: Rows, most: int) -> Rows:
    if rows.size <= most:
        return rows
    is_kept = np.zeros(rows.size, np.bool_)
    is_kept[case.some_of(rows, most)] = True
    return rows.where(is_kept)


def benches_for(case: Case, design: Design, rows: Rows, method: str, n_splits: int) -> list[Bench]:
    most = max(1, min(MOST_CHECKED, MOST_CHECKED_CELLS // case.target.n_outputs) // n_splits)
    learner = replace(case.learner, streams=False)
    if method == OUT_OF_BAG:
        is_same = rows is case.training.rows and not rows.portion
        fitted = case.fitted if is_same else learner.fit(rows)
        return [Bench.out_of_bag(fitted, case.some_of(rows, most))]
    folds = design.splitter.folds(rows, n_splits)
    splits = design.repeats(rows, n_splits) if method == BACK_TEST else folds
    benches = [
        Bench.held_out(learner.fit(split.training), thinned(case, split.validation, most))
        for split in splits
        if split.is_usable
    ]
    if not benches:
        remedy = "Shorten the horizon" if method == BACK_TEST else "Add rows"
        raise InputError(f"The training rows are too few for a {method}. {remedy}, or change by=.")
    return benches
