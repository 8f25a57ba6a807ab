"""Models of some columns, with rows to check them on."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from glasswood.analysis.case import Case
from glasswood.analysis.importance.rises import Estimates, Sample
from glasswood.analysis.importance.shuffling import Shuffles
from glasswood.analysis.judging import Gap, Judged
from glasswood.analysis.runs import Numbers
from glasswood.analysis.verdicts import MARGIN
from glasswood.models.learner import Part

MOST_SHUFFLED, FEWEST_SHUFFLED, SHUFFLED_CELLS = 6_000, 200, 4_000_000
REPEATS = 2


class Check(NamedTuple):
    """A model, and rows that it has not learnt from."""

    case: Case
    rows: Numbers
    is_out_of_bag: bool

    @property
    def part(self) -> Part:
        return self.case.training if self.is_out_of_bag else self.case.validation

    def judged(self) -> Judged:
        case, rows, part = self.case, self.rows, self.part
        if self.is_out_of_bag:
            return Judged.of(part, rows, case.predict_out_of_bag(rows))
        return Judged.of(part, rows, case.predict(part.features[rows]))

    def rises(self, most: int) -> Estimates:
        """In error, as each column is shuffled."""
        case, spans = self.case, self.case.schema.features_of.values()
        rows, voters = case.random().permutation(self.rows)[:most], None
        if self.is_out_of_bag and (voters := case.voters(rows)) is not None:
            rows, voters = rows[voters.any(axis=0)], voters[:, voters.any(axis=0)]
        shuffles = Shuffles(case.probe, case.target, Sample(self.part, rows, voters), REPEATS)
        return shuffles.of_sets([np.arange(span.start, span.stop) for span in spans])


class Change(NamedTuple):
    """In error, as a share of that with every column."""

    value: float
    error: float  # its standard error


@dataclass(frozen=True, eq=False)
class Cast:
    checks: list[Check]  # one for each split

    @property
    def case(self) -> Case:
        return self.checks[0].case

    @property
    def columns(self) -> list[str]:
        return self.case.schema.names

    @cached_property
    def judged(self) -> Judged:
        return Judged.pooled([check.judged() for check in self.checks])

    def change_from(self, full: "Cast") -> Change:
        before = full.judged.loss
        gap = Gap.of(self.judged.loss.less(before), full.judged.clusters)
        return Change(share(gap.value, before.value), share(gap.error or 0, before.value))

    @cached_property
    def weakest_first(self) -> list[str]:
        columns = self.columns
        return [columns[at] for at in np.argsort(self._rises.values, kind="stable")]

    def important(self, tolerance: float) -> set[str]:
        """The columns whose shuffling raises the error beyond both chance and the tolerance."""
        rises = self._rises
        are_clear = rises.values > np.maximum(MARGIN * rises.errors, tolerance * rises.intact)
        return {name for name, is_clear in zip(self.columns, are_clear, strict=True) if is_clear}

    @cached_property
    def _rises(self) -> Estimates:
        most = min(MOST_SHUFFLED, SHUFFLED_CELLS // len(self.columns)) // len(self.checks)
        found = [check.rises(max(most, FEWEST_SHUFFLED)) for check in self.checks]
        sizes = np.array([len(check.rows) for check in self.checks])
        weights: NDArray[np.float64] = sizes / sizes.sum()
        return Estimates(
            weights @ [it.values for it in found],
            np.hypot.reduce(weights[:, None] * [it.errors for it in found]),
            intact=float(weights @ [it.intact for it in found]),
        )


def share(part: float, whole: float) -> float:
    """Any error is endlessly worse than none."""
    return part / whole if whole else math.inf if part else 0.0
