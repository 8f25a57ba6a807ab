"""The score without the suspects, and the warning that goes with the score that has them."""

from collections.abc import Collection, Sequence
from contextlib import suppress

import numpy as np

from glasswood.analysis.adopted import AdoptedCase
from glasswood.analysis.case import Case, remembered
from glasswood.analysis.judging import MOST_JUDGED, Judged
from glasswood.analysis.metrics import label_of, loss_name, measures
from glasswood.analysis.phrases import series
from glasswood.analysis.trust.advice import option
from glasswood.analysis.trust.leaks.leak import MOST_NAMED
from glasswood.analysis.trust.leaks.search import leaks, suspects
from glasswood.analysis.verdicts import feat
from glasswood.models.lacking import Lacking
from glasswood.wording import rounded

MOST_ROWS, MOST_TREES = 100_000, 40
"""Of a refit."""

ROWS_SWAPPED = 500


class Caveat:
    """Follows a model through the splits that it is scored on, and scores it without suspects."""

    def __init__(self, case: Case) -> None:
        self.case, self.splits = case, list[Judged]()
        self.names = suspects(leaks(case))
        if self.names and isinstance(case, AdoptedCase) and not reads(case, self.names):
            self.names = []

    def watch(self, split: Case) -> Case:
        if self.names and (judged := judge_without(split, self.names)):
            self.splits.append(judged)
        return split

    def words(self, metric: str | None = None) -> str:
        """To follow a headline. Unless splits were watched, it is about the validation rows."""
        if not self.names:
            return ""
        case, them = self.case, "it" if len(self.names) == 1 else "them"
        doubt = f" That may rest on a leak in {series(self.names, most=MOST_NAMED)}"
        if not (judged := Judged.pooled(self.splits) if self.splits else unaided(case)):
            return f"{doubt}: see leakage()."
        outcome = f"the {case.noun} {feat(case.target, judged, 'about ')}"
        if metric:
            every = measures(case.target, judged.actual, judged.predicted)
            found = every[metric] if metric != loss_name(case.target) else None
            value = rounded((found or judged.loss).value)
            outcome = f"the {case.noun}'s {label_of(metric)} is about {value}"
        return f"{doubt}: without {them}, {outcome}. {remedy(case, self.names)}"


def remedy(case: Case, names: Sequence[str]) -> str:
    """For columns that may or may not be known in time."""
    them, one = ("it", "it") if len(names) == 1 else ("them", "one")
    unless = f"or if {one} is known in advance, name it with known="
    if isinstance(case, AdoptedCase):
        return f"Fit the model without {them}, {unless}."
    return f"Leave {them} out with {option('drop', *names)}, {unless} (--known)."


@remembered
def unaided(case: Case) -> Judged | None:
    return judge_without(case, suspects(leaks(case)))


def judge_without(case: Case, names: Collection[str]) -> Judged | None:
    """None for a model that cannot be fitted again."""
    with suppress(Lacking):
        learnt = case.some_of(case.training.rows, MOST_ROWS)
        # Leaves that suit a leak are too small for the noise that is left without it.
        model = case.refit(learnt, without=names, most_trees=MOST_TREES, repilots=True)
        rows = case.some_of(case.validation.rows, MOST_JUDGED)
        return Judged.of(case.validation, rows, model.predict(case.validation.features[rows]))
    return None


def reads(case: Case, names: Collection[str]) -> bool:
    """A pipeline may be given columns that it ignores."""
    features = case.validation.features[case.some_of(case.validation.rows, ROWS_SWAPPED)]
    swapped = features.copy()
    for span in map(case.schema.features_of.get, names):
        swapped[:, span] = features[::-1, span]
    return not np.array_equal(case.predict(swapped), case.predict(features))
