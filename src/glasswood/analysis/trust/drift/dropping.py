"""Whether a model does better on later rows without a column that drifts."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from glasswood.analysis.case import Case
from glasswood.analysis.judging import Gap, Judged
from glasswood.analysis.trust.drift.survey import NO, Survey
from glasswood.analysis.verdicts import MARGIN
from glasswood.data.splitting.inner import inner_split
from glasswood.models.learner import Part
from glasswood.progress import tracked

MOST_COLUMNS = 4
MOST_ROWS, MOST_JUDGED, MOST_TREES = 20_000, 5_000, 20
N_WINDOWS, FEWEST_ROWS = 2, 50
WORTH_DROPPING = 0.02


class Trial(NamedTuple):
    """The same rows, predicted by a refit with every column and by one without each."""

    whole: Judged
    without: dict[str, Judged]

    @classmethod
    def run(
        cls,
        case: Case,
        names: Sequence[str],
        learnt: NDArray[np.int64],
        part: Part,
        checked: NDArray[np.int64],
    ) -> Self:
        features, sets = part.features[checked], [(), *((name,) for name in names)]
        first, *others = (
            case.refit(learnt, without=it, most_trees=MOST_TREES).predict(features)
            for it in tracked(sets, len(sets), "Refitting")
        )
        whole = Judged.of(part, checked, first)
        without = [whole._replace(predicted=it) for it in others]
        return cls(whole, dict(zip(names, without, strict=True)))


def change(trials: Sequence[Trial], name: str) -> Gap:
    """In the error, as a share of it, when the column is dropped."""
    whole = Judged.pooled([it.whole for it in trials])
    without = Judged.pooled([it.without[name] for it in trials])
    each_row = np.arange(len(whole.actual))
    value, error = Gap.of(without.loss.less(whole.loss), whole.clusters, each_row)
    unit = whole.loss.value or without.loss.value or 1
    return Gap(value / unit, None if error is None else error / unit)


def on_validation(case: Case, names: Sequence[str]) -> dict[str, Gap]:
    if not names:
        return {}
    learnt = case.some_of(case.training.rows, MOST_ROWS)
    checked = case.some_of(case.validation.rows, MOST_JUDGED)
    trial = Trial.run(case, names, learnt, case.validation, checked)
    return {name: change([trial], name) for name in names}


def better_dropped(case: Case, names: Sequence[str]) -> dict[str, Gap]:
    """Those whose loss helps in every window within the training rows, and clearly overall."""
    trials = []
    for learnt, checked in windows(case) if names else ():
        trials.append(Trial.run(case, names, learnt, case.training, checked))
        if not (names := [name for name in names if change(trials[-1:], name).value < 0]):
            return {}
    changes = {name: change(trials, name) for name in names} if trials else {}
    return {
        name: gap
        for name, gap in changes.items()
        if gap.value < -WORTH_DROPPING and not gap.could_be_chance(MARGIN)
    }


def windows(case: Case) -> Iterator[tuple[NDArray[np.int64], NDArray[np.int64]]]:
    """Training rows to learn from and later ones to check on, the latest first."""
    rows = case.training.rows
    numbers = case.some_of(rows, MOST_ROWS)
    for _ in range(N_WINDOWS if case.time else 0):
        some, finder = rows.take(numbers), case.learner.finder
        learnt, checked = inner_split(some, finder.horizon, MOST_ROWS, finder.seed)
        if len(learnt) < FEWEST_ROWS or len(checked) < FEWEST_ROWS // 5:
            return
        yield numbers[learnt], numbers[checked]
        numbers = numbers[learnt]


def worth_trying(survey: Survey) -> list[str]:
    """The worst few that the model may read, unless one is all that it has."""
    case, idle = survey.case, survey.case.probe.predictor.idle
    spans = case.schema.features_of
    names = [name for name, verdict in survey.verdicts.items() if verdict != NO]
    names = [name for name in names if spans[name].start not in idle and name not in survey.history]
    return names[:MOST_COLUMNS] if len(spans) > 1 else []
