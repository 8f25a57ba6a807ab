"""Trying sets of columns within the training rows, so that the validation rows choose nothing."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from glasswood.analysis import calibrating
from glasswood.analysis.case import Case
from glasswood.analysis.simplifying.casts import Cast, Check
from glasswood.data.splitting.design import Design
from glasswood.data.splitting.inner import inner_split
from glasswood.data.splitting.splitter import Split
from glasswood.errors import InputError
from glasswood.models.learner import Learner
from glasswood.models.narrowing import narrowed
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

    splits: list[Split]
    full: Cast

    @classmethod
    def of(cls, case: Case, design: Design) -> Self:
        """Out of bag, unless those rows share periods or groups with the bag."""
        if calibrating.is_out_of_bag(case.fitted):
            rows = case.training.rows
            split = Split(rows, rows.take(np.arange(1)), "")  # a Case wants a validation row
            learner = quickened(case, n_times=2)  # since only a third of the trees judge a row
            return cls.on(case, learner, [split], is_out_of_bag=True)
        return cls.on(case, quickened(case), inner_splits(case, design, N_SPLITS))

    @classmethod
    def on(
        cls, case: Case, learner: Learner, splits: list[Split], *, is_out_of_bag: bool = False
    ) -> Self:
        """The rows that meet the condition are found now, as it may name a column that will go."""
        usable, checks = [], []
        for split in splits:
            inner = replace(Case.of(learner, split), condition=case.condition)
            part = inner.training if is_out_of_bag else inner.validation
            if len(rows := inner.pick(part, MOST_CHECKED // len(splits), fewest=0)) > 1:
                usable.append(split)
                checks.append(Check(inner, rows, is_out_of_bag))
        if sum(len(check.rows) for check in checks) < FEWEST_CHECKED:
            raise InputError(
                f"Too few training rows{case.scope} can be held out to choose columns by. "
                f"{'Widen where' if case.scope else 'Add rows'}."
            )
        return cls(usable, Cast(checks))

    @property
    def method(self) -> str:
        if self.full.checks[0].is_out_of_bag:
            return "out of bag"
        return f"on {counted(len(self.splits), 'window' if self.full.case.time else 'fold')}"

    def with_only(self, columns: Iterable[Collection[str]], **settings: int) -> Cast:
        """Takes the columns for each split."""
        whole, checks = self.full.case, []
        for check, split, kept in zip(self.full.checks, self.splits, columns, strict=False):
            learner = narrowed(whole.learner, whole.schema, kept, **settings)
            checks.append(check._replace(case=Case.of(learner, split)))
        return Cast(checks)


def quickened(case: Case, n_times: int = 1) -> Learner:
    forest, n_rows = case.learner.forest, case.training.rows.size
    settings = {
        "n_estimators": n_times * min(max(forest["n_estimators"], FEWEST_TREES), MOST_TREES),
        "min_samples_leaf": case.fitted.leaf_size,
    }
    if n_rows > MOST_DRAWN and forest.get("max_samples") is None:
        settings["max_samples"] = MOST_DRAWN / n_rows
    return replace(case.learner, forest=forest | settings)


def inner_splits(case: Case, design: Design, count: int) -> list[Split]:
    """Folds, or windows like the validation period; or a shorter one, if those have no room."""
    rows = case.training.rows
    if splits := list(design.repeats(rows, count)):
        return splits
    learnt, held_out = inner_split(rows, design.length, rows.size, design.splitter.seed)
    split = Split(rows.take(learnt), rows.take(held_out), "")
    return [split] if split.is_usable else []
