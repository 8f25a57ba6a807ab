"""Growing a forest from a whole portion: every block deals each tree the rows that it draws."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from glasswood.data.clock import Ticks
from glasswood.data.rows import Rows
from glasswood.data.streaming.budget import Budget
from glasswood.data.streaming.crews import Job, Kept
from glasswood.data.streaming.draws import Draws
from glasswood.data.streaming.portion import Portion
from glasswood.data.streaming.sieve import Members, Sieve
from glasswood.data.streaming.spool import PLACE, gathered
from glasswood.forest.bags import Bags, ListedBags
from glasswood.forest.model import Forest
from glasswood.models.growth import Growth, Lesson

TIMES_DRAWN = "(glasswood times drawn)"
TREES_PER_DEAL = 100
"""More are dealt in turns, which bounds the room that their rows take."""

HEAVIEST = 2**20
"""A row's length along the line of draws, where rows have weights."""

BYTES_PER_DRAW, COPIES = 150, 2
"""What a tree takes as it grows: for each row; and of its features."""


class Dealer(NamedTuple):
    """What a block needs in order to deal."""

    draws: list[Draws]  # a tree's each
    starts: dict[int, int]
    sampled: NDArray[np.int64]  # the places of the rows in memory
    weigh: Callable[[Ticks], NDArray[np.float64]] | None
    add: Callable[[Members, Members], list[pl.Series]] | None

    def deal(self, members: Members) -> tuple[list[pl.DataFrame], list[NDArray[np.int64]]]:
        """Each tree's rows; and which of the rows in memory are among them."""
        start, length, ends = self.starts[members.block.start], members.size, None
        if self.weigh:
            ends = np.cumsum(lengths_of(self.weigh, members))
            length = int(ends[-1]) if length else 0
        points = [draws.between(start, start + length) for draws in self.draws]
        drawn = [it if ends is None else np.searchsorted(ends, it, "right") for it in points]
        firsts = [np.flatnonzero(np.diff(rows, prepend=-1)) for rows in drawn]

        is_drawn = np.zeros(members.size, np.bool_)
        for rows in drawn:
            is_drawn[rows] = True
        chosen, positions = members.among(np.flatnonzero(is_drawn)), np.cumsum(is_drawn) - 1
        frame = chosen.block.stored(set(chosen.block.schema) - {PLACE}, chosen.rows)
        frame = frame.with_columns(self.add(members, chosen) if self.add else [])
        in_memory = numbers_among(self.sampled, chosen.places())

        hands, hits = [], []
        for rows, first in zip(drawn, firsts, strict=True):
            own, times = positions[rows[first]], np.diff(first, append=len(rows))
            hands.append(frame[own].with_columns(pl.Series(TIMES_DRAWN, times).shrink_dtype()))
            hits.append((found := in_memory[own])[found >= 0])
        return hands, hits


def numbers_among(ascending: NDArray[np.int64], places: NDArray[np.int64]) -> NDArray[np.int64]:
    """-1 for those that are absent."""
    numbers = np.searchsorted(ascending[:-1], places)
    return np.where(ascending[numbers] == places, numbers, -1)


def lengths_of(
    weigh: Callable[[Ticks], NDArray[np.float64]], members: Members
) -> NDArray[np.int64]:
    """Whole numbers, whose sums do not depend on the blocks."""
    return np.ceil(HEAVIEST * weigh(members.ticks())).astype(np.int64)


def total_length(weigh: Callable[[Ticks], NDArray[np.float64]], members: Members) -> int:
    return int(lengths_of(weigh, members).sum())


class Planting(NamedTuple):
    """A forest that is to be grown from the portion that some rows stand for."""

    growth: Growth
    n_draws: int
    weigh: Callable[[Ticks], NDArray[np.float64]] | None = None  # up to 1
    add: Callable[[Members, Members], list[pl.Series]] | None = None  # columns, for those drawn

    def grow(self, rows: Rows, portion: Portion, budget: Budget) -> tuple[Forest, Bags]:
        model, n_features = self.growth.model, len(self.growth.schema.feature_names)
        takes = self.n_draws * bytes_per_draw(n_features)
        if takes > budget.for_tasks:
            what = f"A tree of {self.n_draws:,} rows and {n_features:,} features"
            raise budget.exceeded_by(what, takes, "Lower --max-samples")
        task = partial(grow_tree, self.growth, portion.sieve, portion.table.schema)
        forests, bags = [], []
        for jobs, hits in self._dealt(rows, portion):
            done = portion.table.crew.run(task, jobs, "Growing trees", takes=takes)
            forests += [tree for _, tree in done]
            bags += hits
        return Forest.joined(forests), ListedBags(rows.size, bags, model.random_state)

    def _dealt(self, rows: Rows, portion: Portion) -> Iterator[tuple[list[Job], list[Any]]]:
        assert rows.places is not None
        model, lengths = self.growth.model, portion.counts
        if self.weigh:
            lengths = list(portion.ask(partial(total_length, self.weigh), "Weighing the rows"))
        for first in range(0, model.n_estimators, TREES_PER_DEAL):
            trees = range(model.n_estimators)[first : first + TREES_PER_DEAL]
            seeds = [(model.random_state, 1 + tree) for tree in trees]
            draws = [Draws(sum(lengths), self.n_draws, model.bootstrap, seed) for seed in seeds]
            dealer = Dealer(draws, portion.starts(lengths), rows.places, self.weigh, self.add)
            hands, hits = portion.deal(dealer.deal, len(trees), "Drawing each tree's rows")
            yield list(map(Job, hands, trees)), list(map(np.concatenate, zip(*hits, strict=True)))


def bytes_per_draw(n_features: int) -> int:
    return BYTES_PER_DRAW + COPIES * 8 * n_features


def grow_tree(
    growth: Growth, sieve: Sieve, schema: pl.Schema, hand: list[Kept], number: int
) -> tuple[tuple[()], Forest]:
    frame, target = sieve.joined(gathered(hand, schema)), growth.target
    lesson = Lesson(
        growth.schema.encode_with_notes(frame).features,
        target.encode(frame[target.name]),
        frame[TIMES_DRAWN].cast(pl.Float64).to_numpy(),
    )
    del frame
    settings = {"bootstrap": False, "max_samples": None, "n_jobs": 1}
    return (), growth.on(lesson, range(number, number + 1), **settings)[0]
