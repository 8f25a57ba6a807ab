"""Cheap measures of what an oddity costs."""

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from glasswood.analysis.case import Case, remembered
from glasswood.analysis.codes import Floats, Numbers
from glasswood.analysis.importance.samples import dealt
from glasswood.analysis.importance.shuffling import Shuffles
from glasswood.analysis.judging import Gap, Judged
from glasswood.analysis.metrics import loss_label
from glasswood.analysis.trust.finding import cost_between
from glasswood.analysis.trust.oddities.survey import target_counts
from glasswood.models.lacking import Lacking
from glasswood.models.model import Predictor
from glasswood.wording import rounded

JUDGED_ROWS, SHUFFLED_ROWS = 10_000, 1_000
TRIAL_ROWS, TRIAL_TREES = 20_000, 16
FAR_WORSE = 1.1
MARGIN = 3
"""Standard errors."""


def judged_rows(case: Case) -> Numbers:
    return case.some_of(case.validation.rows, JUDGED_ROWS)


def judged_by(case: Case, model: Predictor, rows: Numbers) -> Judged:
    return Judged.of(case.validation, rows, model.predict(case.validation.features[rows]))


@remembered
def as_it_stands(case: Case) -> Judged:
    return judged_by(case, case.probe.predictor, judged_rows(case))


def judged_values(case: Case) -> Floats:
    return case.target.as_written(as_it_stands(case).actual).to_numpy()


def trial(
    case: Case, is_learnt: NDArray[np.bool_], judged: Numbers, without: Collection[str] = ()
) -> Judged | None:
    """A small model of some training rows, on some validation rows; if one can be fitted."""
    rows = np.flatnonzero(is_learnt)
    rows = rows[case.sample(len(rows), TRIAL_ROWS)]
    if not (len(rows) and len(judged) and np.ptp(case.training.targets[rows])):
        return None
    try:
        model = case.refit(rows, without=without, most_trees=TRIAL_TREES)
    except Lacking:
        return None
    return judged_by(case, model, judged)


def cost_of(one: Judged, other: Judged) -> float:
    return cost_between(one.loss.value, other.loss.value)


def differ(one: Judged, other: Judged, clusters: Numbers) -> bool:
    """Whether two models' errors on the same rows are further apart than chance would put them."""
    gap = Gap.of(one.loss.less(other.loss), clusters, np.arange(len(clusters)))
    return not gap.could_be_chance(MARGIN)


def is_far_worse(one: Judged, other: Judged, clusters: Numbers) -> bool:
    return one.loss.value > FAR_WORSE * other.loss.value and differ(one, other, clusters)


def contrast(case: Case, one: Judged, other: Judged) -> str:
    label = loss_label(case.target)
    return f"the {label} is {rounded(one.loss.value)}, against {rounded(other.loss.value)}"


def on_the_rest(case: Case, is_odd: NDArray[np.bool_]) -> tuple[str, float | None]:
    """A sentence to append, and the cost, of scoring without some of the `judged_rows`."""
    if is_odd.all() or not is_odd.any():
        return "", None
    whole = as_it_stands(case)
    others = whole.where(~is_odd)
    return f" On the other rows {contrast(case, others, whole)} on all.", cost_of(others, whole)


def refitted_without(case: Case, value: float) -> tuple[str, float | None]:
    """Likewise, of neither learning from nor scoring the rows with this value of the target."""
    if not case.has_training:
        return on_the_rest(case, judged_values(case) == value)
    rows, whole = judged_rows(case)[judged_values(case) != value], as_it_stands(case)
    if not (mended := trial(case, target_counts(case).codes != value, rows)):
        return "", None
    sentence = f" Fitted and tested without those rows, {contrast(case, mended, whole)} now."
    return sentence, cost_of(mended, whole)


def is_relied_on(case: Case, names: Collection[str]) -> bool:
    """Whether shuffling these columns together clearly makes the model worse."""
    if case.validation.rows.size < 2:
        return False
    features = np.r_[tuple(case.schema.features_of[name] for name in names)]
    shuffles = Shuffles(case.probe, case.target, dealt(case, case.validation, SHUFFLED_ROWS), 2)
    return bool(shuffles.of_sets([features]).are_clear[0])
