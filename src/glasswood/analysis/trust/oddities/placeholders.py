"""Numbers that stand for "unknown", such as the year 1000 or a concentration of -200."""

import re
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from glasswood.analysis.axes import LARGEST, TAIL, inner
from glasswood.analysis.case import Case, remembered
from glasswood.analysis.phrases import series
from glasswood.analysis.trust.advice import placeholder_option
from glasswood.analysis.trust.finding import Finding
from glasswood.analysis.trust.oddities import costs
from glasswood.analysis.trust.oddities.survey import Counts, share_of_rows, survey, target_counts
from glasswood.data.encoding.inverse import is_plain_number
from glasswood.wording import as_typed

FEWEST_ROWS = 5
FEWEST_VALUES = 8
NINES = re.compile(r"-?9{2,}(\.9+)?")
MOST_NAMED = 3


def placeholders(case: Case) -> Iterator[Finding]:
    """One finding for each value, however many columns use it."""
    holders = defaultdict[float, dict[str, Counts]](dict)
    for value in in_the_target(case):
        holders[value][case.target.name] = target_counts(case)
    for name, counts in survey(case).columns.items():
        if is_plain_number(case.schema.column(name)):
            for value in placeholders_among(counts, TAIL):
                if value or not is_zero_with_target(case, counts):
                    holders[value][name] = counts
    for value, columns in holders.items():
        tell = of_the_target if case.target.name in columns else of_columns
        yield tell(case, value, columns)


@remembered
def in_the_target(case: Case) -> list[float]:
    """Here even a few do harm. Zeros have a check of their own."""
    if case.target.classes is not None:
        return []
    return [value for value in placeholders_among(target_counts(case), 0) if value]


def is_zero_with_target(case: Case, counts: Counts) -> bool:
    """A closed shop really has no customers, as it has no sales."""
    targets = case.usual.targets[survey(case).rows]
    return case.target.classes is None and not targets[counts.codes == 0].any()


def placeholders_among(counts: Counts, least_share: float) -> list[float]:
    """Repeated end values that an axis would set apart, or that are a usual code for "unknown"."""
    codes, distinct, sizes = counts
    fewest = max(FEWEST_ROWS, least_share * len(codes))
    ends = [end for end in (0, len(sizes) - 1) if len(sizes) > 2 and sizes[end] >= fewest]
    kept = range(len(sizes))[inner(distinct.clip(-LARGEST, LARGEST))] if ends else ()
    return [float(distinct[end]) for end in ends if end not in kept or is_a_code(counts, end)]


def is_a_code(counts: Counts, end: int) -> bool:
    """All nines after a wide gap, or the one negative value; and not just a step on a scale."""
    inwards = -1 if end else 1
    distinct, sizes = counts.distinct[::inwards].clip(-LARGEST, LARGEST), counts.sizes[::inwards]
    value, rest = distinct[0], distinct[1:]
    gap = abs(rest[0] - value)
    if NINES.fullmatch(as_typed(float(value))) and gap > np.ptp(rest) / 2:
        return bool(np.mean(rest % 10 == 9) < 0.5)  # or they are prices
    if len(distinct) < FEWEST_VALUES or not (value < 0 <= rest[0]) or value % 1:
        return False
    is_heap = sizes[0] - 2 * sizes[1] > 2 * np.sqrt(sizes[0])
    return bool(is_heap or gap > 2 * np.median(np.diff(rest)))


def of_the_target(case: Case, value: float, columns: dict[str, Counts]) -> Finding:
    score, cost = costs.refitted_without(case, value)
    sentence = evidence(case, value, columns) + score
    step = f"{advice(case, value, columns)} Rows with no {case.target.name} are then left out."
    return Finding("placeholder-target", tuple(columns), sentence, step, cost)


def of_columns(case: Case, value: float, columns: dict[str, Counts]) -> Finding:
    """Trees can split such a value off, so the harm is not to the score."""
    sentence, step = evidence(case, value, columns), advice(case, value, columns)
    if costs.is_relied_on(case, columns):
        sentence += " It is taken as a real value, which distorts ranges, means and formulas."
        return Finding("placeholder", tuple(columns), sentence, step, None)
    sentence += f" This makes no clear difference to the {case.noun}."
    return Finding("placeholder", tuple(columns), sentence, step, 0.0)


def evidence(case: Case, value: float, columns: dict[str, Counts]) -> str:
    (name, (codes, distinct, _)), *others = columns.items()
    low, high = (as_typed(float(f"{it:.6g}")) for it in distinct[distinct != value][[0, -1]])
    sentence = (
        f"{name} is {as_typed(value)} in {share_of_rows(case, float(np.mean(codes == value)))}, "
        f"but otherwise between {low} and {high}, so that looks like a code for unknown."
    )
    if others:
        sentence += f" The same goes for {series((it for it, _ in others), most=MOST_NAMED + 1)}."
    return sentence


def advice(case: Case, value: float, columns: dict[str, Counts]) -> str:
    """One option serves many columns, unless some other column holds the value in earnest."""
    others = [
        counts.distinct for name, counts in survey(case).columns.items() if name not in columns
    ]
    if case.target.name not in columns:
        others.append(case.target.as_written(case.usual.targets).unique().to_numpy())
    is_general = len(columns) > MOST_NAMED and not any(value in it for it in others)
    return f"If so, declare it with {placeholder_option(value, [] if is_general else [*columns])}."
