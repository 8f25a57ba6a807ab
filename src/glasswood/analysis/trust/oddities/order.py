"""An order of the rows, in the file or in time, that a random split takes no heed of."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glasswood.analysis.case import Case
from glasswood.analysis.codes import Floats, Numbers, codes_of
from glasswood.analysis.trust.advice import option
from glasswood.analysis.trust.finding import Finding
from glasswood.analysis.trust.oddities import costs
from glasswood.analysis.trust.oddities.survey import survey
from glasswood.analysis.verdicts import date_column
from glasswood.data.splitting.splitter import HELD_OUT
from glasswood.wording import percent

MOST_PAIRS, FEWEST_PAIRS = 2_000, 30
STRONG, BEYOND_COLUMNS = 0.4, 0.3
"""Correlations: of neighbours' targets, and of how they differ from one's prediction."""

MARGIN = 4
IN_ORDER = 0.95


def undeclared_time(case: Case) -> Iterator[Finding]:
    """The latest rows are predicted from earlier ones alone, and from as many of any date."""
    if not case.is_split_at_random or (name := date_column(case)) is None:
        return
    rows, at = costs.judged_rows(case), case.schema.features_of[name].start
    dates = case.training.features[:, at]
    cutoff = np.nanquantile(dates, 1 - HELD_OUT)
    is_earlier, later = dates <= cutoff, rows[case.validation.features[rows, at] > cutoff]
    ahead = costs.trial(case, is_earlier, later)
    amid = costs.trial(case, case.random().permutation(is_earlier), later)
    if ahead and amid and costs.is_far_worse(ahead, amid, ahead.clusters):
        yield Finding(
            "undeclared-time",
            (name,),
            f"Rows were held out at random, but later values of {name} are harder to predict from "
            f"earlier ones. In a smaller trial on the latest {percent(HELD_OUT)}, "
            f"{costs.contrast(case, ahead, amid)} when other rows of that period are known.",
            f"If it is the future that will be predicted, test on it with {option('time', name)}.",
            costs.cost_of(ahead, amid),
        )


def row_order(case: Case) -> Iterator[Finding]:
    if not case.is_split_at_random or case.training.rows.size <= FEWEST_PAIRS:
        return
    rows, targets = case.sample(case.training.rows.size - 1, MOST_PAIRS), case.training.targets
    alike = correlation(case, targets[rows], targets[rows + 1])
    is_strong = alike >= max(STRONG, MARGIN / np.sqrt(len(rows)))
    if is_strong and not is_sorted_by_a_column(case) and tells_more(case, rows):
        yield Finding(
            "row-order",
            (),
            f"Neighbouring rows have much the same {case.target.name} (correlation {alike:.2f}), "
            "so the table is sorted or comes in batches. That is no leak: the forest never sees "
            "the order. But if it is the order of time, a random split flatters the score.",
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
    rows, columns = survey(case)
    scales = [it.codes for it in columns.values() if len(it.distinct) > FEWEST_PAIRS]
    if name := date_column(case):
        scales.append(codes_of(case, name, rows))
    return any(map(is_in_order, scales))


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
