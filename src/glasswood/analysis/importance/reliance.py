"""How much a model leans on some features, whether or not that makes it any better."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from glasswood.analysis.case import Case
from glasswood.analysis.contributions import Attribution, owners_of
from glasswood.analysis.importance.rises import (
    Estimates,
    Floats,
    Numbers,
    Sample,
    standard_errors,
)
from glasswood.forest.impurity import gains_by_feature
from glasswood.forest.model import Forest
from glasswood.progress import tracked
from glasswood.threads import pieces

CELLS_PER_STEP = 2_000_000
ROWS_PER_PLAIN_STEP = 10


def by_impurity(forest: Forest, sets: Sequence[Numbers]) -> Estimates:
    """Each set's share of a tree's fall in squared error or Gini impurity, over the trees."""
    gains = np.array([gains_by_feature(forest, at, "gini", 1) for at in range(forest.n_trees)])
    gains = gains[gains.any(axis=1)] if gains.any() else np.zeros((1, forest.n_features))
    shares = gains / gains.sum(axis=1, keepdims=True).clip(min=np.finfo(np.float64).tiny)
    shares = shares @ membership(sets, np.arange(forest.n_features))
    errors = shares.std(axis=0, ddof=len(shares) > 1) / np.sqrt(len(shares))
    return Estimates(shares.mean(axis=0), errors)


def by_contribution(case: Case, sets: Sequence[Numbers], sample: Sample, apart: bool) -> Estimates:
    """The mean size of a set's contribution: for classes, the chance that it moves between them."""
    attribution, owners = Attribution.choose(case, apart=apart), owners_of(case.schema)
    members = membership(sets, np.arange(len(owners)) if apart else owners)

    def sizes(features: Floats) -> Floats:
        values = attribution.of(features).values
        return np.asarray(sum(np.abs(output @ members) for output in values.transpose(2, 0, 1)))

    features, target = sample.features, case.target
    step = max(1, CELLS_PER_STEP // (len(owners) * target.n_outputs))
    steps = pieces(len(features), step if attribution.method == "path" else ROWS_PER_PLAIN_STEP)
    found = np.concatenate([sizes(features[it]) for it in tracked(steps, len(steps), "Explaining")])
    found /= 1 if target.classes is None else 2
    means = found.mean(axis=0)
    return Estimates(means, standard_errors(found - means, sample.clusters).max(axis=0))


def membership(sets: Sequence[Numbers], owners: Numbers) -> csr_array:
    """(owners, sets): 1 where a set has an owner's features."""
    places = owners[np.concatenate(sets)], np.arange(len(sets)).repeat(list(map(len, sets)))
    return csr_array((np.ones(len(places[0])), places), (owners.max() + 1, len(sets))).sign()
