"""The rows of a streamed table that a study holds in memory.

They are a random sample, and a few witnesses: the earliest row with each level, and each column's
extremes. What is learnt from them about the columns therefore holds for the whole table.
"""

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl
from numpy.typing import NDArray

from glasswood.data.reading.formats import is_text
from glasswood.data.rows import Rows
from glasswood.data.streaming.portion import Portion
from glasswood.data.streaming.sieve import Members, Sieve
from glasswood.data.streaming.spool import PLACE, Block, Spool, widened
from glasswood.data.target import MOST_CLASSES_TO_REPORT
from glasswood.errors import listing
from glasswood.tallies import merged

MOST_LEVELS = 50_000
TICK = "(glasswood tick)"


def with_every_class(
    specimen: pl.DataFrame, spool: Spool, target: str, has_classes: bool
) -> pl.DataFrame:
    """A rare class may be in no row of a specimen."""
    values = specimen[target]
    if not (has_classes or is_text(values) or values.drop_nulls().n_unique() <= 2):
        return specimen
    firsts = pl.concat(spool.ask(partial(first_of_each, target), "Listing the classes"))
    is_new = firsts[target].is_first_distinct() & ~firsts[target].is_in(values.implode())
    return pl.concat([specimen, spool.at(np.sort(firsts[PLACE].filter(is_new).to_numpy()))])


def first_of_each(name: str, block: Block) -> pl.DataFrame:
    rows = block.stored([name]).to_series().arg_unique().head(2 * MOST_CLASSES_TO_REPORT)
    numbers = rows.cast(pl.Int64).to_numpy()
    return block.read([name], numbers).with_columns(pl.Series(PLACE, block.places(numbers)))


def roll_call(spool: Spool, sieve: Sieve) -> tuple[Spool, list[str]]:
    """The same, knowing when each block's usable rows lie; and notes on the others."""
    found = list(spool.ask(partial(called, sieve), "Checking the rows"))
    pairs = zip(spool.blocks, found, strict=True)
    blocks = [it._replace(layers=block.layers) for block, (it, _) in pairs if it]
    return replace(spool, blocks=blocks), merged(note for _, notes in found for note in notes)


def called(sieve: Sieve, block: Block) -> tuple[Block | None, list[str]]:
    everyone, clock = Members(sieve, block, slice(None)), sieve.gate.clock
    frame = everyone.read(sieve.gate.names)
    is_usable, notes = sieve.gate.admit(frame, block.start)
    if not is_usable.any():
        return None, notes
    if clock:
        ticks = clock.ticks(frame[clock.name])
        ticks = ticks if is_usable.all() else ticks[is_usable]
        block = block._replace(first=float(ticks.min()), last=float(ticks.max()))
    return block._replace(layers=[], is_usable=bool(is_usable.all())), notes


def held_rows(portion: Portion, codes: Collection[str], notes: list[str]) -> Rows:
    """`codes` are columns of numbers whose every value matters, as those of text do."""
    if portion.size <= (n_held := portion.table.n_held):
        return portion.rows(n_held)._replace(portion=None)
    schema, target = portion.table.schema, portion.sieve.gate.target
    texts = [name for name, dtype in schema.items() if is_text(pl.Series(dtype=dtype))]
    listed = {*texts, *codes, TICK, *([] if target.classes is None else [target.name])}
    most = min(MOST_LEVELS, n_held // 2)  # or witnesses would outgrow a wide table's sample
    samples, heap, crowded = [], [], set[str]()
    question = partial(sampled_and_witnessed, portion.sampler(n_held // 2), listed, most)
    for sample, found, too_many in portion.ask(question, "Sampling"):
        samples.append(sample)
        heap.append(found)
        crowded |= too_many
        if sum(map(len, heap[1:])) > n_held // 10 or len(samples) == len(portion.counts):
            numbers, too_many = witnesses_among(found := pl.concat(heap), listed - crowded, most)
            heap, crowded = [found[numbers]], crowded | too_many
    if named := [name for name in texts if name in crowded - {portion.sieve.gate.group}]:
        notes.append(
            f"With over {most:,} levels of {listing(named)}, those that the sample lacks "
            "count as missing."
        )
    witnesses = heap[0].drop(TICK, strict=False)
    sample = pl.concat(samples)
    witnesses = witnesses.filter(~witnesses[PLACE].is_in(sample[PLACE].implode()))
    rows = portion.sieve.as_rows(pl.concat([sample, witnesses]).sort(PLACE))
    return rows._replace(portion=replace(portion, witnesses=witnesses[PLACE].to_numpy()))


def sampled_and_witnessed(
    sampler: Callable[[Members], pl.DataFrame], listed: set[str], most: int, members: Members
) -> tuple[pl.DataFrame, pl.DataFrame, set[str]]:
    members = members._replace(block=(block := members.block.in_memory()))
    frame = block.stored(block.schema, members.rows)
    if members.sieve.gate.clock:
        frame = frame.with_columns(pl.Series(TICK, members.ticks()))
    rows, crowded = witnesses_among(frame, listed, most)
    found = widened(frame[rows], block.schema)
    places = pl.Series(PLACE, members.among(rows).places())
    return sampler(members), found.with_columns(places), crowded


def witnesses_among(
    frame: pl.DataFrame, listed: set[str], most: int
) -> tuple[NDArray[np.int64], set[str]]:
    """Their numbers, ascending; and the listed columns that have over `most` levels."""
    order = None
    if TICK in frame.columns and not frame[TICK].is_sorted():
        order = frame.select(pl.arg_sort_by(TICK, maintain_order=True)).to_series().to_numpy()
        frame = frame[order]
    found: list[object] = []
    crowded = set()
    for column in frame.drop(PLACE, strict=False):
        if column.name in listed:
            firsts = column.arg_unique()
            if len(firsts) <= most:
                found += firsts.to_list()
                continue
            crowded.add(column.name)
        if column.dtype.is_numeric() or column.dtype.is_temporal() or column.dtype == pl.Boolean:
            found += [column.arg_min(), column.arg_max()]
        if column.has_nulls():
            found += [column.is_null().arg_max(), column.is_null().arg_min()]
    rows = np.array([it for it in found if it is not None], np.int64)
    return np.unique(rows if order is None else order[rows]).astype(np.int64), crowded
