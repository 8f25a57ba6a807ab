"""History features of a whole portion.

They need every row of a group, so the table is first dealt into blocks that hold whole groups.
"""

from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate
from typing import NamedTuple, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from glasswood.data.rows import Rows
from glasswood.data.streaming.budget import Budget
from glasswood.data.streaming.crews import Job, Kept
from glasswood.data.streaming.portion import Portion
from glasswood.data.streaming.sieve import Members
from glasswood.data.streaming.spool import PLACE, Block, Spool, compact, gathered
from glasswood.models.history import History, past_of
from glasswood.models.keys import KeyReader

GROUP, TICK = "(glasswood group)", "(glasswood tick)"
LAGS_KEPT = 2
"""One is for the rows to come, and one for the last period, on which intervals are calibrated."""

ENTRY_BYTES = 40


@dataclass(frozen=True, eq=False)
class Regrouped:
    """The table with each group in one block, in order of time."""

    reader: KeyReader
    table: Spool

    @classmethod
    def of(cls, whole: Portion, reader: KeyReader) -> Self:
        n_blocks, crew = -(-whole.size // whole.table.n_held), whole.table.crew
        hands, _ = whole.deal(partial(by_group, reader, n_blocks), n_blocks, "Grouping the rows")
        schema = pl.Schema([*whole.table.schema.items(), (PLACE, pl.Int64())])
        done = list(crew.run(partial(in_order, schema), list(map(Job, hands)), "Sorting", n_kept=1))
        starts = accumulate((size for _, size in done), initial=0)
        blocks = [
            Block(layers, start, size, schema, is_usable=True)
            for (layers, size), start in zip(done, starts, strict=False)
            if size
        ]
        return cls(reader, replace(whole.table, blocks=blocks, schema=schema))


def by_group(reader: KeyReader, n_blocks: int, members: Members) -> tuple[list[pl.DataFrame], None]:
    groups = reader.groups(members.read(reader.needs), members.size)
    block, hands = members.block, (groups % np.uint64(n_blocks)).astype(np.int64)
    added = {PLACE: members.places(), GROUP: groups, TICK: members.ticks()}
    frame = block.stored(block.schema, members.rows).with_columns(
        map(pl.Series, added, added.values())
    )
    frame = frame[np.argsort(hands.astype(np.min_scalar_type(n_blocks)), kind="stable")]
    sizes = np.bincount(hands, minlength=n_blocks).tolist()
    return list(map(frame.slice, accumulate(sizes, initial=0), sizes)), None


def in_order(schema: pl.Schema, hand: list[Kept], _: None) -> tuple[list[pl.DataFrame], int]:
    frame = gathered(hand, schema)
    by = [GROUP] if frame[TICK].is_sorted() else [GROUP, TICK]
    frame = frame.sort(by, maintain_order=True).drop(TICK)
    return [pl.DataFrame([it if it.name == GROUP else compact(it) for it in frame])], len(frame)


class Recall(NamedTuple):
    """Works out the past of the groups in one block."""

    history: History  # whose own past is not used

    def within(self, members: Members) -> History:
        target = members.sieve.gate.target
        past = past_of(groups_in(members), members.ticks(), members.targets(), target)
        past.columns = self.history.past.columns
        return replace(self.history, past=past)

    def figures(self, members: Members, numbers: NDArray[np.int64]) -> list[pl.Series]:
        history, entries = (
            self.within(members),
            pl.Series(dtype=pl.Int64).clear(members.block.size),
        )
        chosen = members.among(numbers)
        entries.scatter(np.arange(len(entries))[chosen.rows], entries_of(history, chosen))
        return history.figures(entries)

    def worth_keeping(self, sampled: NDArray[np.int64], members: Members) -> pl.DataFrame:
        """The entries that the rows in memory look up, and those that any later row could."""
        history = self.within(members)
        chosen = members._replace(rows=members.block.rows_among(sampled))
        is_old = pl.col("tick") <= history.since - history.lag
        is_superseded = (is_old & (pl.col("group") == pl.col("group").shift(1))).shift(-1)
        is_kept = ~history.past.select(is_superseded.fill_null(False)).to_series()
        return history.past.filter(is_kept.scatter(entries_of(history, chosen).drop_nulls(), True))


def groups_in(members: Members) -> NDArray[np.uint64]:
    return members.block.stored([GROUP], members.rows)[GROUP].to_numpy()


def entries_of(history: History, members: Members) -> pl.Series:
    return history.entries(groups_in(members), members.ticks())


def streamed_history(
    blank: History, regrouped: Regrouped, rows: Rows, budget: Budget
) -> tuple[History, Portion]:
    """The history of the portion that `rows` stand for; and that portion, in whole groups."""
    assert rows.portion is not None
    assert rows.places is not None
    assert rows.ticks is not None
    portion = replace(rows.portion, table=regrouped.table)
    history = replace(blank, since=float(rows.ticks.max()) - (LAGS_KEPT - 1) * blank.lag)
    kept, n_entries = [], 0
    for entries in portion.ask(partial(Recall(history).worth_keeping, rows.places), "Looking back"):
        kept.append(entries)
        n_entries += len(entries)
        if ENTRY_BYTES * n_entries > budget.for_forest:
            n_bytes = ENTRY_BYTES * n_entries * len(portion.counts) / len(kept)
            remedy = "Set a shorter --horizon, or fewer keys with --history-by"
            raise budget.exceeded_by("The history that a model keeps", n_bytes, remedy)
    return replace(
        history, past=pl.concat(kept).sort("group", maintain_order=True).rechunk()
    ), portion
