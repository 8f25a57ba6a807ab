"""Growing a forest from a whole portion: every block deals each tree the rows that it draws."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from glasswood.data.rows import Rows
from glasswood.data.streaming.budget import Budget
from glasswood.data.streaming.crews import Job, Kept
from glasswood.data.streaming.draws import Draws
from glasswood.data.streaming.portion import Portion
from glasswood.data.streaming.sieve import Members, Sieve
from glasswood.data.streaming.spool import PLACE, gathered
from glasswood.forest.bags import Bags, ListedBags
from glasswood.forest.model import Forest
from glasswood.models.growth import Growth, Lesson, Weigher
from glasswood.threads import pieces

TREE, TIMES_DRAWN = "(glasswood tree)", "(glasswood times drawn)"
DRAWS_PER_HAND, FEWEST_HANDS = 2_000_000, 8
"""Trees share a hand, since each hand costs a file or a task in every block."""

TREES_PER_DEAL = 100
"""More are dealt in turns, which bounds the room that their rows take."""

HEAVIEST = 2**20
"""A row's length along the line of draws, where rows have weights."""

BYTES_PER_DRAW, COPIES = 150, 2
"""What a tree takes as it grows: for each row; and of its features."""


Adder: TypeAlias = Callable[[Members, NDArray[np.int64]], list[pl.Series]]
"""Gives further columns of a block, which need values only for the members with these numbers."""


class Dealer(NamedTuple):
    """What a block needs in order to deal."""

    hands: list[dict[int, Draws]]  # by the tree's number
    starts: dict[int, int]
    sampled: NDArray[np.int64]  # the places of the rows in memory
    weigh: Weigher | None
    add: Adder | None

    def deal(self, members: Members) -> tuple[list[pl.DataFrame], list[NDArray[np.int32]]]:
        """Each hand's rows; and for each tree, which of the rows in memory it drew."""
        block, drawn = members.block, self._drawn(members)
        frame = block.stored(name for name in block.schema if name != PLACE).rechunk()
        if self.add:
            counts = np.bincount(np.concatenate([numbers for numbers, _ in drawn.values()]))
            frame = frame.with_columns(self.add(members, np.flatnonzero(counts)))
        rows = {tree: members.among(numbers).rows for tree, (numbers, _) in drawn.items()}

        def dealt(hand: dict[int, Draws]) -> pl.DataFrame:
            trees = np.repeat(list(hand), [len(drawn[tree][0]) for tree in hand])
            times = np.concatenate([drawn[tree][1] for tree in hand])
            marks = pl.Series(TREE, trees, pl.UInt32), pl.Series(TIMES_DRAWN, times, pl.UInt32)
            return frame[np.concatenate([rows[tree] for tree in hand])].hstack(list(marks))

        sampled, in_memory = block.rows_among(self.sampled), np.full(block.size, -1, np.int32)
        in_memory[sampled] = np.searchsorted(self.sampled, block.places(sampled))
        hits = (in_memory[own] for own in rows.values())
        return list(map(dealt, self.hands)), [found[found >= 0] for found in hits]

    def _drawn(self, members: Members) -> dict[int, tuple[NDArray[np.int64], NDArray[np.int64]]]:
        """For each tree, the numbers of the members that it drew, and how often."""
        start, length, ends = self.starts[members.block.start], members.size, None
        if self.weigh and length:
            ends = np.cumsum(lengths_of(self.weigh, members))
            length = int(ends[-1])
        drawn = {}
        for tree, draws in (pair for hand in self.hands for pair in hand.items()):
            points = draws.between(start, start + length)
            numbers = points if ends is None else np.searchsorted(ends, points, "right")
            firsts = np.flatnonzero(np.diff(numbers, prepend=-1))
            drawn[tree] = numbers[firsts], np.diff(firsts, append=len(numbers))
        return drawn


def lengths_of(weigh: Weigher, members: Members) -> NDArray[np.int64]:
    """Whole numbers, whose sums do not depend on the blocks."""
    return np.ceil(HEAVIEST * weigh(members.ticks())).astype(np.int64)


def total_length(weigh: Weigher, members: Members) -> int:
    return int(lengths_of(weigh, members).sum())


class Planting(NamedTuple):
    """A forest that is to be grown from the portion that some rows stand for."""

    growth: Growth
    n_draws: int
    weigh: Weigher | None = None  # up to 1
    add: Adder | None = None

    def grow(self, rows: Rows, portion: Portion, budget: Budget) -> tuple[Forest, Bags]:
        model, n_features = self.growth.model, len(self.growth.schema.feature_names)
        takes = self.n_draws * bytes_per_draw(n_features)
        if takes > budget.for_tasks:
            what = f"A tree of {self.n_draws:,} rows and {n_features:,} features"
            raise budget.exceeded_by(what, takes, "Lower --max-samples")
        task = partial(grow_hand, self.growth, portion.sieve, portion.table.schema)
        forests, bags = [], []
        for jobs, hits in self._dealt(rows, portion):
            done = portion.table.crew.run(task, jobs, "Growing trees", takes=takes)
            forests += [tree for _, trees in done for tree in trees]
            bags += hits
        return Forest.joined(forests), ListedBags(rows.size, bags, model.random_state)

    def _dealt(self, rows: Rows, portion: Portion) -> Iterator[tuple[list[Job], list[Any]]]:
        assert rows.places is not None
        model, lengths = self.growth.model, portion.counts
        if self.weigh:
            lengths = list(portion.ask(partial(total_length, self.weigh), "Weighing the rows"))
        n_hands = max(FEWEST_HANDS, portion.table.crew.n_workers)
        n_trees, length = model.n_estimators, sum(lengths)
        size = max(1, min(DRAWS_PER_HAND // self.n_draws, min(n_trees, TREES_PER_DEAL) // n_hands))

        def draws_of(tree: int) -> Draws:
            return Draws(length, self.n_draws, model.bootstrap, (model.random_state, 1 + tree))

        for turn in (range(n_trees)[it] for it in pieces(n_trees, max(TREES_PER_DEAL, n_hands))):
            trees = [{tree: draws_of(tree) for tree in turn[it]} for it in pieces(len(turn), size)]
            dealer = Dealer(trees, portion.starts(lengths), rows.places, self.weigh, self.add)
            hands, hits = portion.deal(dealer.deal, len(trees), "Drawing each tree's rows")
            yield list(map(Job, hands)), list(map(np.concatenate, zip(*hits, strict=True)))


def bytes_per_draw(n_features: int) -> int:
    return BYTES_PER_DRAW + COPIES * 8 * n_features


def grow_hand(
    growth: Growth, sieve: Sieve, schema: pl.Schema, hand: list[Kept], _: None
) -> tuple[tuple[()], list[Forest]]:
    by_tree = gathered(hand, schema).partition_by(TREE)
    by_tree.sort(key=lambda frame: -frame[TREE][0])  # to be let go of one by one
    return (), [grow_tree(growth, sieve.joined(by_tree.pop())) for _ in range(len(by_tree))]


def grow_tree(growth: Growth, frame: pl.DataFrame) -> Forest:
    number, target = frame[TREE][0], growth.target
    lesson = Lesson(
        growth.schema.encode_with_notes(frame).features,
        target.encode(frame[target.name]),
        frame[TIMES_DRAWN].cast(pl.Float64).to_numpy(),
    )
    del frame
    settings = {"bootstrap": False, "max_samples": None, "n_jobs": 1}
    return growth.on(lesson, range(number, number + 1), **settings)[0]
