"""A typed table in blocks, which a crew keeps, and of which only the columns wanted are read."""

import io
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from glasswood.data.reading.formats import is_text
from glasswood.data.streaming.crews import Answer, Crew, Job, Kept

Chosen: TypeAlias = NDArray[np.int64] | slice

PLACE = "(glasswood place)"
"""A column of the rows' numbers in the whole table, for blocks that do not have them in order."""

ROWS_TRIED, MOST_CODED = 10_000, 0.4


class Block(NamedTuple):
    layers: list[Kept]  # frames of the same rows; a later one's columns replace an earlier one's
    start: int
    size: int
    schema: pl.Schema  # of the whole table. A layer may have narrower types, or lack a column
    first: float = -math.inf  # tick
    last: float = math.inf
    is_usable: bool = False  # whether every row is known to have a target and a time

    def stored(self, names: Iterable[str], rows: Chosen = slice(None)) -> pl.DataFrame:
        """In the compact types that they are kept in."""
        found: dict[str, pl.Series] = {}
        names = list(dict.fromkeys(names))
        for layer in reversed(self.layers):
            found |= columns_of(layer, [name for name in names if name not in found])
        found |= {it: pl.Series(dtype=pl.Null).clear(self.size) for it in names if it not in found}
        frame = pl.DataFrame({name: found[name] for name in names})
        return frame[rows] if names else frame

    def in_memory(self) -> Self:
        """For work that reads the columns more than once."""
        return self._replace(layers=[self.stored(self.schema)])

    def read(self, names: Iterable[str], rows: Chosen = slice(None)) -> pl.DataFrame:
        return widened(self.stored(names, rows), self.schema)

    def places(self, rows: Chosen = slice(None)) -> NDArray[np.int64]:
        if PLACE in self.schema:
            return self.read([PLACE], rows).to_series().to_numpy()
        return self.start + (np.arange(self.size)[rows] if isinstance(rows, slice) else rows)

    def rows_among(self, places: NDArray[np.int64]) -> NDArray[np.int64]:
        """Its rows that have these places, which ascend."""
        if PLACE in self.schema and len(places):
            return np.flatnonzero(pl.Series(self.places()).is_in(pl.Series(places).implode()))
        first, end = np.searchsorted(places, [self.start, self.start + self.size])
        return places[first:end] - self.start


@dataclass(frozen=True, eq=False)
class Spool:
    blocks: list[Block]
    schema: pl.Schema
    crew: Crew
    n_held: int  # the most rows that memory should hold

    @property
    def size(self) -> int:
        return sum(block.size for block in self.blocks)

    def retyped(self, schema: pl.Schema) -> Self:
        blocks = [block._replace(schema=schema) for block in self.blocks]
        return replace(self, blocks=blocks, schema=schema)

    def ask(self, question: Callable[[Block], Answer], doing: str) -> Iterator[Answer]:
        """Of each block, where it is kept."""
        return (answer for _, answer in self.deal(partial(keeping_nothing, question), 0, doing))

    def deal(
        self,
        dealer: Callable[[Block], tuple[Sequence[pl.DataFrame], Answer]],
        n_hands: int,
        doing: str,
    ) -> Iterator[tuple[list[Kept], Answer]]:
        """The same, with some frames from each block, which the crew keeps."""
        jobs = [Job(block.layers, block._replace(layers=[])) for block in self.blocks]
        return self.crew.run(partial(on_block, dealer), jobs, doing, n_hands)

    def at(self, places: NDArray[np.int64]) -> pl.DataFrame:
        """The rows with these numbers, which ascend."""
        return pl.concat(self.ask(partial(rows_at, places), "Sampling"), rechunk=True)

    def __reduce__(self) -> Any:
        raise TypeError("A Study of a streamed table cannot be pickled or copied. Use save().")


def schema_of(layer: Kept) -> dict[str, pl.DataType]:
    return pl.read_ipc_schema(io.BytesIO(layer) if isinstance(layer, bytes) else layer)


def columns_of(layer: Kept, names: list[str]) -> dict[str, pl.Series]:
    """Those of these that it has."""
    if isinstance(layer, pl.DataFrame):
        return {column.name: column for column in layer if column.name in names}
    places = {name: at for at, name in enumerate(schema_of(layer))} if names else {}
    wanted = sorted(places[name] for name in names if name in places)  # a name may be a pattern
    return pl.read_ipc(layer, columns=wanted).to_dict() if wanted else {}


def on_block(dealer: Callable[[Block], Answer], layers: list[Kept], block: Block) -> Answer:
    return dealer(block._replace(layers=layers))


def keeping_nothing(question: Callable[[Block], Answer], block: Block) -> tuple[tuple[()], Answer]:
    return (), question(block)


def rows_at(places: NDArray[np.int64], block: Block) -> pl.DataFrame:
    return block.read(block.schema, block.rows_among(places))


def compact(column: pl.Series) -> pl.Series:
    """Integers in as few bytes as they need, and text that repeats as codes."""
    if column.dtype.is_integer():
        return column.shrink_dtype()
    if not is_text(column):
        return column
    text = column.cast(pl.String)
    tried = text.gather_every(1 + len(text) // ROWS_TRIED).unique()
    return text if len(tried) > MOST_CODED * ROWS_TRIED else coded(text, tried)


def coded(text: pl.Series, likely: pl.Series) -> pl.Series:
    """`likely` are some of the levels: as a rule all, which saves listing them."""
    codes = text.cast(pl.Enum(likely.drop_nulls().unique().sort()), strict=False)
    if codes.null_count() == text.null_count():
        return codes
    return coded(text, pl.concat([likely, text.filter(codes.is_null()).unique()]))


def widened(frame: pl.DataFrame, schema: pl.Schema) -> pl.DataFrame:
    def in_own_type(column: pl.Series) -> pl.Series:
        dtype = schema.get(column.name, column.dtype)
        if column.dtype == dtype:
            return column
        if column.null_count() == len(column):
            return pl.Series(column.name, dtype=dtype).clear(len(column))
        return (column.cast(pl.String) if is_text(column) else column).cast(dtype, strict=False)

    return pl.DataFrame([in_own_type(column) for column in frame])


def gathered(hand: Sequence[Kept], schema: pl.Schema) -> pl.DataFrame:
    """The frames that the blocks dealt to one hand, end to end."""
    return pl.concat([widened(pl.read_ipc(it), schema) for it in hand], rechunk=True)
