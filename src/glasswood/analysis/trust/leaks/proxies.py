"""Columns that give the answer away together, or that stand in for a suspect."""

from collections.abc import Collection, Iterator, Sequence

import numpy as np

from glasswood.analysis.phrases import series
from glasswood.analysis.trust.leaks.formulas import formula_for
from glasswood.analysis.trust.leaks.leak import Kind, Leak, Trace
from glasswood.analysis.trust.leaks.sample import Sample
from glasswood.analysis.trust.leaks.statistics import (
    Flags,
    Floats,
    correlations,
    fit_most,
    links_given,
    ranked,
    spread,
)
from glasswood.analysis.trust.leaks.strength import ALIKE, TIED
from glasswood.wording import percent

FORESEEN = 0.1
"""The usual miss of the other columns in predicting a plan, as a share of its spread."""

CLEAR, TELLING, TWINS, DECISIVE = 0.3, 0.4, 0.8, 0.9
"""Rank correlations."""

MOST_COLUMNS, MOST_TWINS, MOST_TRIED, MOST_WEIGHED = 200, 30, 3, 3


def parts(sample: Sample, goal: Trace, pool: Flags, aside: Collection[str]) -> Iterator[Leak]:
    if formula := formula_for(sample, goal.values, pool):
        share = "all" if formula.share == 1 else percent(formula.share)
        evidence = f"{goal.name} can be worked out from {formula.words} in {share} of the rows."
        kind = Kind.PARTS if goal.name == sample.case.target.name else Kind.PROXY
        plans = plans_among(sample, formula.columns, goal.values, aside)
        yield jointly(sample, formula.columns, plans, kind, evidence)


def echoes(sample: Sample, trace: Trace, aside: Collection[str]) -> Iterator[Leak]:
    """Columns that resemble a suspect more than the target can explain."""
    ranks = ranked(trace.values)
    likeness = correlations(sample.ranks, ranks)
    ties = links_given(sample.by_target, sample.ranks, ranks) * np.sign(likeness)
    is_echo = (np.abs(likeness) >= ALIKE) & (ties > 2 * TIED)
    for at in np.flatnonzero(is_echo & sample.others(aside) & ~sample.is_known):
        name = sample.names[at]
        evidence = f"{name} follows {trace.name}, with a rank correlation of {likeness[at]:.2f}."
        yield Leak((name,), Kind.PROXY, evidence)


def departures(sample: Sample, traces: Sequence[Trace], aside: Collection[str]) -> Iterator[Leak]:
    """Two columns that nearly agree, as a plan and what happened do, and whose gap is telling."""
    if not traces or not (pairs := twins(sample, aside)):
        return
    if not sample.has_classes:
        goal, *suspects = traces
        name = f"what the other suspects leave of {goal.name}"
        traces = [*traces, *(gap_between(goal, it)._replace(name=name) for it in suspects)]
    ranks, found = ranked(np.array([trace.values for trace in traces])), []
    for pair in pairs:
        gap = gap_between(*map(sample.trace, pair))
        links = np.abs(links_given(sample.runs.order[pair[1]], ranks, ranked(gap.values)))
        if links.max() >= TELLING:
            found.append((links.max(), pair, gap, traces[int(links.argmax())]))
    for link, pair, gap, told in sorted(found, key=lambda it: -it[0])[:MOST_TRIED]:
        if (plans := plans_among(sample, pair, told.values, aside)) or link >= DECISIVE:
            evidence = (
                f"{series(sample.names[at] for at in pair)} move together, and the gap "
                f"between them goes with {told.name} (correlation {link:.2f})."
            )
            yield jointly(sample, pair, plans, Kind.PROXY, evidence)._replace(trace=gap)


def twins(sample: Sample, aside: Collection[str]) -> list[list[int]]:
    is_ordered = sample.is_number | sample.is_date
    columns = np.flatnonzero(sample.others(aside) & is_ordered)[:MOST_COLUMNS]
    ranks = np.nan_to_num(sample.ranks[columns])
    likeness = np.triu(np.abs(ranks @ ranks.T), 1)
    pairs = sorted(np.argwhere(likeness >= TWINS), key=lambda pair: -likeness[*pair])
    return [list(columns[pair]) for pair in pairs[:MOST_TWINS]]


def gap_between(first: Trace, second: Trace) -> Trace:
    """How far the first is from its usual line with the second."""
    gap = first.values - second.values
    if (has_both := np.isfinite(gap)).any():
        left = fit_most(second.values[None, has_both], first.values[has_both])[1]
        gap[has_both] = left * (np.abs(left) > 1e-6 * spread(first.values))  # less rounding errors
    return Trace(f"the gap between {first.name} and {second.name}", gap)


def plans_among(
    sample: Sample, columns: list[int], goal: Floats, aside: Collection[str]
) -> list[int]:
    """Of columns that tell a goal together, those that look fixed in advance, as a timetable is.

    The rest of the table foresees them closely, and its misses say little about the goal.
    """
    if len(columns) > MOST_WEIGHED:
        return []
    inputs = sample.others([*aside, *(sample.names[at] for at in columns)])
    misses = np.array([sample.surprise(sample.values[at], inputs) for at in columns])
    usual = np.nanmedian(np.abs(misses), axis=1) / [spread(sample.ranks[at]) for at in columns]
    if not (is_foreseen := usual <= FORESEEN).any():
        return []
    told = np.abs(correlations(ranked(misses), ranked(sample.surprise(goal, inputs))))
    is_outdone = (told < told.max() / 2) & (told.max() > CLEAR)
    return list(np.compress(is_foreseen & is_outdone, columns))


def jointly(sample: Sample, columns: list[int], plans: list[int], kind: Kind, why: str) -> Leak:
    late = [sample.names[at] for at in sorted(columns) if not (at in plans or sample.is_known[at])]
    if plans:
        cleared = series(sample.names[at] for at in plans)
        why += f" The other columns foresee {cleared}, which therefore looks planned."
    return Leak(tuple(late), kind, why)
