"""The rows of a streamed table that a sample stands for, such as those before some date."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import accumulate
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from glasswood.data.gate import group_keys
from glasswood.data.rows import Rows
from glasswood.data.streaming.crews import Answer, Kept
from glasswood.data.streaming.draws import Draws
from glasswood.data.streaming.sieve import Members, Sieve, Test
from glasswood.data.streaming.spool import Block, Spool

VALIDATION_ROWS = 100_000
"""Drawn afresh from a period, of which the sample has few."""


@dataclass(frozen=True, eq=False)
class Portion:
    table: Spool
    sieve: Sieve
    seed: int
    witnesses: NDArray[np.int64] = field(default_factory=lambda: np.empty(0, np.int64))
    """The places of rows that are in the sample for what they show, and not by chance."""

    @cached_property
    def spool(self) -> Spool:
        """Less the blocks that are known to lie outside."""
        return replace(self.table, blocks=list(filter(self.sieve.may_pass, self.table.blocks)))

    @cached_property
    def counts(self) -> list[int]:
        """Of each block's members."""
        blocks = self.spool.blocks
        unsure = replace(self.spool, blocks=[it for it in blocks if not self.sieve.passes_all(it)])
        found = unsure.ask(partial(on_members, count, self.sieve), "Counting")
        return [it.size if self.sieve.passes_all(it) else next(found) for it in blocks]

    @property
    def size(self) -> int:
        return sum(self.counts)

    def starts(self, lengths: Sequence[int]) -> dict[int, int]:
        """Where each block's stretch of a line starts, by the block's own start."""
        pairs = zip(self.spool.blocks, accumulate(lengths, initial=0), strict=False)
        return {block.start: start for block, start in pairs}

    def ask(self, question: Callable[[Members], Answer], doing: str) -> Iterator[Answer]:
        return self.spool.ask(partial(on_members, question, self.sieve), doing)

    def deal(
        self,
        dealer: Callable[[Members], tuple[Sequence[pl.DataFrame], Answer]],
        n_hands: int,
        doing: str,
    ) -> tuple[list[list[Kept]], list[Answer]]:
        """Each hand's frames, one from every block; and each block's answer."""
        dealt = list(self.spool.deal(partial(on_members, dealer, self.sieve), n_hands, doing))
        hands = [[kept[hand] for kept, _ in dealt] for hand in range(n_hands)]
        return hands, [answer for _, answer in dealt]

    def sampler(self, most: int) -> Callable[[Members], pl.DataFrame]:
        """Gives each block's part of a random sample, as `Members.whole` does."""
        size = max(1, self.size)
        draws = Draws(size, min(most, size), False, (self.seed,))
        return partial(drawn_from, draws, self.starts(self.counts))

    def rows(self, most: int) -> Rows:
        sample = pl.concat(self.ask(self.sampler(most), "Sampling"), rechunk=True)
        return self.sieve.as_rows(sample)._replace(portion=self)

    def between(self, after: float, until: float) -> Self:
        return self._with(after=max(after, self.sieve.after), until=min(until, self.sieve.until))

    def passing(self, test: Test) -> Self:
        return self._with(tests=(*self.sieve.tests, test))

    def parted(
        self, training: Rows, validation: Rows, window: tuple[float, float] | None = None
    ) -> tuple[Rows, Rows]:
        """For two sides of this portion's sample. The first stands for all that the second allows.

        That is every row before the `window`, if there is one, and of no group that is held out.
        """
        places = validation.places
        assert places is not None
        rest, judging = self, Portion(self.table, self.sieve, self.seed)  # with no witnesses
        if (group := self.sieve.gate.group) is not None:
            held_out = group_keys(validation.frame[group]).drop_nulls().unique()
            rest = self.passing((group, partial(on_side, held_out, False)))
            judging = judging.passing((group, partial(on_side, held_out, True)))
        if window:
            rest = rest.between(-np.inf, window[0])
            validation = judging.between(*window).rows(VALIDATION_ROWS)
        else:
            rest = rest._with(barred=np.union1d(self.sieve.barred, places))
            validation = validation.where(~np.isin(places, self.witnesses))
        return training._replace(portion=rest), validation

    def _with(self, **terms: Any) -> Self:
        return replace(self, sieve=replace(self.sieve, **terms))


def on_members(question: Callable[[Members], Answer], sieve: Sieve, block: Block) -> Answer:
    return question(sieve.members(block))


def count(members: Members) -> int:
    return members.size


def drawn_from(draws: Draws, starts: dict[int, int], members: Members) -> pl.DataFrame:
    start = starts[members.block.start]
    return members.among(draws.between(start, start + members.size)).whole()


def on_side(keys: pl.Series, is_held_out: bool, groups: pl.Series) -> pl.Series:
    """Whether each row may be on this side. One with no group may be on either."""
    return (group_keys(groups).is_in(keys.implode()) == is_held_out).fill_null(True)
