"""The rows that are searched for leaks, and what can be asked of them."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from glasswood.analysis.adopted import AdoptedCase
from glasswood.analysis.case import Case
from glasswood.analysis.likeness import column_values
from glasswood.analysis.runs import Numbers, Runs
from glasswood.analysis.trust.leaks.leak import Kind, Leak, Trace
from glasswood.analysis.trust.leaks.statistics import (
    FEWEST_ROWS,
    IN_STEP,
    KEPT,
    Flags,
    Floats,
    correlations,
    ranked,
)
from glasswood.data.encoding.columns import CategoryColumn, DateColumn, NumberColumn
from glasswood.data.target import FEW_WHOLE_NUMBERS
from glasswood.estimators.forests import RandomForestRegressor

ROWS, MOST_CELLS = (1_000, 8_000), 160_000
"""A wide table is sampled more thinly."""

ROWS_OF_EACH_CLASS = 50
TREES, LEAF_SIZE, MOST_FEATURES = 16, 3, 50


@dataclass(frozen=True, eq=False)
class Sample:
    """Some of the usual rows, shuffled, so that neighbours share only what they are sorted by."""

    case: Case
    rows: Numbers

    @classmethod
    def of(cls, case: Case) -> Self:
        targets, random = case.usual.targets, case.random()
        rows = case.sample(len(targets), int(np.clip(MOST_CELLS // len(case.schema.names), *ROWS)))
        if case.target.classes is not None and len(rows) < len(targets):
            wanted = ROWS_OF_EACH_CLASS * random.random(len(targets)) ** -1
            rows = np.union1d(rows, np.flatnonzero(wanted > np.bincount(targets)[targets]))
        return cls(case, random.permutation(rows))

    @cached_property
    def ordinary(self) -> Self:
        """Less a quantity's heap at nothing, as when a shop is closed, and then less repeats."""
        if self.has_few_outcomes:
            return self
        rest = self._without(self.is_nothing)
        return rest._without(rest.is_repeat)

    @property
    def size(self) -> int:
        return len(self.rows)

    @property
    def has_classes(self) -> bool:
        return self.case.target.classes is not None

    @cached_property
    def has_few_outcomes(self) -> bool:
        """Classes, or numbers that may stand for them."""
        return self.has_classes or len(np.unique(self.targets)) <= FEW_WHOLE_NUMBERS

    @cached_property
    def names(self) -> list[str]:
        return self.case.schema.names

    @cached_property
    def targets(self) -> NDArray[Any]:
        return self.case.usual.targets[self.rows]

    @cached_property
    def amounts(self) -> Floats:
        """The targets in their own units."""
        return self.case.target.in_own_units(self.targets).astype(np.float64)

    @cached_property
    def is_nothing(self) -> Flags:
        heap = self.targets == (0 if (self.targets == 0).sum() > 1 else self.targets.min())
        return np.asarray(heap & (heap.sum() > 1) & (not self.has_classes))

    @property
    def is_repeat(self) -> Flags:
        """Further rows of one sale or customer, by which any column would seem to know the target.

        They show in a column whose equal values have equal targets, though it is no copy of them.
        """
        order = self.values.argsort(kind="stable")
        values, targets = np.take_along_axis(self.values, order, 1), self.targets[order]
        is_tie = values[:, 1:] == values[:, :-1]
        is_again = is_tie & (targets[:, 1:] == targets[:, :-1])
        is_copy = np.abs(correlations(self.ranks, ranked(self.targets))) > IN_STEP
        marks = (is_again.sum(axis=1) > KEPT * is_tie.sum(axis=1)) & ~is_copy
        return np.isin(np.arange(self.size), order[:, 1:][is_again & marks[:, None]])

    @cached_property
    def values(self) -> Floats:
        """(columns, rows). A date is its elapsed time, and a level its number."""
        return column_values(self.case, self.rows)

    @cached_property
    def runs(self) -> Runs:
        return Runs.of(self.values)

    @cached_property
    def ranks(self) -> Floats:
        return np.where(np.isnan(self.values), np.nan, self.runs.ranks(self.runs.n_gaps))

    @cached_property
    def by_target(self) -> Numbers:
        return self.targets.argsort(kind="stable")

    @cached_property
    def is_number(self) -> Flags:
        return self._are(NumberColumn)

    @cached_property
    def is_date(self) -> Flags:
        return self._are(DateColumn)

    @cached_property
    def is_category(self) -> Flags:
        return self._are(CategoryColumn)

    @cached_property
    def history(self) -> list[str]:
        """Our own features, which are made of the target's past only."""
        case = self.case
        model = case.adopted.source.model if isinstance(case, AdoptedCase) else case.fitted
        history = getattr(getattr(model, "featuriser", None), "history", None)
        return history.names if history else []

    @cached_property
    def is_known(self) -> Flags:
        """The user's word, the time, what a trend runs along, and any count of the rows."""
        case = self.case
        trend = () if isinstance(case, AdoptedCase) else case.learner.trend
        places = case.usual.rows.places
        places = self.rows if places is None else places[self.rows]
        paces = np.diff(self.values[:, :FEWEST_ROWS]) / np.diff(places[:FEWEST_ROWS])
        counts_rows = np.isclose(paces, paces[:, :1], atol=0).all(axis=1) & paces.all(axis=1)
        return counts_rows | self.among([*case.known, *self.history, *trend, case.time])

    def trace(self, at: int) -> Trace:
        return Trace(self.names[at], self.values[at])

    def leak(self, at: int, kind: Kind, evidence: str) -> Leak:
        trace = self.trace(at) if self.is_number[at] else None
        return Leak((self.names[at],), kind, evidence, trace)

    def among(self, names: Iterable[str | None]) -> Flags:
        wanted = set(names)
        return np.array([name in wanted for name in self.names])

    def others(self, aside: Collection[str]) -> Flags:
        """The user's columns that are still in play."""
        return ~self.among([*aside, *self.history])

    def guess(self, goal: Floats, inputs: Flags) -> Floats:
        """The ranks of `goal`, as a small forest on these columns predicts them out of bag."""
        schema, ranks = self.case.schema, np.nan_to_num(ranked(goal))
        columns = np.flatnonzero(inputs)
        closest = (-np.abs(np.nan_to_num(self.ranks[columns]) @ ranks)).argsort()[:MOST_FEATURES]
        spans = [schema.features_of[self.names[at]] for at in columns[closest]]
        if not (numbers := [at for span in spans for at in range(span.start, span.stop)]):
            return np.zeros(self.size)
        features, levels = self.case.usual.features[self.rows[:, None], numbers], schema.categories
        categories = {at: levels[number] for at, number in enumerate(numbers) if number in levels}
        model = RandomForestRegressor(
            TREES, max_features=0.5, min_samples_leaf=LEAF_SIZE, random_state=0, n_jobs=1
        ).fit_encoded(features, ranks, None, categories)
        every = np.arange(self.size)
        return model.forest_.predict_out_of_bag(features, every, model.bags_, 1)[:, 0]

    def surprise(self, goal: Floats, inputs: Flags) -> Floats:
        """What these columns leave untold of the ranks of `goal`."""
        return ranked(goal) - self.guess(goal, inputs)

    def _without(self, is_dropped: Flags) -> Self:
        rest = self.rows[~is_dropped]
        return type(self)(self.case, rest) if FEWEST_ROWS <= len(rest) < self.size else self

    def _are(self, kind: type) -> Flags:
        return np.array([isinstance(column, kind) for column in self.case.schema.columns])
