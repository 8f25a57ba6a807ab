"""Columns that only name or number the rows."""

from collections.abc import Iterator

import numpy as np

from glasswood.analysis.case import Case, remembered
from glasswood.analysis.trust.advice import option
from glasswood.analysis.trust.finding import Finding
from glasswood.analysis.trust.oddities import costs
from glasswood.analysis.trust.oddities.survey import Counts, survey
from glasswood.data.encoding.columns import CategoryColumn
from glasswood.wording import as_growth

FEWEST_ROWS = 30
MOSTLY_DISTINCT = 0.85
TIES_PER_STEP = 1 / 6
"""Among measurements, two rows are equal half as often as they differ by 1. Ids avoid ties."""

MOST_TRIED = 3


@remembered
def ids_of(case: Case) -> list[str]:
    return [name for name, counts in survey(case).columns.items() if is_id(case, name, counts)]


def is_id(case: Case, name: str, counts: Counts) -> bool:
    codes, distinct, sizes = counts
    if len(distinct) < max(FEWEST_ROWS, MOSTLY_DISTINCT * len(codes)):
        return False
    if isinstance(case.schema.column(name), CategoryColumn):
        return True
    if (distinct % 1).any():
        return False
    n_steps = np.count_nonzero(distinct[1:] == distinct[:-1] + 1)
    return bool(n_steps >= FEWEST_ROWS and (sizes - 1).sum() < TIES_PER_STEP * n_steps)


def id_columns(case: Case) -> Iterator[Finding]:
    for number, name in enumerate(ids_of(case)):
        found = f"{name} looks like an id: nearly every row has a value of its own."
        drop = f"Leave it out with {option('drop', name)}."
        effect, cost = effect_of(case, name, may_refit=number < MOST_TRIED)
        if cost != 0:
            drop += f" If it counts time, test on the latest rows with {option('time', name)}."
        yield Finding("id-column", (name,), f"{found} {effect}", drop, cost)


def effect_of(case: Case, name: str, *, may_refit: bool) -> tuple[str, float | None]:
    """Shuffling misses the harm of an id whose later values are all new, but a refit shows it."""
    if may_refit and case.has_training and not is_idle(case, name):
        everything, rows = np.ones(case.training.rows.size, bool), costs.judged_rows(case)
        kept, dropped = (costs.trial(case, everything, rows, it) for it in ([], [name]))
        if kept and dropped and costs.differ(kept, dropped, kept.clusters):
            cost = costs.cost_of(kept, dropped)
            if dropped.loss.value < kept.loss.value:
                return f"It misleads: the error is {as_growth(cost)} higher with it.", cost
            return (
                f"Yet the error is {as_growth(cost)} higher without it, so it stands for something "
                "else, such as when or where the row was recorded."
            ), cost
    elif costs.is_relied_on(case, [name]):
        return f"Yet the {case.noun} relies on it.", None
    return f"It makes no clear difference to the {case.noun}.", 0.0


def is_idle(case: Case, name: str) -> bool:
    return case.schema.features_of[name].start in case.probe.predictor.idle
