"""How well can each column be predicted from the others? Pairs alone miss a total and its parts."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.stats import rankdata

from glasswood.analysis.case import Case
from glasswood.analysis.likeness import Likeness, column_values
from glasswood.analysis.runs import Numbers
from glasswood.data.encoding.expansion import count_unordered_levels
from glasswood.estimators.forests import RandomForestClassifier, RandomForestRegressor
from glasswood.forest.impurity import gains_by_feature
from glasswood.forest.loss import squared_errors
from glasswood.forest.model import Forest
from glasswood.models.probes import ForestProbe
from glasswood.progress import tracked
from glasswood.threads import in_order

ROWS, FEWEST_ROWS = 2_000, 20
N_TREES, LEAF_SIZE, FEWEST_TRIED = 24, 2, 8
MOST_INPUTS = 80
"""In a wider table, a column is predicted from those that are most like it."""

MOST_CLASSES = 12
"""More levels are dealt out at random, which on average keeps the share that is explained."""

WELL_PREDICTED = 0.5
"""Below this, a forest's splits follow noise as much as anything, so no column is credited."""

MOST_CREDITED, WORTH_CREDIT = 3, 0.1


class Predictability(NamedTuple):
    share: float | None  # of the variation, explained out of bag; None if there is too little
    sources: tuple[str, ...] = ()  # the columns that do most of the predicting


def predictability(
    case: Case, rows: Numbers, likeness: Likeness, columns: Sequence[int]
) -> list[Predictability]:
    """Of these columns, by number, among these of the usual rows."""
    features, values = case.usual.features[rows], column_values(case, rows)
    inputs = {at: np.sort(likeness.nearest(at, MOST_INPUTS)) for at in columns}

    def predicted(at: int) -> Predictability:
        has_levels = count_unordered_levels(case.schema.columns[at]) > 0
        is_known, targets = outcomes(values[at], case.random(), has_levels=has_levels)
        if not len(inputs[at]) or len(targets) < FEWEST_ROWS or np.ptp(targets) == 0:
            return Predictability(None)
        return learn(case, features[is_known], inputs[at], targets)

    # The forests are too small to share out, so each thread grows its own.
    n_threads = probe.n_threads if isinstance(probe := case.probe, ForestProbe) else 1
    found = in_order(predicted, columns, n_threads)
    return list(tracked(found, len(columns), "Predicting each column"))


def outcomes(
    values: NDArray[np.float64], random: np.random.Generator, *, has_levels: bool
) -> tuple[NDArray[np.bool_], NDArray[Any]]:
    """Which rows count, and their class numbers or ranks. Gaps are taken as likeness takes them."""
    distinct, numbers = np.unique(values, return_inverse=True)
    if has_levels or len(distinct) <= 2:
        return np.ones(len(values), np.bool_), random.permutation(len(distinct))[
            numbers
        ] % MOST_CLASSES
    is_known = ~np.isnan(values)
    return is_known, rankdata(values[is_known]).astype(np.float64)


def learn(
    case: Case, features: NDArray[np.float64], inputs: Numbers, targets: NDArray[Any]
) -> Predictability:
    schema = case.schema
    spans, levels = list(schema.features_of.values()), schema.categories
    pairs = [(at, feature) for at in inputs for feature in range(spans[at].start, spans[at].stop)]
    owners, chosen = np.array(pairs).T
    categories = {place: levels[it] for place, it in enumerate(chosen) if it in levels}
    has_classes = targets.dtype.kind == "i"
    if has_classes:
        targets = np.unique(targets, return_inverse=True)[1]
    model = (RandomForestClassifier if has_classes else RandomForestRegressor)(
        N_TREES,
        min_samples_leaf=LEAF_SIZE,
        max_features=max(FEWEST_TRIED, len(chosen) // 2),
        n_jobs=1,
        random_state=int(case.random().integers(2**31)),
    )
    features = features[:, chosen]
    forest = model.fit_encoded(features, targets, None, categories).forest_
    predicted = forest.predict_out_of_bag(features, np.arange(len(targets)), model.bags_, 1)
    whole = (
        1 - np.square(np.bincount(targets) / len(targets)).sum() if has_classes else targets.var()
    )
    share = max(0.0, float(1 - np.nanmean(squared_errors(targets, predicted)) / whole))
    credited = sources(forest, owners) if share >= WELL_PREDICTED else []
    return Predictability(share, tuple(schema.columns[at].name for at in credited))


def sources(forest: Forest, owners: Numbers) -> list[int]:
    """The columns whose splits gain most. Gini is the squared error of the class shares."""
    trees = range(forest.n_trees)
    gains = np.bincount(
        owners, sum(gains_by_feature(forest, it, "squared_error", 1) for it in trees)
    )
    leaders = np.argsort(-gains)[:MOST_CREDITED]
    return [
        int(at) for at in leaders if at == leaders[0] or gains[at] >= WORTH_CREDIT * gains.sum()
    ]
