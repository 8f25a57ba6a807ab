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


def by_dropping(case: Case, subjects: Sequence[Subject], sample: Sample, repeats: int) -> Estimates:
    """Each refit is set against one that has every column, and the same rows and seed."""
    rows, features = case.sample(case.training.rows.size, MOST_ROWS), sample.features
    yardstick, seeds = Yardstick.of(case.target, sample.targets), seeds_for(case, repeats)

    def squares(without: Sequence[str], seed: int) -> Floats:
        model = case.refit(rows, without=without, seed=seed, most_trees=MOST_TREES)
        return yardstick.squares(sample.targets, model.predict(features)[:, None].copy())[:, 0]

    is_used = np.ones(features.shape[1], np.bool_)
    if isinstance(case.probe, ForestProbe):
        is_used = case.probe.forest.used_features()
    dropped = [at for at, subject in enumerate(subjects) if is_used[subject.features].any()]
    intact = {seed: squares((), seed) for seed in seeds}
    rises = np.zeros((len(features), len(subjects)))
    for at, seed in tracked(product(dropped, seeds), len(dropped) * repeats, "Refitting"):
        rises[:, at] += (squares(subjects[at].columns, seed) - intact[seed]) / repeats
    means = rises.mean(axis=0)
    found = Rises(np.mean(list(intact.values()), axis=0), means, rises - means)
    return found.estimates(sample, yardstick)


def seeds_for(case: Case, count: int) -> list[int]:
    return [int(seed) for seed in case.random().choice(2**31, count, replace=False)]


def refit_note(case: Case, n_rows: int) -> str:
    trees = f" and at most {MOST_TREES} trees" * isinstance(case.probe, ForestProbe)
    return f"Each refit has {counted(n_rows, 'training row')}{trees}."
