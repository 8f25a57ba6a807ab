"""A ranking in words."""

from typing import NamedTuple, Self

import numpy as np
import polars as pl

from glasswood.analysis.case import Case
from glasswood.analysis.importance.rises import Estimates, Sample
from glasswood.analysis.metrics import loss_label
from glasswood.analysis.phrases import series
from glasswood.data.rows import FEWEST_CLUSTERS
from glasswood.data.target import Target
from glasswood.wording import TIMES, as_growth, counted, percent, rounded

LEADERS = 3
WORTH_NAMING = 0.05
"""A column is named in the headline only if it matters at least this much, next to the first."""

MARGIN = 2
"""Standard errors, within which two columns are level."""

MOST_LISTED = 4


class Leaders(NamedTuple):
    level: list[str]  # the first, and those that it may lead only by chance
    behind: list[str]
    best: float

    @classmethod
    def of(cls, bars: pl.DataFrame) -> Self | None:
        are_clear = ((bars["importance"] > 0) & bars["clear"].fill_null(True)).to_list()
        if True not in are_clear:
            return None
        # Past a doubtful bar, to name a shorter one would belie the chart.
        first = are_clear.index(True)
        bars = bars[first : [*are_clear, False].index(False, first)]
        names, values, errors = bars["name"].to_list(), *bars["importance", "std"].to_numpy().T
        are_level = values[0] - values <= MARGIN * np.hypot(errors[0], errors)
        n_level = [*are_level, False].index(False)
        n_named = min(LEADERS, int(np.count_nonzero(values >= WORTH_NAMING * values[0])))
        return cls(names[:n_level], names[n_level:n_named], float(values[0]))

    def sentence(self, verb: str, rest: str, cost: str) -> str:
        """They `verb` the `rest`. In `cost`, {} stands for the first."""
        first, ahead = self.level[0], f", ahead of {series(self.behind)}" if self.behind else ""
        if len(self.level) == 1:
            return f"{first} {verb}s {rest}{ahead}: {cost.format('it')}."
        level = series(self.level, most=LEADERS + 1)
        return f"{level} {verb} {rest}, about equally{ahead}: {cost.format(first)}."


def headline(case: Case, method: str, bars: pl.DataFrame, intact: float) -> str:
    target = case.target.name + (f" in rows{case.scope}" if case.scope else "")
    if (leaders := Leaders.of(bars)) is None:
        if method in ("impurity", "contribution"):
            return f"The model's predictions of {target} depend on no column."
        noun = "level" if "level" in bars.columns else "column"
        return f"No single {noun} clearly helps to predict {target}."
    if method == "impurity":
        cost = f"{{}} makes {percent(leaders.best)} of the trees' gain on the training rows"
        return leaders.sentence("count", f"most in fitting {target}", cost)
    if method == "contribution":
        cost = f"on average, {{}} adds or takes away {amount(case.target, leaders.best)}"
        return leaders.sentence("move", f"the predictions of {target} most", cost)
    doing = "shuffling" if method == "permutation" else "doing without"
    cost = f"{doing} {{}} {growth(case.target, intact, intact + leaders.best)}"
    return leaders.sentence("matter", f"most for predicting {target}", cost)


def growth(target: Target, before: float, after: float) -> str:
    """By the metric's name, since a score's headline gives the mean miss, which is smaller."""
    if target.classes is None or after > 100 * before:
        change = (
            f"takes the error ({loss_label(target)}) from {rounded(before)} to {rounded(after)}"
        )
        return f"{change}, adding {as_miss(after - before)} to a miss" if target.is_log else change
    if after > 3 * before:
        return f"makes the error {after / before:.0f} times as large"
    return f"raises the error by {percent(after / before - 1)}"


def as_miss(logarithm: float) -> str:
    return as_growth(logarithm).replace(TIMES, "a factor of ")


def amount(target: Target, size: float) -> str:
    if target.classes is not None:
        return f"{rounded(100 * size)} percentage points"
    return as_miss(size) if target.is_log else rounded(size)


def axis_label(target: Target, method: str) -> str:
    if method == "impurity":
        return "Share of the fall in impurity on the training rows"
    if method == "contribution":
        moved = target.name if target.classes is None else f"the chances of {target.name}"
        return f"Mean size of the contribution to {moved}"
    when = "when shuffled" if method == "permutation" else "when left out"
    share = f", as a share of {target.name}," * target.is_log
    return f"Rise in error ({loss_label(target)}){share} {when}"


def on_certainty(case: Case, sample: Sample, found: Estimates) -> list[str]:
    n_clusters, has_groups = int(sample.clusters.max()) + 1, sample.part.rows.groups is not None
    note = "The whiskers (std) are standard errors for the choice of rows"
    if n_clusters < len(sample.numbers):
        note += f", with those of one {'group' if has_groups else case.time} counted together"
    if found.by_chance is not None:
        note += ". An importance is clear if it is more than a useless column could get by chance"
    notes = [f"{note}."]
    if has_groups and n_clusters < FEWEST_CLUSTERS:
        notes.append(f"With only {counted(n_clusters, 'group')} to judge on, the errors are rough.")
    if found.by_chance is not None and case.target.classes is None:
        notes.append(f"{loss_label(case.target)} counts large misses more than the mean miss does.")
    if case.target.is_log:
        notes.append(
            "The figures in .table are on the log scale. They are shown as percentages, which "
            "compound: a miss of 20% and a further 50% make 80%."
        )
    return notes


def on_groups(table: pl.DataFrame, *, are_found: bool) -> list[str]:
    members: dict[str, list[str]] = {}
    for column, group in zip(table["column"].to_list(), table["group"].to_list(), strict=True):
        if group is not None:
            members.setdefault(group, []).append(column)
    if not members:
        return []
    listed = [series(columns, most=6) for columns in list(members.values())[:MOST_LISTED]]
    if len(members) > MOST_LISTED:
        listed.append(f"and {counted(len(members) - MOST_LISTED, 'more group')}")
    which = "Columns that say nearly the same, or spell one category," if are_found else "These"
    return [
        f"{which} are measured together: {'; '.join(listed)}. In .table, each has its group's "
        "importance, and its own under alone."
    ]


def on_derived(case: Case, table: pl.DataFrame) -> list[str]:
    """A source is measured with the column that is made of it left as it was."""
    group_of = dict(zip(table["column"].to_list(), table["group"].to_list(), strict=True))
    notes = []
    for name, derived in case.schema.recipe.derived.items():
        sources = [it for it in derived.inputs if it in group_of]
        if name in group_of and any((group_of[it] or it) != group_of[name] for it in sources):
            notes.append(
                f"{name} is derived from {series(sources)}, whose figures leave out what it "
                f"carries. For all that they say together, give groups={[[name, *sources]]!r}."
            )
    return notes[:MOST_LISTED]
