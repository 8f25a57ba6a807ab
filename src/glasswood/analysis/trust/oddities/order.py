"""A table whose order says something about the target."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glasswood.analysis.case import Case
from glasswood.analysis.codes import Floats, Numbers, codes_of
from glasswood.analysis.trust.finding import Finding
from glasswood.analysis.trust.oddities.advice import option
from glasswood.analysis.trust.oddities.survey import survey
from glasswood.analysis.verdicts import date_column

MOST_PAIRS, FEWEST_PAIRS = 2_000, 30
STRONG, BEYOND_COLUMNS = 0.4, 0.3
"""Correlations: of neighbours' targets, and of how they differ from one's prediction."""

MARGIN = 4
IN_ORDER = 0.95


def row_order(case: Case) -> Iterator[Finding]:
    if not case.is_split_at_random or case.training.rows.size <= FEWEST_PAIRS:
        return
    rows, targets = case.sample(case.training.rows.size - 1, MOST_PAIRS), case.training.targets
    alike = correlation(case, targets[rows], targets[rows + 1])
    if alike < max(STRONG, MARGIN / np.sqrt(len(rows))):
        return
    name = case.target.name
    found = f"Neighbouring rows have much the same {name} (correlation {alike:.2f})"
    if (dated := date_column(case)) and is_in_order(codes_of(case, dated, rows)):
        yield Finding(
            "row-order",
            (dated,),
            f"{found}, and the table is in order of {dated}. Rows were held out at random, so the "
            "score is for filling gaps between known days, not for the future.",
            f"Test on the latest rows with {option('time', dated)}.",
            None,
        )
    elif not is_sorted_by_a_column(case) and tells_more(case, rows):
        yield Finding(
            "row-order",
            (),
            f"{found}, so the table is sorted or comes in batches. That is no leak: the forest "
            "never sees the order. But if it is the order of time, a random split flatters.",
            "If the rows were sorted afterwards, do nothing. If not, name the date with time= "
            "(--time), or the batch with group= (--group).",
            None,
        )


def disagreement(case: Case, one: NDArray[Any], other: NDArray[Any]) -> Floats:
    if case.target.classes is not None:
        return np.asarray(one != other, np.float64)
    return np.asarray(np.square((one - other) / (np.ptp(case.usual.targets) or 1)))


def correlation(case: Case, one: NDArray[Any], other: NDArray[Any]) -> float:
    """How much less these pairs disagree than pairs at random do. For classes it is kappa."""
    by_chance = disagreement(case, one, case.random().permutation(other)).mean()
    return float(1 - disagreement(case, one, other).mean() / by_chance) if by_chance else 0.0


def is_in_order(codes: Floats) -> bool:
    steps = np.sign(np.diff(codes[np.isfinite(codes)]))
    return bool(abs(steps.sum()) > (2 * IN_ORDER - 1) * np.count_nonzero(steps))


def is_sorted_by_a_column(case: Case) -> bool:
    """Then the model knows all that the order does."""
    columns = survey(case).columns.values()
    return any(len(it.distinct) > FEWEST_PAIRS and is_in_order(it.codes) for it in columns)


def tells_more(case: Case, rows: Numbers) -> bool:
    """Whether the next row's target would mend predictions."""
    predicted, targets = case.predict_out_of_bag(rows), case.training.targets

    def misses(actual: NDArray[Any]) -> Floats:
        if case.target.classes is not None:
            actual = np.eye(case.target.n_outputs)[actual]
        return np.asarray(
            np.nan_to_num(predicted - actual.reshape(len(rows), -1)) / np.ptp(targets)
        )

    own, next_rows = misses(targets[rows]), misses(targets[rows + 1])
    least = max(BEYOND_COLUMNS, MARGIN / np.sqrt(len(rows)))
    return bool(np.vdot(own, next_rows) > least * np.linalg.norm(own) * np.linalg.norm(next_rows))
