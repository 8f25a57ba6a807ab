"""Would other rows and another seed rank the columns the same way?"""

from typing import Any

import numpy as np
import polars as pl
from scipy.stats import rankdata

from glasswood.analysis.case import Case
from glasswood.analysis.importance import dropping
from glasswood.analysis.importance.lineup import Lineup
from glasswood.analysis.importance.methods import REPEATS, Effort, permutation
from glasswood.analysis.importance.rises import Floats, Numbers, Sample
from glasswood.analysis.importance.samples import training_rows_judge_better
from glasswood.analysis.importance.shuffling import Shuffles
from glasswood.analysis.phrases import series
from glasswood.errors import InputError, check_count
from glasswood.models.lacking import TRAINING_ROWS, Lacking
from glasswood.models.probes import probe_of
from glasswood.progress import tracked
from glasswood.results.ranking import bars_of
from glasswood.results.stability import Stability

TOP = 5
"""The verdict is on this many of the clear columns."""


def stability(case: Case, refits: int, rows: int, groups: Any) -> Stability:
    check_count("refits", refits, least=2)
    check_count("rows", rows, least=2)
    if not case.has_training:
        raise Lacking(TRAINING_ROWS)
    lineup = Lineup.of(case, groups)
    table = lineup.table(permutation(case, lineup, Effort(rows)).estimates)
    subject_of = dict(zip(case.schema.names, lineup.standing_for, strict=True))
    bars, subjects = bars_of(table), lineup.subjects
    sets = [subjects[subject_of[column]].features for column in bars["column"]]
    seeds = tracked(dropping.seeds_for(case, refits), refits, "Refitting")
    found = [bars["importance"].to_numpy(), *(refitted(case, sets, rows, seed) for seed in seeds)]
    ranks = rankdata(np.negative(found), "min", axis=1).T.astype(np.int64)
    clear = bars.filter("clear")["name"].to_list()
    is_stable, headline = verdict(clear, ranks[bars["clear"]], len(bars))
    bar_of = {subject_of[column]: at for at, column in enumerate(bars["column"])}
    ranks = ranks[[bar_of[subject_of[column]] for column in table["column"]]]
    figures = {
        "rank": ranks[:, 0],
        "best": ranks[:, 1:].min(axis=1),
        "worst": ranks[:, 1:].max(axis=1),
        "ranks": pl.Series(ranks[:, 1:]).arr.to_list(),
    }
    return Stability(
        table=table.select("column", **figures, clear="clear", group="group"),
        headline=headline,
        notes=notes_on(case, refits),
        is_stable=is_stable,
    )


def refitted(case: Case, sets: list[Numbers], rows: int, seed: int) -> Floats:
    """Halves differ from each other about as much as fresh tables of the full size would."""
    random, n_rows = np.random.default_rng(seed), case.training.rows.size
    learnt = np.sort(random.choice(n_rows, rows_learnt(case), replace=False))
    if training_rows_judge_better(case):
        part = case.training
        judged = random.permutation(np.setdiff1d(case.pick(part, n_rows), learnt))
    else:
        part = case.validation
        judged = random.permutation(case.pick(part, 4 * rows))
        judged = judged[: len(judged) // 2]
    if len(judged) < 2:
        raise InputError(f"There are too few rows{case.scope} to rank the columns on half of them.")
    probe = probe_of(case.refit(learnt, seed=seed, most_trees=dropping.MOST_TREES))
    return Shuffles(probe, case.target, Sample(part, judged[:rows]), REPEATS).of_sets(sets).values


def rows_learnt(case: Case) -> int:
    return min(-(-case.training.rows.size // 2), dropping.MOST_ROWS)


def verdict(names: list[str], ranks: Numbers, n_ranked: int) -> tuple[bool, str]:
    """On the clear columns, whose `ranks` are the study's and then each refit's."""
    if not names:
        return False, "No column clearly matters, so there is no ranking to repeat."
    rest = ", and no other column clearly matters" * (len(names) < min(TOP, n_ranked))
    names, ranks, n_refits = names[:TOP], ranks[:TOP], ranks.shape[1] - 1
    always = "in both refits" if n_refits == 2 else f"in all {n_refits} refits"
    places = np.arange(1, len(names) + 1)
    is_fixed = (ranks == places[:, None]).all(axis=1)
    n_fixed = [*is_fixed, False].index(False)
    lead = f"{names[0]} comes first" if n_fixed == 1 else f"{series(names[:n_fixed])} lead"
    lead += f"{', in that order,' * (n_fixed > 1)} {always}"
    if n_fixed == len(names):
        return True, f"The ranking repeats: {lead}{rest}."
    # The first few are a closed set if none of them ever falls below the last of their places.
    ends = places[(np.maximum.accumulate(ranks.max(axis=1)) <= places) & (places > n_fixed)]
    if len(ends) and ends[0] > n_fixed + 1:
        swappers = series(names[n_fixed : ends[0]])
        if not n_fixed:
            return False, f"The ranking partly repeats: {swappers} lead {always}, but swap places."
        return False, f"The ranking partly repeats: {lead}, but {swappers} swap places."
    own = ranks[n_fixed]
    roams = f"{names[n_fixed]} takes places from {own.min()} to {own.max()}"
    if n_fixed:
        return False, f"The ranking partly repeats: {lead}, but {roams}."
    return False, f"The ranking does not repeat: {roams}."


def notes_on(case: Case, refits: int) -> tuple[str, ...]:
    is_small = training_rows_judge_better(case)
    judges = (
        "the other training rows" if is_small else "a random half or less of the validation rows"
    )
    return (
        f"The model was fitted {refits} more times, on other seeds and rows, and its columns "
        f"were ranked by shuffling on {judges}{case.scope}. "
        f"{dropping.refit_note(case, rows_learnt(case))}",
        f"rank is the place in importance(). The verdict is on the first {TOP} clear columns at "
        "most, since the order of useless ones is chance.",
    )
