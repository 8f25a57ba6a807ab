"""Trying sets of columns within the training rows, so that the validation rows choose nothing."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from glasswood.analysis import calibrating
from glasswood.analysis.adopted import AdoptedCase
from glasswood.analysis.case import Case
from glasswood.analysis.simplify.casts import Cast, Check
from glasswood.data.splitting.design import Design
from glasswood.data.splitting.inner import inner_split
from glasswood.data.splitting.splitter import Split
from glasswood.errors import InputError
from glasswood.models.learner import Learner
from glasswood.wording import counted

N_SPLITS = 3
FEWEST_TREES, MOST_TREES = 30, 50
"""With too few, the luck of the trees would hide what a column is worth."""

MOST_DRAWN = 30_000
"""Rows for each tree. The table itself is not thinned, which would change history features."""

MOST_CHECKED, FEWEST_CHECKED = 30_000, 10


@dataclass(frozen=True, eq=False)
class Audition:
    """Every set of columns gets the same rows and the same seed, so that errors can be paired."""

    full: Cast

    @classmethod
    def of(cls, case: Case, design: Design | None) -> Self:
        """Out of bag, unless those rows share periods or groups with the bag."""
        if isinstance(case, AdoptedCase):
            return cls.on(case, list(case.folds(N_SPLITS, MOST_DRAWN)))
        assert design is not None
        if calibrating.is_out_of_bag(case.fitted):
            rows = case.training.rows
            split = Split(rows, rows.take(np.arange(1)), "")  # a Case wants a validation row
            learner = quickened(case, n_times=2)  # since only a third of the trees judge a row
            return cls.on(case, [Case.of(learner, split)], is_out_of_bag=True)
        return cls.on(case, inner_cases(quickened(case), case, design, N_SPLITS))

    @classmethod
    def on(cls, case: Case, inner: Sequence[Case], *, is_out_of_bag: bool = False) -> Self:
        """The rows that meet the condition are found now, as it may name a column that will go."""
        checks = []
        for it in (replace(it, condition=case.condition) for it in inner):
            part = it.training if is_out_of_bag else it.validation
            if len(rows := it.pick(part, MOST_CHECKED // len(inner), fewest=0)) > 1:
                checks.append(Check(it, rows, is_out_of_bag))
        if sum(len(check.rows) for check in checks) < FEWEST_CHECKED:
            raise InputError(
                f"Too few training rows{case.scope} can be held out to choose columns by. "
                f"{'Widen where' if case.scope else 'Add rows'}."
            )
        return cls(Cast(checks))

    @property
    def method(self) -> str:
        if self.full.checks[0].is_out_of_bag:
            return "out of bag"
        return f"on {counted(len(self.full.checks), 'window' if self.full.case.time else 'fold')}"

    def with_only(self, columns: Iterable[Collection[str]], **settings: int) -> Cast:
        """Takes the columns for each split."""
        pairs = zip(self.full.checks, columns, strict=False)
        return Cast([it._replace(case=it.case.with_only(kept, **settings)) for it, kept in pairs])


def quickened(case: Case, n_times: int = 1) -> Learner:
    forest, n_rows = case.learner.forest, case.training.rows.size
    settings = {
        "n_estimators": n_times * min(max(forest["n_estimators"], FEWEST_TREES), MOST_TREES),
        "min_samples_leaf": case.fitted.leaf_size,
    }
    if n_rows > MOST_DRAWN and forest.get("max_samples") is None:
        settings["max_samples"] = MOST_DRAWN / n_rows
    return replace(case.learner, forest=forest | settings, streams=False)


def inner_cases(learner: Learner, case: Case, design: Design, count: int) -> list[Case]:
    """Folds, or windows like the validation period; or a shorter one, if those have no room."""
    rows = case.training.rows
    if splits := list(design.repeats(rows, count)):
        return [Case.of(learner, split) for split in splits]
    learnt, held_out = inner_split(rows, design.length, rows.size, design.splitter.seed)
    split = Split(rows.take(learnt), rows.take(held_out), "")
    return [Case.of(learner, split)] if split.is_usable else []
