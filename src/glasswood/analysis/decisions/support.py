"""Would a row, once changed, resemble anything that was observed?

The model cannot say: where a lever never varied, its trees never split on it. So a small forest
learns which values of each lever go with the other columns.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Self

import numpy as np

from glasswood.analysis.axes import LARGEST, reach
from glasswood.analysis.case import Case
from glasswood.analysis.codes import Floats, Numbers, codes_of
from glasswood.analysis.decisions.moves import Action
from glasswood.analysis.decisions.residuals import room_for, single_days
from glasswood.analysis.decisions.simulation import Flags, Simulation, differ
from glasswood.data.encoding.columns import CategoryColumn
from glasswood.estimators.forests import RandomForestClassifier

MOST_ROWS, N_TREES = 10_000, 10
FEWEST_BINS, MOST_BINS, ROWS_PER_BIN = 3, 12, 150

RARE = 0.15
"""Among like rows, a value is as good as absent below this fraction of its usual share."""

EXPECTED = 12
"""The rows of each bin that a leaf would hold by chance. With fewer, an absence says little."""

FEWEST_NEAR, NEAR, BEYOND = 3, 0.05, 0.01
"""A known value has this many others within a share of the range, and is hardly past its ends."""


@dataclass(frozen=True, eq=False)
class Seen:
    """The codes that one lever has had."""

    ordered: Floats  # without the gaps
    n_gaps: int
    span: float  # of the usual ones; 0 for levels
    edges: Floats  # the last code of each bin but the last. Gaps have a bin after that

    @classmethod
    def of(cls, case: Case, name: str) -> Self:
        codes = codes_of(case, name, np.arange(case.usual.rows.size))
        ordered = np.sort(codes[~np.isnan(codes)]).clip(-LARGEST, LARGEST)
        n_bins = np.clip(len(codes) // ROWS_PER_BIN, FEWEST_BINS, MOST_BINS)
        are_levels, edges = isinstance(case.schema.column(name), CategoryColumn), np.unique(ordered)
        if len(edges) > (2 if are_levels else 1) * MOST_BINS:
            edges = np.unique(ordered[np.linspace(0, len(ordered) - 1, n_bins + 1).astype(int)[1:]])
        span = 0 if are_levels or not len(ordered) else np.ptp(reach(ordered))
        return cls(ordered, len(codes) - len(ordered), float(span), edges[:-1])

    @property
    def n_bins(self) -> int:
        return len(self.edges) + 2

    def bins(self, codes: Floats) -> Numbers:
        return np.where(np.isnan(codes), self.n_bins - 1, self.edges.searchsorted(codes))

    def knows(self, codes: Floats) -> Flags:
        def above(margin: float) -> Numbers:
            return self.ordered.searchsorted(codes + margin * self.span, "right")

        def below(margin: float) -> Numbers:
            return self.ordered.searchsorted(codes - margin * self.span)

        is_inside = (above(BEYOND) > 0) & (below(BEYOND) < len(self.ordered))
        n_near = np.where(np.isnan(codes), self.n_gaps, is_inside * (above(NEAR) - below(NEAR)))
        return np.asarray(n_near >= FEWEST_NEAR)


class Support:
    def __init__(self, simulation: Simulation, levers: Collection[str]) -> None:
        case, self.simulation = simulation.case, simulation
        self.seen = {name: Seen.of(case, name) for name in levers}
        sample = case.some_of(case.usual.rows, room_for(case, MOST_ROWS))
        bins = {name: it.bins(codes_of(case, name, sample)) for name, it in self.seen.items()}
        context = case.usual.features[sample]
        context[:, single_days(case)] = 0
        for name in *levers, *simulation.followers(levers):
            context[:, case.schema.features_of[name]] = 0
        self._fits = {name: self._fitting(context, bins[name], name) for name in levers}
        self._pairs = {pair: self._together(bins, *pair) for pair in combinations(levers, 2)}

    def holds(self, rows: Numbers, action: Action) -> Flags:
        """A row that does not change is itself something observed."""
        found, bins, moves = np.ones(len(rows), np.bool_), {}, {}
        for name, seen in self.seen.items():
            old = self.simulation.codes(rows, name)
            new = self.simulation.codes(rows, name, action[name]) if name in action else old
            bins[name], moves[name] = seen.bins(new), differ(old, new)
            if name in action:
                found &= ~moves[name] | (seen.knows(new) & self._fits[name][rows, bins[name]])
        for (one, other), occur in self._pairs.items():
            found &= ~(moves[one] | moves[other]) | occur[bins[one], bins[other]]
        return found

    def _fitting(self, context: Floats, bins: Numbers, name: str) -> Flags:
        """(subjects, bins): whether like rows have had such a value."""
        simulation, n_bins = self.simulation, self.seen[name].n_bins
        usual = np.bincount(bins, minlength=n_bins) / len(bins)
        leaf_size = max(len(bins) // 100, EXPECTED * int(np.count_nonzero(usual)))
        model = RandomForestClassifier(
            N_TREES, min_samples_leaf=leaf_size, max_features=None, random_state=0
        ).fit_encoded(context, bins, None, simulation.case.schema.categories)
        forest = model.forest_.widened(model.classes_, n_bins)
        _, shares, sizes = forest.trees
        ratios = against_chance(shares * sizes[:, None], usual * sizes[:, None])
        forest = replace(forest, trees=forest.trees._replace(values=ratios))
        features = simulation.subjects.features
        blocks = simulation.blocks(np.arange(len(features)), n_bins)
        return np.vstack([forest.predict(features[it[0] : it[-1] + 1], 1) >= RARE for it in blocks])

    def _together(self, bins: dict[str, Numbers], one: str, other: str) -> Flags:
        counts = np.zeros((self.seen[one].n_bins, self.seen[other].n_bins))
        np.add.at(counts, (bins[one], bins[other]), 1)
        expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
        return against_chance(counts, expected) >= RARE


def against_chance(counts: Floats, expected: Floats) -> Floats:
    """Drawn towards 1 where few were expected anyway."""
    return (counts + 1) / (expected + 1)
