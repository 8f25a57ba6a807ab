"""Columns that predict too well on their own.

Strength proves little: a diamond's weight nearly settles its price. But causes share the work, so
among rows with like targets, more of one cause goes with less of another. A copy has no such ties.
Once the target is given, what is left of it is noise of its own. And a copy shares the target's
causes, so a column that nothing else in the table bears on is taken for the only cause.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from glasswood.analysis.trust.leaks.disguises import cuts_a_crowd
from glasswood.analysis.trust.leaks.leak import Kind, Leak
from glasswood.analysis.trust.leaks.sample import Sample
from glasswood.analysis.trust.leaks.statistics import (
    FEWEST_ROWS,
    Flags,
    Floats,
    correlations,
    links,
    links_given,
    ranked,
    spread,
)
from glasswood.wording import percent

SOME, FAIR, STRONG, STRIKING, CLOSE, NEARLY_ALL = 0.25, 0.5, 0.75, 0.9, 0.97, 0.99
"""Shares of variation that are accounted for."""

TIED, FAINT, UNLIKE, ALIKE = 0.12, 0.25, 0.5, 0.7
"""Correlations."""

HINTED = 3
"""Standard errors."""

ROWS_TO_UNTANGLE = 500
"""Among classes, or where most columns are alike, fewer rows would not show the ties."""

MOST_EXAMINED = 8


def too_good(sample: Sample, suspects: Collection[str]) -> Iterator[Leak]:
    """The strongest first, each judged without the suspects before it."""
    alone = class_strengths(sample) if sample.has_classes else strengths(sample)
    aside, target = list(suspects), sample.case.target.name
    (candidates,) = np.nonzero(sample.others(aside) & ~sample.is_known & (alone >= FAIR))
    for at in sorted(candidates.tolist(), key=lambda at: -alone[at])[:MOST_EXAMINED]:
        name = sample.names[at]
        others = sample.others([*aside, name])
        if others.any() and (verdict := Candidate(sample, at, others, alone).verdict()):
            kind, more = verdict
            share = percent(min(alone[at], 1))
            aside.append(name)
            evidence = f"{name} alone accounts for {share} of the variation in {target}{more}."
            yield sample.leak(at, kind, evidence)


@dataclass(frozen=True, eq=False)
class Candidate:
    sample: Sample
    at: int
    others: Flags
    alone: Floats  # every column's strength

    def verdict(self) -> tuple[Kind, str] | None:
        """The kind of leak, if it looks like one, and the end of the sentence that says why."""
        sample, strength = self.sample, self.alone[self.at]
        if sample.has_classes and has_few_values(sample)[self.at]:
            is_label = not self.is_tied and (strength >= STRONG or self.is_foretold)
            return (Kind.DISGUISE, ", as another name for it would") if is_label else None
        if strength >= STRONG and self.could_stand_for_target():
            return Kind.TOO_GOOD, ", and is close to it in value"
        if not (sample.has_classes or self.is_close_in_value) and self.is_isolated:
            return None
        is_one_of_many = np.sum(self.alone[self.others] > SOME) > max(1, self.others.sum() / 2)
        if sample.has_few_outcomes and (strength < STRIKING or is_one_of_many):
            return None  # some classes are simply easy to tell apart
        if strength >= NEARLY_ALL and (not self.is_tied or self.is_more_than_a_cause()):
            return Kind.TOO_GOOD, ""
        can_tell = sample.size >= ROWS_TO_UNTANGLE or not (
            is_one_of_many or sample.has_few_outcomes
        )
        if strength >= STRONG and can_tell and self.is_noisy_copy():
            return Kind.DISGUISE, ", and relates to the other columns just as a noisy copy would"
        if not sample.has_few_outcomes and self.is_fellow_outcome():
            return Kind.TOO_GOOD, ", and the two are unusually high or low together"
        return None

    def could_stand_for_target(self) -> bool:
        """Whether it predicts the target as it stands, and is alone in its scale and strength."""
        sample, values = self.sample, self.sample.values[self.at]
        if sample.has_classes:
            return bool(np.mean(values.round() == sample.targets) > STRIKING)
        ratios = [
            spread(it) / spread(values) for it in sample.values[self.others & sample.is_number]
        ]
        return bool(
            self.is_close_in_value
            and sum(1 / 2 < ratio < 2 for ratio in ratios) < max(1, len(ratios) / 2)
            and self.alone[self.others].max() < self.alone[self.at] / 2
        )

    @property
    def is_close_in_value(self) -> bool:
        amounts, values = self.sample.amounts, self.sample.values[self.at]
        return bool(np.nanmean((amounts - values) ** 2) <= (1 - STRONG) * amounts.var())

    @property
    def is_isolated(self) -> bool:
        """Whether the other columns, less its echoes, give no hint of it, singly or together."""
        hints = *np.abs(self._likeness[self._inputs]), correlations(self._guess, self._ranks)
        return bool(max(hints) < min(FAINT, HINTED / self.sample.size**0.5))

    @cached_property
    def is_tied(self) -> bool:
        """To the other columns, by more than the target explains."""
        if np.abs(self._ties[self._inputs]).max(initial=0) > TIED:
            return True
        return bool(abs(links_given(self.sample.by_target, self._guess, self._ranks)) > TIED)

    @property
    def is_foretold(self) -> bool:
        return bool(links(self._guess, self._ranks) > 0)

    def is_more_than_a_cause(self) -> bool:
        """The classes are cut from it, as "late" is from a delay, or it sums up the others."""
        sample = self.sample
        if not sample.has_classes:
            return self.is_foretold
        order = sample.runs.order[self.at]
        return cuts_a_crowd(sample.values[self.at, order], np.diff(sample.targets[order]) != 0)

    def is_noisy_copy(self) -> bool:
        """Then the others foretell it only by way of the target, and foretell that better."""
        if self.is_tied:
            return False
        own, targets = correlations(
            np.array([self._ranks, ranked(self.sample.targets)]), self._guess
        )
        is_too_close_to_call = self.sample.has_classes or self.alone[self.at] >= CLOSE
        return self.is_foretold and (is_too_close_to_call or abs(targets) > own)

    def is_fellow_outcome(self) -> bool:
        """As customers are to sales: no one column is like it, but it has the target's causes."""
        if np.abs(self._likeness[self.others]).max() > UNLIKE:
            return False
        if correlations(self._guess, self._ranks) < ALIKE:
            return False
        news = self.sample.surprise(self.sample.targets, self.others)
        return bool(abs(correlations(self._ranks - self._guess, news)) > UNLIKE)

    @property
    def _ranks(self) -> Floats:
        return np.asarray(self.sample.ranks[self.at])

    @cached_property
    def _likeness(self) -> Floats:
        return correlations(self.sample.ranks, self._ranks)

    @cached_property
    def _ties(self) -> Floats:
        return links_given(self.sample.by_target, self.sample.ranks, self._ranks)

    @cached_property
    def _inputs(self) -> Flags:
        """Less its own echoes, which share its noise."""
        is_echo = (self._ties * self._likeness > 0) & (np.abs(self._likeness) >= ALIKE)
        return self.others & ~is_echo

    @cached_property
    def _guess(self) -> Floats:
        return self.sample.guess(self._ranks, self._inputs)


def strengths(sample: Sample) -> Floats:
    """The share of a quantity's variation that each column accounts for, in rank or in value."""
    pairs = (sample.ranks, ranked(sample.targets)), (sample.values, sample.amounts)
    best = np.max([correlations(table, target) ** 2 for table, target in pairs], axis=0)
    return np.where(sample.is_number & ~has_few_values(sample), best, 0)


def class_strengths(sample: Sample) -> Floats:
    """How much less the class changes between neighbours in a column than between any two rows."""
    order, sizes, has_few = sample.runs.order, np.bincount(sample.targets), has_few_values(sample)
    levels, classes = np.take_along_axis(sample.runs.levels(), order, 1), sample.targets[order]
    # Among many values, rows that share one are likely to be one customer, or the like, again.
    is_counted = (levels[:, 1:] == levels[:, :-1]) == has_few[:, None]
    changes = ((classes[:, 1:] != classes[:, :-1]) & is_counted).sum(axis=1)
    needed = np.where(has_few, 0, np.count_nonzero(sizes) - 1)
    by_chance = is_counted.sum(axis=1) * (1 - np.square(sizes / sample.size).sum()) - needed
    return np.where(by_chance >= FEWEST_ROWS, 1 - (changes - needed) / by_chance, 0)


def has_few_values(sample: Sample) -> Flags:
    most = max(2 * sample.case.target.n_outputs, sample.size**0.5 / 2) if sample.has_classes else 3
    return sample.runs.counts <= most
