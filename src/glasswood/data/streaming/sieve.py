"""Which rows of a block belong to a portion of the table. This is what goes to the workers."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from glasswood.data.clock import Ticks
from glasswood.data.gate import Gate
from glasswood.data.joining.joins import Joins
from glasswood.data.rows import Rows
from glasswood.data.streaming.spool import PLACE, Block, Chosen

Test: TypeAlias = tuple[str, Callable[[pl.Series], pl.Series]]
"""A column, and which of its values pass."""


@dataclass(frozen=True, eq=False)
class Sieve:
    gate: Gate
    joins: Joins
    after: float = -math.inf  # ticks
    until: float = math.inf
    barred: NDArray[np.int64] = field(
        default_factory=lambda: np.empty(0, np.int64)
    )  # ascending places
    tests: tuple[Test, ...] = ()

    def may_pass(self, block: Block) -> bool:
        return block.last > self.after and block.first <= self.until

    def passes_all(self, block: Block) -> bool:
        is_inside = block.first > self.after and block.last <= self.until
        has_terms = bool(len(self.barred) or self.tests)
        return block.is_usable and (is_inside or not self.gate.clock) and not has_terms

    def members(self, block: Block) -> "Members":
        everyone = Members(self, block, slice(None))
        if self.passes_all(block):
            return everyone
        passes = np.ones(block.size, np.bool_)
        if not block.is_usable:
            passes &= self.gate.admit(everyone.read(self.gate.names), block.start)[0]
        if self.gate.clock and not (block.first > self.after and block.last <= self.until):
            ticks = everyone.ticks()
            passes &= (ticks > self.after) & (ticks <= self.until)
        passes[block.rows_among(self.barred)] = False
        for name, test in self.tests:
            passes &= test(everyone.read([name])[name]).to_numpy()
        return Members(self, block, np.flatnonzero(passes))

    def joined(self, frame: pl.DataFrame) -> pl.DataFrame:
        return self.gate.tidied(self.joins.apply(frame)[0])

    def as_rows(self, frame: pl.DataFrame) -> Rows:
        """From members, with all of the main table's columns and their places."""
        return self.gate.rows(self.joined(frame.drop(PLACE)), frame[PLACE].to_numpy())


class Members(NamedTuple):
    """Some rows of a block."""

    sieve: Sieve
    block: Block
    rows: Chosen

    @property
    def size(self) -> int:
        return self.block.size if isinstance(self.rows, slice) else len(self.rows)

    def among(self, numbers: NDArray[np.int64]) -> "Members":
        return self._replace(rows=numbers if isinstance(self.rows, slice) else self.rows[numbers])

    def read(self, names: Iterable[str]) -> pl.DataFrame:
        """At least these columns, of the main table or of side tables."""
        names, joins = list(names), self.sieve.joins
        own = [name for name in names if name in self.block.schema]
        if len(own) == len(names):
            return self.sieve.gate.tidied(self.block.read(own, self.rows))
        return self.sieve.joined(self.block.read([*own, *joins.needs], self.rows))

    def whole(self) -> pl.DataFrame:
        """The main table's columns, and the rows' places."""
        frame = self.block.read(self.block.schema, self.rows)
        return frame.with_columns(pl.Series(PLACE, self.places()))

    def places(self) -> NDArray[np.int64]:
        return self.block.places(self.rows)

    def ticks(self) -> Ticks:
        clock = self.sieve.gate.clock
        assert clock is not None
        return clock.ticks(self.read([clock.name])[clock.name])

    def targets(self) -> NDArray[Any]:
        target = self.sieve.gate.target
        return target.encode(self.read([target.name])[target.name])
