"""Permutation importance: the rise in error when rows swap the values of some features."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from glasswood.analysis.importance.rises import (
    Estimates,
    Floats,
    Numbers,
    Rises,
    Sample,
    Yardstick,
)
from glasswood.data.target import Target
from glasswood.forest.altering import Block
from glasswood.models.probes import ForestProbe, Probe
from glasswood.progress import tracked
from glasswood.threads import pieces

BLOCK_ROWS = 500
CELLS_PER_BLOCK = 1_500_000
NOTHING = np.empty(0, np.int64)


@dataclass(frozen=True, eq=False)
class Shuffles:
    """Any probe, on any two or more rows.

    The rows stand in random order, so to shuffle a block of them is to turn it like a wheel. No row
    then keeps its own value, and no two repeats are alike.
    """

    probe: Probe
    target: Target
    sample: Sample
    repeats: int

    def of_sets(self, sets: Sequence[Numbers]) -> Estimates:
        """The features of a set are shuffled together. No feature is in two sets."""
        found = self._empty(len(sets))
        for rows, batch, rises in self._rises(sets, found.intact):
            self._add(found, rows, batch, rises)
        return self._estimates(found)

    def of_levels(self, sets: Sequence[Numbers], levels: Sequence[Numbers]) -> Estimates:
        """For each level of each set in turn, shuffle only whether a row has that level.

        That changes a row just when it or its donor has the level, and then as the shuffle of the
        whole set does. So one shuffle serves all. Rows number their levels from 0; -1 is any other.
        """
        starts = np.cumsum([0, *(numbers.max() + 1 for numbers in levels)])
        found = self._empty(starts[-1])
        for rows, batch, rises in self._rises(sets, found.intact):
            for at, own in zip(batch, rises.swapaxes(0, 1), strict=True):
                places = np.arange(starts[at], starts[at + 1])
                has = levels[at][rows, None] == places - starts[at]
                differs = has != has[self._donors(len(has))]
                self._add(found, rows, places, own[:, None] * differs.transpose(1, 2, 0))
        return self._estimates(found)

    def _empty(self, n_sets: int) -> Rises:
        n_rows = len(self.sample.numbers)
        return Rises(np.zeros(n_rows), np.zeros(n_sets), np.zeros((n_rows, n_sets)))

    def _add(self, found: Rises, rows: slice, places: Numbers, rises: Floats) -> None:
        """A row pulls twice: by the values that it takes, and by giving its own to others."""
        n_rows, _, n_repeats = rises.shape
        taken = np.einsum("rsk->rs", rises)
        found.means[places] += taken.sum(axis=0) / (n_repeats * len(found.pulls))
        for turn in range(1, n_repeats + 1):
            taken[turn:] += rises[: n_rows - turn, :, turn - 1]
            taken[:turn] += rises[n_rows - turn :, :, turn - 1]
        found.pulls[rows, places] = taken / n_repeats

    def _estimates(self, found: Rises) -> Estimates:
        found.pulls[:] -= 2 * found.means
        return found.estimates(self.sample, self._yardstick)

    def _rises(
        self, sets: Sequence[Numbers], intact: Floats
    ) -> Iterator[tuple[slice, Numbers, Floats]]:
        """Yields some rows, the numbers of some sets, and (rows, sets, repeats). Fills `intact`."""
        spans, blocks = zip(*self._blocks(), strict=True)
        batches, actual = self._batches(sets), self.sample.targets
        jobs = (
            (rows, batch, predicted)
            for batch in batches
            for rows, predicted in zip(
                spans,
                self.probe.shuffled(blocks, [NOTHING, *(sets[at] for at in batch)]),
                strict=True,
            )
        )
        for rows, batch, predicted in tracked(jobs, len(batches) * len(spans), "Shuffling"):
            copies = predicted.reshape(len(predicted), -1, predicted.shape[-1])
            squares = self._yardstick.squares(actual[rows], copies).reshape(predicted.shape[:-1])
            intact[rows] = squares[:, 0, 0]
            yield rows, np.array(batch, np.int64), squares[:, 1:] - squares[:, :1]

    def _blocks(self) -> Iterator[tuple[slice, Block]]:
        features, voters = np.ascontiguousarray(self.sample.features), self.sample.voters
        count = -(-len(features) // BLOCK_ROWS)
        count += count > 1 and count % 2  # so that two threads finish together
        for start, stop in pairwise(at * len(features) // count for at in range(count + 1)):
            rows = slice(start, stop)
            own_voters = None if voters is None else voters[:, rows]
            yield rows, Block(features[rows], self._donors(stop - start), own_voters)

    def _donors(self, n_rows: int) -> Numbers:
        """Once each row has met every other, further repeats would add nothing."""
        turns = np.arange(1, min(self.repeats + 1, n_rows))
        return (np.arange(n_rows) + turns[:, None]) % n_rows

    def _batches(self, sets: Sequence[Numbers]) -> list[list[int]]:
        """Of sets whose predictions fit in memory together."""
        cells = min(len(self.sample.numbers), BLOCK_ROWS) * self.repeats * self.target.n_outputs
        chosen, size = self._worth_shuffling(sets), max(1, CELLS_PER_BLOCK // cells)
        return [chosen[piece] for piece in pieces(len(chosen), size)] or [[]]

    def _worth_shuffling(self, sets: Sequence[Numbers]) -> list[int]:
        """Less those that no tree reads, unless finding them would take longer than it saves."""
        cells = len(self.sample.numbers) * len(sets) * self.repeats * self.target.n_outputs
        if not isinstance(self.probe, ForestProbe) or cells < 4 * len(
            self.probe.forest.trees.nodes
        ):
            return list(range(len(sets)))
        is_used = self.probe.forest.used_features()
        return [at for at, features in enumerate(sets) if is_used[features].any()]

    @cached_property
    def _yardstick(self) -> Yardstick:
        return Yardstick.of(self.target, self.sample.targets)
