"""The search for leaks, from the plainest signs to the faintest."""

from collections.abc import Iterable, Iterator

import numpy as np

from glasswood.analysis.case import Case, remembered
from glasswood.analysis.trust.leaks.disguises import disguises
from glasswood.analysis.trust.leaks.gaps import telling_gaps, telling_zeros
from glasswood.analysis.trust.leaks.leak import Leak, Trace
from glasswood.analysis.trust.leaks.proxies import departures, echoes, parts
from glasswood.analysis.trust.leaks.sample import Sample
from glasswood.analysis.trust.leaks.statistics import FEWEST_ROWS
from glasswood.analysis.trust.leaks.strength import too_good

MOST_LOOKS, MOST_TRACES = 12, 5


@remembered
@np.errstate(all="ignore")  # a figure that a column does not define is NaN, and so no sign
def leaks(case: Case) -> list[Leak]:
    """No column is in two of them."""
    whole = Sample.of(case)
    if whole.size < FEWEST_ROWS or len(whole.names) == 1 or np.ptp(whole.targets) == 0:
        return []
    sample = whole.ordinary
    goals = [] if sample.has_classes else [Trace(case.target.name, sample.amounts)]
    found = joined([], [*telling_gaps(whole), *disguises(sample), *telling_zeros(whole)])
    pool, strong = sample.others(suspects(found)), list(too_good(sample, suspects(found)))
    aside = suspects([*found, *strong])
    sums = [leak for goal in goals for leak in parts(sample, goal, pool, aside)]
    found = joined(found, sums or strong)  # parts can make a column look stronger than it is
    for _ in range(MOST_LOOKS if found else 0):
        if not (leak := next((it for it in look_again(sample, goals, found) if it.columns), None)):
            break
        found.append(leak)
    return found


def look_again(sample: Sample, goals: list[Trace], found: list[Leak]) -> Iterator[Leak]:
    """For columns that would take the place of the suspects."""
    aside, traces = suspects(found), [leak.trace for leak in found if leak.trace][:MOST_TRACES]
    columns = [trace for trace in traces if trace.name in aside]
    for trace in columns:
        yield from echoes(sample, trace, aside)
    for trace in *goals, *columns:
        yield from parts(sample, trace, sample.others(aside), aside)
    yield from too_good(sample, aside)
    yield from departures(sample, [*goals, *traces], aside)


def joined(found: list[Leak], more: Iterable[Leak]) -> list[Leak]:
    for leak in more:
        if leak.columns and set(leak.columns).isdisjoint(suspects(found)):
            found = [*found, leak]
    return found


def suspects(found: Iterable[Leak]) -> list[str]:
    return [name for leak in found for name in leak.columns]
