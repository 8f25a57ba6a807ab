"""A model's error on rows that it learned from, on others like them, and on the validation rows."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from glasswood.analysis.case import Case, remembered
from glasswood.analysis.judging import MOST_JUDGED, Judged, judge
from glasswood.analysis.score import MOST_TRAINING_ROWS, on_training_rows
from glasswood.data.splitting.inner import inner_split
from glasswood.models.learner import FOREST
from glasswood.models.model import Predictor

OUT_OF_BAG, HELD_BACK = "out-of-bag", "held back from a refit"
FEWEST_UNSEEN = 5


class Unseen(NamedTuple):
    """Training rows, predicted by trees or by a refit that did not learn from them."""

    name: str
    judged: Judged
    rows: NDArray[np.int64]
    predictor: Predictor


class Errors(NamedTuple):
    training: Judged
    unseen: Unseen | None
    validation: Judged
    validation_rows: NDArray[np.int64]


@remembered
def errors_of(case: Case) -> Errors:
    """The same figures as `score` gives."""
    sets, unseen = on_training_rows(case), None
    if OUT_OF_BAG in sets and len(sets[OUT_OF_BAG].actual) >= FEWEST_UNSEEN:
        rows = case.some_of(case.training.rows, MOST_TRAINING_ROWS)
        unseen = Unseen(OUT_OF_BAG, sets[OUT_OF_BAG], rows, case.probe.predictor)
    else:
        with suppress(ValueError):  # another's model may not fit again, or not on these rows
            unseen = held_back(case)
    rows = case.some_of(case.validation.rows, MOST_JUDGED)
    return Errors(sets["training"], unseen, judge(case, [FOREST])[FOREST], rows)


def held_back(case: Case) -> Unseen | None:
    """At random, and not by date, as out-of-bag rows are."""
    rows = case.training.rows
    learnt, checked = inner_split(rows._replace(ticks=None), None, rows.size, case.subject.seed)
    if len(checked := checked[:MOST_TRAINING_ROWS]) < FEWEST_UNSEEN:
        return None
    predictor = case.refit(learnt)
    predicted = predictor.predict(case.training.features[checked])
    return Unseen(HELD_BACK, Judged.of(case.training, checked, predicted), checked, predictor)
