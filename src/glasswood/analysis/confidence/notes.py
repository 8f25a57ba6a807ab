"""What a reader should know about groups of held-out rows, and about their figures."""

from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from glasswood.analysis.confidence.doubts import Doubts
from glasswood.analysis.confidence.standouts import RISK, exceeds
from glasswood.analysis.reliability import NOTICEABLE
from glasswood.data.target import Target
from glasswood.wording import as_typed, percent, rounded

NOTABLE_BIAS = 0.25
"""As a share of the error."""

BY_TARGET = (
    "Any model leans toward the usual, and so looks biased where the target turned out unusual. "
    "That is no fault."
)


class Group(NamedTuple):
    labels: dict[str, str]  # as the table shows them
    name: str  # for a chart
    words: str  # completes "where ..."
    members: NDArray[np.int64]
    figures: dict[str, Any]
    stands_out: bool = False

    @property
    def opening(self) -> str:
        return f"Where {self.words}" if self.words else "Overall"


def faults(doubts: Doubts, groups: list[Group], coverage: float | None) -> Iterator[str]:
    """The worst bias and the worst shortfall of the intervals, if chance does not explain them."""
    target, bias, risk = doubts.case.target, doubts.judged("bias"), RISK / len(groups)

    def is_sure(group: Group, gap: float, figure: str, least: float) -> bool:
        error, clusters = group.figures[f"{figure}_se"], doubts.clusters[group.members]
        return gap > least and exceeds(gap, error, clusters, risk)

    def is_biased(group: Group) -> bool:
        least = NOTABLE_BIAS * group.figures[doubts.judged("error")]
        return is_sure(group, abs(group.figures[bias]), bias, least)

    if biased := list(filter(is_biased, groups)):
        group = max(biased, key=lambda it: abs(it.figures[bias]))
        gap, subject = group.figures[bias], "predictions are"
        size = percent(abs(gap)) if target.is_log else rounded(abs(gap))
        if target.classes is not None:
            subject = f"the chance given to {event(target)} is"
            size = f"{100 * abs(gap):.1f} points"
        yield f"{group.opening}, {subject} {size} too {'high' if gap > 0 else 'low'} on average."
    if coverage is not None and doubts.bounds is not None:
        ranked = sorted(groups, key=lambda it: it.figures["covered"])
        short = (
            it
            for it in ranked
            if is_sure(it, coverage - it.figures["covered"], "covered", NOTICEABLE)
        )
        for group in islice(short, 1):
            yield (
                f"{group.opening}, the intervals are too narrow: they hold the real value "
                f"{percent(group.figures['covered'])} of the time."
            )


def event(target: Target) -> str:
    assert target.classes is not None
    is_pair = len(target.classes) == 2
    return f"{target.name} = {as_typed(target.classes[1])}" if is_pair else "the likeliest class"


def legend(doubts: Doubts, coverage: float | None) -> Iterator[str]:
    target = doubts.case.target
    if target.classes is None:
        yield (
            "error is the mean size of a miss, and bias is the mean of prediction less real value"
            f"{', both taken on the log scale' * target.is_log}. ± is a standard error."
        )
    else:
        yield (
            "error is the share of wrong classes, and confidence the mean chance given to the "
            f"predicted one. bias is the chance given to {event(target)}, less how often it came "
            "true. ± is a standard error."
        )
    if "spread" in doubts.terms:
        yield "spread is the standard deviation between trees. It shows doubt, but is no error bar."
    else:
        yield "The model is not a forest of several trees, so there is no spread between them."
    if coverage is not None and target.classes is None:
        yield (
            f"covered is how often the {100 * coverage:.8g}% intervals hold the real value."
            if doubts.bounds is not None
            else "The model has no intervals, so their coverage is left out."
        )
