"""Finding text among levels, by 64-bit hashes.

A call to Polars costs as much as a thousand values do, so all of a table's columns share each one.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from glasswood.data.reading.levels import level_keys
from glasswood.threads import pieces

CELLS_AT_ONCE = 500_000
GAP, NEW = -1, -2
GAPS = pl.Series([None, ""])


class Index(NamedTuple):
    hashes: NDArray[np.uint64]  # ascending
    codes: NDArray[np.int64]

    @classmethod
    def of(cls, levels: pl.Series) -> "Index":
        hashes = pl.concat([levels, GAPS]).hash().to_numpy()
        order = np.argsort(hashes, kind="stable")
        return cls(hashes[order], np.append(np.arange(len(levels)), [GAP, GAP])[order])

    def find(self, hashes: NDArray[np.uint64]) -> NDArray[np.int64]:
        places = np.searchsorted(self.hashes[:-1], hashes)
        return np.where(self.hashes[places] == hashes, self.codes[places], NEW)


class Lexicon:
    def __init__(self, levels: Sequence[str]) -> None:
        self.levels = pl.Series(levels, dtype=pl.String)

    @cached_property
    def by_spelling(self) -> Index:
        return Index.of(self.levels)

    @cached_property
    def by_key(self) -> Index:
        return Index.of(level_keys(self.levels))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.levels.to_list(),)  # another Polars would hash otherwise


def look_up(lexicons: Sequence[Lexicon], texts: Sequence[pl.Series]) -> Iterator[NDArray[np.int64]]:
    """For each column of text, the numbers of its values' levels, or else GAP or NEW."""
    n_rows = len(texts[0]) if texts else 0
    for some in pieces(len(texts), max(1, CELLS_AT_ONCE // max(1, n_rows))):
        yield from at_once(lexicons[some], pl.concat(texts[some]))


def at_once(lexicons: Sequence[Lexicon], cells: pl.Series) -> NDArray[np.int64]:
    """From columns of one length, end to end, to (columns, rows)."""
    hashes = cells.hash().to_numpy().reshape(len(lexicons), len(cells) // len(lexicons))
    codes = np.stack([it.by_spelling.find(own) for it, own in zip(lexicons, hashes, strict=True)])
    if len(others := np.flatnonzero(codes == NEW)):  # as a rule, few
        keys, owners = level_keys(cells[others]).hash().to_numpy(), others // codes.shape[1]
        for at in np.flatnonzero(np.bincount(owners)).tolist():
            own = slice(*np.searchsorted(owners, [at, at + 1]))
            codes.flat[others[own]] = lexicons[at].by_key.find(keys[own])
    return codes
