"""Importance as the rise in error when a like model is fitted without some columns."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from glasswood.analysis.case import Case
from glasswood.analysis.importance.lineup import Subject
from glasswood.analysis.importance.rises import Estimates, Floats, Rises, Sample, Yardstick
from glasswood.models.probes import ForestProbe
from glasswood.progress import tracked
from glasswood.wording import counted

MOST_ROWS, MOST_TREES = 50_000, 40
"""Of a refit, since there are many."""

SPARES = 4


def by_dropping(case: Case, subjects: Sequence[Subject], sample: Sample, repeats: int) -> Estimates:
    """Refits are set against several that have every column, which show what a seed alone does."""
    rows, features = case.some_of(case.training.rows, MOST_ROWS), sample.features
    yardstick, seeds = Yardstick.of(case.target, sample.targets), seeds_for(case, repeats + SPARES)

    def squares(without: Sequence[str], seed: int) -> Floats:
        model = case.refit(rows, without=without, seed=seed, most_trees=MOST_TREES)
        return yardstick.squares(sample.targets, model.predict(features)[:, None].copy())[:, 0]

    is_used = np.ones(features.shape[1], np.bool_)
    if isinstance(case.probe, ForestProbe):
        is_used = case.probe.forest.used_features()
    dropped = [at for at, subject in enumerate(subjects) if is_used[subject.features].any()]
    jobs = [*product([None], seeds), *product(dropped, seeds[:repeats])]
    intact, rises = [], np.zeros((len(features), len(subjects)))
    for at, seed in tracked(jobs, len(jobs), "Refitting"):
        if at is None:
            intact.append(squares((), seed))
        else:
            rises[:, at] += squares(subjects[at].columns, seed) - np.mean(intact, axis=0)
    rises /= repeats
    means, wobble = rises.mean(axis=0), np.zeros(len(subjects))
    wobble[dropped] = np.mean(intact, axis=1).std(ddof=1) * np.sqrt(1 / repeats + 1 / len(seeds))
    return Rises(np.mean(intact, axis=0), means, rises - means, wobble).estimates(sample, yardstick)


def seeds_for(case: Case, count: int) -> list[int]:
    return [int(seed) for seed in case.random().choice(2**31, count, replace=False)]


def refit_note(case: Case, n_rows: int) -> str:
    trees = f" and at most {MOST_TREES} trees" * isinstance(case.probe, ForestProbe)
    return f"Each refit has {counted(n_rows, 'training row')}{trees}."
